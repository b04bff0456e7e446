package cli

import "github.com/kubeadmend/kubeadmend/internal/engine"

// judge runs the rules on the input.
func (r *run) judge(driver *engine.Driver) (engine.Report, error) { return driver.Run(r.set) }
