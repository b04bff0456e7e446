// Package patcheffects is the rule patch-effects.
package patcheffects

import (
	_ "embed"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/effective/clusterclass"
	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/locate"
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
		Summary: "Finds ClusterClass, kind, kubeadm and kustomize patches that fail, do nothing, or discard a list.",
		Codes: []string{
			clusterclass.CodeInvalidPatch, clusterclass.CodeMatchesNothing, clusterclass.CodeMissingPath,
			clusterclass.CodeKeyOnList, clusterclass.CodeIndexOnMap, clusterclass.CodeMissingVariable,
			clusterclass.CodeTemplateFails, clusterclass.CodeTemplateLimit, clusterclass.CodeEmptyValue, clusterclass.CodeReplacesList,
			clusterclass.CodeNeverEnabled, breaksPod,
			"merge-drops-arguments", // found by the commands that build overlays, since it takes a base and its patch
		},
		CheckText: check, CheckNode: checkNode,
	})
}

func check(pass *rule.Pass) {
	checkClasses(pass)
	for _, cluster := range pass.KindClusters {
		checkKind(pass, cluster)
	}
	if pass.PatchFile != nil {
		checkKubeadmPatches(pass, []*locate.KubeadmPatch{pass.PatchFile}, effective.Doubt{Cause: "another patch in its directory"})
	}
}

func checkClasses(pass *rule.Pass) {
	for _, document := range pass.Documents {
		if document.Kind != "ClusterClass" || document.Root.Get("spec", "patches") == nil {
			continue
		}
		for _, fault := range pass.Classes.CheckClass(document.Root, pass.File) {
			if isArgumentShape(pass, fault) {
				continue
			}
			// What a class lacks, the kustomization that patches it may supply.
			certain := fault.Certain && (!document.Patch && !document.Partial || !dependsOnTheRest(fault.Code))
			pass.Report(rule.Finding{Code: fault.Code, Severity: rule.ErrorIf(certain), At: fault.At, Message: fault.Message})
		}
	}
}

// isArgumentShape reports whether the fault is a literal argument with a path for the other API version, which
// ssa-safe-list reports.
func isArgumentShape(pass *rule.Pass, fault clusterclass.Error) bool {
	if fault.Code != clusterclass.CodeKeyOnList && fault.Code != clusterclass.CodeIndexOnMap {
		return false
	}
	return slices.ContainsFunc(pass.ExtraArgs(), func(list *locate.ExtraArgs) bool {
		return list.FromPath() && list.Want != args.None && list.Shape != list.Want && list.Node.Within(fault.At.Parent())
	})
}

func dependsOnTheRest(code string) bool {
	return code == clusterclass.CodeMatchesNothing || code == clusterclass.CodeMissingPath || code == clusterclass.CodeMissingVariable
}
