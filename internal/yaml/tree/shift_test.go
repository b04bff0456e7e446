package tree_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

func TestOriginUndoesSplices(t *testing.T) {
	const input = "one,two,three,four"
	whole, _ := parse(t, "a: "+input+"\n")
	node := whole.Root().Get("a")
	require.True(t, whole.Apply([]tree.Edit{node.Splice(0, 4, ""), node.Splice(8, 13, "3")}))
	whole.Flush()
	require.True(t, whole.Apply([]tree.Edit{node.Splice(0, 0, "zero,")}))
	whole.Flush()
	require.Equal(t, "zero,two,3,four", node.Text())
	for now, before := range map[string]string{"zero": "two", "two": "two", "3": "three", "four": "four"} {
		assert.Equal(t, strings.Index(input, before), node.Origin(strings.Index(node.Text(), now)).Offset, now)
	}
	assert.Negative(t, node.Origin(-1).Offset)
}
