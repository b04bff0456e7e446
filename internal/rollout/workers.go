package rollout

import (
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Workers is one state of a MachineDeployment or MachinePool.
type Workers struct {
	Object *tree.Node
	// Bootstrap is the KubeadmConfigTemplate or KubeadmConfig that Object refers to, or nil if it is not known.
	Bootstrap *tree.Node
	// Topology says that a Cluster's topology manages the object, and so renames a template whose spec changes.
	Topology bool
}

const machineSpec = "spec.template.spec"

var (
	workersRoll = outcome{ReplacesMachines, "Cluster API replaces every machine of the MachineDeployment, as fast as its rollout strategy allows."}
	rotated     = outcome{ReplacesMachines, "The topology controller creates a new template for the changed spec, so Cluster API replaces every machine of the MachineDeployment."}
	onDelete    = outcome{NewMachinesOnly, "The rollout strategy is OnDelete, so existing machines stay as they are. Delete a machine to have it replaced."}
	poolDecides = outcome{Unknown, "The infrastructure provider of the MachinePool decides whether it replaces machines for this change. Check the provider's documentation."}

	templateEdited = outcome{NewMachinesOnly, "A template that is edited in place reaches only machines that are created later. " +
		"To reach existing machines, rename the template and update the reference to it in the MachineDeployment."}
	configEdited = outcome{Unknown, "A changed KubeadmConfig does not reach a machine that has already booted, " +
		"but if a MachinePool uses it, the pool's infrastructure provider may replace machines."}
)

// CompareWorkers returns the effect of a change to a MachineDeployment or MachinePool and to its bootstrap template. It
// follows MachineTemplateUpToDate in core/reconcilers/machinedeployment/mdutil/util.go. Both sides must have an Object.
func CompareWorkers(before, after Workers) Change {
	was, is := stored(before.Object), stored(after.Object)
	for _, object := range []*value{was, is} {
		prefixVersion(object, machineSpec+".version")
		object.dropDefault("spec.rollout.strategy.type", "RollingUpdate")
		object.dropDefault("spec.paused", "false")
		if after.Object.Get("kind").Text() == MachinePool {
			object.dropDefault(machineSpec+".deletion.nodeDeletionTimeoutSeconds", "10")
		}
	}
	rolls, onSchedule := after.rollout(workersRoll), after.rollout(scheduled)
	causes := []string{machineSpec + ".version", machineSpec + ".bootstrap", machineSpec + ".infrastructureRef", machineSpec + ".failureDomain"}
	if rolls == poolDecides {
		causes = []string{machineSpec, "spec.failureDomains"}
	}
	fields := diff(was, is)
	edited := after.templateOutcome()
	for i := range fields {
		switch f := &fields[i]; {
		case f.under(rolloutAfter):
			f.set(scheduledOutcome(f, onSchedule))
		case f.under(causes...):
			f.set(rolls)
			if f.Effect == rolls.effect {
				edited = rolls // the replacements get the edited template
			}
		default:
			f.set(inPlace)
		}
	}
	fields = withRefusals(fields, slices.Concat(workerUpdateFaults(was, is), newFaults(was, is, workerFaults)))
	if before.Bootstrap != nil && after.Bootstrap != nil {
		fields = append(fields, inObject(after.Bootstrap, bootstrapFields(before.Bootstrap, after.Bootstrap, edited))...)
	}
	return summarize(fields)
}

// rollout returns what happens when the machines no longer match: o, unless the kind or the strategy says otherwise.
func (w Workers) rollout(o outcome) outcome {
	spec := w.Object.Get("spec")
	switch {
	case w.Object.Get("kind").Text() == MachinePool:
		return poolDecides
	case spec.Get("rollout", "strategy", "type").Text() == "OnDelete", spec.Get("strategy", "type").Text() == "OnDelete":
		return onDelete
	case spec.Get("paused").True():
		o.reason += " The rollout starts once spec.paused is no longer set."
	}
	return o
}

// templateOutcome returns what happens when the spec of one of the workers' templates changes.
func (w Workers) templateOutcome() outcome {
	if w.Topology || w.Object.Get("kind").Text() == MachinePool {
		return w.rollout(rotated)
	}
	return templateEdited
}

// bootstrapFields compares two states of a KubeadmConfig or KubeadmConfigTemplate. A change to the spec has outcome o.
func bootstrapFields(before, after *tree.Node, o outcome) []Field {
	was, is := stored(before), stored(after)
	spec := strings.Join(locate.LookupKind(after.Get("kind").Text()).Spec, ".")
	dropBootstrapDefaults(was, spec)
	dropBootstrapDefaults(is, spec)
	fields := specFields(was, is, o)
	return withRefusals(fields, newFaults(was, is, func(object *value) []fault { return bootstrapFaults(object, spec) }))
}

// specFields returns the differences between two objects: those in the spec with outcome o, and the others in place.
func specFields(before, after *value, o outcome) []Field {
	fields := diff(before, after)
	for i := range fields {
		if f := &fields[i]; f.under("spec") {
			f.set(o)
		} else {
			f.set(inPlace)
		}
	}
	return fields
}

func inObject(object *tree.Node, fields []Field) []Field {
	for i := range fields {
		fields[i].Object = object.Get("kind").Text() + "/" + object.Get("metadata", "name").Text()
	}
	return fields
}
