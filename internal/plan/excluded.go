package plan

import "sync"

// excludedFiles has the objects of the files that the user excluded. They get no entries of their own, but a reference
// that nothing else satisfies may mean one of them. The files are read when the first such reference is met.
type excludedFiles struct {
	trees []*fileTree // the old one and the new one, or none
	once  sync.Once
	sides []*side // nil until they are read
}

// side returns the excluded objects of the tree with that index. A file that cannot be read has none.
func (x *excludedFiles) side(i int) *side {
	x.once.Do(func() {
		var sources [2][]*source
		for i, t := range x.trees {
			sources[i], _ = t.inverse().sources(nil) // too much input may be why the files are excluded
		}
		_ = load(sources[0], sources[1], nil) // only a named file can fail
		x.sides = []*side{newSide(sources[0]), newSide(sources[1])}
	})
	return x.sides[i]
}

// pairs returns the pairs of the excluded objects, if any reference has needed them.
func (x *excludedFiles) pairs() []pair {
	if x.sides == nil {
		return nil
	}
	return pairs(x.sides[0].objects, x.sides[1].objects)
}

// inverse returns the tree of the excluded files alone. None of them is selected.
func (t *fileTree) inverse() *fileTree {
	inverse := *t
	inverse.paths, inverse.excluded = nil, func(name string) bool { return !t.excluded(name) }
	return &inverse
}
