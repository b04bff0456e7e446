package overlay

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
)

// kustomize takes quadratic time in the number of resources.
const (
	// MaxResources is how many documents and kustomizations one build may load.
	MaxResources = 5000
	// largeList is the number of documents from which a kustomization that only lists resources is taken apart.
	largeList = 200
)

// Overlay is a kustomization with everything that it loads, directly or through others.
type Overlay struct {
	Dir string
	// Files has every file that the build loads. For an overlay that cannot be built, it has those that could be found.
	Files map[string]Role

	repo           *Repo
	top            *kustomization
	kustomizations []*kustomization
}

// Overlays returns the top-level kustomizations, which no other one uses, in the order of their paths. A Component is
// never one of them. A large kustomization that only lists resources, such as the root of a fleet, changes none of
// them: the kustomizations that it lists take its place, and the files that it lists belong to no overlay.
func (r *Repo) Overlays() []*Overlay {
	var all []*Overlay
	used := map[*kustomization]bool{}
	for _, dir := range r.kustomizationDirs() {
		if o := r.Overlay(dir); o != nil && !o.top.isComponent() && !used[o.top] {
			all = append(all, o)
			for _, k := range o.kustomizations[1:] { // never the first, so that one member of a cycle remains
				used[k] = true
			}
		}
	}
	all = slices.DeleteFunc(all, func(o *Overlay) bool { return used[o.top] })
	var tops []*Overlay
	listed := map[string]bool{}
	for i := 0; i < len(all); i++ {
		dirs, large := all[i].LargeList()
		if !large {
			tops = append(tops, all[i])
			continue
		}
		for _, dir := range dirs {
			if !listed[dir] {
				listed[dir], all = true, append(all, r.Overlay(dir))
			}
		}
	}
	slices.SortFunc(tops, func(a, b *Overlay) int { return strings.Compare(a.Dir, b.Dir) })
	return tops
}

// LargeList reports whether the overlay is a large kustomization that only lists resources, and returns the
// directories among those.
func (o *Overlay) LargeList() (dirs []string, large bool) {
	if o.top.err != nil || !o.top.onlyLists() || o.HasCycle() {
		return nil, false
	}
	if o.size(func(file *source) int { return 1 + bytes.Count(file.data, []byte("\n---")) }) <= largeList {
		return nil, false
	}
	for _, u := range o.top.resources {
		if u.dir != nil {
			dirs = append(dirs, u.dir.dir)
		}
	}
	return dirs, true
}

// Overlay returns the kustomization in a directory, top-level or not, or nil if there is none.
func (r *Repo) Overlay(dir string) *Overlay { return r.overlay(dir, nil) }

// In returns the same overlay in another view of its repository.
func (o *Overlay) In(view *Repo) *Overlay { return view.overlay(o.Dir, o.top.added) }

// Owner names the Flux Kustomization or Argo CD Application that adds patches to the overlay, or returns "".
func (o *Overlay) Owner() string {
	if o.top.added == nil {
		return ""
	}
	return o.top.added.owner
}

// Guessed reports whether its Owner's path has a variable, which may or may not lead to this directory.
func (o *Overlay) Guessed() bool { return o.top.added != nil && o.top.added.guessed }

func (r *Repo) overlay(dir string, added *addition) *Overlay {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	top := r.load(dir, 0)
	if added != nil {
		top = r.read(dir, 0, added)
	}
	if top == nil {
		return nil
	}
	o := &Overlay{Dir: dir, Files: map[string]Role{}, repo: r, top: top, kustomizations: []*kustomization{top}}
	seen := map[*kustomization]bool{top: true}
	for i := 0; i < len(o.kustomizations); i++ {
		for _, u := range o.kustomizations[i].uses {
			if u.dir != nil && !seen[u.dir] {
				seen[u.dir], o.kustomizations = true, append(o.kustomizations, u.dir)
			}
			if role := o.Files[u.path]; u.dir == nil && (role == 0 || u.role < role) {
				o.Files[u.path] = u.role
			}
		}
	}
	return o
}

// kustomizationDirs returns every directory that has a kustomization file.
func (s *storage) kustomizationDirs() []string {
	var dirs []string
	names := konfig.RecognizedKustomizationFileNames()
	s.walk(func(m mount, name string) {
		if slices.Contains(names, path.Base(name)) {
			dirs = append(dirs, filepath.Join(m.dir, path.Dir(name)))
		}
	})
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// walk visits everything but directories. The repository is listed only once.
func (s *storage) walk(visit func(m mount, name string)) {
	s.listOnce.Do(func() {
		s.names = make([][]string, len(s.mounts))
		for i, m := range s.mounts {
			// A directory that cannot be listed is passed over, so the walk cannot fail.
			_ = fs.WalkDir(m.fsys, ".", func(name string, entry fs.DirEntry, _ error) error {
				switch {
				case entry == nil:
				case !entry.IsDir():
					s.names[i] = append(s.names[i], name)
				case name != "." && m.ignores(name):
					return fs.SkipDir
				}
				return nil
			})
		}
	})
	for i, m := range s.mounts {
		for _, name := range s.names[i] {
			visit(m, name)
		}
	}
}

// ignores reports whether a directory is not searched for kustomizations. A build may still load files from it.
func (m mount) ignores(name string) bool {
	switch path.Base(name) {
	case ".git", "node_modules":
		return true
	case "vendor":
		_, err := fs.Lstat(m.fsys, name+"/modules.txt")
		return err == nil
	}
	return m.dir == "/" && (name == "proc" || name == "sys" || name == "dev")
}

// Uses reports whether the overlay loads a file that lies at or under one of the paths.
func (o *Overlay) Uses(paths ...string) bool {
	for file := range o.Files {
		if slices.ContainsFunc(paths, func(dir string) bool { return Within(file, dir) }) {
			return true
		}
	}
	return false
}

// Contains reports whether match accepts the contents of one of the overlay's files.
func (o *Overlay) Contains(match func(text []byte) bool) bool {
	for file := range o.Files {
		if match(o.repo.file(file).data) {
			return true
		}
	}
	return false
}

// Bases returns the directories of the overlay's kustomizations and Components, its own first.
func (o *Overlay) Bases() []string {
	dirs := make([]string, len(o.kustomizations))
	for i, k := range o.kustomizations {
		dirs[i] = k.dir
	}
	return dirs
}

// File returns the path of the overlay's own kustomization file, or of its Owner's.
func (o *Overlay) File() string {
	if o.top.added != nil {
		return o.top.added.in.path
	}
	return o.top.source.path
}

// HasCycle reports whether the overlay's kustomizations list each other in a circle.
func (o *Overlay) HasCycle() bool { return o.refusal() != nil && o.refusal().Cycle }

// Patches reports whether the overlay, or something that it uses, has a patch or a replacement.
func (o *Overlay) Patches() bool {
	return slices.ContainsFunc(o.kustomizations, func(k *kustomization) bool { return k.patches })
}

// PatchedOverlays returns the directories of the kustomizations that have patches, and that this one patches further.
// Its own build does not show what they give when they are deployed themselves.
func (o *Overlay) PatchedOverlays() []string {
	var dirs []string
	seen := map[*kustomization]bool{}
	var visit func(k *kustomization, patchedAbove bool)
	visit = func(k *kustomization, patchedAbove bool) {
		if again, visited := seen[k]; visited && (again || !patchedAbove) {
			return
		}
		seen[k] = patchedAbove
		patches := k.patches || len(k.components) > 0
		if patches && patchedAbove && k != o.top {
			dirs = append(dirs, k.dir)
		}
		for _, u := range k.resources {
			if u.dir != nil {
				visit(u.dir, patchedAbove || patches)
			}
		}
	}
	visit(o.top, false)
	return dirs
}

// RunsKubeadmend reports whether the overlay, or something that it uses, lists kubeadmend under transformers.
// Builds leave that transformer out.
func (o *Overlay) RunsKubeadmend() bool {
	return slices.ContainsFunc(o.kustomizations, func(k *kustomization) bool { return k.mends })
}

// refusal returns the first error in the overlay's kustomizations, or nil. A cycle comes before any other.
func (o *Overlay) refusal() *Error {
	var first *Error
	for _, k := range o.kustomizations {
		if k.err != nil && (first == nil || k.err.Cycle && !first.Cycle) {
			first = k.err
		}
	}
	return first
}

// check returns why the overlay must not be handed to kustomize, or nil.
func (o *Overlay) check() *Error {
	if err := o.refusal(); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(o.Files)) {
		file := o.repo.file(path)
		if file.err != nil {
			return &Error{Position: file.position(nil, -1), Reason: "it loads a file that " + file.err.Error()}
		}
		if o.Files[path] == Data {
			continue
		}
		if err := file.checkYAML(); err != nil {
			return err
		}
	}
	if o.size(func(file *source) int { return len(file.objects()) }) > MaxResources {
		return o.failure(fmt.Sprintf("it loads more than the limit of %d resources", MaxResources))
	}
	return nil
}

func (o *Overlay) failure(reason string) *Error {
	err := &Error{Reason: reason}
	err.File = o.File()
	return err
}

// size counts the documents and kustomizations of a build, each as often as it is loaded, up to just past the limit.
func (o *Overlay) size(documentsIn func(*source) int) int {
	known := map[*kustomization]int{}
	var size func(k *kustomization) int
	size = func(k *kustomization) int {
		if known[k] > 0 {
			return known[k]
		}
		known[k] = 1 // ends a cycle
		for _, u := range slices.Concat(k.resources, k.components) {
			switch {
			case u.dir != nil:
				known[k] = min(known[k]+size(u.dir), MaxResources+1)
			case u.path != "":
				known[k] += documentsIn(o.repo.file(u.path))
			}
		}
		return known[k]
	}
	return size(o.top)
}

// Read returns the contents of one of the overlay's files.
func (o *Overlay) Read(path string) []byte { return o.repo.file(path).data }
