package rollout_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/kubeadmend/kubeadmend/e2e/internal/oracle"
	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// TestCreateWebhooks requires that setting-conflicts reports exactly those of its cases that Cluster API refuses to create.
func TestCreateWebhooks(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile(filepath.Join(rig.Root(), "rules", "settingconflicts", "testdata", "webhooks.txtar"))
	require.NoError(t, err)
	require.Equal(t, "in.yaml", archive.Files[0].Name)
	for text := range strings.SplitSeq(string(archive.Files[0].Data), "---\n") {
		documents, err := oracle.Parse(text)
		require.NoError(t, err)
		require.Len(t, documents, 1)
		document := slices.Collect(maps.Values(documents))[0]
		t.Run(document.GetName(), func(t *testing.T) {
			_, err := oracle.Stored(document)
			findings := 0
			if strings.HasPrefix(document.GetName(), "accepted") {
				require.NoError(t, err)
			} else {
				require.ErrorAs(t, err, new(*oracle.RefusedError))
				t.Log(err)
				findings = 1
			}
			report := mendtest.Run(text, "check", "--rules", "setting-conflicts", "--format", "github", "-").Stdout
			assert.Equal(t, findings, strings.Count(report, "::error"), report)
		})
	}
}
