package rollout

import (
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Topology is one state of a Cluster and its ClusterClass. Class is nil if there is none, or if it is not known.
type Topology struct{ Cluster, Class *tree.Node }

// ClusterRefusal returns why Cluster API refuses an update of a Cluster, if it does. It follows validate and
// validateTopology in core/webhooks/admission/cluster.go. Variables are checked when the topology is rendered.
func ClusterRefusal(before, after Topology) (Change, bool) {
	const topology, version = "spec.topology", "spec.topology.version"
	was, is, class := stored(before.Cluster), stored(after.Cluster), read(after.Class)
	prefixVersion(was, version)
	prefixVersion(is, version)
	var found faults
	found.add(was.get(topology) != nil && is.get(topology) == nil, topology, "the removal of an existing Cluster's topology. Restore it.")
	found.add(was.get(topology) == nil && is.get(topology) != nil && !annotated(is, "unsafe.topology.cluster.x-k8s.io/disable-update-class-name-check"),
		topology, "a topology on a Cluster that was created without one. Create a new Cluster instead.")
	for _, ref := range []string{"infrastructureRef", "controlPlaneRef"} {
		// Under a topology the controller owns the references, so they stay when a manifest drops them.
		found.add(was.get("spec."+ref) != nil && is.get("spec."+ref) == nil && is.get(topology) == nil, "spec."+ref, "the removal of a Cluster's "+ref+". Restore it.")
	}
	if !annotated(is, "unsafe.topology.cluster.x-k8s.io/disable-update-version-check") {
		from, to := k8s.ParseVersion(was.str(version)), k8s.ParseVersion(is.str(version))
		found.add(to.Known() && to.Compare(from) < 0, version, "a downgrade of a Cluster's topology. Keep the version, or create a new Cluster.")
		if class != nil && len(class.list("spec.kubernetesVersions")) == 0 && class.str("spec.upgrade.external.generateUpgradePlanExtension") == "" {
			found = append(found, skippedMinor(was, is, version)...)
		}
	}
	found.add(!equal(was.get(version), is.get(version)) && !offersVersion(class, is), version, "a version that is not among the kubernetesVersions of the ClusterClass. Choose one of those.")
	found = append(found, newFaults(was, is, func(cluster *value) []fault {
		var own faults
		own.machines(cluster, version)
		return own
	})...)
	if before.Class != nil && class != nil && !slices.Equal(classKey(before.Class), classKey(after.Class)) {
		path := topology + ".classRef"
		if is.get(path) == nil {
			path = topology + ".class"
		}
		found.add(len(incompatibilities(read(before.Class), class)) > 0, path, "a move to a ClusterClass whose control plane or infrastructure templates are of other kinds.")
	}
	return refusal(was, is, found)
}

func classKey(class *tree.Node) []string {
	return []string{class.Get("metadata", "namespace").Text(), class.Get("metadata", "name").Text()}
}

// ClassRefusal returns why Cluster API refuses an update of a ClusterClass that the clusters use, if it does. It follows
// validate in core/webhooks/admission/clusterclass.go. Patches and variables are checked when a topology is rendered.
func ClassRefusal(before, after *tree.Node, clusters []*tree.Node) (Change, bool) {
	was, is := read(before), read(after)
	found := incompatibilities(was, is)
	for _, node := range clusters {
		cluster := read(node)
		found.add(offersVersion(was, cluster) && !offersVersion(is, cluster), "spec.kubernetesVersions", "a list of kubernetesVersions without a version that a Cluster uses. Keep that version.")
		for _, list := range []string{"machineDeployments", "machinePools"} {
			for _, workers := range cluster.list("spec.topology.workers." + list) {
				name := workers.str("class")
				found.add(workerClass(was, list, name) != nil && workerClass(is, list, name) == nil, "spec.workers."+list+"["+name+"]",
					"the removal of a worker class that a Cluster uses. Remove its workers from the Cluster first.")
			}
		}
	}
	return refusal(was, is, found)
}

// refusal returns a change with only the fields that are at fault.
func refusal(before, after *value, found faults) (Change, bool) {
	if len(found) == 0 {
		return Change{}, false
	}
	fields := withRefusals(diff(before, after), found)
	return summarize(slices.DeleteFunc(fields, func(f Field) bool { return f.Effect != Refused })), true
}

func offersVersion(class, cluster *value) bool {
	versions, wanted := class.list("spec.kubernetesVersions"), cluster.str("spec.topology.version")
	return len(versions) == 0 || tree.HasPlaceholder(wanted) ||
		slices.ContainsFunc(versions, func(v *value) bool { return v.text == wanted || v.text == "v"+wanted || tree.HasPlaceholder(v.text) })
}

// find returns the item of a list whose key has the text, or nil.
func find(items []*value, key, text string) *value {
	if i := slices.IndexFunc(items, func(item *value) bool { return item.str(key) == text }); i >= 0 {
		return items[i]
	}
	return nil
}

func workerClass(class *value, list, name string) *value {
	return find(class.list("spec.workers."+list), "class", name)
}

// templateRef returns a ClusterClass's reference to the template at path, in either API version.
func templateRef(part *value, path string) *value {
	for _, prefix := range []string{path + ".templateRef", path + ".ref", "template." + path + ".ref"} {
		if ref := part.get(prefix); ref != nil {
			return ref
		}
	}
	return nil
}

// incompatibilities follows ClusterClassesAreCompatible in internal/topology/check/compatibility.go.
func incompatibilities(before, after *value) faults {
	var found faults
	check := func(was, is *value, path, at string) {
		kindOf := func(part *value) string {
			ref := templateRef(part, path)
			group, _, _ := strings.Cut(ref.str("apiVersion"), "/")
			return group + "/" + ref.str("kind")
		}
		found.add(kindOf(was) != kindOf(is), at, "a change to the kind or API group of a ClusterClass's template. Create a new class for new clusters.")
	}
	for _, path := range []string{"spec.infrastructure", "spec.controlPlane"} {
		check(before, after, path, path)
	}
	check(before, after, "spec.controlPlane.machineInfrastructure", "spec.controlPlane.machineInfrastructure")
	for _, list := range []string{"machineDeployments", "machinePools"} {
		for _, is := range after.list("spec.workers." + list) {
			if was := workerClass(before, list, is.str("class")); was != nil {
				check(was, is, "infrastructure", "spec.workers."+list+"["+is.str("class")+"]")
			}
		}
	}
	return found
}
