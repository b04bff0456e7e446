package engine

import (
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

// Filter is one rule as a kio.Filter.
type Filter struct{ *rule.Rule }

// NewFilter returns the filter of a rule.
func NewFilter(r rule.Rule) kio.Filter { return Filter{&r} }

// Rules returns the rules behind filters that NewFilter made.
func Rules(filters ...kio.Filter) []*rule.Rule {
	rules := make([]*rule.Rule, len(filters))
	for i, filter := range filters {
		rules[i] = filter.(Filter).Rule
	}
	return rules
}

// Filter implements kio.Filter. It makes the rule's safe fixes and always returns every resource.
// If an error finding remains, the error is the framework.Results of the run.
func (r Filter) Filter(items []*yaml.RNode) ([]*yaml.RNode, error) {
	if r.Invalid != nil {
		return items, r.Invalid
	}
	nodes := &Nodes{Items: items}
	report, err := (&Driver{Rules: []*rule.Rule{r.Rule}, FailOn: rule.Error}).Run(nodes)
	if err == nil && report.Failed {
		err = framework.Results(slices.Collect(report.KRM()))
	}
	return nodes.Items, err
}

// Nodes is a Batch of resources that are already parsed.
type Nodes struct{ Items []*yaml.RNode }

// Survey implements Batch.
func (n *Nodes) Survey(visit func(Document)) error {
	for _, item := range n.Items {
		if item.IsNil() {
			continue
		}
		if err := yamledit.CheckLimits(item.YNode()); err != nil {
			return err
		}
		visit(Document{Root: item.YNode()})
	}
	return nil
}

// Edit implements Batch. Rules work on a copy, so that an item is either wholly repaired or as it was.
func (n *Nodes) Edit(keep bool, mend func(Document) (Report, error)) (Report, error) {
	var all Report
	for _, item := range n.Items {
		if item.IsNil() {
			continue
		}
		document := item.Document()
		edited := clone(item.YNode(), map[*yaml.Node]*yaml.Node{})
		report, err := mend(Document{Root: edited, Comments: document.HeadComment + "\n" + document.FootComment})
		switch {
		case errors.Is(err, ErrNotWritten):
			report.WithdrawFixes(err.Error())
		case err != nil:
			return Report{}, err
		case keep && report.Count(Fixed) > 0:
			*item.YNode() = *edited
		}
		for i := range report.Results {
			result := &report.Results[i]
			result.Line, result.Column = result.Origin.Node.Line, result.Origin.Node.Column
		}
		report.sortByLine()
		all.Merge(report)
	}
	return all, nil
}

// Add implements Batch.
func (n *Nodes) Add(keep bool, resource *yaml.Node) error {
	if keep {
		n.Items = append(n.Items, yaml.NewRNode(resource))
	}
	return nil
}

// clone copies a tree. Unlike yaml.CopyYNode, it points aliases at the copies of their anchors.
func clone(node *yaml.Node, anchors map[*yaml.Node]*yaml.Node) *yaml.Node {
	copied := *node
	if node.Anchor != "" {
		anchors[node] = &copied
	}
	if anchor := anchors[node.Alias]; anchor != nil {
		copied.Alias = anchor
	}
	copied.Content = nil
	for _, child := range node.Content {
		copied.Content = append(copied.Content, clone(child, anchors))
	}
	return &copied
}
