package kindtainttoflag

import (
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

const taintsField = "registerWithTaints"

// setting is one field that a node's merge patches set.
type setting struct {
	k8s.KubeletField
	keys   []string
	places []*tree.Node     // every mention
	value  *effective.Value // what they add up to
}

func (s *setting) at() *tree.Node { return s.places[len(s.places)-1].Key() }

// settings is all that a node's patches of the KubeletConfiguration set.
type settings struct {
	list   []*setting
	byPath map[string]*setting
	merges []*locate.KindPatch
	inside map[*locate.KindPatch][]*setting
	json   *effective.Value // what the JSON6902 patches say
}

func readSettings(patches []*locate.KindPatch) *settings {
	all := &settings{byPath: map[string]*setting{}, inside: map[*locate.KindPatch][]*setting{}}
	var json []*locate.KindPatch
	for _, patch := range patches {
		if patch.JSON {
			json = append(json, patch)
			continue
		}
		all.merges = append(all.merges, patch)
		all.read(patch, patch.Node, nil)
	}
	all.json = effective.Merge(json...)
	said := effective.Merge(all.merges...)
	for _, s := range all.list {
		s.value = said.Get(s.keys...)
	}
	return all
}

func (all *settings) read(patch *locate.KindPatch, section *tree.Node, above []string) {
	for _, entry := range section.Entries() {
		if above == nil && effective.IsHeader(entry.Name()) {
			continue
		}
		keys := append(slices.Clip(above), entry.Name())
		field := k8s.LookupKubeletField(strings.Join(keys, "."))
		if strings.Contains(entry.Name(), ".") { // "logging.format" as one key is no field
			field = k8s.KubeletField{Path: strings.Join(keys, "/")}
		}
		if field.Encoding == "section" && entry.Type() == tree.Map && !entry.Placeholder() {
			all.read(patch, entry, keys)
			continue
		}
		s := all.byPath[field.Path]
		if s == nil {
			s = &setting{KubeletField: field, keys: keys}
			all.list, all.byPath[field.Path] = append(all.list, s), s
		}
		s.places = append(s.places, entry)
		all.inside[patch] = append(all.inside[patch], s)
	}
}

// edits takes the moves' fields out of their patches, and gives the node their flags.
func (all *settings) edits(moves []move, registration effective.Registration) []tree.Edit {
	var edits []tree.Edit
	var wanted []effective.Flag
	moved := map[*setting]bool{}
	for _, m := range moves {
		for _, place := range m.places {
			edits = append(edits, place.Remove())
		}
		moved[m.setting], wanted = true, append(wanted, effective.Flag{Name: m.Flag, Value: m.text})
	}
	var spare *locate.KindPatch
	for _, patch := range slices.Backward(all.merges) {
		if inside := all.inside[patch]; inside != nil && !slices.ContainsFunc(inside, func(s *setting) bool { return !moved[s] }) {
			spare = patch
		}
	}
	return append(edits, registration.SetFlags(wanted, spare)...)
}
