package locate

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// PatchType is how kubeadm applies a patch file. Its value is the word after the "+" in the file's name.
type PatchType string

// The types of patch.
const (
	StrategicPatch PatchType = "strategic" // also the type of a file whose name has none
	MergePatch     PatchType = "merge"
	JSONPatch      PatchType = "json"
)

// KubeadmPatch is one document of a patch file, which kubeadm applies if the file is in patches.directory.
type KubeadmPatch struct {
	File      File // without a Node if the patch is not in a spec's files
	Component k8s.Component
	Type      PatchType
	// Root is the document, whatever its form. It is nil if the content cannot be read.
	Root *tree.Node
	// Node is the document of a merge patch, and Operations are those of a JSON patch. Both are nil if the content
	// cannot be read, or does not have the form of its type.
	Node       *tree.Node
	Operations []Operation
	// Args are the arguments that the patch gives a static pod. If ReplacesArgs is set, they replace all the others.
	Args         []*args.Arg
	ReplacesArgs bool
}

// patchFileName is target[suffix][+type].extension (cmd/kubeadm/app/util/patches/patches.go).
var patchFileName = regexp.MustCompile(`^(etcd|kube-apiserver|kube-controller-manager|kube-scheduler|kubeletconfiguration)` +
	`[^.+]*(?:\+(strategic|merge|json).*|\..*)?\.(?:yaml|json)$`)

// IsPatchFileName reports whether kubeadm applies a file of this name in its patches directory.
func IsPatchFileName(name string) bool {
	return patchFileName.MatchString(strings.Replace(name, "corednsdeployment", "etcd", 1))
}

// readKubeadmPatch reads one document of a file. name is the match of patchFileName.
func readKubeadmPatch(file File, name []string, root *tree.Node) *KubeadmPatch {
	patch := &KubeadmPatch{File: file, Component: k8s.Component(strings.TrimSuffix(name[1], "configuration")), Type: StrategicPatch, Root: root}
	if name[2] != "" {
		patch.Type = PatchType(name[2])
	}
	if patch.Type == JSONPatch {
		for _, item := range root.Items() {
			patch.Operations = append(patch.Operations, readOperation(item))
		}
	} else if root.Type() == tree.Map {
		patch.Node = root
	}
	if patch.Component != k8s.Kubelet {
		patch.readArgs()
	}
	return patch
}

// kubeadmPatches adds the documents of one of a spec's files.
func (l *locator) kubeadmPatches(c *Config, file File, name []string, roots []*tree.Node) {
	if roots == nil {
		roots = []*tree.Node{nil}
	}
	for _, root := range roots {
		patch := readKubeadmPatch(file, name, root)
		c.KubeadmPatches = append(c.KubeadmPatches, patch)
		// Any other folder with "patch" in its name may hold a manifest whose name happens to start with "etcd".
		if patch.Component == k8s.Kubelet || c.readsPatchesFrom(path.Dir(file.Path)) && !c.OnlyJoins() {
			l.listPatch(patch)
		}
	}
}

// NamedAsPatch reports whether a file is named like a kubeadm patch, including the type. Without the type, a name such
// as etcd.yaml says too little. Such a file is relevant whatever words it contains.
func NamedAsPatch(file string) bool {
	name := filepath.Base(file)
	if !strings.Contains(name, "+") {
		return false
	}
	match := patchFileName.FindStringSubmatch(name)
	return match != nil && match[2] != ""
}

// patchFile reads a document of a file that is NamedAsPatch. A patch needs no apiVersion or kind.
func (l *locator) patchFile(document *tree.Node) {
	if !NamedAsPatch(l.source.File) || l.source.Built || l.index.isPatch(l.source) ||
		!slices.Contains([]string{"", "Pod", KubeletConfiguration}, document.Get("kind").Text()) {
		return
	}
	l.PatchFile = readKubeadmPatch(File{Path: l.source.File}, patchFileName.FindStringSubmatch(filepath.Base(l.source.File)), document)
	if len(l.Documents) == 0 || l.Documents[0].Config == nil {
		l.Documents = nil
		l.listPatch(l.PatchFile)
	}
}

// listPatch adds what a patch writes to the resource's Documents.
func (l *locator) listPatch(patch *KubeadmPatch) {
	roots := []*tree.Node{patch.Node}
	for _, operation := range patch.Operations {
		roots = append(roots, operation.asDocument())
	}
	for _, root := range roots {
		if root == nil {
			continue
		}
		document := &Document{Root: root, Group: PodGroup, API: "v1", Kind: "Pod", Patch: true, Partial: true, Versions: l.index.withOverride(Versions{})}
		if patch.Component == k8s.Kubelet {
			document.Group, document.API, document.Kind = kubeletGroup, "v1beta1", KubeletConfiguration
		}
		l.Documents = append(l.Documents, document)
	}
}

// readArgs reads the container's whole command from a merge patch, or the words that a JSON patch appends to it.
func (p *KubeadmPatch) readArgs() {
	read := func(container *tree.Node) {
		if list := args.ReadArgv(container, string(p.Component)); list != nil && list.Component == p.Component {
			p.Args, p.ReplacesArgs = append(p.Args, list.Args...), p.ReplacesArgs || container.Get("command") != nil
		}
	}
	for _, container := range p.Node.Get("spec", "containers").Items() {
		if container.Get("name").Text() == string(p.Component) {
			read(container)
		}
	}
	for _, operation := range p.Operations {
		if strings.Join(operation.Keys, "/") == "spec/containers/0/command/-" && strings.Contains(operation.Value.Text(), "=") {
			read(operation.Value.Graft([]string{"args", "-"}))
		}
	}
}
