package patches

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

var words = []string{"name", "path", "extraArgs", "a/b", "~1", "-", "0", "", "on", "<<", "a\n", " a\nb", "\ta\n", "a \nb\n\n", "${A}", "$$", "<&>", "é\u2028"}

// mutate returns a random value that shares much with v.
func mutate(random *rand.Rand, v *value, depth int) *value {
	kind := []tree.Type{tree.String, tree.Null, tree.Number, tree.Map, tree.List, tree.Map, tree.List}[random.IntN(min(7, 3+4*depth))]
	switch {
	case v == nil:
		v = &value{}
	case random.IntN(3) == 0:
		return v
	case depth > 0 && random.IntN(6) > 0:
		kind = v.kind
	}
	changed := &value{kind: kind, fields: map[string]*value{}}
	switch kind {
	case tree.Null:
		return null()
	case tree.Number:
		changed.text = []string{"0", "1.5", "-3", "10000000"}[random.IntN(4)]
	case tree.String:
		return text(words[random.IntN(len(words))])
	case tree.Map:
		for _, key := range words {
			if old := v.get(key); old != nil && random.IntN(8) > 0 || random.IntN(12) == 0 {
				changed.keys, changed.fields[key] = append(changed.keys, key), mutate(random, old, depth-1)
			}
		}
	default:
		for _, item := range append(v.children(), nil, nil, nil) {
			if item != nil && random.IntN(8) > 0 || random.IntN(4) == 0 {
				changed.items = append(changed.items, mutate(random, item, depth-1))
			}
		}
	}
	return changed
}

func object(spec *value) *value {
	fields := map[string]*value{"apiVersion": text("v1"), "kind": text("KubeadmConfig"), "spec": spec}
	return &value{kind: tree.Map, keys: []string{"apiVersion", "kind", "spec"}, fields: fields}
}

func TestAnyChangeReplays(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 3000 {
		spec, form := mutate(random, nil, 4), Form(i%2)
		before, after := object(spec), object(mutate(random, spec, 4))
		written, err := form.patchText(diff(before, after).operations())
		require.NoError(t, err)
		plan := &Plan{patches: []patch{{resource: &resource{before: before, after: after}, text: written}}}
		plan.Text, err = form.document(plan.patches)
		require.NoError(t, err)
		require.NoError(t, apply(written, before, after), written)
		require.NoError(t, plan.replay(), plan.Text)
	}
}

func TestTheReplayCanFail(t *testing.T) {
	before, after := object(text("a")), object(text("b"))
	written, err := Component.patchText(diff(before, after).operations())
	require.NoError(t, err)
	require.ErrorContains(t, apply(written, object(text("c")), after), "test failed")
	assert.ErrorContains(t, apply(written, before, object(text("c"))), "differs")
}
