package input

import (
	"maps"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
)

// appendResult appends a result as an item of a YAML list. The library's encoder would take a fifth of a run in
// which every resource is repaired. Every escape that Go's quoting makes is also YAML's.
func appendResult(text []byte, result *framework.Result) []byte {
	field := func(key, value string) {
		if value != "" {
			text = append(strconv.AppendQuote(append(append(text, key...), ": "...), value), '\n')
		}
	}
	field("- message", result.Message)
	text = append(text, "  severity: "+result.Severity+"\n"...)
	if id := result.ResourceRef; id != nil {
		text = append(text, "  resourceRef:\n"...)
		field("    apiVersion", id.APIVersion)
		field("    kind", id.Kind)
		field("    name", id.Name)
		field("    namespace", id.Namespace)
	}
	if result.Field != nil {
		field("  field:\n    path", result.Field.Path)
	}
	if file := result.File; file != nil {
		field("  file:\n    path", file.Path)
		if file.Index != 0 {
			text = append(text, "    index: "+strconv.Itoa(file.Index)+"\n"...)
		}
	}
	if len(result.Tags) > 0 {
		text = append(text, "  tags:\n"...)
		for _, key := range slices.Sorted(maps.Keys(result.Tags)) {
			field("    "+key, result.Tags[key])
		}
	}
	return text
}
