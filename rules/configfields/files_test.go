package configfields_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

const (
	kubelet = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	kubeadm = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: "
)

// check returns the severity and code of each finding in a file of that name.
func check(t *testing.T, name, content string) (found []string) {
	t.Helper()
	file := mendtest.Write(t, t.TempDir(), name, content)
	for _, f := range mendtest.Findings(t, mendtest.Run("", "check", "--format", "json", file).Stdout) {
		found = append(found, f.Severity+" "+f.Code)
	}
	return found
}

func TestAKubeletPatchIsNotJudgedAsComplete(t *testing.T) {
	const partial = kubelet + "shutdownGracePeriodCriticalPods: 10s\n"
	for _, name := range []string{
		"kubeletconfiguration+strategic.yaml", "kubeletconfiguration0.yaml", "kubelet.conf.d/cpu.yaml", "20-cpu.conf", "patches/cpu.yaml", "drop-in.yaml",
	} {
		assert.Empty(t, check(t, name, partial), name)
		assert.Equal(t, []string{"error unknown-field"}, check(t, name, partial+"maxPod: 3\n"), name)
	}
	assert.Empty(t, check(t, "map.yaml", "apiVersion: v1\nkind: ConfigMap\ndata:\n  20-cpu.conf: |\n"+mendtest.Indent(partial, "    ")))
	assert.Len(t, check(t, "kubelet.yaml", partial), 1)
	assert.Len(t, check(t, "nodes.d/kubeadm.yaml", kubeadm+"InitConfiguration\n---\n"+partial), 1)
}
