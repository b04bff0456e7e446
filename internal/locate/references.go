package locate

import (
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// usage is what is known about an object from the resources that refer to it.
type usage struct {
	Versions
	versionUnknown bool        // a machine that uses it may have a lower version than OwnVersion
	networks       [][2]string // the distinct pod and service subnets of its Clusters; at most two, which shows that they differ
	classes        map[ID]bool
	patched        bool // one of the classes patches it
	named          bool // one of the references is in a file that the user named
	sameFile       bool // the references are in the object's own file
	elsewhere      bool // a reference is in a subdirectory of the directory that it has in common with the object
}

func versioned(version *tree.Node) usage {
	versions := exactly(version.Text())
	return usage{Versions: versions, versionUnknown: !versions.Version.Known()}
}

func (u *usage) add(other usage) {
	u.include(other.Versions)
	u.versionUnknown, u.patched, u.elsewhere = u.versionUnknown || other.versionUnknown, u.patched || other.patched, u.elsewhere || other.elsewhere
	u.named = u.named || other.named
	for _, network := range other.networks {
		if len(u.networks) < 2 && !slices.Contains(u.networks, network) {
			u.networks = append(u.networks, network)
		}
	}
	if u.classes == nil && other.classes != nil {
		u.classes = map[ID]bool{}
	}
	maps.Copy(u.classes, other.classes)
}

// subnets returns the pod and service subnets, unless the Clusters disagree.
func (u usage) subnets() (pods, services string) {
	if len(u.networks) != 1 {
		return "", ""
	}
	return u.networks[0][0], u.networks[0][1]
}

// references links objects to the resources that refer to them. A repository often uses the same names in several
// environments, so a reference resolves to the nearest object of that name: first in its own file, then in its
// directory, then in the parent directory, and so on.
type references struct {
	definitions map[scopedID]definition
	pending     []reference
	resolve     sync.Once
	users       map[scopedID]*usage
	// These are from Source.GuardOnly files. Such a reference can only lower the version that a fix may rely on.
	otherDefinitions map[scopedID]bool
	otherUsers       map[scopedID]*usage
}

type definition struct {
	file      string
	ambiguous bool // another file in the scope defines the name too
}

type reference struct {
	to   ID
	from Source
	usage
}

// scopedID is a name within a file or a directory.
type scopedID struct {
	ID
	scope string
}

// scopes yields the name scoped to the file, to the file's directory, and to each directory above that. Each comes with
// its distance, which is 0 for the file.
func scopes(id ID, file string) iter.Seq2[int, scopedID] {
	return func(yield func(int, scopedID) bool) {
		for distance := 0; yield(distance, scopedID{id, file}) && file != filepath.Dir(file); distance++ {
			file = filepath.Dir(file)
		}
	}
}

func (r *references) define(id ID, source Source) {
	for _, key := range scopes(id, source.File) {
		if source.GuardOnly {
			r.otherDefinitions[key] = true
			continue
		}
		earlier, again := r.definitions[key]
		r.definitions[key] = definition{source.File, again && (earlier.ambiguous || earlier.file != source.File)}
	}
}

func (r *references) use(id ID, from Source, u usage) {
	if u.named = !from.Context; id.Name != "" {
		r.pending = append(r.pending, reference{id, from, u})
	}
}

func (r *references) resolveAll() {
	r.users, r.otherUsers = map[scopedID]*usage{}, map[scopedID]*usage{}
	for _, ref := range r.pending {
		users := r.users
		if ref.from.GuardOnly {
			users = r.otherUsers
		}
		for distance, key := range scopes(ref.to, ref.from.File) {
			if _, defined := r.definitions[key]; !defined && (!ref.from.GuardOnly || !r.otherDefinitions[key]) {
				continue
			}
			if users[key] == nil {
				users[key] = &usage{}
			}
			ref.elsewhere = distance > 1
			users[key].add(ref.usage)
			break
		}
	}
}

// user returns what is known about an object from the resources that refer to it, directly or through a ClusterClass.
// The nearest references give the Version to check against. Fixes depend on OwnVersion, so it is unknown unless every
// reference has a known version.
func (r *references) user(id ID, source Source) usage {
	if len(r.pending) == 0 {
		return usage{}
	}
	r.resolve.Do(r.resolveAll)
	var nearest, all usage
	found := false
	for distance, key := range scopes(id, source.File) {
		if other := r.otherUsers[key]; other != nil {
			all.add(*other)
		}
		if r.users[key] == nil {
			continue
		}
		var here usage
		here.add(*r.users[key])
		for class := range here.classes {
			classUser := r.user(class, source)
			here.include(classUser.Versions)
			here.versionUnknown, here.named = here.versionUnknown || classUser.versionUnknown, here.named || classUser.named
		}
		if !found {
			found, nearest = true, here
			nearest.sameFile = distance == 0
			// If the reference is in a sibling directory, or several objects have the name, it may refer to the object
			// of another environment.
			if distance > 1 && (here.elsewhere || r.definitions[key].ambiguous) {
				nearest.Version, here.versionUnknown = here.OwnVersion, true
			}
		}
		all.add(here)
	}
	if !found {
		return usage{}
	}
	if nearest.OwnVersion, nearest.versionUnknown = all.OwnVersion, all.versionUnknown; all.versionUnknown {
		nearest.OwnVersion = k8s.Version{}
	}
	return nearest
}

// UsedByNamed reports whether a resource in a file that the user named refers to the object, directly or through a ClusterClass.
func (x *Index) UsedByNamed(object *tree.Node, source Source) bool {
	return x.user(identify(object), source).named
}

// References returns what a resource refers to: a class, a control plane, or bootstrap templates.
func References(resource *tree.Node) []ID {
	x := NewIndex(k8s.Version{})
	x.Add(resource, Source{})
	ids := make([]ID, len(x.pending))
	for i, ref := range x.pending {
		ids[i] = ref.to
	}
	return ids
}

func refer(from ID, reference *tree.Node) ID {
	id := ID{reference.Get("kind").Text(), reference.Get("namespace").Text(), reference.Get("name").Text()}
	if id.Namespace == "" {
		id.Namespace = from.Namespace
	}
	return id
}

func (x *Index) addCluster(id ID, spec *tree.Node, source Source) {
	subnets := func(key string) string {
		var blocks []string
		for _, block := range spec.Get("clusterNetwork", key, "cidrBlocks").Items() {
			blocks = append(blocks, block.Text())
		}
		return strings.Join(blocks, ",")
	}
	x.controlPlanes.set(id, source.File, refer(id, spec.Get("controlPlaneRef")))
	x.use(refer(id, spec.Get("controlPlaneRef")), source, usage{networks: [][2]string{{subnets("pods"), subnets("services")}}})
	if topology := spec.Get("topology"); topology != nil {
		class := refer(id, topology.Get("classRef"))
		class.Kind, class.Name = "ClusterClass", class.Name+topology.Get("class").Text()
		x.use(class, source, versioned(topology.Get("version")))
	}
}

func (x *Index) addClass(id ID, spec *tree.Node, source Source) {
	var patched []string
	for _, patch := range spec.Get("patches").Items() {
		if patch.Get("external") != nil {
			patched = append(patched, KubeadmConfigTemplate, KubeadmControlPlaneTemplate)
		}
		for _, definition := range patch.Get("definitions").Items() {
			patched = append(patched, definition.Get("selector", "kind").Text())
		}
	}
	parents := []*tree.Node{spec.Get("controlPlane")}
	for _, worker := range append(spec.Get("workers", "machineDeployments").Items(), spec.Get("workers", "machinePools").Items()...) {
		parents = append(parents, worker.Get("bootstrap"), worker.Get("template", "bootstrap"))
	}
	for _, parent := range parents {
		for _, key := range []string{"ref", "templateRef"} {
			template := refer(id, parent.Get(key))
			if LookupKind(template.Kind).Spec == nil {
				continue
			}
			x.use(template, source, usage{classes: map[ID]bool{id: true}, patched: slices.Contains(patched, template.Kind)})
		}
	}
}
