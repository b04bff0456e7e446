package slips_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// slip is a valid file with one mistake.
type slip struct {
	kind string // case, typo, depth, type or value
	path string // of the entry that was changed
	how  string
	text string
}

func (s slip) String() string { return fmt.Sprintf("%s: %s (%s)", s.kind, s.path, s.how) }

// slipper changes a file in place, records the result, and changes it back.
type slipper struct {
	t         *testing.T
	documents []*yaml.Node
	slips     []slip
}

// slipsOf returns every one-step slip of a file. Of a list it changes only the first item, since the others are alike.
func slipsOf(t *testing.T, text string) []slip {
	nodes, err := (&kio.ByteReader{Reader: strings.NewReader(text), OmitReaderAnnotations: true}).Read()
	require.NoError(t, err)
	s := &slipper{t: t}
	for _, node := range nodes {
		s.documents = append(s.documents, node.YNode())
	}
	for _, node := range nodes {
		s.entries(node.YNode(), nil, node.GetKind())
	}
	return s.slips
}

// try records the file as it is while node has the given content.
func (s *slipper) try(kind, path, how string, node *yaml.Node, changed yaml.Node) {
	original := *node
	*node = changed
	var texts []string
	for _, document := range s.documents {
		text, err := yaml.String(document)
		require.NoError(s.t, err)
		texts = append(texts, text)
	}
	*node = original
	s.slips = append(s.slips, slip{kind, path, how, strings.Join(texts, "---\n")})
}

func scalar(tag, value string) yaml.Node {
	return yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}

func mapping(content ...[]*yaml.Node) yaml.Node {
	return yaml.Node{Kind: yaml.MappingNode, Content: slices.Concat(content...)}
}

// entries makes the slips of a map's entries. outer is the map around it.
func (s *slipper) entries(node, outer *yaml.Node, at string) {
	for i := 0; i < len(node.Content); i += 2 {
		content := node.Content
		key, value, path := content[i], content[i+1], at+"."+content[i].Value
		if path == at+".metadata" && outer == nil {
			continue // a name's syntax is the API server's own business
		}
		s.try("case", path, miscase(key.Value), key, scalar(yaml.NodeTagString, miscase(key.Value)))
		s.try("typo", path, mistype(key.Value), key, scalar(yaml.NodeTagString, mistype(key.Value)))

		entry, without := content[i:i+2], mapping(content[:i], content[i+2:])
		if len(without.Content) == 0 {
			without = scalar(yaml.NodeTagNull, "")
		}
		s.try("value", path, "removed", node, without)
		original := *node
		*node = without
		if outer != nil {
			s.try("depth", path, "one level out", outer, mapping(outer.Content, entry))
		}
		if i > 0 && content[i-1].Kind == yaml.MappingNode {
			s.try("depth", path, "one level in, under "+content[i-2].Value, content[i-1], mapping(content[i-1].Content, entry))
		}
		*node = original
		s.values(value, node, path)
	}
}

func (s *slipper) values(node, outer *yaml.Node, path string) {
	try := func(kind, tag, value string) {
		if value != node.Value || tag != node.ShortTag() {
			s.try(kind, path, fmt.Sprintf("%s %q", tag, value), node, scalar(tag, value))
		}
	}
	switch node.ShortTag() {
	case yaml.NodeTagMap:
		s.try("type", path, "a list", node, yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{new(*node)}})
		s.try("value", path, "empty", node, mapping())
		s.entries(node, outer, path)
	case yaml.NodeTagSeq:
		s.try("type", path, "no list", node, *node.Content[0])
		s.try("value", path, "empty", node, yaml.Node{Kind: yaml.SequenceNode})
		s.values(node.Content[0], outer, path+"[0]")
	case yaml.NodeTagBool:
		try("type", yaml.NodeTagString, node.Value)
		try("value", yaml.NodeTagBool, fmt.Sprint(node.Value != "true"))
	case yaml.NodeTagInt:
		try("type", yaml.NodeTagString, node.Value)
		try("value", yaml.NodeTagInt, "-2")
		try("value", yaml.NodeTagInt, "100000")
	default:
		try("type", yaml.NodeTagInt, "7")
		try("value", yaml.NodeTagString, "not valid!")
		try("value", yaml.NodeTagString, "")
	}
}

// miscase writes a camel-case name in lower case, and capitalizes any other.
func miscase(name string) string {
	if strings.ContainsFunc(name, unicode.IsUpper) {
		return strings.ToLower(name)
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

// mistype drops the letter in the middle.
func mistype(name string) string { return name[:len(name)/2] + name[len(name)/2+1:] }
