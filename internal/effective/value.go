package effective

import (
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Value is a field of a document after all patches. It is Known, Absent or Unknown. A nil *Value is absent, and every
// method accepts it.
type Value struct {
	Node *tree.Node        // where the value was last written, and so where to report or edit it
	From *locate.KindPatch // the kind patch that wrote it, if any

	hides *Value // what an earlier patch had put here
	form  form
	doubt Doubt // why a field that is missing under this value may still be set

	// A merged map stores its own keys on top of base, which is shared and never changed. An argument list in it is
	// also stored as a map, keyed by canonical flag name.
	base     *Value
	keys     []string
	own      map[string]*Value
	replaces bool        // the map replaces the previous value, instead of merging with it
	args     []*args.Arg // the argument of a list entry, or the readable arguments of an opaque list

	cachedData string          // caches fingerprint
	parts      map[string]bool // caches the comma-separated elements of a flag's value
}

type form int

const (
	leaf    form = iota // Node is the whole value
	mapping             // a map that patches have merged
	deleted
	opaque // a patch changes the value, and the result cannot be determined
)

// Written returns the value of a node that no patch changes.
func Written(node *tree.Node) *Value {
	switch {
	case node == nil:
		return nil
	case node.Unset():
		return &Value{Node: node, form: deleted}
	}
	return &Value{Node: node}
}

// inDoubt returns a copy of the value that records why its missing fields may still be set.
func (v *Value) inDoubt(doubt Doubt) *Value {
	if doubt == (Doubt{}) {
		return v
	}
	copied := Value{form: deleted}
	if v != nil {
		copied = *v
	}
	copied.doubt = doubt
	return &copied
}

// Known reports whether the node gets this value. A map or a list may still contain unknown values.
func (v *Value) Known() bool { return v.Set() && !v.Unknown() }

// Absent reports whether it is certain that nothing sets the value, so that the program's default applies.
func (v *Value) Absent() bool { return !v.Set() && !v.Unknown() }

// Unknown reports whether the value is neither Known nor Absent. Doubt says why.
func (v *Value) Unknown() bool { return v.Doubt() != Doubt{} }

// Doubt returns why the value is Unknown.
func (v *Value) Doubt() Doubt {
	switch {
	case v == nil:
	case v.form == deleted:
		return v.doubt
	case v.form == opaque:
		return Doubt{Cause: "a patch", Likely: true}
	case v.form == leaf && v.Node.Placeholder():
		return placeholder
	}
	return Doubt{}
}

// Set reports whether something is written here, known or not.
func (v *Value) Set() bool { return v != nil && v.form != deleted }

// Text returns the characters of a Known scalar, and otherwise "".
func (v *Value) Text() string {
	if !v.Known() {
		return ""
	}
	return v.Leaf().Text()
}

// IsMap reports whether the value is a map that patches have merged.
func (v *Value) IsMap() bool { return v != nil && v.form == mapping }

// Replaces reports whether a merged map replaces the previous value, instead of merging with it.
func (v *Value) Replaces() bool { return v.IsMap() && v.replaces }

// Opaque reports whether a patch changes the value in a way that cannot be determined.
func (v *Value) Opaque() bool { return v != nil && v.form == opaque }

// Leaf returns the node that contains the whole value, or nil if no single node does. A scalar or a list always has
// one.
func (v *Value) Leaf() *tree.Node {
	if v == nil || v.form != leaf {
		return nil
	}
	return v.Node
}

// Get follows keys through maps. Everything under an Unknown value is unknown.
func (v *Value) Get(keys ...string) *Value {
	if v == nil {
		return nil
	}
	doubt := v.doubt
	for _, key := range keys {
		switch {
		case v == nil:
		case v.form == opaque, v.form == leaf && v.Node.Placeholder():
			return v
		case v.form == leaf:
			v = Written(v.Node.Get(key))
		case v.own[key] != nil:
			v = v.own[key]
		default:
			v = v.base.Get(key)
		}
	}
	return v.inDoubt(doubt)
}

// Keys returns a map's keys in order of first appearance, including the keys of deleted values.
func (v *Value) Keys() []string {
	if v.IsMap() {
		return slices.Concat(v.base.Keys(), v.keys)
	}
	var keys []string
	if v.Known() {
		for _, entry := range v.Leaf().Entries() {
			keys = append(keys, entry.Name())
		}
	}
	return keys
}

// Entries returns the nodes in which a map's values are written.
func (v *Value) Entries() []*tree.Node {
	if !v.IsMap() {
		return v.Leaf().Entries()
	}
	var entries []*tree.Node
	for _, key := range v.Keys() {
		if entry := v.Get(key); entry.Set() && entry.Node.Name() == key {
			entries = append(entries, entry.Node)
		}
	}
	return entries
}

// Items returns a list's items.
func (v *Value) Items() []*Value {
	var items []*Value
	for _, item := range v.Leaf().Items() {
		items = append(items, Written(item))
	}
	return items
}

// allArgs returns the arguments in an argument list, in order.
func (v *Value) allArgs() []*args.Arg {
	switch {
	case v.Opaque():
		return v.args
	case !v.IsMap():
		return args.Read(v.Leaf(), "").Args
	}
	var all []*args.Arg
	for _, key := range v.Keys() {
		if entry := v.Get(key); entry.Set() {
			all = append(all, entry.args...)
		}
	}
	return all
}
