package args

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

// ByName orders arguments by their names as written, bytewise.
func ByName(a, b *Arg) int { return strings.Compare(a.Name, b.Name) }

// Sorted reports whether the names are in the API server's order: bytewise.
func (l *List) Sorted() bool { return slices.IsSortedFunc(l.Args, ByName) }

// Plain reports whether the list contains only names with values, so that it can be converted or sorted without loss.
func (l *List) Plain() bool {
	return len(l.Malformed) == 0 && !slices.ContainsFunc(l.Args, func(a *Arg) bool {
		return a.ValueNode == nil || a.Opaque && (!a.NameNode.Scalar() || l.Shape == Pairs && len(a.Node.Entries()) != 2)
	})
}

// Repeated returns the first argument that has exactly the same name as an earlier one, or nil.
func (l *List) Repeated() *Arg {
	seen := make(map[string]bool, len(l.Args))
	for _, arg := range l.Args {
		if seen[arg.Name] {
			return arg
		}
		seen[arg.Name] = true
	}
	return nil
}

// ToPairs turns a Map into Pairs, or sorts Pairs. The result is sorted by name; repeats keep their order.
// The list must be Plain.
func (l *List) ToPairs() tree.Edit {
	return l.Node.Rewrite(func(node *yaml.Node) {
		items := make([]*yaml.Node, len(l.Args))
		for i, arg := range slices.SortedStableFunc(slices.Values(l.Args), ByName) {
			items[i] = arg.Node.Raw()
			if l.Shape == Map {
				name := arg.NameNode.Raw()
				if arg.NameNode.Type() != tree.String { // a map key is always read as a string, but the value of "name" is not
					name.Tag, name.Style = yaml.NodeTagString, yaml.DoubleQuotedStyle
				}
				items[i] = pair(name, arg.ValueNode.Raw())
			}
		}
		node.Kind, node.Tag, node.Content = yaml.SequenceNode, yaml.NodeTagSeq, items
	})
}

// ToMap turns Pairs into a Map, in the same order. The list must be Plain, and must not repeat a name.
func (l *List) ToMap() tree.Edit {
	return l.Node.Rewrite(func(node *yaml.Node) {
		content := make([]*yaml.Node, 0, 2*len(l.Args))
		for _, arg := range l.Args {
			content = append(content, arg.NameNode.Raw(), arg.ValueNode.Raw())
		}
		node.Kind, node.Tag, node.Content = yaml.MappingNode, yaml.NodeTagMap, content
	})
}

func pair(name, value *yaml.Node) *yaml.Node {
	return tree.NewMap(yamledit.String("name"), name, yamledit.String("value"), value)
}
