package plan

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// maxLinks is how many symbolic links one path may pass, as on Linux.
const maxLinks = 40

// snapshot is a Git revision or the working tree as a read-only file system. Its directories cannot be listed.
type snapshot struct {
	top     string
	entries map[string]*entry // by path
	files   []string
	blobs   *blobReader
	// fromDisk reports whether a path without an entry is looked up in the working directory.
	fromDisk func(name string) bool
	found    sync.Map // the results of those lookups, as *entry
}

// entry is a file, a symbolic link or a directory. It implements fs.FileInfo.
type entry struct {
	name   string
	mode   fs.FileMode
	size   int64
	id     string // of its Git object
	onDisk bool   // its content is read from the working directory
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

func (s *snapshot) diskPath(name string) string {
	return filepath.Join(s.top, filepath.FromSlash(name))
}

// lookup returns the entry at a path whose parent directories are no links, or nil.
func (s *snapshot) lookup(name string) *entry {
	if e := s.entries[name]; e != nil || !fs.ValidPath(name) {
		return e
	}
	if known, ok := s.found.Load(name); ok {
		return known.(*entry)
	}
	var e *entry
	if info, err := os.Lstat(s.diskPath(name)); err == nil && s.fromDisk(name) {
		e = &entry{name: info.Name(), mode: info.Mode().Type(), size: info.Size(), onDisk: true}
	}
	s.found.Store(name, e)
	return e
}

// Lstat implements fs.ReadLinkFS.
func (s *snapshot) Lstat(name string) (fs.FileInfo, error) {
	if e := s.lookup(name); e != nil {
		return e, nil
	}
	return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
}

// ReadLink implements fs.ReadLinkFS.
func (s *snapshot) ReadLink(name string) (string, error) {
	e := s.lookup(name)
	switch {
	case e == nil || e.mode != fs.ModeSymlink:
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	case e.onDisk:
		return os.Readlink(s.diskPath(name))
	}
	target, err := s.blobs.read(e.id)
	return string(target), err
}

// follow returns the entry at name and its own path, after symbolic links that stay in the repository.
func (s *snapshot) follow(name string) (*entry, string, error) {
	resolved, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		e := s.lookup(next)
		if e == nil {
			return nil, "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		if rest = rest[1:]; e.mode != fs.ModeSymlink {
			resolved = next
			continue
		}
		target, err := s.ReadLink(next)
		if err != nil {
			return nil, "", err
		}
		if filepath.IsAbs(target) {
			resolved, target = ".", relative(s.top, target)
		}
		if links++; links > maxLinks {
			return nil, "", &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		rest = append(strings.Split(filepath.ToSlash(target), "/"), rest...)
	}
	return s.lookup(resolved), resolved, nil
}

// Stat implements fs.StatFS.
func (s *snapshot) Stat(name string) (fs.FileInfo, error) {
	e, _, err := s.follow(name)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Open implements fs.FS. A blob is fetched on the first read, so a caller can check the size first.
func (s *snapshot) Open(name string) (fs.File, error) {
	e, resolved, err := s.follow(name)
	switch {
	case err != nil:
		return nil, err
	case e.onDisk:
		return os.Open(s.diskPath(resolved))
	}
	return &openFile{entry: e, blobs: s.blobs}, nil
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
