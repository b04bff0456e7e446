package engine_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnOverrideOfAVariableDecidesWhatItsWorkersGet(t *testing.T) {
	const set, unset = "[{name: extra, value: true}]", "[{name: extra, value: false}]"
	faulty := patch(`enabledIf: "{{ .extra }}", `, "{op: add, path: "+kubeletArgs+"/node-labels, value: node-role.kubernetes.io/a=}")
	for _, c := range []struct{ variables, overrides, severity string }{
		{set, "[]", "error"},
		{set, unset, "warning"},
		{unset, set, "error"},
	} {
		input := strings.NewReplacer(
			"{class: k, ", "{class: k, variables: "+c.variables+", ",
			"{class: w, ", "{class: w, variables: {overrides: "+c.overrides+"}, ",
		).Replace(topology(faulty, "v1.34.3"))
		assert.Equal(t, c.severity, only(t, input+workers(`{v: "2"}`)).Severity, c)
	}
}
