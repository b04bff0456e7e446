package flagmounts

import (
	"fmt"
	"path"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// onEveryNode reports whether kind's image, kind or kubeadm may put a file there.
func onEveryNode(name string) bool {
	return within(name, "/dev", "/etc/ca-certificates", "/etc/kubernetes/pki", "/etc/ssl", "/kind", "/lib", "/proc", "/run", "/sys",
		"/usr", "/var/lib/kubelet", "/var/run") || path.Dir(name) == "/etc/kubernetes" && slices.Contains(kubeconfigs, path.Base(name))
}

var kubeconfigs = []string{"admin.conf", "controller-manager.conf", "kubelet.conf", "scheduler.conf", "super-admin.conf"}

// checkKindNodes finds files that a static pod takes from its node, but that the node does not get from the host.
// The files' paths are those on the node.
func checkKindNodes(pass *rule.Pass, plane *locate.Plane, files []file) {
	files = slices.DeleteFunc(files, func(f file) bool {
		return f.arg.Flag == logFlag || !path.IsAbs(f.path) || tree.HasPlaceholder(f.path) || onEveryNode(f.path)
	})
	for i, node := range plane.Kind.Nodes {
		if len(files) == 0 || node.Role != locate.ControlPlane || !node.StockImage() {
			continue
		}
		list, known := node.ExtraMounts()
		if !known {
			continue
		}
		visible := index(list)
		files = slices.DeleteFunc(files, func(f file) bool {
			_, found := visible.holding(f.path)
			if !found {
				pass.Report(rule.Finding{
					Code: "missing-on-node", Severity: rule.ErrorIf(!plane.PatchesDirectory), At: f.arg.Node,
					Message: fmt.Sprintf("%s leads to %s on the kind node, where nothing puts it, so %s cannot read it. "+
						"Add it to the extraMounts of every control plane; nodes[%d] lacks it.", f.arg.Flag, f.show(), f.site.Component, i),
				})
			}
			return !found
		})
	}
}
