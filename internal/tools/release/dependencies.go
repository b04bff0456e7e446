package main

import (
	"errors"
	"fmt"
	"go/ast"
	"maps"
	"strconv"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

// recordDependencies replaces the release's rows of gates that need another gate.
func (t tables) recordDependencies(r release, gates map[string]gateSpec) error {
	files, err := r.parse("kubernetes/pkg/features/kube_features.go")
	if err != nil {
		return err
	}
	dependencies := files.entries(files.value("defaultKubernetesFeatureGateDependencies"))
	if len(dependencies) == 0 {
		return errors.New("found no defaultKubernetesFeatureGateDependencies in kube_features.go")
	}
	maps.DeleteFunc(t.dependencies.rows, func(_ string, old row) bool { return old.minor("release") == r.minor() })
	for gate, needs := range dependencies {
		for _, need := range elements(needs) {
			if conversion, ok := need.(*ast.CallExpr); ok && len(conversion.Args) == 1 { // of a gate of client-go
				need = conversion.Args[0]
			}
			needed, declaredHere := files.text(need)
			if !declaredHere {
				needed = lastName(need)
			}
			row := t.dependencies.ensure(minorCell(r.minor()), gate, needed)
			for column, name := range map[string]string{"gate_default": gate, "needs_default": needed} {
				spec, known := gates[name]
				if !known {
					return fmt.Errorf("the dependencies name %s, which is no feature gate: find the value of that constant, and update the generator", name)
				}
				// The default of such a gate depends on the version with which a component stays compatible.
				if k8s.ParseVersion(spec.MinCompatibility).Minor < r.minor() {
					row[column] = strconv.FormatBool(spec.Default)
				}
			}
		}
	}
	return nil
}
