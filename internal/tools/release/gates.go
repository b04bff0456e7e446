package main

import (
	"errors"
	"go/ast"
	"io/fs"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
)

// gateSpec is the state of a feature gate from one release on.
type gateSpec struct {
	Default bool   `yaml:"default"`
	Locked  bool   `yaml:"lockToDefault"`
	Version string `yaml:"version"`

	MinCompatibility string `yaml:"minCompatibilityVersion"`
}

// recordGates reads the feature gates that the components share.
func (t tables) recordGates(r release) error {
	if r.minor() <= k8s.LastMeasured {
		return nil // a measurement is better evidence
	}
	gates, err := sharedGates(r)
	if err != nil {
		return err
	}
	if err := observeAll(t.gates, t.observation(r), gates); err != nil {
		return err
	}
	for name, row := range t.gates.rows {
		if spec, present := gates[name]; present {
			recordLock(row, r.minor(), spec.Locked, spec.Default)
		}
		markEvidence(row)
	}
	return t.recordDependencies(r, gates)
}

func recordLock(r row, minor int, locked, value bool) {
	switch from := r.minor("locked_from"); {
	case locked && (from == 0 || from >= minor):
		r["locked_from"], r["locked_value"] = minorCell(minor), strconv.FormatBool(value)
	case !locked && from != 0 && from <= minor:
		r["locked_from"], r["locked_value"] = "", ""
	}
}

// sharedGates returns the state of each gate in the release. The generated list lacks client-go's gates, and the two
// that component-base/featuregate/feature_gate.go adds to every set.
func sharedGates(r release) (map[string]gateSpec, error) {
	module, err := r.module("kubernetes")
	if err != nil {
		return nil, err
	}
	text, err := fs.ReadFile(module, "test/compatibility_lifecycle/reference/versioned_feature_list.yaml")
	if err != nil {
		return nil, err
	}
	var list []struct {
		Name  string     `yaml:"name"`
		Specs []gateSpec `yaml:"versionedSpecs"`
	}
	if err := yaml.Unmarshal(text, &list); err != nil {
		return nil, err
	}
	gates := map[string]gateSpec{"AllAlpha": {}, "AllBeta": {}}
	for _, gate := range list {
		for _, spec := range gate.Specs {
			if k8s.ParseVersion(spec.Version).Minor <= r.minor() {
				gates[gate.Name] = spec
			}
		}
	}
	client, err := r.parse("client-go/features/known_features.go")
	if err != nil {
		return nil, err
	}
	histories := client.entries(client.value("defaultVersionedKubernetesFeatureGates"))
	if len(list) == 0 || len(histories) == 0 {
		return nil, errors.New("found no feature gates in versioned_feature_list.yaml, or none in client-go")
	}
	for name, history := range histories {
		for _, spec := range elements(history) {
			gates[name] = client.gateSpec(spec)
		}
	}
	return gates, nil
}

// gateSpec reads a featuregate.FeatureSpec literal.
func (files goFiles) gateSpec(literal ast.Expr) gateSpec {
	fields := files.entries(literal)
	return gateSpec{Default: lastName(fields["Default"]) == "true", Locked: lastName(fields["LockToDefault"]) == "true"}
}
