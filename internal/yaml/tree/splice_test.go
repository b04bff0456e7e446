package tree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

func TestOneFixMayInsertWhereItAlsoCuts(t *testing.T) {
	whole, render := parse(t, "a: x --b --b=1\n")
	node := whole.Root().Get("a")
	assert.True(t, whole.Apply([]tree.Edit{node.Splice(5, 5, "=1"), node.Splice(5, 11, "")}))
	assert.Equal(t, "a: x --b=1\n", render())
}
