package yamledit

import (
	"errors"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// plan pairs the nodes that the documents have now with those of the source.
type plan struct {
	*layout
	same         []bool             // by original: it and all under it are unchanged
	newNodes     []*yaml.Node       // by original: the node that stands for it now, if any
	adopted      map[*yaml.Node]int // new nodes that took the very place of a removed original
	keptComments []keptComment      // in the order of the source
	owned        map[int][]int      // by original: the comments that go where it goes
}

func newPlan(l *layout, same []bool) (*plan, error) {
	p := &plan{layout: l, same: same, newNodes: make([]*yaml.Node, len(same)), adopted: map[*yaml.Node]int{}}
	for _, doc := range p.Documents {
		if err := p.visit(doc, true); err != nil {
			return nil, err
		}
	}
	for _, doc := range p.Documents {
		p.adoptUnder(doc)
	}
	p.assignComments()
	return p, nil
}

// visit notes the originals that are still in the tree n, and checks the shape of the rest.
func (p *plan) visit(n *yaml.Node, top bool) error {
	if !wellFormed(n, top) {
		return errors.New("the edited tree is malformed")
	}
	if i, ok := p.find(n); ok && p.same[i] {
		for c := i; c < p.after(i); c++ {
			p.newNodes[c] = p.nodes[c].node
		}
		return nil
	} else if ok {
		p.newNodes[i] = n
	}
	for _, child := range content(n) {
		if err := p.visit(child, false); err != nil {
			return err
		}
	}
	return nil
}

func wellFormed(n *yaml.Node, top bool) bool {
	switch {
	case n == nil:
		return false
	case top:
		return n.Kind == yaml.DocumentNode && len(n.Content) == 1
	case n.Kind == yaml.MappingNode:
		return len(n.Content)%2 == 0
	}
	return n.Kind == yaml.SequenceNode || n.Kind == yaml.ScalarNode || n.Kind == yaml.AliasNode
}

func isCollection(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode
}

// content ignores the children that a collection overwritten by a scalar may have left behind.
func content(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.ScalarNode || n.Kind == yaml.AliasNode {
		return nil
	}
	return n.Content
}

// from returns the original that n is or stands for, or none.
func (p *plan) from(n *yaml.Node) int {
	if i, ok := p.find(n); ok {
		return i
	}
	if i, ok := p.adopted[n]; ok {
		return i
	}
	return none
}

// clean reports whether n is an original, unchanged with all under it.
func (p *plan) clean(n *yaml.Node) bool {
	i, ok := p.find(n)
	return ok && p.same[i]
}

// adopt lets n, if it is new, stand for the original i, if that is gone. Replacing a pointer then gives the same
// text as changing the node in place.
func (p *plan) adopt(n *yaml.Node, i int) {
	if p.newNodes[i] == nil && p.from(n) == none {
		p.newNodes[i], p.adopted[n] = n, i
	}
}

func (p *plan) adoptUnder(n *yaml.Node) {
	if p.clean(n) {
		return
	}
	if i := p.from(n); i != none && p.nodes[i].is(n.Kind) {
		if old := p.children(i); n.Kind == yaml.MappingNode {
			p.adoptEntries(n, i, old)
		} else if len(old) == len(n.Content) {
			for at, c := range old {
				p.adopt(n.Content[at], c)
			}
		}
	}
	for _, child := range content(n) {
		p.adoptUnder(child)
	}
}

func (p *plan) adoptEntries(n *yaml.Node, i int, old []int) {
	removed := map[string][]int{}
	for at := 0; at < len(old); at += 2 {
		if o := &p.nodes[old[at]]; p.newNodes[old[at]] == nil && o.is(yaml.ScalarNode) {
			removed[o.value] = append(removed[o.value], old[at])
		}
	}
	for _, e := range entriesOf(n) {
		if v := p.from(e.value); v != none && p.parent(v) == i && p.key(v) != none {
			p.adopt(e.key, p.key(v))
		}
		if keys := removed[e.key.Value]; len(keys) > 0 && p.from(e.key) == none {
			p.adopt(e.key, keys[0])
			removed[e.key.Value] = keys[1:]
		}
		if k := p.from(e.key); k != none && p.parent(k) == i && p.isKey(k) {
			p.adopt(e.value, p.after(k))
		}
	}
}

// wantsFlow reports whether the collection n takes brackets wherever it stands.
func (p *plan) wantsFlow(n *yaml.Node) bool {
	if i, ok := p.adopted[n]; ok && p.nodes[i].is(n.Kind) && p.nodes[i].has(yaml.FlowStyle) && p.after(i) > i+1 {
		return true
	}
	return n.Style&yaml.FlowStyle != 0 || len(n.Content) == 0
}

// kept reports whether the original i is still a collection of the same form, whatever its entries are now.
func (p *plan) kept(i int) bool {
	o, n := &p.nodes[i], p.newNodes[i]
	if n == nil || !o.collection() || !o.is(n.Kind) || len(n.Content) == 0 || p.after(i) == i+1 {
		return false
	}
	tag := ""
	if o.has(yaml.TaggedStyle) {
		tag = o.tag
	}
	return tag == explicitTag(n) && o.anchored == (n.Anchor != "") &&
		(o.has(yaml.FlowStyle) == p.wantsFlow(n) || p.spans[i].inFlow)
}
