package args_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

func TestKubeadmWritesEachFlagOnce(t *testing.T) {
	for name, c := range map[string]struct {
		rule, api       string
		component       k8s.Component
		arguments, flag string
		refused         string   // what kubeadm says of the input, or else
		before          []string // what it writes for it, in an order that depends on its release
		after           string
	}{
		"last wins": {
			"args-dedupe", "v1beta4", k8s.Kubelet, `[{name: max-pods, value: "50"}, {name: max-pods, value: "200"}]`, "max-pods",
			"", []string{"50", "200"}, "200",
		},
		"list": {
			"args-dedupe", "v1beta4", k8s.APIServer, `[{name: api-audiences, value: b}, {name: api-audiences, value: a}]`, "api-audiences",
			"", []string{"b", "a"}, "b,a",
		},
		"a map loses a gate": {
			"args-dedupe", "v1beta3", k8s.Scheduler, `{feature-gates: WatchList=true, feature-gates: MemoryQoS=true}`, "feature-gates",
			"", []string{"MemoryQoS=true"}, "WatchList=true,MemoryQoS=true",
		},
		"two spellings": {
			"args-dedupe", "v1beta3", k8s.APIServer, `{event_ttl: 1h, event-ttl: 2h}`, "event-ttl", "", []string{"1h", "2h"}, "2h",
		},
		"leading dashes": {
			"args-dedupe", "v1beta3", k8s.Scheduler, `{--leader-elect: "false"}`, "leader-elect", "", []string{"true", "false"}, "false",
		},
		"etcd": {
			"args-dedupe", "v1beta4", k8s.Etcd, `[{name: snapshot-count, value: "9"}, {name: snapshot-count, value: "10"}]`, "snapshot-count",
			"", []string{"9", "10"}, "10",
		},
		"a map for a list": {
			"ssa-safe-list", "v1beta4", k8s.APIServer, `{event-ttl: 2h}`, "event-ttl", "cannot unmarshal object", nil, "2h",
		},
		"a list for a map": {
			"ssa-safe-list", "v1beta3", k8s.Kubelet, `[{name: max-pods, value: "64"}]`, "max-pods", "cannot unmarshal array", nil, "64",
		},
		"a number": {
			"ssa-safe-list", "v1beta4", k8s.APIServer, `[{name: emulated-version, value: 1.30}]`, "emulated-version", "cannot unmarshal number", nil, "1.30",
		},
		"a YAML 1.1 boolean": {
			"ssa-safe-list", "v1beta3", k8s.ControllerManager, `{profiling: no}`, "profiling", "cannot unmarshal bool", nil, "false",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			input := configWith(c.api, c.component, c.arguments)
			before := tryKubeadm(t, input, c.component)
			assert.Equal(t, c.refused != "", before.Code != 0, before.Stderr)
			assert.Contains(t, before.Stderr, c.refused)
			assert.ElementsMatch(t, c.before, before.values(c.flag))
			// To put a lost value into effect is an unsafe fix.
			fixed := rig.Fix(t, input, fmt.Sprintf("rules: {%s: {}}\nunsafeFixes: %t", c.rule, name == "a map loses a gate"))
			assert.Equal(t, []string{c.after}, kubeadm(t, fixed, c.component).values(c.flag))
		})
	}
}

func TestBothIssuersReachTheAPIServer(t *testing.T) {
	t.Parallel()
	const a, b = `{name: service-account-issuer, value: "https://a.example"}`, `{name: service-account-issuer, value: "https://b.example"}`
	input := configWith("v1beta4", k8s.APIServer, "["+a+", "+b+", "+a+"]")
	const duplicate = "is already specified"
	assert.Contains(t, refusalToServe(t, kubeadm(t, input, k8s.APIServer)), duplicate)
	after := kubeadm(t, fix(t, "args-dedupe", input), k8s.APIServer)
	assert.Equal(t, []string{"https://a.example", "https://b.example"}, after.values("service-account-issuer"))
	assert.NotContains(t, refusalToServe(t, after), duplicate)
}

func TestAMapPassesOnBothSpellings(t *testing.T) {
	t.Parallel()
	input := configWith("v1beta3", k8s.APIServer, `{service_account_issuer: "https://a.example", service-account-issuer: "https://b.example"}`)
	assert.Empty(t, check(t, "args-dedupe", input))
	assert.Equal(t, []string{"https://b.example", "https://a.example"}, kubeadm(t, input, k8s.APIServer).values("service-account-issuer"))
}

// refusalToServe returns all that the API server's validation has against kubeadm's arguments and its dry stop.
func refusalToServe(t *testing.T, w written) string {
	t.Helper()
	log := try(t, k8s.APIServer, append(w.arguments, "--service-account-signing-key-file=", dryStops[k8s.APIServer])...).log
	assert.Contains(t, log, "--secure-port -1", "it did not get to validate")
	return log
}
