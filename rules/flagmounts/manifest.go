package flagmounts

import (
	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// checkManifest reads a static pod's own manifest. Only a Kubernetes image, which a version goes with, is likely to
// hold no files, and a script may write the file first.
func checkManifest(pass *rule.Pass, node *effective.Node) {
	container := node.Container
	list, known := container.VolumeMounts()
	if !known || node.Object.Get("kind").Text() != "Pod" || !node.OwnVersion.Known() || container.Scripted() {
		return
	}
	visible := index(list)
	for _, f := range namedFiles(node, container.Component) {
		if _, found := visible.holding(f.path); found || within(f.path, "/etc/ssl/certs", "/run/secrets", "/var/run/secrets") {
			continue
		}
		finding := unmounted(node, f)
		finding.Severity = rule.Warning // a webhook or a patch may add the mount, and a rebuilt image the file
		finding.Message += " Add a volume and a mount for it."
		pass.Report(finding)
	}
}
