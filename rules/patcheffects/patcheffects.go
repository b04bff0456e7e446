// Package patcheffects is the rule patch-effects.
package patcheffects

import (
	_ "embed"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/kubeadmend/kubeadmend/internal/effective/clusterclass"
	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

//go:embed README.md
var page string

// Options are the rule's settings. It has none.
type Options struct{}

// New returns the rule.
func New(Options) kio.Filter {
	return engine.NewFilter(rule.Rule{
		Name: "patch-effects", Page: page,
		Summary: "Finds ClusterClass and kustomize patches that fail, do nothing, or discard a list.",
		Codes: []string{
			clusterclass.CodeInvalidPatch, clusterclass.CodeMatchesNothing, clusterclass.CodeMissingPath,
			clusterclass.CodeKeyOnList, clusterclass.CodeIndexOnMap, clusterclass.CodeMissingVariable,
			clusterclass.CodeTemplateFails, clusterclass.CodeTemplateLimit, clusterclass.CodeEmptyValue, clusterclass.CodeReplacesList,
			"merge-drops-arguments", // found by the commands that build overlays, since it takes a base and its patch
		},
		CheckText: check,
	})
}

func check(pass *rule.Pass) {
	for _, document := range pass.Documents {
		if document.Kind != "ClusterClass" || document.Root.Get("spec", "patches") == nil {
			continue
		}
		for _, fault := range pass.Classes.CheckClass(document.Root, pass.File) {
			// What a class lacks, the kustomization that patches it may supply.
			certain := fault.Certain && (!document.Patch && !document.Partial || !dependsOnTheRest(fault.Code))
			pass.Report(rule.Finding{Code: fault.Code, Severity: rule.ErrorIf(certain), At: fault.At, Message: fault.Message})
		}
	}
}

func dependsOnTheRest(code string) bool {
	return code == clusterclass.CodeMatchesNothing || code == clusterclass.CodeMissingPath || code == clusterclass.CodeMissingVariable
}
