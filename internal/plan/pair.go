package plan

import (
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/rollout"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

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

// identity is what makes two objects the same object in a management cluster.
type identity struct{ kind, namespace, name string }

func (o *object) identity() identity { return identity{o.kind, o.namespace, o.name} }

// pairs matches objects by kind, namespace and name. Where several files or overlays have the same object, each is
// matched with itself first. An object that only moved to another file or overlay is no change.
func pairs(before, after []*object) []pair {
	type group struct{ before, after []*object }
	groups := map[identity]*group{}
	var order []*group
	for i, o := range slices.Concat(after, before) {
		id := o.identity()
		if groups[id] == nil {
			groups[id] = &group{}
			order = append(order, groups[id])
		}
		if g := groups[id]; i < len(after) {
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
