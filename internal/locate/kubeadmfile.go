package locate

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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

// dropInName matches a numbered file of the kubelet's --config-dir, or a name that says what the file is.
var dropInName = regexp.MustCompile(`^\d+[-_].*\.conf$|drop-?in|patch`)

// namedAsKubeletPatch reports whether a file's path suggests that its KubeletConfiguration is merged into another one:
// by kubeadm, from its patches directory, or by the kubelet, from its directory of drop-ins.
func namedAsKubeletPatch(file string) bool {
	name, folder := filepath.Base(file), filepath.Base(filepath.Dir(file))
	return patchFileName.MatchString(name) || dropInName.MatchString(name) || folder == "patches" || strings.HasSuffix(folder, ".d")
}
