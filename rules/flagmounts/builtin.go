package flagmounts

import (
	"path"

	"github.com/kubeadmend/kubeadmend/internal/effective"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// The first minor versions in which kubeadm's mounts changed (cmd/kubeadm/app/phases/controlplane/volumes.go).
const (
	narrowPKIFrom    = 31 // kubeadm mounts two directories under /etc/pki, instead of all of it
	noFlexVolumeFrom = 36
)

// builtIn collects the mounts that kubeadm adds to a static pod by default.
type builtIn struct {
	mounts  []locate.Mount
	unknown bool // the path of a mount cannot be determined
}

func (b *builtIn) add(name, folder string) {
	b.unknown = b.unknown || tree.HasPlaceholder(folder)
	b.mounts = append(b.mounts, locate.Mount{Name: name, From: path.Clean(folder), To: path.Clean(folder)})
}

// text returns a field's value, or the given default if the field is not set.
func (b *builtIn) text(field *effective.Value, otherwise string) string {
	b.unknown = b.unknown || field.Set() && !field.Known()
	if field.Text() == "" {
		return otherwise
	}
	return field.Text()
}

// builtInMounts returns kubeadm's default mounts for a component. It includes those that kubeadm adds only if the
// directory exists on the host.
func builtInMounts(node *effective.Node, component k8s.Component) (list []locate.Mount, known bool) {
	var b builtIn
	certificates := func() string { return b.text(node.Cluster.Get("certificatesDir"), "/etc/kubernetes/pki") }
	switch component {
	case k8s.APIServer:
		b.addCertificates(certificates(), node.Version)
		for _, key := range []string{"caFile", "certFile", "keyFile"} {
			if name := b.text(node.Cluster.Get("etcd", "external", key), ""); name != "" {
				b.add("etcd-"+key, path.Dir(name))
			}
		}
	case k8s.ControllerManager:
		b.addCertificates(certificates(), node.Version)
		b.add("kubeconfig", "/etc/kubernetes/controller-manager.conf")
		if node.Version.Minor < noFlexVolumeFrom {
			b.add("flexvolume-dir", "/usr/libexec/kubernetes/kubelet-plugins/volume/exec")
			if arg := node.Flag(component, "flex-volume-plugin-dir").Last(); arg != nil {
				b.add("flexvolume-flag", arg.Value)
			}
		}
	case k8s.Scheduler:
		b.add("kubeconfig", "/etc/kubernetes/scheduler.conf")
	case k8s.Etcd:
		b.add("etcd-certs", certificates()+"/etcd")
		b.add("etcd-data", b.text(node.Cluster.Get("etcd", "local", "dataDir"), locate.DefaultEtcdDataDir))
	}
	return b.mounts, !b.unknown
}

func (b *builtIn) addCertificates(own string, version k8s.Version) {
	b.add("k8s-certs", own)
	b.add("ca-certs", "/etc/ssl/certs")
	b.add("etc-ca-certificates", "/etc/ca-certificates")
	b.add("etc-pki-ca-trust", "/etc/pki/ca-trust")
	b.add("etc-pki-tls-certs", "/etc/pki/tls/certs")
	b.add("usr-share-ca-certificates", "/usr/share/ca-certificates")
	b.add("usr-local-share-ca-certificates", "/usr/local/share/ca-certificates")
	if version.Minor < narrowPKIFrom {
		b.add("etc-pki", "/etc/pki")
	}
}
