package clusterclass_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/kubeadmend/kubeadmend/e2e/internal/oracle"
	"github.com/kubeadmend/kubeadmend/internal/mendtest/outside"
)

// prunedField is not part of a variable's schema in Cluster API, so the API server drops it.
var prunedField = regexp.MustCompile(`(?m)^ *x-kubernetes-list-.*\n(?: *- \w+\n)*`)

var clusterctlVariable = regexp.MustCompile(`\$\{\w+(?::?[=-]([^}]*))?\}`)

// TestTheClassesOfTheCorpus renders each class for two Clusters: one with only the required variables, and one with all.
func TestTheClassesOfTheCorpus(t *testing.T) {
	counts := map[outcome]int{}
	for _, path := range outside.Glob(t, "corpus/capi/*class*.yaml") {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		text := clusterctlVariable.ReplaceAllStringFunc(string(data), func(variable string) string {
			if fallback := clusterctlVariable.FindStringSubmatch(variable)[1]; fallback != "" {
				return fallback
			}
			return "filled"
		})
		text = prunedField.ReplaceAllString(text, "")
		t.Run(filepath.Base(path), func(t *testing.T) {
			documents, err := oracle.Parse(text)
			require.NoError(t, err)
			for _, document := range documents {
				if document.GetKind() != "ClusterClass" {
					continue
				}
				converted, err := oracle.Convert(document, oracle.StorageVersion)
				require.NoError(t, err)
				class, _ := converted.(*clusterv1.ClusterClass)
				if slices.ContainsFunc(class.Spec.Patches, func(p clusterv1.ClusterClassPatch) bool { return p.External != nil }) {
					continue // the generator would call a server
				}
				for _, all := range []bool{false, true} {
					result := compare(t, text+"\n---\n"+clusterOf(t, class, all))
					counts[result]++
					t.Log(all, result)
				}
			}
		})
	}
	t.Log(counts)
	assert.GreaterOrEqual(t, counts[rendered], 15)
}

// clusterOf returns a Cluster with one worker of each class.
func clusterOf(t *testing.T, class *clusterv1.ClusterClass, allVariables bool) string {
	t.Helper()
	cluster := &clusterv1.Cluster{}
	cluster.Name, cluster.Namespace = clusterName, cmp.Or(class.Namespace, "team")
	cluster.Spec.ClusterNetwork.Pods.CIDRBlocks = []string{"10.244.0.0/16"}
	topology := &cluster.Spec.Topology
	topology.ClassRef.Name, topology.Version, topology.ControlPlane.Replicas = class.Name, "v1.34.1", new(int32(3))
	for _, worker := range class.Spec.Workers.MachineDeployments {
		topology.Workers.MachineDeployments = append(topology.Workers.MachineDeployments, clusterv1.MachineDeploymentTopology{Class: worker.Class, Name: worker.Class})
	}
	for _, worker := range class.Spec.Workers.MachinePools {
		topology.Workers.MachinePools = append(topology.Workers.MachinePools, clusterv1.MachinePoolTopology{Class: worker.Class, Name: worker.Class})
	}
	for _, variable := range class.Spec.Variables {
		if allVariables || variable.Required != nil && *variable.Required {
			value := clusterv1.ClusterVariable{Name: variable.Name}
			var err error
			value.Value.Raw, err = json.Marshal(example(variable.Schema.OpenAPIV3Schema))
			require.NoError(t, err)
			topology.Variables = append(topology.Variables, value)
		}
	}
	document, err := oracle.Encode(cluster)
	require.NoError(t, err)
	text, err := document.MarshalJSON()
	require.NoError(t, err)
	return string(text)
}

// example returns a value that fits most schemas.
func example(schema clusterv1.JSONSchemaProps) any {
	switch {
	case len(schema.Enum) > 0:
		return schema.Enum[len(schema.Enum)-1]
	case schema.Type == "boolean":
		return true
	case schema.Type == "array":
		return []any{example(*schema.Items)}
	case schema.Type == "object":
		object := map[string]any{}
		for name, property := range schema.Properties {
			object[name] = example(property)
		}
		return object
	case schema.Default != nil && string(schema.Default.Raw) != `""`:
		return schema.Default
	case schema.Example != nil:
		return schema.Example
	case schema.Type == "string":
		return strings.Repeat("a", int(*cmp.Or(schema.MinLength, new(int64(3)))))
	}
	return *cmp.Or(schema.Minimum, new(int64(1)))
}
