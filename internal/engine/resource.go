package engine

import (
	"cmp"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// maxRounds bounds the work on one resource. Real input settles in two or three rounds.
const maxRounds = 12

// resourceRun is the work on one resource. The rules run in rounds until one round fixes nothing, since one rule's fix
// can make work for another; that is also why a second run changes nothing. The report holds every fix that was
// made, and what the last round still found.
type resourceRun struct {
	*Driver
	tree    *tree.Tree
	index   *locate.Index
	source  locate.Source
	optOuts optOuts

	id     yaml.ResourceIdentifier
	report Report
	round  round
	asSent *yaml.Node // see rememberAsSent
}

// round is what one round found and did not fix.
type round struct {
	Report
	seen  map[findingKey]bool
	last  bool
	fixed bool
}

// findingKey tells findings apart. Two rules, or one rule through two aliases, may come upon the same fault.
type findingKey struct {
	node    *yaml.Node
	offset  int
	message string
}

func (m *resourceRun) run() {
	root := m.tree.Root()
	resource := locate.Locate(root, m.source, m.index)
	if !resource.Found() {
		return
	}
	m.id, m.report.Found.KubeadmDocs = Identify(root), 1
	rewritten := locate.FromKustomize(root)
	for number := 1; number == 1 || m.round.fixed; number++ {
		m.round = round{last: number == maxRounds}
		for _, problem := range resource.Problems {
			m.decide(Input, rule.Finding{Code: problem.Code, Severity: rule.ErrorIf(problem.Certain), At: problem.At, Message: problem.Message})
		}
		for _, r := range m.Rules {
			pass := &rule.Pass{Resource: resource, Index: m.index, Rewritten: rewritten}
			if r.CheckText != nil {
				r.CheckText(pass)
			}
			m.round.Merge(Report{Notes: pass.Notes})
			made := len(m.report.Results)
			for _, finding := range pass.Findings {
				m.decide(r.Name, finding)
			}
			if len(m.report.Results) > made {
				m.tree.Flush()
				resource = locate.Locate(root, m.source, m.index)
			}
		}
	}
	m.report.Merge(m.round.Report)
	m.report.Merge(Report{Notes: m.optOuts.misspelt(m.Names)})
	m.unpairIfReshaped()
}

// decide makes a finding's fix, or records why not.
func (m *resourceRun) decide(name string, finding rule.Finding) {
	if m.optOuts.cover(finding.At, name) {
		m.round.OptedOut++
		return
	}
	here := findingKey{finding.At.Raw(), max(finding.Offset, 0), finding.Message}
	if m.round.seen[here] {
		return
	}
	if m.round.seen == nil {
		m.round.seen = map[findingKey]bool{}
	}
	m.round.seen[here] = true
	result, fix := m.describe(name, finding), finding.Fix
	switch {
	case fix == nil:
	case tree.ReadOnly(fix.Edits) != "":
		result.Withdraw(string(tree.ReadOnly(fix.Edits)))
	case fix.Unsafe && !m.UnsafeFixes:
		result.Outcome = Held
	case m.round.last:
		result.Withdraw("fixes keep undoing each other, which is a fault in kubeadmend")
	default:
		result.Outcome = m.done()
		results := []Result{result}
		for _, entailed := range fix.Also {
			results = append(results, m.describe(name, entailed))
		}
		m.rememberAsSent()
		// A fix that collides with an earlier one of this round is left to the next, which will look again.
		if m.tree.Apply(fix.Edits) {
			m.report.Results, m.round.fixed = append(m.report.Results, results...), true
		}
		return
	}
	m.round.Results = append(m.round.Results, result)
}

// describe turns a finding into a result, while its node still stands where it was found.
func (m *resourceRun) describe(name string, finding rule.Finding) Result {
	result := Result{
		Rule: name, Code: finding.Code, Severity: finding.Severity, Problem: finding.Message, Resource: m.id,
		Path: finding.At.Path(), Origin: finding.At.Origin(cmp.Or(finding.Offset, -1)), Position: annotatedPlace(m.tree.Root()),
	}
	if fix := finding.Fix; fix != nil {
		result.Does, result.Unsafe = fix.Does, fix.Unsafe
		result.Consequence = cmp.Or(fix.Consequence, locate.LookupKind(objectOf(finding.At).Get("kind").Text()).Consequence)
	}
	return result
}

// objectOf returns the resource, embedded or not, that holds a node.
func objectOf(node *tree.Node) *tree.Node {
	root := node.Document()
	for root.Get("metadata") == nil && root.Parent() != nil {
		root = root.Parent().Document()
	}
	return root
}
