package flux_test

import (
	"path/filepath"
	"testing"

	"github.com/fluxcd/pkg/kustomize"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// The fix must be made exactly if Flux then builds the repair of what it builds today.
func TestAFixInPlaceKeepsWhatTheKustomizationsPatchesMean(t *testing.T) {
	const arguments = "/spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs"
	const workers = `apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: w}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - {name: v, value: "2"}
          - {name: v, value: "2"}
          - {name: max-pods, value: "50"}
          - {name: pod-max-pids, value: "500"}
`
	for operation, harmless := range map[string]bool{
		`{op: replace, path: ` + arguments + `/2/value, value: "99"}`:                false,
		`{op: remove, path: ` + arguments + `/3}`:                                    false,
		`{op: add, path: ` + arguments + `/-, value: {name: node-ip, value: "::1"}}`: true,
	} {
		for _, own := range []string{"", "resources: [pools/w.yaml]\nnamePrefix: a-\n"} {
			object := kustomization(t, "path: ./fleet\npatches: [{target: {kind: KubeadmConfigTemplate}, patch: '- "+operation+"'}]")
			repository := func(resources string) string {
				root := t.TempDir()
				text, err := yaml.Marshal(object.Object)
				require.NoError(t, err)
				mendtest.Write(t, root, "sync.yaml", string(text))
				mendtest.Write(t, root, "fleet/pools/w.yaml", resources)
				if own != "" {
					mendtest.Write(t, root, "fleet/kustomization.yaml", own)
				}
				return root
			}
			repairedBuild := func(resources string) string {
				root := repository(resources)
				_, err := kustomize.NewGenerator(root, object).WriteFile(filepath.Join(root, "fleet"))
				require.NoError(t, err)
				built, err := printed(kustomize.SecureBuild(root, filepath.Join(root, "fleet"), false))
				if err != nil {
					return "it fails"
				}
				return mend(t, built, "fix")
			}
			unguarded := mend(t, workers, "fix")
			today := repairedBuild(workers)
			require.Contains(t, today, "max-pods")
			require.Equal(t, harmless, repairedBuild(unguarded) == today, operation)

			t.Chdir(repository(workers))
			report := mendtest.Run("", "fix", "fleet").Stdout
			assert.Equal(t, harmless, mendtest.Read(t, "fleet/pools/w.yaml") == unguarded, "%s\n%s", operation, report)
		}
	}
}
