package main

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func fromGo(t *testing.T, source string) (*node, error) {
	t.Helper()
	module := fstest.MapFS{"v1/types.go": {Data: []byte("package v1\n" + source)}}
	return newGoTypes(func(string) (fs.FS, error) { return module, nil }).kind("example.com/module/v1", "Config")
}

func TestGoTypesOverReleases(t *testing.T) {
	const common = "type Meta struct { Kind string `json:\"kind\"`; hidden int }\ntype Config struct { Meta `json:\",inline\"`; "
	var merged *node
	for i, fields := range []string{"Old bool `json:\"old\"` }", "New map[string][]int32 `json:\"new,omitempty\"` }"} {
		release, err := fromGo(t, common+fields)
		require.NoError(t, err)
		merged = merge(merged, release, 30+i)
	}
	assert.Contains(t, format(map[string]*node{"group/v1/Config": merged}, 31, 14), "config\tkind\tstring\t-\t-\t-\n"+
		"config\tnew\tmap\t31\t-\t-\nconfig\tnew[]\tlist\t-\t-\t-\nconfig\tnew[][]\tint32\t-\t-\t-\nconfig\told\tboolean\t-\t30\t-\n")

	_, err := fromGo(t, "type Odd string\nfunc (*Odd) UnmarshalJSON([]byte) error { return nil }\ntype Config struct { Odd Odd }")
	assert.ErrorContains(t, err, "how the type Odd is decoded")
}

func TestOnlyTightenedLimitsGetARelease(t *testing.T) {
	var merged *node
	for i, text := range []string{"{type: string, maxLength: 5, enum: [a, b]}", "{type: string, minLength: 1, maxLength: 9, enum: [a]}"} {
		var schema openAPI
		require.NoError(t, yaml.Unmarshal([]byte(text), &schema))
		release, err := schema.node()
		require.NoError(t, err)
		merged = merge(merged, release, 8+i)
	}
	assert.Equal(t, "enum@9=a max=9 min@9=1", formatLimits(merged.limits))
	assert.ErrorContains(t, merged.addRule("self.size() > 1"), "not supported")
}
