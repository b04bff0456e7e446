package yamledit

import (
	"slices"
	"sort"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Each comment is written in one of three ways. It is copied with the text around it; or else claimed by the node
// that it is about, wherever that is written now; or else swept up where it was, as a line of its own.

// fate is how a remark gets written, as the rehearsal found.
type fate struct {
	copied, claimed bool
	sweep           int // the width of the narrowest sweep that reached it, or 0
	written         bool
}

func (p *plan) newFates() []fate {
	commentStates := make([]fate, len(p.remarks))
	for at, r := range p.remarks {
		commentStates[at].copied = r.repeated
	}
	return commentStates
}

// within returns the range of the remarks between two offsets.
func (p *plan) within(from, to int) (first, end int) {
	first = sort.Search(len(p.remarks), func(at int) bool { return p.remarks[at].at >= from })
	for end = first; end < len(p.remarks) && p.remarks[end].at < to; {
		end++
	}
	return first, end
}

func (w *writer) markCopied(from, to int) {
	if !w.rehearsal {
		return
	}
	for at, end := w.within(from, to); at < end; at++ {
		w.commentStates[at].copied = w.commentStates[at].copied || !w.remarks[at].lifted
	}
}

// hasNotes reports whether claim could give anything for e.
func (w *writer) hasNotes(e entry) bool {
	return !w.json && slices.ContainsFunc([]*yaml.Node{e.key, e.value}, func(n *yaml.Node) bool {
		return n != nil && (len(w.owned[w.from(n)]) > 0 || len(w.added(n).all()) > 0)
	})
}

// claim returns the comments of e that no copied text holds.
func (w *writer) claim(e entry) notes {
	var all notes
	for _, n := range []*yaml.Node{e.key, e.value} {
		if n == nil || w.json {
			continue
		}
		for _, at := range w.owned[w.from(n)] {
			f, r := &w.commentStates[at], &w.remarks[at]
			switch f.claimed = true; {
			case w.rehearsal || f.copied || f.written:
				continue
			case r.trailing:
				all.trail(r.gap, r.text)
			default:
				all.raise()
				all.above = append(all.above, r.text)
			}
			f.written = true
		}
		added := w.added(n)
		all.above, all.below = append(all.above, added.above...), append(all.below, added.below...)
		if added.trailing != "" && all.trailing == "" {
			all.trailing = added.trailing
		} else if added.trailing != "" {
			all.above = append(all.above, added.trailing[1:])
		}
	}
	return all
}

// sweep writes the comments between two offsets that nothing else writes, no deeper than column col.
func (w *writer) sweep(from, to, col, shift int) {
	if to == len(w.src) {
		to++ // a lifted comment may be on a null at the very end
	}
	for at, end := w.within(from, to); at < end; at++ {
		f, r := &w.commentStates[at], &w.remarks[at]
		if f.sweep == 0 || to-from < f.sweep {
			f.sweep = to - from
		}
		if w.rehearsal || f.copied || f.claimed || f.written || f.sweep != to-from {
			continue
		}
		f.written = true
		if !r.lifted && startsLine(w.src, r.at) {
			w.comment(r.text, min(col, max(column(w.src, r.at)+shift, 0)))
		} else {
			w.comment(r.text, col)
		}
	}
}
