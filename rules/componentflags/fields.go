package componentflags

import (
	"fmt"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// fieldNames finds config fields among the flags of one site. No release takes those, so the version does not matter.
type fieldNames struct {
	site *locate.ExtraArgs
	last map[string]*args.Arg // by flag; made at the first finding
}

// judge returns the finding on a name that is no flag of the component, or the zero value if it is no field either.
func (f *fieldNames) judge(arg *args.Arg) rule.Finding {
	component := f.site.Component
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
	switch existing := f.lastOf(flag); {
	case flag == "":
		finding.Message += " It has no flag: set it in a KubeletConfiguration, or in a kubeadm patch of that."
	case existing == nil:
		finding.Fix = rule.Safe("rename it to "+args.Quote(flag), arg.Rename(flag)...)
	case existing.Value == arg.Value:
		finding.Fix = rule.Safe("delete it, since "+args.Quote(flag)+" says the same", arg.Remove()...)
	default:
		finding.Message += fmt.Sprintf(" Its flag, %s, is there with another value: keep that one, with the value that you mean.", args.Quote(flag))
	}
	return finding
}

func (f *fieldNames) lastOf(flag string) *args.Arg {
	if f.last == nil {
		f.last = make(map[string]*args.Arg, len(f.site.Args))
		for _, arg := range f.site.Args {
			f.last[arg.Flag] = arg
		}
	}
	return f.last[flag]
}
