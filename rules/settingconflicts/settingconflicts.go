// Package settingconflicts is the rule setting-conflicts.
package settingconflicts

import (
	_ "embed"

	"sigs.k8s.io/kustomize/kyaml/kio"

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
		Name: "setting-conflicts", Page: page,
		Summary: "Finds settings that need or cancel each other.",
	})
}
