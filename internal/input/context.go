package input

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/locate"
)

// foldersAbove returns the folders of the files and those above them, up to the top of each Git repository.
func foldersAbove(files []*File) (folders, repositories []string) {
	visited := map[string]bool{}
	for _, file := range files {
		for folder := filepath.Dir(file.Path); !visited[folder]; folder = filepath.Dir(folder) {
			visited[folder], folders = true, append(folders, folder)
			if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
				repositories = append(repositories, folder)
				break
			}
		}
	}
	return folders, repositories
}

// addKustomizationsAbove adds them as context, even if they are excluded: a patch must never be taken for an object.
func (l *loader) addKustomizationsAbove() {
	l.asContext = true
	folders, _ := foldersAbove(l.Files)
	for _, folder := range folders {
		for _, name := range locate.KustomizationNames() {
			if path := filepath.Join(folder, name); regular(path) {
				l.add(path, path, true)
			}
		}
	}
	l.size.Store(0)
	_ = l.read() // context that cannot be read is left out
}

// addRepositories adds the other files of the Git repositories as context, unless no file to check is relevant.
func (l *loader) addRepositories() {
	relevant := slices.DeleteFunc(slices.Clone(l.Files), func(f *File) bool { return f.Context })
	_, repositories := foldersAbove(relevant)
	for _, repository := range repositories {
		name, err := filepath.Rel(realPath("."), repository)
		if err != nil {
			name = repository
		}
		_ = l.addPath(name, true) // as above
	}
	before := len(l.Files)
	if _ = l.read(); l.size.Load() > MaxBytes {
		l.Files = l.Files[:before]
		l.Notes = append(l.Notes, fmt.Sprintf("the rest of the repository passes the limit of %d MiB, so the files were judged without it. "+
			"Exclude the folders that they do not depend on.", MaxBytes>>20))
	}
}
