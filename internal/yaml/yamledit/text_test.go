package yamledit

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func parse(t *testing.T, src string) *Text {
	t.Helper()
	text, err := Parse([]byte(src))
	require.NoError(t, err)
	return text
}

func TestOffset(t *testing.T) {
	const src = "\uFEFFé: '\u2028'\r\nl:\r\n- ü: &x [😀, b]\r\nnone:\r\n"
	text := parse(t, src)
	for path, rest := range map[string]string{"": "é:", "l": "- ü", "l.0": "ü:", "l.0.ü": "&x", "l.0.ü.1": "b]", "none": "\r\n"} {
		at, ok := text.Offset(get(text, path))
		require.True(t, ok)
		assert.True(t, strings.HasPrefix(src[at:], rest), "%s is at %q", path, src[at:])
	}
	_, ok := text.Offset(String("new"))
	assert.False(t, ok)
}

// In each case the value's @ stands in the source at the ¦.
func TestValueOffset(t *testing.T) {
	for _, marked := range []string{
		"a: é¦@", "a: !!str &x z¦@", "a: x  \n\n\n   y ¦@", "a: 'it''s\n  ''¦@'", `a: "\n\u00e9\U0001F600\L¦\x40"`, "a: \"x\\\n\n  \\ ¦@\"",
		"a: | # c\n\n  x\n\n   ¦@\n", "a: >2\n   x\n  y\n\n  z\n  ¦@\n", "a: >\n  x\n\u2028  ¦@\n",
	} {
		for _, marked := range []string{marked, strings.ReplaceAll(marked, "\n", "\r\n")} {
			text := parse(t, strings.Replace(marked, "¦", "", 1))
			n := get(text, "a")
			i := strings.IndexByte(n.Value, '@')
			n.Value = "changed"
			at, ok := text.ValueOffset(n, i)
			require.True(t, ok)
			assert.Equal(t, strings.Index(marked, "¦"), at, marked)
		}
	}
}

func TestValueOffsetAtTheEdges(t *testing.T) {
	text := parse(t, "a: 'xy'\n")
	for i, want := range map[int]int{-1: 4, 2: 6, 99: 6} {
		at, _ := text.ValueOffset(get(text, "a"), i)
		assert.Equal(t, want, at)
	}
	_, ok := text.ValueOffset(get(text, ""), 0)
	assert.False(t, ok)
}

func TestString(t *testing.T) {
	for style, values := range map[yaml.Style][]string{
		0:                 {"x", "--a=b,c", "10.0.0.1", "1.2.3", "30s", "a:b", "::1", "é", "/a#b", "${V}"},
		yaml.LiteralStyle: {"a\nb", " a\n"},
		yaml.DoubleQuotedStyle: {
			"", "y", "Off", "~", "120", "0o7", "0x_f", "1_0", "1e3", "1e999", ".inf", "1:30", "2001-1-2", "2001-12-14 21:59:43.10 -5", "<<", "=",
			"-", "- a", "a: b", "a:", "a #b", "*a", " a", "---", "\n", "a\r\n", "a\tb", "a\u2028b",
		},
	} {
		for _, value := range values {
			assert.Equal(t, style, String(value).Style, "%q", value)
			got := get(parse(t, render(t, "a: 1\n", replace("a", String(value)))), "a")
			assert.Equal(t, []any{value, yaml.NodeTagString, style}, []any{got.Value, got.Tag, got.Style})
		}
	}
}

func TestStylesAreTheLibrarys(t *testing.T) {
	assert.Equal(t, []yaml.Style{yaml.DoubleQuotedStyle, yaml.SingleQuotedStyle, yaml.LiteralStyle, yaml.FoldedStyle},
		[]yaml.Style{doubleQuoted, singleQuoted, literal, folded})
}

func TestComments(t *testing.T) {
	text := parse(t, "# 1\n\n# 2\na: # 3\n  # 4\n  - x # 5\n  - [y] # 6\n# 7\n\nb: |\n  # text\n\n# 8\n")
	assert.Equal(t, []string{"# 1", "# 2", "# 3", "# 4", "# 5", "# 6", "# 7", "# 8"}, Comments(text.Documents[0]))
}

func refusal(t *testing.T, src string) *Error {
	t.Helper()
	_, err := Parse([]byte(src))
	var refused *Error
	require.ErrorAs(t, err, &refused, "%.80q", src)
	return refused
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		src   string
		line  int
		cause string
	}{
		{"secret: b: c\n", 1, "mapping values"},
		{"a:\n  b: 1\n  c:\n    d: 1\n   secret: 2\n", 5, "expected key"},
		{"a: 1\n---\nb:\n- x\nsecret\nc: 1\n", 5, "expected ':'"},
		{"a: 1\nb: 'secret\nc: 1\n", 2, "end of stream"},
		{"a: [secret\nb: 1\nc: 1\n", 1, "expected ','"},
		{"{\n\t\"a\": 1,\n\t\"b\": \"secret\" \"c\"\n}\n", 3, "expected ','"},
		{"a: 1\nb: *secret\n", 2, "alias"},
		{"a: 1\r\nb: secret\x01\r\n", 2, "control characters"},
		{"a:\n\tsecret: 1\n", 2, "tab"},
		{"a:\n  b: c\n\tsecret: 1\n", 3, "tab"},
		{"a: |\n  b\n\tsecret\n", 3, "tab"},
		{"a: 1\n{{- if .secret }}\nb: 1\n", 2, "Helm"},
		{"a: 1\n{{ include \"secret\" . }}\nb: 1\n", 2, "Helm"},
		{"a: 1\nb: {{ .secret }}-x\n", 2, "Helm"},
		{"a: 1\nb: [${secret}]\n", 2, "${...}"},
		{"a: 1\nb: [\n  x,\n  ${secret}\n]\n", 4, "${...}"},
		{"\n" + `secret: "\ud83d\ude00"`, 2, "JSON pair"},
		{`a: "secret\/b"`, 1, "write /"},
		{"a:\u00A0secret\nb: 1\n", 2, "no-break space"},
		{"a: 1\nb:\u00A0secret\nc: 1\n", 2, "no-break space"},
		{"```yaml\nsecret: 1\n```\n", 1, "code fence"},
		{"a: 1\nb: secret\xE9\n", 2, "UTF-8"},
		{"\xFF\xFEa\x00", 1, "UTF-16"},
		{"a\x00:\x00", 1, "UTF-16"},
		{"\uFEFF\uFEFFa: 1\n", 1, "BOM"},
		{"a: 1\n\uFEFF---\nsecret: 1\n", 2, "BOM"},
	} {
		err := refusal(t, c.src)
		assert.Equal(t, c.line, err.Line, "%q", c.src)
		assert.Contains(t, err.Message, c.cause, "%q", c.src)
		assert.NotContains(t, err.Error(), "secret")
		assert.False(t, err.Limit)
	}
}
