package clusterclass

import (
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// ValidateDefaults returns the defaults of a class's variables that do not fit their own schemas, which the webhook
// refuses (validateRootSchema in internal/topology/variables/clusterclass_variable_validation.go).
func ValidateDefaults(class *tree.Node) []Error {
	f := &faults{kind: classKind}
	for _, variable := range class.Get("spec", "variables").Items() {
		f.checkDefaults(variable.Get("name").Text(), schemaOf(variable))
	}
	return distinct(f.all)
}

// checkDefaults does not look under additionalProperties, and neither does Cluster API.
func (f *faults) checkDefaults(name string, schema *tree.Node) {
	if schema == nil {
		return
	}
	if value := schema.Get("default"); !value.Unset() {
		sources := tree.Sources{}
		for _, v := range violations(name, tree.Compose(withDefaults(sources, value, schema), sources), schema, true) {
			f.add(v.at.Written(), CodeInvalidVariable, "The default of "+v.fault, "Make the default fit its schema.")
		}
	}
	f.checkDefaults(name+"[]", schema.Get("items"))
	for _, property := range schema.Get("properties").Entries() {
		f.checkDefaults(name+"."+property.Name(), property)
	}
}
