package patches_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
	"github.com/kubeadmend/kubeadmend/internal/patches"
)

// No input is known to give a wrong patch, so the test makes the printer go wrong.
func TestAPatchThatFailsItsReplayIsNotPrinted(t *testing.T) {
	require.Zero(t, mendtest.Run(broken, "patches", "--post-renderers", "-").Status)
	for name, c := range map[string]struct{ right, wrong, reason string }{
		"it gives another result": {`value: "2"`, `value: "3"`, "the result differs from the repair"},
		"it does not apply":       {"/kubeletExtraArgs/0/", "/kubeletExtraArgs/1/", "the patch failed its replay"},
		"it does not parse":       {"op: test", "op: [test", "the patch failed its replay"},
	} {
		t.Run(name, func(t *testing.T) {
			patches.Misprint(t, c.right, c.wrong)
			ran := mendtest.Run(broken, "patches", "--post-renderers", "-")
			assert.Equal(t, 2, ran.Status)
			assert.Empty(t, ran.Stdout)
			assert.Contains(t, ran.Stderr, "no patch can repair KubeadmConfig/prod/md.0")
			assert.Contains(t, ran.Stderr, c.reason)
		})
	}
}
