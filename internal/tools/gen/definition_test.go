package main

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/fn"
)

func TestPublishedSchemasAgreeWithTheFunction(t *testing.T) {
	text, err := os.ReadFile("../../../fn/definition.yaml")
	require.NoError(t, err)
	defined, err := framework.SchemaFromFunctionDefinition(resid.NewGvk("kubeadmend.dev", "v1", fn.Kind), string(text))
	require.NoError(t, err)
	forEditors := &spec.Schema{}
	require.NoError(t, json.Unmarshal(fn.Schema(), forEditors))

	for body, valid := range map[string]bool{
		"":                                      true,
		"{rules: }":                             true,
		"{rules: {args-dedupe: }}":              true,
		"{rules: {node-labels: }}":              true,
		"{mode: check}":                         true,
		"{kubernetesVersion: v1.35}":            true,
		"{mode: chek}":                          false,
		"{kubernetesVersion: latest}":           false,
		"{rules: {args-dedup: }}":               false,
		"{rules: [args-dedupe]}":                false,
		"{rules: {args-dedupe: {keep: first}}}": true,
		"{rules: {args-dedupe: {keep: both}}}":  false,
		"{rules: {node-labels: {keep: last}}}":  false,
	} {
		config := yaml.MustParse("apiVersion: kubeadmend.dev/v1\nkind: Mend\nspec: " + body)
		_, err := fn.ParseConfig(config)
		assert.Equal(t, valid, err == nil, "the function on %s: %v", body, err)
		data, err := config.Map()
		require.NoError(t, err)
		for name, schema := range map[string]*spec.Schema{"definition.yaml": defined, "schema.json": forEditors} {
			err := validate.AgainstSchema(schema, data, strfmt.Default)
			assert.Equal(t, valid, err == nil, "%s on %s: %v", name, body, err)
		}
	}
}
