package plan

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"

	"github.com/kubeadmend/kubeadmend/internal/effective/clusterclass"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

const clusterKind, classKind = "Cluster", "ClusterClass"

// topology is a Cluster with a topology on one side.
type topology struct {
	cluster *object
	class   *class
	// classChanged is set on the new side if the class, or one of its templates, differs from the old side's.
	classChanged bool
	// rendered is set only if something that the topology depends on has changed.
	rendered *clusterclass.Topology
}

// topologyPair is a Cluster's topology on both sides. Either is nil if there is none.
type topologyPair struct{ before, after *topology }

// class is what a reference to a ClusterClass resolves to.
type class struct {
	object *object // nil if the input has none, or several
	// parts are the candidates for the class, followed by those for its templates.
	parts []*object
}

// resolver finds the classes of one side's Clusters.
type resolver struct {
	*side
	classes map[*object]*class // by their first candidate
}

func (r resolver) topology(cluster *object) *topology {
	spec := cluster.node().Get("spec", "topology")
	if spec.Type() != tree.Map {
		return nil
	}
	name := cmp.Or(spec.Get("classRef", "name").Text(), spec.Get("class").Text())
	namespace := cmp.Or(spec.Get("classRef", "namespace").Text(), spec.Get("classNamespace").Text(), cluster.namespace)
	candidates := r.lookup(cluster, classKind, namespace, name)
	found := only(candidates)
	if found == nil {
		return &topology{cluster: cluster, class: &class{parts: candidates}}
	}
	if r.classes[found] == nil {
		c := &class{object: found, parts: candidates}
		for _, section := range []string{"infrastructure", "controlPlane", "workers"} {
			for _, ref := range templateRefs(found.root.Get("spec", section)) {
				c.parts = append(c.parts, r.lookup(found, ref.Get("kind").Text(), found.namespace, ref.Get("name").Text())...)
			}
		}
		r.classes[found] = c
	}
	return &topology{cluster: cluster, class: r.classes[found]}
}

// templateRefs returns the references to templates in a part of a ClusterClass.
func templateRefs(part *tree.Node) (refs []*tree.Node) {
	if part.Name() == "templateRef" || part.Name() == "ref" {
		return []*tree.Node{part}
	}
	for _, child := range slices.Concat(part.Entries(), part.Items()) {
		refs = append(refs, templateRefs(child)...)
	}
	return refs
}

// render resolves every topology, and renders both sides of those that may have changed.
func (p *planner) render(all []pair) {
	before, after := resolver{p.before, map[*object]*class{}}, resolver{p.after, map[*object]*class{}}
	sameClass, users := map[[2]*class]bool{}, map[*class][]*topology{}
	for _, pair := range all {
		if pair.latest().kind != clusterKind {
			continue
		}
		was, is := before.topology(pair.before), after.topology(pair.after)
		p.topologies[pair] = topologyPair{was, is}
		if was != nil && is != nil {
			key := [2]*class{was.class, is.class}
			if _, known := sameClass[key]; !known {
				sameClass[key] = slices.EqualFunc(was.class.parts, is.class.parts, same)
			}
			if is.classChanged = !sameClass[key]; !is.classChanged && same(pair.before, pair.after) {
				continue
			}
		}
		for _, t := range []*topology{was, is} {
			if t != nil {
				users[t.class] = append(users[t.class], t)
			}
		}
	}
	var batches [][]*topology
	for _, topologies := range users {
		batches = slices.AppendSeq(batches, slices.Chunk(topologies, min(len(topologies)/runtime.GOMAXPROCS(0)+1, stepSize)))
	}
	p.progress.each("rendering topologies", len(batches), func(i int) { renderBatch(batches[i]) })
}

// renderBatch renders topologies that share a class. The references are resolved already, so the catalog gets only what
// they resolved to, and a file name in it only tells the objects apart.
func renderBatch(batch []*topology) {
	catalog, byFile := clusterclass.NewCatalog(), map[string]*topology{}
	for i, part := range batch[0].class.parts {
		catalog.Add(part.root, "part"+strconv.Itoa(i))
	}
	for i, t := range batch {
		file := strconv.Itoa(i)
		byFile[file] = t
		catalog.Add(t.cluster.root, file)
	}
	for _, rendered := range catalog.Topologies() {
		byFile[rendered.File].rendered = &rendered
	}
}

// classRefusals returns why the webhook refuses a class, whether or not a Cluster uses it: it renders an empty one.
func classRefusals(o *object) []clusterclass.Error {
	text := yamledit.String
	cluster := tree.NewMap(text("apiVersion"), text(apiGroup+"/v1beta1"), text("kind"), text(clusterKind),
		text("spec"), tree.NewMap(text("topology"), tree.NewMap(text("class"), text(o.name))))
	t := &topology{cluster: &object{root: tree.New(cluster).Root()}, class: &class{parts: []*object{o}}}
	renderBatch([]*topology{t})
	return t.rendered.ClassRefusals
}
