package plan

import (
	"fmt"
	"slices"
	"strings"
)

// plannedAsBase reports whether a kustomization that another one uses, on either side, is also compared by itself.
// The repository does not show whether it is deployed too.
func (s *source) plannedAsBase() bool {
	return s.other != nil && !s.list && !s.other.list && (s.base || s.other.base) && (s.relevant || s.other.relevant) && (s.selected || s.other.selected) && (s.named || s.changed())
}

// compareBases adds what the change does to each base by itself, where no overlay of it shows the same: as entries if
// the user named the base, and otherwise as notes.
func (p *planner) compareBases(plan *Plan, after []*source) {
	var all []pair
	for _, s := range after {
		if s.plannedAsBase() && s.problem == "" && s.other.problem == "" {
			all = append(all, pairs(s.other.objects, s.objects)...)
		}
	}
	bases, shown := p.compareAll(all), plan.Changes
	plan.Compared = max(plan.Compared, bases.Compared)
	for _, e := range bases.Changes {
		switch {
		case !e.source.plannedAsBase(): // an excluded class or template, whose refusal the overlays show
		case slices.ContainsFunc(shown, func(overlay Entry) bool { return overlay.passesOn(e) }):
		case e.source.named:
			plan.Changes = append(plan.Changes, e)
		default:
			plan.Notes = append(plan.Notes, Note{
				Subject: e.Resource + " in " + e.source.name,
				Text:    fmt.Sprintf("No overlay passes on this change to a base. If you also deploy the base, the effect there is %s. To plan a base, name its directory.", e.Effect),
			})
		}
	}
}

// passesOn reports whether an overlay's entry covers that of one of its bases. A base that the user named is taken to
// be deployed, so there the overlay must not have changed the object's name or namespace.
func (e Entry) passesOn(base Entry) bool {
	if e.kind != base.kind || !strings.Contains(e.name, base.name) || base.source.named && e.Resource != base.Resource ||
		e.source.loads[base.source.file] == 0 || e.Effect.Rank() > base.Effect.Rank() {
		return false
	}
	return len(e.Fields) == 0 || !slices.ContainsFunc(base.Fields, func(f Field) bool {
		return !slices.ContainsFunc(e.Fields, func(own Field) bool { return own.Path == f.Path })
	})
}
