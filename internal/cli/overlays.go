package cli

import (
	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/overlay/judge"
)

// judge runs the rules on the input, and on the kustomizations that use it. Standard input has none, and the patches
// command edits no file.
func (r *run) judge(driver *engine.Driver) (engine.Report, error) {
	if r.stream != nil || r.cmd.Name() == "patches" {
		return driver.Run(r.set)
	}
	return judge.Run(driver, r.set, orWorkingDirectory(r.cmd.Flags().Args()))
}
