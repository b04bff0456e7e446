package repeats

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// checkRepeatable checks a flag that is meant to be repeated. Its distinct values are never dropped or joined.
func (r repeat) checkRepeatable() (rule.Finding, bool) {
	if duplicates := r.duplicates(); duplicates != nil {
		var edits []tree.Edit
		for _, arg := range duplicates {
			edits = append(edits, arg.Remove()...)
		}
		finding := r.finding("exact-copy", "and one of the values is a duplicate", rule.Safe("drop the copies", edits...))
		finding.At, finding.Offset = duplicates[0].Node, duplicates[0].Offset
		if r.flag.Name == "service-account-issuer" && r.allReachComponent() {
			finding.Severity, finding.Message = rule.Error, finding.Message+" The API server exits on a duplicate issuer."
		}
		return finding, true
	}
	switch {
	case r.flag.Name == "emulated-version" && r.literal() && !strings.Contains(r.group[0].Value+r.group[1].Value, ","):
		if emulated(r.group[0]) != emulated(r.group[1]) {
			break
		}
		finding := r.finding("conflicting-values", "and exits on two versions for one component. Keep the one that you mean", nil)
		finding.Severity = rule.Error
		return finding, true
	case r.extraArgs.PassesRepeats() && r.reordered():
		return r.finding("repeat-reordered", fmt.Sprintf("and kubeadm %s sorts repeats by value, so %s would come first%s. "+
			"kubeadm keeps your order from 1.32.12, 1.33.8, 1.34.4 and 1.35.1",
			r.extraArgs.Config.Version, r.show(slices.MinFunc(r.group, kubeadmOrder)), r.meaningOfFirst()), nil), true
	}
	if r.allReachComponent() {
		return rule.Finding{}, false
	}
	finding := r.finding("repeat-not-possible", "each of which is needed, but "+r.whyImpossible(), nil)
	finding.Severity = rule.Error
	finding.Message += " Nothing was dropped. " + r.workaround()
	return finding, true
}

// duplicates returns the occurrences that have no effect, because they repeat an earlier value.
func (r repeat) duplicates() []*args.Arg {
	var duplicates []*args.Arg
	current := map[string]string{}
	for _, arg := range r.group {
		key := arg.Value
		if r.flag.Repeat == k8s.MapNoSplit { // in a=1, a=2, a=1 the last occurrence does have an effect
			key, _, _ = strings.Cut(key, "=")
		}
		if value, seen := current[key]; seen && value == arg.Value {
			duplicates = append(duplicates, arg)
		}
		current[key] = arg.Value
	}
	return duplicates
}

// emulated returns the component whose version an emulated-version value sets.
func emulated(arg *args.Arg) string {
	if component, _, named := strings.Cut(arg.Value, "="); named {
		return component
	}
	return "kube"
}

func (r repeat) reordered() bool {
	return r.extraArgs.Shape == args.Pairs && r.extraArgs.Config.Version.SortsArguments() && r.literal() && !slices.IsSortedFunc(r.group, kubeadmOrder)
}

func (r repeat) meaningOfFirst() string {
	if r.flag.Name == "service-account-issuer" {
		return ", and the first issuer is the one in new tokens"
	}
	return ""
}

func (r repeat) whyImpossible() string {
	switch {
	case r.extraArgs.Unique():
		return "this list allows each name only once"
	case r.extraArgs.Config.Source == locate.Kind:
		return "kind merges arguments by name and keeps only the last"
	}
	return "a map allows each name only once and keeps only the last value"
}

func (r repeat) workaround() string {
	target, alternative := "static pod", ""
	if r.extraArgs.Component == k8s.Kubelet {
		target = locate.KubeletConfiguration
	}
	if r.extraArgs.Config.Source == locate.KubeadmFile {
		alternative = ", or use kubeadm's v1beta4 list"
	}
	return fmt.Sprintf("Add the other values with a kubeadm patch of the %s (patches.directory)%s.", target, alternative)
}
