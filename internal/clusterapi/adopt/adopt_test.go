package adopt

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"mvdan.cc/sh/v3/shell"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

// live is an object whose node-ip is owned by helm and by tuner, and whose v by nobody.
func live(t *testing.T) string {
	text, err := os.ReadFile("testdata/live.yaml")
	require.NoError(t, err)
	return string(text)
}

func wiped(t *testing.T) string {
	return regexp.MustCompile(`(?s)  managedFields:.*\nspec:`).ReplaceAllString(live(t), "spec:")
}

func documents(t *testing.T, input string) []*kyaml.Node {
	text, err := yamledit.Parse([]byte(input))
	require.NoError(t, err)
	return text.Documents
}

func plan(t *testing.T, input, manager string) Result {
	t.Helper()
	result, err := Plan(documents(t, input), manager)
	require.NoError(t, err)
	return result
}

func asJSON(t *testing.T, text string) string {
	data, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	return string(data)
}

func patched(t *testing.T, object, patch string) (string, error) {
	operations, err := jsonpatch.DecodePatch([]byte(patch))
	require.NoError(t, err)
	result, err := operations.Apply([]byte(asJSON(t, object)))
	return string(result), err
}

func TestOnlyTheArgumentsChangeHands(t *testing.T) {
	result := plan(t, live(t), "flux")
	assert.YAMLEq(t, `
- {op: test, path: /metadata/resourceVersion, value: "41"}
- op: add
  path: /metadata/managedFields
  value:
  - {manager: flux, operation: Apply, apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, fieldsType: FieldsV1,
     fieldsV1: {f:spec: {f:joinConfiguration: {f:nodeRegistration: {f:kubeletExtraArgs: {
       'k:{"name":"node-ip","value":"\u003csecret\u003e"}': {.: {}, f:name: {}, f:value: {}},
       'k:{"name":"v","value":"2"}': {.: {}, f:name: {}, f:value: {}}}}}}}}
  - {manager: helm, operation: Update, apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, fieldsType: FieldsV1, time: "2026-01-02T03:04:05Z",
     fieldsV1: {f:spec: {f:format: {}, f:joinConfiguration: {f:nodeRegistration: {f:kubeletExtraArgs: {.: {}}}}}}}
  - {manager: manager, operation: Update, apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, fieldsType: FieldsV1, subresource: status,
     fieldsV1: {f:status: {f:dataSecretName: {}}}}
`, result.Patches)
	assert.Contains(t, result.Explanation, `  spec.joinConfiguration.nodeRegistration.kubeletExtraArgs
    node-ip: owned by helm (Update, v1beta2) and tuner (Apply, v1beta1)
    v: owned by nobody
`)
	assert.Contains(t, result.Explanation,
		"kubectl patch kubeadmconfigs.v1beta2.bootstrap.cluster.x-k8s.io/worker --namespace=fleet --type=json --patch-file adopt.json\n")
	assert.NotContains(t, result.Explanation, "secret")
	assert.NotContains(t, result.Explanation, "sorted", "the one entry in v1beta1 is gone")
}

func TestAnEntryKeepsItsVersion(t *testing.T) {
	result := plan(t, live(t), "tuner")
	assert.Contains(t, result.Patches, `"f:kubeletExtraArgs":{"f:node-ip":{},"f:v":{}}`)
	assert.Contains(t, result.Explanation, "sorted")
}

func TestAnUpdateUnderTheSameNameIsAnotherOwner(t *testing.T) {
	result := plan(t, live(t), "helm")
	assert.Contains(t, result.Explanation, "node-ip: owned by helm (Update")
	assert.Contains(t, result.Patches, `"manager":"helm","operation":"Apply"`)
}

func TestASecondRunHasNothingToDo(t *testing.T) {
	for _, input := range []string{live(t), wiped(t)} {
		for _, manager := range []string{"flux", "tuner", "helm"} {
			after, err := patched(t, input, plan(t, input, manager).Patches)
			require.NoError(t, err)
			again := plan(t, after, manager)
			assert.Equal(t, "[]\n", again.Patches)
			assert.Contains(t, again.Explanation, manager+" alone owns")
		}
	}
}

func TestThePatchIsGuarded(t *testing.T) {
	_, err := patched(t, strings.Replace(live(t), `"41"`, `"42"`, 1), plan(t, live(t), "flux").Patches)
	require.ErrorIs(t, err, jsonpatch.ErrTestFailed)

	forgotten := plan(t, wiped(t), "flux")
	assert.Contains(t, forgotten.Explanation, "wiped, or kubectl ran without --show-managed-fields")
	_, err = patched(t, live(t), forgotten.Patches)
	require.ErrorIs(t, err, jsonpatch.ErrTestFailed)
}

func TestEveryFormOfInputGivesTheSame(t *testing.T) {
	inV1beta1, _, _ := strings.Cut(strings.Replace(live(t), "v1beta2", "v1beta1", 1), "      - name: node-ip")
	inV1beta1 += "        {node-ip: <secret>, v: '2'}\n"
	for name, input := range map[string]string{
		"JSON":         asJSON(t, live(t)),
		"CRLF and BOM": "\uFEFF" + strings.ReplaceAll(live(t), "\n", "\r\n"),
		"a stream":     "---\n# nothing\n---\n{apiVersion: v1, kind: Secret}\n---\n" + live(t) + "---\n",
		"a List":       `{"apiVersion": "v1", "kind": "List", "items": [` + asJSON(t, live(t)) + `]}`,
		"v1beta1":      inV1beta1,
	} {
		assert.Equal(t, plan(t, live(t), "flux"), plan(t, input, "flux"), name)
	}
}

func TestSeveralObjectsGetALineEach(t *testing.T) {
	bare := "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfig, metadata: {name: bare, resourceVersion: '1'}}\n"
	second := strings.Replace(wiped(t), "worker", "second", 1)
	result := plan(t, live(t)+"---\n"+bare+"---\n"+second, "flux")
	assert.Equal(t, plan(t, live(t), "flux").Patches+plan(t, second, "flux").Patches, result.Patches)
	assert.Contains(t, result.Explanation, "KubeadmConfig bare: no arguments.")
	assert.Regexp(t, `sed -n 2p adopt.json \| kubectl patch \S+/second .* /dev/stdin\n`, result.Explanation)
}

func TestNamesStayText(t *testing.T) {
	input := strings.NewReplacer("name: worker", `name: "a'; $(b)\nc"`, "namespace: fleet", "namespace: d e", "manager: helm", `manager: "\e[2J"`).Replace(live(t))
	explanation := plan(t, input, "flux").Explanation
	assert.NotContains(t, explanation, "\x1b")
	words, err := shell.Fields(regexp.MustCompile(`kubectl patch .*`).FindString(explanation), nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"kubeadmconfigs.v1beta2.bootstrap.cluster.x-k8s.io/a'; $(b)\nc", "--namespace=d e"}, words[2:4])
}

func TestBadInput(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(live(t), old, replacement, 1) }
	for _, c := range []struct {
		input, says string
		line        int
	}{
		{"", "no KubeadmControlPlane", 0},
		{"{apiVersion: v1, kind: List, items: []}", "no KubeadmControlPlane", 0},
		{"NAME AGE\nworker 3d\n", "expected a map", 1},
		{with("v1beta2", "v1alpha4"), "v1alpha4", 1},
		{with(`resourceVersion: "41"`, "uid: a"), "live object", 1},
		{with("f:format: {}", "f:format: [a]"), "expected a map", 12},
		{with("    operation: Update\n", ""), "operation", 8},
		{with("        value: <secret>\n", ""), "a name and a value", 47},
		{with("value: <secret>\n", "value: [a]\n"), "expected a string", 48},
	} {
		_, err := Plan(documents(t, c.input), "flux")
		var bad *Error
		require.ErrorAs(t, err, &bad, c.says)
		assert.Contains(t, bad.Message, c.says)
		assert.Equal(t, c.line, bad.Line, c.says)
	}
}
