package args

import (
	"strings"
	"unicode"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Part is one element of a comma-separated value, with its position.
type Part struct {
	Text string // without the spaces around it
	// Node is the string that contains the part, and Offset is its position in that string.
	Node   *tree.Node
	Offset int

	arg            *Arg
	cutFrom, cutTo int // the range of the part and one comma; empty if it is the only part
}

// Parts returns the Elements of a Literal value in a form that can be reported and edited individually.
func (a *Arg) Parts() []Part {
	node, offset := a.valuePlace()
	if text := node.Text(); offset > len(text) || !strings.HasPrefix(text[offset:], a.Value) {
		return nil // a bare flag, whose value is not written
	}
	var parts []Part
	for element := range strings.SplitSeq(a.Value, ",") {
		if text := strings.TrimSpace(element); text != "" {
			indent := len(element) - len(strings.TrimLeftFunc(element, unicode.IsSpace))
			parts = append(parts, Part{Text: text, Node: node, Offset: offset + indent, arg: a})
		}
		offset += len(element) + 1
	}
	for i := range parts {
		switch part := &parts[i]; {
		case i+1 < len(parts):
			part.cutFrom, part.cutTo = part.Offset, parts[i+1].Offset
		case i > 0:
			part.cutFrom, part.cutTo = parts[i-1].end(), part.end()
		}
	}
	return parts
}

func (a *Arg) valuePlace() (*tree.Node, int) {
	switch {
	case a.words == nil:
		return a.ValueNode, 0
	case a.words.flag.inScript:
		return a.words.scriptValuePlace()
	}
	w, from := a.words.valueWord()
	return w.node, w.start + from
}

func (p Part) end() int { return p.Offset + len(p.Text) }

// Remove removes the part and one comma, or the whole argument if it has no other part. The last two parts use the same
// comma, so if both are removed, the last one waits for the engine's next round.
func (p Part) Remove() []tree.Edit {
	if p.cutFrom == p.cutTo {
		return p.arg.Remove()
	}
	return []tree.Edit{p.Node.Splice(p.cutFrom, p.cutTo, "")}
}

// TrimStart removes the part's first n bytes.
func (p Part) TrimStart(n int) []tree.Edit {
	return []tree.Edit{p.Node.Splice(p.Offset, p.Offset+n, "")}
}
