package settingconflicts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// gateAPIs lists the feature gates that need an API which is off by default, with the minor versions in which they do.
// The API server's gates are in pkg/features/kube_features.go, and its APIs in pkg/controlplane/instance.go.
var gateAPIs = []struct {
	gate, api   string
	first, last int
	fatal       bool // the API server waits for that API, and never gets ready
}{
	{"MutatingAdmissionPolicy", "admissionregistration.k8s.io/v1alpha1", 32, 33, true},
	{"MutatingAdmissionPolicy", "admissionregistration.k8s.io/v1beta1", 34, 35, true},
	{"ValidatingAdmissionPolicy", "admissionregistration.k8s.io/v1alpha1", 26, 27, false},
	{"ValidatingAdmissionPolicy", "admissionregistration.k8s.io/v1beta1", 28, 29, false},
	{"DynamicResourceAllocation", "resource.k8s.io/v1alpha2", 27, 30, false},
	{"DynamicResourceAllocation", "resource.k8s.io/v1alpha3", 31, 31, false},
	{"DynamicResourceAllocation", "resource.k8s.io/v1beta1", 32, 33, false},
	{"ClusterTrustBundle", "certificates.k8s.io/v1alpha1", 27, 32, false},
	{"ClusterTrustBundle", "certificates.k8s.io/v1beta1", 33, 36, false},
	{"PodCertificateRequest", "certificates.k8s.io/v1alpha1", 34, 34, false},
	{"PodCertificateRequest", "certificates.k8s.io/v1beta1", 35, 36, false},
	{"CoordinatedLeaderElection", "coordination.k8s.io/v1beta1", 33, k8s.LastCovered, false},
	{"MultiCIDRServiceAllocator", "networking.k8s.io/v1beta1", 31, 32, false},
	{"VolumeAttributesClass", "storage.k8s.io/v1alpha1", 29, 30, false},
	{"VolumeAttributesClass", "storage.k8s.io/v1beta1", 31, 33, false},
	{"StorageVersionAPI", "internal.apiserver.k8s.io/v1alpha1", 20, k8s.LastCovered, false},
	{"StorageVersionMigrator", "storagemigration.k8s.io/v1alpha1", 30, 34, false},
	{"StorageVersionMigrator", "storagemigration.k8s.io/v1beta1", 35, 36, false},
}

func checkGateAPIs(pass *rule.Pass, node *effective.Node) {
	apiServer := component{node, k8s.APIServer}
	if !node.HasControlPlane() && node.Container == nil || apiServer.flag("feature-gates").Args == nil && node.FeatureGates == nil {
		return
	}
	enabled, doubt := apiServer.pairs("runtime-config", node.RuntimeConfig)
	for _, need := range gateAPIs {
		setting, s := apiServer.gate(need.gate)
		if setting != "true" || node.Version.Minor < need.first || node.Version.Minor > need.last || apiServer.flag("emulated-version").Args != nil {
			continue
		}
		stage := "api/" + strings.Trim(need.api[strings.LastIndex(need.api, "/"):], "/v0123456789")
		if slices.ContainsFunc(enabled, func(p pair) bool {
			return !spells(p.value, "false") && (p.key == "api/all" || p.key == stage || strings.HasPrefix(p.key, need.api[:len(need.api)-1]))
		}) {
			continue
		}
		effect := "so the feature does not work"
		if need.fatal {
			effect = "so the API server never gets ready"
		}
		s.doubt = s.doubt.Or(doubt).Or(node.LateChanges(k8s.APIServer))
		pass.Report(s.finding("gate-without-api", rule.ErrorIf(need.fatal), fmt.Sprintf(
			"In 1.%d the feature gate %s needs an API that is off by default, %s. Add %s=true to the API server's runtime-config (in kind, runtimeConfig).",
			node.Version.Minor, need.gate, effect, need.api)))
	}
}
