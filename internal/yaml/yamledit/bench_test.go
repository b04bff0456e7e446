package yamledit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const resource = `---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: production-control-plane
  namespace: default
spec:
  replicas: 3 # odd
  version: v1.34.3
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraArgs:
          audit-log-path: /var/log/kubernetes/audit.log
          cloud-provider: external
    files:
    - path: /etc/kubernetes/audit.yaml
      content: |
        apiVersion: audit.k8s.io/v1
        kind: Policy
    preKubeadmCommands:
    - systemctl restart containerd
    - echo done > /run/cluster-api/prepared
`

func benchmark(b *testing.B, src string, e edit) {
	b.Helper()
	b.ReportAllocs()
	for bytes := []byte(src); b.Loop(); {
		text, err := Parse(bytes)
		require.NoError(b, err)
		e(text)
		_, err = text.Render()
		require.NoError(b, err)
	}
}

func BenchmarkParserAlone(b *testing.B) {
	for src := []byte(resource); b.Loop(); {
		_, err := decode(src)
		require.NoError(b, err)
	}
}

func BenchmarkUnchanged(b *testing.B) { benchmark(b, resource, all()) }

func BenchmarkEdited(b *testing.B) {
	benchmark(b, resource, with("spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs", toList))
}

// BenchmarkGrowth shows that ten times the edits take about ten times as long.
func BenchmarkGrowth(b *testing.B) {
	churn := with("l", func(n *yaml.Node) {
		old := n.Content
		n.Content = nil
		for three := range slices.Chunk(old, 3) {
			three[0].Value = "changed"
			n.Content = append(n.Content, String("new"), three[0], three[len(three)-1])
		}
	})
	for _, c := range []struct {
		name, head, item, tail string
		edit                   edit
	}{
		{"list", "l:\n", "# head\n- item # line\n", "", churn},
		{"flow", "l: [", "item, ", "]\n", churn},
		{"flow comments", "l: [\n", "  item, # line\n", "]\n", churn},
		{"JSON", `{"l":[`, `"item",`, `1]}`, churn},
		{"JSON objects", `{"l":{`, `"k":"v",`, `"k":1}}`, with("l", toList)},
		{"convert", "l:\n", "  k: v # line\n", "", with("l", toList)},
		{"literal", "l: |\n", "  some item\n", "", swap("l", "item", "other")},
		{"folded", "l: >\n", "  some item\n", "", swap("l", "item", "other")},
		{"quoted", "l: \"", "some item\\n\n  ", "\"\n", swap("l", "item", "other")},
		{"documents", "", "---\nk: v # line\n", "", func(text *Text) { slices.Reverse(text.Documents) }},
	} {
		for _, count := range []int{5_000, 50_000} {
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) { benchmark(b, c.head+strings.Repeat(c.item, count)+c.tail, c.edit) })
		}
	}
}
