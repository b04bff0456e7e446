package flatcarprecommands

import (
	"sort"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/shell"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// source is a text made of strings of the spec: the commands as Cluster API pastes them together, or one string.
type source struct {
	text   string
	nodes  []*tree.Node
	starts []int
	steps  []*step // once it is read as a script
	// frozen says why no edit can be made in it, or is "".
	frozen string
	// decoded: its offsets are not those of the string.
	decoded bool
	// bothPhases: it runs before kubeadm and after.
	bothPhases bool
	// servesBoth: it has a branch for Ignition.
	servesBoth bool
	// left counts what cuts leave of a string.
	left map[*tree.Node]int
}

func sourceOf(node *tree.Node) *source {
	return &source{text: node.Text(), nodes: []*tree.Node{node}, starts: []int{0}}
}

// paste joins commands as the bootstrap script does, with kubeadm between them. It returns where that stands.
func paste(pre, post []*tree.Node) (joined *source, kubeadmAt int) {
	joined = &source{}
	var text strings.Builder
	add := func(nodes []*tree.Node) {
		for _, node := range nodes {
			joined.nodes, joined.starts = append(joined.nodes, node), append(joined.starts, text.Len())
			text.WriteString(node.Text())
			text.WriteByte('\n')
		}
	}
	add(pre)
	kubeadmAt = text.Len()
	text.WriteString("\nkubeadm\n")
	add(post)
	joined.text = text.String()
	return joined, kubeadmAt
}

// place returns the string that holds an offset, and the offset in it.
func (s *source) place(offset int) (*tree.Node, int) {
	i := max(0, sort.SearchInts(s.starts, offset+1)-1)
	if s.decoded {
		return s.nodes[i], 0
	}
	return s.nodes[i], offset - s.starts[i]
}

// replace returns the edit of a span that lies in one string.
func (s *source) replace(span shell.Span, text string) (edit tree.Edit, ok bool) {
	node, start := s.place(span.Start)
	end := start + span.End - span.Start
	if s.frozen != "" || start < 0 || end > len(node.Text()) {
		return tree.Edit{}, false
	}
	return node.Splice(start, end, text), true
}

// cut returns the edit that takes out whole lines. No string is left blank: a list item goes, and a script does nothing.
// later is set if the edit has to wait for a round after other cuts in that string.
func (s *source) cut(span shell.Span) (edit tree.Edit, later, ok bool) {
	node, start := s.place(span.Start)
	old := node.Text()
	end := start + span.End - span.Start
	if s.frozen != "" || start < 0 || end > len(old)+1 {
		return tree.Edit{}, false, false
	}
	if s.left == nil {
		s.left = map[*tree.Node]int{}
	}
	left, again := s.left[node]
	if !again {
		left = visible(old)
	}
	if end > len(old) { // the newline that pasting adds
		if end--; strings.HasSuffix(old[:start], "\n") && !again {
			start--
		}
	}
	s.left[node] = left - visible(old[start:end])
	switch {
	case s.left[node] > 0:
		return node.Splice(start, end, ""), false, true
	case again:
		return node.Set(old[:start] + old[end:]), true, true
	case node.Name() == "":
		return node.Remove(), false, true
	}
	return node.Splice(start, end, ":\n"), false, true
}

// visible counts the bytes that are not white space.
func visible(text string) int {
	count := 0
	for field := range strings.FieldsSeq(text) {
		count += len(field)
	}
	return count
}
