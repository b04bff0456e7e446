package locate

import (
	"slices"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Plane is one ClusterConfiguration as kubeadm gets it: one config, or all of a kind cluster's patches of it.
type Plane struct {
	Layers []*Config    // never empty; a later one overrides
	Kind   *KindCluster // nil outside kind
	// Partial and PatchesDirectory are as for a Config. kind's patches are whole if we can follow them all.
	Partial, PatchesDirectory bool
}

// StaticPods returns the components that kubeadm runs as static pods.
func StaticPods() []k8s.Component {
	return []k8s.Component{k8s.APIServer, k8s.ControllerManager, k8s.Scheduler, k8s.Etcd}
}

// Planes returns the control planes of a resource, but for those in kubeadm's alpha APIs, which had other fields and defaults.
func (r *Resource) Planes() []*Plane {
	var planes []*Plane
	patched := map[*KindCluster]bool{}
	for _, c := range r.Configs {
		switch {
		case c.Source == Kind:
			patched[c.KindPatch.Cluster] = patched[c.KindPatch.Cluster] || c.PatchesDirectory
		case c.Cluster != nil && !c.onlyJoins() && (c.Bootstrap != nil || !c.alpha()):
			planes = append(planes, &Plane{Layers: []*Config{c}, Partial: c.Partial, PatchesDirectory: c.PatchesDirectory})
		}
	}
	for _, cluster := range r.KindClusters {
		planes = append(planes, cluster.planes(patched[cluster])...)
	}
	return planes
}

// planes returns what the first node gets, which the others copy from it. Where patches are pinned to API versions
// and the node's is unknown, there is one for each.
func (k *KindCluster) planes(patchesDirectory bool) []*Plane {
	first := slices.IndexFunc(k.Nodes, func(node *KindNode) bool { return node.First })
	patches, partial := k.Patches, k.Unread || first < 0
	if first >= 0 {
		patches, partial = slices.Concat(patches, k.Nodes[first].Patches), partial || k.Nodes[first].Unread
	}
	var layers []*Config
	for _, patch := range patches {
		if patch.Kind == ClusterConfiguration {
			partial = partial || !patch.followable()
			layers = append(layers, patch.Configs...)
		}
	}
	layers = slices.DeleteFunc(layers, func(c *Config) bool { return c.Ignored || c.alpha() })
	var planes []*Plane
	for _, api := range []string{"v1beta1", "v1beta2", "v1beta3", "v1beta4", ""} {
		pinned := slices.ContainsFunc(layers, func(c *Config) bool { return c.API == api })
		if !pinned || api == "" && planes != nil {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(layers), func(c *Config) bool { return c.API != api && c.API != "" })
		planes = append(planes, &Plane{Layers: own, Kind: k, Partial: partial, PatchesDirectory: patchesDirectory})
	}
	return planes
}

// followable reports whether merging the patch's Configs does what the patch does.
func (p *KindPatch) followable() bool {
	if tree.HasPlaceholder(p.APIVersion) || p.JSON && (p.Operations == nil || len(p.Configs) < len(p.Operations)) {
		return false
	}
	return !slices.ContainsFunc(p.Operations, func(o Operation) bool { return len(o.Keys) > 2 && o.Keys[1] == "extraVolumes" })
}

// Get returns a field of the ClusterConfiguration, or the placeholder that hides it.
func (p *Plane) Get(keys ...string) *tree.Node {
	for _, layer := range slices.Backward(p.Layers) {
		node := layer.Cluster
		for _, key := range keys {
			if node.Unset() || node.Placeholder() {
				break
			}
			node = node.Get(key)
		}
		if node.Type() == tree.Null {
			return nil
		}
		if node != nil {
			return node
		}
	}
	return nil
}

// Subnets returns the pod and service subnets, as for a Config.
func (p *Plane) Subnets() (pods, services string) {
	pods, services = p.Layers[0].PodSubnet, p.Layers[0].ServiceSubnet
	if field := p.Get("networking", "podSubnet"); field != nil {
		pods = field.Text()
	}
	if field := p.Get("networking", "serviceSubnet"); field != nil {
		services = field.Text()
	}
	return pods, services
}

// Given is a flag as the last layer to name it gives it.
type Given struct {
	ExtraArgs *ExtraArgs
	Args      []*args.Arg // its occurrences there; none if the flag is not given
}

// Last returns the last occurrence, or nil.
func (g Given) Last() *args.Arg {
	if len(g.Args) == 0 {
		return nil
	}
	return g.Args[len(g.Args)-1]
}

// Flag returns what a component is given for a flag, by its canonical name.
func (p *Plane) Flag(component k8s.Component, name string) Given {
	for _, layer := range slices.Backward(p.Layers) {
		for _, site := range layer.ExtraArgs {
			if site.Component != component {
				continue
			}
			given, deleted := Given{ExtraArgs: site}, site.Node.Unset()
			for _, arg := range site.Args {
				switch {
				case arg.Flag != name:
				case arg.ValueNode.Unset():
					deleted = true
				default:
					given.Args = append(given.Args, arg)
				}
			}
			if given.Args != nil || deleted {
				return given
			}
		}
	}
	return Given{}
}
