package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kubeadmend/kubeadmend/internal/effective/clusterclass"
	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/input"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/overlay"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// renderInput is what render reads: the output of each kustomization in the paths, and the files that are in none.
// They share one catalog, because a Cluster and its class are often applied by different kustomizations.
type renderInput struct {
	catalog *clusterclass.Catalog
	context map[string]bool // the files whose Clusters were not asked for
	notes   []string
}

func readForRender(set *input.Set) (*renderInput, error) {
	in := &renderInput{catalog: clusterclass.NewCatalog(), context: map[string]bool{}, notes: set.Notes}
	replaced := map[string]bool{} // by the output of a build
	for _, build := range overlay.BuildAll(overlaysToRender(set)) {
		if build.Err != nil {
			reason := fmt.Sprintf("%s was not built: %s", relativeToWorkingDir(build.Dir), build.Err.Describe(relativeToWorkingDir))
			if build.Err.Cycle {
				return nil, errors.New(reason)
			}
			in.notes = append(in.notes, reason+". Its files are rendered as they are written, without its patches.")
		}
		for path, role := range build.Files {
			replaced[path] = replaced[path] || build.Err == nil || role != overlay.Manifest
		}
		for _, resource := range build.Resources {
			root := resource.Node()
			t, trace := tree.New(root), sync.OnceValue(func() *overlay.Trace { return resource.Trace(root) })
			t.Locate = func(origin tree.Origin) tree.Position {
				position := trace().Position(origin)
				position.File = relativeToWorkingDir(position.File)
				return position
			}
			in.catalog.Add(t.Root(), filepath.Join(build.Dir, "kustomization.yaml"))
		}
	}
	for _, file := range set.Files {
		in.context[file.Path] = file.Context
	}
	return in, set.Survey(func(document engine.Document) {
		if !replaced[document.File] {
			t := tree.New(document.Root)
			t.Locate = document.Locate
			in.add(t.Root(), document.File)
		}
	})
}

// add also takes a List, as kubectl prints it.
func (in *renderInput) add(resource *tree.Node, file string) {
	in.catalog.Add(resource, file)
	for _, item := range resource.Get("items").Items() {
		in.add(item.Subtree().Root(), file)
	}
}

// overlaysToRender returns the kustomizations in the paths that have Cluster API objects, and that no other one of
// them uses.
func overlaysToRender(set *input.Set) []*overlay.Overlay {
	var dirs []string
	for _, file := range set.Files {
		if !file.Context && locate.IsKustomization(file.Path) {
			dirs = append(dirs, filepath.Dir(file.Path))
		}
	}
	if dirs == nil {
		return nil
	}
	repo, isBase := overlay.OnDisk(dirs...), map[string]bool{}
	var all []*overlay.Overlay
	for _, dir := range dirs {
		if o := repo.Overlay(dir); o != nil {
			all = append(all, o)
			for _, base := range o.Bases()[1:] {
				isBase[base] = isBase[base] || !slices.Contains(repo.Overlay(base).Bases(), dir) // a cycle is reported, not skipped
			}
		}
	}
	return slices.DeleteFunc(all, func(o *overlay.Overlay) bool {
		return isBase[o.Dir] || !o.Contains(func(text []byte) bool { return bytes.Contains(text, []byte("cluster.x-k8s.io")) })
	})
}

func relativeToWorkingDir(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(overlay.RealPath(dir), path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
