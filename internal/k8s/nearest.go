package k8s

import (
	"math/bits"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// Near is a known name that resembles an unknown one. The zero value means that none does.
type Near struct {
	Name string
	// Typo is set when the two are so close that the unknown one is hardly a name from another release.
	Typo bool
}

// NearestFlag returns the component's flag that is most like name, among those of that minor version, or of any for 0.
func (c Component) NearestFlag(name string, minor int) Near {
	return nearest(flagSpellings()[c], name, minor)
}

// NearestGate does the same among the feature gates.
func NearestGate(name string, minor int) Near { return nearest(gateSpellings(), name, minor) }

// spelling is a name, prepared for comparison.
type spelling struct {
	name    string
	folded  string // without case and dashes
	letters uint64 // a bit for each character in folded, and for a letter's second occurrence
	span    Span
}

func spell(name string, span Span) spelling {
	s := spelling{name: name, folded: strings.ToLower(strings.ReplaceAll(name, "-", "")), span: span}
	for i := range len(s.folded) {
		bit := uint64(1) << (s.folded[i] % 32)
		s.letters |= bit | s.letters&bit<<32
	}
	return s
}

var flagSpellings = sync.OnceValue(func() map[Component][]spelling {
	spellings := map[Component][]spelling{}
	for _, flag := range Histories() {
		spellings[flag.Component] = append(spellings[flag.Component], spell(flag.Name, flag.Span))
	}
	return spellings
})

var gateSpellings = sync.OnceValue(func() []spelling { return spellGates(Gates()) })

func spellGates(gates []Gate) []spelling {
	var spellings []spelling
	for _, gate := range gates {
		spellings = append(spellings, spell(gate.Name, gate.Span))
	}
	return spellings
}

func nearest(known []spelling, name string, minor int) Near {
	const maxEdits, lettersPerEdit, longName = 4, 4, 12
	unknown := spell(name, Span{})
	length := len(unknown.folded)
	var best Near
	limit := min(maxEdits, length/lettersPerEdit)
	for _, candidate := range known {
		// An edit changes the length by at most one, and takes away and adds at most one letter. That rules out
		// nearly every candidate without the costly comparison.
		least := max(length-len(candidate.folded), len(candidate.folded)-length,
			bits.OnesCount64(unknown.letters&^candidate.letters), bits.OnesCount64(candidate.letters&^unknown.letters))
		if least > limit || minor != 0 && !candidate.span.Has(minor) {
			continue
		}
		if edits := levenshtein.ComputeDistance(unknown.folded, candidate.folded); edits <= limit {
			slip := edits <= 1 || edits == 2 && length >= longName && len(candidate.folded) == length
			best, limit = Near{candidate.name, slip}, edits-1
		}
	}
	return best
}
