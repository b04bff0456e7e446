package plan

import (
	"cmp"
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

// gitOpsFieldsOf returns nil for an object of any other kind.
func gitOpsFieldsOf(root *tree.Node) []string {
	return gitOpsFields[groupOf(root)+"/"+root.Get("kind").Text()]
}

// compareGitOps reports a Flux or Argo CD object that changes what it applies, or is deleted. Its patches and
// variables are not evaluated, so the effect is unknown if it applies Cluster API objects, and a note if it may.
func (p *planner) compareGitOps(pair pair) result {
	o := pair.latest()
	fields := p.changedPatchFiles(o)
	if fields == nil && !selected(pair.before, pair.after) || pair.after == nil && o.otherSideUnreadable() || pair.before == nil && !p.patchesExisting(o) {
		return result{}
	}
	for _, field := range gitOpsFieldsOf(o.root) {
		keys := strings.Split(field, ".")
		f := rollout.Field{Path: field, Action: rollout.Changed, Effect: rollout.Unknown}
		switch was, is := pair.before.node().Get(keys...), pair.after.node().Get(keys...); {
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
	specs := []*tree.Node{pair.before.node().Get("spec"), pair.after.node().Get("spec")}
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

// patchesExisting reports whether a new object patches Cluster API objects that were there before.
func (p *planner) patchesExisting(o *object) bool {
	spec := o.root.Get("spec")
	return (namesClusterAPI(spec) || patchFiles(o) != nil) && slices.ContainsFunc(appliedDirs(o.kind, spec), func(dir string) bool {
		return slices.ContainsFunc(p.sources, func(s *source) bool { return s.relevant && s.other != nil && within(s.key, dir) })
	})
}

// changedPatchFiles returns a field for each changed Component or patch file that the object names.
func (p *planner) changedPatchFiles(o *object) (fields []rollout.Field) {
	for _, name := range patchFiles(o) {
		if slices.ContainsFunc(p.sources, func(s *source) bool { return s.key == name && s.selected && s.changed() }) {
			fields = append(fields, rollout.Field{Path: name, Action: rollout.Changed, Effect: rollout.Unknown})
		}
	}
	return fields
}

// patchFiles returns the Components and patch files that an object adds to its kustomizations.
func patchFiles(o *object) (names []string) {
	for _, source := range locate.GitOpsSources(o.kind, o.root.Get("spec")) {
		settings := cmp.Or(source.Get("kustomize"), source)
		for _, entry := range slices.Concat(settings.Get("components").Items(), settings.Get("patches").Items()) {
			if name := cmp.Or(entry.Get("path"), entry); name.Scalar() {
				names = append(names, path.Join(".", source.Get("path").Text(), name.Text()))
			}
		}
	}
	return names
}

// appliedDirs returns the directories that a spec applies, from the top of their repository. A templated one is cut
// to its fixed part, and one that has none, or is a chart in a registry, is "".
func appliedDirs(kind string, spec *tree.Node) (dirs []string) {
	for _, source := range locate.GitOpsSources(kind, spec) {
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
		return s.key == dir && s.overlay != nil && !s.overlay.Contains(locate.MentionsGitOps)
	})
}
