package clusterclass

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/redact"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// shortestSecret keeps a value such as "1" from being masked wherever it occurs.
const shortestSecret = 4

// Secrets returns a replacer that masks the values of the variables whose names suggest a secret. A patch can put such
// a value under any name, and a template into any error, so a message alone does not give it away.
func (c *Catalog) Secrets() *strings.Replacer {
	var secrets []string
	var collect func(node *tree.Node, names []string)
	collect = func(node *tree.Node, names []string) {
		if node.Get("value") != nil { // a variable, or an item such as an environment variable
			names = append(slices.Clip(names), node.Get("name").Text())
		}
		for _, child := range append(node.Entries(), node.Items()...) {
			collect(child, append(slices.Clip(names), child.Name()))
		}
		isSecret := func(name string) bool { return redact.Named(name, node.Text()) }
		if len(node.Text()) >= shortestSecret && node.Name() != "name" && slices.ContainsFunc(names, isSecret) &&
			(slices.Contains(names, "value") || slices.Contains(names, "default")) {
			secrets = append(secrets, node.Text())
		}
	}
	for _, cluster := range c.clusters {
		collect(cluster.open().Get("spec", "topology"), nil)
	}
	for _, class := range c.classes {
		for _, variable := range class.open().Get("spec", "variables").Items() {
			collect(variable.Get("schema"), []string{variable.Get("name").Text()})
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) // one may start another
	var pairs []string
	for _, secret := range slices.Compact(secrets) {
		pairs = append(pairs, args.Quote(secret), args.Quote(redact.Mask), secret, redact.Mask)
	}
	return strings.NewReplacer(pairs...)
}
