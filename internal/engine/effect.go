package engine

import (
	"cmp"
	"fmt"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rollout"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// maxTrials is how many fixes of one resource are tried out one by one. Each trial costs as much as the resource is
// large, so any further fix is given the effect of an earlier one with its code.
const maxTrials = 6

// guardState is what the checks on one resource's fixes keep between attempts.
type guardState struct {
	rendered       bool                // a ClusterClass uses the resource
	layered        bool                // it has a kind config in which one patch lies over another
	repairedBefore map[string][]string // see repairRenderings
	trials         int
	changes        map[string]rollout.Change // by code
}

// tellEffect records what a fix to a Cluster API object does to machines, and returns why it must not be made, or "".
func (r *resourceRun) tellEffect(result *Result, found candidate) string {
	object := r.tree.Root()
	if !isKubeadmKind(object) {
		object = objectOf(found.At)
	}
	if !isKubeadmKind(object) || r.source.Topology != nil {
		return ""
	}
	change, tried := r.guarded.changes[found.Code]
	r.guarded.trials++
	switch {
	case object.Get("kind").Text() == locate.KubeadmConfigTemplate && found.Severity == rule.Error && found.Code != "empty-list":
		// The commonest case needs no trial: repairing an error changes the spec, and any such change has one effect.
		change = rollout.WorkerTemplateEdit(r.inClass() || r.usedByClass())
	case !tried || r.guarded.trials <= maxTrials:
		before := object.Clone()
		r.tree.Try(found.edits, func() { change = r.compare(before, object) })
		if r.guarded.changes == nil {
			r.guarded.changes = map[string]rollout.Change{}
		}
		r.guarded.changes[found.Code] = change
	}
	result.Effect, result.Consequence = string(change.Effect), change.Reason
	if len(change.RemovedSections) > 0 { // which the reason for holding it back says
		result.Consequence = ""
	}
	return r.forbids(object, change)
}

func isKubeadmKind(object *tree.Node) bool {
	return locate.LookupKind(object.Get("kind").Text()).Spec != nil
}

// objectOf returns the resource, embedded or not, that contains a node.
func objectOf(node *tree.Node) *tree.Node {
	root := node.Document()
	for !isKubeadmKind(root) && root.Parent() != nil {
		root = root.Parent().Document()
	}
	return root
}

// inClass reports whether the resource is a template that a ClusterClass uses.
func (r *resourceRun) inClass() bool {
	configs := r.views[0].Configs
	return len(configs) > 0 && configs[0].InClass && configs[0].Object.Raw() == r.tree.Root().Raw()
}

func (r *resourceRun) compare(before, after *tree.Node) rollout.Change {
	if (r.inClass() || r.usedByClass()) && after.Get("kind").Text() == locate.KubeadmConfigTemplate {
		return rollout.CompareClassTemplate(before, after)
	}
	change := rollout.Compare(before, after)
	if after.Get("kind").Text() == locate.KubeadmControlPlaneTemplate { // under its new name, it updates the control planes of its class
		change.RemovedSections = rollout.CompareClassTemplate(before, after).RemovedSections
	}
	return change
}

// forbids returns why a change to an object must not be made, or "".
func (r *resourceRun) forbids(object *tree.Node, change rollout.Change) string {
	if len(change.RemovedSections) > 0 {
		return fmt.Sprintf("it leaves nothing in %s, and Cluster API refuses an update that removes or empties that section: "+
			"put another setting there first", change.RemovedSections[0])
	}
	kind, effect := locate.LookupKind(object.Get("kind").Text()), change.Effect
	if effect == rollout.Refused && kind.Kind == locate.KubeadmControlPlaneTemplate { // under its new name, it rolls the control plane
		effect = rollout.ReplacesMachines
	}
	if rollout.Forbids(r.AllowRollout, kind.Role == locate.ControlPlane, effect) {
		return "allowRollout is " + r.AllowRollout + ": make the change when these machines may be replaced"
	}
	return ""
}

// fixesAddUp reports whether fixes that are each allowed may be forbidden together.
func (r *resourceRun) fixesAddUp() bool {
	root := r.tree.Root()
	return isKubeadmKind(root) && (r.AllowRollout != "" || locate.LookupKind(root.Get("kind").Text()).Role == locate.ControlPlane)
}

// harm returns why the fixes that were made cannot all stay, or "". Each was checked alone already.
func (r *resourceRun) harm() string {
	var harm string
	if root := r.tree.Root(); r.fixes > 1 && r.fixesAddUp() {
		harm = r.forbids(root, r.compare(r.before, root))
	}
	if r.guarded.rendered {
		return cmp.Or(harm, r.harmToClasses())
	}
	return cmp.Or(harm, r.harmToKindPatches())
}
