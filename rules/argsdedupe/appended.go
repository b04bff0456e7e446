package argsdedupe

import (
	"fmt"
	"net/netip"
	"strconv"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// checkAppended finds a flag that kubeadm 1.9 or 1.10 overrides. When podSubnet is set, those versions append three
// flags after the user's.
func checkAppended(pass *rule.Pass, node *effective.Node) {
	if node.KubeadmAPI != "v1alpha1" || node.Version.Minor >= 11 {
		return
	}
	podSubnet := node.Cluster.Get("networking", "podSubnet").Leaf()
	subnet, err := netip.ParsePrefix(podSubnet.Text())
	extraArgs := args.Read(node.Cluster.Get("controllerManagerExtraArgs").Leaf(), k8s.ControllerManager)
	if err != nil || extraArgs.Shape != args.Map {
		return
	}
	var loser *args.Arg
	var winner string
	edits := []tree.Edit{podSubnet.Remove()}
	for _, own := range [][2]string{
		{"allocate-node-cidrs", "true"}, {"cluster-cidr", podSubnet.Text()}, {plainMask, strconv.Itoa(familyOf(subnet).defaultMask)},
	} {
		switch arg := extraArgs.Last(own[0]); {
		case arg == nil:
			edits = append(edits, extraArgs.Add(own[0], own[1]))
		case loser == nil && arg.Literal() && !sameValue(arg.Value, own[1]):
			loser, winner = arg, own[1]
		}
	}
	if loser == nil {
		return
	}
	pass.Report(rule.Finding{
		Code: "overridden-by-kubeadm", Severity: rule.Error, At: loser.Node,
		Message: fmt.Sprintf("With podSubnet set, kubeadm before 1.11 appends %s=%s after your %s, which overrides your value.",
			loser.Flag, winner, args.Show(loser.Flag, loser.Value)),
		Fix: rule.Safe("replace podSubnet with the three flags, which leaves kube-proxy without a cluster CIDR", edits...),
	})
}

// sameValue compares two values as booleans or subnets if they parse as such, and otherwise as text.
func sameValue(a, b string) bool {
	if b == "true" {
		value, err := strconv.ParseBool(a)
		return err == nil && value
	}
	first, errA := netip.ParsePrefix(a)
	second, errB := netip.ParsePrefix(b)
	return a == b || errA == nil && errB == nil && first == second
}
