// Package versions is the rule versions.
package versions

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
		Name: "versions", Page: page,
		Summary: "Finds API versions, gates and flags that a Kubernetes release does not read, and version skew.",
	})
}
