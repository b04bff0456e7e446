// Package configfields is the rule config-fields.
package configfields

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
		Name: "config-fields", Page: page,
		Summary: "Finds fields that are unknown, misplaced, of the wrong type, or that a schema refuses.",
	})
}
