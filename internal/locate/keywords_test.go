package locate

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestKeywords(t *testing.T) {
	assert.LessOrEqual(t, len(relevantWords.words), 64, "each word takes one bit")
	for _, test := range []struct {
		apiVersion, kind  string
		relevant, indexed bool
	}{
		{"kubeadm.k8s.io/v1beta4", "ClustrConfiguration", true, true},
		{"kubeadn.k8s.io/v1beta4", "ClusterConfiguration", true, true},
		{"v1beta4", "joinconfiguration", true, true},
		{"kublet.config.k8s.io/v1beta1", "KubeletConfiguration", true, true},
		{"kube-proxy.config.k8s.io/v1alpha1", "KubeProxyConfiguration", true, true},
		{"cluster.x-k8s.io/v1beta2", "Cluster", true, true},
		{"cluster.k8s.io/v1beta2", "MachinePool", true, true},
		{"bootstrap.cluster.k8s.io/v1beta2", "KubeadmConfigTemplate", true, true},
		{"infrastructure.cluster.x-k8s.io/v1beta2", "DockerCluster", true, true},
		{"knd.x-k8s.io/v1alpha4", "Cluster", true, false},
		{"kind.x-k8s.io/v1", "Clustr", true, false},
		{"kubescheduler.config.k8s.io/v1", "Other", true, false},
		{"audit.k8s.io/v1", "Policy", true, false},
		{"v1", "EncryptionConfiguration", true, false},
		{"", "Cluster\nnodes:\n- role: worker", true, false},
		{"apps/v1", "Deployment", false, false},
		{"rbac.authorization.k8s.io/v1", "ClusterRole", false, false},
	} {
		text := []byte("apiVersion: " + test.apiVersion + "\nkind: " + test.kind)
		assert.Equal(t, test.relevant, MayBeRelevant(text), "%s", text)
		assert.Equal(t, test.indexed, MayGiveContext(text), "%s", text)
	}
}

func TestEveryKnownTypeHasAKeyword(t *testing.T) {
	for group := range configurationKinds {
		assert.True(t, MayBeRelevant([]byte(group)), group)
	}
}

func TestATypeIsDeclaredOrOnlyMentioned(t *testing.T) {
	for text, want := range map[string]bool{
		"apiVersion: kubeadm.k8s.io/v1beta4\n":                       true,
		`{"apiVersion":"kind.x-k8s.io/v1alpha4"`:                     true,
		"kind: 'KubeadmConfigTemplate'\n":                            true,
		"  command:\r\n  - /usr/bin/kube-apiserver\r\n":              true,
		"  image: {{ .Values.registry }}/kube-scheduler:v1.34.0\n":   true,
		"toEntities:\n- kube-apiserver\n":                            false,
		"kinds: [KubeadmControlPlane, ClusterClass]\n":               false,
		"# See kubeadm.k8s.io/v1beta4.\napiGroups: [audit.k8s.io]\n": false,
	} {
		assert.Equal(t, want, LooksLikeConfiguration([]byte(text)), text)
	}
}
