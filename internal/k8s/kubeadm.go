package k8s

import (
	"slices"
	"strconv"
	"strings"
)

// olderKubeadmAPIs has the releases that read each API version that was gone before FirstCovered, and the first release
// of v1beta3. They are from the comment in validateSupportedVersion, in cmd/kubeadm/app/util/config/common.go.
var olderKubeadmAPIs = map[string]Span{
	"v1alpha1": {1, 11}, "v1alpha2": {11, 12}, "v1alpha3": {12, 14}, "v1beta1": {13, 21}, "v1beta2": {15, 26}, "v1beta3": {22, 0},
}

// Tag returns the tag from which the tables of a covered minor version were read.
func Tag(minor int) string {
	release, _ := releaseTable.find("1." + strconv.Itoa(minor))
	return release[1]
}

// KubeadmAPI returns the releases in which kubeadm init and join read an API version, such as "v1beta3". It reports
// false for one that no release in the tables reads.
func KubeadmAPI(api string) (Span, bool) {
	span := olderKubeadmAPIs[api]
	for minor := FirstCovered; minor <= LastCovered; minor++ {
		release, _ := releaseTable.find("1." + strconv.Itoa(minor))
		switch reads := slices.Contains(strings.Split(release[2], ","), api); {
		case reads && span.First == 0:
			span.First = minor
		case !reads && span.First != 0 && span.Last == 0:
			span.Last = minor - 1
		}
	}
	return span, span.First != 0
}

// KubeadmReads reports whether the kubeadm of a release may read an API version. It is false only when that kubeadm is
// known to refuse it, so it is true for an unknown version.
func KubeadmReads(api string, version Version) bool {
	span, known := KubeadmAPI(api)
	return !known || !version.Known() || span.Has(version.Minor)
}

// KubeadmGates returns kubeadm's own feature gates, which ClusterConfiguration's featureGates sets.
func KubeadmGates() []Gate { return parseAll(kubeadmGateTable, parseGate) }

// LookupKubeadmGate looks up one of kubeadm's own feature gates.
func LookupKubeadmGate(name string) (Gate, bool) {
	r, found := kubeadmGateTable.find(name)
	return parseGate(r), found
}

// NearestKubeadmGate is NearestGate among kubeadm's own feature gates.
func NearestKubeadmGate(name string, minor int) Near {
	return nearest(spellGates(KubeadmGates()), name, minor)
}
