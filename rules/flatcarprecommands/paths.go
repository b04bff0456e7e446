package flatcarprecommands

import (
	"path"
	"strings"
)

// The paths that Cluster API uses (bootstrap/kubeadm/pkg/cloudinit/{controlplane_init,node}.go and
// bootstrap/kubeadm/pkg/ignition/clc/clc.go).
const (
	cloudInitFolder = "/run/kubeadm"
	initConfig      = cloudInitFolder + "/kubeadm.yaml"
	joinConfig      = cloudInitFolder + "/kubeadm-join-config.yaml"

	ignitionScript    = "/etc/kubeadm.sh"
	ignitionConfig    = "/etc/kubeadm.yml"
	postKubeadmConfig = "/tmp/kubeadm.yml" // the config is moved here after kubeadm has run
)

// canonical normalizes an absolute path. /var/run is a link to /run.
func canonical(name string) string {
	name = path.Clean(name)
	if name == "/var/run" || strings.HasPrefix(name, "/var/run/") {
		return strings.TrimPrefix(name, "/var")
	}
	return name
}

func isCloudInitConfig(name string) bool { return name == initConfig || name == joinConfig }

func isIgnitionPath(name string) bool {
	return name == ignitionConfig || name == ignitionScript || name == postKubeadmConfig
}

func inCloudInitFolder(name string) bool { return strings.HasPrefix(name, cloudInitFolder+"/") }

func isYAML(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }

// destination returns the new path of a file from /run. Flatcar may mount /etc noexec, so only YAML files go there.
func destination(name string) string {
	name = path.Base(name)
	if isYAML(name) {
		return "/etc/" + strings.TrimSuffix(name, path.Ext(name)) + ".yaml"
	}
	return "/opt/kubeadm/" + name
}
