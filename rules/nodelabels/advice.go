package nodelabels

import (
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/effective"
)

// advice returns a sentence that tells the user how to set a restricted label.
func advice(key string, provisioner effective.Provisioner) string {
	way := "Run kubectl label node once the node has joined"
	switch {
	case provisioner == effective.ClusterAPI && copiedFromMachine(key):
		way = "Put it in the labels of the Machine template, from where Cluster API copies it to the Node"
	case provisioner == effective.Kind:
		way = "Run kubectl label node once the cluster is created"
	}
	return way + ", or use a prefix of your own."
}

// copiedFromMachine reports whether Cluster API copies a restricted label from a Machine to its Node by default
// (GetManagedLabels in util/labels/helpers.go).
func copiedFromMachine(key string) bool {
	prefix, _, _ := strings.Cut(key, "/")
	return prefix == "node-role.kubernetes.io" || strings.HasSuffix("."+prefix, ".node-restriction.kubernetes.io")
}
