package args_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

// The tests of this file hold the tables against whichever covered release is on PATH.

// TestTableOfFlags compares with the flags that a component logs, among which are those that --help hides.
func TestTableOfFlags(t *testing.T) {
	t.Parallel()
	minor := installed(t).Minor
	for _, component := range k8s.Versioned() {
		var want []string
		for _, flag := range k8s.Histories() {
			if flag.Component == component && flag.Has(minor) && !flag.WindowsOnly {
				want = append(want, flag.Name)
			}
		}
		assert.ElementsMatch(t, want, slices.Collect(maps.Keys(takes(t, component))), component)
	}
}

func gatesOf(minor int) []k8s.Gate {
	return slices.DeleteFunc(k8s.Gates(), func(gate k8s.Gate) bool {
		return !gate.Has(minor) || gate.Name == "AllAlpha" || gate.Name == "AllBeta" // which stand for others
	})
}

// TestTableOfGateNames compares with the gates that a running API server has metrics for, which are all of them.
func TestTableOfGateNames(t *testing.T) {
	t.Parallel()
	client, err := discovery.NewDiscoveryClientForConfig(serve(t).Config)
	require.NoError(t, err)
	metrics, err := client.RESTClient().Get().AbsPath("/metrics").DoRaw(t.Context())
	require.NoError(t, err)
	var want, got []string
	for _, gate := range gatesOf(installed(t).Minor) {
		want = append(want, gate.Name)
	}
	for _, match := range regexp.MustCompile(`(?m)^kubernetes_feature_enabled\{name="(\w+)"`).FindAllSubmatch(metrics, -1) {
		if name := string(match[1]); name != "AllAlpha" && name != "AllBeta" {
			got = append(got, name)
		}
	}
	assert.ElementsMatch(t, want, got)
}

// TestTableOfLocks sets every gate at once, on each component. A component names all the locked ones that it refuses.
func TestTableOfLocks(t *testing.T) {
	t.Parallel()
	minor := installed(t).Minor
	locked := regexp.MustCompile(`cannot set feature gate (\w+) to \w+, feature is locked`)
	for _, component := range k8s.Versioned() {
		for _, value := range []bool{true, false} {
			var settings, want, got []string
			for _, gate := range gatesOf(minor) {
				settings = append(settings, fmt.Sprintf("%s=%t", gate.Name, value))
				if gate.LockedBy(minor) && gate.LockedValue != value {
					want = append(want, gate.Name)
				}
			}
			log := try(t, component, "--feature-gates="+strings.Join(settings, ",")).log
			assert.NotContains(t, log, "unrecognized feature gate", component)
			for _, match := range locked.FindAllStringSubmatch(log, -1) {
				got = append(got, match[1])
			}
			assert.Equal(t, want, slices.Compact(slices.Sorted(slices.Values(got))), "%s, with all gates %t", component, value)
		}
	}
}
