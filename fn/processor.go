// Package fn is kubeadmend as a KRM function: its config, and the processor that runs the selected rules.
package fn

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/rules"
)

// Processor is a framework.ResourceListProcessor.
type Processor struct {
	// Config, if set, is used instead of the ResourceList's functionConfig.
	Config *Config
}

var _ framework.ResourceListProcessor = Processor{}

// Process repairs the list's items and adds a result for each finding. It never drops an item.
// When the run fails by the config's failOn or mode, the error is the list's framework.Results.
func (p Processor) Process(list *framework.ResourceList) error {
	config, err := p.configFor(list)
	if err != nil {
		list.Results = append(list.Results, &framework.Result{Severity: framework.Error, Message: "invalid function config: " + err.Error()})
		return list.Results
	}
	nodes := &engine.Nodes{Items: list.Items}
	report, err := Processor{Config: &config}.Run(nodes)
	if err != nil {
		return err
	}
	list.Items, list.Results = nodes.Items, slices.AppendSeq(list.Results, report.KRM())
	if report.Failed {
		return list.Results
	}
	return nil
}

func (p Processor) configFor(list *framework.ResourceList) (Config, error) {
	if p.Config != nil {
		return *p.Config, p.Config.Validate()
	}
	return ParseConfig(list.FunctionConfig)
}

// Run is the one path that rules run through: Process calls it with parsed items, and the kubeadmend command with
// the bytes of its input. It needs a valid Config. Its types are internal, so it is no part of the public API.
func (p Processor) Run(batch engine.Batch) (engine.Report, error) {
	config := p.Config
	driver := &engine.Driver{
		Rules: engine.Rules(cmp.Or(config.Rules, rules.Default()).Filters()...),
		Names: rules.Names(), Check: config.Mode == "check", UnsafeFixes: config.UnsafeFixes,
		FailOn:            map[string]rule.Severity{"": rule.Error, "error": rule.Error, "warning": rule.Warning}[config.FailOn],
		KubernetesVersion: k8s.ParseVersion(config.KubernetesVersion),
	}
	return driver.Run(batch)
}
