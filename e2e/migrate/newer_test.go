//go:build kubeadm137

package migrate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// The tests of this file need kubeadm-1.37 on PATH, which build-kubeadm makes.

const newerKubeadm = "kubeadm-1.37"

// TestNewerKubeadmReadsTheResult also proves the order of arguments, which this kubeadm keeps and 1.34.3 sorts.
func TestNewerKubeadmReadsTheResult(t *testing.T) {
	eachCase(t, "kubeadm-file", func(t *testing.T, m migration) {
		upgraded := func(config string) string { return strings.ReplaceAll(config, "v1.34.3", "v1.37.0") }
		before := mendtest.Read(t, m.before, "kubeadm.yaml")
		assert.Contains(t, kubeadm(t, newerKubeadm, upgraded(before), "config", "validate", "--config").Run(t).Stderr, "old API spec")

		after := upgraded(mendtest.Read(t, m.after, "kubeadm.yaml"))
		assert.Equal(t, after, rig.Fix(t, upgraded(before), "rules: {versions: {}}"), "the rule's fix is the same migration")
		want, got := nodeFiles(t, newerKubeadm, upgraded(upstreamMigration(t, before))), nodeFiles(t, newerKubeadm, after)
		want["config.yaml"] = got["config.yaml"] // kubeadm config migrate drops the KubeletConfiguration
		assert.Equal(t, want, got)
	})
}

func TestNewerKubeadmAgreesWithTheTables(t *testing.T) {
	const minor = 37
	config := func(api, more string) string {
		head := "apiVersion: kubeadm.k8s.io/" + api + "\nkind: "
		return head + "InitConfiguration\nlocalAPIEndpoint: {advertiseAddress: 192.0.2.1}\n---\n" + head + "ClusterConfiguration\nkubernetesVersion: v1.37.0\n" + more
	}
	agree := func(config string) {
		refused := kubeadm(t, newerKubeadm, config, "config", "validate", "--config").Run(t).Code != 0
		report := rig.Kubeadmend(t, config, "check", "--rules", "versions", "-").Run(t)
		assert.Equal(t, refused, report.Code == 1, "%s\n%s", config, report.Stdout)
	}
	for _, api := range []string{"v1beta2", "v1beta3", "v1beta4", "v1"} {
		agree(config(api, ""))
	}
	for _, gate := range k8s.KubeadmGates() {
		agree(config("v1beta4", "featureGates: {"+gate.Name+": true}\n"))
	}
	images := kubeadm(t, newerKubeadm, config("v1beta4", ""), "config", "images", "list", "--config").Output(t)
	assert.Contains(t, images, fmt.Sprintf("/etcd:3.%d.", k8s.DefaultEtcd(minor)))
}
