// Package mendtest runs the command inside a test, and checks the invariants that apply to every rule and input.
package mendtest

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/cli"
)

// Output is the result of running the command.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Run runs the command.
func Run(stdin string, args ...string) Output {
	var stdout, stderr bytes.Buffer
	status := cli.Run(args, strings.NewReader(stdin), &stdout, &stderr)
	return Output{stdout.String(), stderr.String(), status}
}

// Config returns a Mend with that spec.
func Config(spec string) string {
	return "apiVersion: kubeadmend.dev/v1\nkind: Mend\nmetadata:\n  name: mend\nspec:\n" + Indent(spec, "  ")
}

// Indent puts a prefix before each line that is not empty, and ends the last line.
func Indent(text, prefix string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(prefix)
		}
		out.WriteString(strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// Write writes a file, creating its parent directories, and returns its path.
func Write(t testing.TB, folder, name, content string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Read returns the content of a file. It joins its arguments into the path.
func Read(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(content)
}
