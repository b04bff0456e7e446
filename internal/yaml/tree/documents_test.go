package tree_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

func TestRemovingManyDocumentsOfOneStringIsLinear(t *testing.T) {
	allocations := func(count int) float64 {
		return testing.AllocsPerRun(1, func() {
			whole, render := parse(t, "kept: 1\ntext: |\n"+strings.Repeat("  ---\n  a: 1\n", count))
			documents, err := whole.Root().Get("text").Embedded()
			require.NoError(t, err)
			for _, document := range documents {
				whole.Apply([]tree.Edit{document.Remove()})
			}
			assert.Equal(t, "kept: 1\n", render())
		})
	}
	assert.Less(t, allocations(1000), 13*allocations(100))
}
