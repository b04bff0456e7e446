package redact

import "strings"

// tokenPrefixes start the tokens of well-known services, and a JSON web token.
var tokenPrefixes = []string{"eyJ", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "hvs.", "tskey-", "AKIA", "AGE-SECRET-KEY-"}

// findShapes hides what is a secret wherever it appears in a range.
func (s *scanner) findShapes(start, end int) {
	text := s.text[:end]
	for i := start; i < end; i++ {
		switch c := text[i]; {
		case isAlnum(c):
			i = s.findToken(text, i) - 1
		case c == ':' && strings.HasPrefix(text[i:], "://"):
			s.findURLSecrets(text, i+len("://"))
		case c == '@':
			s.findPassword(text, i)
		case c == '$' && isPasswordHash(text[i:]):
			hashEnd := until(text, i, " \t\r\n\"'")
			s.hide(i, hashEnd)
			i = hashEnd - 1
		case c == '-' && strings.HasPrefix(text[i:], "-----BEGIN"):
			keyEnd := until(text, i, `"'`)
			s.hide(i, keyEnd)
			i = keyEnd - 1
		}
	}
}

// findToken looks at the letters and digits that start at an offset, and returns the offset at which to go on.
func (s *scanner) findToken(text string, start int) int {
	end := run(text, start, isAlnum)
	switch {
	case end-start == 6 && at(text, end) == '.' && isBootstrapSecret(text[end+1:run(text, end+1, isAlnum)]):
		end = run(text, end+1, isAlnum)
	case (end-start >= 16 || end-start <= 6 && isName(at(text, end))) && hasAnyPrefix(text[start:], tokenPrefixes):
		end = run(text, start, isName)
	case looksRandom(text[start:end]) && !strings.HasSuffix(text[:start], "sha256:"):
		isBase64 := func(c byte) bool { return isAlnum(c) || c == '+' || c == '/' }
		first := start
		for first > 0 && isBase64(text[first-1]) {
			first--
		}
		if before := at(text, first-1); text[first] != '/' && before != '.' && before != '-' { // not part of a path or a URL
			start = first
		}
		end = skip(text, run(text, end, isBase64), "=")
	default:
		return end
	}
	s.hide(start, end)
	return end
}

// isBootstrapSecret reports whether a word is the second half of a bootstrap token, give or take a typing mistake.
func isBootstrapSecret(word string) bool {
	if len(word) == 16 && word == strings.ToLower(word) {
		return true
	}
	return len(word) >= 12 && strings.ContainsAny(word, "0123456789") && (word == strings.ToLower(word) || word == strings.ToUpper(word))
}

// looksRandom reports whether letters and digits are key material rather than a name. In hex and base64, digits,
// capitals and small letters alternate far more often than in CamelCase.
func looksRandom(word string) bool {
	if len(word) < 16 {
		return false
	}
	changes := 0
	for i := 1; i < len(word); i++ {
		if a, b := word[i-1], word[i]; isDigit(a) != isDigit(b) || isLower(a) && isUpper(b) {
			changes++
		}
	}
	isHex := skip(word, 0, "0123456789abcdefABCDEF") == len(word)
	return isHex || changes*4 > len(word) || len(word) >= 32 && changes*6 > len(word) && strings.ContainsAny(word, "0123456789")
}

// isPasswordHash reports whether the text starts with a hash in the format of crypt(3), such as $6$salt$hash.
func isPasswordHash(text string) bool {
	return hasAnyPrefix(text, []string{"$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$", "$apr1$", "$argon2"})
}

// findURLSecrets hides the credentials and the query of the URL whose scheme ends at an offset, and the path of an
// etcd discovery URL.
func (s *scanner) findURLSecrets(text string, start int) {
	end := start
	for end < len(text) && !isBlank(text[end]) && text[end] != '"' && !strings.HasPrefix(text[end:], "://") {
		end++
	}
	if strings.HasPrefix(text[end:], "://") { // the next URL of a list
		end = start + max(0, strings.LastIndexAny(text[start:end], ",="))
	}
	url := strings.TrimRight(text[start:end], `\'),.;:]}`)
	host := strings.LastIndexByte(url, '@')
	if host >= 0 && !strings.HasPrefix(url[host:], "@sha256:") {
		s.hide(start, start+host)
	}
	path := until(url, host+1, "/")
	if strings.HasPrefix(url[host+1:], "discovery.") || strings.Contains(url[path:], "discovery/") {
		s.hide(start+path+1, start+len(url))
	}
	s.hide(start+until(url, 0, "?")+1, start+len(url))
}

// findPassword hides the "user:password" before the @ at an offset, in an address that has no scheme.
func (s *scanner) findPassword(text string, sign int) {
	start := sign
	for start > 0 && !isBlank(text[start-1]) && strings.IndexByte(`"'=,/@`, text[start-1]) < 0 {
		start--
	}
	if strings.Contains(text[start:sign], ":") && !strings.HasPrefix(text[sign:], "@sha256:") {
		s.hide(start, sign)
	}
}
