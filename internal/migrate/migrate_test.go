package migrate_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

var update = flag.Bool("update", false, "rewrite the expected results")

// TestCases runs each file in testdata. Its first line is the command and its second says why the result is right. The
// parts "diff" and "report" are what the command prints with --diff, and the others are its input.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		path, err := filepath.Abs(path)
		require.NoError(t, err)
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			line, _, _ := strings.Cut(string(archive.Comment), "\n")
			command, want := strings.Fields(line), string(txtar.Format(archive))
			files := slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "diff" || f.Name == "report" })

			write(t, files, "\n")
			preview := mendtest.Run("", append(command, "--diff")...)
			assert.Equal(t, 1, preview.Status, preview.Stderr)
			archive.Files = append(slices.Clip(files), txtar.File{Name: "diff", Data: []byte(preview.Stdout)}, txtar.File{Name: "report", Data: []byte(preview.Stderr)})
			if *update {
				want = string(txtar.Format(archive))
				require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
			}
			assert.Equal(t, want, string(txtar.Format(archive)))
			assert.Equal(t, files, read(t, files), "--diff changes nothing")

			ran := mendtest.Run("", command...)
			assert.Equal(t, strings.Contains(ran.Stdout, "not-converted"), ran.Status == 1)
			migrated := read(t, files)
			for i, file := range files {
				assert.Equal(t, strings.Contains(preview.Stdout, "+++ b/"+file.Name), string(file.Data) != string(migrated[i].Data), file.Name)
				assert.ElementsMatch(t, comments(file), comments(migrated[i]), "the comments of %s", file.Name)
			}
			assert.Empty(t, mendtest.Run("", append(command, "--diff")...).Stdout, "a second run changes nothing")

			write(t, files, "\r\n")
			mendtest.Run("", command...)
			for i, file := range read(t, files) {
				assert.Equal(t, strings.ReplaceAll(string(migrated[i].Data), "\n", "\r\n"), string(file.Data), "%s with CRLF", file.Name)
			}
		})
	}
}

// write makes a new directory with the files the working directory.
func write(t *testing.T, files []txtar.File, lineEnd string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, file := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(file.Name), 0o755))
		require.NoError(t, os.WriteFile(file.Name, []byte(strings.ReplaceAll(string(file.Data), "\n", lineEnd)), 0o644))
	}
}

func read(t *testing.T, files []txtar.File) []txtar.File {
	t.Helper()
	var now []txtar.File
	for _, file := range files {
		now = append(now, txtar.File{Name: file.Name, Data: []byte(mendtest.Read(t, ".", file.Name))})
	}
	return now
}

func comments(file txtar.File) []string {
	var all []string
	for line := range strings.Lines(string(file.Data)) {
		if _, comment, found := strings.Cut(line, "# "); found {
			all = append(all, comment)
		}
	}
	return all
}
