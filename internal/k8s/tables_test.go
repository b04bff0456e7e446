package k8s

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/agnivade/levenshtein"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTablesAreSortedAndComplete(t *testing.T) {
	for _, table := range []table{repeatTable, flagTable, gateTable, dependencyTable, releaseTable, kubeadmGateTable, etcdFlagTable, flagTypeTable, nameTable} {
		lines := slices.Collect(strings.Lines(string(table)))
		assert.True(t, slices.IsSorted(lines[1:]), "sort the rows under %q with LC_ALL=C sort", lines[0])
		for _, line := range lines {
			assert.Equal(t, strings.Count(lines[0], "\t"), strings.Count(line, "\t"), line)
		}
	}
}

func TestEveryRowIsFound(t *testing.T) {
	for _, flag := range parseAll(repeatTable, parseFlag) {
		assert.Equal(t, flag, flag.Component.Flag(flag.Name))
	}
	for _, flag := range Histories() {
		found, _ := flag.Component.History(flag.Name)
		assert.Equal(t, flag, found)
	}
	for _, gate := range Gates() {
		found, _ := LookupGate(gate.Name)
		assert.Equal(t, gate, found)
	}
}

func TestNothingElseIsFound(t *testing.T) {
	for _, name := range []string{"", "A", "AppArmo", "AppArmor\t1.29", "AppArmor\n", "apparmor", "gate", "~"} {
		_, found := LookupGate(name)
		assert.False(t, found, "%q", name)
	}
	assert.Zero(t, Scheduler.Flag("max-pods"))
}

// The messages tell source from measurement by the version alone, so the rows must agree with that.
func TestRowsThatRestOnSourceSaySo(t *testing.T) {
	want := func(span Span, lockedFrom int) string {
		switch {
		case span.First > LastMeasured:
			return "source"
		case span.Last >= LastMeasured || lockedFrom > LastMeasured:
			return "measured to " + Version{LastMeasured, -1}.String()
		}
		return "measured"
	}
	for _, r := range parseAll(flagTable, func(r row) row { return r }) {
		if flag := parseHistory(r); !flag.WindowsOnly && flag.Component != Proxy {
			assert.Equal(t, want(flag.Span, 0), r[5], flag.Name)
		}
	}
	for _, r := range parseAll(gateTable, func(r row) row { return r }) {
		gate := parseGate(r)
		assert.Equal(t, want(gate.Span, gate.LockedFrom), r[5], gate.Name)
		assert.True(t, FirstCovered <= gate.First && gate.First <= LastCovered && gate.Last < LastCovered, gate.Name)
		assert.Equal(t, gate.LockedFrom == 0, r[4] == "", gate.Name)
	}
}

func TestKubeadmReads(t *testing.T) {
	for api, want := range map[string]Span{"v1beta2": {15, 26}, "v1beta3": {22, 36}, "v1beta4": {31, 0}, "v1beta9": {}} {
		span, _ := KubeadmAPI(api)
		assert.Equal(t, want, span, api)
	}
	assert.True(t, KubeadmReads("v1beta3", ParseVersion("1.36.8")))
	assert.True(t, KubeadmReads("v1beta3", Version{}))
	assert.False(t, KubeadmReads("v1beta3", ParseVersion("1.37")))
	assert.False(t, KubeadmReads("v1beta3", ParseVersion("1.99")), "what was removed stays removed")
	assert.False(t, KubeadmReads("v1beta4", ParseVersion("1.30")))
}

func TestEtcdVersions(t *testing.T) {
	for minor, want := range map[int]int{28: 0, 33: 5, 34: 6, 37: 7, 99: 0} {
		assert.Equal(t, want, DefaultEtcd(minor), minor)
	}
	for tag, want := range map[string]int{"3.6.5-0": 6, "v3.5.21": 5, "v3.5.12_vmware.1": 5, "latest": 0, "${TAG}": 0, "13.5.0": 0} {
		assert.Equal(t, want, ParseEtcdTag(tag), tag)
	}
}

func TestDispensable(t *testing.T) {
	for _, c := range []struct {
		component   Component
		flag, value string
		want        bool
	}{
		{APIServer, "cloud-provider", "external", true},
		{APIServer, "cloud-provider", "", true},
		{APIServer, "cloud-provider", "aws", false},
		{APIServer, "cloud-config", "/etc/cloud.conf", true},
		{APIServer, "profiling", "true", false},
		{Kubelet, "register-schedulable", "T", true},
		{Kubelet, "register-schedulable", "false", false},
		{Kubelet, "global-housekeeping-interval", "60s", true},
		{Kubelet, "application-metrics-count-limit", "1", false},
	} {
		flag, found := c.component.History(c.flag)
		require.True(t, found, c.flag)
		assert.Equal(t, c.want, flag.Dispensable(c.value), "%s=%s", c.flag, c.value)
	}
}

func TestNearest(t *testing.T) {
	assert.Equal(t, Near{"max-pods", true}, Kubelet.NearestFlag("MaxPod", 34))
	assert.Equal(t, Near{"secure-port", false}, APIServer.NearestFlag("insecure-port", 34))
	assert.Equal(t, Near{"AppArmor", true}, NearestGate("AppArmour", 32))
	assert.Zero(t, NearestGate("AppArmour", 33), "a removed name is no suggestion")
	assert.Zero(t, Kubelet.NearestFlag("x", 34))
}

func TestTheShortcutLosesNoNearName(t *testing.T) {
	random, known := rand.New(rand.NewPCG(1, 2)), gateSpellings()
	for range 300 {
		name := []byte(known[random.IntN(len(known))].folded)
		for range random.IntN(5) {
			i := random.IntN(len(name))
			name = slices.Replace(name, i, i+random.IntN(2), []byte("aeks2")[random.IntN(5):][:random.IntN(2)]...)
		}
		want, least := "", min(4, len(name)/4)+1
		for _, candidate := range known {
			if edits := levenshtein.ComputeDistance(string(name), candidate.folded); edits < least {
				want, least = candidate.name, edits
			}
		}
		assert.Equal(t, want, NearestGate(string(name), 0).Name, string(name))
	}
}

func BenchmarkNearest(b *testing.B) {
	for b.Loop() {
		NearestGate("DownwardAPIHugePages", 34)
	}
}
