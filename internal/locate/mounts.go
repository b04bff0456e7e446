package locate

import (
	"path"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// DefaultEtcdDataDir is what kubeadm mounts for etcd when dataDir is not set.
const DefaultEtcdDataDir = "/var/lib/etcd"

// Mount is a file or folder that a pod or a kind node gets from outside.
type Mount struct {
	Name     string
	From, To string // cleaned
}

// readMounts returns false if a placeholder or a missing path leaves open what is mounted where.
func readMounts(list *tree.Node, from, to string) ([]Mount, bool) {
	if !list.Unset() && list.Type() != tree.List {
		return nil, false
	}
	var mounts []Mount
	for _, item := range list.Items() {
		target := item.Get(to)
		if target.Text() == "" || target.Placeholder() {
			return nil, false
		}
		mounts = append(mounts, Mount{item.Get("name").Text(), path.Clean(item.Get(from).Text()), path.Clean("/" + target.Text())})
	}
	return mounts, true
}

// ExtraVolumes returns the mounts in a component's extraVolumes, or false if they cannot be told.
func ExtraVolumes(list *tree.Node) ([]Mount, bool) { return readMounts(list, "hostPath", "mountPath") }

// ExtraMounts returns what the node gets from the host, or false if that cannot be told.
func (n *KindNode) ExtraMounts() ([]Mount, bool) {
	return readMounts(n.Node.Get("extraMounts"), "hostPath", "containerPath")
}

// StockImage reports whether the node runs one of kind's own images, whose files are known.
func (n *KindNode) StockImage() bool {
	image := n.Node.Get("image")
	folder, _ := path.Split(image.Text())
	name, _ := splitImage(image.Text())
	return image.Unset() || name == "node" && path.Base(folder) == "kindest"
}

// VolumeMounts returns the mounts of the container that an argv belongs to, or false if they cannot be told.
func (s *ExtraArgs) VolumeMounts() ([]Mount, bool) {
	return readMounts(s.Node.Get("volumeMounts"), "name", "mountPath")
}
