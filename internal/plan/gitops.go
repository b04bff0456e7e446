package plan

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rollout"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// gitOpsFields lists, for each kind with which Flux or Argo CD applies manifests, the fields that decide what it applies.
var gitOpsFields = map[string][]string{
	locate.FluxGroup + "/Kustomization": {
		"spec.path", "spec.sourceRef", "spec.patches", "spec.patchesStrategicMerge", "spec.patchesJson6902", "spec.components",
		"spec.postBuild", "spec.targetNamespace", "spec.namePrefix", "spec.nameSuffix", "spec.kubeConfig",
	},
	locate.ArgoGroup + "/Application": {"spec.source", "spec.sources", "spec.destination"},
	locate.ArgoGroup + "/ApplicationSet": {
		"spec.generators", "spec.templatePatch", "spec.template.spec.source", "spec.template.spec.sources", "spec.template.spec.destination",
	},
}

// mentionsGitOps looks for an API version, because many other objects have annotations with these groups.
func mentionsGitOps(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	return has(locate.FluxGroup+"/v1") || has(locate.ArgoGroup+"/v1") && has("Application")
}

// gitOpsFieldsOf returns nil for an object of any other kind.
func gitOpsFieldsOf(root *tree.Node) []string {
	return gitOpsFields[groupOf(root)+"/"+root.Get("kind").Text()]
}

// compareGitOps reports a Flux or Argo CD object that changes what it applies, or is deleted. Its patches and
// variables are not evaluated, so the effect is unknown if it applies Cluster API objects, and a note if it may.
func (p *planner) compareGitOps(pair pair) result {
	o := pair.latest()
	if pair.before == nil || !selected(pair.before, pair.after) || pair.after == nil && o.otherSideUnreadable() {
		return result{}
	}
	var fields []rollout.Field
	for _, field := range gitOpsFieldsOf(o.root) {
		keys := strings.Split(field, ".")
		f := rollout.Field{Path: field, Action: rollout.Changed, Effect: rollout.Unknown}
		switch was, is := pair.before.root.Get(keys...), pair.after.node().Get(keys...); {
		case rollout.SameData(was, is):
			continue
		case was == nil:
			f.Action = rollout.Added
		case is == nil:
			f.Action = rollout.Removed
		}
		fields = append(fields, f)
	}
	if fields == nil {
		return result{}
	}
	change := rollout.Change{
		Effect: rollout.Unknown, Fields: fields,
		Reason: "It applies Cluster API objects, and plan does not evaluate what Flux or Argo CD does to them. Plan the rendered output of both sides instead.",
	}
	if pair.after == nil {
		change.Fields, change.Reason = nil, "It applies Cluster API objects, and is deleted. Flux or Argo CD may delete them with it, and so their machines."
	}
	specs := []*tree.Node{pair.before.root.Get("spec"), pair.after.node().Get("spec")}
	switch dirs := slices.Concat(appliedDirs(o.kind, specs[0]), appliedDirs(o.kind, specs[1])); {
	case slices.ContainsFunc(specs, namesClusterAPI) || slices.ContainsFunc(dirs, p.hasClusterAPI):
		return result{entries: []Entry{newEntry(o, o.kind, o.name, change)}}
	case len(dirs) > 0 && !slices.ContainsFunc(dirs, p.mayLeadToClusterAPI):
		return result{}
	}
	return result{notes: []Note{{
		Subject: o.resource() + " in " + o.source.name,
		Text:    "This changes what Flux or Argo CD applies. If that includes Cluster API objects, the effect on their machines is not shown.",
	}}}
}

// appliedDirs returns the directories that a spec applies, from the top of their repository. A templated one is cut
// to its fixed part, and one that has none, or is a chart in a registry, is "".
func appliedDirs(kind string, spec *tree.Node) (dirs []string) {
	if kind == "ApplicationSet" {
		spec = spec.Get("template", "spec")
	}
	sources := append(spec.Get("sources").Items(), spec.Get("source"))
	if kind == "Kustomization" {
		sources = []*tree.Node{spec}
	}
	for _, source := range sources {
		dir := source.Get("path").Text()
		switch i := strings.IndexAny(dir, "{$"); {
		case source == nil:
		case i >= 0:
			dirs = append(dirs, strings.Trim(dir[:strings.LastIndex(dir[:i], "/")+1], "./"))
		case source.Get("chart") != nil:
			dirs = append(dirs, "")
		default:
			dirs = append(dirs, path.Clean("./"+dir))
		}
	}
	return dirs
}

var clusterAPIName = regexp.MustCompile(`\bcluster\.x-k8s\.io\b|\b(Kubeadm(Config|ControlPlane)|Machine(Deployment|Pool)|ClusterClass)|MachineTemplate\b|/spec/topology`)

// namesClusterAPI reports whether a value, such as a patch or its target, is about Cluster API.
func namesClusterAPI(n *tree.Node) bool {
	return clusterAPIName.MatchString(n.Text()) || slices.ContainsFunc(n.Entries(), namesClusterAPI) || slices.ContainsFunc(n.Items(), namesClusterAPI)
}

// hasClusterAPI reports whether a source at or under a directory has Cluster API objects, on either side.
func (p *planner) hasClusterAPI(dir string) bool {
	return slices.ContainsFunc(p.sources, func(s *source) bool { return s.relevant && within(s.key, dir) })
}

// mayLeadToClusterAPI is false for a kustomization here that has no Flux or Argo CD object to pass a change on.
func (p *planner) mayLeadToClusterAPI(dir string) bool {
	return !slices.ContainsFunc(p.sources, func(s *source) bool {
		return s.key == dir && s.overlay != nil && !s.overlay.Contains(mentionsGitOps)
	})
}
