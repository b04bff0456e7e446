package rules

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/kubeadmend/kubeadmend/internal/engine"
)

// slot is one field of a Selection, whatever the type of its options.
type slot struct {
	filter   kio.Filter
	selected bool
	choose   func(bool)
}

func bind[Options comparable](field **Options, build func(Options) kio.Filter) slot {
	var options Options
	if *field != nil {
		options = **field
	}
	return slot{filter: build(options), selected: *field != nil, choose: func(on bool) {
		if *field = nil; on {
			*field = &options
		}
	}}
}

// Names returns the name of every rule, in the order in which they run.
func Names() []string {
	var names []string
	for _, slot := range new(Selection).slots() {
		names = append(names, engine.Rules(slot.filter)[0].Name)
	}
	return names
}

// Only returns a selection of exactly the named rules, each with the options that it has in s, which may be nil.
func (s *Selection) Only(names ...string) (*Selection, error) {
	for _, name := range names {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("unknown rule %q; the choices are %s", name, strings.Join(Names(), ", "))
		}
	}
	only := &Selection{}
	if s != nil {
		*only = *s
	}
	for _, slot := range only.slots() {
		slot.choose(slices.Contains(names, engine.Rules(slot.filter)[0].Name))
	}
	return only, nil
}
