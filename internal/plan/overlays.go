package plan

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/overlay"
)

var componentKind = regexp.MustCompile(`(?m)^kind: *["']?Component\b`)

// overlays returns the kustomizations among the files, and the files that are built by them.
func (t *fileTree) overlays(files []string) (sources []*source, used map[string]bool) {
	var found []*overlay.Overlay
	seen := map[string]bool{}
	for _, name := range files {
		file := t.abs(name)
		if dir := filepath.Dir(file); locate.IsKustomization(file) && !seen[dir] {
			seen[dir] = true
			if o := t.repo.Overlay(dir); o != nil {
				found = append(found, o)
			}
		}
	}
	bases, lists := classify(found)
	used = map[string]bool{}
	for _, o := range found {
		s := t.group(relative(t.root, o.Dir), slices.Sorted(maps.Keys(o.Files)))
		s.kind, s.overlay, s.showPath = "Kustomization", o, func(file string) string { return t.show(relative(t.root, file)) }
		s.base, s.list, s.named = bases[o.Dir], lists[o.Dir], slices.Contains(t.paths, o.Dir) || slices.Contains(t.paths, o.File())
		s.file, s.loads = t.summarize(o.File()).name, map[string]overlay.Role{}
		for file, role := range o.Files {
			used[file], s.loads[t.summarize(file).name] = used[file] || !s.list || file == o.File(), role
		}
		if isComponent := componentKind.Match(o.Read(o.File())); isComponent && s.relevant {
			s.problem = "it is a Component that no kustomization here uses"
		} else if isComponent {
			s.patch, s.base, s.named = true, true, false
		}
		sources = append(sources, s)
	}
	return sources, used
}

// classify returns the directories of the kustomizations that another one builds on, and of the large lists that none
// does. What such a list names is applied as it is, so it is no base.
func classify(found []*overlay.Overlay) (bases, lists map[string]bool) {
	bases, lists = map[string]bool{}, map[string]bool{}
	byDir := map[string]*overlay.Overlay{}
	for _, o := range found {
		if byDir[o.Dir] = o; !bases[o.Dir] { // so one member of a cycle is no base
			for _, base := range o.Bases()[1:] {
				bases[base] = true
			}
		}
	}
	tops := slices.DeleteFunc(slices.Clone(found), func(o *overlay.Overlay) bool { return bases[o.Dir] })
	for i := 0; i < len(tops); i++ {
		dirs, large := tops[i].LargeList()
		lists[tops[i].Dir] = large
		for _, dir := range dirs {
			if bases[dir] && byDir[dir] != nil {
				bases[dir], tops = false, append(tops, byDir[dir])
			}
		}
	}
	return bases, lists
}
