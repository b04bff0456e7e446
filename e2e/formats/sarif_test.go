// Package formats_test validates the SARIF output against the official schema, and runs the example for CI.
package formats_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xeipuuv/gojsonschema"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// officialSchema returns the OASIS schema, which go-sarif carries as a string in its source. That library's Validate
// would check what it writes back, with defaults added and unknown fields gone, and not our bytes.
func officialSchema(t *testing.T) *gojsonschema.Schema {
	module := rig.Command{Path: rig.Program(t, "go"), Args: []string{"list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"}}
	code := mendtest.Read(t, filepath.Join(strings.TrimSpace(module.Output(t)), "schema.go"))
	text := code[strings.Index(code, "`")+1 : strings.LastIndex(code, "`")]
	require.Contains(t, text, "/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json")
	schema, err := gojsonschema.NewSchema(gojsonschema.NewStringLoader(text))
	require.NoError(t, err)
	return schema
}

func TestSARIFIsValid(t *testing.T) {
	schema := officialSchema(t)
	faults := func(log string) []gojsonschema.ResultError {
		result, err := schema.Validate(gojsonschema.NewStringLoader(log))
		require.NoError(t, err, log)
		return result.Errors()
	}
	folder := t.TempDir()
	for _, c := range mendtest.Cases(t, filepath.Join(rig.Root(), "rules")) {
		mendtest.Write(t, folder, c.Name+" 100%::é\n#?.yaml", c.Input)
	}
	mendtest.Write(t, folder, "template.yaml", "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n{{- range .Values.nodes }}\n- role: worker\n")

	checked := mendtest.Run("", "check", "--format", "sarif", folder).Stdout
	assert.Empty(t, faults(checked))
	assert.NotEmpty(t, faults(strings.Replace(checked, `"startLine"`, `"line"`, 1)), "the schema can fail")
	log, err := sarif.FromString(checked)
	require.NoError(t, err)
	assert.Greater(t, len(log.Runs[0].Results), 50)

	policy := rig.Config(t, "rules: {ssa-safe-list: {admissionPolicy: v1}}")
	inside := rig.Kubeadmend(t, "", "fix", "--format", "sarif")
	inside.Dir = folder
	for name, log := range map[string]string{
		"fixed, by relative paths": inside.Run(t).Stdout,
		"only a note":              mendtest.Run("", "check", "--format", "sarif", os.DevNull).Stdout,
		"no file, on stderr":       mendtest.Run("", "fix", "--format", "sarif", "--config", policy, "-").Stderr,
	} {
		assert.Empty(t, faults(log), name)
		assert.Equal(t, strings.Count(log, `"ruleId"`), strings.Count(log, `"uri"`), "%s: GitHub needs a location in every result", name)
	}
}
