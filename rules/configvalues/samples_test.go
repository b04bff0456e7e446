package configvalues_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/internal/k8s/syntax/samples"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// TestSamples covers networks too. The end-to-end tests give the same samples to the real programs.
func TestSamples(t *testing.T) {
	for _, sample := range samples.All() {
		bad := mendtest.Run(sample.Bad.File(), "check", "--rules", sample.Rule, "--format", "github", "-")
		assert.Equal(t, 1, strings.Count(bad.Stdout, "::error"), "%s: %s\n%s", sample.Subject, sample.Line, bad.Stdout+bad.Stderr)
		good := mendtest.Run(sample.Good.File(), "check", "--rules", sample.Rule, "-")
		assert.Zero(t, good.Status, "%s: %s\n%s", sample.Subject, sample.Line, good.Stdout+good.Stderr)
	}
}
