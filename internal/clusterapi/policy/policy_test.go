package policy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// What the policy does is proven on an API server, in e2e/ssa.

func TestResources(t *testing.T) {
	for _, version := range []string{"v1beta1", "v1"} {
		resources := Resources(version)
		require.Len(t, resources, 2)
		policy, binding := yaml.NewRNode(resources[0]), yaml.NewRNode(resources[1])
		for kind, resource := range map[string]*yaml.RNode{"MutatingAdmissionPolicy": policy, "MutatingAdmissionPolicyBinding": binding} {
			assert.Equal(t, yaml.MappingNode, resource.YNode().Kind)
			assert.Equal(t, kind, resource.GetKind())
			assert.Equal(t, "admissionregistration.k8s.io/"+version, resource.GetApiVersion())
			assert.Equal(t, "ssa-safe-list", resource.GetAnnotations()["kubeadmend.dev/added-by"])
		}
		bound, err := binding.GetString("spec.policyName")
		require.NoError(t, err)
		assert.Equal(t, policy.GetName(), bound)
		assert.Equal(t, 6, strings.Count(policy.MustString(), `Args":`), "one path for each list")
		assert.NotContains(t, policy.MustString(), "$", "Flux and clusterctl would substitute it")
	}
}

func TestResourcesAreFresh(t *testing.T) {
	Resources("v1")[0].Content = nil
	assert.NotEmpty(t, Resources("v1")[0].Content)
}
