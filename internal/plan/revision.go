package plan

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxLinks is how many symbolic links one path may pass, as on Linux.
const maxLinks = 40

// revision is the tree of a Git revision as a read-only file system.
type revision struct {
	entries    map[string]*entry // by path
	files      []string
	submodules []string
	blobs      *blobReader
}

// entry is a file, a symbolic link or a directory. It implements fs.FileInfo.
type entry struct {
	name     string
	mode     fs.FileMode
	size     int64
	id       string
	children []fs.DirEntry
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

// openRevision lists a revision of the repository at top. The caller must close its blobs.
func openRevision(top, name string) (*revision, error) {
	id, err := git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("the Git repository has no revision %q; check the name, and fetch the revision if the clone is shallow", name)
	}
	listing, err := git(top, "ls-tree", "-r", "-t", "-z", "--long", "--full-tree", strings.TrimSpace(id))
	if err != nil {
		return nil, err
	}
	r := &revision{entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}}
	for record := range strings.SplitSeq(listing, "\x00") {
		about, name, _ := strings.Cut(record, "\t")
		fields, parent := strings.Fields(about), r.entries[path.Dir(name)] // mode, type, id and size
		if len(fields) != 4 || parent == nil || !fs.ValidPath(name) {
			continue
		}
		e := &entry{name: path.Base(name), id: fields[2]}
		e.size, _ = strconv.ParseInt(fields[3], 10, 64)
		switch {
		case fields[1] == "commit":
			e.mode, r.submodules = fs.ModeDir, append(r.submodules, name)
		case fields[1] == "tree":
			e.mode = fs.ModeDir
		case fields[0] == "120000":
			e.mode, r.files = fs.ModeSymlink, append(r.files, name)
		default:
			r.files = append(r.files, name)
		}
		r.entries[name], parent.children = e, append(parent.children, fs.FileInfoToDirEntry(e))
	}
	r.blobs, err = newBlobReader(top)
	return r, err
}

// Lstat implements fs.ReadLinkFS.
func (r *revision) Lstat(name string) (fs.FileInfo, error) {
	if e := r.entries[name]; e != nil {
		return e, nil
	}
	return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
}

// ReadLink implements fs.ReadLinkFS.
func (r *revision) ReadLink(name string) (string, error) {
	e := r.entries[name]
	if e == nil || e.mode != fs.ModeSymlink {
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	}
	target, err := r.blobs.read(e.id)
	return string(target), err
}

// follow returns the entry at name, after symbolic links that stay in the repository.
func (r *revision) follow(name string) (*entry, error) {
	resolved, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		e := r.entries[next]
		if e == nil {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		if rest = rest[1:]; e.mode != fs.ModeSymlink {
			resolved = next
			continue
		}
		target, err := r.ReadLink(next)
		if err != nil {
			return nil, err
		}
		if links++; links > maxLinks || path.IsAbs(target) {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return r.entries[resolved], nil
}

// Stat implements fs.StatFS.
func (r *revision) Stat(name string) (fs.FileInfo, error) {
	e, err := r.follow(name)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// ReadDir implements fs.ReadDirFS.
func (r *revision) ReadDir(name string) ([]fs.DirEntry, error) {
	e, err := r.follow(name)
	if err != nil {
		return nil, err
	}
	return slices.SortedFunc(slices.Values(e.children), func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }), nil
}

// Open implements fs.FS. The content is fetched on the first read, so a caller can check the size first.
func (r *revision) Open(name string) (fs.File, error) {
	e, err := r.follow(name)
	if err != nil {
		return nil, err
	}
	return &openFile{entry: e, blobs: r.blobs}, nil
}

type openFile struct {
	entry   *entry
	blobs   *blobReader
	content *bytes.Reader
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f *openFile) Close() error               { return nil }

func (f *openFile) Read(p []byte) (int, error) {
	if f.entry.IsDir() {
		return 0, &fs.PathError{Op: "read", Path: f.entry.name, Err: fs.ErrInvalid}
	}
	if f.content == nil {
		data, err := f.blobs.read(f.entry.id)
		if err != nil {
			return 0, err
		}
		f.content = bytes.NewReader(data)
	}
	return f.content.Read(p)
}
