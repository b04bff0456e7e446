package kindtainttoflag

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// split splits a flag's value into the same elements that encode returns.
func split(field k8s.KubeletField, text string) []string {
	switch field.Encoding {
	case "bool", "int", "duration", "string":
		return []string{text}
	case "numa":
		return strings.Split(text, separator(field))
	}
	return args.Elements(text)
}

// identify splits an element into its subject, such as a map key or a taint's key and effect, and the value for that
// subject. A flag can have only one value for each subject.
func identify(field k8s.KubeletField, element string) (subject, meaning string) {
	switch field.Encoding {
	case "list", "multimap":
		return element, ""
	case "taints":
		colon := strings.LastIndex(element, ":") // a placeholder may contain colons too: ${POOL:-ci}
		if colon < 0 || !validEffect(element[colon+1:]) {
			return element, ""
		}
		key, value, _ := strings.Cut(element[:colon], "=")
		return key + element[colon:], value
	case "map", "thresholds", "vmodule":
		subject, meaning, _ = strings.Cut(element, k8s.PairSeparator(field.Flag))
		return subject, meaning
	case "numa":
		subject, meaning, _ = strings.Cut(element, ":")
		return subject, meaning
	case "duration":
		if duration, err := time.ParseDuration(element); err == nil {
			return "", duration.String()
		}
	case "bool":
		if boolValue, err := strconv.ParseBool(element); err == nil {
			return "", strconv.FormatBool(boolValue)
		}
	}
	return "", element
}

// covers reports whether have includes everything in want. It ignores the format of durations and the order of taints.
func covers(field k8s.KubeletField, have, want *effective.Value) bool {
	if have.Covers(want) {
		return true
	}
	meanings := func(value *effective.Value) map[[2]string]bool {
		elements, _ := encode(field, value)
		found := map[[2]string]bool{}
		for _, element := range elements {
			subject, meaning := identify(field, element)
			found[[2]string{subject, meaning}] = true
		}
		return found
	}
	if field.Encoding != "duration" && field.Encoding != "taints" || have.Leaf() == nil || want.Leaf() == nil {
		return false
	}
	if len(have.Node.Raw().Content) != len(want.Node.Raw().Content) { // avoids reading a long inherited list for every node
		return false
	}
	wanted := meanings(want)
	return len(wanted) > 0 && maps.Equal(meanings(have), wanted)
}

// union returns the elements of all sources. Each subject occurs once, at the position of its first occurrence.
func union(field k8s.KubeletField, sources ...[]string) ([]string, obstacle) {
	var result []string
	meanings, seen := map[string]string{}, map[string]bool{}
	sources = slices.DeleteFunc(sources, func(source []string) bool { return len(source) == 0 })
	for _, element := range slices.Concat(sources...) {
		if seen[element] {
			continue
		}
		seen[element] = true
		subject, meaning := identify(field, element)
		earlier, known := meanings[subject]
		switch {
		case len(sources) > 1 && tree.HasPlaceholder(subject), known && tree.HasPlaceholder(earlier+meaning):
			return nil, obstacle{"flag-conflict", "a placeholder makes it impossible to compare with the node's existing value"}
		case !known:
			meanings[subject], result = meaning, append(result, element)
		case earlier != meaning && subject == "":
			return nil, obstacle{"flag-conflict", "the node has that flag already, with another value"}
		case earlier != meaning:
			return nil, obstacle{"flag-conflict", "the node would get two values for " + args.Quote(subject)}
		}
	}
	if field.Path == "enforceNodeAllocatable" && len(result) > 1 && seen["none"] {
		return nil, obstacle{"flag-conflict", `the node would get "none" together with other values`}
	}
	return result, obstacle{}
}
