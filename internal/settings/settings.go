// Package settings turns a config into the driver that runs it, for the function and for the commands.
package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/rules"
)

// Spec has the fields of fn.Config, which converts to it. That keeps the methods here out of the public API.
type Spec struct {
	Mode, FailOn             string
	UnsafeFixes              bool
	KubernetesVersion        string
	Rules                    *rules.Selection
	Enable, Disable, Exclude *[]string
	AllowRollout             string
}

// List returns one of a config's lists.
func List(list *[]string) []string { return *cmp.Or(list, new([]string)) }

// allRules returns every rule, with the options that a selection gives it.
func allRules(selection *rules.Selection) []*rule.Rule {
	all, _ := selection.Only(rules.Names()...) // which are all known
	return engine.Rules(all.Filters()...)
}

// Declarations returns every rule with its default options, and last the findings about the input.
func Declarations() []*rule.Rule { return append(allRules(nil), engine.InputRule) }

// Lookup returns the rule that RULE or RULE/CODE names, among the Declarations and any others.
func Lookup(id string, others ...*rule.Rule) (*rule.Rule, error) {
	name, code, hasCode := strings.Cut(id, "/")
	all := append(Declarations(), others...)
	i := slices.IndexFunc(all, func(r *rule.Rule) bool { return r.Name == name })
	switch {
	case i < 0:
		return nil, fmt.Errorf("unknown rule %s; the choices are %s", args.Quote(name), strings.Join(rules.Names(), ", "))
	case hasCode && !slices.Contains(all[i].Codes, code):
		return nil, fmt.Errorf("%s has no code %s; the choices are %s", name, args.Quote(code), strings.Join(all[i].Codes, ", "))
	}
	return all[i], nil
}

// Validate checks what the config's schema cannot. It returns the key that is at fault.
func (s Spec) Validate() (key string, err error) {
	for _, id := range List(s.Enable) {
		if _, err := Lookup(id); err != nil && id != engine.All {
			return "enable", err
		}
	}
	for _, id := range List(s.Disable) {
		if _, err := Lookup(id); err != nil {
			return "disable", err
		}
	}
	for _, pattern := range List(s.Exclude) {
		if !doublestar.ValidatePattern(pattern) {
			return "exclude", fmt.Errorf("%s is not a valid pattern", args.Quote(pattern))
		}
	}
	return "", nil
}

// Driver returns the driver for a valid config. checkCommand is set for kubeadmend check.
func (s Spec) Driver(checkCommand bool) *engine.Driver {
	driver := &engine.Driver{Policy: engine.Policy{
		Enable: List(s.Enable), Disable: List(s.Disable), CheckCommand: checkCommand, ReportAll: checkCommand && s.Rules == nil,
		Check: s.Mode == "check", UnsafeFixes: s.UnsafeFixes, KubernetesVersion: k8s.ParseVersion(s.KubernetesVersion),
		FailOn: map[string]rule.Severity{"": rule.Error, "error": rule.Error, "warning": rule.Warning}[s.FailOn],
	}}
	if s.AllowRollout != "all" {
		driver.AllowRollout = s.AllowRollout
	}
	for _, selected := range engine.Rules(s.Rules.Filters()...) {
		driver.Selected = append(driver.Selected, selected.Name)
	}
	for _, r := range allRules(s.Rules) {
		if driver.Names = append(driver.Names, r.Name); driver.Runs(r) {
			driver.Rules = append(driver.Rules, r)
		}
	}
	return driver
}
