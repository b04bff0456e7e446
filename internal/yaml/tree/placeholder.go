package tree

import (
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

var placeholder = regexp.MustCompile(`\$[{(A-Za-z_]|\{[{%]|__[A-Z][A-Z0-9_]*__`)

// HasPlaceholder reports whether a later program may substitute part of the text: ${VAR}, $VAR, $(VAR), __VAR__, Jinja
// or a Go template. Rules must not draw conclusions from such a text.
func HasPlaceholder(text string) bool {
	return (strings.ContainsAny(text, "${") || strings.Contains(text, "__")) && placeholder.MatchString(text)
}

// Placeholder reports whether the node is a scalar with a placeholder, or an unquoted {{ x }}, which parses as a map.
func (n *Node) Placeholder() bool {
	if n.Type() == Map {
		return n.raw.Style&yaml.FlowStyle != 0 && len(n.raw.Content) == 2 && n.raw.Content[0].Kind == yaml.MappingNode
	}
	return HasPlaceholder(n.Text())
}
