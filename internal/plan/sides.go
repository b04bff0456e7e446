package plan

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/input"
	"github.com/kubeadmend/kubeadmend/internal/overlay"
)

// Options are the settings of a comparison. The zero value is ready to use.
type Options struct {
	// Exclude, if set, reports whether the file at an absolute path is left out.
	Exclude  func(path string) bool
	Progress Progress
}

func (o Options) excludes(dir, name string) bool {
	return o.Exclude != nil && o.Exclude(filepath.Join(dir, name))
}

// Files compares two streams of manifests, each as it is. One that does not parse is an error.
func Files(before, after *input.File, options Options) (*Plan, error) {
	var sides [2][]*source
	for i, file := range []*input.File{before, after} {
		sides[i] = []*source{{name: file.Name, data: file.Data, digest: sha256.Sum256(file.Data), selected: true, named: true, relevant: mentionsClusterAPI(file.Data)}}
	}
	return compare(sides[0], sides[1], &excludedFiles{}, options.Progress)
}

// Directories compares two directories, after building the kustomizations in each.
func Directories(before, after string, options Options) (*Plan, error) {
	var trees []*fileTree
	roots := []string{overlay.RealPath(before), overlay.RealPath(after)}
	// A file that is excluded on one side is left out of both, or it would seem created or deleted.
	excluded := func(name string) bool { return options.excludes(roots[0], name) || options.excludes(roots[1], name) }
	for i, dir := range []string{before, after} {
		root := roots[i]
		t := &fileTree{
			fsys: os.DirFS(root), root: root, repo: overlay.OnDisk(dir), paths: []string{root}, excluded: excluded,
			show: func(name string) string { return filepath.ToSlash(filepath.Join(dir, name)) },
		}
		err := fs.WalkDir(t.fsys, ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fmt.Errorf("%s: %w", dir, err)
			case !entry.IsDir():
				t.files = append(t.files, name)
			case name != "." && t.ignores(name):
				return fs.SkipDir
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		trees = append(trees, t)
	}
	plan, _, err := compareTrees(trees[0], trees[1], options.Progress)
	return plan, err
}

// compareTrees returns the plan, and the sources of the new tree.
func compareTrees(before, after *fileTree, progress Progress) (*Plan, []*source, error) {
	was, err := before.sources(progress)
	if err != nil {
		return nil, nil, err
	}
	is, err := after.sources(progress)
	if err != nil {
		return nil, nil, err
	}
	plan, err := compare(was, is, &excludedFiles{trees: []*fileTree{before, after}}, progress)
	return plan, is, err
}

// Revision compares a Git revision with the working tree. It reads the whole repository, because a change under the
// paths can reach clusters elsewhere, and reports what involves a file under the paths.
func Revision(name string, paths []string, options Options) (plan *Plan, err error) {
	top, resolved, err := locateInRepository(paths)
	if err != nil {
		return nil, err
	}
	c, err := openCheckout(top, name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.close()) }()
	var named []string
	for i, path := range resolved {
		inTree := relative(top, path)
		info, err := os.Stat(path)
		if err != nil && c.revision.entries[inTree] == nil && c.working.entries[inTree] == nil {
			return nil, fmt.Errorf("%s: no such file or directory, in the working tree or in %s", paths[i], name)
		}
		if err == nil && !info.IsDir() {
			named = append(named, inTree)
			c.add(inTree)
		}
	}
	here := overlay.RealPath(".")
	treeOf := func(fsys *snapshot, prefix string) *fileTree {
		return &fileTree{
			fsys: fsys, root: top, repo: overlay.New(fsys, top), files: slices.Concat(fsys.files, named), paths: resolved,
			excluded: func(name string) bool { return options.excludes(top, name) },
			show:     func(name string) string { return prefix + relative(here, filepath.Join(top, name)) },
		}
	}
	plan, after, err := compareTrees(treeOf(c.revision, name+":"), treeOf(c.working, ""), options.Progress)
	if err != nil {
		return nil, err
	}
	for _, submodule := range c.submodules {
		if dir := filepath.Join(top, submodule); slices.ContainsFunc(resolved, func(path string) bool { return overlay.Within(dir, path) }) {
			plan.Notes = append(plan.Notes, Note{Subject: relative(here, dir), Text: "This is a Git submodule, whose files were not compared."})
		}
	}
	for _, name := range c.uncompared() {
		file := filepath.Join(top, name)
		loads := func(s *source) bool { return s.selected && s.overlay != nil && s.overlay.Files[file] != 0 }
		if i := slices.IndexFunc(after, loads); i >= 0 && mentionsClusterAPI(after[i].overlay.Read(file)) {
			plan.Notes = append(plan.Notes, Note{Subject: relative(here, file), Text: "This repository does not track this file, so both sides were built with its current content."})
		}
	}
	return plan, nil
}

// locateInRepository returns the top of the one Git repository that contains the paths, and their absolute forms.
// A path need not exist, since the change may have deleted it.
func locateInRepository(paths []string) (top string, resolved []string, err error) {
	for _, path := range paths {
		dir, err := filepath.Abs(path)
		if err != nil {
			return "", nil, err
		}
		rest := ""
		for !isDirectory(dir) && dir != filepath.Dir(dir) {
			dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest)
		}
		own, err := repositoryTop(dir)
		switch {
		case errors.Is(err, errNoGit):
			return "", nil, err
		case err != nil:
			return "", nil, fmt.Errorf("--base needs a Git working tree, but %s is not in one (%w); compare two directories with \"plan OLD NEW\" instead", path, err)
		case top != "" && own != top:
			return "", nil, fmt.Errorf("%s and %s are in different Git repositories; plan them one at a time", paths[0], path)
		}
		top, resolved = own, append(resolved, overlay.RealPath(filepath.Join(overlay.RealPath(dir), rest)))
	}
	return top, resolved, nil
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// relative returns path as seen from dir, with forward slashes.
func relative(dir, path string) string {
	if rest, err := filepath.Rel(dir, path); err == nil {
		path = rest
	}
	return strings.ReplaceAll(path, string(filepath.Separator), "/")
}
