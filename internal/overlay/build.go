package overlay

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/parallel"
)

// Build is the output of one overlay, or the reason why there is none.
type Build struct {
	*Overlay
	Err       *Error
	Resources []*Resource // in the order in which they are listed

	traced sync.Once
}

// Resource is one object of a build. As in kustomize's output, it has no comments or aliases, and its keys are sorted.
type Resource struct {
	Kind, Name, Namespace string
	JSON                  []byte

	build   *Build
	written *value // set by trace; nil if the resource could not be traced
}

// Build builds the overlay.
func (o *Overlay) Build() *Build { return BuildAll([]*Overlay{o})[0] }

// BuildAll builds the overlays, on all cores. Each build has its own Err.
func BuildAll(overlays []*Overlay) []*Build {
	builds := make([]*Build, len(overlays))
	parallel.For(len(overlays), func(i int) { builds[i] = &Build{Overlay: overlays[i], Err: overlays[i].check()} })
	runKustomize(builds)
	return builds
}

// YAML returns the build as a stream of documents, one line of JSON for each resource.
func (b *Build) YAML() []byte {
	var stream []byte
	for _, resource := range b.Resources {
		stream = append(append(append(stream, "---\n"...), resource.JSON...), '\n')
	}
	return stream
}

// Node returns a new tree of the resource, which the caller may change.
func (r *Resource) Node() *yaml.Node {
	decoder := json.NewDecoder(bytes.NewReader(r.JSON))
	decoder.UseNumber()
	return decode(decoder)
}

// decode reads one value of JSON that is known to be valid. Each node gets a line, to tell it from one that an edit adds.
func decode(decoder *json.Decoder) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Value: "null", Line: 1, Column: 1}
	token, _ := decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		node.Kind, node.Tag, node.Value = yaml.MappingNode, yaml.NodeTagMap, ""
		if token == '[' {
			node.Kind, node.Tag = yaml.SequenceNode, yaml.NodeTagSeq
		}
		for decoder.More() {
			node.Content = append(node.Content, decode(decoder))
		}
		_, _ = decoder.Token()
	case string:
		node.Tag, node.Value, node.Style = yaml.NodeTagString, token, yaml.DoubleQuotedStyle
		if strings.Contains(token, "\n") {
			node.Style = yaml.LiteralStyle
		}
	case json.Number:
		node.Tag, node.Value = yaml.NodeTagInt, token.String()
		if strings.ContainsAny(node.Value, ".eE") {
			node.Tag = yaml.NodeTagFloat
		}
	case bool:
		node.Tag, node.Value = yaml.NodeTagBool, "false"
		if token {
			node.Value = "true"
		}
	}
	return node
}

// explain words an error from kustomize. Its own messages quote whole patches and resources, which may contain secrets.
func explain(err error) string {
	for _, known := range [][2]string{
		{"cycle detected", "a kustomization loads a directory that contains it"},
		{"already registered id", "it has the same resource twice"},
		{"no matches for Id", "a patch matches no resource"},
		{"operation does not apply", "a JSON patch names a path that does not exist"},
		{"testing value", "a test in a JSON patch fails"},
		{"missing metadata.name", "a resource has no name"},
		{"already defined", "a resource repeats a key"},
	} {
		if strings.Contains(err.Error(), known[0]) {
			return known[1] + ", so kustomize build fails"
		}
	}
	return "kustomize build fails on it"
}
