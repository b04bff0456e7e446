package yamledit

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlbytes"
)

// isJSONText reports whether src is one JSON value, perhaps after a BOM and a "---".
func isJSONText(src []byte) bool {
	return json.Valid(bytes.TrimPrefix(src[yamlbytes.BOMLength(src):], []byte("---")))
}

// withYAMLEscapes rewrites the strings of a JSON text that use escapes which the parser lacks: \/ and surrogate pairs.
// Each string gets shorter and is followed by as many spaces, so that every node keeps its line and column.
func withYAMLEscapes(src []byte) []byte {
	if !hasJSONEscape(src) || !isJSONText(src) {
		return src
	}
	out := make([]byte, 0, len(src))
	for {
		start := bytes.IndexByte(src, '"')
		if start < 0 {
			return append(out, src...)
		}
		end := quotedEnd(src, start)
		text, value := src[start:end], ""
		if hasJSONEscape(text) && json.Unmarshal(text, &value) == nil {
			text = []byte(quote(value))
			text = append(text, bytes.Repeat([]byte(" "), max(utf8.RuneCount(src[start:end])-utf8.RuneCount(text), 0))...)
		}
		out, src = append(append(out, src[:start]...), text...), src[end:]
	}
}

func hasJSONEscape(text []byte) bool {
	return bytes.IndexByte(text, '\\') >= 0 &&
		(bytes.Contains(text, []byte(`\/`)) || bytes.Contains(text, []byte(`\ud`)) || bytes.Contains(text, []byte(`\uD`)))
}
