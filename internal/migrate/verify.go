package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/clusterapi/convert"
	"github.com/kubeadmend/kubeadmend/internal/effective/clusterclass"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/overlay"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// checkOverlays builds each overlay before and after the edits, and holds back the changes that make a difference.
func (a *attempt) checkOverlays(edited map[*File][]byte) {
	for _, o := range a.Overlays {
		contents := map[string][]byte{}
		for file, text := range edited {
			// A generator only copies its input, and the name of what it generates is meant to change with it.
			if role := o.Files[file.Path]; role != 0 && role != overlay.Data {
				contents[file.Path] = text
			}
		}
		if len(contents) == 0 {
			continue
		}
		kind, problem := a.compareBuilds(o, contents)
		if problem == "" {
			continue
		}
		suspects := slices.DeleteFunc(slices.Clone(a.changes), func(c *change) bool { return !c.made() || contents[c.in.piece.file.Path] == nil })
		ofKind := slices.DeleteFunc(slices.Clone(suspects), func(c *change) bool { return kindOf(c.in.Node) != kind })
		if len(ofKind) > 0 {
			suspects = ofKind
		}
		for _, c := range suspects {
			a.held[c.id()] = fmt.Sprintf("%s was left, because %s %s.", c.subject, cmp.Or(o.Owner(), "the kustomization in "+a.Show(o.Dir)), problem)
		}
	}
}

// compareBuilds returns what goes wrong with an overlay when files get other contents, and for which kind if it can tell.
func (a *attempt) compareBuilds(o *overlay.Overlay, contents map[string][]byte) (kind, problem string) {
	old := o.Build()
	if old.Err != nil {
		return "", "uses it and cannot be built to check the result: " + old.Err.Describe(a.Show)
	}
	now := o.In(a.Repo.With(contents)).Build()
	if now.Err != nil {
		return "", "would no longer build: " + now.Err.Describe(a.Show)
	}
	before, after := a.migrated(old.YAML()), a.migrated(now.YAML())
	if len(before) != len(after) {
		return "", "would build other objects"
	}
	for i, want := range before {
		if want.Data() != after[i].Data() {
			return kindOf(want), fmt.Sprintf("would build another %s: a patch, replacement or name reference would no longer do the same", kindOf(want))
		}
	}
	return "", ""
}

// migrated returns the objects of a build, each in the new API version if it can be converted.
func (a *attempt) migrated(stream []byte) []*tree.Node {
	file := &File{Data: stream}
	if edited, _ := Run([]*File{file}, Options{To: a.To, KubernetesVersion: a.KubernetesVersion, built: true}); edited[file] != nil {
		file.Data = edited[file]
	}
	var objects []*tree.Node
	for _, p := range parse(file, "") {
		for _, d := range p.documents {
			objects = append(objects, d.Node)
		}
	}
	return objects
}

// checkClasses renders each Cluster with a topology before and after the edits, and holds back a ClusterClass that would
// give its machines something else. Only this finds a variable whose value the two versions read differently.
func (a *attempt) checkClasses(files []*File, edited map[*File][]byte) {
	classes := slices.DeleteFunc(slices.Clone(a.changes), func(c *change) bool { return !c.made() || kindOf(c.in.Node) != "ClusterClass" })
	if len(classes) == 0 {
		return
	}
	before, after := topologies(files, nil), topologies(files, edited)
	for i, old := range before {
		kind, problem := compareTopologies(old, after[i])
		for _, c := range classes {
			if problem != "" && (kind == "" || strings.HasSuffix(c.subject, kind)) && c.in.Get("metadata", "name").Text() == old.Class.Get("metadata", "name").Text() {
				a.held[c.id()] = fmt.Sprintf("%s was left, because for the Cluster %s %s", c.subject, args.Quote(old.Name), problem)
			}
		}
	}
}

func topologies(files []*File, edited map[*File][]byte) []clusterclass.Topology {
	catalog := clusterclass.NewCatalog()
	for _, file := range files {
		current := &File{Data: file.Data}
		if edited[file] != nil {
			current.Data = edited[file]
		}
		for _, p := range parse(current, "cluster.x-k8s.io") {
			for _, d := range p.documents {
				catalog.Add(d.Node, file.Path)
			}
		}
	}
	return catalog.Topologies()
}

// compareTopologies returns the end of a sentence that says how two renderings differ, and for which kind of template if it can tell.
func compareTopologies(old, now clusterclass.Topology) (kind, problem string) {
	if old.Err == nil && now.Err != nil {
		return "", "a converted patch would fail. " + now.Err.Message
	}
	for i, group := range old.Groups[:min(len(old.Groups), len(now.Groups))] {
		if group.Object == nil || now.Groups[i].Object == nil {
			continue
		}
		want := group.Object.Clone()
		if slices.ContainsFunc(convert.Plan(want.Raw(), V1beta2, convert.Options{}), func(note convert.Note) bool { return note.Blocks }) {
			return kindOf(group.TemplateRef), "its patches give a " + kindOf(want) + " that v1beta2 cannot express."
		}
		if _, api := apiOf(now.Groups[i].Object); api != V1beta2 {
			continue
		}
		convert.Apply(want.Raw(), V1beta2, convert.Options{})
		if spec := locate.SpecPath(kindOf(want)); want.Get(spec...).Data() != now.Groups[i].Object.Get(spec...).Data() {
			return kindOf(group.TemplateRef), "the converted patches would give another " + kindOf(want) + " than the API server stores today. " +
				"Look for a variable that is empty or false: v1beta1 ignores it, and v1beta2 does not."
		}
	}
	return "", ""
}
