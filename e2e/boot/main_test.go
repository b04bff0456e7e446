// Package boot_test starts the control planes that the README and the examples show, after their repair. Cluster API's
// code writes kubeadm's config, kubeadm writes the static pods, and their commands run as plain processes.
package boot_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// address is reserved for documentation. kubeadm refuses 127.0.0.1, so this one is added to the loopback interface.
const address = "192.0.2.10"

// isolate runs in new namespaces, where nothing can reach the network or change the machine's /etc and /var/lib.
const isolate = `set -eu
hostname node
ip link set lo up
ip address add ` + address + `/32 dev lo
mount -t tmpfs none /run
mkdir /run/upper /run/work
mount -t overlay none -o lowerdir=/etc,upperdir=/run/upper,workdir=/run/work /etc
mkdir -p /etc/kubernetes
exec "$@"`

// TestMain runs the tests again in private namespaces. Every process that they start ends with those namespaces.
func TestMain(m *testing.M) {
	const marker = "KUBEADMEND_ISOLATED"
	if os.Getenv(marker) != "" {
		os.Exit(m.Run())
	}
	args := []string{"--mount", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", isolate, "sh"}
	cmd := exec.Command("unshare", append(args, os.Args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), marker+"=1"), os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "the tests in private namespaces failed:", err)
		os.Exit(1)
	}
}
