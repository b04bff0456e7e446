package yamledit

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestEntries(t *testing.T) {
	nested := func() *yaml.Node { return mapping(String("k"), list(mapping(strs("p", "q", "r", "s")...))) }
	runCases(t, []renderCase{
		{"append", "a:\n- x\n\n# b\nb: 1\n", add("a", String("on")), "a:\n- x\n- \"on\"\n\n# b\nb: 1\n"},
		{"append without final break", "a:\n  - x", add("a", String("z")), "a:\n  - x\n  - z"},
		{"append after deeper comments", "a:\n  x: 1\n  # y: 2\n", add("", strs("b", "c")...), "a:\n  x: 1\n  # y: 2\nb: c\n"},
		{"append with the nearest line end", "a: 1\nb: 2\r\n", add("", strs("c", "d")...), "a: 1\nb: 2\r\nc: d\r\n"},
		{"insert above a comment", "- a\n# b\n- b\n", insert("", 1, String("x")), "- a\n- x\n# b\n- b\n"},
		{"insert below the header", "# header\na: 1\n", insert("", 0, strs("k", "v")...), "# header\nk: v\na: 1\n"},
		{"insert after a dash", "- a: 1\n", insert("0", 0, strs("k", "v")...), "- k: v\n  a: 1\n"},
		{"default style", "a: 1\n", add("", String("n1"), nested()), "a: 1\nn1:\n  k:\n  - p: q\n    r: s\n"},
		{"wide style", "a:\n    b:\n      -   c: 1\n", add("", String("n1"), nested()), "a:\n    b:\n      -   c: 1\nn1:\n    k:\n      -   p: q\n          r: s\n"},
		{"remove", "a: 1\nb:\n  c: |\n    # text\nd: 1\n", remove("b"), "a: 1\nd: 1\n"},
		{"remove the last without final break", "a: 1\nb: 2", remove("b"), "a: 1"},
		{"remove a duplicate", "a: 1\nb: 2\na: 3\n", remove("a"), "b: 2\na: 3\n"},
		{"comment moved from a removed key", "a:\n# c\n\n  b:\n    d: 1\n", with("a", func(n *yaml.Node) {
			n.Content = n.Content[1].Content
			n.Content[0].HeadComment = "# c"
		}), "a:\n# c\n\n  d: 1\n"},
		{"remove after a dash", "- a: 1 # one\n  # two\n  b: 2\n", remove("0.a"), "# one\n# two\n- b: 2\n"},
		{"remove keeps comments", "l:\n  - a\n  # head\n  - k: v # line\n    # inner\n    j: w\n  - c\n", remove("l.1"), "l:\n  - a\n  # head\n  # line\n  # inner\n  - c\n"},
		{"emptied", "a: # c\n  k: v # d\nb:\n- x\n", all(remove("a.k"), remove("b.0")), "a: {} # c\n  # d\nb: []\n"},
		{"reorder", "l:\n# a\n- a # 1\n\n# b\n- b # 2\n", with("l", func(n *yaml.Node) { slices.Reverse(n.Content) }), "l:\n# b\n- b # 2\n\n# a\n- a # 1\n"},
		{"scalar to list", "a: x # c\nb: 1\n", with("a", func(n *yaml.Node) { *n = *list(strs("p")...) }), "a: # c\n- p\nb: 1\n"},
		{"list to scalar", "a:\n- x # c\nb: 1\n", replace("a", String("p")), "a: p\n# c\nb: 1\n"},
		{"null to mapping", "a:\nb: 1\n", replace("a", mapping(strs("k", "v")...)), "a:\n  k: v\nb: 1\n"},
		{"replaced by a copy", "a:\n  k:  'v' # c\n\n  l: w\n", replace("a", mapping(strs("k", "v", "l", "x")...)), "a:\n  k:  'v' # c\n\n  l: x\n"},
		{"explicit keys", "? a\n: 1\n? [b]\nc: 1\n", all(set("a", "2"), set("c", "2")), "a: 2\n? [b]\nc: 2\n"},
		{"long key", "a: 1\n", add("", strs(strings.Repeat("k", 1100), "v")...), "a: 1\n? " + strings.Repeat("k", 1100) + "\n: v\n"},
		{"null with a bare tag", "- !\n- x\n", set("1", "z"), "- !\n- z\n"},
		{"key that is no plain value", "l:\n  a:: 1\n", with("l", toList), "l:\n- name: \"a:\"\n  value: 1\n"},
		{"indented item", "  # c\n  - a: 1\n    b: 2\n", all(remove("0.a"), add("0", strs("c", "d")...)), "  # c\n  - b: 2\n    c: d\n"},
		{"root with a tag", "--- !!map\n# c\na: 1\n", set("a", "2"), "--- !!map\n# c\na: 2\n"},
	})
}

func TestMoves(t *testing.T) {
	const asMap = "args: # all\n  # about a\n  a: '1'  # why\n\n  b: |\n    text\nz: 1\n"
	const asList = "args: # all\n# about a\n- name: a\n  value: '1'  # why\n\n- name: b\n  value: |\n    text\nz: 1\n"
	wrap := with("a", func(n *yaml.Node) { inner := *n; *n = *mapping(String("w"), &inner) })
	runCases(t, []renderCase{
		{"map to list", asMap, with("args", toList), asList},
		{"list to map", asList, with("args", toMap), asMap},
		{"list to map without a duplicate", "l:\n- name: a\n  value: x # 1\n- name: b # 2\n  value: w # 3\n", all(remove("l.0"), with("l", toMap)),
			"l:\n  # 1\n  # 2\n  b: w # 3\n"},
		{"flow map to list", "l: {a: 'x', b: w}\n", with("l", toList), "l: [{name: a, value: 'x'}, {name: b, value: w}]\n"},
		{"deeper", "# top\nm:\n  k: 1\n# a\na:   # b\n  - |\n    text\n\n  - [x,\n     y]\n", move("a", "m"),
			"# top\nm:\n  k: 1\n  # a\n  a:   # b\n    - |\n      text\n\n    - [x,\n       y]\n"},
		{"shallower", "m:\n  k: 1\n  a: |2\n     text\n", move("m.a", ""), "m:\n  k: 1\na: |2\n   text\n"},
		{"under a new key", "a:\n  k: 1 # c\n\n  l: 2\n", func(text *Text) { replace("a", mapping(String("w"), get(text, "a")))(text) },
			"a:\n  w:\n    k: 1 # c\n\n    l: 2\n"},
		{"wrapped in place", "a:\n  k:  1 # c\n  l: 2\n", wrap, "a:\n  w:\n    k:  1 # c\n    l: 2\n"},
		{"into brackets", "f: [x]\nl:\n- a,b\n- k: |\n    t\n", all(move("l.0", "f"), move("l.0", "f")), "f: [x, \"a,b\", {k: \"t\\n\"}]\nl: []\n"},
	})
}

func TestAddedComments(t *testing.T) {
	noted := func(value, head, line string) *yaml.Node {
		n := String(value)
		n.HeadComment, n.LineComment = head, line
		return n
	}
	lift := func(path string) edit {
		return with(path, func(n *yaml.Node) { n.HeadComment += "\n# lifted\n# twice" })
	}
	runCases(t, []renderCase{
		{"on new nodes", "a: 1\n", add("", noted("k", "# head\nbare", ""), noted("v", "", "# line")), "a: 1\n# head\n# bare\nk: v # line\n"},
		{"on an old node", "a: 1\n", with("a", func(n *yaml.Node) { n.LineComment = "# line" }), "a: 1 # line\n"},
		{"in brackets", "a: [x]\n", add("a", noted("v", "", "# line")), "a: [\n  x,\n  v # line\n]\n"},
		{"not in JSON", `["x"]`, add("", noted("v", "# head", "")), `["x", "v"]`},
		{"lifted from an item", "l:\n- a\n# own\n- |\n  # lifted\n- b\n", all(lift("l.1"), remove("l.1")), "l:\n- a\n# own\n# lifted\n# twice\n- b\n"},
		{"lifted from a value", "a: 1\nb: x\n", all(lift("b"), remove("b")), "a: 1\n# lifted\n# twice\n"},
		{"carried over by the caller", "l:\n- a\n- b # c\nm: 1\n", all(remove("l.1"), add("", String("k"), noted("v", "", "# c"))), "l:\n- a\nm: 1\nk: v # c\n"},
	})
}

func TestDocuments(t *testing.T) {
	drop := func(at int) edit {
		return func(text *Text) { text.Documents = slices.Delete(text.Documents, at, at+1) }
	}
	more := func(text *Text) { text.Documents = append(text.Documents, document(mapping(strs("k", "v")...))) }
	runCases(t, []renderCase{
		{"markers stay", "%YAML 1.1\n--- # c\na: 1\n...\n---\n---\n# only\n", set("a", "2"), "%YAML 1.1\n--- # c\na: 2\n...\n---\n---\n# only\n"},
		{"remove the first", "# c\na: 1 # d\n---\nb: 2\n", drop(0), "# c\n# d\n---\nb: 2\n"},
		{"remove the last", "a: 1\n---\nb: 2", drop(1), "a: 1"},
		{"remove the only", "---\na: 1\n", drop(0), ""},
		{"append", "a: 1\n", more, "a: 1\n---\nk: v\n"},
		{"append to comments", "# c\n", more, "# c\nk: v\n"},
		{"reorder", "a: 1\n---\nb: 2\n", func(text *Text) { slices.Reverse(text.Documents) }, "---\nb: 2\n---\na: 1\n"},
		{"fill an empty one", "--- # c\n# d\n---\nb: 2\n", replace("", mapping(strs("k", "v")...)), "--- # c\nk: v\n# d\n---\nb: 2\n"},
		{"empty a full one", "---\n# c\na: 1 # d\n", remove("a"), "---\n# c\n{}\n# d\n"},
		{"root after the marker", "--- x\n", replace("", list(strs("p")...)), "---\n- p\n"},
	})
}

func TestUnchangedIsTheSource(t *testing.T) {
	for _, src := range []string{"# c", "a:   [1,2]\r\n\r\n", "---\n...\n"} {
		bytes := []byte(src)
		text, err := Parse(bytes)
		require.NoError(t, err)
		out, err := text.Render()
		require.NoError(t, err)
		assert.Same(t, &bytes[0], &out[0])
		assert.Len(t, out, len(src))
	}
}

func TestRefusals(t *testing.T) {
	for name, e := range map[string]edit{
		"anchor removed":      remove("a"),
		"key without a value": add("", String("k")),
		"nil":                 replace("b", nil),
		"cycle":               func(text *Text) { replace("b", get(text, ""))(text) },
		"invalid UTF-8":       replace("b", String("\xff")),
	} {
		text, err := Parse([]byte("a: &x 1\nb: *x\n"))
		require.NoError(t, err)
		e(text)
		_, err = text.Render()
		assert.Error(t, err, name)
	}
}
