// Package overlay finds the kustomizations of a repository, builds them in memory with kustomize's own library, and
// traces each value of a build to the place where it was written.
//
// A build never uses the network, runs no program and reads nothing outside the repository. Every path is checked
// before kustomize sees it, and a kustomization that needs more than that is not built.
//
// All paths in the API are absolute, with symbolic links resolved, like input.File.Path.
package overlay

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// maxLinks is how many symbolic links one path may pass, as on Linux.
const maxLinks = 40

var (
	errOutside = errors.New("is outside the repository")
	errMissing = errors.New("does not exist")
)

// Repo is a read-only view of the directories that builds may read. It is safe for concurrent use.
type Repo struct {
	*storage
	replaced map[string]*source

	mutex          sync.Mutex
	kustomizations map[string]*kustomization // by directory
}

// storage is what all views of a repository share.
type storage struct {
	mounts []mount
	infos  sync.Map // path to fs.FileMode, or to nil if the path does not exist
	files  sync.Map // path to func() *source

	listOnce sync.Once
	names    [][]string // of the files in each mount
}

type mount struct {
	dir  string
	fsys fs.FS
}

// New returns a view in which fsys, such as the files of a Git revision, stands at the absolute path dir.
// Symbolic links are followed if fsys implements fs.ReadLinkFS.
func New(fsys fs.FS, dir string) *Repo { return &Repo{storage: &storage{mounts: []mount{{dir, fsys}}}} }

// OnDisk returns a view of the Roots of the paths.
func OnDisk(paths ...string) *Repo {
	repo := &Repo{storage: &storage{}}
	for _, dir := range Roots(paths...) {
		repo.mounts = append(repo.mounts, mount{dir, os.DirFS(dir)})
	}
	return repo
}

// Roots returns the Git repository of each of the paths, as the user named them. For a path outside Git, it returns
// the working directory and, if the path lies elsewhere, the path's own directory.
func Roots(paths ...string) []string {
	var dirs []string
	for _, path := range paths {
		dir := RealPath(path)
		if info, err := os.Stat(dir); err != nil {
			continue
		} else if !info.IsDir() {
			dir = filepath.Dir(dir)
		}
		if top := gitTop(dir); top != "" {
			dirs = append(dirs, top)
		} else {
			dirs = append(dirs, RealPath("."), dir)
		}
	}
	slices.Sort(dirs)
	var roots []string
	for _, dir := range dirs {
		if !slices.ContainsFunc(roots, func(root string) bool { return Within(dir, root) }) {
			roots = append(roots, dir)
		}
	}
	return roots
}

// RealPath returns the absolute path of a file on disk, with symbolic links resolved if it exists.
func RealPath(name string) string {
	path, err := filepath.Abs(name)
	if err != nil {
		return name
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func gitTop(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Within reports whether path is dir, or lies under it.
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}

// With returns a view in which some files have other contents.
func (r *Repo) With(contents map[string][]byte) *Repo {
	view := &Repo{storage: r.storage, replaced: map[string]*source{}}
	maps.Copy(view.replaced, r.replaced)
	for path, data := range contents {
		view.replaced[path] = &source{path: path, data: data}
	}
	return view
}

// mounted returns the file system that contains a path, or nil, and the path's name in it.
func (s *storage) mounted(path string) (fs.FS, string) {
	for _, m := range s.mounts {
		if Within(path, m.dir) {
			name, _ := filepath.Rel(m.dir, path)
			return m.fsys, filepath.ToSlash(name)
		}
	}
	return nil, ""
}

// mode returns the type of a file whose parent directories are no links.
func (s *storage) mode(path string) (fs.FileMode, error) {
	fsys, name := s.mounted(path)
	if fsys == nil {
		if slices.ContainsFunc(s.mounts, func(m mount) bool { return Within(m.dir, path) }) {
			return fs.ModeDir, nil
		}
		return 0, errOutside
	}
	known, ok := s.infos.Load(path)
	if !ok {
		if info, err := fs.Lstat(fsys, name); err == nil {
			known = info.Mode().Type()
		}
		s.infos.Store(path, known)
	}
	if mode, exists := known.(fs.FileMode); exists {
		return mode, nil
	}
	return 0, errMissing
}

// resolve follows the symbolic links in a path, one element at a time, so that nothing outside is ever looked at.
func (s *storage) resolve(path string) (resolved string, isDir bool, err error) {
	resolved, rest := splitRoot(filepath.Clean(path))
	mode := fs.ModeDir
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		if mode, err = s.mode(next); err != nil {
			return "", false, err
		}
		if rest = rest[1:]; mode != fs.ModeSymlink {
			resolved = next
			continue
		}
		target, err := fs.ReadLink(s.mounted(next))
		if links++; err != nil || links > maxLinks {
			return "", false, errMissing
		}
		root, elements := splitRoot(target)
		if rest = append(elements, rest...); filepath.IsAbs(target) {
			resolved = root
		}
	}
	if fsys, _ := s.mounted(resolved); fsys == nil {
		return "", false, errOutside
	}
	if !mode.IsDir() && !mode.IsRegular() {
		return "", false, errors.New("is not a regular file")
	}
	return resolved, mode.IsDir(), nil
}

func splitRoot(path string) (root string, elements []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(path[len(volume):]), "/")
}

// file returns the contents of a resolved path.
func (r *Repo) file(path string) *source {
	if replaced := r.replaced[path]; replaced != nil {
		return replaced
	}
	read, ok := r.files.Load(path)
	if !ok {
		read, _ = r.files.LoadOrStore(path, sync.OnceValue(func() *source {
			fsys, name := r.mounted(path)
			return readSource(fsys, name, path)
		}))
	}
	return read.(func() *source)()
}
