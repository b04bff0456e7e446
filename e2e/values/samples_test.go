package values_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/kubeadmend/kubeadmend/e2e/internal/kindrig"
	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/k8s/syntax/samples"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
)

// TestSamples requires that each sample's program refuses the bad setting and takes the good one, and that
// kubeadmend agrees.
func TestSamples(t *testing.T) {
	t.Parallel()
	pods := sync.OnceValue(func() *kubernetes.Clientset { return serve(t) })
	for i, sample := range samples.All() {
		t.Run(fmt.Sprintf("%s/%s/%d", sample.Rule, sample.Subject, i), func(t *testing.T) {
			t.Parallel()
			bad, good := ask(t, sample, sample.Bad, pods), ask(t, sample, sample.Good, pods)
			t.Logf("%s\n%s", sample.Line, bad.log[max(0, len(bad.log)-300):])
			assert.False(t, bad.accepted, "the program takes both of\n%s", sample.Line)
			assert.True(t, good.accepted, "the program refuses both of\n%s\n%s", sample.Line, good.log)
			assert.Equal(t, 1, errors(t, sample.Rule, sample.Bad.File()), sample.Line)
			assert.Zero(t, errors(t, sample.Rule, sample.Good.File()), sample.Line)
		})
	}
}

func errors(t *testing.T, rule, input string) int {
	t.Helper()
	result := rig.Kubeadmend(t, input, "check", "--rules", rule, "--format", "json", "-").Run(t)
	var report struct{ Findings []struct{ Severity string } }
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Stderr)
	count := 0
	for _, finding := range report.Findings {
		if finding.Severity == "error" {
			count++
		}
	}
	return count
}

// fileFlags are the API server's flags for each kind of file.
var fileFlags = map[string]string{
	"Policy": "--audit-policy-file", "AdmissionConfiguration": "--admission-control-config-file", "EncryptionConfiguration": "--encryption-provider-config",
	"AuthenticationConfiguration": "--authentication-config", "AuthorizationConfiguration": "--authorization-config",
}

// ask gives a setting to the program that reads it.
func ask(t *testing.T, sample samples.Sample, setting samples.Setting, pods func() *kubernetes.Clientset) answer {
	t.Helper()
	write := func(text string) string { return mendtest.Write(t, t.TempDir(), "config.yaml", text) }
	var result answer
	subject, flags := sample.Subject, setting.Flags()
	if sample.Rule == "setting-conflicts" && strings.HasPrefix(subject, "kube-") {
		flags = withKubeadmFlags(t, subject, setting)
	}
	switch subject {
	case "ClusterConfiguration", "InitConfiguration":
		result, _ = kubeadm(t, setting.File(), `Running pre-flight checks`, "init", "--dry-run")
	case "JoinConfiguration":
		result, _ = kubeadm(t, setting.File(), `Waiting for the cluster-info|Get "https`, "join", "phase", "kubelet-start", "--v=1")
	case "UpgradeConfiguration":
		result, _ = kubeadm(t, setting.File(), `(kubelet|admin)\.conf`, "upgrade", "node", "--kubeconfig=/run/absent/admin.conf")
	case "ResetConfiguration":
		result, _ = kubeadm(t, setting.File(), `^ok`, "config", "validate")
	case "StaticPod":
		result = staticPods(t, setting.File(), pods())
	case "KubeletConfiguration":
		result = kubelet(t, setting.Document())
	case "kubelet":
		result = kubelet(t, "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n", flags...)
	case "KubeProxyConfiguration":
		result = start(t, t.TempDir(), `unable to load in-cluster configuration`, "kube-proxy", "--config", write(setting.Document()))
	case "kube-apiserver":
		result = apiServer(t, flags...)
	case "kube-controller-manager", "kube-scheduler":
		result = controller(t, subject, flags...)
	case "KubeSchedulerConfiguration":
		result = controller(t, "kube-scheduler", "--config", write(setting.Document()+"clientConnection: {kubeconfig: kubeconfig}\n"))
	case "etcd":
		result = start(t, t.TempDir(), `starting server|starting etcd server`, append([]string{"etcd", "--logger=zap"}, flags...)...)
	case "Cluster":
		_, result.log = kindrig.Try(t, setting.File())
		result.accepted = result.log == ""
	default:
		require.Contains(t, fileFlags, subject)
		result = apiServer(t, "--audit-log-path=-", fileFlags[subject], write(setting.Document()))
	}
	return result
}

// withKubeadmFlags returns a setting as kubeadm writes it into a static pod, with those of its own flags that can conflict.
func withKubeadmFlags(t *testing.T, component string, setting samples.Setting) []string {
	t.Helper()
	_, dir := kubeadm(t, setting.File(), `ends by itself`, "init", "phase", "control-plane", "all", "--dry-run")
	var pod core.Pod
	require.NoError(t, yaml.Unmarshal([]byte(mendtest.Read(t, dir, component+".yaml")), &pod))
	own := regexp.MustCompile(`^--(enable-admission-plugins|authorization-mode|cluster-signing-\w+-file)=`)
	return slices.DeleteFunc(pod.Spec.Containers[0].Command, func(flag string) bool {
		return !own.MatchString(flag) && !slices.Contains(setting.Flags(), flag)
	})
}

// staticPods has kubeadm write the control plane, and an API server validate it as a kubelet would.
func staticPods(t *testing.T, file string, client *kubernetes.Clientset) answer {
	t.Helper()
	result, dir := kubeadm(t, file, `ends by itself`, "init", "phase", "control-plane", "all", "--dry-run")
	require.Contains(t, result.log, "kube-scheduler")
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		var pod core.Pod
		require.NoError(t, yaml.Unmarshal([]byte(mendtest.Read(t, dir, name+".yaml")), &pod))
		if _, err := client.CoreV1().Pods(pod.Namespace).Create(t.Context(), &pod, meta.CreateOptions{DryRun: []string{meta.DryRunAll}}); err != nil {
			return answer{log: err.Error()}
		}
	}
	return answer{accepted: true}
}

// serve runs etcd and an API server on loopback until the test ends.
func serve(t *testing.T) *kubernetes.Clientset {
	t.Helper()
	log.SetLogger(logr.Discard())
	server := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: time.Minute}
	server.ControlPlane.Etcd = &envtest.Etcd{Path: rig.Program(t, "etcd")}
	server.ControlPlane.KubectlPath = rig.Program(t, "kubectl")
	api := server.ControlPlane.GetAPIServer()
	api.Path = rig.Program(t, "kube-apiserver")
	api.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").Set("disable-admission-plugins", "ServiceAccount,Priority")
	config, err := server.Start()
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	require.NoError(t, err)
	return kubernetes.NewForConfigOrDie(config)
}
