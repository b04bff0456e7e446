package yamledit

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// remark is a comment that the result must hold.
type remark struct {
	text     string
	gap      string // the blanks between a trailing comment and its node
	at       int    // its offset in the source
	trailing bool
	lifted   bool // the caller put it on a node and then removed the node, which was at that offset
	repeated bool // the caller put it on another node, which writes it
}

// assignComments turns the comments of the source into remarks, and gives each its owner.
func (p *plan) assignComments() {
	added := map[string]int{}
	for _, doc := range p.Documents {
		p.countAdded(doc, added)
	}
	type ownedRemark struct {
		remark
		owner int
	}
	all := make([]ownedRemark, 0, len(p.comments))
	survivor := 0
	for _, c := range p.comments {
		r := ownedRemark{remark{text: string(p.src[c.start:c.end]), at: c.start}, none}
		if text := strings.TrimRight(r.text, " \t"); c.node != none && added[text] > 0 && !holds(p.newNodes[c.node], text) {
			added[text]--
			r.repeated = true
		} else if r.owner = p.owner(c); r.owner == none {
			r.owner = p.successor(c.node, &survivor)
		} else if c.trailing {
			r.trailing, r.gap = true, string(p.src[skipBlanksBack(p.src, c.start):c.start])
		}
		all = append(all, r)
	}
	for _, r := range p.liftedRemarks() {
		all = append(all, ownedRemark{r, none})
	}
	slices.SortStableFunc(all, func(a, b ownedRemark) int { return cmp.Compare(a.at, b.at) })
	p.remarks, p.owned = make([]remark, 0, len(all)), map[int][]int{}
	for at, r := range all {
		p.remarks = append(p.remarks, r.remark)
		if r.owner != none {
			p.owned[r.owner] = append(p.owned[r.owner], at)
		}
	}
}

// holds reports whether n, which may be nil, still has the comment in one of its fields.
func holds(n *yaml.Node, text string) bool {
	return n != nil && strings.Contains(n.HeadComment+"\n"+n.LineComment+"\n"+n.FootComment, text)
}

// owner returns the node that c is about, or the other half of its entry if only that is left; or none.
func (p *plan) owner(c comment) int {
	switch i := c.node; {
	case i == none, p.nodes[i].has(yaml.FlowStyle) && c.start > p.body(i) && c.start < p.end(i):
	case p.newNodes[i] != nil:
		return i
	case p.isKey(i) && p.newNodes[p.after(i)] != nil:
		return p.after(i)
	case p.key(i) != none && p.newNodes[p.key(i)] != nil:
		return p.key(i)
	}
	return none
}

// successor returns the first survivor after the removed node i within a collection that was rebuilt in another
// form, so that the comments of i keep their order among its entries; or none. The search goes on from *next.
func (p *plan) successor(i int, next *int) int {
	if i == none || p.newNodes[i] != nil {
		return none
	}
	top := i
	for p.newNodes[top] == nil && p.parent(top) != none {
		top = p.parent(top)
	}
	if !p.nodes[top].collection() || p.kept(top) {
		return none
	}
	for *next = max(*next, i); *next < p.after(top); *next++ {
		if p.newNodes[*next] != nil {
			return *next
		}
	}
	return none
}

// liftedRemarks returns the comments that the caller added to nodes that are gone.
func (p *plan) liftedRemarks() []remark {
	var all []remark
	for _, doc := range p.children(none) {
		if p.same[doc] || p.isJSON(doc) {
			continue
		}
		for i := doc; i < p.after(doc); i++ {
			if n := p.nodes[i].node; p.newNodes[i] != n {
				for _, text := range p.added(n).all() {
					all = append(all, remark{text: text, at: p.start(i), lifted: true})
				}
			}
		}
	}
	return all
}

func (p *plan) countAdded(n *yaml.Node, count map[string]int) {
	if p.clean(n) {
		return
	}
	for _, text := range p.added(n).all() {
		count[text]++
	}
	for _, child := range content(n) {
		p.countAdded(child, count)
	}
}

// notes are the comments to write around an entry.
type notes struct {
	above    []string
	trailing string // with the blanks before it
	below    []string
}

func (n notes) all() []string {
	n.raise()
	return append(n.above, n.below...)
}

// raise moves the trailing comment to a line of its own.
func (n *notes) raise() {
	if n.trailing != "" {
		n.above, n.trailing = append(n.above, strings.TrimLeft(n.trailing, " \t")), ""
	}
}

func (n *notes) trail(gap, text string) {
	n.raise()
	n.trailing = cmp.Or(gap, " ") + text
}

// added returns the comments in the fields of n that the parser did not put there.
func (p *plan) added(n *yaml.Node) notes {
	now, before := commentsOf(n), comments{}
	if now == before {
		return notes{}
	}
	if i := p.from(n); i != none {
		before = p.notes[i]
	}
	known := map[string]int{}
	for _, text := range appendLines(appendLines(appendLines(nil, before.head), before.line), before.foot) {
		known[text]++
	}
	unknown := func(field string) []string {
		return slices.DeleteFunc(appendLines(nil, field), func(text string) bool { known[text]--; return known[text] >= 0 })
	}
	all := notes{above: unknown(now.head), below: unknown(now.foot)}
	for _, text := range unknown(now.line) {
		all.trail(" ", text)
	}
	return all
}
