package input

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// exclusions are glob patterns of files and folders to leave out.
type exclusions struct {
	patterns []string
	base     string
}

// newExclusions checks patterns that are relative to the folder base, or to the working directory if base is "".
func newExclusions(patterns []string, base string) (exclusions, error) {
	e := exclusions{base: realPath(cmp.Or(base, "."))}
	for _, pattern := range patterns {
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return e, fmt.Errorf(`exclude cannot be %q; write a glob pattern such as "**/testdata/**"`, pattern)
		}
		e.patterns = append(e.patterns, path.Clean(pattern))
	}
	return e, nil
}

// Excluder returns Set.Excluded for a command that finds its files by itself.
func (o Options) Excluder() (excluded func(absolute string) bool, err error) {
	exclusions, err := newExclusions(o.Exclude, o.ExcludeBase)
	return (&Set{exclusions: exclusions}).Excluded, err
}

// Excluded reports whether an exclude pattern matches an absolute path, or one of the folders between the base and that path.
func (s *Set) Excluded(absolute string) bool {
	e := s.exclusions
	if len(e.patterns) == 0 {
		return false
	}
	relative, err := filepath.Rel(e.base, absolute)
	if err != nil {
		relative = absolute
	}
	for name := filepath.ToSlash(relative); !slices.Contains([]string{".", "..", "/"}, path.Base(name)); name = path.Dir(name) {
		if slices.ContainsFunc(e.patterns, func(pattern string) bool { return e.matches(pattern, name) }) {
			return true
		}
	}
	return false
}

// matches takes a pattern that starts with a slash both as an absolute path and, as Git does, as one from the base.
func (e exclusions) matches(pattern, name string) bool {
	fromBase, rooted := strings.CutPrefix(pattern, "/")
	return doublestar.MatchUnvalidated(fromBase, name) ||
		rooted && doublestar.MatchUnvalidated(pattern, path.Join(filepath.ToSlash(e.base), name))
}
