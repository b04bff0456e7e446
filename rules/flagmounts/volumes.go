package flagmounts

import (
	"fmt"
	"path"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

// volumes is one static pod's volumes, and adds to them.
type volumes struct {
	all     []locate.Mount
	node    *effective.Node
	section *tree.Node // the component's
	list    *tree.Node // extraVolumes
	fresh   bool       // the list is ours, and not yet in the document

	provided map[string]bool // the paths of a spec's files; made on first use
	taken    map[string]bool // volume names
	added    int
}

func newVolumes(node *effective.Node, component k8s.Component, all []locate.Mount) *volumes {
	section := node.Section(component)
	list := section.Get("extraVolumes").Leaf()
	v := &volumes{all: all, node: node, section: section.Leaf(), list: list, taken: make(map[string]bool, len(all))}
	for _, mount := range all {
		v.taken[mount.Name] = true
	}
	if list == nil {
		v.list, v.fresh = tree.New(tree.NewList()).Root(), true
	}
	return v
}

// effective returns the volumes that the pod gets. kubeadm keeps them by name, so a later one replaces an earlier.
func (v *volumes) effective() []locate.Mount {
	var kept []locate.Mount
	met := make(map[string]bool, len(v.all))
	for _, mount := range slices.Backward(v.all) {
		if !met[mount.Name] || mount.Name == "" || tree.HasPlaceholder(mount.Name) {
			kept = append(kept, mount)
		}
		met[mount.Name] = true
	}
	return kept
}

// mount returns the fix for a file that the spec's own files provide, or nil.
func (v *volumes) mount(f file) *rule.Fix {
	if v.section == nil || !v.provides(f) {
		return nil
	}
	name := f.arg.Flag
	for v.taken[name] {
		v.added++
		name = f.arg.Flag + "-" + strconv.Itoa(v.added)
	}
	v.taken[name] = true
	text := yamledit.String
	edits := []tree.Edit{v.list.Append(tree.NewMap(
		text("name"), text(name), text("hostPath"), text(f.path), text("mountPath"), text(f.path),
		text("readOnly"), &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagBool, Value: "true"}, text("pathType"), text("File"),
	))}
	if v.fresh {
		edits = append(edits, v.section.Put(v.list.Raw(), "extraVolumes"))
	}
	return rule.Unsafe(fmt.Sprintf("mount it read-only, as the volume %q", name), edits...)
}

func (v *volumes) provides(f file) bool {
	if bootstrap := v.node.Bootstrap; v.provided == nil && bootstrap != nil {
		v.provided = make(map[string]bool, len(bootstrap.Files))
		for _, entry := range bootstrap.Files {
			v.provided[path.Clean(entry.Path)] = true
		}
	}
	return v.provided[f.path]
}
