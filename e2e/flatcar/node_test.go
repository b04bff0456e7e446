package flatcar_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// ignite runs the stage of Ignition that writes files, on a root with a read-only /usr like Flatcar's.
// Ignition gets private mount and network namespaces, since it keeps state in /run.
func ignite(t *testing.T, root, stream string, r role) rig.Result {
	t.Helper()
	data, err := userData(t, stream, r)
	require.NoError(t, err)
	mendtest.Write(t, root, "etc/passwd", "root:x:0:0::/root:/bin/bash\n")
	mendtest.Write(t, root, "etc/group", "root:x:0:\n")
	const mounts = `mount -t tmpfs none /run && mkdir -p "$0/usr" && mount -t tmpfs -o ro none "$0/usr" && exec "$@"`
	return rig.Command{
		Path: rig.Program(t, "unshare"),
		Args: []string{
			"--map-root-user", "--mount", "--net", "sh", "-c", mounts, root,
			rig.Program(t, "ignition"), "-oem", "file", "-stage", "files", "-root", root, "-log-to-stdout",
		},
		Env: []string{"IGNITION_CONFIG_FILE=" + mendtest.Write(t, t.TempDir(), "config.ign", string(data))},
	}.Run(t)
}

// written returns a new root with the files that Ignition wrote.
func written(t *testing.T, stream string, r role) string {
	t.Helper()
	root := t.TempDir()
	result := ignite(t, root, stream, r)
	require.Zero(t, result.Code, result.Stdout+result.Stderr)
	return root
}

// node is what a boot left behind.
type node struct {
	rig.Result
	root string
}

// boot has Ignition write the files into a scratch root, and runs the bootstrap script there, with no network.
func boot(t *testing.T, stream string, r role) node {
	t.Helper()
	root := written(t, stream, r)
	rig.Program(t, "envsubst")
	return node{root: root, Result: rig.Command{
		Path: rig.Program(t, "unshare"),
		Args: []string{"--map-root-user", "--mount", "--net", "sh", "testdata/boot.sh", root, rig.Program(t, "kubeadm"), string(r)},
	}.Run(t)}
}

// file returns a file of the node, or "" if there is none.
func (n node) file(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(n.root, path))
	if !os.IsNotExist(err) {
		require.NoError(t, err)
	}
	return string(content)
}

// config returns the config that kubeadm was started on, or "" if it never ran.
func (n node) config(t *testing.T) string {
	t.Helper()
	return n.file(t, "given.yml")
}

func (n node) requireBooted(t *testing.T) {
	t.Helper()
	require.Zero(t, n.Code, n.Stderr)
	require.NotEmpty(t, n.config(t))
}
