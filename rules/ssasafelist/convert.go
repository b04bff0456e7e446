package ssasafelist

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/clusterapi/convert"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// checkVersion converts an object that is not in the API version that the user asked for.
func checkVersion(pass *rule.Pass, config *locate.Config, to string) {
	if config.API == to {
		return
	}
	object := config.Object
	finding := rule.Finding{
		Code: "convert", Severity: rule.Warning, At: object.Get("apiVersion"),
		Message: fmt.Sprintf("This %s is %s, and the option convertTo asks for %s.", config.Kind, config.API, to),
	}
	if config.Patch {
		finding.Code = "not-converted"
		finding.Message += " It is a patch, which cannot be converted alone: convert the built object instead."
		pass.Report(finding)
		return
	}
	options := convert.Options{APIVersionOf: pass.Index.APIVersionOf}
	notes := convert.Plan(object.Raw(), to, options)
	if slices.ContainsFunc(notes, func(note convert.Note) bool { return note.Blocks }) {
		for _, note := range notes {
			if note.Blocks {
				pass.Report(rule.Finding{
					Code: "not-converted", Severity: rule.Error, At: object.Follow(note.Path),
					Message: note.Message + ". The object was not converted to " + to + ".",
				})
			}
		}
		return
	}
	finding.Fix = rule.Safe("convert it", object.Rewrite(func(node *yaml.Node) { convert.Apply(node, to, options) }))
	for _, extraArgs := range config.ExtraArgs {
		if extraArgs.Shape == args.Pairs && !extraArgs.Sorted() {
			finding.Fix.Also = append(finding.Fix.Also, rule.Finding{
				Code: "conversion-sorts", Severity: rule.Warning, At: extraArgs.Node,
				Message: fmt.Sprintf("%s is not sorted by name, and the server sorts what it gets as v1beta1. If it stores this list in this order "+
					"today, that is a change, and machines may be replaced.", args.Quote(extraArgs.Node.Name())),
			})
		}
	}
	if to == "v1beta1" {
		finding.Fix.Does += " (Cluster API stops serving v1beta1 with v1.16)"
	}
	for _, note := range notes {
		finding.Fix.Also = append(finding.Fix.Also, rule.Finding{
			Code: "no-counterpart", Severity: rule.Warning, At: object.Follow(note.Path), Message: note.Message + ".",
		})
	}
	pass.Report(finding)
}
