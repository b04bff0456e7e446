package migrate_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// kubeadm runs a kubeadm on a config, without a network and with empty folders where it writes.
func kubeadm(t *testing.T, program, config string, arguments ...string) rig.Command {
	t.Helper()
	const script = `set -e; for d in /var/lib /run; do mount -t tmpfs none $d; done; exec "$@"`
	arguments[len(arguments)-1] += "=" + mendtest.Write(t, t.TempDir(), "kubeadm.yaml", config)
	return rig.Command{
		Path: rig.Program(t, "unshare"), Dir: t.TempDir(),
		Args: append([]string{"--map-root-user", "--mount", "--net", "sh", "-c", script, "sh", rig.Program(t, program)}, arguments...),
	}
}

// nodeFiles returns the static pods, and the kubelet's flags and configuration, that kubeadm init writes.
func nodeFiles(t *testing.T, program, config string) map[string]string {
	t.Helper()
	folder := t.TempDir()
	for _, phase := range []string{"control-plane all", "etcd local", "kubelet-start"} {
		command := kubeadm(t, program, config, strings.Fields("init phase "+phase+" --dry-run --config")...)
		command.Env = []string{"KUBEADM_INIT_DRYRUN_DIR=" + folder}
		command.Output(t)
	}
	files := map[string]string{}
	for _, name := range []string{"kube-apiserver.yaml", "kube-controller-manager.yaml", "kube-scheduler.yaml", "etcd.yaml", "kubeadm-flags.env", "config.yaml"} {
		files[name] = strings.ReplaceAll(mendtest.Read(t, folder, name), folder, "")
	}
	return files
}

func TestKubeadmWritesTheSameFiles(t *testing.T) {
	eachCase(t, "kubeadm-file", func(t *testing.T, m migration) {
		require.Equal(t, []string{"kubeadm.yaml", "join.yaml"}, m.changed)
		before := nodeFiles(t, "kubeadm", mendtest.Read(t, m.before, "kubeadm.yaml"))
		assert.Contains(t, before["kubeadm-flags.env"], "--max-pods=50")
		assert.Contains(t, before["etcd.yaml"], "--snapshot-count=5000")
		assert.Equal(t, before, nodeFiles(t, "kubeadm", mendtest.Read(t, m.after, "kubeadm.yaml")))
	})
}

// upstreamMigration returns what kubeadm config migrate makes of a config, without the token that it invents.
func upstreamMigration(t *testing.T, config string) string {
	t.Helper()
	output := kubeadm(t, "kubeadm", config, "config", "migrate", "--old-config").Output(t)
	return regexp.MustCompile(`(?m)^  token: .*\n`).ReplaceAllString(output, "")
}

var healthCheck = regexp.MustCompile(`(?m)^  controlPlaneComponentHealthCheck: (\w+)`)

// TestKubeadmReadsTheSameSettings compares every field after defaulting, the order of arguments included. kubeadm config
// migrate loses the control plane's timeout of a v1beta4 file, so that one is compared as it is written.
func TestKubeadmReadsTheSameSettings(t *testing.T) {
	eachCase(t, "kubeadm-[ft]*", func(t *testing.T, m migration) {
		require.NotEmpty(t, m.changed)
		for _, name := range m.changed {
			// Without a network, kubeadm finds no address of its own.
			address := func(config string) string {
				const head, endpoint = "kind: InitConfiguration\n", "localAPIEndpoint: {advertiseAddress: 192.0.2.1}\n"
				switch {
				case strings.Contains(config, "localAPIEndpoint") || strings.Contains(config, "JoinConfiguration"):
					return config
				case strings.Contains(config, head):
					return strings.Replace(config, head, head+endpoint, 1)
				}
				return config + "---\n" + strings.SplitAfter(config, "\n")[0] + head + endpoint
			}
			after := address(mendtest.Read(t, m.after, name))
			kubeadm(t, "kubeadm", after, "config", "validate", "--config").Output(t)
			want := upstreamMigration(t, address(mendtest.Read(t, m.before, name)))
			assert.Equal(t, healthCheck.ReplaceAllString(want, ""), healthCheck.ReplaceAllString(upstreamMigration(t, after), ""), name)

			timeout := func(config string) time.Duration {
				match := append(healthCheck.FindStringSubmatch(config), "", "4m")
				duration, err := time.ParseDuration(match[1])
				require.NoError(t, err)
				return duration
			}
			assert.Equal(t, timeout(want), timeout(after), name)
		}
	})
}
