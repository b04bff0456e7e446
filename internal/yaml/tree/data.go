package tree

import (
	"slices"
	"strconv"
	"strings"
)

// Data returns a text that is equal for nodes that mean the same, however they are quoted or their keys are ordered.
func (n *Node) Data() string {
	var parts []string
	switch n.Type() {
	case List:
		for _, item := range n.Items() {
			parts = append(parts, item.Data())
		}
		return "[" + strings.Join(parts, ",") + "]"
	case Map:
		for _, entry := range n.Entries() {
			parts = append(parts, entry.Key().Data()+":"+entry.Data())
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	case Bool:
		return strconv.Quote(strconv.FormatBool(n.True()))
	}
	return strconv.Quote(n.Text())
}

// Within reports whether the node is the other one, or lies under it.
func (n *Node) Within(other *Node) bool {
	for ; n != nil && other != nil; n = n.parent {
		if n.raw == other.raw {
			return true
		}
	}
	return false
}
