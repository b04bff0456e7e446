package locate

import (
	"fmt"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// expect returns the node if it has the wanted type, and otherwise nil. It records a wrong type as a Problem, unless
// the node is null or a placeholder.
func (l *locator) expect(node *tree.Node, want tree.Type) *tree.Node {
	switch {
	case node.Unset(), node.Type() != tree.String && node.Placeholder():
	case node.Type() == want:
		return node
	case !node.Placeholder():
		l.wrongType(node, string(want))
	}
	return nil
}

// items returns those items of a list that have the type.
func (l *locator) items(list *tree.Node, want tree.Type) []*tree.Node {
	var items []*tree.Node
	for _, item := range l.expect(list, tree.List).Items() {
		if l.expect(item, want) != nil {
			items = append(items, item)
		}
	}
	return items
}

func (l *locator) wrongType(node *tree.Node, want string) {
	subject := args.Quote(node.Name())
	if node.Name() == "" {
		subject = "An item of " + args.Quote(node.Parent().Name())
	}
	message := fmt.Sprintf("%s is %s, but must be %s, so the document is refused.", subject, node.Type(), want)
	switch {
	case want != string(tree.String):
	case tree.IsIndex(node.Name()):
		message += " If a JSON patch added it, end the patch's path with the flag's name, and give only the value."
	case node.Scalar(), node.Name() == "" && len(node.Entries()) == 1: // an item that contains ": " is read as a map
		message += " Put it in quotes."
	default:
		message += " Write it as one string."
	}
	l.refuse(node, message)
}

// refuse records a wrong type. It does so only once, even if the paths of several argument lists lead through the node.
func (l *locator) refuse(node *tree.Node, message string) {
	for _, earlier := range l.Problems[max(0, len(l.Problems)-len(argumentLocations)):] {
		if earlier.At.Raw() == node.Raw() {
			return
		}
	}
	l.Problems = append(l.Problems, Problem{At: node, Code: "wrong-type", Message: message, Certain: true})
}

func (l *locator) checkArguments(extraArgs *ExtraArgs) {
	// If an operation's path may be for the wrong shape, the rules report the path. The type of its value is not
	// checked.
	if extraArgs.FromPath() && extraArgs.Shape != extraArgs.Want && (extraArgs.Want != args.None || (extraArgs.Shape == args.Pairs) != (KindAPI(extraArgs.Config.Version) == "v1beta4")) {
		return
	}
	if extraArgs.Node.Scalar() && !extraArgs.Node.Placeholder() {
		l.wrongType(extraArgs.Node, "a map or list of arguments")
	}
	for _, item := range extraArgs.Malformed {
		switch {
		case item.Placeholder(), extraArgs.Config.Patch && item.Get("$patch") != nil:
		case item.Type() == tree.Map:
			l.refuse(item, fmt.Sprintf(`An item of %s has no "name", so the document is refused. Write it as {name: FLAG, value: VALUE}.`,
				args.Quote(extraArgs.Node.Name())))
		default:
			l.wrongType(item, `a map with a "name" and a "value"`)
		}
	}
	for _, arg := range extraArgs.Args {
		if l.source.Topology != nil && tree.IsIndex(arg.Name) { // the fault is the path of the class's patch
			continue
		}
		if value := arg.ValueNode; !value.Unset() && !value.Scalar() && !value.Placeholder() {
			l.wrongType(value, string(tree.String))
		}
	}
}
