package engine

import (
	"errors"
	"fmt"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Document is one top-level document, or one item of a ResourceList.
type Document struct {
	Root *yaml.Node
	// File identifies the file that holds it. A resource's own path annotation goes before it.
	File string
	// Line is where its text starts in that file, if its nodes' lines count from there.
	Line int
	// Locate finds a node's position in the file. It may be kept, and called from any goroutine.
	Locate func(tree.Origin) tree.Position
	// ReadOnly, if set, is why no fix may be made to it.
	ReadOnly tree.Reason
	// OptOuts holds the rules that comments in that file opt out of. They apply to documents without metadata.
	OptOuts []string
	// Comments holds those above and below the document, which the parser keeps apart from Root.
	Comments string
}

// Batch is the documents of a run, however they are stored. A Batch may leave out documents that cannot concern
// us, and may call back from several goroutines.
type Batch interface {
	// Survey shows each document, to be read.
	Survey(visit func(Document)) error
	// Edit hands each document to mend, and places the results. If keep is set, it keeps what mend changed.
	// If mend fails with ErrNotWritten, or the change cannot be kept, the document stays as it was and its fixes are withdrawn.
	Edit(keep bool, mend func(Document) (Report, error)) (Report, error)
	// Add appends a resource if keep is set, or returns why this batch cannot take one.
	Add(keep bool, resource *yaml.Node) error
}

// ErrNotWritten marks a failure to turn edited nodes back into text.
var ErrNotWritten = errors.New("the edit could not be written without changing something else")

// Driver runs rules under one policy.
type Driver struct {
	Rules             []*rule.Rule
	Names             []string      // of all rules, selected or not; if set, a misspelt opt-out gets a note
	Check             bool          // report, and keep no change
	FailOn            rule.Severity // "" for never
	UnsafeFixes       bool
	KubernetesVersion k8s.Version
}

// Run reads the whole batch, and then runs the rules on each resource. Check mode does the same work and throws the
// changes away, so that it reports exactly what fix mode would.
func (d *Driver) Run(batch Batch) (Report, error) {
	index := locate.NewIndex(d.KubernetesVersion)
	err := batch.Survey(func(document Document) {
		for _, resource := range locate.Unwrap(tree.New(document.Root).Root()) {
			index.Add(resource, sourceOf(resource, document))
		}
	})
	if err != nil {
		return Report{}, err
	}
	report, err := batch.Edit(!d.Check, func(document Document) (Report, error) { return d.mend(document, index) })
	if err != nil {
		return Report{}, err
	}
	d.addResources(batch, index, &report)
	report.Failed = d.FailOn != "" && report.remains(d.FailOn) || report.Count(Fixable) > 0
	return report, nil
}

func (d *Driver) mend(document Document, index *locate.Index) (Report, error) {
	var report Report
	var notWritten error
	for _, resource := range locate.Unwrap(tree.New(document.Root).Root()) {
		m := &resourceRun{Driver: d, tree: resource.Subtree(), index: index, source: sourceOf(resource, document)}
		m.optOuts = optOuts{file: document.OptOuts, around: OptOutsIn(document.Comments)}
		m.run()
		if err := m.tree.Err(); err != nil {
			return Report{}, err
		}
		if m.tree.Commit() != nil {
			notWritten = ErrNotWritten
		}
		report.Merge(m.report)
	}
	return report, notWritten
}

func sourceOf(resource *tree.Node, document Document) locate.Source {
	if path := annotatedPlace(resource).File; path != "" {
		return locate.Source{File: path}
	}
	return locate.Source{File: document.File}
}

// annotatedPlace returns the file that the host says a resource came from.
func annotatedPlace(resource *tree.Node) tree.Position {
	annotations := resource.Get("metadata", "annotations")
	first := func(keys ...string) string {
		for _, key := range keys {
			if text := annotations.Get(key).Text(); text != "" {
				return text
			}
		}
		return ""
	}
	// The legacy names are deprecated in kyaml, but older hosts send nothing else.
	index, _ := strconv.Atoi(first(kioutil.IndexAnnotation, "config.kubernetes.io/index"))
	return tree.Position{File: first(kioutil.PathAnnotation, "config.kubernetes.io/path"), Index: index}
}

func (d *Driver) done() Outcome {
	if d.Check {
		return Fixable
	}
	return Fixed
}

func (d *Driver) addResources(batch Batch, index *locate.Index, report *Report) {
	for _, r := range d.Rules {
		if r.Adds == nil {
			continue
		}
		for _, resource := range r.Adds() {
			id := Identify(tree.New(resource).Root())
			if index.HasAdded(id.Kind, r.Name) {
				continue
			}
			if err := batch.Add(!d.Check, resource); err != nil {
				report.Merge(Report{Notes: []string{fmt.Sprintf("%s did not add its %s: %v.", r.Name, id.Kind, err)}})
				continue
			}
			report.Results = append(report.Results, Result{
				Rule: r.Name, Code: "missing-resource", Severity: rule.Warning, Resource: id, Outcome: d.done(),
				Problem: fmt.Sprintf("The rule's options ask for a %s, which the input does not hold.", id.Kind), Does: "add it",
			})
		}
	}
}

// Identify returns the type and the name by which results refer to a resource.
func Identify(resource *tree.Node) yaml.ResourceIdentifier {
	metadata := resource.Get("metadata")
	return yaml.ResourceIdentifier{
		TypeMeta: yaml.TypeMeta{APIVersion: resource.Get("apiVersion").Text(), Kind: resource.Get("kind").Text()},
		NameMeta: yaml.NameMeta{Name: metadata.Get("name").Text(), Namespace: metadata.Get("namespace").Text()},
	}
}
