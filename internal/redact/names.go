package redact

import (
	"slices"
	"strings"
)

var (
	// A name that contains one of secretParts is a secret's, unless it ends in one of harmlessEndings.
	secretParts     = []string{"passw", "pasw", "passphrase", "secret", "token", "credential"}
	harmlessEndings = []string{
		"file", "files", "dir", "path", "config", "yaml", "yml", "json", "name", "namespace", "ref", "url", "ttl", "expiration", "period",
		"timeout", "version", "syncs", "strategy", "policy", "type", "stdin", "audience", "attributes", "topologykey", "labelkey",
	}
	// A name that ends in one of secretEndings, or whose last word is one of secretWords, is a secret's too.
	secretEndings = []string{"key", "keydata", "key-data", "header", "authorization", "cookie"}
	secretWords   = []string{"pass", "pwd", "pw", "psk", "pat", "auth", "creds"}
)

// secretName reports whether a flag, field or variable with this name is likely to be set to a secret.
func secretName(name string) bool {
	if name == "key" { // of a taint, or of an entry in a Secret
		return false
	}
	name = strings.ToLower(name)
	lastWord := name[strings.LastIndexAny(name, "-_./")+1:]
	return (containsAny(name, secretParts) || hasAnySuffix(name, secretEndings) || slices.Contains(secretWords, lastWord)) &&
		!hasAnySuffix(name, harmlessEndings)
}

// sometimesSecret reports whether only some values of this name are secrets: see Named.
func sometimesSecret(name string) bool {
	return strings.HasSuffix(name, "discovery") || strings.HasSuffix(name, "-user") || name == "-u" || name == "-U"
}

// Named reports whether a value is a secret because of its name. The URL of etcd's --discovery lets anyone join
// the cluster, and a user can be written as user:password.
func Named(name, value string) bool {
	return secretName(name) && !harmless(value) || sometimesSecret(name) && strings.Contains(value, ":")
}

// harmless reports whether a value is safe to show even under a secret's name: a boolean, a variable or a file's path.
func harmless(value string) bool {
	switch strings.ToLower(value) {
	case "", "true", "false", "yes", "no", "on", "off", "null", "~", "[]":
		return true
	}
	switch {
	case value[0] == '/':
		return strings.Count(value, "/") > 1 && run(value, 0, func(c byte) bool { return c == '/' || isName(c) && !isUpper(c) }) == len(value)
	case strings.HasPrefix(value, "${"):
		return value[run(value, 2, isName):] == "}"
	case strings.HasPrefix(value, "{{"):
		return strings.HasSuffix(value, "}}") && !strings.ContainsAny(value, `"'`)
	}
	return value[0] == '$' && run(value, 1, func(c byte) bool { return isUpper(c) || c == '_' }) == len(value)
}
