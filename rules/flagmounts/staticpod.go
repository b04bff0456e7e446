package flagmounts

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

func checkPlane(pass *rule.Pass, plane *locate.Plane) {
	for _, component := range locate.StaticPods() {
		if files := namedFiles(plane, component); files != nil {
			checkStaticPod(pass, plane, component, files)
		}
	}
}

// namedFiles returns each file that the component's flags name, once.
func namedFiles(plane *locate.Plane, component k8s.Component) []file {
	var files []file
	met := map[string]bool{}
	for _, layer := range plane.Layers {
		for _, site := range layer.ExtraArgs {
			for _, arg := range site.Args {
				if site.Component == component && !met[arg.Flag] && slices.Contains(fileFlags[component], arg.Flag) {
					met[arg.Flag] = true
					files = append(files, filesOf(plane.Flag(component, arg.Flag))...)
				}
			}
		}
	}
	return slices.DeleteFunc(files, func(f file) bool {
		again := met[f.path]
		met[f.path] = true
		return again
	})
}

func checkStaticPod(pass *rule.Pass, plane *locate.Plane, component k8s.Component, files []file) {
	own, ownKnown := builtInMounts(plane, component)
	extra, list, extraKnown := plane.ExtraVolumes(component)
	if !ownKnown || !extraKnown {
		return
	}
	volumes := newVolumes(list, slices.Concat(own, extra))
	visible, doubt := index(volumes.effective()), lateChanges(plane, component)
	provider := plane.Flag(component, "cloud-provider").Last()
	var onNode []file
	for _, f := range files {
		if mount, found := visible.holding(f.path); found {
			if f.path = path.Join(mount.From, strings.TrimPrefix(f.path, mount.To)); !slices.Contains(own, mount) {
				onNode = append(onNode, f)
			}
			continue
		}
		finding := unmounted(f, doubt, provider)
		switch {
		case component == k8s.Etcd:
			finding.Message += " etcd has no extraVolumes: put the file in the etcd folder of certificatesDir."
		case f.arg.Flag == logFlag:
			finding.Message += " Add its folder to extraVolumes."
		default:
			if finding.Fix = volumes.mount(f); finding.Fix == nil {
				finding.Message += " Add it to extraVolumes."
			}
		}
		pass.Report(finding)
	}
	if plane.Kind != nil {
		checkKindNodes(pass, plane, onNode)
	}
}

// lateChanges returns what may add a mount after we have looked, or "".
func lateChanges(plane *locate.Plane, component k8s.Component) string {
	if plane.PatchesDirectory {
		return "a patch in the patches directory"
	}
	if plane.Layers[0].ClassUnseen {
		return "a patch of its ClusterClass"
	}
	bootstrap := plane.Layers[0].Bootstrap
	if bootstrap == nil {
		return ""
	}
	texts := bootstrap.Texts()
	for _, sign := range []string{"extraVolumes", "manifests/" + string(component), "--patches", "--experimental-patches"} {
		if slices.ContainsFunc(texts, func(text *tree.Node) bool { return strings.Contains(text.Text(), sign) }) {
			return "one of your commands"
		}
	}
	return ""
}

// unmounted returns the finding on a file that no mount holds. provider is the component's cloud-provider flag, or nil.
func unmounted(f file, doubt string, provider *args.Arg) rule.Finding {
	finding := rule.Finding{Code: "unmounted-file", Severity: rule.Error, At: f.arg.Node, Offset: f.arg.Offset}
	effect := "so it cannot read the file"
	switch {
	case f.arg.Flag == logFlag:
		finding.Code, finding.Severity, effect = "unmounted-log", rule.Warning, "so the log stays inside the container and is lost with it"
	case f.site.Component == k8s.ControllerManager && f.arg.Flag == "cloud-config" && !builtInCloud(provider):
		finding.Severity, effect = rule.Warning, effect+", though it reads that only for a built-in cloud provider"
	}
	finding.Message = fmt.Sprintf("%s names %s, which the pod of %s does not mount, %s.", f.arg.Flag, f.show(), f.site.Component, effect)
	if doubt != "" {
		finding.Severity = rule.Warning
		finding.Message += " Ignore this if " + doubt + " mounts it."
	}
	return finding
}

func builtInCloud(provider *args.Arg) bool {
	return provider.Literal() && provider.Value != "" && provider.Value != "external"
}
