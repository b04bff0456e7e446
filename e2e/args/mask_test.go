package args_test

import (
	"bytes"
	"fmt"
	"net/netip"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

func maskConfig(podSubnet, arguments string) string {
	var services []string
	for subnet := range strings.SplitSeq(podSubnet, ",") {
		services = append(services, map[bool]string{false: "172.20.0.0/16", true: "fd01::/112"}[strings.Contains(subnet, ":")])
	}
	return config("v1beta3", fmt.Sprintf("networking: {podSubnet: %q, serviceSubnet: %q}\ncontrollerManager: {extraArgs: {%s}}",
		podSubnet, strings.Join(services, ","), arguments), "")
}

var allocatorFlag = regexp.MustCompile(`^--(allocate-node-cidrs|cloud-|cluster-cidr|node-cidr-mask-size|service-cluster-ip-range)`)

// allocate takes a config through kubeadm and the controller manager to a new Node. It returns the sizes of the
// Node's pod ranges, or what the program said that gave up.
func allocate(t *testing.T, server *envtest.Environment, text string) (sizes []int, failure string) {
	t.Helper()
	w := tryKubeadm(t, text, k8s.ControllerManager)
	if w.Code != 0 {
		return nil, "kubeadm: " + w.Stderr
	}
	cluster, err := client.New(server.Config, client.Options{})
	require.NoError(t, err)
	node := &core.Node{ObjectMeta: meta.ObjectMeta{Name: "node"}}
	require.NoError(t, cluster.Create(t.Context(), node))
	defer func() { assert.NoError(t, cluster.Delete(t.Context(), node)) }()

	var log bytes.Buffer
	manager := exec.Command(rig.Program(t, "kube-controller-manager"), "--kubeconfig="+write(t, "kubeconfig", string(server.KubeConfig)),
		"--controllers=node-ipam-controller", "--leader-elect=false", "--secure-port=0")
	for _, argument := range w.arguments {
		if allocatorFlag.MatchString(argument) {
			manager.Args = append(manager.Args, argument)
		}
	}
	manager.Stderr = &log
	require.NoError(t, manager.Start())
	exited := make(chan struct{})
	go func() { _ = manager.Wait(); close(exited) }()
	defer func() { _ = manager.Process.Kill(); <-exited }()
	for deadline := time.After(2 * time.Minute); node.Spec.PodCIDRs == nil; {
		select {
		case <-exited:
			return nil, "controller manager: " + log.String()
		case <-deadline:
			require.FailNow(t, "the controller manager neither exited nor gave the node a range")
		case <-time.After(50 * time.Millisecond):
			require.NoError(t, cluster.Get(t.Context(), client.ObjectKeyFromObject(node), node))
		}
	}
	for _, text := range node.Spec.PodCIDRs {
		sizes = append(sizes, netip.MustParsePrefix(text).Bits())
	}
	return sizes, ""
}

func TestNodeCIDRMask(t *testing.T) {
	t.Parallel()
	server := serve(t)
	for name, c := range map[string]struct {
		podSubnet, arguments, failure string
		sizes                         []int
	}{
		"narrow IPv6":       {"fd00::/112", `node-cidr-mask-size: "120"`, "^kubeadm: .*node subnet with mask 64", []int{120}},
		"narrow IPv4":       {"10.0.0.0/25", `node-cidr-mask-size: "32"`, "^kubeadm: .*node subnet with mask 24", []int{32}},
		"wide IPv6":         {"fd00::/40", `node-cidr-mask-size: "56"`, "^kubeadm: .*difference is greater than 16", []int{56}},
		"dual stack":        {"10.0.0.0/16,fd00::/56", `node-cidr-mask-size: "25"`, "^controller manager: .*not allowed with dual-stack", []int{25, 64}},
		"plain with family": {"10.0.0.0/16", `node-cidr-mask-size: "26", node-cidr-mask-size-ipv4: "26"`, "^controller manager: .*is not allowed if", []int{26}},
		"the other family":  {"10.0.0.0/16", `node-cidr-mask-size-ipv6: "26"`, "^controller manager: .*not allowed for a single-stack IPv4", []int{26}},
	} {
		t.Run(name, func(t *testing.T) {
			input := maskConfig(c.podSubnet, c.arguments)
			_, failure := allocate(t, server, input)
			assert.Regexp(t, "(?s)"+c.failure, failure)
			sizes, failure := allocate(t, server, fix(t, "args-dedupe", input))
			assert.Equal(t, c.sizes, sizes, failure)
		})
	}
	for _, c := range []struct{ podSubnet, mask, failure string }{
		{"10.0.0.0/16", "15", "mask size of cluster CIDR must be less"},
		{"fd00::/56", "73", "too big"},
	} {
		t.Run("no division of "+c.podSubnet, func(t *testing.T) {
			input := maskConfig(c.podSubnet, fmt.Sprintf("node-cidr-mask-size: %q", c.mask))
			assert.Len(t, check(t, "args-dedupe", input), 1)
			_, failure := allocate(t, server, input)
			assert.Regexp(t, "(?s)^controller manager: .*"+c.failure, failure)
		})
	}
	t.Run("a mask that works is left", func(t *testing.T) {
		input := maskConfig("10.0.0.0/16", `node-cidr-mask-size: "26"`)
		assert.Empty(t, check(t, "args-dedupe", input))
		sizes, failure := allocate(t, server, input)
		assert.Equal(t, []int{26}, sizes, failure)
	})
}

// TestMaskBounds asks kubeadm at each edge: we report what it refuses, and rename where it then accepts.
func TestMaskBounds(t *testing.T) {
	for _, c := range []struct{ podSubnet, mask, more string }{
		{"10.0.0.0/24", "26", ""}, {"10.0.0.0/25", "24", ""}, {"10.0.0.0/25", "25", ""},
		{"10.0.0.0/8", "20", ""}, {"10.0.0.0/7", "23", ""}, {"10.0.0.0/7", "24", ""},
		{"fd00::/64", "80", ""}, {"fd00::/65", "81", ""}, {"fd00::/65", "82", ""}, {"fd00::/48", "56", ""}, {"fd00::/47", "56", ""},
		{"10.0.0.0/25", "26", `, allocate-node-cidrs: "false"`}, {"10.0.0.0/25", "26", `, allocate-node-cidrs: "0"`},
		{"10.0.0.0/25", "26", `, cluster-cidr: 10.0.0.0/16`},
	} {
		t.Run(c.podSubnet+" "+c.mask+c.more, func(t *testing.T) {
			t.Parallel()
			refused := func(text string) bool { return tryKubeadm(t, text, k8s.ControllerManager).Code != 0 }
			input := maskConfig(c.podSubnet, fmt.Sprintf("node-cidr-mask-size: %q%s", c.mask, c.more))
			findings := check(t, "args-dedupe", input)
			require.Equal(t, refused(input), len(findings) > 0, findings)
			if len(findings) > 0 {
				family := map[bool]string{false: "-ipv4", true: "-ipv6"}[strings.Contains(c.podSubnet, ":")]
				assert.Equal(t, refused(strings.Replace(input, "mask-size", "mask-size"+family, 1)), findings[0].Fix == "none")
			}
		})
	}
}
