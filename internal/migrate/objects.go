package migrate

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/clusterapi/convert"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/overlay"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

const v1beta1 = "v1beta1"

// object is one of Cluster API's four kubeadm kinds, or a merge patch of one.
type object struct {
	in *document
	// converted is a copy in v1beta2, or nil if it cannot be converted.
	converted *tree.Node
	change    *change // nil if it is v1beta2 already
}

func (a *attempt) planClusterAPI() {
	var objects []object
	for _, d := range a.documents {
		if isKubeadmKind(d.Node) {
			objects = append(objects, a.planObject(d, d.Node))
		}
	}
	for _, d := range a.documents {
		if group, _ := apiOf(d.Node); group == "cluster.x-k8s.io" && kindOf(d.Node) == "ClusterClass" {
			a.planClass(d, objects)
		}
	}
	a.planKustomizations(objects)
	for _, o := range objects {
		if o.change != nil && !a.built && looksLikePatch(o.in.Node) && !slices.ContainsFunc(a.Overlays, o.usedBy) {
			o.change.block(o.change.at, "%s looks like a patch, since it has a $patch or lacks both version and machineTemplate, and no kustomization "+
				"that uses it was found. A patch cannot be converted without its base.", o.change.subject)
		}
	}
}

func (o object) usedBy(in *overlay.Overlay) bool { return in.Files[o.in.piece.file.Path] != 0 }

func isKubeadmKind(node *tree.Node) bool {
	group, _ := apiOf(node)
	return group != "" && group == locate.LookupKind(kindOf(node)).Group
}

func looksLikePatch(node *tree.Node) bool {
	spec := node.Get("spec")
	return node.Get("$patch") != nil || spec.Get("$patch") != nil ||
		kindOf(node) == locate.KubeadmControlPlane && spec.Get("version") == nil && spec.Get("machineTemplate") == nil
}

func (a *attempt) planObject(in *document, node *tree.Node) object {
	o := object{in: in, converted: node.Clone()}
	if _, api := apiOf(node); api == V1beta2 {
		return o
	}
	c := a.add(in, node, node.Get("apiVersion"), "This "+kindOf(node))
	for _, note := range convert.Plan(node.Raw(), V1beta2, convert.Options{}) {
		if note.Blocks {
			c.block(node.Follow(note.Path), "%s.", note.Message)
		} else {
			c.Notes = append(c.Notes, note.Message+".")
		}
	}
	apply := func(raw *yaml.Node) { convert.Apply(raw, V1beta2, convert.Options{}) }
	if len(c.Obstacles) == 0 {
		c.edit(c.at, node.Rewrite(apply))
	}
	if o.change = c; len(c.Obstacles) > 0 {
		o.converted = nil
	} else {
		apply(o.converted.Raw())
	}
	return o
}

// setVersion changes an apiVersion from v1beta1 to v1beta2.
func (c *change) setVersion(apiVersion *tree.Node) {
	c.edit(apiVersion, apiVersion.Set(strings.TrimSuffix(apiVersion.Text(), v1beta1)+V1beta2))
}
