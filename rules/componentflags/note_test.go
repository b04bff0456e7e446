package componentflags_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

const document = "---\napiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\napiServer: {extraArgs: {cloud-provider: external}}\n"

func TestAVersionOutsideTheTablesIsNotedOnce(t *testing.T) {
	for version, notes := range map[string]int{"v1.28.2": 1, "v1.32": 0, "v1.99": 1} {
		result := mendtest.Run(document+document, "check", "--rules", "component-flags", "--kubernetes-version", version, "-")
		assert.Zero(t, result.Status, version)
		assert.Equal(t, notes, strings.Count(result.Stdout+result.Stderr, "is not covered"), version)
	}
}

func TestOlderVersionsShareOneNote(t *testing.T) {
	var input strings.Builder
	for _, version := range []string{"v1.19.0", "v1.25.3", "v1.28.2"} {
		input.WriteString(document + "kubernetesVersion: " + version + "\n")
	}
	result := mendtest.Run(input.String(), "check", "-")
	assert.Equal(t, 1, strings.Count(result.Stdout+result.Stderr, "is not covered"))
	assert.Contains(t, result.Stdout+result.Stderr, "Kubernetes 1.28 or older")
}
