package redact

import (
	"strings"
	"unicode"
)

// Any program can take a secret as an argument, so no list of programs and options would be complete. Instead, a
// source line shows only those arguments that are plainly something else.

const separators = " \t\"'`\\|;&<>(),[]{}"

// sensitiveParts suggest that a line handles a secret.
var sensitiveParts = []string{"pass", "secret", "token", "credential", "login", "key", "auth", "mysql"}

// findArguments hides the arguments of commands, and the words of comments, in the line text[start:end]. Program
// names, options, paths, variables and the hosts of URLs are shown. Other words are shown if nothing on the line
// suggests a secret and they do not look like a password.
func (s *scanner) findArguments(start, end int) {
	text := s.text[:end]
	previous := span{start, start}
	sensitive := containsAny(strings.ToLower(text[start:]), sensitiveParts)
	for i := skip(text, start, separators); i < end; i = skip(text, previous.end, separators) {
		word := span{i, until(text, i, separators)}
		gap, before := text[previous.end:i], text[previous.start:previous.end]
		isArgument := before != "" && before != "-" && !strings.HasSuffix(before, ":") &&
			(strings.Contains(gap, " ") && strings.Trim(gap, " \t\"'\\<") == "" || at(text, i-1) == '|' && gap == "|")
		previous = word
		literal := literalPart(text[word.start:word.end], isArgument)
		if literal == "" || !sensitive && !looksLikePassword(literal) {
			continue
		}
		secret := span{word.end - len(literal), word.end}
		if content, ok := s.quotedString(secret.start - 1); ok && (s.caret < content.start || s.caret >= content.end) {
			secret.end = min(content.end, end)
		}
		s.hide(secret.start, secret.end)
	}
}

// literalPart returns the end of a word that may be a secret, or "".
func literalPart(word string, isArgument bool) string {
	name, value, assigns := strings.Cut(word, "=")
	switch {
	case assigns && run(name, 0, isName) == len(name) && value != "" && (isArgument || name == strings.ToUpper(name)):
		word = value
	case !isArgument || strings.HasSuffix(word, ":") || strings.HasPrefix(word, "--"):
		return ""
	case word[0] == '-': // the value of a short option can follow it directly, as in -pPASSWORD
		if len(word) < 6 {
			return ""
		}
		word = word[2:]
	}
	if _, address, isURL := strings.Cut(word, "://"); isURL { // findShapes hides its credentials
		_, path, _ := strings.Cut(address, "/")
		return path
	}
	isPath := word[0] == '/' && (strings.Count(word, "/") > 1 || word == strings.ToLower(word))
	if isPath || strings.IndexByte(".$#~", word[0]) >= 0 || !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return ""
	}
	return word
}

// looksLikePassword reports whether a word mixes letters with digits or symbols in a way that names seldom do.
func looksLikePassword(word string) bool {
	if strings.ContainsAny(word, "!@%^") {
		return true
	}
	for i := 0; i < len(word); i++ {
		part := word[i:run(word, i, isAlnum)]
		if len(part) >= 6 && run(part, 0, isLetter) < len(part) && run(part, 0, isDigit) < len(part) &&
			!hasAnyPrefix(part, []string{"base64", "sha256", "v1alpha", "v1beta"}) {
			return true
		}
		i += len(part)
	}
	return false
}
