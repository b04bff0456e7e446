package overlay

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Drop is a list of arguments that lost items because a merge patch replaced it.
type Drop struct {
	Path     string        // of the list in the resource
	Names    []string      // of the arguments that the build no longer has
	At, From tree.Position // the patch's list, and the first of those arguments
}

// DroppedArguments returns what merge patches dropped from the resource's extraArgs and kubeletExtraArgs. A patch that
// gives an empty list, or says "$patch: replace", drops the old items on purpose and does not count.
func (r *Resource) DroppedArguments() []Drop {
	r.build.trace()
	var drops []Drop
	var visit func(v *value, keys []string)
	visit = func(v *value, keys []string) {
		if v.replaces != nil && strings.HasSuffix(v.name, "xtraArgs") {
			drops = append(drops, dropsOf(v, tree.New(r.Node()).Root().Get(keys...))...)
		}
		if v.kind == yaml.MappingNode {
			for _, entry := range v.children {
				visit(entry, append(slices.Clip(keys), entry.name))
			}
		}
	}
	if r.written != nil {
		visit(r.written, nil)
	}
	return drops
}

func dropsOf(list *value, built *tree.Node) []Drop {
	present := map[string]bool{"": true}
	for _, item := range built.Items() {
		present[item.Get("name").Text()] = true
	}
	var drops []Drop
	for ; list.replaces != nil; list = list.replaces {
		if len(list.children) == 0 || slices.ContainsFunc(list.children, func(item *value) bool { return item.get("$patch") != nil }) {
			break
		}
		// An item that the patch restates, and that a JSON patch then removes, is gone from list.children too.
		for _, item := range list.at.node.Content {
			present[tree.New(item).Root().Get("name").Text()] = true
		}
		drop := Drop{Path: built.Path(), At: list.keyAt.position(-1)}
		for _, item := range list.replaces.children {
			if name := item.textAt("name"); !present[name] {
				if drop.Names == nil {
					drop.From = item.at.position(-1)
				}
				drop.Names, present[name] = append(drop.Names, name), true
			}
		}
		if drop.Names != nil {
			drops = append(drops, drop)
		}
	}
	return drops
}
