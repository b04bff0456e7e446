package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/effective/clusterclass"
	"github.com/kubeadmend/kubeadmend/internal/redact"
	"github.com/kubeadmend/kubeadmend/internal/rollout"
)

// longestValue is the length of the longest value that is shown.
const longestValue = 120

// privateParts are the parts of a path, in lower case, below which values are free text, and often secret.
var privateParts = []string{
	"commands", ".content", ".ignition", ".users", ".env", ".extraenv", ".bootstraptoken", ".kubeconfig", ".annotations", ".variables",
	"userdata", "customdata", "cloudinit", "customvmxkeys", "protectedsettings",
}

// paddedWord is a placeholder with one word in it, such as cloud-init's {{ ds.meta_data.hostname }}.
var paddedWord = regexp.MustCompile(`\{\{ *[^\s{}]+ *\}\}`)

// hides reports whether a value must not be shown. Only single words are shown, which leaves out scripts and documents
// in a provider's fields too. Any name on the way to a value can mark it as a secret.
func hides(f rollout.Field, value *string) bool {
	if value == nil {
		return false
	}
	names, path := strings.FieldsFunc(f.Path, func(r rune) bool { return strings.ContainsRune(".[]", r) }), strings.ToLower(f.Path)
	return len(*value) > longestValue || strings.ContainsAny(paddedWord.ReplaceAllString(*value, ""), " \t\r\n") ||
		redact.Value(f.Name, *value) || redact.Text(f.Path) != f.Path ||
		slices.ContainsFunc(names, func(name string) bool { return redact.Named(name, *value) }) ||
		slices.ContainsFunc(privateParts, func(part string) bool { return strings.Contains(path, part) })
}

// maskVariables removes the values of secret variables from the entries, wherever a patch has put them. The owners
// are the Clusters and classes that set the variables, and may be nil.
func maskVariables(entries []Entry, owners ...*object) {
	if len(entries) == 0 {
		return
	}
	catalog := clusterclass.NewCatalog()
	for _, o := range owners {
		catalog.Add(o.node(), "")
	}
	secrets := catalog.Secrets()
	secret := func(value *string) bool { return value != nil && secrets.Replace(*value) != *value }
	for i := range entries {
		e := &entries[i]
		e.Detail = secrets.Replace(e.Detail)
		for j := range e.Fields {
			f := &e.Fields[j]
			if f.Path = secrets.Replace(f.Path); secret(f.Old) || secret(f.New) {
				f.Old, f.New, f.Hidden = nil, nil, true
			}
		}
	}
}
