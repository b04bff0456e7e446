package componentflags

import (
	"fmt"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

func (j judge) checkFlags(site *locate.ExtraArgs) {
	fields := fieldNames{site: site}
	for _, arg := range site.Args {
		if !arg.HasValue() || arg.Flag == "" || site.Shape == args.Argv && shortVerbosity(arg.Name) {
			continue
		}
		var finding rule.Finding
		if history, known := site.Component.History(arg.Flag); known {
			finding = j.knownFlag(arg, history)
		} else if finding = fields.judge(arg); finding.Message == "" {
			finding = j.strangeFlag(site.Component, arg)
		}
		if finding.Message == "" {
			continue
		}
		finding.At, finding.Offset = arg.NameHolder(), arg.Offset
		j.pass.Report(finding)
	}
}

// shortVerbosity reports whether the word is -v with its level attached, as in -v4.
func shortVerbosity(name string) bool { return strings.TrimRight(name, "0123456789") == "v" }

func (j judge) knownFlag(arg *args.Arg, history k8s.History) rule.Finding {
	switch minor := j.Version.Minor; {
	case !j.Version.Covered(), history.Has(minor):
		return rule.Finding{}
	case minor < history.First:
		near := history.Component.NearestFlag(arg.Flag, minor)
		return rule.Finding{Code: "too-new-flag", Severity: rule.Warning, Message: j.tooNew("flag", arg.Flag, history.Span, near)}
	}
	finding := rule.Finding{Code: "removed-flag", Severity: rule.Error, Message: j.removed("flag", arg.Flag, history.Span)}
	if arg.Literal() && history.Dispensable(arg.Value) {
		finding.Fix = j.deletion(history.Span, arg.Remove())
	} else {
		finding.Message += " Your value may have had an effect: see that nothing depends on it, and delete it."
	}
	return finding
}

// strangeFlag judges a name that the component has in no covered release.
func (j judge) strangeFlag(component k8s.Component, arg *args.Arg) rule.Finding {
	var owners []string
	for _, other := range k8s.Versioned() {
		if history, known := other.History(arg.Flag); known && j.Version.Covered() && history.Has(j.Version.Minor) {
			owners = append(owners, string(other))
		}
	}
	if owners == nil {
		return rule.Finding{Code: "unknown-flag", Severity: rule.Warning, Message: j.unknown("flag", arg.Flag, component.NearestFlag)}
	}
	return rule.Finding{
		Code: "wrong-component", Severity: rule.Error,
		Message: fmt.Sprintf("%s exits on %s, which is a flag of %s.%s Move it if you meant it for that, or else delete it.",
			j.subject(), args.Quote(arg.Flag), strings.Join(owners, " and "), evidence(j.Version.Minor)),
	}
}
