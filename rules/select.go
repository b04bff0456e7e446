package rules

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// slot is one field of a Selection, whatever the type of its options.
type slot struct {
	*rule.Rule
	filter   kio.Filter
	selected bool
	choose   func(bool)
}

func bind[Options comparable](field **Options, build func(Options) kio.Filter) slot {
	var options Options
	if *field != nil {
		options = **field
	}
	filter := build(options)
	return slot{Rule: engine.Rules(filter)[0], filter: filter, selected: *field != nil, choose: func(on bool) {
		if *field = nil; on {
			*field = &options
		}
	}}
}

// Default returns the ten rules that run when none is named. The set is closed, so that an upgrade of
// kubeadmend never replaces anyone's machines.
func Default() *Selection {
	selection := &Selection{}
	for _, slot := range selection.slots() {
		slot.choose(slot.FirstRelease)
	}
	return selection
}

// Filters returns the selected rules, in the order in which they run. A nil selection is the Default.
func (s *Selection) Filters() []kio.Filter {
	if s == nil {
		s = Default()
	}
	var filters []kio.Filter
	for _, slot := range s.slots() {
		if slot.selected {
			filters = append(filters, slot.filter)
		}
	}
	return filters
}

// Results returns every finding of the last call of a rule's filter, including the fixes that it made and the warnings.
// The filter's error has them only if an error remains, since any error stops a kio.Pipeline.
func Results(filter kio.Filter) framework.Results {
	if reporter, ok := filter.(*engine.Filter); ok {
		return reporter.Results()
	}
	return nil
}

// Names returns the name of every rule, in the order in which they run.
func Names() []string {
	var names []string
	for _, slot := range new(Selection).slots() {
		names = append(names, slot.Name)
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
		slot.choose(slices.Contains(names, slot.Name))
	}
	return only, nil
}
