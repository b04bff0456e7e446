package locate

import (
	"maps"
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// KubeadmDocuments returns copies of the documents of a kubeadm file, as they were before any fix. It returns nil if
// a kind occurs twice there.
func (x *Index) KubeadmDocuments(file string) []*tree.Node {
	var copies []*tree.Node
	documents := x.files[file].documents
	for _, kind := range slices.Sorted(maps.Keys(documents)) {
		copies = append(copies, documents[kind].copied.Clone())
	}
	return copies
}
