package hosts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
)

// engine is a podman with a store of its own, which also runs under the name docker. It needs no registry and no network.
type engine struct{ dir string }

const containersConf = `[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
runtime = "runc"
tmp_dir = "<dir>/state"
image_copy_tmp_dir = "<dir>"
[network]
network_config_dir = "<dir>/network"
`

const storageConf = `[storage]
driver = "vfs"
graphroot = "<dir>/store"
runroot = "<dir>/run"
`

// As root, podman keeps a cache under /var/lib whatever its settings say, so it gets a private, empty one.
const engineScript = `#!/bin/sh
export CONTAINERS_CONF=<dir>/containers.conf CONTAINERS_STORAGE_CONF=<dir>/storage.conf TMPDIR=<dir>
if [ "$(id -u)" = 0 ]; then
  exec unshare --mount sh -c 'mount -t tmpfs none /var/lib && exec <podman> "$@"' sh "$@"
fi
exec <podman> "$@"
`

// The stand-in for the Go image contains only a shell. The toolchain and its caches are mounted into it.
const standInDockerfile = `FROM scratch
COPY . /
ENV PATH=/toolchain/bin:/bin GOMODCACHE=/modules GOCACHE=/cache GOPROXY=off GOTOOLCHAIN=local
`

func newEngine(t *testing.T) engine {
	t.Helper()
	dir, err := os.MkdirTemp("", "engine") // podman refuses a path as long as t.TempDir's
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	paths := strings.NewReplacer("<dir>", dir, "<podman>", rig.Program(t, "podman"))
	for name, text := range map[string]string{
		"containers.conf": containersConf, "storage.conf": storageConf, "bin/docker": engineScript, "bin/podman": engineScript,
	} {
		write(t, dir, map[string]string{name: paths.Replace(text)})
	}
	e := engine{dir}

	root := write(t, t.TempDir(), map[string]string{"Dockerfile": standInDockerfile, "tmp/.keep": ""})
	libraries := regexp.MustCompile(`/\S+`).FindAllString(host(t, "ldd", "/bin/sh").Output(t), -1)
	host(t, "cp", append([]string{"--parents", "--dereference", "-t", root, "/bin/sh"}, libraries...)...).Output(t)
	e.docker("build", "--network=none", "--tag=go-stand-in", root).Output(t)
	return e
}

func (e engine) docker(args ...string) rig.Command {
	return rig.Command{Path: filepath.Join(e.dir, "bin", "docker"), Args: args}
}

// host returns a command for a real program, which finds this engine on its PATH.
func (e engine) host(t *testing.T, program string, args ...string) rig.Command {
	t.Helper()
	return rig.Command{Path: rig.Program(t, program), Args: args, Env: []string{pathWith(filepath.Join(e.dir, "bin"))}}
}

// makeImage builds the project's Dockerfile, as a user does.
func (e engine) makeImage(t *testing.T, flags string, settings ...string) {
	t.Helper()
	flags += fmt.Sprintf(" --pull=never --network=none --ulimit=nofile=4096:4096 --ulimit=nproc=4096:4096"+
		" --build-arg=GO_IMAGE=localhost/go-stand-in -v %s:/toolchain:ro -v %s:/modules:ro -v %s:/cache",
		goEnv(t, "GOROOT"), goEnv(t, "GOMODCACHE"), goEnv(t, "GOCACHE"))
	e.host(t, "make", append([]string{"-C", rig.Root(), "image", "IMAGE_FLAGS=" + flags}, settings...)...).Output(t)
}
