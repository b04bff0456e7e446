package patches

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// value is YAML as kustomize hands it to a JSON patch: aliases are expanded, 0644 is 420, and an unquoted "on" is a
// string. A nil *value is an absent one.
type value struct {
	kind    tree.Type
	text    string // of a string; the JSON of any other scalar
	written string // a number's own characters
	keys    []string
	fields  map[string]*value
	items   []*value
}

func text(s string) *value { return &value{kind: tree.String, text: s} }

func null() *value { return &value{kind: tree.Null, text: "null"} }

// obstacle is a place that kustomize cannot read, or would damage when it applies any JSON patch.
type obstacle struct {
	line   int
	reason string
}

// read converts a node. kyaml's own conversion is quadratic in the keys of a map, and its errors have no place.
func read(node *tree.Node) (*value, *obstacle) {
	switch node.Type() {
	case tree.Map:
		return readMap(node)
	case tree.List:
		list := &value{kind: tree.List}
		for _, item := range node.Items() {
			v, problem := read(item)
			if problem != nil {
				return nil, problem
			}
			list.items = append(list.items, v)
		}
		return list, nil
	}
	return readScalar(node.Raw())
}

func readMap(node *tree.Node) (*value, *obstacle) {
	v := &value{kind: tree.Map, fields: map[string]*value{}}
	for _, entry := range node.Entries() {
		key := entry.Key().Raw()
		switch {
		case key.ShortTag() != yaml.NodeTagString:
			return nil, &obstacle{key.Line, "kustomize refuses a key that is not a string, and so an unquoted {{ template }}"}
		case v.fields[key.Value] != nil:
			return nil, &obstacle{key.Line, "kustomize refuses a repeated key"}
		}
		field, problem := read(entry)
		if problem != nil {
			return nil, problem
		}
		v.keys, v.fields[key.Value] = append(v.keys, key.Value), field
	}
	return v, nil
}

func readScalar(node *yaml.Node) (*value, *obstacle) {
	if node.ShortTag() == yaml.NodeTagString && node.Style&yaml.FoldedStyle == 0 {
		return text(node.Value), nil
	}
	// kyaml prints and parses again, which changes dates and some folded text. A guard must expect the same.
	bare := &yaml.Node{Kind: yaml.ScalarNode, Tag: node.Tag, Style: node.Style, Value: node.Value}
	list, err := yaml.NewRNode(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{bare}}).MarshalJSON()
	if err != nil {
		return nil, &obstacle{node.Line, "kustomize cannot turn this value into JSON"}
	}
	var texts []*string
	encoded := string(list[1 : len(list)-1])
	switch {
	case encoded == "null":
		return null(), nil
	case encoded == "true", encoded == "false":
		return &value{kind: tree.Bool, text: encoded}, nil
	case json.Unmarshal(list, &texts) == nil:
		return text(*texts[0]), nil
	}
	if number, _ := strconv.ParseFloat(encoded, 64); !strings.Contains(encoded, "e") && strconv.FormatFloat(number, 'f', -1, 64) != encoded {
		return nil, &obstacle{node.Line, "kustomize loses digits of so long a number when it applies a patch"}
	}
	return &value{kind: tree.Number, text: encoded, written: node.Value}, nil
}

func (v *value) get(keys ...string) *value {
	for _, key := range keys {
		if v == nil {
			break
		}
		v = v.fields[key]
	}
	return v
}

func (v *value) is(kind tree.Type) bool { return v != nil && v.kind == kind }

func (v *value) list() []*value {
	if v == nil {
		return nil
	}
	return v.items
}

// children returns a list's items, or a map's values in order.
func (v *value) children() []*value {
	children := slices.Clip(v.items)
	for _, key := range v.keys {
		children = append(children, v.fields[key])
	}
	return children
}

// contains reports whether the value, or anything in it, matches.
func (v *value) contains(matches func(*value) bool) bool {
	return v != nil && (matches(v) || slices.ContainsFunc(v.children(), func(child *value) bool { return child.contains(matches) }))
}

func equal(a, b *value) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.kind == b.kind && a.text == b.text && len(a.keys) == len(b.keys) && slices.EqualFunc(a.items, b.items, equal) &&
		!slices.ContainsFunc(a.keys, func(key string) bool { return !equal(a.fields[key], b.fields[key]) })
}

// MarshalJSON implements json.Marshaler.
func (v *value) MarshalJSON() ([]byte, error) {
	switch v.kind {
	case tree.Map:
		return json.Marshal(v.fields)
	case tree.List:
		return json.Marshal(append([]*value{}, v.items...))
	case tree.String:
		return json.Marshal(v.text)
	}
	return []byte(v.text), nil
}
