package rollout_test

import (
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubeadmend/kubeadmend/e2e/internal/capi"
	"github.com/kubeadmend/kubeadmend/e2e/internal/oracle"
	"github.com/kubeadmend/kubeadmend/e2e/internal/rig"
	"github.com/kubeadmend/kubeadmend/internal/mendtest"
	"github.com/kubeadmend/kubeadmend/internal/rollout"
)

// Each object that a rule's case repairs is applied over its unrepaired self, wherever that could exist. The update
// must be accepted, and its findings must name the effect that it has. Under allowRollout: none, nothing may roll.
func TestFixesAsUpdates(t *testing.T) {
	counts, upstream := map[string]int{}, capi.Upstream{Scheme: oracle.Scheme()}
	for _, c := range mendtest.Cases(t, filepath.Join(rig.Root(), "rules")) {
		before := capi.Samples("input", capi.Substitute(c.Input))
		if c.Want == c.Input || len(before) == 0 {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			config := rig.Config(t, c.Spec)
			for _, flags := range [][]string{{"--unsafe-fixes=false"}, nil, {"--allow-rollout=none"}} {
				out := mendtest.Run(c.Input, slices.Concat([]string{"fix", "--config", config, "--format", "json"}, flags, []string{"-"})...)
				after := capi.Samples("output", capi.Substitute(out.Stdout))
				require.Len(t, after, len(before), out.Stderr)
				for i := range before {
					old, updated := completed(t, before[i]), completed(t, after[i])
					if reflect.DeepEqual(old, updated) {
						continue
					}
					update, err := oracle.Apply(old, updated)
					// Unlike the oracle, and like the API server, Decode refuses a field in the wrong case.
					if _, unreadable := upstream.Decode(before[i].Text); unreadable != nil || errors.Is(err, oracle.ErrCannotExist) {
						counts["impossible"]++
						continue
					}
					require.NoError(t, err)
					want := rollout.Effect(update.Effect)
					if want == rollout.NewMachinesOnly && old.GetKind() == "KubeadmConfigTemplate" && usedByClass(t, c.Input, old.GetName()) {
						want = rollout.ReplacesMachines // TestTopologyChanges proves it
					}
					// An existing control plane template takes no change at all, which its findings must say.
					if old.GetKind() != "KubeadmControlPlaneTemplate" {
						require.NoError(t, update.Refusal, flags)
					}
					if slices.Contains(flags, "--allow-rollout=none") {
						assert.Contains(t, []rollout.Effect{rollout.NoRollout, rollout.NewMachinesOnly}, want)
					}
					assert.Equal(t, want, reported(t, out.Stderr, old), flags)
					counts[string(want)]++
				}
			}
		})
	}
	t.Log(counts)
	assert.Positive(t, counts["replaces-machines"])
	assert.Positive(t, counts["new-machines-only"])
}

// reported returns the most costly effect among the fixes that were made to a resource.
func reported(t *testing.T, report string, document *oracle.Document) rollout.Effect {
	resource := path.Join(document.GetKind(), document.GetNamespace(), document.GetName())
	var parsed struct {
		Findings []struct {
			Resource string
			Effect   rollout.Effect
			Fixed    bool
		}
	}
	require.NoError(t, json.Unmarshal([]byte(report), &parsed), report)
	var worst rollout.Effect
	for _, f := range parsed.Findings {
		if f.Fixed && capi.Substitute(f.Resource) == resource && (worst == "" || f.Effect.Rank() < worst.Rank()) {
			worst = f.Effect
		}
	}
	return worst
}

// completed parses an object, and adds the required fields that a short case leaves out of a control plane.
func completed(t *testing.T, sample capi.Sample) *oracle.Document {
	document := capi.Parse(t, sample.Text)
	if document.GetKind() != subjects[0].kind {
		return document
	}
	required := subjects[0].object(t, sample.Version)["spec"].(object)
	for _, key := range []string{"version", "machineTemplate"} {
		if _, found, _ := unstructured.NestedFieldNoCopy(document.Object, "spec", key); !found {
			require.NoError(t, unstructured.SetNestedField(document.Object, required[key], "spec", key))
		}
	}
	return document
}

// usedByClass reports whether a ClusterClass in a stream gives its MachineDeployments a bootstrap template.
func usedByClass(t *testing.T, stream, template string) bool {
	for _, document := range mendtest.Documents(t, capi.Substitute(stream)) {
		for _, workers := range document.Get("spec", "workers", "machineDeployments").Items() {
			if workers.Get("bootstrap", "templateRef", "name").Text() == template || workers.Get("template", "bootstrap", "ref", "name").Text() == template {
				return true
			}
		}
	}
	return false
}
