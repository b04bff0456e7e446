package shell

import (
	"slices"
	"strings"
)

var openers = [...]string{"${", "{{", "{%"}

// placeholders returns the spans of ${VAR}, $${VAR}, {{ Jinja }} and {% Jinja %} in a text. Another program may replace
// these before a shell sees them, so they need not be valid shell.
func placeholders(text string) []Span {
	var spans []Span
	var unclosed [len(openers)]int // for each opener, the offset up to which a search has already failed
	for i := 0; i+1 < len(text); i++ {
		if text[i] != '$' && text[i] != '{' {
			continue
		}
		kind := slices.Index(openers[:], text[i:i+2])
		if kind < 0 || i < unclosed[kind] {
			continue
		}
		length, ok := placeholderLength(text[i:])
		if !ok {
			unclosed[kind] = i + length
			continue
		}
		span := Span{i, i + length}
		if kind == 0 && i > 0 && text[i-1] == '$' {
			span.Start--
		}
		spans, i = append(spans, span), span.End-1
	}
	return spans
}

// placeholderLength returns the length of the placeholder at the start of a text. A placeholder must end on the same
// line and have balanced quotes. Otherwise ok is false, and length is how far the search went.
func placeholderLength(text string) (length int, ok bool) {
	depth, quote := 0, byte(0)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			return i, false
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				closed := text[0] == '$' || text[1] == '{' && text[i-1] == '}' || text[1] == '%' && text[i-1] == '%'
				return i + 1, closed && i >= 3
			}
		}
	}
	return len(text), false
}

// mask replaces each placeholder with a simple variable expansion of the same length.
func mask(text string) string {
	spans := placeholders(text)
	if spans == nil && !strings.Contains(text, "$$(") {
		return text
	}
	masked := []byte(text)
	for _, span := range spans {
		copy(masked[span.Start:], expansion(span.End-span.Start))
	}
	return strings.ReplaceAll(string(masked), "$$(", "_$(")
}

// expansion returns a variable expansion of the given length in bytes.
func expansion(length int) string {
	if length < 4 {
		return "$__"[:length]
	}
	return "${" + strings.Repeat("_", length-3) + "}"
}
