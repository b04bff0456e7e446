package flagmounts

import (
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
)

// checkManifest reads a static pod's own manifest. Only a Kubernetes image, which a version goes with, is likely to
// hold no files, and a script may write the file first.
func checkManifest(pass *rule.Pass, config *locate.Config) {
	site := config.ExtraArgs[0]
	list, known := site.VolumeMounts()
	if !known || config.Kind != "Pod" || config.Partial || !config.OwnVersion.Known() || site.Scripted() {
		return
	}
	visible, provider := index(list), site.Last("cloud-provider")
	for _, group := range site.Groups() {
		if !slices.Contains(fileFlags[site.Component], group[0].Flag) {
			continue
		}
		for _, f := range filesOf(locate.Given{ExtraArgs: site, Args: group}) {
			if _, found := visible.holding(f.path); found || within(f.path, "/etc/ssl/certs", "/run/secrets", "/var/run/secrets") {
				continue
			}
			finding := unmounted(f, "", provider)
			finding.Severity = rule.Warning // a webhook or a patch may add the mount, and a rebuilt image the file
			finding.Message += " Add a volume and a mount for it."
			pass.Report(finding)
		}
	}
}
