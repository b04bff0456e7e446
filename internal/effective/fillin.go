package effective

import (
	"regexp"
	"sync"
)

var (
	markedFillIn = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<[^<>]*>|@\w+@|%\w+%|%[sdv]\b|\{\w+\}|#\{|\[\[|\(\(`)
	})
	capitalFillIn = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^\w-])(_*[A-Z][A-Z0-9]*_[A-Z0-9_]*|[xX]{3,}|CHANGEME|REPLACEME|PLACEHOLDER)($|[^\w-])`)
	})
	knownCapitals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(TLS|MNT|UMOUNT|HTTPS?|NO)_`) })
)

// FillIn returns a doubt if an invalid value looks like something that a person or a script will replace later, such as
// <token> or POD_CIDR. These conventions are too vague to count as placeholders in a valid value.
func FillIn(text string) Doubt {
	switch {
	case markedFillIn().MatchString(text):
		return placeholder
	case capitalFillIn().MatchString(text) && !knownCapitals().MatchString(text):
		return Doubt{Cause: "a later substitution"}
	}
	return Doubt{}
}
