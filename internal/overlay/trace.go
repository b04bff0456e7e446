package overlay

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

// Trace tells where the nodes of one tree from Resource.Node were written.
type Trace struct {
	fallback place
	nodes    map[*yaml.Node]traced
}

type traced struct {
	place
	exact bool // the text there is the node's text, so an offset into one is an offset into the other
}

// Trace matches a tree that Node returned with the sources. Call it before changing the tree.
func (r *Resource) Trace(root *yaml.Node) *Trace {
	r.build.trace()
	t := &Trace{fallback: r.place(), nodes: map[*yaml.Node]traced{}}
	t.match(root, r.written, t.fallback)
	return t
}

// Position returns where the resource is defined: its document, or its generator.
func (r *Resource) Position() tree.Position {
	r.build.trace()
	return r.place().position(-1)
}

func (r *Resource) place() place {
	if r.written == nil {
		return place{in: r.build.top.source}
	}
	return r.written.at
}

// Position returns where a node was written. What no file has in this form, such as a name with a prefix or the result
// of a replacement, is placed at the value that it replaced, or else at the nearest parent. File is an absolute path.
func (t *Trace) Position(origin tree.Origin) tree.Position {
	found, ok := t.nodes[origin.Node]
	switch {
	case !ok:
		return t.fallback.position(-1)
	case !found.exact:
		return found.position(-1)
	}
	return found.position(origin.Offset)
}

func (t *Trace) match(node *yaml.Node, v *value, parent place) {
	here := traced{place: parent}
	if v != nil {
		here = traced{v.at, v.kind == yaml.ScalarNode && v.text == node.Value}
	}
	t.nodes[node] = here
	if node.Kind == yaml.SequenceNode {
		for i, item := range matchItems(node.Content, v) {
			t.match(node.Content[i], item, here.place)
		}
		return
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, entry := node.Content[i], (*value)(nil)
		t.nodes[key] = traced{place: here.place}
		if v.is(yaml.MappingNode) {
			entry = v.get(key.Value)
		}
		if entry != nil {
			t.nodes[key] = traced{entry.keyAt, entry.keyAt.node != nil && entry.keyAt.node.Value == key.Value}
		}
		t.match(node.Content[i+1], entry, here.place)
	}
}

// matchItems returns the written item for each item of a built list. The two differ where a schema merged lists.
func matchItems(items []*yaml.Node, list *value) []*value {
	matched := make([]*value, len(items))
	if !list.is(yaml.SequenceNode) {
		return matched
	}
	if len(items) == len(list.children) && list.replaces == nil {
		return list.children
	}
	byIdentity := map[string][]*value{}
	for older := list; older != nil; older = older.replaces {
		for _, item := range older.children {
			identity := item.text + item.textAt("name") + item.textAt("path")
			byIdentity[identity] = append(byIdentity[identity], item)
		}
	}
	for i, item := range items {
		built := tree.New(item).Root()
		identity := item.Value + built.Get("name").Text() + built.Get("path").Text()
		if candidates := byIdentity[identity]; len(candidates) > 0 {
			matched[i], byIdentity[identity] = candidates[0], candidates[1:]
			// Where a schema merged two items, the fields that the patch does not name come from the older one.
			if len(candidates) > 1 && len(item.Content) > 2*len(candidates[0].children) {
				matched[i], byIdentity[identity] = candidates[1].merge(candidates[0]), candidates[2:]
			}
		} else if len(items) == len(list.children) {
			matched[i] = list.children[i]
		}
	}
	return matched
}

// trace replays the build, and pairs each resource with its object: by their order if both have equally many of the
// kind, and otherwise by name.
func (b *Build) trace() {
	b.traced.Do(func() {
		objects, resources := map[string][]*object{}, map[string]int{}
		for _, o := range b.repo.replay(b.top, nil) {
			objects[o.textAt("kind")] = append(objects[o.textAt("kind")], o)
		}
		for _, r := range b.Resources {
			resources[r.Kind]++
		}
		seen := map[string]int{}
		for _, r := range b.Resources {
			candidates, i := objects[r.Kind], seen[r.Kind]
			if seen[r.Kind]++; len(candidates) != resources[r.Kind] {
				if i = slices.IndexFunc(candidates, func(o *object) bool { return o.name() == r.Name }); i < 0 {
					i = slices.IndexFunc(candidates, func(o *object) bool { return strings.Contains(r.Name, o.names[0]) })
				}
			}
			if i >= 0 {
				r.written = candidates[i].value
			}
		}
	})
}

// Comments returns the comments that apply at a position in one of the overlay's files, which kustomize has dropped:
// those of its document or, for a kustomization with its inline patches, the whole text.
func (o *Overlay) Comments(at tree.Position) string {
	if o.Files[at.File] == 0 {
		return ""
	}
	file := o.repo.file(at.File)
	if o.Files[at.File] >= Settings {
		return string(file.data)
	}
	for i, root := range slices.Backward(file.documents()) {
		if root.Line <= at.Line {
			document := file.text.Documents[i]
			return strings.Join(append(yamledit.Comments(root), document.HeadComment, document.FootComment), "\n")
		}
	}
	return ""
}
