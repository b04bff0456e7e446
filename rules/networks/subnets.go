package networks

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s/syntax"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// kubeadm's limits (cmd/kubeadm/app/constants/constants.go). It wants 14 addresses for pods and 10 for services,
// which both take 4 bits.
const (
	minHostBits        = 4
	maxServiceHostBits = 20
	maxMaskDistance    = 16
)

const (
	kubeadmRefuses       = "kubeadm refuses the config"
	defaultServiceSubnet = "10.96.0.0/12"
)

// setting is a text with its place. at is nil for a default, and for what another resource says.
type setting struct {
	name, text string
	at         *tree.Node
	offset     int
	doubt      effective.Doubt
}

// subnets is a setting that lists one subnet, or one of each family.
type subnets struct {
	setting
	prefixes []netip.Prefix // nil if it is absent, unknown or invalid
}

func (s subnets) String() string { return s.name + " " + args.Quote(s.text) }

func (s setting) report(pass *rule.Pass, code string, severity rule.Severity, format string, values ...any) {
	if s.at != nil {
		pass.Report(rule.Finding{Code: code, Severity: severity, At: s.at, Offset: s.offset, Unless: s.doubt, Message: fmt.Sprintf(format, values...)})
	}
}

// shared returns the place for a finding on two settings.
func (s setting) shared(other setting) setting {
	doubt := s.doubt.Or(other.doubt)
	if s.at == nil {
		s = other
	}
	s.doubt = doubt
	return s
}

// elsewhere returns the setting without its place, so that its own faults are not reported again.
func (s setting) elsewhere() setting {
	s.at = nil
	return s
}

// parse reads a list of subnets, and reports an invalid one with its outcome.
func (s setting) parse(pass *rule.Pass, outcome string) subnets {
	result := subnets{setting: s}
	if s.text == "" || tree.HasPlaceholder(s.text) {
		return result
	}
	var prefixes []netip.Prefix
	for element := range strings.SplitSeq(s.text, ",") {
		prefix, valid := syntax.ParseCIDR(element)
		if !valid {
			fault := syntax.Split(syntax.CIDR)(s.text)[0]
			s.doubt = s.doubt.Or(effective.FillIn(s.text))
			s.report(pass, invalidSubnet, rule.Error, "In %s, %s %s, so %s. %s", s.name, args.Show(s.name, fault.Part), fault.Problem, outcome, fault.Advice)
			return result
		}
		if hasFamily(prefixes, prefix.Addr()) {
			s.report(pass, familyMismatch, rule.Error, "The value of %s has two %s subnets, so %s. Write one subnet, or one of each family.",
				s.name, family(prefix.Addr()), outcome)
			return result
		}
		prefixes = append(prefixes, prefix)
	}
	result.prefixes = prefixes
	return result
}

func family(address netip.Addr) string {
	if address.Is4() {
		return "IPv4"
	}
	return "IPv6"
}

func hasFamily(prefixes []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(prefixes, func(prefix netip.Prefix) bool { return prefix.Addr().Is4() == address.Is4() })
}

func (s subnets) contains(address netip.Addr) bool {
	return slices.ContainsFunc(s.prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

func (s subnets) overlaps(other subnets) bool {
	return slices.ContainsFunc(s.prefixes, func(prefix netip.Prefix) bool { return slices.ContainsFunc(other.prefixes, prefix.Overlaps) })
}

// checkSize reports a subnet with too few or too many bits for its addresses.
func (s subnets) checkSize(pass *rule.Pass, minBits, maxBits int, outcome string) {
	for _, prefix := range s.prefixes {
		switch length := prefix.Addr().BitLen(); {
		case length-prefix.Bits() < minBits:
			s.report(pass, subnetSize, rule.Error, "In %s, %s is too small, so %s. Use a mask of /%d or shorter.", s.name, prefix, outcome, length-minBits)
		case length-prefix.Bits() > maxBits:
			s.report(pass, subnetSize, rule.Error, "In %s, %s is too large, so %s. Use a mask of /%d or longer.", s.name, prefix, outcome, length-maxBits)
		}
	}
}

// comparePair reports pod and service subnets that overlap, or that have no family in common. No program refuses either.
func comparePair(pass *rule.Pass, pods, services subnets) {
	if pods.prefixes == nil || services.prefixes == nil {
		return
	}
	place := pods.shared(services.setting)
	if !slices.ContainsFunc(services.prefixes, func(prefix netip.Prefix) bool { return hasFamily(pods.prefixes, prefix.Addr()) }) {
		place.report(pass, familyMismatch, rule.Warning, "Pods get only %s addresses from %s, and services only %s addresses from %s, so no pod can reach a service. Use the same families for both.",
			family(pods.prefixes[0].Addr()), pods, family(services.prefixes[0].Addr()), services)
	}
	if pods.overlaps(services) {
		place.report(pass, subnetsOverlap, rule.Warning, "The ranges of %s and %s overlap, so a pod may get a service's address. Move one of them.", pods, services)
	}
}

// checkOutside reports the address of a node or a load balancer that lies in the cluster's own subnets.
func checkOutside(pass *rule.Pass, host setting, inside ...subnets) {
	address, valid := syntax.ParseIP(host.text)
	if endpoint, err := netip.ParseAddrPort(host.text); err == nil {
		address, valid = endpoint.Addr(), true
	}
	for _, s := range inside {
		if valid && s.contains(address) {
			host.doubt = cmp.Or(host.doubt, s.doubt)
			host.report(pass, addressInSubnet, rule.Warning,
				"The address %s of %s lies in %s, so the cluster's routes may hide the node network. Choose a subnet that no host uses.", address, host.name, s)
			return
		}
	}
}
