package yamledit

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// explicitTag returns the tag that must be written before n, if any.
func explicitTag(n *yaml.Node) string {
	if n.Tag == "" || n.Tag == "!" {
		return ""
	}
	if n.Style&yaml.TaggedStyle == 0 {
		switch n.ShortTag() {
		case "!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!merge", "!!map", "!!seq":
			return ""
		}
	}
	return n.ShortTag()
}

// tag returns the type that the scalar n is to have. Callers often change a value or a style and leave the tag
// behind, so a tag other than !!str counts only where it agrees with them, or was changed itself.
func (p *plan) tag(n *yaml.Node) string {
	if tag := explicitTag(n); tag != "" {
		return tag
	}
	if n.Tag == yaml.NodeTagString {
		return n.Tag
	}
	if n.Style&stringStyles != 0 {
		if i, ok := p.find(n); !ok || n.Tag == "" || n.Tag == p.nodes[i].tag {
			return yaml.NodeTagString
		}
	}
	return resolve(n.Value)
}

// properties returns the anchor and tag of n as they are written.
func properties(n *yaml.Node) string {
	tag := explicitTag(n)
	if tag != "" && tag[0] != '!' {
		tag = "!<" + tag + ">"
	}
	if n.Anchor == "" {
		return tag
	}
	return strings.TrimSpace("&" + n.Anchor + " " + tag)
}

// resolve returns the tag that the parser gives the plain scalar s.
func resolve(s string) string {
	if s == "<<" {
		return yaml.MergeTag
	}
	return (&yaml.Node{Kind: yaml.ScalarNode, Value: s}).ShortTag()
}
