package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

// OneOf returns the grammar of a few fixed words. A word that ends in ">=N" is valid from Kubernetes 1.N, and one
// that ends in "<=N" up to 1.N.
func OneOf(words ...string) Grammar {
	return func(text string) []Fault {
		if slices.Contains(words, text) {
			return nil
		}
		var current []string
		for _, spec := range words {
			name, first, _ := strings.Cut(spec, ">=")
			name, last, _ := strings.Cut(name, "<=")
			if name == text {
				return span{atoi(first), atoi(last)}.faults(text)
			}
			if last == "" && name != "" {
				current = append(current, name)
			}
		}
		advice := "Write " + enumerate(current) + "."
		if near, _ := nearest(current, text); near != "" && len(current) > 1 {
			advice = fmt.Sprintf("Did you mean %q?", near)
		}
		return refuse(text, "is not a known value", advice)
	}
}

func atoi(text string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(text, "1."))
	return n
}

func enumerate(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// span is the first and the last minor version that take a word. 0 is no limit.
type span struct{ first, last int }

func (s span) faults(word string) []Fault {
	var faults []Fault
	if s.first != 0 {
		faults = append(faults, Fault{Part: word, Until: s.first - 1, OtherRelease: true,
			Problem: fmt.Sprintf("is new in Kubernetes 1.%d", s.first), Advice: "Remove it, or upgrade first."})
	}
	if s.last != 0 {
		faults = append(faults, Fault{Part: word, From: s.last + 1, OtherRelease: true,
			Problem: fmt.Sprintf("was removed in Kubernetes 1.%d", s.last+1), Advice: "Remove it, or use what replaced it."})
	}
	return faults
}

// nearest returns the word that is most like the text, if any is, and whether the two differ by a mere slip.
func nearest(words []string, text string) (near string, slip bool) {
	const longest, lettersPerEdit = 100, 4
	if len(text) > longest {
		return "", false
	}
	numbers := func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	}
	folded, limit := strings.ToLower(strings.TrimSpace(text)), len(text)/lettersPerEdit
	for _, word := range words {
		if edits := levenshtein.ComputeDistance(folded, strings.ToLower(word)); edits <= limit {
			near, slip, limit = word, edits <= 1 && numbers(word) == numbers(text), edits-1
		}
	}
	return near, slip
}

// Set is a list of names that changes from release to release.
type Set string

// The sets in internal/k8s/data/names.tsv. Each is also the noun for one of its names.
const (
	AdmissionPlugins Set = "admission plugin"
	APIVersions      Set = "API group and version"
	CipherSuites     Set = "cipher suite"
	Controllers      Set = "controller"
	CPUOptions       Set = "CPU manager policy option"
	TopologyOptions  Set = "topology manager policy option"
	// AlphaOptions are those of the two sets above that need a feature gate.
	AlphaOptions Set = "alpha policy option"
)

var allNames = sync.OnceValue(k8s.Names)

// Names returns the set's names in a minor version, in order. For 0 it returns those that were not removed.
func (s Set) Names(minor int) []string {
	var names []string
	for _, name := range allNames() {
		if name.Set == string(s) && (minor == 0 && name.Last == 0 || name.Has(minor)) {
			names = append(names, name.Name)
		}
	}
	return names
}

// Member is the grammar of the set's names.
func (s Set) Member(text string) []Fault {
	if name, found := k8s.LookupName(string(s), text); found {
		if name.First <= k8s.FirstCovered {
			name.First = 0
		}
		return span{name.First, name.Last}.faults(text)
	}
	fault := Fault{Part: text, Problem: "is not a known " + string(s), Advice: "Correct or remove it."}
	near, slip := nearest(s.Names(0), text)
	if near != "" {
		fault.Advice = fmt.Sprintf("Did you mean %q?", near)
	}
	fault.Unlisted = !slip && text != "" && only(text, alphanumeric+"-_./")
	return []Fault{fault}
}

// RuntimeConfig is the grammar of one element of the API server's runtime-config (k8s.io/apiserver,
// pkg/server/resourceconfig/helpers.go).
func RuntimeConfig(element string) []Fault {
	key, value, _ := strings.Cut(element, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	parts := strings.Split(key, "/")
	switch {
	case element == "" || key == "v1" || parts[0] == "v1" || parts[0] == "":
		return nil
	case parts[0] == "api" && len(parts) > 1:
		return OneOf("api/all", "api/ga", "api/beta", "api/alpha", "api/legacy", "api/v1")(parts[0] + "/" + parts[1])
	case len(parts) != 2 && len(parts) != 3:
		return refuse(key, "is not an API group and version", "Write a setting such as storage.k8s.io/v1beta1=true.")
	case value != "" && Bool(value) != nil:
		return Bool(value)
	}
	return APIVersions.Member(parts[0] + "/" + parts[1])
}
