package convert

import (
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// The limits of an argument list in Cluster API's v1beta2 CRDs. A v1beta1 map has none.
const (
	MaxArguments   = 100
	MaxNameLength  = 256
	MaxValueLength = 1024
)

// arguments turns a map of arguments into a list, and back. One that has the
// wanted shape already stays as it is.
func arguments(c *conversion, node *yaml.Node) {
	from, to, reshape := yaml.MappingNode, yaml.SequenceNode, (*args.List).ToPairs
	if c.to == v1beta1 {
		from, to, reshape = to, from, (*args.List).ToMap
	}
	if node.Kind == to || !c.is(node, from) {
		return
	}
	cursor := tree.New(node)
	var anyComponent k8s.Component
	list := args.Read(cursor.Root(), anyComponent)
	edits := []tree.Edit{reshape(list)}
	switch repeated := list.Repeated(); {
	case tree.ReadOnly(edits) != "":
		c.block(node, sharedContent)
	case list.Shape == args.None || !list.Plain():
		c.block(node, "Each argument should have a name, a value and nothing else")
	case repeated != nil:
		c.block(repeated.NameNode.Raw(), "%s is repeated, and only one of its values could be kept", args.Quote(repeated.Name))
	case len(list.Args) > MaxArguments:
		c.block(node, "v1beta2 takes at most %d arguments, not %d", MaxArguments, len(list.Args))
	default:
		for _, arg := range list.Args {
			c.prepare(arg, list.Shape)
		}
		cursor.Apply(edits)
	}
}

// prepare makes one argument ready for the other shape, or blocks.
func (c *conversion) prepare(arg *args.Arg, shape args.Shape) {
	name, value := arg.NameNode.Raw(), arg.ValueNode.Raw()
	switch {
	case arg.Name == "" || !arg.ValueNode.Scalar():
		c.block(value, "%s should have a name and a single value", args.Quote(arg.Name))
	case shape == args.Pairs:
		inherit(arg.Node.Raw(), name, value)
	case utf8.RuneCountInString(arg.Name) > MaxNameLength || utf8.RuneCountInString(arg.Value) > MaxValueLength:
		c.block(value, "v1beta2 takes at most %d characters as a name and %d as a value", MaxNameLength, MaxValueLength)
	}
}

// inherit moves the comments of a list item to the two nodes that outlive it.
func inherit(item, name, value *yaml.Node) {
	var head, line, foot []string
	for _, n := range append([]*yaml.Node{item}, item.Content...) {
		head, foot = append(head, n.HeadComment), append(foot, n.FootComment)
		if n.LineComment != "" {
			line = append(line, n.LineComment)
		}
		n.HeadComment, n.LineComment, n.FootComment = "", "", ""
	}
	if last := len(line) - 1; last >= 0 {
		head, value.LineComment = append(head, line[:last]...), line[last]
	}
	name.HeadComment, name.FootComment = lines(head...), lines(foot...)
}
