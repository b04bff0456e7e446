package args_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

func TestLostDefaults(t *testing.T) {
	for _, c := range []struct {
		component   k8s.Component
		flag, value string
	}{
		{k8s.APIServer, "enable-admission-plugins", "AlwaysPullImages"},
		{k8s.APIServer, "authorization-mode", "Webhook"},
		{k8s.ControllerManager, "controllers", "-ttl"},
	} {
		t.Run(c.flag, func(t *testing.T) {
			t.Parallel()
			own := kubeadm(t, config("v1beta3", "", ""), c.component).values(c.flag)
			input := configWith("v1beta3", c.component, "{"+c.flag+": "+c.value+"}")
			assert.Equal(t, []string{c.value}, kubeadm(t, input, c.component).values(c.flag))
			output := fix(t, "kubeadm-defaults", input, "--unsafe-fixes")
			assert.Equal(t, []string{c.value + "," + strings.Join(own, ",")}, kubeadm(t, output, c.component).values(c.flag))
		})
	}
}

func TestWhatFollowsTheField(t *testing.T) {
	t.Parallel()
	input := config("v1beta3", "apiServer: {extraArgs: {service-cluster-ip-range: 172.20.0.0/16}}\netcd: {local: {extraArgs: {data-dir: /srv/etcd}}}", "")
	assert.Len(t, check(t, "kubeadm-defaults", input), 2)
	assert.Equal(t, []string{"172.20.0.0/16"}, kubeadm(t, input, k8s.APIServer).values("service-cluster-ip-range"))
	assert.Contains(t, mendtest.Read(t, kubeadm(t, input, k8s.Kubelet).folder, "config.yaml"), "clusterDNS:\n- 10.96.0.10\n")
	etcd := kubeadm(t, input, k8s.Etcd)
	assert.Equal(t, []string{"/srv/etcd"}, etcd.values("data-dir"))
	assert.False(t, etcd.mounts("/srv/etcd"))
}
