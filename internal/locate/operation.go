package locate

import (
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Operation is one operation of a JSON patch.
type Operation struct {
	Node  *tree.Node
	Keys  []string   // the elements of its path
	Value *tree.Node // nil unless it adds or replaces with a literal value
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func readOperation(item *tree.Node) Operation {
	operation := Operation{Node: item}
	for _, key := range strings.Split(item.Get("path").Text(), "/")[1:] {
		operation.Keys = append(operation.Keys, pointerEscapes.Replace(key))
	}
	if op := item.Get("op").Text(); op == "add" || op == "replace" {
		operation.Value = item.Get("value")
	}
	return operation
}

// asDocument returns a document that contains only the operation's value, at its path. It returns nil if there is no
// value, or if the path leads into a list item, because the value is then only part of that item.
func (o Operation) asDocument() *tree.Node {
	if o.Value == nil || len(o.Keys) > 0 && slices.ContainsFunc(o.Keys[:len(o.Keys)-1], tree.IsIndex) {
		return nil
	}
	return o.Value.Graft(o.Keys)
}
