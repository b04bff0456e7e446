package overlay

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// place is where a key or a value is written.
type place struct {
	in   *source
	node *yaml.Node // nil for the whole text
	skip int        // the bytes of the node's string that come before the value, as in a generator's KEY=VALUE
}

// position returns the place of a byte of the value, or of the value itself if offset is negative.
func (p place) position(offset int) tree.Position {
	if offset >= 0 {
		offset += p.skip
	}
	return p.in.position(p.node, offset)
}

// value is YAML data in which every part remembers where it was written. It is never changed: a patch makes a new
// value that shares the rest, so all overlays share their base. A nil *value is absent.
type value struct {
	kind     yaml.Kind
	text     string
	null     bool
	children []*value
	at       place
	replaces *value // for a list that a merge patch wrote: the list that was there

	name  string // its key, in a map
	keyAt place
}

// newValue converts a node, and expands its aliases and merge keys.
func newValue(in *source, node *yaml.Node) *value {
	for node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	v := &value{kind: node.Kind, text: node.Value, null: node.ShortTag() == yaml.NodeTagNull, at: place{in: in, node: node}}
	if node.Kind != yaml.MappingNode {
		for _, item := range node.Content {
			v.children = append(v.children, newValue(in, item))
		}
		return v
	}
	var merged []*value
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, entry := node.Content[i], newValue(in, node.Content[i+1])
		switch {
		case key.ShortTag() != yaml.MergeTag:
			entry.name, entry.keyAt = key.Value, place{in: in, node: key}
			v.children = append(v.children, entry)
		case entry.kind == yaml.MappingNode:
			merged = append(merged, entry.children...)
		default:
			for _, item := range entry.children {
				merged = append(merged, item.children...)
			}
		}
	}
	for _, entry := range merged {
		if v.get(entry.name) == nil {
			v.children = append(v.children, entry)
		}
	}
	return v
}

// index returns the position among the children of a key, or of a number in a list, or -1.
func (v *value) index(key string) int {
	switch {
	case v == nil:
		return -1
	case v.kind == yaml.MappingNode:
		return slices.IndexFunc(v.children, func(entry *value) bool { return entry.name == key })
	}
	if i, err := strconv.Atoi(key); err == nil && i >= -len(v.children) && i < len(v.children) {
		return (i + len(v.children)) % len(v.children) // a negative index counts from the end
	}
	return -1
}

func (v *value) get(keys ...string) *value {
	for _, key := range keys {
		i := v.index(key)
		if i < 0 {
			return nil
		}
		v = v.children[i]
	}
	return v
}

func (v *value) textAt(keys ...string) string {
	if v = v.get(keys...); v == nil || v.null {
		return ""
	}
	return v.text
}

func (v *value) is(kind yaml.Kind) bool { return v != nil && v.kind == kind }

func (v *value) items() []*value {
	if v == nil {
		return nil
	}
	return v.children
}

func (v *value) with(children []*value) *value {
	changed := *v
	changed.children = children
	return &changed
}

// put returns a map in which an entry is added or replaced.
func (v *value) put(entry *value) *value {
	if i := v.index(entry.name); i >= 0 {
		return v.with(slices.Replace(slices.Clone(v.children), i, i+1, entry))
	}
	return v.with(append(slices.Clip(v.children), entry))
}

func (v *value) without(key string) *value {
	if i := v.index(key); i >= 0 {
		return v.with(slices.Delete(slices.Clone(v.children), i, i+1))
	}
	return v
}

// edit applies one operation of a JSON patch: add, replace or remove. keyAt is where the operation's path is written.
func (v *value) edit(op string, keys []string, operand *value, keyAt place) *value {
	switch {
	case len(keys) == 0:
		return operand
	case v == nil || v.kind == yaml.ScalarNode:
		return v
	}
	i := v.index(keys[0])
	if len(keys) > 1 {
		if i < 0 {
			return v
		}
		return v.with(slices.Replace(slices.Clone(v.children), i, i+1, v.children[i].edit(op, keys[1:], operand, keyAt)))
	}
	if op == "remove" || operand == nil {
		return v.without(keys[0])
	}
	entry := *operand
	entry.name, entry.keyAt = keys[0], keyAt
	switch {
	case v.kind == yaml.MappingNode:
		if i >= 0 && entry.kind == yaml.ScalarNode && op == "replace" { // the patch did not choose the key
			entry.keyAt = v.children[i].keyAt
		}
		return v.put(&entry)
	case i < 0:
		return v.with(append(slices.Clip(v.children), &entry))
	case op == "replace":
		return v.with(slices.Replace(slices.Clone(v.children), i, i+1, &entry))
	}
	return v.with(slices.Insert(slices.Clone(v.children), i, &entry))
}

// patchJSON applies the operations of a JSON patch that kustomize has applied without an error.
func (v *value) patchJSON(operations []*value) *value {
	for _, operation := range operations {
		path, from := operation.get("path"), pointer(operation.textAt("from"))
		if path == nil {
			continue
		}
		switch op := operation.textAt("op"); op {
		case "add", "replace", "remove":
			v = v.edit(op, pointer(path.text), operation.get("value"), path.at)
		case "copy":
			v = v.edit("add", pointer(path.text), v.get(from...), path.at)
		case "move":
			v = v.edit("remove", from, nil, path.at).edit("add", pointer(path.text), v.get(from...), path.at)
		}
	}
	return v
}

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

func pointer(path string) []string {
	keys := strings.Split(path, "/")[1:]
	for i, key := range keys {
		keys[i] = unescape.Replace(key)
	}
	return keys
}

// merge applies a merge patch. A list replaces the old one and remembers it, since with a schema kustomize may have
// merged the two instead.
func (v *value) merge(patch *value) *value {
	switch directive := patch.textAt("$patch"); {
	case patch.null || directive == "delete":
		return nil
	case v.is(yaml.SequenceNode) && patch.is(yaml.SequenceNode):
		list := *patch
		list.replaces = v
		return &list
	case !v.is(yaml.MappingNode) || !patch.is(yaml.MappingNode) || directive == "replace":
		return patch
	}
	for _, entry := range patch.children {
		if merged := v.get(entry.name).merge(entry); merged != nil {
			v = v.put(merged)
		} else {
			v = v.without(entry.name)
		}
	}
	return v
}
