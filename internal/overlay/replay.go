package overlay

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// kustomize does not say where a value comes from. So its work is replayed, roughly, on values that remember their
// places. The replay only ever supplies positions: the contents of a build always come from kustomize.

// object is a resource during the replay.
type object struct {
	*value
	names, namespaces []string // all that it has had, the current one last
	labels            map[string]string
}

// objects returns the resources or patches in a text, with lists unwrapped.
func (s *source) objects() []*value {
	s.valuesOnce.Do(func() {
		var add func(v *value)
		add = func(v *value) {
			if items := v.get("items"); items != nil && strings.HasSuffix(v.textAt("kind"), "List") {
				for _, item := range items.children {
					add(item)
				}
			} else if len(v.children) > 0 {
				s.values = append(s.values, v)
			}
		}
		for _, document := range s.documents() {
			add(newValue(s, document))
		}
	})
	return s.values
}

func newObject(v *value) *object {
	return &object{value: v, names: []string{v.textAt("metadata", "name")}, namespaces: []string{v.textAt("metadata", "namespace")}}
}

func (o *object) name() string { return o.names[len(o.names)-1] }

// replay follows accumulateTarget in api/internal/target/kusttarget.go. A Component works on its parent's objects.
func (r *Repo) replay(k *kustomization, objects []*object) []*object {
	for _, u := range k.resources {
		if u.dir != nil {
			objects = append(objects, r.replay(u.dir, nil)...)
			continue
		}
		for _, v := range r.file(u.path).objects() {
			objects = append(objects, newObject(v))
		}
	}
	for _, g := range k.generators {
		objects = r.generate(g, objects)
	}
	for _, u := range k.components {
		if u.dir != nil {
			objects = r.replay(u.dir, objects)
		}
	}
	for _, s := range k.steps {
		switch {
		case s.path != "":
			applyPatch(r.file(s.path), s.target, objects)
		case s.inline != nil:
			applyPatch(s.inline, s.target, objects)
		default:
			for _, o := range objects {
				o.rename(s)
			}
		}
		objects = slices.DeleteFunc(objects, func(o *object) bool { return o.value == nil })
	}
	return objects
}

func (o *object) rename(s step) {
	if s.prefix != "" || s.suffix != "" {
		o.names = append(o.names, s.prefix+o.name()+s.suffix)
	}
	if s.namespace != "" {
		o.namespaces = append(o.namespaces, s.namespace)
	}
	if len(s.labels) > 0 {
		o.labels = joined(o.labels, s.labels)
	}
}

func (r *Repo) generate(g generator, objects []*object) []*object {
	at := place{in: g.in, node: g.in.find(g.Name)}
	entry := func(name string, kind yaml.Kind, text string, at place) *value {
		return &value{kind: kind, text: text, at: at, name: name, keyAt: at}
	}
	data := entry("data", yaml.MappingNode, "", at)
	for _, key := range slices.Sorted(maps.Keys(g.files)) {
		file := r.file(g.files[key])
		data = data.put(entry(key, yaml.ScalarNode, string(file.data), place{in: file}))
	}
	for _, literal := range g.LiteralSources {
		if key, text, _ := strings.Cut(literal, "="); g.in.find(literal) != nil {
			data = data.put(entry(key, yaml.ScalarNode, text, place{g.in, g.in.find(literal), len(key) + 1}))
		}
	}
	made := entry("", yaml.MappingNode, "", at).put(entry("kind", yaml.ScalarNode, g.kind, at)).put(data)
	for _, o := range objects {
		if (g.Behavior == "merge" || g.Behavior == "replace") && o.isNamed(g.kind, g.Name, g.Namespace) {
			o.value = o.merge(made)
			return objects
		}
	}
	return append(objects, &object{value: made, names: []string{g.Name}, namespaces: []string{g.Namespace}})
}

func applyPatch(patches *source, target *types.Selector, objects []*object) {
	var selector *types.SelectorRegex
	if target != nil {
		var err error
		if selector, err = types.NewSelectorRegex(target); err != nil {
			return
		}
	}
	for _, patch := range patches.objects() {
		for _, o := range objects {
			switch {
			case o.value == nil:
			case target == nil && !o.isNamed(patch.textAt("kind"), patch.textAt("metadata", "name"), patch.textAt("metadata", "namespace")):
			case target != nil && !o.matches(target, selector):
			case patch.kind == yaml.SequenceNode:
				before := o.textAt("metadata", "name")
				if o.value = o.patchJSON(patch.children); o.textAt("metadata", "name") != before {
					o.names = append(o.names, o.textAt("metadata", "name"))
				}
			default:
				o.mergePatch(patch)
			}
		}
	}
}

func (o *object) mergePatch(patch *value) {
	patch = patch.without("apiVersion").without("kind")
	if metadata := patch.get("metadata"); metadata != nil {
		patch = patch.put(metadata.without("name").without("namespace"))
	}
	o.value = o.merge(patch)
}

func effective(namespace string) string {
	return resid.ResId{Namespace: namespace}.EffectiveNamespace()
}

func (o *object) isNamed(kind, name, namespace string) bool {
	return o.textAt("kind") == kind && slices.Contains(o.names, name) &&
		slices.ContainsFunc(o.namespaces, func(own string) bool { return effective(own) == effective(namespace) })
}

// matches follows Select in api/resmap/reswrangler.go, which tries the first and the current name.
func (o *object) matches(target *types.Selector, selector *types.SelectorRegex) bool {
	group, version := resid.ParseGroupVersion(o.textAt("apiVersion"))
	return selector.MatchGvk(resid.Gvk{Group: group, Version: version, Kind: o.textAt("kind")}) &&
		(selector.MatchName(o.names[0]) || selector.MatchName(o.name())) &&
		(selector.MatchNamespace(effective(o.namespaces[0])) || selector.MatchNamespace(effective(o.namespaces[len(o.namespaces)-1]))) &&
		selects(target.LabelSelector, o.get("metadata", "labels"), o.labels) &&
		selects(target.AnnotationSelector, o.get("metadata", "annotations"), nil)
}

func selects(expression string, written *value, added map[string]string) bool {
	if expression == "" {
		return true
	}
	set := map[string]string{}
	for _, entry := range written.items() {
		set[entry.name] = entry.text
	}
	// kyaml offers its parser of selectors only as a method of a resource.
	resource := yaml.NewMapRNode(nil)
	if resource.SetLabels(joined(set, added)) != nil {
		return false
	}
	matches, err := resource.MatchesLabelSelector(expression)
	return err == nil && matches
}

func joined(first, second map[string]string) map[string]string {
	both := map[string]string{}
	maps.Copy(both, first)
	maps.Copy(both, second)
	return both
}
