package input

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kubeadmend/kubeadmend/internal/locate"
)

// Load reads the named files, the YAML and JSON files in the named folders, and the kustomizations above them,
// which tell which files are patches. With lenient, a named file is treated like one that was found in a folder.
func Load(paths []string, lenient bool) (*Set, error) {
	l := &loader{seen: map[string]*File{}}
	for _, path := range paths {
		if err := l.addPath(path, lenient); err != nil {
			return nil, err
		}
	}
	var total atomic.Int64
	errs := make([]error, len(l.files))
	inParallel(len(l.files), func(i int) { errs[i] = l.files[i].read(&total) })
	if total.Load() > MaxBytes {
		return nil, tooLarge(strings.Join(paths, ", "))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	set := &Set{Files: slices.DeleteFunc(l.files, func(f *File) bool { return f.skipped })}
	set.Files = append(set.Files, l.kustomizationsAbove(set.Files)...)
	return set, nil
}

type loader struct {
	files []*File
	seen  map[string]*File // by Path
}

func (l *loader) addPath(name string, lenient bool) error {
	info, err := os.Stat(name)
	if err != nil {
		return fileError(name, err)
	}
	path := realPath(name)
	if !info.IsDir() {
		l.add(name, path, lenient)
		return nil
	}
	return filepath.WalkDir(path, func(found string, entry fs.DirEntry, err error) error {
		shown := filepath.Join(name, strings.TrimPrefix(found, path))
		switch {
		case err != nil:
			return fileError(shown, err)
		case entry.IsDir() && found != path && foreign(found):
			return filepath.SkipDir
		case !wanted(entry.Name()):
		case entry.Type().IsRegular():
			l.add(shown, found, true)
		case entry.Type()&fs.ModeSymlink != 0 && regular(found):
			l.add(shown, realPath(found), true)
		}
		return nil
	})
}

func (l *loader) add(name, path string, optional bool) {
	if earlier := l.seen[path]; earlier != nil {
		earlier.Optional = earlier.Optional && optional
		return
	}
	l.seen[path] = &File{Name: name, Path: path, Optional: optional}
	l.files = append(l.files, l.seen[path])
}

func wanted(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) || name == "Kustomization"
}

// foreign reports whether a folder holds other people's files.
func foreign(folder string) bool {
	name := filepath.Base(folder)
	return name == ".git" || name == "node_modules" || name == "vendor" && regular(filepath.Join(folder, "modules.txt"))
}

func regular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// realPath returns the one name that a file has however it is reached. A pipe has none, and keeps the name given.
func realPath(name string) string {
	path, err := filepath.Abs(name)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return name
	}
	return path
}

// read loads a file, and adds its size to total. One that was only come upon is dropped if it cannot concern us.
func (f *File) read(total *atomic.Int64) error {
	if total.Load() > MaxBytes {
		return nil
	}
	read, err := readAs(f.Name, f.Path)
	if err != nil {
		return err
	}
	// A backslash may hide a word in an escape, and a zero byte is the mark of UTF-16.
	f.skipped = f.Optional && !locate.IsKustomization(f.Path) && !locate.MayConcern(read.Data) && !bytes.ContainsAny(read.Data, "\\\x00")
	if !f.skipped {
		f.Data = read.Data
		total.Add(int64(len(f.Data)))
	}
	return nil
}

// kustomizationsAbove returns those in the folders of the files and above, up to the top of the repository.
func (l *loader) kustomizationsAbove(files []*File) []*File {
	var found []*File
	visited := map[string]bool{}
	for _, file := range files {
		for folder := filepath.Dir(file.Path); !visited[folder]; folder = filepath.Dir(folder) {
			visited[folder] = true
			for _, name := range locate.KustomizationNames() {
				path := filepath.Join(folder, name)
				context := &File{Name: path, Path: path, Optional: true, Context: true}
				if l.seen[path] == nil && regular(path) && context.read(new(atomic.Int64)) == nil {
					found = append(found, context)
				}
			}
			if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
				break
			}
		}
	}
	return found
}

func fileError(name string, err error) *Error {
	if path := (*fs.PathError)(nil); errors.As(err, &path) {
		err = path.Err
	}
	return &Error{File: name, Message: err.Error()}
}
