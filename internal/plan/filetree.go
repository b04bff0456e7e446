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

	summaries map[string]summary // by absolute path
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

var jsonPatch = regexp.MustCompile(`\A(?:\s|#.*|---)*[-\[][\s{]*"?(?:op|path|value)"?:`)

// sources divides the tree into kustomizations, Helm charts, and the files that belong to neither.
func (t *fileTree) sources(progress Progress) ([]*source, error) {
	const step = "reading files"
	files := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(t.files))), t.leftOut)
	defer progress.report(step, len(files), len(files))
	t.summaries = map[string]summary{}
	sources, used := t.overlays(files)
	charts := map[string][]string{}
	for _, name := range files {
		if path.Base(name) == "Chart.yaml" {
			charts[path.Dir(name)] = nil
		}
	}
	total := 0
	for i, name := range files {
		progress.report(step, i, len(files))
		file := t.abs(name)
		s := &source{key: name, file: name, name: t.show(name), selected: t.selected(file), named: slices.Contains(t.paths, file)}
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
		case mentionsClusterAPI(data):
			s.relevant = true
		case jsonPatch.Match(data):
			s.patch = true
		case !locate.MentionsGitOps(data):
			continue
		}
		if total += len(data); total > input.MaxBytes {
			return nil, fmt.Errorf("%s: the input is larger than the limit of %d MiB", t.show("."), input.MaxBytes>>20)
		}
		s.data, s.digest = data, sha256.Sum256(data)
		s.ownContent = s.digest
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
func outermost[V any](dirs map[string]V, name string) (found string) {
	for dir := name; dir != "." && len(dirs) > 0; {
		dir = path.Dir(dir)
		if _, ok := dirs[dir]; ok {
			found = dir
		}
	}
	return found
}

// summary is what a source that is made of several files needs to know about one of them.
type summary struct {
	name     string
	digest   [sha256.Size]byte // zero if the file cannot be read
	relevant bool
}

// summarize reads the file at an absolute path once, however many overlays load it.
func (t *fileTree) summarize(file string) summary {
	s, known := t.summaries[file]
	if !known {
		s.name = relative(t.root, file)
		if data, err := t.read(file); err == nil {
			s.digest, s.relevant = sha256.Sum256(data), mentionsClusterAPI(data)
		}
		t.summaries[file] = s
	}
	return s
}

// group returns a source that is made of several files.
func (t *fileTree) group(dir string, files []string) *source {
	s, digest, own := &source{key: dir, name: t.show(dir)}, sha256.New(), sha256.New()
	for _, file := range files {
		f := t.summarize(file)
		fmt.Fprintf(digest, "%q %x\n", f.name, f.digest)
		if within(f.name, dir) {
			own.Write(f.digest[:])
		}
		s.selected, s.relevant = s.selected || t.selected(file), s.relevant || f.relevant
	}
	digest.Sum(s.digest[:0])
	own.Sum(s.ownContent[:0])
	return s
}

// mentionsClusterAPI reports whether a text may contain a Cluster API object. Zero bytes are the mark of UTF-16.
func mentionsClusterAPI(text []byte) bool {
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte{0}, nil)
	}
	return bytes.Contains(text, []byte(apiGroup))
}
