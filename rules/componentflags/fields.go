package componentflags

import (
	"fmt"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// fieldAsFlag returns a finding if an unknown flag has the name of a KubeletConfiguration field, and otherwise the zero
// value. No release accepts a field name as a flag, so the version does not matter.
func fieldAsFlag(flags *effective.Flags, arg *args.Arg) rule.Finding {
	component := flags.Component
	if !k8s.IsKubeletField(arg.Flag) {
		return rule.Finding{}
	}
	flag := k8s.LookupKubeletField(arg.Flag).Flag
	// The other components share some of the kubelet's flags, such as feature-gates.
	if _, has := component.History(flag); !has && component != k8s.Kubelet {
		return rule.Finding{}
	}
	finding := rule.Finding{
		Code: "field-as-flag", Severity: rule.Error,
		Message: fmt.Sprintf("%s is the name of a config field, not of a flag, so %s exits on it.", args.Quote(arg.Flag), component),
	}
	switch existing := flags.Get(flag).Last(); {
	case flag == "":
		finding.Message += " The field has no flag. Set it in a KubeletConfiguration, or in a kubeadm patch of the KubeletConfiguration."
	case existing == nil:
		finding.Fix = rule.Safe("rename it to "+args.Quote(flag), arg.Rename(flag)...)
	case existing.Value == arg.Value:
		finding.Fix = rule.Safe("delete it, since "+args.Quote(flag)+" has the same value", arg.Remove()...)
	default:
		finding.Message += fmt.Sprintf(" The matching flag, %s, is already set to a different value. Keep only that flag, with the value that you want.", args.Quote(flag))
	}
	return finding
}
