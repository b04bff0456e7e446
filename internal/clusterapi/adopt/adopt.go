// Package adopt repairs the field ownership of a live Cluster API object, so
// that one manager alone owns its arguments and can change or remove them with
// a server-side apply. It works on text and never talks to a cluster.
package adopt

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/locate"
)

// Result is what to tell the user.
type Result struct {
	// Patches has one line, a JSON patch, for each object that needs one, and
	// is an empty patch if none does. One kubectl patch takes one object.
	Patches string
	// Explanation says who owns what, and how to apply the patches.
	Explanation string
}

// Error says what is wrong with the input.
type Error struct {
	Line    int // 0 for the input as a whole
	Message string
}

func (e *Error) Error() string { return e.Message }

// Plan reads the documents that `kubectl get --show-managed-fields` wrote, and
// plans the adoption of every argument by manager. Bad input gives an *Error.
func Plan(documents []*yaml.Node, manager string) (Result, error) {
	objects, err := read(documents)
	if err != nil {
		return Result{}, err
	}
	var adoptions []adoption
	var patches strings.Builder
	for _, o := range objects {
		a := adoption{object: o, manager: manager}
		a.findClaims()
		if a.needed() {
			if err := json.NewEncoder(&patches).Encode(a.patch()); err != nil {
				return Result{}, err
			}
		}
		adoptions = append(adoptions, a)
	}
	if patches.Len() == 0 {
		patches.WriteString("[]\n")
	}
	return Result{Patches: patches.String(), Explanation: explain(adoptions)}, nil
}

// adoption is the work on one object.
type adoption struct {
	object
	manager string
	claims  []claim
}

// claim is an argument that the manager does not own alone.
type claim struct {
	list   []string
	name   string
	owners []entry // the others; none if nobody owns it
}

func (a *adoption) needed() bool { return len(a.claims) > 0 }

// isOurs tells the manager's own entry. What the same name wrote by other
// means than an apply has an entry apart, and is someone else's to the server.
func (a *adoption) isOurs(e entry) bool {
	return e.Manager == a.manager && e.Operation == "Apply" && e.Subresource == ""
}

func (a *adoption) findClaims() {
	for _, l := range a.lists {
		owners := map[string][]entry{}
		for _, e := range a.entries {
			for key := range e.Fields.at(a.path(l.path)) {
				owners[canonical(key)] = append(owners[canonical(key)], e)
			}
		}
		for _, arg := range l.arguments {
			all := slices.Concat(owners[arg.listKey()], owners[arg.mapKey()])
			others := slices.DeleteFunc(slices.Clone(all), a.isOurs)
			if len(all) == 0 || len(others) > 0 {
				a.claims = append(a.claims, claim{list: l.path, name: arg.Name, owners: others})
			}
		}
	}
}

func (a *adoption) path(list []string) []string {
	return slices.Concat(locate.SpecPath(a.kind), list)
}

// operation is one step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

func (a *adoption) patch() []operation {
	const managedFields = "/metadata/managedFields"
	patch := []operation{{"test", "/metadata/resourceVersion", a.resourceVersion}}
	if len(a.entries) == 0 {
		// If they were only left out of the input, they must not be overwritten.
		patch = append(patch, operation{"test", managedFields, nil})
	}
	return append(patch, operation{"add", managedFields, a.newEntries()})
}

// newEntries returns the managedFields with the arguments, and nothing else,
// moved to the manager's entry. Each entry stays in the version that it has,
// in which its other fields are named.
func (a *adoption) newEntries() []entry {
	var entries []entry
	for _, e := range a.entries {
		owned := len(e.Fields) > 0
		if !a.isOurs(e) {
			for _, l := range a.lists {
				e.Fields = e.Fields.withoutItems(a.path(l.path))
			}
		}
		if len(e.Fields) > 0 || !owned {
			entries = append(entries, e)
		}
	}
	i := slices.IndexFunc(entries, a.isOurs)
	if i < 0 {
		group, _, _ := strings.Cut(a.apiVersion, "/")
		entries = slices.Insert(entries, 0, entry{Manager: a.manager, Operation: "Apply", APIVersion: group + "/v1beta2", FieldsType: "FieldsV1"})
		i = 0
	}
	for _, l := range a.lists {
		entries[i].Fields = entries[i].Fields.with(a.path(l.path), itemsOf(l.arguments, entries[i].holdsLists()))
	}
	return entries
}
