package tree

import (
	"slices"
	"sort"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// shift is a splice that was made, with the offset of its text in the result.
type shift struct {
	splice
	at int
}

// recordSplices records the splices that one Flush made in a string, in order, so that Origin can map offsets back.
func (t *Tree) recordSplices(raw *yaml.Node, splices []splice) {
	shifts, growth := make([]shift, len(splices)), 0
	for i, s := range splices {
		shifts[i] = shift{s, s.start + growth}
		growth += len(s.text) - (s.end - s.start)
	}
	if t.shifts == nil {
		t.shifts = map[*yaml.Node][][]shift{}
	}
	t.shifts[raw] = append(t.shifts[raw], shifts)
}

// unspliced maps an offset in a string back to the input. Text that a splice inserted maps to the start of the splice.
func (t *Tree) unspliced(raw *yaml.Node, offset int) int {
	for _, shifts := range slices.Backward(t.shifts[raw]) {
		i := sort.Search(len(shifts), func(i int) bool { return shifts[i].at > offset }) - 1
		if i < 0 {
			continue
		}
		if past := offset - shifts[i].at - len(shifts[i].text); past >= 0 {
			offset = shifts[i].end + past
		} else {
			offset = shifts[i].start
		}
	}
	return offset
}
