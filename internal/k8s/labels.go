package k8s

import (
	"slices"
	"strings"
)

// KubeletMayLabel reports whether a kubelet may give itself a label of this key. It exits on any other.
func KubeletMayLabel(key string) bool {
	prefix, _, prefixed := strings.Cut(key, "/")
	under := func(domain string) bool { return strings.HasSuffix("."+prefix, "."+domain) }
	return !prefixed || !under("kubernetes.io") && !under("k8s.io") || under("kubelet.kubernetes.io") || under("node.kubernetes.io") ||
		slices.Contains([]string{
			"kubernetes.io/hostname", "kubernetes.io/arch", "kubernetes.io/os", "topology.kubernetes.io/region", "topology.kubernetes.io/zone",
			"beta.kubernetes.io/arch", "beta.kubernetes.io/os", "beta.kubernetes.io/instance-type",
			"failure-domain.beta.kubernetes.io/region", "failure-domain.beta.kubernetes.io/zone",
		}, key)
}
