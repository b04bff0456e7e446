package kindtainttoflag

import (
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// checkFirst finds taints that are set on the first control plane node, and that other nodes inherit from it.
func checkFirst(pass *rule.Pass, files *effective.KindFiles, first *locate.KindNode, patches []*locate.KindPatch) {
	taints := files.Inherited().Get(taintsField)
	if len(taints.Leaf().Items()) == 0 || taints.From.Owner == nil {
		return
	}
	if !slices.ContainsFunc(first.Cluster.Nodes, func(node *locate.KindNode) bool { return node.Joins && inheritsUnwantedTaints(files, node, taints) }) {
		return
	}
	finding := rule.Finding{
		Code: "taints-every-node", Severity: rule.Warning, At: taints.Node,
		Message: "All nodes run with the first control plane's KubeletConfiguration, so these taints also land on every node that has none of its own.",
	}
	p := newPlanner(files, first, patches)
	if s := p.byPath[taintsField]; s != nil {
		if m := p.plan(s); m.code == "" {
			finding.Fix = rule.Unsafe(`set the kubelet's "register-with-taints" in an InitConfiguration patch instead, which taints this node alone`,
				p.edits([]move{m}, p.registration)...)
		}
	}
	if finding.Fix == nil {
		finding.Message += ` For this node alone, set the kubelet's "register-with-taints" in an InitConfiguration patch.`
	}
	pass.Report(finding)
}

func inheritsUnwantedTaints(files *effective.KindFiles, node *locate.KindNode, taints *effective.Value) bool {
	asked := files.Document(node, locate.KubeletConfiguration).Get(taintsField)
	return !hasOwnTaints(node, files.Registration(node)) && (!asked.Set() || !covers(k8s.LookupKubeletField(taintsField), taints, asked) || len(asked.Leaf().Items()) == 0)
}
