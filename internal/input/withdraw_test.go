package input

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/engine"
)

func TestAFixThatCannotBeWrittenIsWithdrawn(t *testing.T) {
	for name, spoil := range map[string]func(root *yaml.Node) error{
		"the document": func(root *yaml.Node) error {
			root.Content = append(root.Content, yaml.NewStringRNode("a key without a value").YNode())
			return nil
		},
		"a document inside a string": func(*yaml.Node) error { return engine.ErrNotWritten },
	} {
		t.Run(name, func(t *testing.T) {
			inFolderWith(t, "a.yaml")
			set, _, _ := load(t, Options{}, "a.yaml")
			require.NoError(t, set.Survey(func(engine.Document) {}))
			report, err := set.Edit(true, func(document engine.Document) (engine.Report, error) {
				document.Root.Content[3].Value = "Repaired"
				return engine.Report{Results: []engine.Result{{Outcome: engine.Fixed, Does: "rename it"}}}, spoil(document.Root)
			})
			require.NoError(t, err)
			require.Len(t, report.Results, 1)
			assert.Equal(t, engine.Left, report.Results[0].Outcome)
			assert.Contains(t, report.Results[0].Problem, engine.ErrNotWritten.Error()+". By hand: rename it.")
			assert.False(t, set.Files[0].Changed())
		})
	}
}
