package input

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/engine"
)

func TestAFixThatCannotBeWrittenIsWithdrawn(t *testing.T) {
	for name, failure := range map[string]error{"the document": nil, "a document inside a string": engine.ErrNotWritten} {
		t.Run(name, func(t *testing.T) {
			inFolderWith(t, "a.yaml")
			set, _, _ := load(t, Options{}, "a.yaml")
			require.NoError(t, set.Survey(func(engine.Document) {}))
			report, err := set.Edit(true, func(document engine.Document) (engine.Report, error) {
				document.Root.Content[3].Value = "Repaired"
				if failure == nil {
					document.Root.Content = append(document.Root.Content, yaml.NewStringRNode("a key without a value").YNode())
				}
				return engine.Report{Results: []engine.Result{{Outcome: engine.Fixed, Does: "rename it"}}}, failure
			})
			require.NoError(t, err)
			require.Len(t, report.Results, 1)
			assert.Equal(t, engine.Left, report.Results[0].Outcome)
			assert.Contains(t, report.Results[0].Problem, engine.ErrNotWritten.Error()+". By hand: rename it.")
			assert.False(t, set.Files[0].Changed())
		})
	}
}
