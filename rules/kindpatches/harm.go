package kindpatches

import (
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// harmIfApplied describes how a patch that has no effect today would damage its nodes if it were applied. It returns a
// clause for a message, or "" if the patch is harmless.
func harmIfApplied(patch *locate.KindPatch) string {
	deletes := !patch.JSON && slices.ContainsFunc(patch.NodeGroups(), mayWriteMaps)
	for _, extraArgs := range extraArgsOf(patch) {
		if deletes && extraArgs.Node.Unset() {
			return "its empty " + args.Quote(extraArgs.Node.Name()) + " would delete kind's own flags"
		}
	}
	labels := effective.Merge(patch).Get("nodeRegistration", "kubeletExtraArgs", effective.LabelsFlag)
	for _, label := range args.Elements(labels.Leaf().Text()) {
		if key, _, _ := strings.Cut(label, "="); !tree.HasPlaceholder(key) && !k8s.KubeletMayLabel(key) {
			return "the kubelet may not give itself the label " + args.Quote(key) + " and would exit on it"
		}
	}
	return ""
}

// mayWriteMaps reports whether kind generates the node's arguments as maps, or the node's version is unknown.
func mayWriteMaps(node *locate.KindNode) bool { return locate.KindAPI(node.Version) != listAPI }
