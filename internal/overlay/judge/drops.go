package judge

import (
	"fmt"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

const (
	dropRule = "patch-effects"
	dropCode = "merge-drops-arguments"
)

// droppedArguments reports the merge patches that replace a list of arguments, and so drop some.
func (j *judge) droppedArguments(b *build) []engine.Result {
	if !j.driver.Reports(dropRule, dropCode) {
		return nil
	}
	var results []engine.Result
	for _, resource := range b.Resources {
		if locate.LookupKind(resource.Kind).Kind == "" {
			continue
		}
		for _, drop := range resource.DroppedArguments() {
			root := tree.New(resource.Node()).Root()
			if slices.Contains(args.Elements(root.Get("metadata", "annotations", "kubeadmend.dev/ignore").Text()), dropRule) {
				continue
			}
			for i, name := range drop.Names {
				drop.Names[i] = args.Quote(name)
			}
			results = append(results, engine.Result{
				Rule: dropRule, Code: dropCode, Severity: rule.Warning, Resource: engine.Identify(root), Path: drop.Path, Position: drop.At,
				Problem: fmt.Sprintf("kustomize replaces the whole list with this one, so the nodes lose %s from %s:%d. "+
					`Repeat what they need here, add to the list with a JSON patch, or give kustomize the schema from "kubeadmend openapi".`,
					engine.Listed(drop.Names), j.show(drop.From.File), drop.From.Line),
			})
		}
	}
	return results
}
