// Package flatcar_test proves the two Ignition rules. Cluster API's generator makes the user data, Ignition writes its
// files into a scratch root, bash runs its script there, and kubeadm reads the result with --dry-run. Flatcar's mounts are modelled.
package flatcar_test

import (
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/stretchr/testify/require"
	bootstrapv2 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev2 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/cloudinit"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/ignition"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/types"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/types/upstream"

	"github.com/kubeadmend/kubeadmend/e2e/internal/capi"
	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
)

type role string

const (
	first   role = "init"
	joining role = "join"
	worker  role = "worker"
)

// specFor returns the spec in a YAML stream that a node of the role gets.
func specFor(t *testing.T, stream string, r role) *bootstrapv2.KubeadmConfigSpec {
	t.Helper()
	converter := capi.NewUpstream(t)
	for _, sample := range capi.Samples("", stream) {
		object, err := converter.Decode(sample.Text)
		require.NoError(t, err)
		if sample.Version == capi.V1beta1 {
			object = converter.Convert(t, object)
		}
		if plane, ok := object.(*controlplanev2.KubeadmControlPlane); ok && r != worker {
			return &plane.Spec.KubeadmConfigSpec
		}
		if template, ok := object.(*bootstrapv2.KubeadmConfigTemplate); ok && r == worker {
			return &template.Spec.Template.Spec
		}
	}
	require.FailNow(t, "no spec for the role", r)
	return nil
}

// userData does what the bootstrap controller does, without certificates. The addresses are for documentation, and the
// token is the one that kubeadm's dry-run cluster expects.
func userData(t *testing.T, stream string, r role) ([]byte, error) {
	t.Helper()
	spec := specFor(t, stream, r)
	release := strings.TrimSpace(rig.Command{Path: rig.Program(t, "kubeadm"), Args: []string{"version", "-o", "short"}}.Output(t))
	version, err := semver.ParseTolerant(release)
	require.NoError(t, err)
	base := cloudinit.BaseUserData{AdditionalFiles: spec.Files, PreKubeadmCommands: spec.PreKubeadmCommands, PostKubeadmCommands: spec.PostKubeadmCommands}
	endpoint := bootstrapv2.APIEndpoint{AdvertiseAddress: "192.0.2.10"}

	if r == first {
		spec.InitConfiguration.LocalAPIEndpoint = endpoint
		input := &cloudinit.ControlPlaneInput{BaseUserData: base}
		input.ClusterConfiguration, err = types.MarshalClusterConfigurationForVersion(&spec.ClusterConfiguration, version, &upstream.AdditionalData{KubernetesVersion: &release})
		require.NoError(t, err)
		input.InitConfiguration, err = types.MarshalInitConfigurationForVersion(&spec.InitConfiguration, version)
		require.NoError(t, err)
		data, _, err := ignition.NewInitControlPlane(&ignition.ControlPlaneInput{ControlPlaneInput: input, Ignition: &spec.Ignition})
		return data, err
	}

	spec.JoinConfiguration.Discovery.BootstrapToken = bootstrapv2.BootstrapTokenDiscovery{
		Token: "abcdef.abcdef0123456789", APIServerEndpoint: "127.0.0.1:6443", UnsafeSkipCAVerification: new(true),
	}
	if r == joining {
		spec.JoinConfiguration.ControlPlane = &bootstrapv2.JoinControlPlane{LocalAPIEndpoint: endpoint}
	}
	config, err := types.MarshalJoinConfigurationForVersion(&spec.JoinConfiguration, version)
	require.NoError(t, err)
	var data []byte
	if r == joining {
		input := &cloudinit.ControlPlaneJoinInput{BaseUserData: base, JoinConfiguration: config}
		data, _, err = ignition.NewJoinControlPlane(&ignition.ControlPlaneJoinInput{ControlPlaneJoinInput: input, Ignition: &spec.Ignition})
	} else {
		data, _, err = ignition.NewNode(&ignition.NodeInput{NodeInput: &cloudinit.NodeInput{BaseUserData: base, JoinConfiguration: config}, Ignition: &spec.Ignition})
	}
	return data, err
}
