package settingconflicts

import (
	"fmt"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/k8s/syntax"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// managers are the kubelet's managers whose policies take options, with the gate that the alpha ones need
// (policy_options.go, in pkg/kubelet/cm/cpumanager and topologymanager).
var managers = []struct {
	policy, options, gate string
	names                 syntax.Set
}{
	{"cpuManagerPolicy", "cpuManagerPolicyOptions", "CPUManagerPolicyAlphaOptions", syntax.CPUOptions},
	{"topologyManagerPolicy", "topologyManagerPolicyOptions", "TopologyManagerPolicyAlphaOptions", syntax.TopologyOptions},
}

func checkAlphaOptions(pass *rule.Pass, node *effective.Node) {
	kubelet, minor := component{node, k8s.Kubelet}, node.Version.Minor
	if !node.Version.Covered() || !node.Kubelet.Known() && node.Flags(k8s.Kubelet).Args == nil {
		return
	}
	for _, manager := range managers {
		policy, _ := kubeletSetting(node, manager.policy)
		if policy == "" || policy == "none" {
			continue
		}
		flag := k8s.LookupKubeletField(manager.options).Flag
		options, doubt := kubelet.pairs(flag, nil)
		if kubelet.flag(flag).Args == nil {
			options = mapPairs(node.Kubelet.Get(manager.options).Entries())
		}
		on, gate := kubelet.gate(manager.gate)
		if on == "true" || !kubelet.hasUsualDefaults() {
			continue
		}
		for _, option := range options {
			if slices.Contains(manager.names.Names(minor), option.key) && slices.Contains(syntax.AlphaOptions.Names(minor), option.key) {
				option.doubt = doubt.Or(gate.doubt).Or(kubelet.gatesElsewhere())
				pass.Report(option.finding("needs-setting", rule.Error, fmt.Sprintf(
					"In 1.%d the policy option %s is alpha, so the kubelet exits without the feature gate %s. Turn that on.", minor, option.key, manager.gate)))
			}
		}
	}
}
