// Package adopt repairs the field ownership of a live Cluster API object, so that a single field manager owns its
// arguments and can change or remove them with a server-side apply. It works on text and never connects to a cluster.
package adopt

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/locate"
)

// Result is the output for the user.
type Result struct {
	// Patches has one line with a JSON patch for each object that needs one, because kubectl patch takes one object at
	// a time. It is an empty patch if no object needs one.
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

// adoption is the plan for one object.
type adoption struct {
	object
	manager string
	claims  []claim
}

// claim is an argument that the manager does not own alone.
type claim struct {
	list   []string
	name   string
	owners []entry // the other owners; empty if nobody owns it
}

func (a *adoption) needed() bool { return len(a.claims) > 0 }

// isManagersApply reports whether an entry records the manager's server-side apply. Other writes under the same name
// have a separate entry, which the API server treats as a different owner.
func (a *adoption) isManagersApply(e entry) bool {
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
			others := slices.DeleteFunc(slices.Clone(all), a.isManagersApply)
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
		// If managedFields exist and were only left out of the input, the patch must fail instead of overwriting them.
		patch = append(patch, operation{"test", managedFields, nil})
	}
	return append(patch, operation{"add", managedFields, a.newEntries()})
}

// newEntries returns the managedFields with the arguments, and nothing else, moved to the manager's entry. Each entry
// keeps its API version, because the names of its other fields depend on it.
func (a *adoption) newEntries() []entry {
	var entries []entry
	for _, e := range a.entries {
		owned := len(e.Fields) > 0
		if !a.isManagersApply(e) {
			for _, l := range a.lists {
				e.Fields = e.Fields.withoutItems(a.path(l.path))
			}
		}
		if len(e.Fields) > 0 || !owned {
			entries = append(entries, e)
		}
	}
	i := slices.IndexFunc(entries, a.isManagersApply)
	if i < 0 {
		group, _, _ := strings.Cut(a.apiVersion, "/")
		entries = slices.Insert(entries, 0, entry{Manager: a.manager, Operation: "Apply", APIVersion: group + "/v1beta2", FieldsType: "FieldsV1"})
		i = 0
	}
	for _, l := range a.lists {
		entries[i].Fields = entries[i].Fields.with(a.path(l.path), itemsOf(l.arguments, entries[i].usesLists()))
	}
	return entries
}
