package k8s

import (
	"sync"
)

// KubeletField is a field of KubeletConfiguration, and the flag that stands for it.
type KubeletField struct {
	Path     string // with dots, as in authentication.anonymous.enabled
	Flag     string // "" when there is none
	Encoding string // bool, int, duration, string, list, map, thresholds, taints, multimap, numa or vmodule
	Convert  string // whether the field may move to the flag: yes, no, merge first, warn or true only
}

// KubeletFields returns every field that we know. The caller must not change the slice.
var KubeletFields = sync.OnceValue(func() []KubeletField {
	return parseAll(kubeletFieldTable, func(r row) KubeletField { return KubeletField{r[0], r[1], r[2], r[3]} })
})

var kubeletFieldsByPath = sync.OnceValue(func() map[string]KubeletField {
	index := map[string]KubeletField{}
	for _, field := range KubeletFields() {
		index[field.Path] = field
		for i, c := range field.Path {
			if c == '.' {
				index[field.Path[:i]] = KubeletField{Path: field.Path[:i], Encoding: "section", Convert: "no"}
			}
		}
	}
	return index
})

// LookupKubeletField returns the field at a path. One that only holds other fields, such as authentication, has
// the Encoding "section"; one that we do not know has no Flag.
func LookupKubeletField(path string) KubeletField {
	if field, known := kubeletFieldsByPath()[path]; known {
		return field
	}
	return KubeletField{Path: path, Convert: "no"}
}

// IsKubeletField reports whether a path, with dots, names a setting in a KubeletConfiguration.
func IsKubeletField(path string) bool {
	field, known := kubeletFieldsByPath()[path]
	return known && field.Encoding != "section"
}
