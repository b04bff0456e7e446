// Package policy generates an admission policy that lets a server-side apply change an argument's value, no matter who
// owns the old one.
package policy

import (
	_ "embed"
	"strings"
	"text/template"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/locate"
)

// The policy fails open, because a request that it cannot repair is no worse off than without the policy.
// It matches only v1beta2, because a v1beta1 map cannot contain a name twice.
//
//go:embed policy.yaml.tmpl
var source string

// Resources returns a MutatingAdmissionPolicy and its binding, as fresh
// mappings. apiVersion is "v1beta1" or "v1".
func Resources(apiVersion string) []*yaml.Node {
	data := struct {
		APIVersion string
		Kinds      []locate.ClusterAPIKind
		Lists      [][]string
	}{apiVersion, locate.ClusterAPIKinds(), locate.ArgumentPaths()}
	var text strings.Builder
	if err := template.Must(template.New("policy").Funcs(template.FuncMap{
		"pointer":  func(path []string) string { return "/" + strings.Join(path, "/") },
		"optional": func(path []string) string { return ".?" + strings.Join(path, ".?") },
	}).Parse(source)).Execute(&text, data); err != nil {
		panic(err) // the template and its data do not depend on user input
	}
	var resources []*yaml.Node
	for document := range strings.SplitSeq(text.String(), "---\n") {
		resources = append(resources, yaml.MustParse(document).YNode())
	}
	return resources
}
