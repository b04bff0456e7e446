package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// TestACommentIsWrittenOnceWhereverItStands puts a comment above each line in turn, in every column.
func TestACommentIsWrittenOnceWhereverItStands(t *testing.T) {
	const config = "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2\nkind: KubeadmConfig\nmetadata:\n  name: a\nspec:\n"
	for _, input := range []string{
		twice + "  - name: a\n    value: b\nclusterName: a\n",
		twice + "clusterName: a\n",
		"apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\napiServer:\n  extraArgs:\n    v: a\n    v: a\n    b: 1\ndns: {}\n",
		config + "  joinConfiguration:\n    nodeRegistration:\n      kubeletExtraArgs: []\n  format: cloud-config\n",
		config + "  clusterConfiguration:\n    apiServer:\n      extraArgs: []\n    scheduler:\n      extraArgs:\n        v: 2\n---\na: 1\n",
		"apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\nnodes:\n- role: control-plane\n- role: worker\n  kubeadmConfigPatches:\n  - |\n" +
			"    kind: KubeletConfiguration\n    registerWithTaints:\n    - {key: a, effect: NoSchedule}\n- role: worker\n",
	} {
		lines := slices.Collect(strings.Lines(input))
		for at := range len(lines) + 1 {
			for column := 0; column <= 8; column += 2 {
				for _, blank := range []string{"", "\n"} {
					commented := strings.Join(slices.Insert(slices.Clone(lines), at, strings.Repeat(" ", column)+"# note\n"+blank), "")
					assert.Equal(t, 1, strings.Count(mendtest.Run(commented, "fix", "-").Stdout, "# note"), commented)
				}
			}
		}
	}
}
