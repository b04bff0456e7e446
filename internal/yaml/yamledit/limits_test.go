package yamledit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlscan/yamltest"
)

func nest(depth int, inner string) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

func aliasBomb(leaf string, levels int) string {
	src := "a0: &a0 " + leaf + "\n"
	for i := range levels {
		src += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	return src
}

func TestLimits(t *testing.T) {
	for cause, sources := range map[string][]string{
		"200 levels":    {nest(MaxDepth+1, ""), nest(50_000, ""), strings.Repeat("- ", 50_000), "- &a " + nest(150, "") + "\n- " + nest(150, "*a")},
		"1000000 nodes": {aliasBomb("x", 30)},
		"64 MiB":        {aliasBomb(strings.Repeat("x", 100_000), 3)},
		"24 MiB":        {strings.Repeat("x", MaxBytes+1)},
		"contains it":   {"&a [*a]", "a: &a\n  <<: *a\n"},
		"700000 keys":   {strings.Repeat("-\n", MaxNodes), strings.Repeat("#\n", MaxNodes/commentWeight) + "-", "[" + strings.Repeat("1,", maxEstimate) + "1]"},
	} {
		for _, src := range sources {
			err := refusal(t, src)
			assert.Contains(t, err.Message, cause)
			assert.True(t, err.Limit)
		}
	}
	parse(t, aliasBomb("x", 5))
	assert.Equal(t, nest(MaxDepth, "z"), render(t, nest(MaxDepth, "x"), set(strings.Repeat("0.", MaxDepth), "z")))
}

func TestAnEditMayNotPassALimit(t *testing.T) {
	text := parse(t, "- a\n")
	add("", slices.Repeat(strs("b"), MaxNodes)...)(text)
	_, err := text.Render()
	assert.ErrorContains(t, err, "700000 keys")
}

func TestLargeTextsReachTheParser(t *testing.T) {
	for _, src := range []string{
		strings.Repeat("- name: k\n  value: v\n", MaxNodes/5), "[" + strings.Repeat("{name: k, value: v}, ", MaxNodes/5-1) + "]",
		"[" + strings.Repeat(`{"name": "k", "value": "a,b: {c}"},`, MaxNodes/5) + "1]",
	} {
		assert.NoError(t, checkBytes([]byte(src)), "%.40s", src)
	}
}

func TestTheEstimateIsNeverTooLow(t *testing.T) {
	sources := []string{"-\n-\n", "a:\nb:\n", "---\n---\n---\n", "{a,b,c}", "?\n?\n", `["a":b,"c":d]`, "[a: ,? b]", "[[]:a,{}:b]"}
	for seed := range uint64(300) {
		sources = append(sources, string(yamltest.Generate(rand.New(rand.NewPCG(seed, 0)))))
	}
	for _, src := range sources {
		estimate := 2 // for a first document without a marker
		for i := range len(src) {
			estimate += weight([]byte(src), i)
		}
		if docs, err := decode([]byte(src)); err == nil {
			assert.GreaterOrEqual(t, estimate, countNodes(docs), "%q", src)
		}
	}
}

func TestCheckLimits(t *testing.T) {
	var root yaml.Node
	require.NoError(t, yaml.Unmarshal([]byte(aliasBomb("x", 30)), &root))
	require.Error(t, CheckLimits(&root))
	require.Error(t, CheckLimits(root.Content[0].Content[61]), "the anchors are outside this tree")
	require.NoError(t, CheckLimits(root.Content[0].Content[3]))
}
