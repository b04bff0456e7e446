// Package fn is kubeadmend as a KRM function: its config, and the processor that runs the selected rules.
package fn

import (
	"cmp"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/redact"
	"github.com/kubeadmend/kubeadmend/internal/settings"
)

// Processor is a framework.ResourceListProcessor.
type Processor struct {
	// Config, if set, is used instead of the ResourceList's functionConfig.
	Config *Config
}

var _ framework.ResourceListProcessor = Processor{}

// Process runs the filters that the config selects. It repairs the list's items in place, and adds a result for each finding. It never drops an item.
// When the run fails by the config's failOn or mode, the error is the list's framework.Results.
func (p Processor) Process(list *framework.ResourceList) error {
	config, err := p.configFor(list)
	if err != nil {
		list.Results = append(list.Results, &framework.Result{Severity: framework.Error, Message: redact.Text("invalid function config: " + err.Error())})
		return list.Results
	}
	nodes := &engine.Nodes{Items: list.Items}
	report, err := Processor{Config: &config}.Run(nodes)
	if err != nil {
		return err
	}
	list.Items = nodes.Items
	if report.AddTo(list); report.Failed {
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

// Run runs the selected filters over a batch of resources. Process calls it with the list's items. Its types are
// internal, so other programs call Process instead.
func (p Processor) Run(batch engine.Batch) (engine.Report, error) {
	if batch == nil {
		batch = &engine.Nodes{}
	}
	return settings.Spec(*cmp.Or(p.Config, &Config{})).Driver(false).Run(batch)
}
