package yamledit

import (
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// diffWords returns the differences in bytes. It never splits a run of white space or a character.
func diffWords(before, after string) []lcs.Diff {
	a, aStarts := words(before)
	b, bStarts := words(after)
	diffs := lcs.DiffLines(a, b)
	for at, d := range diffs {
		d = lcs.Diff{Start: aStarts[d.Start], End: aStarts[d.End], ReplStart: bStarts[d.ReplStart], ReplEnd: bStarts[d.ReplEnd]}
		old, text := before[d.Start:d.End], after[d.ReplStart:d.ReplEnd]
		head := shared(old, text, utf8.DecodeRuneInString, func(s string, n int) string { return s[n:] })
		tail := shared(old[head:], text[head:], utf8.DecodeLastRuneInString, func(s string, n int) string { return s[:len(s)-n] })
		diffs[at] = lcs.Diff{Start: d.Start + head, End: d.End - tail, ReplStart: d.ReplStart + head, ReplEnd: d.ReplEnd - tail}
	}
	return diffs
}

// shared returns how many bytes of a word a and b have in common at the end that peek reads and drop removes.
func shared(a, b string, peek func(string) (rune, int), drop func(string, int) string) int {
	for length := 0; ; {
		r, n := peek(a)
		if other, m := peek(b); n == 0 || n != m || r != other || unicode.IsSpace(r) {
			return length
		}
		a, b, length = drop(a, n), drop(b, n), length+n
	}
}

// words cuts s into runs of white space and of other bytes, and gives the offset of each and of the end.
func words(s string) (runs []string, starts []int) {
	start := 0
	for i := 1; i <= len(s); i++ {
		if i == len(s) || isSpace(s[i]) != isSpace(s[start]) {
			runs, starts, start = append(runs, s[start:i]), append(starts, start), i
		}
	}
	return runs, append(starts, len(s))
}
