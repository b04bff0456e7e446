package judge

import (
	"path/filepath"

	"github.com/kubeadmend/kubeadmend/internal/input"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/overlay"
)

// scope is what the user named, and how they spelt it.
type scope struct {
	set     *input.Set
	given   []string
	names   map[string]string // by real path: each named path, and each file that is checked
	paths   map[string]string // by name: each file that was read
	context map[string]bool   // by real path: the files that were read only as context, other than kustomizations
	workDir string
}

func newScope(set *input.Set, given []string) *scope {
	s := &scope{set: set, given: given, names: map[string]string{}, paths: map[string]string{}, context: map[string]bool{}, workDir: overlay.RealPath(".")}
	for _, name := range given {
		s.names[overlay.RealPath(name)] = name
	}
	for _, file := range set.Files {
		if s.paths[file.Name] = file.Path; !file.Context {
			s.names[file.Path] = file.Name
		} else if !locate.IsKustomization(file.Path) {
			s.context[file.Path] = true
		}
	}
	return s
}

// named returns the name of a file or directory that lies at or under a named path, or "".
func (s *scope) named(path string) string {
	for dir := path; ; dir = filepath.Dir(dir) {
		if name, ok := s.names[dir]; ok {
			if dir == path {
				return name
			}
			return filepath.Join(name, path[len(dir):])
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func (s *scope) isNamed(path string) bool { return s.named(path) != "" && !s.set.Excluded(path) }

// isGiven reports whether the user named this very directory, and not just one above it.
func (s *scope) isGiven(dir string) bool { return s.names[dir] != "" }

// show returns the name of any file for a report.
func (s *scope) show(path string) string {
	if name := s.named(path); name != "" {
		return name
	}
	if relative, err := filepath.Rel(s.workDir, path); err == nil && !filepath.IsAbs(s.given[0]) {
		return relative
	}
	return path
}

func (s *scope) overlayName(dir string) string {
	name := filepath.Clean(s.show(dir))
	if base := filepath.Base(name); base == "." || base == ".." {
		name = filepath.Base(dir)
	}
	return "overlay " + filepath.ToSlash(name)
}

// reports tells whether a build's findings in a file are reported: the file is named, or a named kustomization uses it.
func (j *judge) reports(b *build, path string) bool {
	if j.set.Excluded(path) {
		return false
	}
	if j.isNamed(path) {
		return true
	}
	for _, dir := range b.Bases() {
		if base := j.repo.Overlay(dir); base != nil && j.isNamed(base.File()) && base.Files[path] != 0 {
			return true
		}
	}
	return false
}
