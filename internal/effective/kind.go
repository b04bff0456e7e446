package effective

import (
	"cmp"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// The kubelet flags that kind's nodes most often need.
const (
	LabelsFlag = "node-labels"
	TaintsFlag = "register-with-taints"
)

// KindFiles is the kubeadm files of one cluster. A document is worked out once, when it is first asked for, and the
// cluster's patches are shared by all nodes.
type KindFiles struct {
	cluster   *locate.KindCluster
	first     *locate.KindNode
	documents map[documentKey]*Value
	// assumedAPI, if set, is the kubeadm API version of the nodes whose Kubernetes version is unknown.
	assumedAPI string
}

type documentKey struct {
	level     *locate.KindNode // nil for the cluster's
	kind, api string
	alone     bool
}

// NewKindFiles returns the files of a cluster.
func NewKindFiles(cluster *locate.KindCluster) *KindFiles {
	files := &KindFiles{cluster: cluster, documents: map[documentKey]*Value{}}
	for _, node := range cluster.Nodes {
		if node.First {
			files.first = node
		}
	}
	return files
}

// First returns the node that runs kubeadm init, or nil where a placeholder hides it.
func (f *KindFiles) First() *locate.KindNode { return f.first }

// Document returns the document of that kind in a node's file. Where the node's version is unknown, patches for any
// version count. Of what kind itself writes, it holds only the KubeletConfiguration.
func (f *KindFiles) Document(node *locate.KindNode, kind string) *Value {
	api := locate.KindAPI(node.Version)
	shared := f.once(documentKey{kind: kind, api: api}, node, func() *Value {
		if kind == locate.KubeletConfiguration {
			return f.kubeletDefaults()
		}
		return nil
	})
	if len(node.Patches) == 0 {
		return shared
	}
	return f.once(documentKey{level: node, kind: kind, api: api}, node, func() *Value { return shared })
}

// Beside returns what the patches that stand beside this one, on its node or on the cluster, say in a node's
// document of that kind.
func (f *KindFiles) Beside(patch *locate.KindPatch, node *locate.KindNode, kind string) *Value {
	key := documentKey{level: patch.Owner, kind: kind, api: locate.KindAPI(node.Version), alone: true}
	return f.once(key, node, func() *Value { return nil })
}

func (f *KindFiles) once(key documentKey, node *locate.KindNode, under func() *Value) *Value {
	if document, known := f.documents[key]; known {
		return document
	}
	patches := f.cluster.Patches
	if key.level != nil {
		patches = key.level.Patches
	}
	document := over(under())
	for _, patch := range patches {
		if patch.Kind == key.kind && f.applies(patch, node) {
			writer{patch, cmp.Or(key.api, f.assumedAPI)}.apply(document)
		}
	}
	f.documents[key] = document
	return document
}

func (f *KindFiles) applies(patch *locate.KindPatch, node *locate.KindNode) bool {
	api, pinned := strings.CutPrefix(patch.APIVersion, locate.Group+"/")
	otherAPI := pinned && f.assumedAPI != "" && api != f.assumedAPI && !node.Version.Known() && !tree.HasPlaceholder(api)
	return patch.Matches(node.Version) && !otherAPI
}

// Inherited returns the KubeletConfiguration that every node runs with: the first node's, which kubeadm init uploads.
func (f *KindFiles) Inherited() *Value {
	if f.first == nil {
		return &Value{form: opaque}
	}
	return f.Document(f.first, locate.KubeletConfiguration)
}

// kubeletDefaults is what kind writes, and what kubeadm init adds to that.
const kubeletDefaults = `
cgroupDriver: %s
cgroupRoot: /kubelet
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 0%%, nodefs.inodesFree: 0%%, imagefs.available: 0%%}
authentication: {anonymous: {enabled: false}, webhook: {enabled: true}, x509: {clientCAFile: /etc/kubernetes/pki/ca.crt}}
authorization: {mode: Webhook}
healthzPort: 10248
readOnlyPort: 0
rotateCertificates: true
staticPodPath: /etc/kubernetes/manifests
%s`

func (f *KindFiles) kubeletDefaults() *Value {
	driver, addresses := "systemd", "healthzBindAddress: 127.0.0.1"
	if version := f.cluster.Version; version.Known() && version.Minor < 24 {
		driver = "cgroupfs"
	}
	if f.cluster.Node.Get("networking", "ipFamily").Text() == "ipv6" {
		addresses = "address: '::'\nhealthzBindAddress: '::'"
	}
	document := over(nil)
	writer{}.merge(document, tree.New(yaml.MustParse(fmt.Sprintf(kubeletDefaults, driver, addresses)).YNode()).Root(), true)
	writer{}.write(document, "featureGates", f.cluster.Node.Get("featureGates"))
	return document
}
