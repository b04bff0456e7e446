package flux_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/kustomize"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// merge returns, by name, what the kustomize program makes of a merge patch, with our schema or without. Flux must agree.
func merge(t *testing.T, base, patch string, withSchema bool) []*tree.Node {
	t.Helper()
	root, text := t.TempDir(), "resources: [base.yaml]\npatches: [{path: patch.yaml}]\n"
	if withSchema {
		text += "openapi: {path: openapi.json}\n"
		mendtest.Write(t, root, "openapi.json", rig.Kubeadmend(t, "", "openapi").Output(t))
	}
	mendtest.Write(t, root, "kustomization.yaml", text)
	mendtest.Write(t, root, "base.yaml", base)
	mendtest.Write(t, root, "patch.yaml", patch)
	built := rig.Command{Path: rig.Program(t, "kustomize"), Args: []string{"build", root}}.Output(t)
	byFlux, err := printed(kustomize.SecureBuild(root, root, false))
	require.NoError(t, err)
	require.Equal(t, mendtest.Data(byName(t, built)), mendtest.Data(byName(t, byFlux)))
	return byName(t, built)
}

func byName(t *testing.T, stream string) []*tree.Node {
	return slices.SortedFunc(slices.Values(mendtest.Documents(t, stream)), func(a, b *tree.Node) int {
		return strings.Compare(a.Get("metadata", "name").Text(), b.Get("metadata", "name").Text())
	})
}

func arguments(list *tree.Node) string {
	var all []string
	for _, item := range list.Items() {
		all = append(all, item.Get("name").Text()+"="+item.Get("value").Text())
	}
	return strings.Join(all, " ")
}

func TestTheSchemaMergesEveryArgumentList(t *testing.T) {
	var paths [][]string
	var base, patch string
	for _, kind := range locate.ClusterAPIKinds() {
		for _, list := range locate.ArgumentPaths() {
			path := slices.Concat(kind.Spec, list)
			head := fmt.Sprintf("---\napiVersion: %s/v1beta2\nkind: %s\nmetadata: {name: n%02d}\n%s: ", kind.Group, kind.Kind, len(paths), strings.Join(path, ": {"))
			tail := strings.Repeat("}", len(path)-1) + "\n"
			base, patch = base+head+"[{name: a, value: old}]"+tail, patch+head+"[{name: b, value: new}]"+tail
			paths = append(paths, path)
		}
	}
	require.Len(t, paths, 24)
	wiped, merged := merge(t, base, patch, false), merge(t, base, patch, true)
	for i, path := range paths {
		assert.Equal(t, "b=new", arguments(wiped[i].Get(path...)), path)
		assert.Equal(t, "b=new a=old", arguments(merged[i].Get(path...)), path)
	}
}

func TestWhatTheDocsSayOfAMerge(t *testing.T) {
	const three = "[{name: a, value: x}, {name: b, value: x}, {name: c, value: x}]"
	for _, test := range []struct{ base, patch, want string }{
		{three, "[{name: d, value: new}]", "d=new a=x b=x c=x"},
		{three, "[{name: b, value: new}]", "b=new a=x c=x"},
		{three, "[{name: a}, {name: b, value: new}]", "a=x b=new c=x"},
		{three, "[{name: b, $patch: delete}]", "a=x c=x"},
		{three, "[{$patch: replace}, {name: d, value: new}]", "d=new"},
		{"[{name: a, value: lost}, {name: a, value: x}]", "[{name: b, value: new}]", "b=new a=x"},
	} {
		merged := merge(t, config("v1beta2", "name: a", test.base, ""), config("v1beta2", "name: a", test.patch, ""), true)
		assert.Equal(t, test.want, arguments(merged[0].Get("spec", "joinConfiguration", "nodeRegistration", "kubeletExtraArgs")), test.patch)
	}
}

func TestOtherTypesMergeAsWithoutTheSchema(t *testing.T) {
	const (
		deployment = "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a, finalizers: [%s]}\nspec: {template: {spec: {containers: %s}}}\n"
		service    = "---\napiVersion: v1\nkind: Service\nmetadata: {name: b}\nspec: {ports: [{port: 53, protocol: %s}]}\n"
	)
	base := fmt.Sprintf(deployment, "a", "[{name: app, image: app, args: [a], env: [{name: A, value: a}]}, {name: sidecar, image: sidecar}]") +
		fmt.Sprintf(service, "TCP") + config("v1beta1", "name: c", "{a: old}", "")
	patch := fmt.Sprintf(deployment, "b", "[{name: app, args: [b], env: [{name: B, value: b}]}]") +
		fmt.Sprintf(service, "UDP") + config("v1beta1", "name: c", "{b: new}", "")
	merged := merge(t, base, patch, true)
	assert.Equal(t, mendtest.Data(merge(t, base, patch, false)), mendtest.Data(merged))
	containers := merged[0].Get("spec", "template", "spec", "containers").Items()
	require.Len(t, containers, 2)
	assert.Equal(t, "B=b A=a", arguments(containers[0].Get("env")))
}
