package openapi

import (
	"encoding/json"
	"maps"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// builtIn returns kustomize's own definitions, reduced to the fields that lead to a patch strategy. kyaml unpacks them
// on first use, so other commands are not slowed down.
func builtIn() (map[string]*schema, error) {
	text, err := json.Marshal(openapi.Schema().Definitions)
	if err != nil {
		return nil, err
	}
	var all map[string]*schema
	if err := json.Unmarshal(text, &all); err != nil {
		return nil, err
	}
	// Definitions refer to each other, sometimes in a cycle, so repeat until the set stops growing.
	needed := map[string]*schema{}
	for size := -1; size != len(needed); {
		size = len(needed)
		for name, definition := range all {
			if definition.merges(needed) {
				needed[name] = definition
			}
		}
	}
	for _, definition := range needed {
		definition.prune(needed)
	}
	return needed, nil
}

// merges reports whether a schema or one of its descendants has a patch strategy. needed contains the definitions that
// are already known to have one.
func (s *schema) merges(needed map[string]*schema) bool {
	if s == nil {
		return false
	}
	for _, property := range s.Properties {
		if property.merges(needed) {
			return true
		}
	}
	return s.Strategy != "" || s.target(needed) != nil || s.Items.merges(needed)
}

func (s *schema) target(definitions map[string]*schema) *schema {
	return definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]
}

func (s *schema) prune(needed map[string]*schema) {
	if s == nil {
		return
	}
	if s.Ref != "" && s.target(needed) == nil {
		s.Ref, s.Type = "", "object"
	}
	maps.DeleteFunc(s.Properties, func(_ string, property *schema) bool { return !property.merges(needed) })
	for _, property := range s.Properties {
		property.prune(needed)
	}
	s.Items.prune(needed)
}
