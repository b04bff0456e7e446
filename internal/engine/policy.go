package engine

import (
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// All is the name that enables every rule, including those of later releases.
const All = "all"

// Policy decides which findings are reported, which fixes are made, and what fails a run.
//
// A new release must not change anyone's machines or break a working build. So a finding that the first release could
// not have made is NotEnabled until the user asks for it: its fix is held back, and only the check command fails on it.
type Policy struct {
	// Selected names the rules that the config lists under "rules", or else the default rules.
	Selected []string
	// Enable and Disable contain rule names and RULE/CODE. Enable may contain All.
	Enable, Disable []string
	// CheckCommand is set for kubeadmend check, which also fails on errors that are NotEnabled.
	CheckCommand bool
	// ReportAll is set when the rules that are neither selected nor enabled report too.
	ReportAll bool

	Check             bool          // report, and keep no change
	FailOn            rule.Severity // "" for never
	UnsafeFixes       bool
	AllowRollout      string
	KubernetesVersion k8s.Version
}

func lists(names []string, name, code string) bool {
	return len(names) > 0 && (slices.Contains(names, All) || slices.Contains(names, name) || slices.Contains(names, name+"/"+code))
}

// Runs reports whether any finding of a rule can be reported.
func (p *Policy) Runs(r *rule.Rule) bool {
	return slices.ContainsFunc(r.Codes, func(code string) bool { return p.Reports(r.Name, code) })
}

// Reports tells whether findings of a code are reported.
func (p *Policy) Reports(name, code string) bool {
	return !lists(p.Disable, name, code) && (p.ReportAll || p.selects(name) || lists(p.Enable, name, code))
}

func (p *Policy) selects(name string) bool { return name == Input || slices.Contains(p.Selected, name) }

// Enabled reports whether the user has asked for findings of a code. newPlace is set for a finding where the first
// release did not look: in the content of a spec's files, in a rendered ClusterClass, or in a built overlay.
func (d *Driver) Enabled(name, code string, newPlace bool) bool {
	if lists(d.Enable, name, code) {
		return true
	}
	later := slices.ContainsFunc(d.Rules, func(r *rule.Rule) bool { return r.Name == name && !r.FirstRelease })
	return d.selects(name) && (later || !newPlace)
}

// Conclude drops the results that are disabled, and decides whether the run fails.
func (p *Policy) Conclude(report *Report) {
	report.Results = slices.DeleteFunc(report.Results, func(r Result) bool { return lists(p.Disable, r.Rule, r.Code) })
	report.Failed = slices.ContainsFunc(report.Results, func(r Result) bool {
		switch {
		case r.Outcome == Fixable:
			return true
		case r.Outcome == Fixed || p.FailOn == "":
			return false
		case r.NotEnabled:
			return p.CheckCommand && r.Severity == rule.Error
		}
		return r.Severity == rule.Error || p.FailOn == rule.Warning
	})
}
