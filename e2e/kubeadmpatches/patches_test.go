// Package kubeadmpatches_test proves what is reported about kubeadm's patch files, on real kubeadm.
package kubeadmpatches_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// generate has kubeadm write the static pod that a patch file is for. It returns the manifest, or what kubeadm said.
func generate(t *testing.T, name, patch string) (manifest, refusal string) {
	t.Helper()
	kubeadm, patches, output := rig.Program(t, "kubeadm"), t.TempDir(), t.TempDir()
	mendtest.Write(t, patches, name, patch)
	version := rig.Command{Path: kubeadm, Args: []string{"version", "-o", "short"}}.Output(t)
	config := mendtest.Write(t, t.TempDir(), "kubeadm.yaml", `apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.1}
nodeRegistration: {name: node, criSocket: "unix://`+output+`/cri.sock"}
patches: {directory: `+patches+`}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
etcd: {local: {dataDir: `+output+`/etcd}}
kubernetesVersion: `+version)
	component := name[:strings.IndexAny(name, ".+")]
	phase := []string{"control-plane", strings.TrimPrefix(component, "kube-")}
	if component == "etcd" {
		phase = []string{"etcd", "local"}
	}
	result := rig.Command{
		Path: rig.Program(t, "unshare"), Env: []string{"KUBEADM_INIT_DRYRUN_DIR=" + output},
		Args: slices.Concat([]string{"--map-root-user", "--net", kubeadm, "init", "phase"}, phase, []string{"--dry-run", "--config", config}),
	}.Run(t)
	if result.Code != 0 {
		return "", result.Stderr
	}
	return mendtest.Read(t, output, component+".yaml"), ""
}

// codes returns what patch-effects finds in a control plane that writes the patch file.
func codes(t *testing.T, name, patch string) string {
	t.Helper()
	input := `apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata: {name: first}
spec:
  initConfiguration: {patches: {directory: /patches}}
  files:
  - path: /patches/` + name + "\n    content: |\n" + mendtest.Indent(patch+"\n", "      ")
	var found []string
	for _, finding := range mendtest.Findings(t, rig.Kubeadmend(t, input, "check", "--rules", "patch-effects", "--format", "json", "-").Run(t).Stdout) {
		found = append(found, finding.Code)
	}
	return strings.Join(found, " ")
}

func TestAPatchIsReportedExactlyIfKubeadmFails(t *testing.T) {
	t.Parallel()
	const operation, annotate = "- {op: add, path: /spec/containers/0/command/-, value: --v=2}", "- {op: add, path: /metadata/annotations/a, value: b}"
	for _, c := range []struct{ name, patch, code string }{
		{"kube-apiserver+json.yaml", operation, ""},
		{"kube-apiserver.yaml", operation, "invalid-patch"},
		{"kube-apiserver+merge.yaml", operation, "invalid-patch"},
		{"kube-apiserver.old+json.yaml", operation, "invalid-patch"},
		{"kube-apiserver+json.old.yaml", operation, ""},
		{"kube-apiserver+json.yaml", "spec: {priority: 1}", "invalid-patch"},
		{"kube-apiserver.yaml", "spec: {containers: [{tty: true}]}", "invalid-patch"},
		{"kube-apiserver+json.yaml", "- {op: append, path: /spec/volumes}", "invalid-patch"},
		{"kube-apiserver+json.yaml", "- {op: add, path: /spec/containers/0/args/-, value: --v=2}", "missing-path"},
		{"kube-apiserver+json.yaml", "- {op: add, path: /spec/containers/0/resources/limits/cpu, value: 1}", "missing-path"},
		{"kube-apiserver+json.yaml", "- {op: add, path: /spec/containers/kube-apiserver/tty, value: true}", "key-on-list"},
		{"kube-apiserver+json.yaml", "- {op: replace, path: /spec/dnsPolicy, value: Default}", ""},
		{"kube-apiserver+json.yaml", "- {op: remove, path: /spec/dnsPolicy}", "missing-path"},
		{"kube-apiserver+json.yaml", annotate, ""},
		{"etcd+json.yaml", annotate, ""},
		{"kube-scheduler+json.yaml", annotate, "missing-path"},
		{"kube-controller-manager+json.yaml", annotate, "missing-path"},
	} {
		assert.Equal(t, c.code, codes(t, c.name, c.patch), c)
		_, refusal := generate(t, c.name, c.patch)
		assert.Equal(t, c.code != "", strings.Contains(refusal, "failed to patch static Pod"), "%v %s", c, refusal)
		assert.Equal(t, c.code == "", refusal == "", "%v %s", c, refusal)
	}
}

func TestAPatchThatAppliesLosesWhatIsReported(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, patch, code, lost string }{
		{"kube-apiserver.yaml", "spec: {containers: [{name: kube-apiserver, command: [--v=2]}]}", "breaks-pod", "- kube-apiserver\n"},
		{"kube-apiserver.yaml", "spec: {containers: [{name: kube-apiserver, command: [kube-apiserver]}]}", "replaces-list", "--etcd-servers"},
		{"kube-scheduler.yaml", "spec: {containers: [{name: kube-scheduler, command: [kube-scheduler]}]}", "replaces-list", "--kubeconfig"},
		{"etcd.yaml", "spec: {containers: [{name: etcd, command: [etcd]}]}", "replaces-list", "--data-dir"},
		{"etcd+merge.yaml", "spec: {containers: [{name: etcd, tty: true}]}", "breaks-pod", "image:"},
		{"etcd+merge.yaml", "spec: {volumes: [{name: a}]}", "breaks-pod", "\n    name: etcd-data"},
		{"kube-apiserver+merge.yaml", "spec: {volumes: [{name: a}]}", "breaks-pod", "\n    name: k8s-certs"},
		{"kube-scheduler+merge.yaml", "spec: {volumes: [{name: a}]}", "breaks-pod", "\n    name: kubeconfig"},
		{"kube-controller-manager+merge.yaml", "spec: {volumes: [{name: a}]}", "breaks-pod", "\n    name: kubeconfig"},
	} {
		assert.Equal(t, c.code, codes(t, c.name, c.patch), c)
		before, _ := generate(t, c.name, "{}")
		after, refusal := generate(t, c.name, c.patch)
		require.Empty(t, refusal, c)
		assert.Contains(t, before, c.lost, c)
		assert.NotContains(t, after, c.lost, c)
	}
}

func TestAWrongNameAddsAContainerWithoutAnImage(t *testing.T) {
	t.Parallel()
	const name, patch = "kube-apiserver.yaml", "spec: {containers: [{name: apiserver, tty: true}]}"
	assert.Equal(t, "breaks-pod", codes(t, name, patch))
	manifest, _ := generate(t, name, patch)
	assert.Contains(t, manifest, "  - name: apiserver\n")
	assert.Equal(t, 1, strings.Count(manifest, "image:"))
}
