// Package tree is a cursor over YAML nodes. A cursor sees through aliases, merge keys and YAML held in strings,
// knows where it is, and hands out edits that can be inspected before they are made. It knows nothing of Kubernetes.
package tree

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Node is a place in a Tree. A nil *Node is an absent place: every method that reads accepts it.
type Node struct {
	raw    *yaml.Node // with an alias resolved
	slot   *yaml.Node // as it stands in its parent
	key    *yaml.Node // when the parent is a map
	index  int        // among the parent's items or entries
	parent *Node      // of an embedded document: the string that holds it
	tree   *Tree

	readOnly      Reason
	embedding     *embedding // set on the root of an embedded document
	graft         *Node      // set on the made-up ancestors of a grafted value
	ignorableKeys []string
	merges        *bool // hasMergeKey, once asked
}

// Type is what a reader of YAML 1.1, such as kubeadm or kubectl, takes a node for.
type Type string

// The types, named as messages name them.
const (
	Absent Type = "nothing"
	Null   Type = "null"
	String Type = "a string"
	Number Type = "a number"
	Bool   Type = "a boolean"
	Map    Type = "a map"
	List   Type = "a list"
)

// Type tells the node's type. An unquoted "no" or "on" is a Bool.
func (n *Node) Type() Type {
	switch {
	case n == nil:
		return Absent
	case n.raw.Kind == yaml.MappingNode:
		return Map
	case n.raw.Kind == yaml.SequenceNode:
		return List
	}
	switch n.raw.ShortTag() {
	case yaml.NodeTagNull:
		return Null
	case yaml.NodeTagInt, yaml.NodeTagFloat:
		return Number
	}
	if _, isBool := BoolWord(n.raw.Value); isBool && (n.raw.Style == 0 || n.raw.ShortTag() == yaml.NodeTagBool) {
		return Bool
	}
	return String
}

// BoolWord reads the words that YAML 1.1 takes for booleans.
func BoolWord(word string) (value, ok bool) {
	switch word {
	case "true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

// Scalar reports whether the node is a string, a number or a boolean.
func (n *Node) Scalar() bool {
	return n != nil && n.raw.Kind == yaml.ScalarNode && n.raw.ShortTag() != yaml.NodeTagNull
}

// Unset reports whether the node is absent or null.
func (n *Node) Unset() bool {
	return n == nil || n.raw.Kind == yaml.ScalarNode && !n.Scalar()
}

// Text returns a scalar's characters, and "" for anything else.
func (n *Node) Text() string {
	if !n.Scalar() {
		return ""
	}
	return n.raw.Value
}

// True reports whether the node is the boolean true.
func (n *Node) True() bool {
	value, _ := BoolWord(n.Text())
	return value && n.Type() == Bool
}

// Tree returns the tree that the node belongs to.
func (n *Node) Tree() *Tree { return n.tree }

// Raw returns the YAML node, to be read, or moved by an Edit.
func (n *Node) Raw() *yaml.Node {
	if n == nil {
		return nil
	}
	return n.raw
}

// Parent returns the map or list that holds the node, or the string that holds an embedded document.
func (n *Node) Parent() *Node {
	if n == nil {
		return nil
	}
	return n.parent
}

// Name returns the key under which a map holds the node.
func (n *Node) Name() string {
	if n == nil || n.key == nil {
		return ""
	}
	return resolve(n.key).Value
}

// Key returns that key as a node, to point at or to rename.
func (n *Node) Key() *Node {
	if n == nil || n.key == nil {
		return nil
	}
	key := n.parent.child(n.key, n.key, 0)
	key.readOnly = key.readOnly.or(n.readOnly)
	return key
}

// Get follows keys through maps. Of two equal keys it takes the last, as kubeadm and kubectl do.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if n = n.field(key); n == nil {
			break
		}
	}
	return n
}

func (n *Node) field(name string) *Node {
	if n == nil || n.raw.Kind != yaml.MappingNode {
		return nil
	}
	content := n.raw.Content
	for i := len(content) - 2; i >= 0; i -= 2 {
		if content[i].Value == name && content[i].Kind == yaml.ScalarNode {
			return n.child(content[i+1], content[i], i/2)
		}
	}
	if !hasMergeKey(n.raw) {
		return nil
	}
	entries := n.Entries()
	if i := slices.IndexFunc(entries, func(entry *Node) bool { return entry.Name() == name }); i >= 0 {
		return entries[i]
	}
	return nil
}

// Entries returns a map's values in order, repeated keys included, followed by those that a merge key brings.
func (n *Node) Entries() []*Node {
	if n == nil || n.raw.Kind != yaml.MappingNode {
		return nil
	}
	entries := make([]*Node, 0, len(n.raw.Content)/2)
	var merged []*yaml.Node
	for i := 0; i+1 < len(n.raw.Content); i += 2 {
		key, value := n.raw.Content[i], n.raw.Content[i+1]
		switch {
		case !isMergeKey(key):
			entries = append(entries, n.child(value, key, i/2))
		case resolve(value).Kind == yaml.SequenceNode:
			merged = append(merged, resolve(value).Content...)
		default:
			merged = append(merged, value)
		}
	}
	if merged == nil {
		return entries
	}
	seen := map[string]bool{}
	for _, entry := range entries {
		seen[entry.Name()] = true
	}
	for _, source := range merged {
		for _, entry := range n.child(source, nil, 0).Entries() {
			if !seen[entry.Name()] {
				seen[entry.Name()] = true
				entry.parent, entry.readOnly = n, Shared
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// Items returns a list's items.
func (n *Node) Items() []*Node {
	if n == nil || n.raw.Kind != yaml.SequenceNode {
		return nil
	}
	items := make([]*Node, len(n.raw.Content))
	for i, item := range n.raw.Content {
		items[i] = n.child(item, nil, i)
	}
	return items
}

func (n *Node) child(slot, key *yaml.Node, index int) *Node {
	if n.graft != nil && slot == n.graft.slot {
		value := *n.graft
		value.readOnly = n.readOnly
		if key != nil {
			value.key, value.parent = key, n
		}
		return &value
	}
	child := &Node{
		raw: resolve(slot), slot: slot, key: key, index: index,
		parent: n, tree: n.tree, readOnly: n.readOnly, graft: n.graft,
	}
	if slot.Kind == yaml.AliasNode || slot.Anchor != "" {
		child.readOnly = child.readOnly.or(Shared)
	}
	return child
}

func (n *Node) merging() bool {
	if n.merges == nil {
		n.merges = new(hasMergeKey(n.raw))
	}
	return *n.merges
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode && n.Alias != nil {
		return n.Alias
	}
	return n
}

func isMergeKey(key *yaml.Node) bool {
	return key.Value == "<<" && key.ShortTag() == yaml.MergeTag
}

func hasMergeKey(n *yaml.Node) bool {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if isMergeKey(n.Content[i]) {
			return true
		}
	}
	return false
}
