package engine

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// FixID identifies a fix across runs on the same input, by where its finding is written.
type FixID struct {
	File                               string
	DocumentLine, Line, Column, Offset int
	Rule, Code                         string
}

// Hold returns why a fix must be held back, as the end of a sentence, or "".
type Hold func(FixID) string

// maxAttempts bounds the search of one Guard. Fixes that it has not tried by then stay held back.
const maxAttempts = 64

// Guard finds the fixes that do harm. attempt makes, from the original input, the fixes that hold does not hold back,
// and returns what is wrong with the result as the end of a sentence, or "". It may call hold from several goroutines.
// The last attempt is the one to keep: it has every fix that could be shown to do no harm, and no other.
func Guard(attempt func(hold Hold) (harm string)) {
	harm := attempt(func(FixID) string { return "" })
	if harm == "" {
		return
	}
	g := &guard{attempt: attempt, harm: harm, reasons: map[FixID]string{}, allowed: map[FixID]bool{}}
	if g.try(nil) { // which lists the fixes
		// A fix may become harmless, or may only turn up, once another is made.
		for progress := true; progress; {
			before := len(g.allowed)
			g.admit(slices.DeleteFunc(g.sorted(), func(id FixID) bool { return g.allowed[id] }))
			progress = len(g.allowed) > before
		}
	}
	attempt(g.hold)
}

type guard struct {
	attempt  func(Hold) string
	attempts int
	harm     string // of all fixes together

	mutex   sync.Mutex
	reasons map[FixID]string // for every fix that was seen
	allowed map[FixID]bool
}

func (g *guard) hold(id FixID) string {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.allowed[id] {
		return ""
	}
	if g.reasons[id] == "" {
		g.reasons[id] = g.harm
	}
	return g.reasons[id]
}

func (g *guard) sorted() []FixID { return slices.SortedFunc(maps.Keys(g.reasons), FixID.compare) }

func (a FixID) compare(b FixID) int {
	return cmp.Or(cmp.Compare(a.File, b.File), a.DocumentLine-b.DocumentLine, a.Line-b.Line, a.Column-b.Column, a.Offset-b.Offset,
		cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Code, b.Code))
}

// admit allows those of the fixes that do no harm, by halving.
func (g *guard) admit(ids []FixID) {
	if len(ids) > 0 && g.attempts < maxAttempts && !g.try(ids) && len(ids) > 1 {
		g.admit(ids[:len(ids)/2])
		g.admit(ids[len(ids)/2:])
	}
}

// try allows the fixes if, together with those allowed so far, they do no harm.
func (g *guard) try(ids []FixID) bool {
	g.attempts++
	for _, id := range ids {
		g.allowed[id] = true
	}
	harm := g.attempt(g.hold)
	if harm == "" {
		return true
	}
	for _, id := range ids {
		delete(g.allowed, id)
		g.reasons[id] = harm
	}
	return false
}
