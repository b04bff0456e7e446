package boot_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/stretchr/testify/require"
	bootstrapv2 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev2 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/types"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/types/upstream"

	"github.com/kubeadmend/kubeadmend/e2e/internal/capi"
	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// manifests returns the YAML of the examples and of the README that has a KubeadmControlPlane, by where it is.
func manifests(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	add := func(name, text string) {
		if strings.Contains(text, "\nkind: KubeadmControlPlane\n") {
			found[name] += text + "---\n"
		}
	}
	require.NoError(t, fs.WalkDir(os.DirFS(rig.Root()), "examples", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".yaml" {
			add(name, mendtest.Read(t, rig.Root(), name))
		}
		return err
	}))
	for _, block := range regexp.MustCompile("(?ms)^```yaml\n(.*?)^```").FindAllStringSubmatch(mendtest.Read(t, rig.Root(), "README.md"), -1) {
		add("README.md", block[1])
	}
	return found
}

// kubeadmConfigs returns the config that Cluster API gives the first machine of each control plane in a stream.
func kubeadmConfigs(t *testing.T, stream string) []string {
	t.Helper()
	var configs []string
	converter := capi.NewUpstream(t)
	for _, sample := range capi.Samples("", stream) {
		object, err := converter.Decode(sample.Text)
		require.NoError(t, err)
		if sample.Version == capi.V1beta1 {
			object = converter.Convert(t, object)
		}
		controlPlane, ok := object.(*controlplanev2.KubeadmControlPlane)
		if !ok {
			continue
		}
		spec, release := controlPlane.Spec.KubeadmConfigSpec, controlPlane.Spec.Version
		version, err := semver.ParseTolerant(release)
		require.NoError(t, err)
		spec.InitConfiguration.LocalAPIEndpoint = bootstrapv2.APIEndpoint{AdvertiseAddress: address}
		spec.InitConfiguration.NodeRegistration.CRISocket = "unix:///run/none.sock"
		cluster, err := types.MarshalClusterConfigurationForVersion(&spec.ClusterConfiguration, version, &upstream.AdditionalData{KubernetesVersion: &release})
		require.NoError(t, err)
		first, err := types.MarshalInitConfigurationForVersion(&spec.InitConfiguration, version)
		require.NoError(t, err)
		configs = append(configs, cluster+"---\n"+first)
	}
	return configs
}

func TestEveryRepairedControlPlaneBoots(t *testing.T) {
	sources := map[string]string{} // by config, so that equal ones boot once
	for name, text := range manifests(t) {
		for _, config := range kubeadmConfigs(t, rig.Fix(t, text, "")) {
			sources[config] = max(sources[config], name)
		}
	}
	require.GreaterOrEqual(t, len(sources), 2)
	for config, name := range sources {
		t.Run(name, func(t *testing.T) { require.NoError(t, boot(t, config)) })
	}
}

func TestABrokenControlPlaneDoesNotBoot(t *testing.T) {
	broken := strings.Replace(mendtest.Read(t, rig.Root(), "examples/args-dedupe/expected.yaml"), "ImageVolume", "NoSuchGate", 1)
	require.ErrorContains(t, boot(t, kubeadmConfigs(t, broken)[0]), "unrecognized feature gate: NoSuchGate")
}
