package flatcarprecommands_test

import (
	"encoding/json"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/mendtest"
	"github.com/kubeadmend/kubeadmend/internal/shell"
)

// Single letters stand for the paths, so that the fuzzer keeps each one intact. A section sign starts the next list item.
var expand = strings.NewReplacer("I", "/run/kubeadm/kubeadm.yaml", "J", "/run/kubeadm/kubeadm-join-config.yaml", "K", "/etc/kubeadm.yml",
	"P", "/run/kubeadm/proxy.yaml", "S", "/run/setup.sh", "M", "/run/kubeadm/missing.yaml")

func manifest(t testing.TB, commands []string, script string) string {
	t.Helper()
	quote := func(value any) string {
		text, err := json.Marshal(value)
		require.NoError(t, err)
		return string(text)
	}
	return "apiVersion: bootstrap.cluster.x-k8s.io/v1beta2\nkind: KubeadmConfigTemplate\nmetadata: {name: a}\nspec:\n template:\n  spec:\n" +
		"   format: ignition\n   files:\n   - {path: /run/setup.sh, content: " + quote(script) + "}\n" +
		"   - {path: /run/kubeadm/proxy.yaml, content: \"---\\nkind: KubeProxyConfiguration\\n\"}\n   preKubeadmCommands: " + quote(commands) + "\n"
}

var (
	token    = regexp.MustCompile(`(?s)/[\w./+@~-]*|.`)
	replaced = map[string]string{
		expand.Replace("I"): "/etc/kubeadm.yml", expand.Replace("J"): "/etc/kubeadm.yml",
		expand.Replace("P"): "/etc/proxy.yaml", expand.Replace("S"): "/opt/kubeadm/setup.sh",
	}
)

func parses(script string) bool {
	_, err := new(shell.Reader).Read(script+"\n\nkubeadm\n", true)
	return err == nil
}

// checkRewrite asserts that the output parses if the input did, that only whole paths change unless a finding says
// that a command is removed, and that a second run changes nothing. It reports whether anything changed.
func checkRewrite(t *testing.T, commands, script string, unsafe bool) bool {
	t.Helper()
	items, script := strings.Split(expand.Replace(commands), "§"), expand.Replace(script)
	arguments := []string{"fix", "--rules", "flatcar-precommands", "-"}
	if unsafe {
		arguments = append(arguments, "--unsafe-fixes")
	}
	input := manifest(t, items, script)
	fixed := mendtest.Run(input, arguments...)
	if fixed.Status == 2 {
		require.Contains(t, fixed.Stderr, "limit", input)
		return false
	}
	require.NotContains(t, fixed.Stderr, "a fault in kubeadmend", input)
	require.NotContains(t, fixed.Stderr, "could not be written", input)
	require.Equal(t, fixed.Stdout, mendtest.Run(fixed.Stdout, arguments...).Stdout, input)

	spec := mendtest.Documents(t, fixed.Stdout)[0].Get("spec", "template", "spec")
	var left []string
	for _, item := range spec.Get("preKubeadmCommands").Items() {
		left = append(left, item.Text())
	}
	require.True(t, slices.Contains(items, "") || !slices.Contains(left, ""), "an empty command from\n%s", input)
	for _, pair := range [][2]string{{strings.Join(items, "\n"), strings.Join(left, "\n")}, {script, spec.Get("files").Items()[0].Get("content").Text()}} {
		require.True(t, !parses(pair[0]) || parses(pair[1]), "%q became %q", pair[0], pair[1])
		if strings.Contains(fixed.Stderr, "Applied fix: remove") {
			continue
		}
		before, after := token.FindAllString(pair[0], -1), token.FindAllString(pair[1], -1)
		require.Len(t, after, len(before), "%q became %q", pair[0], pair[1])
		for i, old := range before {
			require.Contains(t, []string{old, replaced[strings.TrimPrefix(path.Clean(old), "/var")]}, after[i], "%q became %q", pair[0], pair[1])
		}
	}
	return fixed.Stdout != input
}

var (
	leaves = []string{
		"cat P >> I", "cat P >> J", "cat P >> K", "cat M >> I", "cat M >>K", "echo --- >> J", "sed -i s/a/b/ J", "cat P | tee -a I J", "cat M | tee -a J",
		"cat <<E >> I\n---\nkind: A\nE", "cat >> J <<E\n---\nkind: A\nE", "S", "[ -f I ]", "sync", "A=$${B%.*} {{ c(d) }}", "cat \\\n P \\\n >> J",
	}
	shapes = []string{
		"@", "@\n@", "@§@", "@; @", "@ && @", "@ || true", "@ || @", "@ | @", "if a; then§@§@§fi", "if @\nthen\n@\nelse\n@\nfi", "{\n@\n}", "(@\n)",
		"sh -ec '@'", `bash -c "@"`, "sh <<X\n@\nX", "f() {\n@\n@\n}\nf", "a=$(@\n)", "a=`@`", "@ # c", "! @", "a &&\n@\n@", "case a in a)\n@\n;; esac",
	}
)

func randomScript(random *rand.Rand, depth int) string {
	if depth == 0 {
		return leaves[random.IntN(len(leaves))]
	}
	parts := strings.Split(shapes[random.IntN(len(shapes))], "@")
	for i := range parts[1:] {
		parts[i] += randomScript(random, random.IntN(depth))
	}
	return strings.Join(parts, "")
}

func TestRandomScripts(t *testing.T) {
	const rounds = 300
	random, changed := rand.New(rand.NewPCG(5, 6)), 0
	for i := range rounds {
		if checkRewrite(t, randomScript(random, 3), strings.ReplaceAll(randomScript(random, 2), "§", "\n"), i%2 == 0) {
			changed++
		}
	}
	assert.Greater(t, changed, rounds/3, "the scripts must exercise the repairs")
}

func FuzzRewrite(f *testing.F) {
	for i, shape := range shapes {
		f.Add(strings.ReplaceAll(shape, "@", leaves[i%len(leaves)])+"§S", leaves[(i+3)%len(leaves)], i%2 == 0)
	}
	f.Fuzz(func(t *testing.T, commands, script string, unsafe bool) {
		// Skip text whose JSON form is not valid YAML. The editor's tests cover that.
		if text := commands + " " + script; utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7e && !unicode.IsPrint(r) }) {
			checkRewrite(t, commands, script, unsafe)
		}
	})
}
