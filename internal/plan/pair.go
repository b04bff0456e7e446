package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/rollout"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// side is all objects before, or after, the change.
type side struct {
	objects  []*object
	byName   map[reference][]*object
	bySource map[*source]map[reference][]*object
}

// reference is a kind and a name.
type reference struct{ kind, name string }

func newSide(sources []*source) *side {
	s := &side{byName: map[reference][]*object{}, bySource: map[*source]map[reference][]*object{}}
	for _, source := range sources {
		own := map[reference][]*object{}
		for _, o := range source.objects {
			ref := reference{o.kind, o.name}
			s.objects, s.byName[ref], own[ref] = append(s.objects, o), append(s.byName[ref], o), append(own[ref], o)
		}
		s.bySource[source] = own
	}
	return s
}

// lookup returns the objects that a reference from another object may mean: those in the same file or overlay, or else
// the nearest ones. An object without a namespace may be in any. More than one result means that they differ.
func (s *side) lookup(from *object, kind, namespace, name string) []*object {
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

func (o *object) node() *tree.Node {
	if o == nil {
		return nil
	}
	return o.root
}

// otherSideUnreadable reports whether the object's file or overlay is on the other side too, but cannot be read there.
func (o *object) otherSideUnreadable() bool {
	return o.source.other != nil && o.source.other.problem != ""
}

// same reports whether two objects, which may be nil, are equal as written.
func same(a, b *object) bool { return a.node() == b.node() || rollout.SameData(a.node(), b.node()) }

// pair is one object on both sides. One of the two is nil if the change creates or deletes it.
type pair struct{ before, after *object }

// latest returns the new object, or the old one if there is none.
func (p pair) latest() *object {
	if p.after != nil {
		return p.after
	}
	return p.before
}

// pairs matches objects by kind, namespace and name. Where several files or overlays have the same object, each is
// matched with itself first. An object that only moved to another file or overlay is no change.
func pairs(before, after *side) []pair {
	type identity struct {
		reference
		namespace string
	}
	type group struct{ before, after []*object }
	groups := map[identity]*group{}
	var order []*group
	for i, o := range slices.Concat(after.objects, before.objects) {
		id := identity{reference{o.kind, o.name}, o.namespace}
		if groups[id] == nil {
			groups[id] = &group{}
			order = append(order, groups[id])
		}
		if g := groups[id]; i < len(after.objects) {
			g.after = append(g.after, o)
		} else {
			g.before = append(g.before, o)
		}
	}
	var all []pair
	for _, g := range order {
		for _, key := range []func(*object) string{
			func(o *object) string { return o.source.kind + " " + o.source.key },
			func(o *object) string { return o.source.dir() },
		} {
			all, g.before, g.after = pairBy(all, g.before, g.after, key)
		}
		all = pairMoved(all, g.before, g.after)
	}
	return all
}

// pairBy appends the pairs whose keys are equal, and returns the objects that are left.
func pairBy(all []pair, before, after []*object, key func(*object) string) (_ []pair, oldLeft, newLeft []*object) {
	waiting, taken := map[string][]*object{}, map[*object]bool{}
	for _, o := range before {
		waiting[key(o)] = append(waiting[key(o)], o)
	}
	for _, o := range after {
		if queue := waiting[key(o)]; len(queue) > 0 {
			all, waiting[key(o)], taken[queue[0]] = append(all, pair{queue[0], o}), queue[1:], true
		} else {
			newLeft = append(newLeft, o)
		}
	}
	return all, slices.DeleteFunc(before, func(o *object) bool { return taken[o] }), newLeft
}

// pairMoved pairs objects that are in other places now. One old object may have become several, as a base does that
// gets its first overlays. An object is not paired if its own file or overlay is still there, but cannot be read.
func pairMoved(all []pair, before, after []*object) []pair {
	taken := map[*object]bool{}
	for _, o := range after {
		i := slices.IndexFunc(before, func(old *object) bool {
			return !old.otherSideUnreadable() && (len(before) == 1 || !taken[old] && same(old, o))
		})
		if i < 0 || o.otherSideUnreadable() {
			all = append(all, pair{nil, o})
			continue
		}
		all, taken[before[i]] = append(all, pair{before[i], o}), true
	}
	for _, o := range before {
		if !taken[o] {
			all = append(all, pair{o, nil})
		}
	}
	return all
}
