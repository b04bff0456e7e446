package convert

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

// run plans, and applies unless a note blocks. It returns the text and the notes.
func run(t testing.TB, input, to string, o Options) (string, []Note) {
	t.Helper()
	text, err := yamledit.Parse([]byte(input))
	require.NoError(t, err)
	object := text.Documents[0].Content[0]
	notes := Plan(object, to, o)
	untouched, err := text.Render()
	require.NoError(t, err)
	require.Equal(t, input, string(untouched), "Plan changes nothing")
	for _, note := range notes {
		if note.Blocks {
			return input, notes
		}
	}
	Apply(object, to, o)
	output, err := text.Render()
	require.NoError(t, err)
	return string(output), notes
}

func object(kind, version, spec string) string {
	group := "bootstrap"
	if isControlPlane(kind) {
		group = "controlplane"
	}
	return fmt.Sprintf("apiVersion: %s.cluster.x-k8s.io/%s\nkind: %s\nmetadata: {name: a, namespace: here}\nspec: %s\n", group, version, kind, spec)
}

func config(version, spec string) string       { return object("KubeadmConfig", version, spec) }
func controlPlane(version, spec string) string { return object("KubeadmControlPlane", version, spec) }

func other(version string) string { return (&conversion{to: version}).from() }

func read(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/" + name + ".yaml")
	require.NoError(t, err)
	return string(text)
}

func TestBothDirectionsKeepTheText(t *testing.T) {
	for _, to := range []string{v1beta1, v1beta2} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			got, notes := run(t, strings.ReplaceAll(read(t, other(to)), "\n", lineEnd), to, Options{})
			assert.Empty(t, notes)
			assert.Equal(t, strings.ReplaceAll(read(t, to), "\n", lineEnd), got)
		}
	}
}

func TestNoCommentIsLost(t *testing.T) {
	for _, to := range []string{v1beta1, v1beta2} {
		var input strings.Builder
		var comments []string
		for line := range strings.Lines(read(t, other(to))) {
			line, _, _ = strings.Cut(strings.TrimSuffix(line, "\n"), "#")
			above, beside := fmt.Sprintf("# above %d.", len(comments)), fmt.Sprintf("# beside %d.", len(comments))
			indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
			fmt.Fprintf(&input, "%s%s\n%s %s\n", indent, above, line, beside)
			comments = append(comments, above, beside)
		}
		got, notes := run(t, input.String(), to, Options{})
		require.Empty(t, notes)
		node := yaml.MustParse(input.String())
		Apply(node.YNode(), to, Options{})
		encoded := node.MustString()
		for _, comment := range comments {
			require.Equal(t, 1, strings.Count(got, comment), "%s in\n%s", comment, got)
			require.Contains(t, encoded, comment, "kyaml's own encoder")
		}
	}
}

// TestAnyValueAnywhere puts each odd value at each place of a whole object.
func TestAnyValueAnywhere(t *testing.T) {
	for _, to := range []string{v1beta1, v1beta2} {
		for _, odd := range []string{"null", "{}", "[]", "[[a], null]", "{a: {}}", "${VAR}", "0"} {
			object := yaml.MustParse(read(t, other(to)))
			for _, value := range valuesUnder(object.YNode()) {
				original := *value
				*value = *yaml.MustParse("a: " + odd).YNode().Content[1]
				input := object.MustString()
				*value = original
				got, notes := run(t, input, to, Options{})
				for _, note := range notes {
					assert.NotEmpty(t, note.Path, "%s in\n%s", note.Message, input)
				}
				again, _ := run(t, got, to, Options{})
				assert.Equal(t, got, again)
			}
		}
	}
}

func valuesUnder(node *yaml.Node) (values []*yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode || i%2 == 1 {
			values = append(append(values, child), valuesUnder(child)...)
		}
	}
	return values
}

func TestSpecs(t *testing.T) {
	const join = "joinConfiguration: {nodeRegistration: {kubeletExtraArgs: "
	for name, c := range map[string]struct{ kind, from, in, want string }{
		"a list is sorted bytewise": {"KubeadmConfig", v1beta1,
			`{` + join + `{b: "", a-b: x, B: y1, 7: z}}}}`,
			`{` + join + `[{name: "7", value: z}, {name: B, value: y1}, {name: a-b, value: x}, {name: b, value: ""}]}}}`},
		"the wanted shape stays": {"KubeadmConfig", v1beta2, `{` + join + `{v: "2"}}}}`, `{` + join + `{v: "2"}}}}`},
		"empty values go": {"KubeadmConfig", v1beta1,
			`{verbosity: 0, files: [], format: "", users: null, clusterConfiguration: {apiServer: {extraArgs: {}}, etcd: {local: {}}}}`,
			`{verbosity: 0}`},
		"empty values with a meaning stay": {"KubeadmConfig", v1beta1,
			`{joinConfiguration: {controlPlane: {localAPIEndpoint: {bindPort: 0}}, nodeRegistration: {taints: []}}}`,
			`{joinConfiguration: {controlPlane: {}, nodeRegistration: {taints: []}}}`},
		"false goes only where the server drops it": {"KubeadmConfig", v1beta1,
			`{files: [{path: a, append: no}, {path: b, append: true}, {path: c, append: "${A}"}], ntp: {enabled: false}}`,
			`{files: [{path: a}, {path: b, append: true}, {path: c, append: "${A}"}], ntp: {enabled: false}}`},
		"a label may be empty": {"KubeadmConfigTemplate", v1beta1,
			`{template: {metadata: {creationTimestamp: null, labels: {a: ""}}, spec: {}}}`, `{template: {metadata: {labels: {a: ""}}}}`},
		"null is absent": {"KubeadmControlPlane", v1beta2,
			`{rollout: {after: null}, kubeadmConfigSpec: {format: ignition}}`, `{kubeadmConfigSpec: {format: ignition}}`},
		"v1beta2 requires a rollout's type": {"KubeadmControlPlane", v1beta1,
			`{rolloutStrategy: {rollingUpdate: {maxSurge: 0}}}`, `{rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0}}}}`},
		"v1beta1 requires kubeadmConfigSpec": {"KubeadmControlPlaneTemplate", v1beta2, `null`, `{template: {spec: {kubeadmConfigSpec: {}}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			got, notes := run(t, object(c.kind, c.from, c.in), other(c.from), Options{})
			assert.Empty(t, notes)
			assert.YAMLEq(t, object(c.kind, other(c.from), c.want), got)
		})
	}
}

func TestNotes(t *testing.T) {
	const (
		drops, blocks = false, true
		scheduler     = "spec.clusterConfiguration.scheduler.extraArgs"
		check         = "{timeouts: {controlPlaneComponentHealthCheckSeconds: "
	)
	args := func(version, value string) string {
		return config(version, "{clusterConfiguration: {scheduler: {extraArgs: "+value+"}}}")
	}
	drain := func(value string) string {
		return controlPlane(v1beta1, "{machineTemplate: {nodeDrainTimeout: "+value+"}}")
	}
	ref := func(fields string) string {
		return controlPlane(v1beta1, "{machineTemplate: {infrastructureRef: {name: a, "+fields+"}}}")
	}
	for _, c := range []struct {
		input, path, says string
		blocks            bool
	}{
		{config(v1beta1, "{clusterConfiguration: {networking: {podSubnet: a}}}"), "spec.clusterConfiguration.networking", "clusterNetwork", drops},
		{config(v1beta1, "{joinConfiguration: {kind: JoinConfiguration}}"), "spec.joinConfiguration.kind", "dropped", drops},
		{config(v1beta1, "{}\nstatus: {ready: true}"), "status", "ignores", drops},
		{config(v1beta2, "{initConfiguration: "+check+"9}}}"), "spec.initConfiguration." + healthCheck, "too", drops},
		{drain("1500ms"), "spec.machineTemplate.nodeDrainTimeout", "becomes 1 seconds", drops},
		{ref("namespace: here"), "spec.machineTemplate.infrastructureRef.namespace", "dropped", drops},

		{config("v1alpha4", "{}"), "apiVersion", "v1alpha4", blocks},
		{config(v1beta2, "{joinConfiguration: {timeouts: {discoverySeconds: 9}}}"), "spec.joinConfiguration.timeouts.discoverySeconds", "default", blocks},
		{config(v1beta2, "{joinConfiguration: "+check+"9}}}"), "spec.joinConfiguration." + healthCheck, "same", blocks},
		{config(v1beta2, "{diskSetup: {partitions: [{}, {diskLayout: [{percentage: 9}]}]}}"), "spec.diskSetup.partitions.1.diskLayout", "layout", blocks},
		{config(v1beta1, "{mounts: [[]]}"), "spec.mounts.0", "empty", blocks},
		{config(v1beta1, "{clusterConfiguration: {etcd: {external: {caFile: a, endpoints: []}}}}"), "spec.clusterConfiguration.etcd.external", "endpoints", blocks},
		{config(v1beta1, "${SPEC}"), "spec", "map", blocks},
		{config(v1beta1, "{initConfiguration: {bootstrapTokens: {ttl: 1h}}}"), "spec.initConfiguration.bootstrapTokens", "list", blocks},
		{config(v1beta1, "{initConfiguration: &a {skipPhases: [a]}, joinConfiguration: *a}"), "spec.joinConfiguration", "alias", blocks},
		{config(v1beta1, "{<<: {format: ignition}}"), "spec.<<", "merge", blocks},
		{args(v1beta2, "[{name: v, value: a}, {name: v, value: b}]"), scheduler + ".1.name", "repeated", blocks},
		{args(v1beta2, "[{name: v}]"), scheduler, "a value", blocks},
		{args(v1beta2, "[{name: v, value: a, more: b}]"), scheduler, "nothing else", blocks},
		{args(v1beta2, "[--v=2]"), scheduler, "a name", blocks},
		{args(v1beta1, "{a: &a x, b: *a}"), scheduler, "alias", blocks},
		{args(v1beta1, "{v: null}"), scheduler + ".v", "single value", blocks},
		{args(v1beta1, "{v: "+strings.Repeat("x", 1025)+"}"), scheduler + ".v", "1024", blocks},
		{args(v1beta1, manyArguments(101)), scheduler, "100", blocks},
		{drain(`"${WAIT}"`), "spec.machineTemplate.nodeDrainTimeout", "duration", blocks},
		{drain("-1s"), "spec.machineTemplate.nodeDrainTimeout", "duration", blocks},
		{ref(`apiVersion: "${API:-a/v1}"`), "spec.machineTemplate.infrastructureRef.apiVersion", "GROUP/VERSION", blocks},
		{ref("namespace: there"), "spec.machineTemplate.infrastructureRef.namespace", "another namespace", blocks},
		{controlPlane(v1beta2, `{remediation: {retryPeriodSeconds: "9"}}`), "spec.remediation.retryPeriodSeconds", "seconds", blocks},
		{controlPlane(v1beta1, "{rolloutAfter: a, rollout: {after: b}}"), "spec.rollout.after", "set too", blocks},
		{controlPlane(v1beta1, "{rolloutAfter: a, rolloutAfter: b}"), "spec.rolloutAfter", "twice", blocks},
		{strings.Replace(config(v1beta1, "{}"), "name: a", "annotations: {cluster.x-k8s.io/conversion-data: a}", 1),
			"metadata.annotations.cluster.x-k8s.io/conversion-data", "export", blocks},
	} {
		t.Run(c.path+" "+c.says, func(t *testing.T) {
			to := v1beta2
			if strings.Contains(c.input, v1beta2) {
				to = v1beta1
			}
			_, notes := run(t, c.input, to, Options{})
			require.Len(t, notes, 1)
			assert.Equal(t, c.path, strings.Join(notes[0].Path, "."))
			assert.Contains(t, notes[0].Message, c.says)
			assert.Equal(t, c.blocks, notes[0].Blocks)
		})
	}
}

func TestTheReferenceTakesAKnownVersion(t *testing.T) {
	input := controlPlane(v1beta2, "{machineTemplate: {spec: {infrastructureRef: {apiGroup: example.com, kind: Metal}}}}")
	known := map[string]string{"example.com Metal": "v1alpha7"}
	o := Options{APIVersionOf: func(group, kind string) string { return known[group+" "+kind] }}
	got, _ := run(t, input, v1beta1, o)
	assert.Contains(t, got, "apiVersion: example.com/v1alpha7")
	got, _ = run(t, strings.Replace(input, "Metal", "Wood", 1), v1beta1, o)
	assert.Contains(t, got, "apiVersion: example.com/v1beta1")
}

func TestOtherObjectsAreLeftAlone(t *testing.T) {
	for _, input := range []string{config(v1beta2, "{files: []}"), object("Machine", v1beta1, "{files: []}"), "[]\n"} {
		got, notes := run(t, input, v1beta2, Options{})
		assert.Empty(t, notes)
		assert.Equal(t, input, got)
	}
}

func manyArguments(n int) string {
	var entries []string
	for i := range n {
		entries = append(entries, fmt.Sprintf("a%d: x", i))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func BenchmarkPlan(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		files := strings.Repeat("{path: a, append: false}, ", n)
		input := config(v1beta1, "{files: ["+files+"], clusterConfiguration: {scheduler: {extraArgs: "+manyArguments(n)+"}}}")
		object := yaml.MustParse(input).YNode()
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Plan(object, v1beta2, Options{})
			}
		})
	}
}
