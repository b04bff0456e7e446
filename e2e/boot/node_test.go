package boot_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// patience is how long a busy machine may take to start a component.
const patience = 5 * time.Minute

// node is a control plane node without a kubelet.
type node struct {
	t      *testing.T
	logs   string
	exited chan string // the names of the components that have ended
}

// boot starts a control plane from a kubeadm config, and returns why it did not become healthy, or nil.
// The components run until the test ends.
func boot(t *testing.T, config string) error {
	t.Helper()
	for _, dir := range []string{"/etc/kubernetes", "/var/lib"} {
		rig.Command{Path: rig.Program(t, "mount"), Args: []string{"-t", "tmpfs", "none", dir}}.Output(t)
	}
	file := mendtest.Write(t, t.TempDir(), "kubeadm.yaml", config)
	for _, phase := range [][2]string{{"certs", "all"}, {"kubeconfig", "all"}, {"etcd", "local"}, {"control-plane", "all"}} {
		rig.Command{Path: rig.Program(t, "kubeadm"), Args: []string{"init", "phase", phase[0], phase[1], "--config", file}}.Output(t)
	}

	n := node{t: t, logs: t.TempDir(), exited: make(chan string, 4)}
	for _, component := range [][2]string{ // each with a path that the API server answers only once the component works
		{"etcd", ""},
		{"kube-apiserver", "/readyz"},
		{"kube-controller-manager", "/api/v1/namespaces/default/serviceaccounts/default"},
		{"kube-scheduler", "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler"},
	} {
		n.start(component[0])
		if component[1] == "" {
			continue
		}
		if err := n.await(component[0], component[1]); err != nil {
			return err
		}
	}
	return nil
}

// start runs the command of a static pod.
func (n node) start(name string) {
	var pod corev1.Pod
	require.NoError(n.t, yaml.Unmarshal([]byte(mendtest.Read(n.t, "/etc/kubernetes/manifests", name+".yaml")), &pod))
	command := pod.Spec.Containers[0].Command
	if name == "etcd" { // Debian and conda-forge have etcd 3.4, which does not know these two of kubeadm's default flags
		command = slices.DeleteFunc(command, func(arg string) bool {
			return strings.HasPrefix(arg, "--feature-gates=") || strings.HasPrefix(arg, "--watch-progress-notify-interval=")
		})
	}
	log, err := os.Create(filepath.Join(n.logs, name))
	require.NoError(n.t, err)
	cmd := exec.CommandContext(n.t.Context(), rig.Program(n.t, command[0]), command[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(n.t, cmd.Start())
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // any exit is a failure, and the log says why
		n.exited <- name
		close(done)
	}()
	n.t.Cleanup(func() {
		<-done
		require.NoError(n.t, log.Close())
	})
}

// await waits until the API server answers a path.
func (n node) await(name, path string) error {
	get := rig.Command{Path: rig.Program(n.t, "kubectl"), Args: []string{
		"--kubeconfig=/etc/kubernetes/super-admin.conf", "--cache-dir=/run/cache", "--request-timeout=10s", "get", "--raw", path,
	}}
	for deadline := time.After(patience); get.Run(n.t).Code != 0; {
		select {
		case name := <-n.exited:
			return fmt.Errorf("%s exited:\n%s", name, n.logEnd(name))
		case <-deadline:
			return fmt.Errorf("%s did not become healthy:\n%s", name, n.logEnd(name))
		case <-time.After(time.Second):
		}
	}
	return nil
}

func (n node) logEnd(name string) string {
	log := mendtest.Read(n.t, n.logs, name)
	return log[max(0, len(log)-2000):]
}
