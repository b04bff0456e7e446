package ignitionfiles

import (
	"regexp"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

var (
	jinja = regexp.MustCompile(`\{\{-?\s*[A-Za-z_][\w.]*(?:\s*(?:[\[(|~+]|-?\}\})|\s+(?:if|or)\s)|\{%`)
	// otherTemplate finds what only looks like it, and is expanded before Cluster API: Go's {{ end }}, a workflow's ${{ name }}.
	otherTemplate = regexp.MustCompile(`\{\{-?\s*(?:end|else)\s*-?\}\}|\$\{\{`)
)

// checkJinja finds Jinja in the kubeadm config, which cloud-init would expand.
func checkJinja(pass *rule.Pass, config *locate.Config) {
	var found []*tree.Node
	for _, section := range []*tree.Node{config.Cluster, config.Init, config.Join} {
		found = appendJinja(found, section)
	}
	// A patch shows no commands. A name with Jinja shows that the whole file is a template.
	if len(found) == 0 || config.Patch || config.Source == locate.ClassPatch || appendJinja(nil, config.Object.Get("metadata", "name")) != nil {
		return
	}
	handling := handlingOf(config.Bootstrap)
	if handling == substituted {
		return
	}
	for _, node := range found {
		finding := rule.Finding{
			Code: "unexpanded-jinja", Severity: rule.ErrorIf(handling == untouched && !config.Partial), At: node, Offset: jinja.FindStringIndex(node.Text())[0],
			Message: "Only cloud-init expands Jinja. Under Ignition, kubeadm gets this text as it stands",
		}
		if handling == edited {
			finding.Message += ", unless a command that we cannot follow replaces it"
		} else if config.Partial {
			finding.Message += ", unless a patch replaces it or adds a command that does"
		}
		finding.Message += ". Write a ${VARIABLE}, and run envsubst on /etc/kubeadm.yml in preKubeadmCommands."
		pass.Report(finding)
	}
}

func appendJinja(found []*tree.Node, node *tree.Node) []*tree.Node {
	if strings.Contains(node.Text(), "{") && jinja.MatchString(node.Text()) && !otherTemplate.MatchString(node.Text()) {
		return append(found, node)
	}
	for _, child := range append(node.Entries(), node.Items()...) {
		found = appendJinja(found, child)
	}
	return found
}
