package tree

import (
	"slices"
	"strconv"
	"strings"
)

// Data returns a canonical text for the node. It is the same for nodes that differ only in quoting or in key order.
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

// Within reports whether the node is other, or a descendant of it.
func (n *Node) Within(other *Node) bool {
	for ; n != nil && other != nil; n = n.parent {
		if n.raw == other.raw {
			return true
		}
	}
	return false
}
