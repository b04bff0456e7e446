package locate

import (
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// kindCount records where each kind occurs in a file, as far as is needed to tell a slip from a collection of configs.
type kindCount struct {
	lines map[string][]int
	// collection is set if a kind occurs more than twice, or a document has a name, as kustomize and kpt require.
	collection bool
}

func (c *kindCount) add(document *tree.Node, kind string, line int) {
	if c.collection || slices.Contains(c.lines[kind], line) {
		return
	}
	if c.lines == nil {
		c.lines = map[string][]int{}
	}
	c.lines[kind] = append(c.lines[kind], line)
	c.collection = len(c.lines[kind]) > 2 || document.Get("metadata", "name") != nil
}

// Repeat says whether a document is the second of its kind in a file that has no other kind twice.
type Repeat int

// The kinds of repeat.
const (
	NotRepeated    Repeat = iota
	RepeatedAlone         // none of kubeadm's other kinds is in the file, which may hold two examples
	RepeatedInFile        // the file is otherwise one kubeadm config
)

func (c *kindCount) repeatAt(kind string, line int) Repeat {
	if c.collection || len(c.lines[kind]) != 2 || line != slices.Max(c.lines[kind]) {
		return NotRepeated
	}
	repeat := NotRepeated
	for other, lines := range c.lines {
		switch {
		case other != kind && len(lines) > 1:
			return NotRepeated
		case other == KubeletConfiguration, other == KubeProxyConfiguration: // these are also read without kubeadm
		case other == kind:
			repeat = max(repeat, RepeatedAlone)
		default:
			repeat = RepeatedInFile
		}
	}
	return repeat
}
