package yamledit

import (
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestScalars(t *testing.T) {
	style := func(s yaml.Style) edit { return with("a", func(n *yaml.Node) { n.Style = s }) }
	retag := func(tag string) edit { return with("a", func(n *yaml.Node) { n.Tag = tag }) }
	runCases(t, []renderCase{
		{"plain", "é:   ü  # c\n\na:   x   # why \nb: {{ x }}\nc: ${V}\n", set("a", "z"), "é:   ü  # c\n\na:   z   # why \nb: {{ x }}\nc: ${V}\n"},
		{"after wide characters", "{é😀: ü, a: x}\n", set("a", "z"), "{é😀: ü, a: z}\n"},
		{"trailing blanks", "a: x  \n", set("a", "z"), "a: z  \n"},
		{"no final break", "a: x", set("a", "z"), "a: z"},
		{"on its own line", "a: # c\n   x\n", set("a", "z"), "a: # c\n   z\n"},
		{"boolean word", "a: x\n", set("a", "on"), "a: \"on\"\n"},
		{"number as a string", "a: x\n", set("a", "120"), "a: \"120\"\n"},
		{"number stays one", "a: 1\n", set("a", "2"), "a: 2\n"},
		{"number to string", "a: 1 # c\n", retag("!!str"), "a: \"1\" # c\n"},
		{"string to number", "a: '1'\n", retag("!!int"), "a: 1\n"},
		{"style set", "a: on\n", style(yaml.SingleQuotedStyle), "a: 'on'\n"},
		{"style set on a number", "a: 1\n", style(yaml.DoubleQuotedStyle), "a: \"1\"\n"},
		{"style cleared", "a: 'x'\n", style(0), "a: x\n"},
		{"single quotes", "a: 'x'\n", set("a", "it's"), "a: 'it''s'\n"},
		{"double quotes", "a: \"x\"\n", set("a", "\"\n\x01"), "a: \"\\\"\\n\\u0001\"\n"},
		{"other escapes stay", `a: "\u00e9x \x41"` + "\n", swap("a", "x", "y"), `a: "\u00e9y \x41"` + "\n"},
		{"comma in brackets", "a: [x]\n", set("a.0", "p,q"), "a: [\"p,q\"]\n"},
		{"pointer replaced", "a: 'x' # c\n", replace("a", String("z")), "a: 'z' # c\n"},
		{"item replaced", "- x # c\n- w\n", replace("0", String("z")), "- z # c\n- w\n"},
		{"key", "a:   x # c\n'b': 1\n", all(rename("a", "no"), rename("b", "c")), "\"no\":   x # c\n'c': 1\n"},
		{"null filled", "a: # c\nb:\n", all(set("a", "x"), set("b", "z")), "a: x # c\nb: z\n"},
		{"null made", "a: x # c\n", all(set("a", ""), retag("!!null")), "a: # c\n"},
		{"tag", "a: !!str x\nb: !own y\n", all(set("a", "1"), set("b", "z")), "a: !!str 1\nb: !own z\n"},
		{"beside anchors", "x: &x {k: v}\nm:\n  <<: *x\na: *x\nb: 1\n", set("b", "2"), "x: &x {k: v}\nm:\n  <<: *x\na: *x\nb: 2\n"},
		{"lone CR", "a: x\rb: x\r", all(set("a", "z"), add("", strs("c", "d")...)), "a: z\rb: x\rc: d\r"},
		{"mixed line ends", "a: x\r\nb: x\nc: x\r\n", all(set("a", "z"), set("b", "z")), "a: z\r\nb: z\nc: x\r\n"},
	})
}

func TestLongScalars(t *testing.T) {
	runCases(t, []renderCase{
		{"plain to literal", "a: x # c\nb: 1\n", set("a", "p\nq\n"), "a: | # c\n  p\n  q\nb: 1\n"},
		{"literal line", "a: |  # c\n    p\n    \n    q\n\nb: 1\n", swap("a", "q", "r\ns"), "a: |  # c\n    p\n    \n    r\n    s\n\nb: 1\n"},
		{"literal mixed ends", "a: |\r\n  p\n  q\r\n  r\n", swap("a", "q", "z"), "a: |\r\n  p\n  z\r\n  r\n"},
		{"literal loses its break", "a: |\n  p\n", set("a", "p"), "a: |-\n  p\n"},
		{"literal gains breaks", "a: |\n  p\n\n\nb: 1\n", set("a", "p\n\n"), "a: |+\n  p\n\nb: 1\n"},
		{"literal keeps", "a: |+\n  p\n\nb: 1\n", swap("a", "p", "q"), "a: |+\n  q\n\nb: 1\n"},
		{"literal starts with a blank", "a: |\n  p\n", set("a", " p\n"), "a: |2\n   p\n"},
		{"literal starts with a tab", "a: |\n  p\n", set("a", "\tp\n"), "a: |2\n  \tp\n"},
		{"literal cannot hold it", "a: | # c\n  p\n", set("a", "p\r\n"), "a: \"p\\r\\n\" # c\n"},
		{"literal at the very end", "a: |\n  p", swap("a", "p", "q"), "a: |\n  q"},
		{"after a literal at the very end", "a: |\n  p", add("", strs("b", "c")...), "a: |-\n  p\nb: c"},
		{"deep comment after a new literal", "a: x\n    # c\nb: 1\n", set("a", "p\nq"), "a: |-\n  p\n  q\n# c\nb: 1\n"},
		{"folded word", "a: >\n  run --p\n  --q\n    deep\n  end\n", swap("a", "--q", "--r"), "a: >\n  run --p\n  --r\n    deep\n  end\n"},
		{"folded line removed", "a: >-\n  run\n  --p\n  --q\n", swap("a", " --p", ""), "a: >-\n  run\n  --q\n"},
		{"folded last word removed", "a: >-\n  run --p\n  --q\n", swap("a", " --p", ""), "a: >-\n  run\n  --q\n"},
		{"folded line added", "a: >\n  p\n  q\n", swap("a", "q\n", "q\nr\n"), "a: >\n  p\n  q\n\n  r\n"},
		{"plain over lines", "a: one two\n  three four\n", swap("a", "one", "1st", "four", "4th"), "a: 1st two\n  three 4th\n"},
		{"single over lines", "a: 'it''s\n\n   two\n   three'\n", swap("a", "two", "'2'\nx"), "a: 'it''s\n\n   ''2''\n\n   x\n   three'\n"},
		{"double over lines", "a: \"k: v\\nl:\\n\n  \\ m: 1\\n  n: lo\\\n  ng\\n\"\n", swap("a", "m: 1", "m: 2", "long", "longer"), "a: \"k: v\\nl:\\n\n  \\ m: 2\\n  n: lo\\\n  nger\\n\"\n"},
	})
}
