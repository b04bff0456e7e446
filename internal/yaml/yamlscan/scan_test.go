package yamlscan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

func join(src string, pieces ...Piece) string {
	var parts []string
	for _, p := range pieces {
		parts = append(parts, src[p.Start:p.End])
	}
	return strings.Join(parts, "¦")
}

// In these tables, ¦ marks the cuts.
func TestDocuments(t *testing.T) {
	for _, want := range []string{
		"", "a: 1\n", "---\na: 1\n¦---\nb: 2\n¦---", "# c\r\n¦--- # d\r\na: 1\r\n...\r\n¦--- x\r\n", "\uFEFF---\na: |\n  ---\n---b: 1\n",
		"%YAML 1.1\n---\na\n---\nb\n", "a\n...\n%YAML 1.1\n---\nb\n", "a\r---\rb\n---\n", "a\u2028\n---\n", "\xFF\xFEa\n---\n",
	} {
		src := strings.ReplaceAll(want, "¦", "")
		assert.Equal(t, want, join(src, Documents([]byte(src))...))
	}
}

func TestItems(t *testing.T) {
	for _, want := range []string{
		"kind: List\nitems:\n¦- a: 1\n  b:\n  - c\n¦- d\n¦",
		"\uFEFF---\r\nitems: # c\r\n¦\r\n  - a\r\n\r\n¦  # b\r\n  -\r\n    b: |\r\n      # text\r\n¦# config\r\nconfig:\r\n  items: []\r\n",
		"results:\n- x\nitems:\n¦- a¦",
	} {
		src := strings.ReplaceAll(want, "¦", "")
		head, items, tail, ok := Items([]byte(src))
		require.True(t, ok, src)
		assert.Equal(t, want, join(src, append(append([]Piece{head}, items...), tail)...))
	}
	for _, src := range []string{
		"", "items:\n", "items: []\n", "items:\n  a: 1\n", `{"items": [1]}`, "a:\n  items:\n  - x\n", "items: &a\n- x\n", "items:\n- x\nitems:\n- y\n",
		"items:\n- x\n---\na: 1\n", "a: 1\n---\nitems:\n- x\n", "items:\n  - x\n- y\n", "items:\n- x\nword\n", "items:\n- \"x\n\"\n", "'items': 1\nitems:\n- x\n",
	} {
		_, _, _, ok := Items([]byte(src))
		assert.False(t, ok, src)
	}
}

const ordinary = `--- # a pod
apiVersion: v1
kind: Pod
metadata:
  name: é # why
  labels: {app: "a", 'b': [1, {c: d}], url: http://h:1}

  annotations:
    "long": one two
      - three

      four
    quoted: "a\n\"b\"
      \ c"
    single: 'it''s

      so'
spec:
  containers:
  - command:
      - --flag={{ x }}
      - - ::1
      -
        ${V}
    args: []
    script: |+ # header
      a: b: *c
      	tab

    text: >2-
        deep
    none:
`

func TestSimple(t *testing.T) {
	for _, src := range []string{"", "# c", ordinary, strings.ReplaceAll(ordinary, "\n", "\r\n"), "\uFEFF" + ordinary + ordinary, "  - a: 1\n    b: 2"} {
		assert.True(t, Simple([]byte(src)), src)
		checkSimple(t, []byte(src))
	}
	for _, src := range []string{
		"a: &x 1\n", "a: *x\n", "a: !!str 1\n", "a: [!t b]\n", "%YAML 1.1\n---\n", `a: "\x41"`, `a: "\u0041"`, `a: "\/"`, "a: \"b\\\n  c\"\n",
		"a: b: c\n", "a:\n\tb: 1\n", "a: 1\n b: 2\n", "a:\n    b: 1\n  c: 2\n", "a: 1\n- b\n", "- a\nb: 1\n", "a: 'b\n", "a: [b\n", "a: [${V}]\n", "a: - b\n",
		"a: b # c\n  d\n", "a: |\n\tb\n", "a: |x\n", "a: \x00\n", "a: \xFF\n", "a: b\rc\n", strings.Repeat("k", 1100) + ": v\n",
		strings.Repeat("- ", 300) + "a\n", "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "a: " + strings.Repeat(",", yamledit.MaxNodes),
	} {
		assert.False(t, Simple([]byte(src)), "%.80q", src)
	}
}

func TestEveryByteIsJudgedAtEveryPlace(t *testing.T) {
	for b := range 256 {
		for at := range 17 {
			src := []byte(strings.Repeat("~ ", 9))
			src[at] = byte(b)
			require.Equal(t, b >= ' ' && b <= '~' || b == '\n' || b == '\t', printable(src), "%q", src)
		}
	}
}

func TestSimpleStaysWithinLimits(t *testing.T) {
	assert.True(t, checkSimple(t, []byte(strings.Repeat("# heaviest\n", maxIndicators-1)+"-")))
	assert.Less(t, maxSimpleSize, yamledit.MaxBytes)
	assert.Less(t, 2*maxSimpleDepth, yamledit.MaxDepth)
}

func TestSimpleDoesNotAllocate(t *testing.T) {
	src := []byte(ordinary)
	assert.Zero(t, testing.AllocsPerRun(10, func() { Simple(src) }))
}

func BenchmarkSimple(b *testing.B) {
	src := []byte(ordinary)
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		Simple(src)
	}
}

func BenchmarkItems(b *testing.B) {
	src := []byte("items:\n" + strings.Repeat("- "+strings.ReplaceAll(ordinary[4:], "\n", "\n  ")+"\n", 1000))
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		Documents(src)
		Items(src)
	}
}
