package migrate

import (
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// source is a document that kubeadm may read, and the top-level document that is or contains it.
type source struct {
	in   *document
	node *tree.Node
}

// planKubeadm finds the documents that kubeadm reads together: those of a file, or of one string.
func (a *attempt) planKubeadm() {
	var file []source
	for i, d := range a.documents {
		file = append(file, source{d, d.Node})
		if i+1 == len(a.documents) || a.documents[i+1].piece.file != d.piece.file {
			a.planKubeadmFile(file)
			file = nil
		}
		if kindOf(d.Node) == "ConfigMap" {
			for _, value := range d.Get("data").Entries() {
				a.planKubeadmFile(embedded(d, value))
			}
		}
		if spec := locate.SpecPath(kindOf(d.Node)); spec != nil {
			a.leaveNodeFiles(d, d.Get(spec...).Get("files"))
		}
	}
}

func embedded(in *document, text *tree.Node) []source {
	if !strings.Contains(text.Text(), locate.Group) {
		return nil
	}
	nodes, _ := text.Embedded() // a script that writes a kubeadm file is no YAML
	var sources []source
	for _, node := range nodes {
		sources = append(sources, source{in, node})
	}
	return sources
}

func (a *attempt) leaveNodeFiles(in *document, files *tree.Node) {
	for _, file := range files.Items() {
		for _, s := range embedded(in, file.Get("content")) {
			if OlderKubeadm(s.node) {
				c := a.add(in, in.Node, s.node.Get("apiVersion"), "This "+kindOf(s.node))
				c.block(c.at, "This document is in a file of a %s, where any edit may replace machines. Convert it with your next rollout.", kindOf(in.Node))
			}
		}
	}
}

func (a *attempt) planKubeadmFile(sources []source) {
	var nodes []*tree.Node
	var own k8s.Version
	for _, s := range sources {
		if nodes = append(nodes, s.node); kindOf(s.node) == locate.ClusterConfiguration {
			own = k8s.ParseVersion(s.node.Get("kubernetesVersion").Text())
		}
	}
	target := own
	if a.KubernetesVersion.Known() {
		target = a.KubernetesVersion
	}
	var changes []*change
	for _, s := range slices.DeleteFunc(sources, func(s source) bool { return !OlderKubeadm(s.node) }) {
		_, api := apiOf(s.node)
		c := a.add(s.in, s.node, s.node.Get("apiVersion"), "This "+kindOf(s.node))
		c.Conversion = Kubeadm(s.node, nodes, !RefusedForGood(api, own))
		if c.NewDocument != nil && (s.node.Parent() != nil || len(s.in.piece.documents) > 1) {
			c.block(s.node.Get("apiServer", "timeoutForControlPlane"), "In v1beta4 this timeout belongs to an InitConfiguration, and there is none here. "+
				"Delete it, and set timeouts.controlPlaneComponentHealthCheck where you run kubeadm init.")
		}
		changes = append(changes, c)
		c.join(changes[0])
	}
	if span, _ := k8s.KubeadmAPI(V1beta4); changes != nil && target.Known() && target.Minor < span.First {
		first := changes[0]
		if target.Minor+1 == span.First && !a.KubernetesVersion.Known() { // kubeadm also installs the minor version before its own
			first.Notes = append(first.Notes, "The file is for Kubernetes "+target.String()+", but only a later kubeadm reads v1beta4.")
		} else {
			first.block(first.at, "This file is for Kubernetes %s, whose kubeadm does not read v1beta4. To convert it for an upgrade, give --kubernetes-version v1.%d or later.",
				target, span.First)
		}
	}
}

// RefusedForGood reports whether each kubeadm that can install a version refuses an API version, as too old.
func RefusedForGood(api string, version k8s.Version) bool {
	span, _ := k8s.KubeadmAPI(api)
	return span.RemovedBy(version.Minor)
}
