package locate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// usage is what those who refer to an object say of it.
type usage struct {
	Versions
	networks map[[2]string]bool // each Cluster's pod and service subnets
	classes  map[ID]bool
	patched  bool // by one of the classes
	sameFile bool // the references stand in the object's own file
}

// subnets returns the pod and service subnets, unless Clusters of one name disagree.
func (u usage) subnets() (pods, services string) {
	if len(u.networks) == 1 {
		for network := range u.networks {
			pods, services = network[0], network[1]
		}
	}
	return pods, services
}

// scopedID is a name as one file, one folder or the whole input uses it. A repository often has the same names
// in several environments, so the nearest reference counts.
type scopedID struct {
	ID
	scope string
}

func scopes(id ID, source Source) [3]scopedID {
	return [3]scopedID{{id, "file " + source.File}, {id, "folder " + filepath.Dir(source.File)}, {id, ""}}
}

// user returns what is known of an object from those that refer to it, directly or through a ClusterClass.
func (x *Index) user(id ID, source Source) usage {
	for _, key := range scopes(id, source) {
		if x.users[key] == nil || id.Name == "" {
			continue
		}
		u := *x.users[key]
		u.sameFile = key.scope == "file "+source.File
		if key.scope == "" { // a reference from another folder may mean another object: only the lowest version is sure
			u.Version = u.OwnVersion
		}
		for class := range u.classes {
			u.include(x.user(class, source).Versions)
		}
		return u
	}
	return usage{}
}

func refer(from ID, reference *tree.Node) ID {
	id := ID{reference.Get("kind").Text(), reference.Get("namespace").Text(), reference.Get("name").Text()}
	if id.Namespace == "" {
		id.Namespace = from.Namespace
	}
	return id
}

func (x *Index) use(id ID, from Source, change func(*usage)) {
	for _, key := range scopes(id, from) {
		if x.users[key] == nil {
			x.users[key] = &usage{networks: map[[2]string]bool{}, classes: map[ID]bool{}}
		}
		change(x.users[key])
	}
}

func (x *Index) addCluster(id ID, spec *tree.Node, source Source) {
	subnets := func(key string) string {
		var blocks []string
		for _, block := range spec.Get("clusterNetwork", key, "cidrBlocks").Items() {
			blocks = append(blocks, block.Text())
		}
		return strings.Join(blocks, ",")
	}
	x.use(refer(id, spec.Get("controlPlaneRef")), source, func(u *usage) {
		u.networks[[2]string{subnets("pods"), subnets("services")}] = true
	})
	if topology := spec.Get("topology"); topology != nil {
		class := refer(id, topology.Get("classRef"))
		class.Kind, class.Name = "ClusterClass", class.Name+topology.Get("class").Text()
		x.use(class, source, func(u *usage) { u.include(exactly(topology.Get("version").Text())) })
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
	holders := []*tree.Node{spec.Get("controlPlane")}
	for _, worker := range append(spec.Get("workers", "machineDeployments").Items(), spec.Get("workers", "machinePools").Items()...) {
		holders = append(holders, worker.Get("bootstrap"), worker.Get("template", "bootstrap"))
	}
	for _, holder := range holders {
		for _, key := range []string{"ref", "templateRef"} {
			template := refer(id, holder.Get(key))
			if LookupKind(template.Kind).Spec == nil {
				continue
			}
			x.use(template, source, func(u *usage) {
				u.classes[id], u.patched = true, u.patched || slices.Contains(patched, template.Kind)
			})
		}
	}
}
