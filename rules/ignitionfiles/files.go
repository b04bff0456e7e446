package ignitionfiles

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/shell"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

func checkFiles(pass *rule.Pass, target *effective.Node) {
	var usedByCommands map[string]bool
	for _, file := range target.Bootstrap.Files {
		if file.Path == "" || file.Node.Get("$patch") != nil {
			continue
		}
		checkPermissions(pass, target, file)
		if appends := file.Node.Get("append"); appends.True() {
			pass.Report(rule.Finding{
				Code: "append-replaces", Severity: rule.Warning, At: appends,
				Message: fmt.Sprintf("Under Ignition, Cluster API drops \"append\", so this entry replaces all of %s. "+
					"Give the whole file, use a drop-in, or append in a command.", args.Quote(file.Path)),
			})
		}
		finding := rule.Finding{Severity: rule.Warning, At: file.Node.Get("path")}
		switch name := path.Clean(file.Path); {
		case under(name, "/usr", "/bin", "/sbin", "/lib", "/lib64") && !under(name, "/usr/share/oem"):
			finding.Code = "read-only-folder"
			finding.Message = fmt.Sprintf("On Flatcar %s is in the read-only /usr, so Ignition fails and the node does not boot. "+
				"Use /opt/bin for a program, or /etc.", args.Quote(file.Path))
		case under(name, "/tmp", "/run", "/var/run"):
			if usedByCommands == nil {
				usedByCommands = pathsIn(target.Bootstrap)
			}
			if !under(name, "/tmp") && usedByCommands[name] { // flatcar-precommands reports and moves this file
				continue
			}
			finding.Code = "hidden-folder"
			finding.Message = fmt.Sprintf("Ignition writes %s before a tmpfs is mounted over its folder, so the node is unlikely to see it. "+
				"Use /etc or /opt.", args.Quote(file.Path))
		default:
			continue
		}
		pass.Report(finding)
	}
}

func under(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name, folder+"/") })
}

// pathsIn returns the paths that occur in the commands, and in the files that the commands refer to.
func pathsIn(bootstrap *locate.Bootstrap) map[string]bool {
	paths := map[string]bool{}
	add := func(text *tree.Node) {
		for _, p := range shell.Paths(text.Text()) {
			paths[p.Text] = true
		}
	}
	for _, command := range slices.Concat(bootstrap.Pre, bootstrap.Post) {
		add(command)
	}
	for _, file := range bootstrap.Files {
		if paths[file.Path] {
			add(file.Node.Get("content"))
		}
	}
	return paths
}

// decimalModes maps common modes from decimal, as Ignition's JSON writes them, to octal.
var decimalModes = map[string]string{
	"256": "0400", "288": "0440", "292": "0444", "320": "0500", "365": "0555", "384": "0600", "416": "0640",
	"420": "0644", "432": "0660", "436": "0664", "438": "0666", "448": "0700", "484": "0744", "488": "0750", "493": "0755", "511": "0777",
}

func isOctal(text string) bool {
	return len(text) >= 3 && len(text) <= 5 && strings.Trim(text, "01234567") == ""
}

func checkPermissions(pass *rule.Pass, target *effective.Node, file locate.File) {
	node, name := file.Node.Get("permissions"), args.Quote(file.Path)
	mode := node.Text()
	switch {
	case node.Unset() || node.Type() == tree.String && mode == "":
		if !target.Fragment {
			pass.Report(rule.Finding{
				Code: "missing-permissions", Severity: rule.Error, At: file.Node.Get("path"),
				Message: fmt.Sprintf("%s has no permissions. Under Ignition, Cluster API then generates no bootstrap data, and no machine starts.", name),
				Fix:     rule.Safe(`set "0644", as cloud-init would`, file.Node.Put(tree.Quoted("0644"), "permissions")),
			})
		}
	case node.Type() == tree.Number:
		pass.Report(numberFinding(pass, node, name))
	case isOctal(mode) && mode[0] != '0' && decimalModes[mode] == "":
		pass.Report(rule.Finding{
			Code: "decimal-permissions", Severity: rule.Warning, At: node,
			Message: fmt.Sprintf("Under Ignition, permissions without a leading 0 are read as decimal, so %s does not get mode %s.", name, mode),
			Fix:     rule.Unsafe(fmt.Sprintf("write %q", "0"+mode), node.Set("0"+mode)),
		})
	}
}

func numberFinding(pass *rule.Pass, node *tree.Node, name string) rule.Finding {
	finding := rule.Finding{
		Code: "number-permissions", Severity: rule.Error, At: node,
		Message: fmt.Sprintf("The permissions of %s are a number, but must be a string, so the API server refuses the object.", name),
	}
	quote := func(mode string, guess bool) *rule.Fix {
		return &rule.Fix{Does: fmt.Sprintf("write %q", mode), Unsafe: guess, Edits: []tree.Edit{node.SetLike(tree.New(tree.Quoted(mode)).Root())}}
	}
	switch mode := strings.Replace(node.Text(), "0o", "0", 1); {
	case pass.Rewritten:
		finding.Message += ` kustomize has already turned 0644 into 420, so the intended mode is unknown. Quote it in the source, with its leading 0.`
	case isOctal(mode) && mode[0] == '0':
		finding.Fix = quote(mode, false)
	case decimalModes[mode] != "":
		finding.Message += fmt.Sprintf(" kustomize turns an unquoted %s into this number. Quote the mode in the source, with its leading 0.", decimalModes[mode])
	case isOctal(mode):
		finding.Fix = quote("0"+mode, true)
	default:
		finding.Message += ` Write an octal mode in quotes, such as "0644".`
	}
	return finding
}
