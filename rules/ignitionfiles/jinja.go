package ignitionfiles

import (
	"regexp"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

var (
	jinja = regexp.MustCompile(`\{\{-?\s*[A-Za-z_][\w.]*(?:\s*(?:[\[(|~+]|-?\}\})|\s+(?:if|or)\s)|\{%`)
	// otherTemplate matches syntax that looks like Jinja, but is expanded before Cluster API sees it: Go's {{ end }},
	// and ${{ name }} in a CI workflow.
	otherTemplate = regexp.MustCompile(`\{\{-?\s*(?:end|else)\s*-?\}\}|\$\{\{`)
)

// checkJinja finds Jinja in the kubeadm config, which cloud-init would expand.
func checkJinja(pass *rule.Pass, target *effective.Node) {
	var found []*tree.Node
	for _, section := range []*effective.Value{target.Cluster, target.Init, target.Join} {
		found = appendJinja(found, section.Leaf())
	}
	// Skip a patch, because its base's commands are unknown. If the name contains Jinja, the whole file is a template.
	if len(found) == 0 || target.Fragment || appendJinja(nil, target.Object.Get("metadata", "name")) != nil {
		return
	}
	handling := handlingOf(target.Bootstrap)
	if handling == substituted {
		return
	}
	for _, node := range found {
		finding := rule.Finding{
			Code: "unexpanded-jinja", Severity: rule.ErrorIf(handling == untouched), At: node, Offset: jinja.FindStringIndex(node.Text())[0],
			Message: "Only cloud-init expands Jinja. Under Ignition, kubeadm gets this text unexpanded",
		}
		if handling == edited {
			finding.Message += ", unless a command that kubeadmend cannot analyze replaces it"
		} else {
			finding.Unless = target.Incomplete.Unlikely()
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
