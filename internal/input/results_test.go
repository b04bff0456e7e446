package input

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestAResultReadsBackAsItWas(t *testing.T) {
	everyCharacter := "\u2028\u2029\ufeff\ufffe\uffff\U0001F642\U0010FFFF"
	for r := range rune(0x300) {
		everyCharacter += string(r)
	}
	for _, text := range []string{"null", "7", "a: b # c\n- d", " a ", everyCharacter} {
		results := framework.Results{
			{Message: text, Severity: framework.Info},
			{
				Message: text, Severity: framework.Error, Field: &framework.Field{Path: text}, File: &framework.File{Path: text, Index: 3},
				Tags: map[string]string{"rule": text, "code": text},
				ResourceRef: &yaml.ResourceIdentifier{
					TypeMeta: yaml.TypeMeta{APIVersion: "a" + text, Kind: "b" + text}, NameMeta: yaml.NameMeta{Name: "c" + text, Namespace: "d" + text},
				},
			},
		}
		var read framework.Results
		require.NoError(t, yaml.Unmarshal(appendResult(appendResult(nil, results[0]), results[1]), &read))
		assert.Equal(t, results, read)
	}
}
