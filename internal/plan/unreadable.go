package plan

import (
	"cmp"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/redact"
	"github.com/kubeadmend/kubeadmend/internal/rollout"
)

// unreadableReason says which side cannot be read.
func unreadableReason(before, after bool) string {
	which := "The new side cannot"
	switch {
	case before && after:
		which = "Neither side can"
	case before:
		which = "The old side cannot"
	}
	return which + " be read or built, so the effect is not known. Fix the cause, or plan the rendered output instead."
}

const excludeAdvice = " If it has no Cluster API objects, silence this entry with --exclude, or with exclude in .kubeadmend.yaml."

// addUnreadable reports the sources whose objects are not known: as an entry if they changed, and otherwise in a note.
func (p *Plan) addUnreadable(before, after []*source) {
	// A source needs no entry of its own if a control plane in it has one: that is as strict under every allowRollout.
	covered := map[*source]bool{}
	for _, e := range p.Changes {
		if e.unreadable && !e.workers {
			covered[e.source] = true
		}
	}
	for i, s := range slices.Concat(after, before) {
		old, otherFails := i >= len(after), s.other != nil && s.other.problem != ""
		switch {
		case s.problem == "" || !s.selected || !s.applied():
		case covered[s.other] || old && otherFails && s.other.applied(): // it is reported already
		case s.changed():
			p.Changes = append(p.Changes, Entry{
				Resource: cmp.Or(s.kind, "File") + "/" + s.name, Effect: rollout.Unknown, File: s.name,
				Reason: unreadableReason(old || otherFails, !old || otherFails) + excludeAdvice, Detail: redact.Text(s.problem),
			})
		case !old: // otherwise it has only become a base
			p.Notes = append(p.Notes, Note{Subject: s.name, Text: "This did not change, but cannot be read or built, so its objects were not compared.", Detail: redact.Text(s.problem)})
		}
	}
}
