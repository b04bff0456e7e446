// Package effective models what a node gets: its role, version, kubeadm documents, flags, files and commands, after
// all patches. Each value is known, absent or unknown, and remembers where it was written.
package effective

import (
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Provisioner is the program that turns the configuration into a node.
type Provisioner int

// The provisioners.
const (
	Kubeadm    Provisioner = iota // run by the user, on a kubeadm file
	ClusterAPI                    // through its kubeadm bootstrap provider
	Kind
	NoProvisioner // the user runs a component from a manifest of their own
)

// Node is what one node gets, or each of several that get the same.
type Node struct {
	Provisioner Provisioner
	Role        locate.Role
	locate.Versions
	// Inits is set on a node that runs kubeadm init, and Joins on one that runs kubeadm join. Neither is where that is unknown.
	Inits, Joins bool
	// KubeadmAPI is the API version of its kubeadm documents, such as "v1beta4"; "" where a provisioner chooses it.
	KubeadmAPI string

	// Object is the resource that configures it.
	Object *tree.Node
	// Its documents. Cluster is set only on a control plane. Init and Join may both be set: Startup is the one that it reads.
	Cluster, Init, Join, Kubelet, KubeProxy *Value
	// PodSubnet and ServiceSubnet are comma-separated, from its documents, kind's networking or the Cluster; or "".
	PodSubnet, ServiceSubnet string
	// Bootstrap is its files and commands. Only Cluster API gives any.
	Bootstrap *locate.Bootstrap
	// KindNode is set under kind. Labels, FeatureGates and RuntimeConfig are the maps from which kind makes flags.
	KindNode                            *locate.KindNode
	Labels, FeatureGates, RuntimeConfig *tree.Node
	// Container is set for a component that the user runs from a manifest.
	Container *locate.ExtraArgs

	// Incomplete is why the node may get more than is shown. Its Values take that into account.
	Incomplete Doubt
	// Fragment is set when all this is a patch of something that is not shown, so that a deletion uncovers that.
	Fragment bool

	patchesDirectory bool
	podPatches       []*locate.KubeadmPatch
	oldest           k8s.Version // among the nodes of its kind cluster
	flags            map[k8s.Component]*Flags
}

// Complete reports whether the node gets nothing but what is shown.
func (n *Node) Complete() bool { return n.Incomplete == Doubt{} }

// Startup returns the InitConfiguration or JoinConfiguration that the node reads.
func (n *Node) Startup() *Value {
	if n.Inits {
		return n.Init
	}
	return n.Join
}

// VersionsAt returns the versions by which to judge a value. Its OwnVersion is the lowest among the nodes that may
// get that value too, which a fix must not harm.
func (n *Node) VersionsAt(at *tree.Node) locate.Versions {
	if n.KindNode == nil || !n.Inits && at.Within(n.KindNode.Node) {
		return n.Versions
	}
	return locate.Versions{Version: n.Version, OwnVersion: n.oldest}
}

// StaticPods returns the components that kubeadm runs as static pods.
func StaticPods() []k8s.Component {
	return []k8s.Component{k8s.APIServer, k8s.ControllerManager, k8s.Scheduler, k8s.Etcd}
}

// Components returns every component that a node can give flags.
func Components() []k8s.Component { return append(StaticPods(), k8s.Kubelet, k8s.Proxy) }

var sections = map[k8s.Component][]string{
	k8s.APIServer: {"apiServer"}, k8s.ControllerManager: {"controllerManager"}, k8s.Scheduler: {"scheduler"}, k8s.Etcd: {"etcd", "local"},
}

// Section returns the part of the ClusterConfiguration that configures a static pod.
func (n *Node) Section(component k8s.Component) *Value {
	if sections[component] == nil {
		return nil
	}
	return n.Cluster.Get(sections[component]...)
}

// HasControlPlane reports whether kubeadm makes static pods from the node's ClusterConfiguration. It is false for
// kubeadm's alpha APIs, which had other fields and defaults.
func (n *Node) HasControlPlane() bool {
	return n.Cluster.Set() && !strings.HasPrefix(n.KubeadmAPI, "v1alpha")
}

// LateChanges returns what may change a component's static pod, or the kubelet's config file, after kubeadm has read
// the node's documents.
func (n *Node) LateChanges(component k8s.Component) Doubt {
	if n.patchesDirectory {
		return Doubt{Cause: "a patch in the patches directory"}
	}
	if n.Bootstrap == nil {
		return Doubt{}
	}
	texts, target := n.Bootstrap.Texts(), "manifests/"+string(component)
	if component == k8s.Kubelet {
		target = "kubelet/config"
	}
	for _, sign := range []string{"extraVolumes", target, "--patches", "--experimental-patches"} {
		if slices.ContainsFunc(texts, func(text *tree.Node) bool { return strings.Contains(text.Text(), sign) }) {
			return Doubt{Cause: "one of your commands"}
		}
	}
	return Doubt{}
}
