package argsdedupe

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strconv"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

const (
	plainMask = "node-cidr-mask-size"
	// maxMaskDistance is the most bits by which a node's mask may be longer than the pod subnet's
	// (ValidatePodSubnetNodeMask in cmd/kubeadm/app/apis/kubeadm/validation/validation.go).
	maxMaskDistance = 16
	// familyFlagsFrom is the first minor version with a mask flag for each address family.
	familyFlagsFrom = 17
)

type family struct {
	name, flag  string
	defaultMask int
}

var (
	ipv4 = family{"IPv4", plainMask + "-ipv4", 24}
	ipv6 = family{"IPv6", plainMask + "-ipv6", 64}
)

func familyOf(subnet netip.Prefix) family {
	if subnet.Addr().Is4() {
		return ipv4
	}
	return ipv6
}

func fits(subnet netip.Prefix, mask int) bool {
	return subnet.Bits() <= mask && mask <= subnet.Addr().BitLen() && mask-subnet.Bits() <= maxMaskDistance
}

// parseSubnets returns a single subnet, or one subnet of each address family. It returns nil for anything else.
func parseSubnets(text string) []netip.Prefix {
	subnets := args.Subnets(text)
	if len(subnets) > 2 || len(subnets) == 2 && familyOf(subnets[0]) == familyOf(subnets[1]) {
		return nil
	}
	return subnets
}

// maskChecker checks the three node CIDR mask flags of one controller manager.
type maskChecker struct {
	pass *rule.Pass
	node *effective.Node
}

func (m maskChecker) last(flag string) *args.Arg {
	return m.node.Flag(k8s.ControllerManager, flag).Last()
}

func checkMasks(pass *rule.Pass, node *effective.Node) {
	if (node.HasControlPlane() || node.Container != nil) && len(node.Flags(k8s.ControllerManager).Args) > 0 {
		maskChecker{pass, node}.check(parseSubnets(node.PodSubnet))
	}
}

// check checks the masks, given the pod subnets in kubeadm's config. The cluster-cidr flag may give the controller
// manager different subnets.
func (m maskChecker) check(podSubnets []netip.Prefix) {
	if version := m.node.Version; version.Known() && version.Minor < familyFlagsFrom {
		return
	}
	subnets, allocates := podSubnets, podSubnets != nil
	if arg := m.last("allocate-node-cidrs"); arg != nil {
		if !arg.Literal() || arg.Value == "false" { // kubeadm also skips its check for this exact value
			return
		}
		allocates = sameValue(arg.Value, "true")
	}
	if arg := m.last("cluster-cidr"); arg != nil {
		subnets = parseSubnets(arg.Value)
	}
	allocates = allocates && subnets != nil && !m.allocatorOff()
	if allocates && m.checkControllerManager(subnets) || m.checkKubeadm(podSubnets) {
		return
	}
	if allocates && m.last("cidr-allocator-type") == nil {
		m.checkSizes(subnets)
	}
}

// allocatorOff reports whether the node IPAM controller, the only one that reads the masks, is disabled.
func (m maskChecker) allocatorOff() bool {
	arg := m.last("controllers")
	if arg == nil {
		return false
	}
	names := func(wanted ...string) bool {
		return slices.ContainsFunc(args.Elements(arg.Value), func(name string) bool { return slices.Contains(wanted, name) })
	}
	return names("-nodeipam", "-node-ipam-controller") || !names("*", "nodeipam", "node-ipam-controller")
}

// checkControllerManager reports the combinations of flags that make the controller manager exit (setNodeCIDRMaskSizes
// in cmd/kube-controller-manager/app/core.go). It returns whether it found one.
func (m maskChecker) checkControllerManager(subnets []netip.Prefix) bool {
	plain, own := m.last(plainMask), familyOf(subnets[0])
	other := map[family]family{ipv4: ipv6, ipv6: ipv4}[own]
	switch {
	case len(subnets) == 2 && plain != nil:
		m.report(plain, "The controller manager exits on "+plainMask+" in a dual-stack cluster.", subnets)
	case len(subnets) == 2:
		return false
	case plain != nil && m.last(own.flag) != nil:
		m.report(plain, fmt.Sprintf("The controller manager exits on %s together with %s.", plainMask, own.flag), subnets)
	case m.last(other.flag) != nil:
		m.report(m.last(other.flag), fmt.Sprintf("The controller manager exits on %s in a cluster that has only %s.", other.flag, own.name), subnets)
	default:
		return false
	}
	return true
}

// checkSizes reports a mask size into which the controller manager cannot divide the pod subnet
// (pkg/controller/nodeipam/ipam/cidrset/cidr_set.go).
func (m maskChecker) checkSizes(subnets []netip.Prefix) {
	for _, subnet := range subnets {
		arg := cmp.Or(m.last(familyOf(subnet).flag), m.last(plainMask))
		if arg == nil {
			continue
		}
		mask, err := strconv.Atoi(arg.Value)
		if err == nil && arg.Value[0] != '0' && (mask < subnet.Bits() || subnet.Addr().Is6() && mask-subnet.Bits() > maxMaskDistance) {
			m.report(arg, fmt.Sprintf("The controller manager cannot divide a /%d pod subnet into ranges of /%d, and exits.", subnet.Bits(), mask), nil)
		}
	}
}

// checkKubeadm reports a mask flag that kubeadm ignores, if the default mask that kubeadm validates instead does not
// fit the pod subnet. It returns whether it found one.
func (m maskChecker) checkKubeadm(subnets []netip.Prefix) bool {
	node := m.node
	if len(subnets) != 1 || fits(subnets[0], familyOf(subnets[0]).defaultMask) {
		return false
	}
	own := familyOf(subnets[0])
	plain, specific := m.last(plainMask), m.last(own.flag)
	refusal := fmt.Sprintf("checks the pod subnet's /%d against its default mask of %d, and refuses the config.", subnets[0].Bits(), own.defaultMask)
	// If the version is unknown, assume kubeadm 1.21 or later, unless the config uses an API version before v1beta3.
	recent := node.Version.Minor >= 21 || !node.Version.Known() && (node.KubeadmAPI == "" || node.KubeadmAPI >= "v1beta3")
	switch {
	case recent && plain != nil && specific == nil:
		m.report(plain, fmt.Sprintf("kubeadm reads only %s, not %s. So it %s", own.flag, plainMask, refusal), subnets)
	case node.Version.Minor == 20 && plain == nil && specific != nil:
		m.pass.Report(rule.Finding{
			Code: "node-cidr-mask", Severity: rule.Error, At: specific.Node,
			Message: fmt.Sprintf("kubeadm 1.20 reads only %s on a single stack. So it %s", plainMask, refusal),
			Fix:     rule.Safe("rename it to "+plainMask, specific.Rename(plainMask)...),
		})
	default:
		return false
	}
	return true
}

// report reports a mask flag. The finding has a fix if the value fits exactly one address family, and that family has
// no different mask yet.
func (m maskChecker) report(arg *args.Arg, message string, subnets []netip.Prefix) {
	finding := rule.Finding{Code: "node-cidr-mask", Severity: rule.Error, At: arg.Node, Offset: arg.Offset, Message: message}
	mask, err := strconv.Atoi(arg.Value)
	fitting := slices.DeleteFunc(slices.Clone(subnets), func(subnet netip.Prefix) bool { return err != nil || !fits(subnet, mask) })
	if len(fitting) == 1 {
		name := familyOf(fitting[0]).flag
		switch existing := m.last(name); {
		case existing == nil && (arg.Flag == plainMask || m.last(plainMask) == nil):
			finding.Fix = rule.Safe("rename it to "+name, arg.Rename(name)...)
		case existing != nil && existing.Value == arg.Value:
			finding.Fix = rule.Safe("remove it, since "+name+" has the same value", arg.Remove()...)
		}
	}
	if finding.Fix == nil {
		finding.Message += fmt.Sprintf(" Set only %s or %s, one for each pod subnet, 0 to %d bits longer than that subnet's mask.",
			ipv4.flag, ipv6.flag, maxMaskDistance)
	}
	m.pass.Report(finding)
}
