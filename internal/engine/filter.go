package engine

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/parallel"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlscan"
)

// Filter is one rule as a kio.Filter.
type Filter struct {
	rule rule.Rule
	last atomic.Pointer[Report]
}

// NewFilter returns the filter of a rule.
func NewFilter(r rule.Rule) kio.Filter { return &Filter{rule: r} }

// Rules returns the rules of filters that NewFilter made. A Driver runs several filters together, so that they share
// one reading of each resource and can act on each other's fixes.
func Rules(filters ...kio.Filter) []*rule.Rule {
	rules := make([]*rule.Rule, len(filters))
	for i, filter := range filters {
		rules[i] = &filter.(*Filter).rule
	}
	return rules
}

// Filter makes the rule's safe fixes and always returns every resource. If an error finding remains, the error is the
// framework.Results of the run.
func (f *Filter) Filter(items []*yaml.RNode) ([]*yaml.RNode, error) {
	if f.rule.Invalid != nil {
		return items, f.rule.Invalid
	}
	driver := &Driver{Rules: Rules(f), Policy: Policy{Selected: []string{f.rule.Name}, FailOn: rule.Error}}
	nodes := &Nodes{Items: items}
	report, err := driver.Run(nodes)
	if f.last.Store(&report); err == nil && report.Failed {
		err = f.Results()
	}
	return nodes.Items, err
}

// Results returns all findings of the last call of Filter.
func (f *Filter) Results() framework.Results {
	if report := f.last.Load(); report != nil {
		return slices.Collect(report.KRM())
	}
	return nil
}

// Nodes is a Batch of resources that are already parsed. They are edited in place, so each node that stays is the same
// node afterwards. An item is either wholly repaired or as it was.
type Nodes struct {
	Items []*yaml.RNode

	readOnly sync.Map // the tree.Reason, by file; for an item without one, by its index
}

func (n *Nodes) file(i int) string {
	return cmp.Or(annotatedPlace(tree.New(n.Items[i].YNode()).Root()).File, strconv.Itoa(i))
}

func (n *Nodes) document(i int) Document {
	item := n.Items[i]
	return Document{
		Root: item.YNode(), Line: i, Comments: item.Document().HeadComment + "\n" + item.Document().FootComment,
		Locate: func(origin tree.Origin) tree.Position {
			position := annotatedPlace(origin.Tree.Root())
			position.Line, position.Column = origin.Node.Line, origin.Node.Column
			return position
		},
	}
}

// each calls work for each item that is not nil, on all cores, and returns the first item's error.
func (n *Nodes) each(work func(i int) error) error {
	errs := make([]error, len(n.Items))
	parallel.For(len(n.Items), func(i int) {
		if !n.Items[i].IsNil() {
			errs[i] = work(i)
		}
	})
	return cmp.Or(errs...)
}

// Survey implements Batch.
func (n *Nodes) Survey(visit func(Document)) error {
	return n.each(func(i int) error {
		err := yamledit.CheckLimits(n.Items[i].YNode())
		if err == nil {
			if reason := yamlscan.ReadOnly(n.Items[i].Document()); reason != "" {
				n.readOnly.Store(n.file(i), tree.Reason(reason))
			}
			visit(n.document(i))
		}
		return err
	})
}

// Edit implements Batch.
func (n *Nodes) Edit(keep bool, mend func(Document) (Report, error)) (Report, error) {
	reports := make([]Report, len(n.Items))
	err := n.each(func(i int) (err error) {
		document, report := n.document(i), &reports[i]
		document.Discard = !keep
		if reason, found := n.readOnly.Load(n.file(i)); found {
			document.ReadOnly = reason.(tree.Reason)
		}
		if *report, err = mend(document); errors.Is(err, ErrNotWritten) {
			report.WithdrawFixes(err.Error())
			err = nil
		}
		for j := range report.Results {
			if result := &report.Results[j]; result.Origin.Node != nil {
				result.Position, result.Origin = document.Locate(result.Origin), tree.Origin{}
			}
		}
		report.Sort()
		return err
	})
	var all Report
	for _, report := range reports {
		all.Merge(report)
	}
	return all, err
}

// Add implements Batch.
func (n *Nodes) Add(keep bool, resource *yaml.Node) error {
	if keep {
		n.Items = append(n.Items, yaml.NewRNode(resource))
	}
	return nil
}
