package locate

import (
	"strings"
	"sync"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// AddedBy is the annotation on a resource that a rule added. Its value is the rule's name.
const AddedBy = "kubeadmend.dev/added-by"

// Index is what the resources of an input say about each other. It keeps no YAML. Add every resource, in any order
// and from any goroutine, before the first Locate.
type Index struct {
	judgeAs k8s.Version

	mutex       sync.Mutex
	users       map[scopedID]*usage    // by the object that is referred to
	files       map[string]kubeadmFile // by Source.File
	patchFiles  map[string]bool        // by Source.File
	targets     map[ID]bool            // objects that a patch completes; no name stands for any
	extended    map[string]bool        // the paths of argument lists that a JSON patch adds to
	apiVersions map[string]string      // by group/kind
	added       map[[2]string]bool     // by kind and rule
}

// ID names a resource.
type ID struct{ Kind, Namespace, Name string }

func identify(object *tree.Node) ID {
	metadata := object.Get("metadata")
	return ID{object.Get("kind").Text(), metadata.Get("namespace").Text(), metadata.Get("name").Text()}
}

// kubeadmFile is what the documents in one kubeadm file say of each other.
type kubeadmFile struct {
	Versions
	patchesDirectory bool
}

// NewIndex returns an empty index. A known judgeAs replaces the versions in the manifests.
func NewIndex(judgeAs k8s.Version) *Index {
	return &Index{
		judgeAs: judgeAs, users: map[scopedID]*usage{}, files: map[string]kubeadmFile{},
		patchFiles: map[string]bool{}, targets: map[ID]bool{}, extended: map[string]bool{},
		apiVersions: map[string]string{}, added: map[[2]string]bool{},
	}
}

// Add records what one resource says about others. Adding it again changes nothing.
func (x *Index) Add(resource *tree.Node, source Source) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	group, version, kind := typeOf(resource)
	id, spec := identify(resource), resource.Get("spec")
	if rule := resource.Get("metadata", "annotations", AddedBy).Text(); rule != "" {
		x.added[[2]string{kind, rule}] = true
	}
	switch {
	case group == Group:
		file := x.files[source.File]
		file.include(exactly(resource.Get("kubernetesVersion").Text()))
		file.patchesDirectory = file.patchesDirectory || hasPatchesDirectory(resource)
		x.files[source.File] = file
	case group == coreGroup && kind == "Cluster":
		x.addCluster(id, spec, source)
	case group == coreGroup && kind == "ClusterClass":
		x.addClass(id, spec, source)
	case group == coreGroup: // a Machine, or a deployment, set or pool of them
		if machine := spec.Get("template", "spec"); machine != nil {
			spec = machine
		}
		x.use(refer(id, spec.Get("bootstrap", "configRef")), source, func(u *usage) { u.include(exactly(spec.Get("version").Text())) })
	case group == planeGroup && looksLikePatch(resource):
		x.addTarget(ID{Kind: kind, Name: id.Name}, resource)
	case strings.HasPrefix(group, "infrastructure."):
		x.apiVersions[group+"/"+kind] = max(x.apiVersions[group+"/"+kind], version)
	case resource.Type() == tree.List: // a file of JSON patch operations
		for _, operation := range resource.Items() {
			x.addExtensions(operation.Get("path").Text())
		}
	case IsKustomization(source.File), group == "kustomize.config.k8s.io":
		x.addKustomization(resource, source)
	}
}

func (x *Index) judge(v Versions) Versions {
	if x.judgeAs.Known() {
		v.Version = x.judgeAs
	}
	return v
}

// APIVersionOf returns the version in which the input holds an infrastructure provider's kind, or "".
func (x *Index) APIVersionOf(group, kind string) string { return x.apiVersions[group+"/"+kind] }

// HasAdded reports whether the input already holds a resource of that kind from that rule.
func (x *Index) HasAdded(kind, rule string) bool { return x.added[[2]string{kind, rule}] }
