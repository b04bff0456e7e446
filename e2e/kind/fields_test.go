package kind_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/kubeadmend/kubeadmend/e2e/internal/kindrig"
	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

// parse has the kubelet parse flags, and stop.
func parse(t *testing.T, argv ...string) rig.Result {
	t.Helper()
	return rig.Command{Path: rig.Program(t, "kubelet"), Args: append(argv, "--version")}.Run(t)
}

var samples = []struct{ encoding, field, flag, value string }{
	{"bool", "serializeImagePulls: no", "serialize-image-pulls", "false"},
	{"int", "maxPods: 50", "max-pods", "50"},
	{"duration", "syncFrequency: 30s", "sync-frequency", "30s"},
	{"string", "authorization: {mode: AlwaysAllow}", "authorization-mode", "AlwaysAllow"},
	{"list", "allowedUnsafeSysctls: [kernel.msg*, net.core.somaxconn]", "allowed-unsafe-sysctls", "kernel.msg*,net.core.somaxconn"},
	{"map", "systemReserved: {memory: 1Gi}", "system-reserved", "cpu=250m,memory=1Gi"},
	{"map", "featureGates: {MemoryQoS: true}", "feature-gates", "MemoryQoS=true"},
	{"thresholds", "evictionHard: {memory.available: 200Mi}", "eviction-hard", "nodefs.available<0%,nodefs.inodesFree<0%,imagefs.available<0%,memory.available<200Mi"},
	{"taints", "registerWithTaints: [{key: a, effect: NoExecute}, {key: x.io/b, value: c, effect: NoSchedule}]", taintsFlag, "a:NoExecute,x.io/b=c:NoSchedule"},
	{"multimap", "staticPodURLHeader: {A: [b, c]}", "manifest-url-header", "A:b,A:c"},
	{"numa", "reservedMemory: [{limits: {memory: 1Gi, hugepages-2Mi: 2Gi}}, {numaNode: 1, limits: {memory: 2Gi}}]", "reserved-memory", "0:memory=1Gi,hugepages-2Mi=2Gi;1:memory=2Gi"},
	{"vmodule", "logging: {vmodule: [{filePattern: a*, verbosity: 2}]}", "vmodule", "a*=2"},
}

func TestAFieldOfEachEncodingArrivesAsAFlagThatTheKubeletParses(t *testing.T) {
	var fields string
	shown := map[string]bool{}
	for _, sample := range samples {
		fields, shown[sample.encoding] = fields+sample.field+"\n", true
	}
	for _, field := range k8s.KubeletFields() {
		require.True(t, field.Flag == "" || shown[field.Encoding], "no sample of %s", field.Encoding)
	}
	eachAPI(t, func(t *testing.T, version string) {
		input := config(version, patches(kubeletPatch("systemReserved: {cpu: 250m}")), controlPlane(), worker(patches(kubeletPatch(fields))))
		before := kindrig.Create(t, input)["worker"].Kubelet(t)
		after := kindrig.Create(t, mend(t, taintRule, "ignored-on-join", input, "--unsafe-fixes"))["worker"].Kubelet(t)
		for _, sample := range samples {
			assert.NotContains(t, before.Flags, sample.flag)
			assert.Equal(t, sample.value, after.Flags[sample.flag])
		}
		result := parse(t, after.Argv...)
		assert.Zero(t, result.Code, result.Stderr)
	})
}

func TestTheKubeletRefusesTheTaintsThatWeDoNotWrite(t *testing.T) {
	t.Parallel()
	for value, taints := range map[string]string{
		"gpu:":                "[{key: gpu}]",
		"gpu:Never":           "[{key: gpu, effect: Never}]",
		"gpu=a/b:NoSchedule":  "[{key: gpu, value: a/b, effect: NoSchedule}]",
		"X.io/gpu:NoSchedule": "[{key: X.io/gpu, effect: NoSchedule}]",
	} {
		assert.NotZero(t, parse(t, "--"+taintsFlag+"="+value).Code, value)
		input := config(v1beta3, "", controlPlane(), worker(patches(kubeletPatch("registerWithTaints: "+taints))))
		assert.Equal(t, input, mend(t, taintRule, "value-not-movable", input))
	}
}

// A flag that the kubelet lacks, or that takes another type, fails this one run.
func TestTheTablesFlagsExistAndTakeTheirEncodings(t *testing.T) {
	t.Parallel()
	values := map[string]string{"string": "127.0.0.1", "log-json-info-buffer-size": "1Ki", "log-text-info-buffer-size": "1Ki", "map": "cpu=1"}
	for _, sample := range samples {
		values[sample.flag] = sample.value
		if values[sample.encoding] == "" {
			values[sample.encoding] = sample.value
		}
	}
	var argv []string
	for _, field := range k8s.KubeletFields() {
		value, special := values[field.Flag]
		if !special {
			value = values[field.Encoding]
		}
		if field.Flag != "" {
			argv = append(argv, "--"+field.Flag+"="+value)
		}
	}
	require.Greater(t, len(argv), 100)
	result := parse(t, argv...)
	assert.Zero(t, result.Code, result.Stderr)
	assert.Contains(t, parse(t, "--pod-logs-dir=/logs").Stderr, "unknown flag")
}

// We leave a field alone if the node inherits its value. Here a worker asks for what real kind and kubeadm give the first node.
func TestWhatWeTakeForInheritedIs(t *testing.T) {
	t.Parallel()
	for _, top := range []string{"featureGates: {MemoryQoS: true}\n", "networking: {ipFamily: ipv6, apiServerAddress: 127.0.0.1}\n"} {
		var written map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(kindrig.Create(t, config(v1beta3, top, controlPlane()))["control-plane"].Kubelet(t).Config), &written))
		asked := map[string]any{}
		for _, key := range strings.Fields(`address cgroupDriver cgroupRoot evictionHard failSwapOn featureGates healthzBindAddress
			healthzPort imageGCHighThresholdPercent readOnlyPort rotateCertificates staticPodPath authentication authorization`) {
			if value, set := written[key]; set {
				asked[key] = withoutZeroDurations(value)
			}
		}
		require.Greater(t, len(asked), 10)
		fields, err := yaml.Marshal(asked)
		require.NoError(t, err)
		mend(t, taintRule, "", config(v1beta3, top, controlPlane(), worker(patches(kubeletPatch(string(fields))))))
	}
}

// withoutZeroDurations drops what kubeadm prints only because a duration cannot be left out.
func withoutZeroDurations(value any) any {
	if fields, isMap := value.(map[string]any); isMap {
		for key, field := range fields {
			if withoutZeroDurations(field) == "0s" {
				delete(fields, key)
			}
		}
	}
	return value
}
