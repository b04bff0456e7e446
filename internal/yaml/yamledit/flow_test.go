package yamledit

import (
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestFlow(t *testing.T) {
	runCases(t, []renderCase{
		{"append", "a: [ x,y ] # c\n", add("a", String("z")), "a: [ x,y,z ] # c\n"},
		{"append to one", "a: {k: v}\n", add("a", String("l"), list(strs("p", "q")...)), "a: {k: v, l: [p, q]}\n"},
		{"append to none", "a: []\n", add("a", String("z")), "a: [z]\n"},
		{"to block", "a: [] # c\n", all(add("a", String("z")), with("a", func(n *yaml.Node) { n.Style = 0 })), "a: # c\n- z\n"},
		{"remove", "a: [p, q, r, s]\n", all(remove("a.3"), remove("a.0")), "a: [q, r]\n"},
		{"emptied", "a: [ p ]\n", remove("a.0"), "a: []\n"},
		{"trailing comma", "a: [\n    p,\n  ]\n", add("a", String("q")), "a: [\n    p,\n    q,\n  ]\n"},
		{"change beside comments", "a: [p, # 1\n  q] # 2\n", set("a.1", "r"), "a: [p, # 1\n  r] # 2\n"},
		{"remove beside comments", "a: [ # 0\n  p, # 1\n\n  # 2\n  q, # 3\n  r  # 4\n  # 5\n]\n", all(remove("a.1"), add("a", String("s"))),
			"a: [ # 0\n  p, # 1\n\n  # 2\n  # 3\n  r,  # 4\n  s\n  # 5\n]\n"},
		{"in a template", "a: {{ x }}\n", with("a", func(n *yaml.Node) { n.Content[0].Content[0].Value = "z" }), "a: {{ z }}\n"},
		{"bare keys and pairs", "- {a, b: }\n- [k: v, x]\n", all(set("0.a", "1"), set("1.1", "z")), "- {a: 1, b: }\n- [k: v, z]\n"},
	})
}

func TestJSON(t *testing.T) {
	grow := func() edit {
		return all(add("a", mapping(String("k"), list(String("p\nq"), &yaml.Node{Kind: yaml.ScalarNode, Value: "1"}))), set("b", "z"))
	}
	runCases(t, []renderCase{
		{"compact", `{"a":[],"b":"x"}`, grow(), `{"a":[{"k":["p\nq",1]}],"b":"z"}`},
		{"spaced", `{"a": [0], "b": "x"}`, grow(), `{"a": [0, {"k": ["p\nq", 1]}], "b": "z"}`},
		{"pretty", "{\n   \"a\": [],\n   \"b\": \"x\"\n}\n", grow(),
			"{\n   \"a\": [\n      {\n         \"k\": [\n            \"p\\nq\",\n            1\n         ]\n      }\n   ],\n   \"b\": \"z\"\n}\n"},
		{"tabs and a move", "{\n\t\"a\": {\n\t\t\"k\": 1\n\t},\n\t\"b\": [\n\t\t2\n\t]\n}", move("b", "a"),
			"{\n\t\"a\": {\n\t\t\"k\": 1,\n\t\t\"b\": [\n\t\t\t2\n\t\t]\n\t}\n}"},
		{"map to list", "{\n  \"a\": {\n    \"k\": \"v\"\n  }\n}\n", with("a", toList),
			"{\n  \"a\": [\n    {\n      \"name\": \"k\",\n      \"value\": \"v\"\n    }\n  ]\n}\n"},
		{"number to string", `{"a":1}`, set("a", "x"), `{"a":"x"}`},
		{"null", `{"a":1}`, set("a", ""), `{"a":null}`},
		{"after a marker", "---\n{\"a\": 1}\n", add("", strs("k", "v")...), "---\n{\"a\": 1, \"k\": \"v\"}\n"},
	})
}
