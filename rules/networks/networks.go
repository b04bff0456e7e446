// Package networks is the rule networks.
package networks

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
		Name: "networks", Page: page,
		Summary: "Finds subnets and ports that are invalid, too small, or that overlap.",
	})
}
