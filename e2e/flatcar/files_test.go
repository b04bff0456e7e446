package flatcar_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/e2e/internal/capi"
	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

const filesOn = "rules: {ignition-files: {}}"

func withFile(fields string) string {
	return workerWith("files: [{path: /etc/a, content: a" + fields + "}]")
}

// permissions returns those with which Ignition writes the file.
func permissions(t *testing.T, stream string) fs.FileMode {
	t.Helper()
	info, err := os.Stat(filepath.Join(written(t, stream, worker), "etc/a"))
	require.NoError(t, err)
	return info.Mode().Perm()
}

func TestNoPermissionsMeansNoBootstrapData(t *testing.T) {
	_, err := userData(t, withFile(""), worker)
	require.ErrorContains(t, err, "mode unspecified")
	assert.Equal(t, fs.FileMode(0o644), permissions(t, rig.Fix(t, withFile(""), filesOn)))
}

func TestPermissionsWithoutAZeroAreDecimal(t *testing.T) {
	input := withFile(`, permissions: "644"`)
	assert.Equal(t, fs.FileMode(0o204), permissions(t, input))
	assert.Equal(t, fs.FileMode(0o644), permissions(t, rig.Fix(t, input, filesOn+"\nunsafeFixes: true")))

	meant := withFile(`, permissions: "420"`)
	assert.Equal(t, fs.FileMode(0o644), permissions(t, meant))
	assert.Equal(t, meant, rig.Fix(t, meant, filesOn+"\nunsafeFixes: true"))
}

func TestPermissionsMustBeAString(t *testing.T) {
	input := withFile(", permissions: 0600")
	_, err := capi.NewUpstream(t).Decode(input)
	require.ErrorContains(t, err, "permissions of type string")
	assert.Equal(t, fs.FileMode(0o600), permissions(t, rig.Fix(t, input, filesOn)))
}

func TestAppendIsDropped(t *testing.T) {
	input := withFile(`, permissions: "0644", append: true`)
	assertReported(t, input, "ignition-files/append-replaces")
	root := t.TempDir()
	file := mendtest.Write(t, root, "etc/a", "the image's own line\n")
	require.Zero(t, ignite(t, root, input, worker).Code)
	assert.Equal(t, "a\n", mendtest.Read(t, file))
}

func TestIgnitionFailsOnAFileInUsr(t *testing.T) {
	input := workerWith(`files: [{path: /usr/local/bin/a, content: a, permissions: "0755"}]`)
	assertReported(t, input, "ignition-files/read-only-folder")
	result := ignite(t, t.TempDir(), input, worker)
	assert.NotZero(t, result.Code)
	assert.Contains(t, result.Stdout, "read-only file system")
}

func TestKubeadmRefusesJinja(t *testing.T) {
	const name = "joinConfiguration: {nodeRegistration: {name: '{{ local_hostname }}'}}"
	assertReported(t, workerWith(name), "ignition-files/unexpanded-jinja")
	n := boot(t, workerWith(name), worker)
	assert.NotZero(t, n.Code)
	assert.Contains(t, n.Stderr, `nodeRegistration.name: Invalid value: "{{ local_hostname }}"`)

	substituted := workerWith(name + "\npreKubeadmCommands: [\"sed -i 's/{{ local_hostname }}/node-1/' /etc/kubeadm.yml\"]")
	assert.Zero(t, rig.Kubeadmend(t, substituted, "check", "--fail-on", "warning", "-").Run(t).Code)
	boot(t, substituted, worker).requireBooted(t)
}
