package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

func TestPlanCommand(t *testing.T) {
	const plane = "apiVersion: controlplane.cluster.x-k8s.io/v1beta2\nkind: KubeadmControlPlane\nmetadata: {name: a}\nspec: {version: v1.33.0}\n"
	const workers = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: MachineDeployment\nmetadata: {name: a}\n"
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"a/plane.yaml": plane, "b/plane.yaml": strings.Replace(plane, "33", "34", 1), "skip.yaml": strings.Replace(plane, "33", "35", 1),
		"a/kustomization.yaml": "resources: [plane.yaml]", "b/kustomization.yaml": "resources: [plane.yaml]",
		"workers.yaml": plane + "---\n" + workers, "strict.yaml": mendtest.Config("allowRollout: none"), "broken.yaml": plane + " - [\n",
	} {
		mendtest.Write(t, ".", name, text)
	}
	for args, want := range map[string]struct {
		status int
		says   string
	}{
		"a b": {0, "Plan: 1 to replace machines.\n"},
		"a/kustomization.yaml b/kustomization.yaml": {0, "in overlay b\n"},
		"- b/plane.yaml":                                    {0, "Plan: 1 to replace machines.\n"},
		"--allow-rollout workers a b":                       {1, "allowRollout: workers forbids 1."},
		"--allow-rollout workers workers.yaml a/plane.yaml": {0, "Plan: 1 to delete.\n"},
		"--allow-rollout none workers.yaml a/plane.yaml":    {1, "allowRollout: none forbids 1."},
		"--config strict.yaml a b":                          {1, "allowRollout: none forbids 1."},
		"--config strict.yaml --allow-rollout all a b":      {0, "Plan: 1 to replace machines.\n"},
		"--config strict.yaml --exit-zero a b":              {0, "allowRollout: none forbids 1."},
		"--exclude b/*.yaml a b":                            {0, "Nothing was compared"},
		"a/plane.yaml skip.yaml":                            {1, "Plan: 1 refused.\n"},
		"a/plane.yaml broken.yaml":                          {2, "broken.yaml:5: not valid YAML"},
		"a absent":                                          {2, "absent: no such file"},
		"a skip.yaml":                                       {2, "two files or two directories"},
		"a":                                                 {2, "plan takes OLD and NEW"},
		"- -":                                               {2, "only one of OLD and NEW"},
		"--base= a":                                         {2, "--base needs a Git revision"},
		"--format sarif a b":                                {2, "--format"},
		"--allow-rollout some a b":                          {2, "--allow-rollout"},
	} {
		out := mendtest.Run(plane, append([]string{"plan"}, strings.Fields(args)...)...)
		assert.Equal(t, want.status, out.Status, args)
		assert.Contains(t, out.Stdout+out.Stderr, want.says, args)
	}
}
