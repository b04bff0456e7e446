package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAKubeadmPatchWithAWholeCommandReplacesTheFlags(t *testing.T) {
	patched := func(container string) string {
		return controlPlane(withRemovedFlag + `
initConfiguration: {patches: {directory: /etc/kubernetes/patches}}
joinConfiguration: {patches: {directory: /etc/kubernetes/patches}}
files:
- path: /etc/kubernetes/patches/kube-apiserver.yaml
  content: |
    spec: {containers: [{name: kube-apiserver, ` + container + `}]}`)
	}
	assert.Equal(t, "removed-flag", only(t, patched("imagePullPolicy: Always"), "--rules", "component-flags").Code)
	findings, _ := check(t, patched("command: [kube-apiserver, --v=3]"), "--rules", "component-flags")
	assert.Empty(t, findings)
}

func TestADocumentTakesNothingFromAFileThatDescribesSeveralNodes(t *testing.T) {
	cluster := func(services string) string {
		return "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.3\nnetworking: {serviceSubnet: " + services + "}\n---\n"
	}
	const kubelet = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\nclusterDNS: [10.32.0.10]\n"
	matching, other := cluster("10.32.0.0/16"), cluster("10.64.0.0/16")
	assert.Equal(t, "networks", only(t, other+kubelet).Rule)
	for _, input := range []string{matching + kubelet, matching + other + kubelet, other + matching + kubelet} {
		findings, _ := check(t, input, "--rules", "networks")
		assert.Empty(t, findings, input)
	}
}
