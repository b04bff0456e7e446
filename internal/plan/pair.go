package plan

import (
	"maps"
	"slices"
	"strings"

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
func (o *object) otherSideUnreadable() bool { return o.source.obstacle != "" }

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
		m := matching{before: g.before, after: g.after}
		m.pairAll()
		all = append(all, m.pairs...)
	}
	return all
}

// matching pairs the old and new copies of one object. before and after are those that have no pair yet.
type matching struct {
	pairs         []pair
	before, after []*object
}

// pairAll tries the evidence that two copies are the same object, the strongest first.
func (m *matching) pairAll() {
	m.pairBy(func(o *object) string { return o.source.kind + " " + o.source.key })
	m.pairBy(func(o *object) string { return o.source.dir() })
	m.leaveUnpaired((*object).otherSideUnreadable) // it may well be there still
	if len(m.before) == 1 && len(m.after) > 0 {    // it moved, or became several, as a base does that gets its first overlays
		for _, o := range m.after {
			m.pairs = append(m.pairs, pair{m.before[0], o})
		}
		return
	}
	if len(m.before) > 0 && len(m.after) > 0 {
		names := distinctNames(m.before)
		maps.Copy(names, distinctNames(m.after))
		m.pairBy(func(o *object) string { return names[o] })
		m.pairBy(func(o *object) string { return string(o.source.ownContent[:]) })
		m.pairIf(same)
		if !slices.ContainsFunc(m.before, func(o *object) bool { return !same(o, m.before[0]) }) {
			m.pairIf(func(_, _ *object) bool { return true }) // every pairing gives the same effects
		}
	}
	m.leaveUnpaired(func(*object) bool { return true })
}

// pairBy pairs the copies whose keys are equal.
func (m *matching) pairBy(key func(*object) string) {
	keys := map[*object]string{}
	for _, o := range slices.Concat(m.before, m.after) {
		keys[o] = key(o)
	}
	m.pairIf(func(before, after *object) bool { return keys[before] == keys[after] })
}

// pairIf pairs each new copy with the first old one that matches.
func (m *matching) pairIf(match func(before, after *object) bool) {
	m.after = slices.DeleteFunc(m.after, func(o *object) bool {
		i := slices.IndexFunc(m.before, func(old *object) bool { return match(old, o) })
		if i >= 0 {
			m.pairs = append(m.pairs, pair{m.before[i], o})
			m.before = slices.Delete(m.before, i, i+1)
		}
		return i >= 0
	})
}

// leaveUnpaired gives the matching copies a pair that lacks the other side.
func (m *matching) leaveUnpaired(match func(*object) bool) {
	for _, o := range m.after {
		if match(o) {
			m.pairs = append(m.pairs, pair{nil, o})
		}
	}
	for _, o := range m.before {
		if match(o) {
			m.pairs = append(m.pairs, pair{o, nil})
		}
	}
	m.before, m.after = slices.DeleteFunc(m.before, match), slices.DeleteFunc(m.after, match)
}

// distinctNames returns the words that set the path of each object apart from the others: "eu" for overlays/eu-prod
// beside overlays/us-prod.
func distinctNames(objects []*object) map[*object]string {
	words, count := make([][]string, len(objects)), map[string]int{}
	for i, o := range objects {
		words[i] = strings.FieldsFunc(o.source.key, func(r rune) bool { return strings.ContainsRune("/-_. ", r) })
		slices.Sort(words[i])
		words[i] = slices.Compact(words[i])
		for _, word := range words[i] {
			count[word]++
		}
	}
	names := map[*object]string{}
	for i, o := range objects {
		names[o] = strings.Join(slices.DeleteFunc(words[i], func(word string) bool { return count[word] == len(objects) }), " ")
	}
	return names
}
