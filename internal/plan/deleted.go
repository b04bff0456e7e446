package plan

import (
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rollout"
)

// deletedWithCluster follows reconcileDelete in core/reconcilers/cluster/cluster_controller.go.
var deletedWithCluster = rollout.Change{
	Effect: rollout.Deleted,
	Reason: "Its Cluster is deleted, and Cluster API deletes the control plane and the workers of a Cluster with it.",
}

// deletedClusters is what goes with the Clusters that a change deletes.
type deletedClusters struct {
	// owners has the deleted Cluster of each old KubeadmControlPlane, MachineDeployment and MachinePool that has one.
	owners          map[*object]*object
	hasControlPlane map[*object]bool // the deleted Clusters whose control plane is among those
}

func findDeletedClusters(before *side, all []pair) deletedClusters {
	d := deletedClusters{map[*object]*object{}, map[*object]bool{}}
	gone, clusterOf := map[*object]bool{}, map[string][]string{} // the names of the Clusters, by that of their control plane
	for _, pair := range all {
		if o := pair.before; pair.after == nil && o.kind == clusterKind && !o.otherSideUnreadable() {
			plane := o.root.Get("spec", "controlPlaneRef", "name").Text()
			gone[o], clusterOf[plane] = true, append(clusterOf[plane], o.name)
		}
	}
	for _, o := range before.objects {
		if len(gone) == 0 || !ownsMachines(o.kind) {
			continue
		}
		names := []string{o.root.Get("spec", "clusterName").Text()}
		if o.kind == locate.KubeadmControlPlane {
			names = clusterOf[o.name]
		}
		for _, name := range names {
			for _, cluster := range before.lookup(o, clusterKind, o.namespace, name) {
				if gone[cluster] {
					d.owners[o] = cluster
					d.hasControlPlane[cluster] = d.hasControlPlane[cluster] || o.kind == locate.KubeadmControlPlane
				}
			}
		}
	}
	return d
}

// describe reports a deleted Cluster without a topology, unless the entry of its control plane does.
func (d deletedClusters) describe(cluster *object) result {
	switch ref := cluster.root.Get("spec", "controlPlaneRef"); {
	case d.hasControlPlane[cluster]:
		return result{}
	case ref.Get("name").Text() != "":
		return result{entries: []Entry{newEntry(cluster, ref.Get("kind").Text(), ref.Get("name").Text(), deletedWithCluster)}}
	}
	return result{notes: []Note{{Subject: cluster.resource(), Text: "This Cluster is deleted, and Cluster API deletes all of its machines with it."}}}
}
