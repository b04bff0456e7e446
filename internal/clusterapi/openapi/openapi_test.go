package openapi_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/kube-openapi/pkg/validation/spec"
	kyaml "sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// strategies returns how each field of each kind merges, by its path.
func strategies(t *testing.T, definitions spec.Definitions) map[string]string {
	found := map[string]string{}
	var walk func(path string, s spec.Schema, within []string)
	walk = func(path string, s spec.Schema, within []string) {
		if strategy, keys := (&kyaml.ResourceSchema{Schema: &s}).PatchStrategyAndKeyList(); strategy != "" {
			found[path] = fmt.Sprint(strategy, keys)
		}
		if name := strings.TrimPrefix(s.Ref.String(), "#/definitions/"); name != "" && !slices.Contains(within, name) {
			target, defined := definitions[name]
			require.True(t, defined, name)
			walk(path, target, append(within, name))
		}
		for name, property := range s.Properties {
			walk(path+"."+name, property, within)
		}
		if s.Items != nil && s.Items.Schema != nil {
			walk(path+"[]", *s.Items.Schema, within)
		}
		if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
			walk(path+".*", *s.AdditionalProperties.Schema, within)
		}
	}
	for _, definition := range definitions {
		if kinds, isKind := definition.Extensions["x-kubernetes-group-version-kind"]; isKind {
			walk(fmt.Sprint(kinds), definition, nil)
		}
	}
	return found
}

func TestEveryBuiltInStrategyStaysAndOnlyArgumentListsAreAdded(t *testing.T) {
	ran := mendtest.Run("", "openapi")
	require.Zero(t, ran.Status, ran.Stderr)
	assert.Equal(t, ran, mendtest.Run("", "openapi"), "the output is stable")
	var printed spec.Swagger
	require.NoError(t, json.Unmarshal([]byte(ran.Stdout), &printed))

	ours, builtIn := strategies(t, printed.Definitions), strategies(t, kyaml.Schema().Definitions)
	require.Greater(t, len(builtIn), 100)
	added := maps.Clone(ours)
	for path, strategy := range builtIn {
		assert.Equal(t, strategy, ours[path], path)
		delete(added, path)
	}
	assert.Len(t, added, 4*6)
	for path, strategy := range added {
		assert.Regexp(t, `kind:Kubeadm\w+ version:v1beta2.*[eE]xtraArgs$`, path)
		assert.Equal(t, "merge[name]", strategy)
	}
}
