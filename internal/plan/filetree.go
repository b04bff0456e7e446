package plan

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/input"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/overlay"
)

// fileTree is a directory or a Git revision. A name is a path in fsys.
type fileTree struct {
	fsys     fs.FS
	root     string // the absolute path at which fsys stands
	repo     *overlay.Repo
	files    []string // names
	paths    []string // the absolute paths that the user asked about
	excluded func(name string) bool
	show     func(name string) string
}

// ignores reports whether a directory contains other people's files.
func (t *fileTree) ignores(dir string) bool {
	switch path.Base(dir) {
	case ".git", "node_modules":
		return true
	case "vendor":
		_, err := fs.Stat(t.fsys, dir+"/modules.txt")
		return err == nil
	}
	return false
}

func (t *fileTree) abs(name string) string { return filepath.Join(t.root, filepath.FromSlash(name)) }

func (t *fileTree) selected(file string) bool {
	return slices.ContainsFunc(t.paths, func(dir string) bool { return overlay.Within(file, dir) })
}

// read returns the content of the file at an absolute path. An overlay in a directory may load files outside it.
func (t *fileTree) read(file string) ([]byte, error) {
	name := relative(t.root, file)
	if !overlay.Within(file, t.root) {
		read, err := input.ReadFile(file)
		if err != nil {
			return nil, err
		}
		return read.Data, nil
	}
	info, err := fs.Stat(t.fsys, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fs.ErrNotExist
	case info.Size() > input.MaxBytes:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", input.MaxBytes>>20)
	}
	return fs.ReadFile(t.fsys, name)
}

// sources divides the tree into overlays, Helm charts, and the files that belong to neither.
func (t *fileTree) sources() ([]*source, error) {
	slices.Sort(t.files)
	t.files = slices.DeleteFunc(slices.Compact(t.files), t.leftOut)
	sources, used := t.overlays()
	charts := map[string][]string{}
	for _, name := range t.files {
		if path.Base(name) == "Chart.yaml" {
			charts[path.Dir(name)] = nil
		}
	}
	total := 0
	for _, name := range t.files {
		file := t.abs(name)
		s := &source{key: name, name: t.show(name), selected: t.selected(file), named: slices.Contains(t.paths, file)}
		if chart := outermost(charts, name); chart != "" && !s.named {
			charts[chart] = append(charts[chart], file)
			continue
		}
		if !s.named && !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) || used[file] || t.linksToUsed(name, used) {
			continue
		}
		data, err := t.read(file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			s.problem = "it cannot be read: " + err.Error()
		case !mentionsClusterAPI(data):
			continue
		}
		if total += len(data); total > input.MaxBytes {
			return nil, fmt.Errorf("%s: the input is larger than the limit of %d MiB", t.show("."), input.MaxBytes>>20)
		}
		s.data, s.digest = data, sha256.Sum256(data)
		sources = append(sources, s)
	}
	for _, dir := range slices.Sorted(maps.Keys(charts)) {
		if s := t.group(dir, charts[dir]); s.relevant {
			s.kind, s.problem = "Chart", "it is a Helm chart, which plan does not render"
			sources = append(sources, s)
		}
	}
	return sources, nil
}

func (t *fileTree) leftOut(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if t.ignores(dir) {
			return true
		}
	}
	return t.excluded(name)
}

// linksToUsed reports whether a file is a symbolic link to one that an overlay loads.
func (t *fileTree) linksToUsed(name string, used map[string]bool) bool {
	if len(used) == 0 {
		return false
	}
	target, err := fs.ReadLink(t.fsys, name)
	return err == nil && used[t.abs(path.Join(path.Dir(name), target))]
}

// outermost returns the highest of the directories that contains a file, or "".
func outermost(dirs map[string][]string, name string) (found string) {
	for dir := name; dir != "." && len(dirs) > 0; {
		dir = path.Dir(dir)
		if _, ok := dirs[dir]; ok {
			found = dir
		}
	}
	return found
}

var componentKind = regexp.MustCompile(`(?m)^kind: *["']?Component\b`)

// overlays returns the kustomizations of the tree that no other one in it uses, and the files that they load.
func (t *fileTree) overlays() (sources []*source, used map[string]bool) {
	var found []*overlay.Overlay
	bases, components := map[string]bool{}, map[string]bool{}
	for _, name := range t.files {
		file := t.abs(name)
		if dir := filepath.Dir(file); locate.IsKustomization(file) && !bases[dir] {
			if o := t.repo.Overlay(dir); o != nil {
				found = append(found, o)
				for _, base := range o.Bases()[1:] {
					bases[base] = true
				}
				text, _ := t.read(file) // the build reports a failure
				components[dir] = componentKind.Match(text)
			}
		}
	}
	used = map[string]bool{}
	for _, o := range found {
		if bases[o.Dir] {
			continue
		}
		for file := range o.Files {
			used[file] = true
		}
		s := t.group(relative(t.root, o.Dir), slices.Sorted(maps.Keys(o.Files)))
		s.kind, s.overlay, s.showPath = "Kustomization", o, func(file string) string { return t.show(relative(t.root, file)) }
		if components[o.Dir] {
			s.problem = "it is a Component that no kustomization here uses"
		}
		if s.relevant || !components[o.Dir] {
			sources = append(sources, s)
		}
	}
	return sources, used
}

// group returns a source that is made of several files.
func (t *fileTree) group(dir string, files []string) *source {
	s, digest := &source{key: dir, name: t.show(dir)}, sha256.New()
	for _, file := range files {
		data, err := t.read(file)
		fmt.Fprintf(digest, "%q %t %x\n", relative(t.root, file), err == nil, sha256.Sum256(data))
		s.selected, s.relevant = s.selected || t.selected(file), s.relevant || mentionsClusterAPI(data)
	}
	digest.Sum(s.digest[:0])
	return s
}

// mentionsClusterAPI reports whether a text may contain a Cluster API object. Zero bytes are the mark of UTF-16.
func mentionsClusterAPI(text []byte) bool {
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, nil)
	}
	return bytes.Contains(text, []byte(apiGroup))
}
