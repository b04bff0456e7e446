package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const liveObject = "../clusterapi/adopt/testdata/live.yaml"

func adoptWith(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = Run(append([]string{"adopt"}, args...), strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

func TestAdoptPrintsOnlyThePatchOnStdout(t *testing.T) {
	live, err := os.ReadFile(liveObject)
	require.NoError(t, err)
	for _, input := range [][]string{{}, {"-"}, {liveObject}} {
		status, stdout, stderr := adoptWith(string(live), append(input, "--manager", "flux")...)
		assert.Equal(t, exitOK, status)
		assert.Regexp(t, `^\[\{"op":"test",.*"manager":"flux".*\}\]\n$`, stdout)
		assert.Contains(t, stderr, "kubectl patch")
	}
}

func TestAdoptRefusesBadInput(t *testing.T) {
	for _, c := range []struct {
		stdin, says string
		args        []string
	}{
		{"", "needs --manager", []string{liveObject}},
		{"", "at most 1", []string{"--manager=a", liveObject, liveObject}},
		{"", "absent.yaml", []string{"--manager=a", "absent.yaml"}},
		{"", "<stdin>: no KubeadmControlPlane", []string{"--manager=a"}},
		{"a: b\n\tc: d\n", "<stdin>:2: not valid YAML", []string{"--manager=a"}},
		{"kind: List\nitems: none\n", "<stdin>:2: expected a list", []string{"--manager=a"}},
	} {
		status, stdout, stderr := adoptWith(c.stdin, c.args...)
		assert.Equal(t, exitTrouble, status, c.says)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, c.says)
	}
}
