package kind_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/e2e/internal/kindrig"
)

func TestAJSONPatchIsReportedExactlyIfKindFails(t *testing.T) {
	const cluster, join = "kind: ClusterConfiguration", "kind: JoinConfiguration"
	eachAPI(t, func(t *testing.T, version string) {
		for _, c := range []struct{ top, code string }{
			{jsonPatch(cluster, "{op: add, path: /apiServer/certSANs/-, value: a}"), ""},
			{jsonPatch(cluster, "{op: add, path: /apiServer/certSANs/host, value: a}"), "key-on-list"},
			{jsonPatch(cluster, "{op: add, path: /imageRepository, value: a}"), ""},
			{jsonPatch(cluster, "{op: replace, path: /imageRepository, value: a}"), "missing-path"},
			{jsonPatch(cluster, "{op: remove, path: /dns}"), "missing-path"},
			{jsonPatch(cluster, "{op: set, path: /clusterName, value: a}"), "invalid-patch"},
			{jsonPatch(cluster, "{op: add, path: clusterName, value: a}"), "invalid-patch"},
			{jsonPatch(cluster, "{op: add, path: /etcd/local, value: {}}"), "missing-path"},
			{jsonPatch(cluster, "{op: add, path: /etcd/local, value: {}}") + patches(cluster+"\netcd: {}"), ""},
			{jsonPatch(cluster, "{op: add, path: /scheduler/extraArgs/-, value: {name: v, value: '2'}}"), "missing-path"},
			{jsonPatch(join, "{op: remove, path: /controlPlane}"), "missing-path"},
			{jsonPatch("kind: KubeletConfiguration", "{op: remove, path: /evictionHard/nodefs.available}"), ""},
			{jsonPatch("kind: KubeProxyConfiguration", "{op: add, path: /ipvs/strictARP, value: true}"), "missing-path"},
			{jsonPatch("kind: Other", "{op: remove, path: /dns}"), ""},
			{"kubeadmConfigPatchesJSON6902:\n- {kind: Other, patch: 'op: remove'}\n", "invalid-patch"},
			{"kubeadmConfigPatchesJSON6902:\n- {kind: InitConfiguration, patch: '# none'}\n", ""},
		} {
			input := config(version, c.top, controlPlane(), worker())
			mend(t, "patch-effects", c.code, input)
			_, refusal := kindrig.Try(t, input)
			assert.Equal(t, c.code != "", refusal != "", "%s%s", c.top, refusal)
		}
	})
}
