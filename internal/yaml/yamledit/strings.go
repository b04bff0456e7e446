package yamledit

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlbytes"
)

// String returns a new scalar that is a string under YAML 1.1 and 1.2: plain where that is safe, literal for
// text of several lines, and else double-quoted.
func String(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: s}
	switch {
	case strings.Contains(s, "\n") && fitsBlock(s):
		n.Style = literal
	case !fitsPlain(s, false) || !staysString(s):
		n.Style = doubleQuoted
	}
	return n
}

// onlyText reports whether s contains nothing but printable characters and those in also.
func onlyText(s, also string) bool {
	return utf8.ValidString(s) &&
		!strings.ContainsFunc(s, func(r rune) bool { return !yamlbytes.Printable(r) && !strings.ContainsRune(also, r) })
}

// fitsBlock reports whether a literal or folded scalar can contain s.
func fitsBlock(s string) bool { return onlyText(s, "\t\n") && strings.Trim(s, " \t\n") != "" }

// fitsPlain reports whether s, written bare on one line, is read as one scalar with that text.
func fitsPlain(s string, inFlow bool) bool {
	if s == "" || s[0] == ' ' || s[len(s)-1] == ' ' || s[len(s)-1] == ':' || !onlyText(s, "") ||
		strings.Contains(s, ": ") || strings.Contains(s, " #") ||
		inFlow && (strings.ContainsAny(s, ",?[]{}") || s[0] == ':') {
		return false
	}
	first, _, _ := strings.Cut(s, " ")
	return first != "-" && first != "?" && first != "---" && first != "..." && !strings.ContainsAny(s[:1], ",[]{}#&*!|>'\"%@`")
}

// staysString reports whether s, written bare, is a string under both YAML 1.1 and 1.2.
func staysString(s string) bool {
	if len(s) <= len("false") {
		switch strings.ToLower(s) {
		case "", "~", "null", "y", "n", "yes", "no", "on", "off", "true", "false", "<<", "=":
			return false
		}
	}
	if !strings.ContainsAny(s[:1], "+-.0123456789") || strings.HasPrefix(s, "--") {
		return true
	}
	return resolve(s) == yaml.NodeTagString && !numberOrDate().MatchString(s)
}

// numberOrDate matches what other parsers read as a number or a date even where this one does not: base 60, and any size.
var numberOrDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[-+]?(?:0[xob][0-9a-fA-F_]+|(?:\d[\d_]*(?::[0-5]?\d)*(?:\.[\d_]*)?|\.\d[\d_]*)(?:[eE][-+]?\d+)?)` +
		`|\d{4}-\d\d?-\d\d?(?:(?:[Tt]| +)\d\d?:\d\d:\d\d.*)?)$`)
})
