package plan

import (
	"path"
	"strings"
)

// side is all objects before, or after, the change.
type side struct {
	objects  []*object // those that are applied
	byName   map[reference][]*object
	bySource map[*source]map[reference][]*object
	unlisted map[reference]bool
	excluded func() *side // may be nil
}

// reference is a kind and a name.
type reference struct{ kind, name string }

func newSide(sources []*source) *side {
	s := &side{byName: map[reference][]*object{}, bySource: map[*source]map[reference][]*object{}, unlisted: map[reference]bool{}}
	for _, source := range sources {
		own := map[reference][]*object{}
		for _, o := range source.objects {
			ref := reference{o.kind, o.name}
			own[ref] = append(own[ref], o)
			switch {
			case source.unlisted || o.unlisted:
				s.unlisted[ref] = s.unlisted[ref] || !o.incomplete()
			case !source.base:
				s.objects, s.byName[ref] = append(s.objects, o), append(s.byName[ref], o)
			}
		}
		s.bySource[source] = own
	}
	return s
}

// lookup returns the objects that a reference from another object may mean: those in the same file or overlay, or else
// the nearest ones, or else excluded ones. An object without a namespace may be in any. More than one result means that
// they differ.
func (s *side) lookup(from *object, kind, namespace, name string) []*object {
	if s.excluded != nil && s.bySource[from.source] == nil { // an excluded class prefers the templates beside it
		if found := s.excluded().lookup(from, kind, namespace, name); found != nil {
			return found
		}
	}
	for _, candidates := range [][]*object{s.bySource[from.source][reference{kind, name}], s.byName[reference{kind, name}]} {
		var found []*object
		best := -1
		for _, o := range candidates {
			if o.namespace != namespace && o.namespace != "" && namespace != "" {
				continue
			}
			score := 2 * sharedDepth(from.source.dir(), o.source.dir())
			if o.namespace == namespace {
				score++
			}
			if score > best {
				found, best = nil, score
			}
			if score == best && (len(found) == 0 || !same(found[0], o)) {
				found = append(found, o)
			}
		}
		if found != nil {
			return found
		}
	}
	if s.excluded != nil {
		return s.excluded().lookup(from, kind, namespace, name)
	}
	return nil
}

func (s *source) dir() string {
	if s.kind == "" {
		return path.Dir(s.key)
	}
	return s.key
}

// sharedDepth measures how near two directories are: twice the depth of their common parent, and one more if they are the same.
func sharedDepth(a, b string) (depth int) {
	if a == b {
		return 2*strings.Count(a, "/") + 3
	}
	for {
		headA, restA, _ := strings.Cut(a, "/")
		headB, restB, _ := strings.Cut(b, "/")
		if headA != headB {
			return depth
		}
		a, b, depth = restA, restB, depth+2
	}
}
