package locate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// templateOfClass returns the config of a worker template in a class with these patches, which a Cluster of 1.34 uses.
func templateOfClass(t *testing.T, patches string) *locate.Config {
	t.Helper()
	index, source := locate.NewIndex(k8s.Version{}), locate.Source{File: "a.yaml"}
	var resource *tree.Node
	for _, text := range []string{
		"{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: c}, spec: {topology: {classRef: {name: k}, version: v1.34.3}}}",
		"{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: k}, spec: {patches: [" + patches + "], " +
			"workers: {machineDeployments: [{bootstrap: {templateRef: {kind: KubeadmConfigTemplate, name: w}}}]}}}",
		"{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, metadata: {name: w}, spec: {template: {spec: {verbosity: 2}}}}",
	} {
		resource = tree.New(yaml.MustParse(text).YNode()).Root()
		index.Add(resource, source)
	}
	configs := locate.Locate(resource, source, index).Configs
	require.Len(t, configs, 1)
	return configs[0]
}

func TestATemplateHasTheVersionOfItsTopology(t *testing.T) {
	assert.Equal(t, 34, templateOfClass(t, "").OwnVersion.Minor)
}

func TestATemplateIsPartialIfAPatchMayReachIt(t *testing.T) {
	for patches, partial := range map[string]bool{
		"": false,
		"{definitions: [{selector: {kind: DevMachineTemplate}}]}":    false,
		"{definitions: [{selector: {kind: KubeadmConfigTemplate}}]}": true,
		"{external: {generatePatchesExtension: far}}":                true,
	} {
		assert.Equal(t, partial, templateOfClass(t, patches).Partial, patches)
	}
}
