package yamledit

import (
	"math/rand/v2"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlscan/yamltest"
)

// editor makes random edits of every kind that callers make. Like them, it leaves anchors and aliases alone.
type editor struct{ *rand.Rand }

func (r editor) text() string {
	return yamltest.Pick(r.Rand, "new", "--k=v", "on", "120", "", "a: b", "x, y", " lead", "it's", "#no", "é\t\"", "l1\nl2\n", "l1\n  l2", "\n l\n\n", "- x", "cr\r\n")
}

func (r editor) node(depth int) *yaml.Node {
	n := String(r.text())
	if kind := r.IntN(6); kind < 2 && depth < 2 {
		n = yamltest.Pick(r.Rand, list(), mapping())
		for range r.IntN(3) {
			n.Content = append(n.Content, r.entry(n, r.node(depth+1))...)
		}
	}
	if r.IntN(20) == 0 {
		n.HeadComment, n.LineComment = "# new head", "# new line"
	}
	return n
}

func (r editor) entry(parent, value *yaml.Node) []*yaml.Node {
	if parent.Kind == yaml.MappingNode {
		return []*yaml.Node{String(r.text()), value}
	}
	return []*yaml.Node{value}
}

func pinned(n *yaml.Node) bool {
	return n.Anchor != "" || n.Kind == yaml.AliasNode || slices.ContainsFunc(n.Content, pinned)
}

func collections(n *yaml.Node, found []*yaml.Node) []*yaml.Node {
	if n.Anchor != "" {
		return found
	}
	if isCollection(n) {
		found = append(found, n)
	}
	for _, child := range n.Content {
		found = collections(child, found)
	}
	return found
}

func (r editor) edit(text *Text) {
	if len(text.Documents) == 0 || r.IntN(40) == 0 {
		text.Documents = append(text.Documents, document(mapping(String("k"), r.node(0))))
		return
	}
	at := r.IntN(len(text.Documents))
	doc := text.Documents[at]
	parents := collections(doc, nil)
	switch rare := r.IntN(60); {
	case pinned(doc) && len(parents) == 0:
	case !pinned(doc) && rare == 0:
		text.Documents = slices.Delete(text.Documents, at, at+1)
	case !pinned(doc) && (rare == 1 || len(parents) == 0):
		doc.Content[0] = r.node(0)
	default:
		r.editIn(doc, yamltest.Pick(r.Rand, parents...))
	}
}

func width(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

func (r editor) insert(parent *yaml.Node, nodes []*yaml.Node) {
	parent.Content = slices.Insert(parent.Content, r.IntN(len(parent.Content)/width(parent)+1)*width(parent), nodes...)
}

func (r editor) editIn(doc, parent *yaml.Node) {
	if len(parent.Content) == 0 || r.IntN(6) == 0 {
		r.insert(parent, r.entry(parent, r.node(0)))
		return
	}
	from := r.IntN(len(parent.Content)/width(parent)) * width(parent)
	to := from + width(parent)
	nodes := slices.Clone(parent.Content[from:to])
	value := nodes[len(nodes)-1]
	if slices.ContainsFunc(nodes, pinned) {
		return
	}
	switch kind := r.IntN(10); {
	case kind == 0:
		parent.Content = slices.Delete(parent.Content, from, to)
	case kind == 1:
		parent.Content[to-1] = r.node(0)
	case kind == 2:
		*value = *r.node(0)
	case kind == 3:
		parent.Content[to-1] = mapping(String("under"), value)
	case kind <= 5:
		parent.Content = slices.Delete(parent.Content, from, to)
		target := yamltest.Pick(r.Rand, parent, yamltest.Pick(r.Rand, collections(doc, nil)...))
		if target.Kind != parent.Kind {
			nodes = r.entry(target, value)
		}
		r.insert(target, nodes)
	case value.Kind == yaml.MappingNode:
		toList(value)
	default:
		r.editScalar(yamltest.Pick(r.Rand, nodes[0], value, value))
	}
}

func (r editor) editScalar(n *yaml.Node) {
	if n.Kind != yaml.ScalarNode {
		return
	}
	runes := []rune(n.Value)
	from := r.IntN(len(runes) + 1)
	to := min(from+r.IntN(6), len(runes))
	n.Value, n.Tag = string(runes[:from])+r.text()+string(runes[to:]), yaml.NodeTagString
}
