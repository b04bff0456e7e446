package convert

import (
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// places remembers where each node of a copy stood before anything moved.
type places map[*yaml.Node]place

type place struct {
	parent *yaml.Node
	step   string
}

// copy returns a deep copy of node. It does not follow aliases.
func (p places) copy(node *yaml.Node) *yaml.Node {
	clone := *node
	clone.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		step := strconv.Itoa(i)
		if node.Kind == yaml.MappingNode {
			step = node.Content[i-i%2].Value
		}
		clone.Content[i] = p.copy(child)
		p[clone.Content[i]] = place{&clone, step}
	}
	return &clone
}

func (p places) path(node *yaml.Node) []string {
	at, ok := p[node]
	if !ok {
		return nil
	}
	return append(p.path(at.parent), at.step)
}
