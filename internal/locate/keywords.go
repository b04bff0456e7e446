package locate

import (
	"bytes"
	"slices"
)

// Every document that Locate or an Index takes an interest in holds one of the words in concernWords, and every
// one that an Index reads holds one of those in contextWords. Each word lies within one YAML token.
var (
	concernWords = words("kubeadm", "x-k8s.io", "kind.sigs.k8s.io", "kubelet", "kube-apiserver", "kube-controller-manager",
		"kube-scheduler", "kube-proxy", "hyperkube", "etcd", "Kubeadm", "kustomize.config.k8s.io/v", "xtraArgs/")
	contextWords = words("configRef", "controlPlaneRef", "topology", "ClusterClass", "kubernetesVersion", "patch", "infrastructure",
		"kubeadmend.dev/added-by", "KubeadmControlPlane", "xtraArgs/")
)

func words(texts ...string) [][]byte {
	list := make([][]byte, len(texts))
	for i, text := range texts {
		list[i] = []byte(text)
	}
	return list
}

func containsAny(text []byte, list [][]byte) bool {
	return slices.ContainsFunc(list, func(word []byte) bool { return bytes.Contains(text, word) })
}

// MayConcern reports whether YAML text, unless it hides words behind escapes, may hold anything for Locate.
func MayConcern(text []byte) bool { return containsAny(text, concernWords) }

// MayInform reports the same for Index.Add.
func MayInform(text []byte) bool { return containsAny(text, contextWords) }

var ownWords = words("kubeadm.k8s.io", "kind.x-k8s.io", "kind.sigs.k8s.io/v", "kubelet.config.k8s.io", "KubeadmCo", "ClusterClass", "kubeadmConfig",
	"KubeadmCommands", "kubeletExtraArgs", "- kube-apiserver", "- kube-controller-manager", "- kube-scheduler",
	"/kube-apiserver:", "/kube-controller-manager:", "/kube-scheduler:")

// LooksOwn is narrower than MayConcern: it reports whether a text that does not parse is worth a warning.
// A chart's template that merely mentions etcd is not.
func LooksOwn(text []byte) bool { return containsAny(text, ownWords) }
