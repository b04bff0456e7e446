package input

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func writeEdited(path string) error {
	file := &File{Name: "a.yaml", Path: path, Data: []byte("a: 1\n"), pieces: []piece{{end: 5, edited: make([]byte, 1<<20)}}}
	_, err := (&Set{Files: []*File{file}}).Write()
	return err
}

// TestAWriteThatFailsLeavesTheFileWhole runs itself again under a limit on file size, which fails a write halfway
// as a full disk does, also for root.
func TestAWriteThatFailsLeavesTheFileWhole(t *testing.T) {
	if path := os.Getenv("FILE_TO_WRITE"); path != "" {
		assert.ErrorContains(t, writeEdited(path), "a.yaml was not changed, because it could not be written")
		return
	}
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no ulimit")
	}
	folder := t.TempDir()
	path := filepath.Join(folder, "a.yaml")
	require.NoError(t, os.WriteFile(path, []byte("a: 1\n"), 0o644))
	child := exec.Command("sh", "-c", `ulimit -f 64 && trap "" XFSZ && exec "$0" -test.run "$1"`, os.Args[0], t.Name())
	child.Env = append(os.Environ(), "FILE_TO_WRITE="+path)
	output, err := child.CombinedOutput()
	require.NoError(t, err, string(output))

	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "a: 1\n", string(content))
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, left, 1, "no temporary file stays")
}

func TestOnlyARegularFileIsReplaced(t *testing.T) {
	assert.ErrorContains(t, writeEdited(t.TempDir()), "not a regular file")
}
