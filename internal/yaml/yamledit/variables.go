package yamledit

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlbytes"
)

// A clusterctl template becomes YAML only once its variables are substituted, so it may have a ${VAR} where YAML does
// not allow one. To read it, each variable is masked by a plain word of the same length, which keeps all offsets.
// A variable that is a line of its own may stand for any number of entries, and is masked as a comment.

const (
	maskMark         = "^" // follows the $ or # that starts a mask; two digits and any number of tildes complete it
	maskDigits       = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	maxVariableLines = 32
)

// ErrBesideVariable is Render's error for an edit that changes what a variable on a line of its own would add to.
var ErrBesideVariable = errors.New("a variable on a line of its own adds to this part of the document")

// mask converts between a text and its masked form.
type mask struct {
	hide, reveal *strings.Replacer
	lines        []int // that are masked as comments
}

// ParseTemplate is Parse for a text that may have ${VAR} variables where YAML does not allow them. Scalars contain
// their variables as written, and Render keeps them. A variable that is a line of its own has no node.
func ParseTemplate(src []byte) (*Text, error) {
	text, err := Parse(src)
	var problem *Error
	if !errors.As(err, &problem) || problem.Limit || !bytes.Contains(src, []byte("${")) {
		return text, err
	}
	m := newMask(src)
	masked := []byte(m.hide.Replace(string(src)))
	if m.reveal.Replace(string(masked)) != string(src) { // the text has a word that looks like a mask
		return nil, err
	}
	for {
		if text, err = Parse(masked); !errors.As(err, &problem) {
			break
		}
		if len(m.lines) == maxVariableLines || !m.commentOut(masked, problem.Line) {
			return nil, err
		}
	}
	text.mask = m
	for i := range text.nodes {
		text.nodes[i].node.Value = m.reveal.Replace(text.nodes[i].value)
	}
	return text, nil
}

// VariableLines returns the lines that ParseTemplate passed over, because each is nothing but a variable.
func (t *Text) VariableLines() []int {
	if t.mask == nil {
		return nil
	}
	return slices.Sorted(slices.Values(t.mask.lines))
}

func newMask(src []byte) *mask {
	var hide, reveal []string
	seen := map[string]bool{}
	for len(seen) < len(maskDigits)*len(maskDigits) {
		start := bytes.Index(src, []byte("${"))
		if start < 0 {
			break
		}
		variable := string(src[start : start+variableLength(src[start:])])
		src = src[start+max(len(variable), len("${")):]
		if len(variable) < len("${X}") || seen[variable] {
			continue
		}
		word := maskMark + string([]byte{maskDigits[len(seen)/len(maskDigits)], maskDigits[len(seen)%len(maskDigits)]})
		word += strings.Repeat("~", len(variable)-len("${X}"))
		seen[variable] = true
		hide, reveal = append(hide, variable, "$"+word), append(reveal, "$"+word, variable, "#"+word, variable)
	}
	return &mask{hide: strings.NewReplacer(hide...), reveal: strings.NewReplacer(reveal...)}
}

// variableLength returns the length of the ${...} that text starts with, or 0 if it does not end in its line.
func variableLength(text []byte) int {
	depth := 0
	for i := 1; i < len(text) && breakLength(text, i) == 0; i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

var onlyVariables = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\$\^\w\w~*[ \t]*)+(?:#.*)?$`)
})

// commentOut turns the last line of only variables, up to the line where the parser failed, into a comment.
func (m *mask) commentOut(masked []byte, failing int) bool {
	found, foundLine := none, 0
	for pos, line := yamlbytes.BOMLength(masked), 1; line <= failing && pos < len(masked); line++ {
		if start := skipBlanks(masked, pos); byteAt(masked, start) == '$' && onlyVariables().Match(masked[start:lineEnd(masked, start)]) {
			found, foundLine = start, line
		}
		pos = nextLine(masked, pos)
	}
	if found == none {
		return false
	}
	masked[found], m.lines = '#', append(m.lines, foundLine)
	return true
}

// renderMasked masks the variables in the nodes for as long as it takes to render them.
func (t *Text) renderMasked() ([]byte, error) {
	values := map[*yaml.Node]string{}
	var hide func(n *yaml.Node)
	hide = func(n *yaml.Node) {
		if n == nil {
			return
		}
		if value := n.Value; strings.Contains(value, "${") && values[n] == "" {
			values[n], n.Value = value, t.mask.hide.Replace(value)
			if i, ok := t.find(n); ok && t.mask.reveal.Replace(t.nodes[i].value) == value {
				n.Value = t.nodes[i].value
			}
		}
		for _, child := range n.Content {
			hide(child)
		}
	}
	hide(&yaml.Node{Content: t.Documents})
	out, err := t.render()
	for n, value := range values {
		n.Value = value
	}
	switch {
	case err != nil:
		return nil, err
	case !slices.Equal(aroundVariableLines(t.src), aroundVariableLines(out)):
		return nil, ErrBesideVariable
	}
	return []byte(t.mask.reveal.Replace(string(out))), nil
}

// entryOpening matches the indentation, dashes and key that start a line.
var entryOpening = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ *(?:- +)*(?:[\w./-]+:)?`) })

// aroundVariableLines returns each line that is masked as a comment, with how the lines above and below it start.
// While those stay the same, what the variable adds goes to the same collection.
func aroundVariableLines(masked []byte) (around []string) {
	var above []byte
	pending := false
	for line := range bytes.Lines(masked) {
		switch text := bytes.TrimSpace(line); {
		case bytes.HasPrefix(text, []byte("#"+maskMark)):
			around, pending = append(around, string(above), string(bytes.TrimRight(line, "\r\n"))), true
		case len(text) > 0 && text[0] != '#':
			if above = entryOpening().Find(line); pending {
				around, pending = append(around, string(above)), false
			}
		}
	}
	return around
}
