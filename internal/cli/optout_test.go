package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

func TestAnOptOutCommentCoversItsDocumentWhereverItStands(t *testing.T) {
	const comment, named = "# kubeadmend:ignore ssa-safe-list\n", "metadata: {name: a}\n" + unquoted
	for _, input := range []string{comment + named, comment + "\n" + named, named + comment, named + "\n" + comment, "---\n" + comment + "\n" + named} {
		assert.Contains(t, mendtest.Run(input, "check", "-").Stdout, "No findings; 1 opted out.\n", input)
		assert.Contains(t, mendtest.Run(input+"---\n"+named, "check", "-").Stdout, "1 fixable, 0 held back, 0 left; 1 opted out.", input)
	}
}

func TestAMisspeltOptOutIsNamed(t *testing.T) {
	for input, says := range map[string]string{
		"# kubeadmend:ignore ssa-safelist\n":                                            `names "ssa-safelist", which is not a rule`,
		"metadata: {annotations: {kubeadmend.dev/ignore: args-dedupe ssa-safe-list}}\n": "separated by commas",
	} {
		assert.Contains(t, mendtest.Run(input+unquoted, "check", "-").Stderr, says)
	}
	assert.Empty(t, mendtest.Run("# kubeadmend:ignore node-labels, input\n"+unquoted, "check", "--rules=ssa-safe-list", "-").Stderr)
}
