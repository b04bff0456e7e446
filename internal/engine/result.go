package engine

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Input is the rule name of findings about the input itself, whichever rules run.
const Input = "input"

// Outcome is what became of a finding.
type Outcome int

// The outcomes.
const (
	Left    Outcome = iota // it has no fix
	Held                   // its fix is unsafe, and was not asked for
	Fixable                // check mode: fix mode would fix it
	Fixed
)

// Result is a finding after the driver is done with it.
type Result struct {
	Rule, Code string
	Severity   rule.Severity
	Problem    string
	Outcome    Outcome
	// Unless the outcome is Left: what the fix does, and what that does to a running cluster.
	Does, Consequence string
	Unsafe            bool
	// Effect is what the fix does to machines, in the words of kubeadmend plan; "" outside Cluster API.
	Effect string
	// HeldBecause says why a fix is Held, as the end of a sentence; "" if that is only because it is unsafe.
	HeldBecause string
	// Reaches names the Clusters and overlays that get the fault, such as `Cluster shop` or `overlay prod`.
	Reaches []string

	Resource yaml.ResourceIdentifier
	Path     string
	// Origin is for the Batch, which turns it into a Position. It is zero for a result in another document than the
	// one that was checked, which has its Position already.
	Origin tree.Origin
	tree.Position
}

// Remedy says what was done or would be, or is "" when there is no fix.
func (r *Result) Remedy() string {
	var lead string
	switch r.Outcome {
	case Left:
		return ""
	case Held:
		lead = "Unsafe fix, held back: "
	case Fixable:
		lead = "Fix: "
	default:
		lead = "Applied fix: "
	}
	return strings.TrimSpace(lead + r.Does + ". " + r.Consequence)
}

// Message is all that there is to say.
func (r *Result) Message() string { return strings.TrimSpace(r.Problem + " " + r.Remedy()) }

// FixKind returns "safe", "unsafe" or "none".
func (r *Result) FixKind() string {
	switch {
	case r.Outcome == Left:
		return "none"
	case r.Unsafe:
		return "unsafe"
	}
	return "safe"
}

// ResourceName returns Kind/name or Kind/namespace/name, or only the kind of a document without metadata.
func (r *Result) ResourceName() string {
	parts := []string{r.Resource.Kind, r.Resource.Namespace, r.Resource.Name}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
}

// Withdraw takes the fix back, for a reason that ends the sentence "It cannot be fixed here: ".
func (r *Result) Withdraw(reason string) {
	r.Problem += " It cannot be fixed here: " + reason + ". By hand: " + r.Does + "."
	r.Outcome = Left
}

// KRM returns the result as a function reports it. What was fixed is no longer a fault, so it is information.
func (r *Result) KRM() *framework.Result {
	result := &framework.Result{
		Message: r.Message(), Severity: framework.Severity(r.Severity),
		Tags: map[string]string{"rule": r.Rule, "code": r.Code, "fix": r.FixKind(), "severity": string(r.Severity)},
	}
	if r.Outcome == Fixed {
		result.Severity = framework.Info
	}
	if r.Resource.Kind != "" {
		result.ResourceRef = new(r.Resource)
	}
	if r.Path != "" {
		result.Field = &framework.Field{Path: r.Path}
	}
	if r.File != "" {
		result.File = &framework.File{Path: r.File, Index: r.Index}
	}
	return result
}

// Report is what a run found.
type Report struct {
	Results  []Result
	Notes    []string
	OptedOut int // findings that an annotation or comment silenced
	Found    Inventory
	// NotJudged counts what could not be judged, by a sentence that says why and what to do about it.
	NotJudged map[string]int
	Failed    bool // by the Driver's policy; set on the report of a whole run
}

// Inventory counts what a run read.
type Inventory struct {
	Files         int // set by the commands that read files
	ControlPlanes int // KubeadmControlPlanes and their templates
	WorkerConfigs int // KubeadmConfigs and their templates
	Classes       int // ClusterClasses
	KindConfigs   int
	KubeadmDocs   int // documents that kubeadm or a component reads
	Pods          int // containers that run a component
	Overlays      int // kustomizations that were built
}

// Empty reports whether the files contained nothing that kubeadmend knows.
func (v Inventory) Empty() bool { return v == Inventory{Files: v.Files} }

func (v *Inventory) add(other Inventory) {
	v.Files += other.Files
	v.ControlPlanes += other.ControlPlanes
	v.WorkerConfigs += other.WorkerConfigs
	v.Classes += other.Classes
	v.KindConfigs += other.KindConfigs
	v.KubeadmDocs += other.KubeadmDocs
	v.Pods += other.Pods
	v.Overlays += other.Overlays
}

// Skip records that something could not be judged.
func (r *Report) Skip(why string, count int) {
	if r.NotJudged == nil {
		r.NotJudged = map[string]int{}
	}
	r.NotJudged[why] += count
}

// Merge adds another report to the end of this one.
func (r *Report) Merge(other Report) {
	r.Results = append(r.Results, other.Results...)
	for _, note := range other.Notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	r.OptedOut += other.OptedOut
	r.Found.add(other.Found)
	for why, count := range other.NotJudged {
		r.Skip(why, count)
	}
}

// Count returns how many results have the outcome.
func (r *Report) Count(outcome Outcome) int {
	count := 0
	for i := range r.Results {
		if r.Results[i].Outcome == outcome {
			count++
		}
	}
	return count
}

// remains reports whether a finding of the severity, or a worse one, was not fixed.
func (r *Report) remains(severity rule.Severity) bool {
	return slices.ContainsFunc(r.Results, func(result Result) bool {
		return result.Outcome != Fixed && (result.Severity == rule.Error || severity == rule.Warning)
	})
}

// WithdrawFixes takes back every fix that was made, when the edited document could not be written.
func (r *Report) WithdrawFixes(reason string) {
	for i := range r.Results {
		if r.Results[i].Outcome >= Fixable {
			r.Results[i].Withdraw(reason)
		}
	}
}

// PlacedFirst moves the results that have their Position already to the front, and returns how many they are.
func PlacedFirst(results []Result) int {
	placed := 0
	for i := range results {
		if results[i].Origin.Node == nil {
			result := results[i]
			copy(results[placed+1:], results[placed:i])
			results[placed] = result
			placed++
		}
	}
	return placed
}

// sortByLine puts the results of one document in the order of their places.
func (r *Report) sortByLine() {
	slices.SortStableFunc(r.Results, func(a, b Result) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
}

// KRM returns the results and notes as a function reports them.
func (r *Report) KRM() iter.Seq[*framework.Result] {
	return func(yield func(*framework.Result) bool) {
		for i := range r.Results {
			if !yield(r.Results[i].KRM()) {
				return
			}
		}
		for _, note := range r.Notes {
			if !yield(&framework.Result{Message: note, Severity: framework.Info}) {
				return
			}
		}
	}
}
