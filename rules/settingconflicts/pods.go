package settingconflicts

import (
	"cmp"
	"fmt"
	"net/netip"
	"strconv"

	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// checkMaxPods finds a limit of pods that a node's IPv4 range cannot hold. Many network plugins do not use that range,
// so it needs a sign that this one does: kind's own plugin, or a size that the user chose.
func checkMaxPods(pass *rule.Pass, node *effective.Node) {
	const defaultMask, bits = "24", 32
	text, at := kubeletSetting(node, "maxPods")
	pods, err := strconv.Atoi(text)
	if err != nil || !node.Inits {
		return
	}
	size := node.Flag(k8s.ControllerManager, "node-cidr-mask-size-ipv4")
	if size.Args == nil {
		size = node.Flag(k8s.ControllerManager, "node-cidr-mask-size")
	}
	kindnet := node.KindNode != nil && node.KindNode.Cluster.Node.Get("networking", "disableDefaultCNI").Unset()
	subnet, _ := netip.ParsePrefix(node.PodSubnet)
	mask, err := strconv.Atoi(cmp.Or(size.Text(), defaultMask))
	if err != nil || !subnet.Addr().Is4() || !size.Known() && (!kindnet || !size.Absent()) || mask < 1 || mask > bits {
		return
	}
	if addresses := int64(1) << (bits - mask); int64(pods) > addresses {
		warn(pass, "too-many-pods", at, node.LateChanges(k8s.ControllerManager), fmt.Sprintf("A node may run %d pods, but its /%d has %d addresses, "+
			"so further pods are scheduled there and do not start. Lower the limit, or the controller manager's node-cidr-mask-size.", pods, mask, addresses))
	}
}
