package examples_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kubeadmend/kubeadmend/internal/cli"
)

var update = flag.Bool("update", false, "rewrite the expected files")

// TestMain puts the test binary on PATH as kubeadmend, where kustomize finds the examples' exec function.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kubeadmend": func() {
		os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

func kustomizer() *krusty.Kustomizer {
	options := krusty.MakeDefaultOptions()
	options.PluginConfig = types.EnabledPluginConfig(types.BploUseStaticallyLinked)
	options.PluginConfig.FnpLoadingOptions.EnableExec = true
	return krusty.MakeKustomizer(options)
}

func build(t *testing.T, folder string) string {
	t.Helper()
	resources, err := kustomizer().Run(filesys.MakeFsOnDisk(), folder)
	require.NoError(t, err)
	text, err := resources.AsYaml()
	require.NoError(t, err)
	return string(text)
}

func expect(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		require.NoError(t, os.WriteFile(name, []byte(got), 0o644))
	}
	want, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Equal(t, string(want), got)
}

func TestEachTransformerThroughKustomize(t *testing.T) {
	for _, name := range []string{"flatcar-precommands", "args-dedupe", "ssa-safe-list", "kind-taint-to-flag"} {
		t.Run(name, func(t *testing.T) {
			repaired, expected := build(t, name), filepath.Join(name, "expected.yaml")
			assert.NotEqual(t, build(t, filepath.Join(name, "input")), repaired)
			expect(t, expected, repaired)

			var findings bytes.Buffer
			assert.Zero(t, cli.Run([]string{"check", "--fail-on", "warning", expected}, nil, &findings, &findings), findings.String())
		})
	}
}

func TestKindConfigThroughTheCommand(t *testing.T) {
	t.Chdir("kind-taint-to-flag")
	input, err := os.ReadFile("input/kind.yaml")
	require.NoError(t, err)
	var repaired, findings bytes.Buffer
	require.Zero(t, cli.Run([]string{"fix", "--config", "mend.yaml", "-"}, bytes.NewReader(input), &repaired, &findings), findings.String())
	assert.Contains(t, repaired.String(), "dedicated=batch:NoSchedule")
	expect(t, "expected-kind.yaml", repaired.String())
}

func TestTheClusterGetsItsVariableAsAFlag(t *testing.T) {
	var output bytes.Buffer
	require.Zero(t, cli.Run([]string{"render", "clusterclass"}, nil, &output, &output), output.String())
	assert.Regexp(t, `name: tls-min-version\s+value: "?VersionTLS13`, output.String())
	assert.Zero(t, cli.Run([]string{"check", "--fail-on", "warning", "clusterclass"}, nil, &output, &output), output.String())
}

func TestKustomizeLayouts(t *testing.T) {
	for folder, expected := range map[string]string{
		"exec": "expected.yaml", "with-component": "expected.yaml", "overlay": "overlay/expected.yaml", "in-base": "in-base/expected.yaml",
	} {
		t.Run(folder, func(t *testing.T) {
			expect(t, filepath.Join("kustomize", expected), build(t, filepath.Join("kustomize", folder)))
		})
	}
}

func TestCheckModeFailsTheBuild(t *testing.T) {
	_, err := kustomizer().Run(filesys.MakeFsOnDisk(), "kustomize/check")
	require.ErrorContains(t, err, "exit status 1")
}
