package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/kubeadmend/kubeadmend/internal/tools/upstream"
)

// fakeUpstream serves the modules in testdata/upstream.txtar. A file's name is "VERSION MODULE/PATH", where the version *
// stands for any that has no file of its own.
func fakeUpstream(t *testing.T, replace ...string) upstream.Fetcher {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/upstream.txtar")
	require.NoError(t, err)
	return func(module, version string) (fs.FS, error) {
		files := fstest.MapFS{}
		for _, want := range []string{"*", strings.Replace(version, "v0.", "v1.", 1)} {
			for _, file := range archive.Files {
				if name, found := strings.CutPrefix(file.Name, want+" "+module+"/"); found {
					files[name] = &fstest.MapFile{Data: []byte(strings.NewReplacer(replace...).Replace(string(file.Data)))}
				}
			}
		}
		return files, nil
	}
}

// tablesAt137 writes tables that end at 1.37, and returns their directory.
func tablesAt137(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "data"), 0o755))
	for name, text := range map[string]string{
		"releases":          "release source kubeadm_apis etcd\n1.37 v1.37.0 v1beta4 3.6\n",
		"kubeadm-gates":     "gate first last locked_from locked_value\nOld 1.30   \n",
		"flag-types":        "component flag type\nkubelet v Level\n",
		"names":             "set name first last\ncontroller gone 1.29 \ncontroller job 1.29 \n",
		"etcd-flags":        "flag first last\nname 3.5 \nproxy 3.5 \n",
		"gates":             "gate first last locked_from locked_value evidence\nGone 1.29    measured\nStable 1.29    measured\n",
		"gate-dependencies": "release gate needs gate_default needs_default\n1.37 Gone Stable false true\n1.38 Gone Stable false true\n",
		"flags": "component flag first last delete_is_safe evidence\nkubelet hidden 1.29   measured\nkubelet shared 1.29  yes measured\n" +
			"kubelet v 1.29   measured\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "data", name+".tsv"), []byte(strings.ReplaceAll(text, " ", "\t")), 0o644))
	}
	return dir
}

func rows(t *testing.T, dir string) string {
	t.Helper()
	var all strings.Builder
	for _, name := range []string{"releases", "kubeadm-gates", "etcd-flags", "gates", "gate-dependencies", "flags", "flag-types", "names"} {
		text, err := os.ReadFile(filepath.Join(dir, "data", name+".tsv"))
		require.NoError(t, err)
		_, body, _ := strings.Cut(string(text), "\n")
		fmt.Fprintf(&all, "%s:\n%s", name, strings.ReplaceAll(body, "\t", "|"))
	}
	return regexp.MustCompile(`(?m)^(cipher suite|.*(apiextensions|apiregistration)).*\n`).ReplaceAllString(all.String(), "")
}

func TestAddRelease(t *testing.T) {
	const want = `releases:
1.37|v1.37.0|v1beta4|3.6
1.38|v1.38.0|v1beta4|3.7
kubeadm-gates:
Fresh|1.38||1.38|true
Old|1.30|1.37||
etcd-flags:
feature-gates|3.7|
force|3.7|
name|3.5|
proxy|3.5|3.6
gates:
AllAlpha|1.38||||source
AllBeta|1.38||||source
Client|1.38||||source
Gone|1.29|1.37|||measured to 1.34
Stable|1.29||1.38|true|measured to 1.34
gate-dependencies:
1.37|Gone|Stable|false|true
1.38|Stable|Client|true|true
flags:
kubelet|hidden|1.29|||measured
kubelet|new-flag|1.38|||source
kubelet|shared|1.29|1.37|yes|measured to 1.34
kubelet|v|1.29|||measured
flag-types:
kubelet|new-flag|duration
kubelet|v|Level
names:
API group and version|batch/v1|1.38|
CPU manager policy option|whole|1.38|
admission plugin|NodeRestriction|1.38|
alpha policy option|whole|1.38|
controller|cloud-node-lifecycle-controller|1.38|
controller|gone|1.29|1.37
controller|job|1.29|
controller|job-controller|1.38|
controller|node-route-controller|1.38|
controller|service-lb-controller|1.38|
topology manager policy option|close|1.38|
`
	dir := tablesAt137(t)
	for range 2 { // reading a release again changes nothing
		require.NoError(t, addRelease(dir, "v1.38.0", fakeUpstream(t)))
		assert.Equal(t, want, rows(t, dir))
	}
	generated, err := os.ReadFile(filepath.Join(dir, "covered_generated.go"))
	require.NoError(t, err)
	assert.Contains(t, string(generated), "const LastCovered = 38\n")

	require.NoError(t, addRelease(dir, "v1.38.0", fakeUpstream(t, "new_flag", "renamed")))
	assert.NotContains(t, rows(t, dir), "new-flag|1.38", "a final release replaces its candidate")
}

func TestNothingIsWrittenAfterAnError(t *testing.T) {
	for message, c := range map[string]struct {
		tag     string
		replace []string
	}{
		"the tables end at 1.37":        {tag: "v1.39.0"},
		"add it to foreignConstants":    {"v1.38.0", []string{"newFlag, ", "elsewhere.Name(), "}},
		"nothing in pkg/kubeapiserver/": {"v1.38.0", []string{"PluginName", "Moved"}},
		"no DefaultEtcdVersion":         {"v1.38.0", []string{"DefaultEtcdVersion", "Moved"}},
		"found no feature gates in ver": {"v1.38.0", []string{"defaultVersionedKubernetesFeatureGates", "moved"}},
	} {
		dir := tablesAt137(t)
		before := rows(t, dir)
		require.ErrorContains(t, addRelease(dir, c.tag, fakeUpstream(t, c.replace...)), message)
		assert.Equal(t, before, rows(t, dir))
	}
}
