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

// volumes contains the volumes of one static pod, and builds the fixes that add to them.
type volumes struct {
	all     []locate.Mount
	node    *effective.Node
	section *tree.Node // the component's part of the ClusterConfiguration
	list    *tree.Node // extraVolumes
	isNew   bool       // the list was created here, and is not in the document yet

	provided map[string]bool // the paths in the spec's files; filled on first use
	taken    map[string]bool // the volume names in use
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
		v.list, v.isNew = tree.New(tree.NewList()).Root(), true
	}
	return v
}

// effective returns the volumes that the pod gets. kubeadm stores them by name, so a later volume replaces an earlier
// one (cmd/kubeadm/app/phases/controlplane/volumes.go).
func (v *volumes) effective() []locate.Mount {
	var kept []locate.Mount
	seen := make(map[string]bool, len(v.all))
	for _, mount := range slices.Backward(v.all) {
		if !seen[mount.Name] || mount.Name == "" || tree.HasPlaceholder(mount.Name) {
			kept = append(kept, mount)
		}
		seen[mount.Name] = true
	}
	return kept
}

// mount returns a fix that mounts the file, or nil if the spec's files do not provide it.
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
	if v.isNew {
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
