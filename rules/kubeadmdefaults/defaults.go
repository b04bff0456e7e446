package kubeadmdefaults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// element is one element of a default list of kubeadm, with the consequence of omitting it.
type element struct{ name, loss string }

// lists contains the flags whose value replaces one of kubeadm's default lists
// (cmd/kubeadm/app/phases/controlplane/manifests.go).
var lists = []struct {
	component k8s.Component
	flag      string
	elements  []element
	// accepted reports whether the user has kept an element, or has clearly left it out on purpose.
	accepted func(node *effective.Node, given []string, name string) bool
}{
	{k8s.APIServer, "enable-admission-plugins", []element{
		{"NodeRestriction", "a kubelet can change other nodes and their pods"},
	}, pluginAccepted},
	{k8s.APIServer, "authorization-mode", []element{
		{"Node", "kubelets lose their permissions"}, {"RBAC", "the roles that kubeadm creates grant nothing"},
	}, modeAccepted},
	{k8s.ControllerManager, "controllers", []element{
		{"*", "none of the usual controllers runs"}, {"bootstrapsigner", "nodes cannot join by token"}, {"tokencleaner", "expired tokens stay"},
	}, controllerAccepted},
}

func pluginAccepted(node *effective.Node, given []string, name string) bool {
	disabled, literal := elementsOf(node.Flag(k8s.APIServer, "disable-admission-plugins"))
	return slices.Contains(given, name) || slices.Contains(disabled, name) || !literal
}

func modeAccepted(node *effective.Node, given []string, name string) bool {
	return slices.Contains(given, name) || slices.Contains(given, "AlwaysAllow") || node.Flag(k8s.APIServer, "authorization-config").Args != nil
}

// shortNames maps each name of the two controllers that kubeadm enables to the name that kubeadm uses.
var shortNames = map[string]string{
	"bootstrapsigner": "bootstrapsigner", "bootstrap-signer-controller": "bootstrapsigner",
	"tokencleaner": "tokencleaner", "token-cleaner-controller": "tokencleaner",
}

func controllerAccepted(_ *effective.Node, given []string, name string) bool {
	return slices.ContainsFunc(given, func(controller string) bool {
		if name == "*" { // a user who lists the controllers to run does not want the others
			return !strings.HasPrefix(controller, "-") && shortNames[controller] == ""
		}
		return shortNames[strings.TrimPrefix(controller, "-")] == name
	})
}

// elementsOf returns the elements of all of a flag's values, or false if a value is not a literal.
func elementsOf(given effective.FlagValue) ([]string, bool) {
	var elements []string
	for _, arg := range given.Args {
		if !arg.Literal() {
			return nil, false
		}
		elements = append(elements, args.Elements(strings.ReplaceAll(arg.Value, `"`, ""))...)
	}
	return elements, true
}

func checkDefaults(pass *rule.Pass, node *effective.Node) {
	for _, list := range lists {
		given := node.Flag(list.component, list.flag)
		elements, literal := elementsOf(given)
		// A name with underscores does not replace kubeadm's flag. The component gets both, and combines their values.
		replaces := slices.ContainsFunc(given.Args, func(arg *args.Arg) bool { return !strings.Contains(arg.Name, "_") })
		if !literal || !replaces {
			continue
		}
		var lost, losses []string
		for _, e := range list.elements {
			if !list.accepted(node, elements, e.name) {
				lost, losses = append(lost, e.name), append(losses, fmt.Sprintf("Without %q, %s.", e.name, e.loss))
			}
		}
		if lost == nil {
			continue
		}
		arg, addition := given.Last(), strings.Join(lost, ",")
		value := strings.TrimPrefix(strings.TrimRight(arg.Value, ", \n")+","+addition, ",")
		pass.Report(rule.Finding{
			Code: "lost-default", Severity: rule.Warning, At: arg.ValueHolder(), Offset: arg.Offset,
			Message: fmt.Sprintf("%s replaces kubeadm's own value, instead of adding to it. %s", list.flag, strings.Join(losses, " ")),
			Fix:     rule.Unsafe("append "+args.Quote(addition), arg.SetValue(value)...),
		})
	}
}
