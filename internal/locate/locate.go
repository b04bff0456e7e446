package locate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

// Reads names what Locate finds, for a user whose input holds none of it.
const Reads = "kubeadm and kind configuration, Cluster API's KubeadmConfig and KubeadmControlPlane, their templates and " +
	"ClusterClass, pods that run a Kubernetes component, and ConfigMaps that hold any of these"

// Source is where a resource comes from.
type Source struct {
	// File groups documents that kubeadm reads together, and is matched against the patches that kustomizations list.
	File string
}

type locator struct {
	*Resource
	index  *Index
	source Source
	opened map[*yaml.Node]bool // ConfigMap values, so that aliases of one are read once
}

// Locate finds the kubeadm configuration in one resource.
func Locate(root *tree.Node, source Source, index *Index) *Resource {
	l := &locator{Resource: &Resource{}, index: index, source: source}
	l.document(root)
	return l.Resource
}

// Found reports whether the resource is or holds anything that we know.
func (r *Resource) Found() bool { return len(r.Configs)+len(r.KindClusters)+len(r.Problems) > 0 }

// typeOf returns a document's group, version and kind.
func typeOf(document *tree.Node) (group, version, kind string) {
	group, version, grouped := strings.Cut(document.Get("apiVersion").Text(), "/")
	if !grouped {
		group, version = "", group
	}
	return group, version, document.Get("kind").Text()
}

// Unwrap returns the resources in a document: the items of a List, or else the document itself.
func Unwrap(document *tree.Node) []*tree.Node {
	if !strings.HasSuffix(document.Get("kind").Text(), "List") || document.Get("items").Type() != tree.List {
		return []*tree.Node{document}
	}
	var resources []*tree.Node
	for _, item := range document.Get("items").Items() {
		resources = append(resources, Unwrap(item)...)
	}
	return resources
}

func (l *locator) document(document *tree.Node) {
	l.checkRunTogether(document)
	group, version, kind := typeOf(document)
	switch {
	case group == Group, group == kubeletGroup && kind == KubeletConfiguration:
		l.bare(document, version, kind)
	case group != "" && group == LookupKind(kind).Group:
		l.clusterAPI(document, version, LookupKind(kind))
	case group == coreGroup && kind == "ClusterClass":
		l.clusterClass(document)
	case kind == "Cluster" && (group == "kind.x-k8s.io" || group == "kind.sigs.k8s.io"):
		l.kindCluster(document)
	case group == "" && kind == "ConfigMap":
		l.configMap(document)
	default:
		l.pod(document, group, kind)
	}
}

// checkRunTogether finds two documents that were pasted into one, if either may be ours.
func (l *locator) checkRunTogether(document *tree.Node) {
	var versions []*tree.Node
	for _, entry := range document.Entries() {
		if entry.Name() == "apiVersion" {
			versions = append(versions, entry)
		}
	}
	if len(versions) > 1 && slices.ContainsFunc(versions, func(version *tree.Node) bool { return MayConcern([]byte(version.Text())) }) {
		l.Problems = append(l.Problems, Problem{
			At: versions[1].Key(), Code: "missing-separator",
			Message: `This is a second apiVersion in one document. Readers keep only the last or refuse the file. If a new document starts here, write "---" before it.`,
		})
	}
}

func (l *locator) bare(document *tree.Node, version, kind string) {
	file := l.index.files[l.source.File]
	c := &Config{
		Source: KubeadmFile, Object: document, Kind: kind, API: version,
		Patch: l.index.isPatch(l.source), PatchesDirectory: file.patchesDirectory,
	}
	if !c.setSection(document) {
		return
	}
	if own := document.Get("kubernetesVersion"); own != nil {
		c.Versions = exactly(own.Text())
	} else if file.Version == file.OwnVersion {
		c.Versions = file.Versions
	}
	l.add(c)
}

func (l *locator) configMap(document *tree.Node) {
	for _, value := range document.Get("data").Entries() {
		if text := value.Text(); !strings.Contains(text, "apiVersion") || !MayConcern([]byte(text)) || l.opened[value.Raw()] {
			continue
		}
		if l.opened == nil {
			l.opened = map[*yaml.Node]bool{}
		}
		l.opened[value.Raw()] = true
		documents, err := value.Embedded()
		if err != nil && LooksOwn([]byte(value.Text())) && yamlName(value.Name()) && !value.Placeholder() {
			l.unreadable(value, err, false)
		}
		inner := &locator{Resource: l.Resource, index: NewIndex(l.index.judgeAs), opened: l.opened}
		var resources []*tree.Node
		for _, embedded := range documents {
			resources = append(resources, Unwrap(embedded)...)
		}
		for _, resource := range resources {
			inner.index.Add(resource, Source{})
		}
		for _, resource := range resources {
			inner.document(resource)
		}
	}
}

func (l *locator) unreadable(text *tree.Node, err error, certain bool) {
	message := err.Error()
	if syntax := (*yamledit.Error)(nil); errors.As(err, &syntax) {
		message = fmt.Sprintf("on its line %d: %s", syntax.Line, syntax.Message)
	}
	l.Problems = append(l.Problems, Problem{
		At: text, Code: "invalid-embedded-yaml", Certain: certain,
		Message: "This string must hold YAML, but does not (" + message + "), so it was not checked.",
	})
}

// yamlName reports whether a ConfigMap's key promises YAML, as a script that holds some does not.
func yamlName(key string) bool {
	return strings.HasSuffix(key, ".yaml") || strings.HasSuffix(key, ".yml") || strings.HasSuffix(key, "Configuration")
}
