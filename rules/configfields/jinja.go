package configfields

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// checkJinja reports each value that is an unquoted variable of cloud-init, which YAML reads as a map in a map's key.
// Any other unquoted {{ x }} may be expanded by Helm or Ansible before the object is applied.
func checkJinja(pass *rule.Pass, node *tree.Node) {
	if !containsJinja(node.Raw()) {
		return
	}
	if variable := cloudInitVariable(node.Raw()); variable != "" && pass.Once(node) {
		pass.Report(rule.Finding{
			// Another template could have a variable of its own that is named like one of the short forms.
			Code: "unquoted-jinja", Severity: rule.ErrorIf(strings.HasPrefix(variable, "ds.")), At: node,
			Message: "Without quotes, YAML reads this variable of cloud-init as a map, so kubectl cannot parse the object. Put the value in quotes.",
		})
	}
	for _, child := range slices.Concat(node.Entries(), node.Items()) {
		checkJinja(pass, child)
	}
}

func containsJinja(node *yaml.Node) bool {
	return cloudInitVariable(node) != "" || slices.ContainsFunc(node.Content, containsJinja)
}

// cloudInitVariable returns the expression in an unquoted {{ x }}, if it reads cloud-init's instance data.
func cloudInitVariable(node *yaml.Node) string {
	if node.Kind != yaml.MappingNode || len(node.Content) != 2 || node.Content[0].Kind != yaml.MappingNode || len(node.Content[0].Content) == 0 {
		return ""
	}
	expression := node.Content[0].Content[0].Value
	if strings.HasPrefix(expression, "ds.meta_data") || strings.HasPrefix(expression, "v1.") || expression == "local_hostname" || expression == "instance_id" {
		return expression
	}
	return ""
}
