// Package migrate_test proves kubeadmend migrate with real kubeadm and kustomize, and with Cluster API's own code.
package migrate_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// migration is a directory before and after kubeadmend migrate.
type migration struct {
	before, after string
	// changed has the relative paths of the files that differ.
	changed []string
}

// eachCase migrates the cases in internal/migrate/testdata whose names match a pattern.
func eachCase(t *testing.T, pattern string, check func(*testing.T, migration)) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(rig.Root(), "internal", "migrate", "testdata", pattern+".txtar"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			m := migration{before: t.TempDir(), after: t.TempDir()}
			for _, file := range archive.Files {
				mendtest.Write(t, m.before, file.Name, string(file.Data))
				mendtest.Write(t, m.after, file.Name, string(file.Data))
			}
			line, _, _ := strings.Cut(string(archive.Comment), "\n")
			command := rig.Kubeadmend(t, "", append(strings.Fields(line), "--exit-zero")...)
			command.Dir = m.after
			command.Output(t)
			for _, file := range archive.Files {
				if mendtest.Read(t, m.after, file.Name) != string(file.Data) {
					m.changed = append(m.changed, file.Name)
				}
			}
			check(t, m)
		})
	}
}
