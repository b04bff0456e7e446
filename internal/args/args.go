// Package args is one ordered view over the three ways to write a component's arguments: a map, a list of names
// and values, and an argv. Arguments never pass through a Go map here, since repeats and order are the subject.
package args

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

// Shape is a way to write arguments.
type Shape int

// The shapes. None is a null, or a value that is no list of arguments at all.
const (
	None Shape = iota
	Map
	Pairs
	Argv
)

// List is the arguments of one component, in the order written.
type List struct {
	Node      *tree.Node // for an argv, the container
	Shape     Shape
	Component k8s.Component
	Args      []*Arg
	// Malformed holds the items of a list that are no {name, value} map.
	Malformed []*tree.Node
}

// Arg is one argument.
type Arg struct {
	Name  string // as written; in an argv, without the one or two dashes that belong there
	Flag  string // the canonical name
	Value string // "true" for a bare boolean in an argv
	// Node is the map's value, the list's item, or the string that holds the argv's word; Offset is where in
	// that string, or -1.
	Node   *tree.Node
	Offset int
	// NameNode and ValueNode are nil in an argv. ValueNode is also nil when an item has no value.
	NameNode, ValueNode *tree.Node
	// Opaque is set when nothing may be concluded from the argument or done to it: its name holds a placeholder,
	// or it has keys that we do not know, such as mergeMethod.
	Opaque bool

	words *flagWords
}

// Read returns the arguments in a map or in a list of names and values.
func Read(node *tree.Node, component k8s.Component) *List {
	list := &List{Node: node, Component: component}
	switch {
	case node.Placeholder():
	case node.Type() == tree.Map:
		list.Shape = Map
		for _, entry := range node.Entries() {
			list.Args = append(list.Args, newArg(entry, entry.Key(), entry))
		}
	case node.Type() == tree.List:
		list.Shape = Pairs
		for _, item := range node.Items() {
			list.readPair(item)
		}
	}
	return list
}

func (l *List) readPair(item *tree.Node) {
	name := item.Get("name")
	if !name.Scalar() && !name.Placeholder() {
		l.Malformed = append(l.Malformed, item)
		return
	}
	arg := newArg(item, name, item.Get("value"))
	known := 1
	if arg.ValueNode != nil {
		known++
	}
	arg.Opaque = arg.Opaque || len(item.Entries()) != known
	l.Args = append(l.Args, arg)
}

func newArg(node, name, value *tree.Node) *Arg {
	return &Arg{
		Name: name.Text(), Flag: k8s.Canonical(name.Text()), Value: value.Text(),
		Node: node, Offset: -1, NameNode: name, ValueNode: value,
		Opaque: name.Placeholder() || !name.Scalar(),
	}
}

// HasValue reports whether the argument is one that we may read, with a value that is neither null nor a collection.
func (a *Arg) HasValue() bool { return !a.Opaque && (a.words != nil || a.ValueNode.Scalar()) }

// Literal reports whether Value is what the component will get: it is there, and holds no placeholder.
// A nil *Arg is not literal.
func (a *Arg) Literal() bool { return a != nil && a.HasValue() && !tree.HasPlaceholder(a.Value) }

// NameHolder returns the node that holds the name, at Offset.
func (a *Arg) NameHolder() *tree.Node { return cmp.Or(a.NameNode, a.Node) }

// ValueHolder returns the node at which to report the value.
func (a *Arg) ValueHolder() *tree.Node { return cmp.Or(a.ValueNode, a.Node) }

// Scripted reports whether the arguments are those of a command in a shell script.
func (l *List) Scripted() bool {
	return len(l.Args) > 0 && l.Args[0].words != nil && l.Args[0].words.flag.inScript
}

// Last returns the last argument of that canonical name that is not null, or nil.
func (l *List) Last(flag string) *Arg {
	for _, arg := range slices.Backward(l.Args) {
		if arg.Flag == flag && (arg.words != nil || !arg.ValueNode.Unset()) {
			return arg
		}
	}
	return nil
}

// Groups returns the arguments that have values, grouped by flag, in order of first appearance.
func (l *List) Groups() [][]*Arg {
	var groups [][]*Arg
	index := make(map[string]int, len(l.Args))
	for _, arg := range l.Args {
		if !arg.HasValue() {
			continue
		}
		i, seen := index[arg.Flag]
		if !seen {
			i, index[arg.Flag] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], arg)
	}
	return groups
}

// Elements splits a value at its commas, trims spaces, and drops what is empty.
func Elements(value string) []string {
	var elements []string
	for element := range strings.SplitSeq(value, ",") {
		if element = strings.TrimSpace(element); element != "" {
			elements = append(elements, element)
		}
	}
	return elements
}

// Subnets returns the subnets in a comma-separated value, or nil if an element is none.
func Subnets(value string) []netip.Prefix {
	var subnets []netip.Prefix
	for _, element := range Elements(value) {
		subnet, err := netip.ParsePrefix(element)
		if err != nil {
			return nil
		}
		subnets = append(subnets, subnet)
	}
	return subnets
}

// SetValue gives the argument another value.
func (a *Arg) SetValue(value string) []tree.Edit {
	if a.words != nil {
		return a.words.setValue(value)
	}
	return []tree.Edit{a.ValueNode.Set(value)}
}

// Supplant makes the argument stand where an earlier one of its flag stands, and returns the one that is to stay.
// That is the earlier one with this value, which is the smallest change, unless comments would then describe the
// wrong value.
func (a *Arg) Supplant(earlier *Arg) (survivor *Arg, edits []tree.Edit) {
	switch {
	case a.Value == earlier.Value:
		return earlier, nil
	case (a.Node.Commented() || earlier.Node.Commented()) && a.oneNode() && earlier.oneNode() && a.Node.Parent().Raw() == earlier.Node.Parent().Raw():
		return a, []tree.Edit{a.Node.Swap(earlier.Node)}
	case a.words != nil:
		return earlier, earlier.words.setValue(a.Value)
	}
	return earlier, []tree.Edit{earlier.ValueNode.SetLike(a.ValueNode)}
}

func (a *Arg) oneNode() bool { return a.words == nil || a.words.value == nil && !a.words.flag.inScript }

// Rename gives the argument another name.
func (a *Arg) Rename(name string) []tree.Edit {
	if a.words != nil {
		return a.words.rename(name)
	}
	return []tree.Edit{a.NameNode.Set(name)}
}

// Remove takes the argument out. A list that this empties goes too.
func (a *Arg) Remove() []tree.Edit {
	if a.words != nil {
		return a.words.remove()
	}
	return []tree.Edit{a.Node.Remove()}
}

// Add appends an argument to a Map or Pairs.
func (l *List) Add(name, value string) tree.Edit {
	if l.Shape == Map {
		return l.Node.Put(tree.Quoted(value), name)
	}
	return l.Node.Append(pair(yamledit.String(name), tree.Quoted(value)))
}
