package plan

import (
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/overlay"
	"github.com/kubeadmend/kubeadmend/internal/rollout"
)

const unlistedReason = "Its manifest is still in the repository, but has left the build. Unless something else applies it, " +
	"a tool that prunes deletes it and all of its machines."

// markUnlisted marks the files, kustomizations and objects that nothing applies. By itself, a file that no kustomization
// lists looks like a manifest that is applied directly, so it takes both sides to see that it has left a build.
func markUnlisted(before, after []*source) {
	oldLoaders, newLoaders := loaders(before), loaders(after)
	for _, s := range before {
		s.unlisted = isUnlistedPatch(s, newLoaders[s.file])
		s.obstacle = obstacle(s, newLoaders[s.file])
	}
	for _, s := range after {
		s.unlisted = isUnlistedPatch(s, oldLoaders[s.file]) || !s.base && len(newLoaders[s.file]) == 0 && leftItsBuilds(s, oldLoaders[s.file])
		s.obstacle = obstacle(s, oldLoaders[s.file])
	}
	markMovedOut(before, after)
	markStrayPatches(slices.Concat(before, after))
}

// loaders returns, for each file, the top-level overlays that load it.
func loaders(sources []*source) map[string][]*source {
	all := map[string][]*source{}
	for _, s := range sources {
		for file := range s.loads {
			if !s.base && file != s.file {
				all[file] = append(all[file], s)
			}
		}
	}
	return all
}

// obstacle returns why the objects of a source are not known on the other side, or "": it cannot be read there, or it
// is a part of overlays there, none of which can be built.
func obstacle(s *source, loaders []*source) string {
	switch {
	case s.other != nil && (s.other.problem != "" || !s.other.base):
		return s.other.problem
	case len(loaders) == 0 || slices.ContainsFunc(loaders, func(l *source) bool { return l.problem == "" }):
		return ""
	}
	return loaders[0].problem
}

// isUnlistedPatch reports whether s is a file that, on the other side only, an overlay loads as something else than a resource.
func isUnlistedPatch(s *source, loaders []*source) bool {
	return s.overlay == nil && slices.ContainsFunc(loaders, func(l *source) bool { return l.other != nil && l.loads[s.file] != overlay.Manifest })
}

// leftItsBuilds reports whether a source of the new side, which no overlay loads, was part of one. It has not left if
// only the kustomization in a directory around it is gone, because applying that directory still applies it.
func leftItsBuilds(s *source, oldLoaders []*source) bool {
	return len(oldLoaders) > 0 && !slices.ContainsFunc(oldLoaders, func(l *source) bool { return l.other == nil && within(s.key, l.key) })
}

// within reports whether a key is that of a directory, or lies under it.
func within(key, dir string) bool { return dir == "." || key == dir || strings.HasPrefix(key, dir+"/") }

// markMovedOut marks the objects that moved from an overlay, which is still there, to a file that none lists.
func markMovedOut(before, after []*source) {
	dropped := map[identity]bool{}
	for _, s := range before {
		if s.overlay != nil && !s.base && s.other != nil && s.changed() && s.other.problem == "" && !s.other.list {
			for _, o := range s.objectsNotOnOtherSide() {
				dropped[o.identity()] = true
			}
		}
	}
	for _, s := range after {
		if s.overlay == nil && s.changed() && len(dropped) > 0 {
			for _, o := range s.objectsNotOnOtherSide() {
				o.unlisted = dropped[o.identity()]
			}
		}
	}
}

func (s *source) objectsNotOnOtherSide() []*object {
	there := map[identity]bool{}
	if s.other != nil {
		for _, o := range s.other.objects {
			there[o.identity()] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.objects), func(o *object) bool { return there[o.identity()] })
}

// markStrayPatches marks the incomplete objects in files that no kustomization lists, if the file is under a
// kustomization's directory, or an overlay has an object of that kind and name.
func markStrayPatches(sources []*source) {
	dirs, built := map[string]bool{}, map[reference]bool{}
	for _, s := range sources {
		if s.overlay != nil {
			dirs[s.key] = true
			for _, o := range s.objects {
				built[reference{o.kind, o.name}] = true
			}
		}
	}
	for _, s := range sources {
		for _, o := range s.objects {
			if s.overlay == nil && o.incomplete() && (built[reference{o.kind, o.name}] || outermost(dirs, s.key) != "") {
				o.unlisted = true
			}
		}
	}
}

// incomplete reports whether an object lacks so much of what Cluster API requires that it can only be a patch.
func (o *object) incomplete() bool {
	switch spec := o.root.Get("spec"); o.kind {
	case locate.KubeadmControlPlane:
		return spec.Get("machineTemplate") == nil && (spec.Get("version") == nil || spec.Get("kubeadmConfigSpec") == nil)
	case rollout.MachineDeployment, rollout.MachinePool:
		return spec.Get("clusterName") == nil && spec.Get("template", "spec", "bootstrap") == nil
	case clusterKind:
		return spec.Get("topology") != nil && spec.Get("topology", "class") == nil && spec.Get("topology", "classRef") == nil
	case classKind:
		return spec.Get("infrastructure") == nil && spec.Get("controlPlane") == nil
	}
	return false
}
