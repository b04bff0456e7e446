package values_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/k8s/syntax"
	"github.com/kubeadmend/kubeadmend/internal/k8s/syntax/samples"
)

// TestNames gives the programs every name that the table has for their release.
func TestNames(t *testing.T) {
	t.Parallel()
	minor := k8s.ParseVersion(samples.Version).Minor
	require.Contains(t, rig.Command{Path: rig.Program(t, "kube-apiserver"), Args: []string{"--version"}}.Output(t), "v1.34.")
	join := func(set syntax.Set, separator string) string { return strings.Join(set.Names(minor), separator) }
	server := apiServer(t, "--disable-admission-plugins="+join(syntax.AdmissionPlugins, ","), "--tls-cipher-suites="+join(syntax.CipherSuites, ","),
		"--runtime-config="+join(syntax.APIVersions, "=true,")+"=true")
	assert.True(t, server.accepted, server.log)
	manager := controller(t, "kube-controller-manager", "--controllers="+join(syntax.Controllers, ","))
	assert.True(t, manager.accepted, manager.log)
}

// TestFlagTypes compares the grammar of each type with the parser of a flag that has it. --version ends the program
// once it has parsed its flags.
func TestFlagTypes(t *testing.T) {
	t.Parallel()
	for component, flags := range map[k8s.Component]map[string][]string{
		k8s.Kubelet: {
			"fail-swap-on":              {"T", "tRUE", ""},
			"max-pods":                  {"1_000", "010", "09", "2147483648", " 1", "1.0"},
			"sync-frequency":            {"0", "1", "1.5h", "1h 5m"},
			"address":                   {"010.0.0.1", "::ffff:1.2.3.4", "1.2.3", ""},
			"v":                         {"10", "-1", "0x1", ""},
			"log-text-info-buffer-size": {"1e3", "1K", "Mi", "1.5.0"},
			"register-with-taints":      {"a-", "a:NoSchedule-", "a=b=c:NoSchedule", "a=:NoExecute", ":NoSchedule"},
			"reserved-memory":           {"0:memory=1Gi,hugepages-2Mi=2Mi;1:memory=1", "0:cpu=1", "a:memory=1"},
			"cluster-dns":               {`"a,b"`, `a"b`},
		},
		k8s.Scheduler: {"kube-api-qps": {"1e2", "1,5"}, "secure-port": {"+1", "1e2"}},
		k8s.APIServer: {"service-node-port-range": {"80", "80+10", "90-80", "1-2-3"}},
	} {
		for flag, values := range flags {
			name := component.FlagType(flag)
			require.NotEmpty(t, name, flag)
			for _, value := range values {
				result := start(t, t.TempDir(), `^Kubernetes v`, string(component), "--"+flag+"="+value, "--version")
				assert.Equal(t, result.accepted, syntax.OfType(name).Valid(value), "--%s=%s\n%s", flag, value, result.log)
			}
		}
	}
}
