package effective

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Value is a place in a document after patches. Argument lists are maps here, by canonical name, whatever their
// shape. A nil *Value is a place that nothing mentions: every method accepts it.
type Value struct {
	Node *tree.Node        // what was last written here
	From *locate.KindPatch // who wrote it; nil for kind or kubeadm

	form  form
	under *Value // of a map: the one that it is laid over, which is shared and never changed
	keys  []string
	own   map[string]*Value
	fresh bool            // a map that took the place of what was there
	print string          // fingerprint, once asked
	parts map[string]bool // of a flag's value, between its commas, once asked
}

type form int

const (
	leaf form = iota
	mapping
	deleted
	unknown
)

// Set reports whether there is, or may be, a value.
func (v *Value) Set() bool { return v != nil && v.form != deleted }

// IsMap reports whether the value is a map.
func (v *Value) IsMap() bool { return v != nil && v.form == mapping }

// Replaces reports whether a map takes the place of what is under it, instead of merging with it.
func (v *Value) Replaces() bool { return v.IsMap() && v.fresh }

// Unknown reports whether the patches do something here whose result we cannot tell.
func (v *Value) Unknown() bool { return v != nil && v.form == unknown }

// Leaf returns the scalar or list that the value is, or nil.
func (v *Value) Leaf() *tree.Node {
	if v == nil || v.form != leaf {
		return nil
	}
	return v.Node
}

// Get follows keys through maps. All under an Unknown value is unknown.
func (v *Value) Get(keys ...string) *Value {
	for _, key := range keys {
		if v == nil || v.form == unknown {
			break
		}
		next, own := v.own[key]
		if !own {
			next = v.under.Get(key)
		}
		v = next
	}
	return v
}

// Keys returns a map's keys in the order of their first mention, those of deleted values included.
func (v *Value) Keys() []string {
	if !v.IsMap() {
		return nil
	}
	return slices.Concat(v.under.Keys(), v.keys)
}

// Covers reports whether all that want says already holds in v.
func (v *Value) Covers(want *Value) bool {
	switch {
	case want == nil:
		return true
	case want.Unknown() || v.Unknown():
		return false
	case !want.Set():
		return !v.Set()
	case want.IsMap():
		if want.fresh && len(v.Keys()) > len(want.keys) {
			return false
		}
		return !slices.ContainsFunc(want.Keys(), func(key string) bool { return !v.Get(key).coversEntry(key, want.Get(key)) })
	case v.Leaf() == nil:
		return want.fingerprint() == "[]" && !v.Set()
	}
	return v.fingerprint() == want.fingerprint()
}

// coversEntry is Covers with two exceptions. An empty list of taints differs from none, since it takes a control
// plane's own away. And a flag to which we may have added labels or taints still covers what it was.
func (v *Value) coversEntry(key string, want *Value) bool {
	if key == "taints" && want.Set() && !v.Set() {
		return false
	}
	if (key != LabelsFlag && key != TaintsFlag) || !v.Leaf().Scalar() || !want.Leaf().Scalar() {
		return v.Covers(want)
	}
	if v.parts == nil {
		v.parts = map[string]bool{}
		for _, element := range args.Elements(v.Node.Text()) {
			v.parts[element] = true
		}
	}
	return !slices.ContainsFunc(args.Elements(want.Node.Text()), func(element string) bool { return !v.parts[element] })
}

// Contradicts reports whether both say something of one place, and not the same.
func (v *Value) Contradicts(other *Value) bool {
	switch {
	case v == nil || other == nil:
		return false
	case v.IsMap() && other.IsMap() && !v.fresh && !other.fresh:
		return slices.ContainsFunc(other.Keys(), func(key string) bool { return v.Get(key).Contradicts(other.Get(key)) })
	}
	return !v.Covers(other) || !other.Covers(v)
}

func (v *Value) fingerprint() string {
	if v.print == "" {
		v.print = fingerprint(v.Node)
	}
	return v.print
}

// fingerprint is equal for nodes that mean the same, however they are quoted or their keys are ordered.
func fingerprint(node *tree.Node) string {
	var parts []string
	switch node.Type() {
	case tree.List:
		for _, item := range node.Items() {
			parts = append(parts, fingerprint(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case tree.Map:
		for _, entry := range node.Entries() {
			parts = append(parts, fingerprint(entry.Key())+":"+fingerprint(entry))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	case tree.Bool:
		return strconv.Quote(strconv.FormatBool(node.True()))
	}
	return strconv.Quote(node.Text())
}
