package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

const renderClass = `apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: base}
spec:
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: plane}
    machineInfrastructure:
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachineTemplate, name: machine}
  workers:
    machinePools:
    - class: spot
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: worker}
  variables:
  - {name: greeting, required: true, schema: {openAPIV3Schema: {type: string}}}
  patches:
  - name: greet
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands/-
        valueFrom: {template: "echo {{ .greeting }} {{ .builtin.controlPlane.name }}"}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: plane}
spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: ["on"], ntp: {enabled: yes}}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: worker}
spec: {template: {spec: {verbosity: 2}}}
`

const renderCluster = `---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: shop}
spec:
  topology:
    class: base
    version: ${KUBERNETES_VERSION}
    controlPlane: {replicas: 3}
    variables: [{name: greeting, value: hello}]
    workers: {machinePools: [{class: spot, name: cheap}]}
`

const renderedShop = `apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: shop
spec:
  kubeadmConfigSpec:
    preKubeadmCommands:
    - "on"
    - echo hello shop-${random}
    ntp:
      enabled: true
  replicas: 3
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: DockerMachineTemplate
      name: shop-${random}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  name: shop-cheap
spec:
  verbosity: 2
`

func TestRenderPrintsWhatAClusterGets(t *testing.T) {
	input := renderClass + renderCluster
	list := "---\napiVersion: v1\nkind: List\nitems:\n-" + mendtest.Indent(strings.TrimPrefix(renderCluster, "---\n"), "  ")[1:]
	for _, spelling := range []string{input, "\uFEFF" + strings.ReplaceAll(input, "\n", "\r\n"), renderClass + list} {
		assert.Equal(t, mendtest.Output{Stdout: renderedShop}, mendtest.Run(spelling, "render", "-"))
	}
	two := input + strings.ReplaceAll(renderCluster, "shop", "blog")
	assert.Equal(t, strings.ReplaceAll(renderedShop, "shop", "blog")+"---\n"+renderedShop, mendtest.Run(two, "render", "-").Stdout)
	assert.Equal(t, renderedShop, mendtest.Run(two, "render", "--cluster", "shop", "-").Stdout)
	assert.Equal(t, 2, mendtest.Run(two, "render", "--cluster", "wiki", "-").Status)
}

func TestRenderSaysWhatGoesWrongAndWhere(t *testing.T) {
	for _, c := range []struct {
		old, new, says string
		status         int
	}{
		{`["on"]`, "[]", `<stdin>:23: The patch "greet" fails for Cluster "shop"`, 1},
		{"op: add", "op: move", `<stdin>:22: The operation is "move", so Cluster API refuses the ClusterClass`, 1},
		{"value: hello", "value: 1", `<stdin>:44: The variable "greeting" is a number`, 1},
		{"echo {{", "{{ range 1000000000 }}{{ end }}{{", "<stdin>:24: kubeadmend does not evaluate", 2},
		{"class: base", "class: other", `<stdin>:40: The ClusterClass "other" is not in the input`, 2},
		{"metadata: {name: plane}", "metadata: {name: other}", `<stdin>:6: The KubeadmControlPlaneTemplate "plane" is not in the input`, 2},
		{"  patches:\n", "  patches:\n  - {name: outside, external: {generateExtension: a.b}}\n", "calls a runtime extension", 0},
		{"kind: Cluster\n", "kind: Other\n", "nothing to render", 0},
	} {
		ran := mendtest.Run(strings.Replace(renderClass+renderCluster, c.old, c.new, 1), "render", "-")
		assert.Contains(t, ran.Stderr, c.says)
		assert.Equal(t, c.status, ran.Status, c.says)
	}
}

func TestRenderGoesOnAfterAClusterThatFails(t *testing.T) {
	broken := strings.NewReplacer("shop", "blog", "hello", "1").Replace(renderCluster)
	ran := mendtest.Run(renderClass+broken+renderCluster, "render", "-")
	assert.Equal(t, renderedShop, ran.Stdout)
	assert.Equal(t, 1, ran.Status)
}

func TestRenderBuildsOverlays(t *testing.T) {
	dir, version := t.TempDir(), strings.NewReplacer("${KUBERNETES_VERSION}", "v1.34.1")
	base := version.Replace(renderedShop)
	t.Chdir(dir)
	mendtest.Write(t, dir, "classes/base.yaml", renderClass)
	mendtest.Write(t, dir, "base/cluster.yaml", version.Replace(renderCluster))
	mendtest.Write(t, dir, "base/kustomization.yaml", "resources: [cluster.yaml]\n")
	overlay := func(greeting string) {
		mendtest.Write(t, dir, "prod/kustomization.yaml", "resources: [../base]\npatches: [{path: greeting.yaml, target: {kind: Cluster}}]\n")
		mendtest.Write(t, dir, "prod/greeting.yaml", "- op: replace\n  path: /spec/topology/variables/0/value\n  value: "+greeting+"\n")
	}
	overlay("welcome")
	want := mendtest.Output{Stdout: strings.Replace(base, "hello", "welcome", 1)}
	assert.Equal(t, want, mendtest.Run("", "render"))
	assert.Equal(t, want, mendtest.Run("", "render", "prod", "classes"))
	assert.Equal(t, base, mendtest.Run("", "render", "base", "classes").Stdout)

	overlay("1")
	assert.Contains(t, mendtest.Run("", "render").Stderr, "greeting.yaml:3: The variable")

	mendtest.Write(t, dir, "prod/kustomization.yaml", "resources: [../base, absent.yaml]\n")
	ran := mendtest.Run("", "render")
	assert.Contains(t, ran.Stderr, "prod was not built")
	assert.Equal(t, base, ran.Stdout)

	mendtest.Write(t, dir, "prod/kustomization.yaml", "resources: [../base]\n")
	mendtest.Write(t, dir, "base/kustomization.yaml", "resources: [cluster.yaml, ../prod]\n")
	require.Equal(t, 2, mendtest.Run("", "render").Status, "a cycle")
}
