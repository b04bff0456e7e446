package networks

import (
	"cmp"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s/syntax"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// These checks follow sigs.k8s.io/kind, pkg/internal/apis/config/validate.go.

const kindRefuses = "kind refuses the config"

func checkKindSubnets(pass *rule.Pass, cluster *locate.KindCluster) {
	// The first node's address, where Docker gives the network "kind" the first of its default pools that is free.
	firstNode := netip.AddrFrom4([4]byte{172, 18, 0, 2})
	for _, name := range []string{"podSubnet", "serviceSubnet"} {
		if s := kindSubnets(pass, cluster.Node, name); s.contains(firstNode) {
			s.report(pass, addressInSubnet, rule.Warning,
				"Docker usually gives kind's nodes addresses in 172.18.0.0/16, which overlaps %s, so the nodes may not reach each other. Choose another subnet.", s)
		}
	}
}

// kindSubnets reads a field of kind's networking, and reports one that does not fit ipFamily.
func kindSubnets(pass *rule.Pass, cluster *tree.Node, name string) subnets {
	at := cluster.Get("networking", name)
	s := setting{name: name, text: at.Text(), at: at}.parse(pass, kindRefuses)
	ipFamily := cluster.Get("networking", "ipFamily")
	single := cmp.Or(ipFamily.Text(), "ipv4")
	if s.prefixes == nil || ipFamily.Placeholder() || single != "ipv4" && single != "ipv6" {
		return s
	}
	wanted := strings.ToLower(family(s.prefixes[0].Addr()))
	if len(s.prefixes) > 1 {
		wanted = "dual"
	}
	if wanted != single {
		s.report(pass, familyMismatch, rule.Error, "The value of %s does not fit the ipFamily %s, so %s. Set ipFamily to %s, or change the subnet.",
			name, single, kindRefuses, wanted)
		s.prefixes = nil
	}
	return s
}

// binding is a port of the host that a node takes.
type binding struct {
	address netip.Addr
	node    int // -1 for the API server
}

// clashes is kind's own test within a node, where both wildcards are one, and the kernel's between nodes.
func (b binding) clashes(other binding) bool {
	wildcard := b.address.IsUnspecified() || other.address.IsUnspecified()
	return b.address == other.address || wildcard && (b.node == other.node || b.address.Is4() == other.address.Is4())
}

func checkHostPorts(pass *rule.Pass, cluster *locate.KindCluster) {
	const maxBindings = 64                // of one port that later ones are compared with, which keeps the time linear
	if locate.Conditional(cluster.Node) { // two mappings may be in different branches
		return
	}
	networking := cluster.Node.Get("networking")
	wildcard, loopback := "0.0.0.0", "127.0.0.1"
	if networking.Get("ipFamily").Text() == "ipv6" {
		wildcard, loopback = "::", "::1"
	}
	taken := map[string][]binding{}
	take := func(port *tree.Node, protocol, listenAddress string, node int) {
		address, valid := syntax.ParseIP(listenAddress)
		number, _ := strconv.ParseInt(port.Text(), 0, 32)
		if !valid || number <= 0 || tree.HasPlaceholder(protocol) {
			return
		}
		key, own := fmt.Sprintf("%d/%s", number, strings.ToUpper(protocol)), binding{address, node}
		for _, earlier := range taken[key] {
			if own.clashes(earlier) {
				pass.Report(rule.Finding{Code: hostPortTaken, Severity: rule.Error, At: port, Message: fmt.Sprintf(
					"The host port %s is %s. Use another port, or another listenAddress.", key, clash(earlier.node, node))})
				return
			}
		}
		if len(taken[key]) < maxBindings {
			taken[key] = append(taken[key], own)
		}
	}
	take(networking.Get("apiServerPort"), "TCP", cmp.Or(networking.Get("apiServerAddress").Text(), loopback), -1)
	for i, node := range cluster.Node.Get("nodes").Items() {
		for _, mapping := range node.Get("extraPortMappings").Items() {
			take(mapping.Get("hostPort"), cmp.Or(mapping.Get("protocol").Text(), "TCP"), cmp.Or(mapping.Get("listenAddress").Text(), wildcard), i)
		}
	}
}

func clash(earlier, node int) string {
	switch earlier {
	case node:
		return "mapped twice on this node, so kind cannot create it"
	case -1:
		return "also the apiServerPort, so this node's container cannot start"
	}
	return fmt.Sprintf("also mapped by nodes[%d], so one of the two containers cannot start", earlier)
}
