package yamltest

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/mendtest/outside"
)

// Corpus returns the real YAML files that may lie beside the checkout. It skips the test if there are none.
func Corpus(t *testing.T) [][]byte {
	t.Helper()
	root := outside.Path(t, "corpus")
	var files [][]byte
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" && filepath.Ext(path) != ".yml" {
			return err
		}
		text, err := os.ReadFile(path)
		files = append(files, text)
		return err
	}))
	require.NotEmpty(t, files)
	return files
}
