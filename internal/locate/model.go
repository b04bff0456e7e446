// Package locate finds kubeadm configuration wherever it lives, so that no rule has to walk YAML to find it.
// Locate unwraps each carrier into a Config and matches one table of paths against it.
package locate

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Resource is all that one resource holds, the documents in a ConfigMap's values included.
type Resource struct {
	Configs      []*Config
	KindClusters []*KindCluster
	Problems     []Problem
	// Documents lists everything that a program reads against a schema, in the order of the text.
	Documents []*Document

	inFiles map[*yaml.Node]bool // the documents in the content of a spec's files
}

// InFileContent reports whether a node is part of a document in the content of a spec's files.
func (r *Resource) InFileContent(node *tree.Node) bool {
	for ; node != nil && r.inFiles != nil; node = node.Parent() {
		if r.inFiles[node.Raw()] {
			return true
		}
	}
	return false
}

// Problem is a place that cannot be read as what it must be.
type Problem struct {
	At      *tree.Node
	Code    string
	Message string
	Certain bool // the program that reads it will refuse it
	// PatchAsMap: it is a kind patch that lacks the "|" which would make it a string. kind-patches repairs that.
	PatchAsMap bool
}

// SourceKind is the kind of place where a Config lives.
type SourceKind int

// The carriers.
const (
	KubeadmFile SourceKind = iota + 1 // a document that kubeadm reads
	ClusterAPI                        // one of Cluster API's four kubeadm kinds
	ClassPatch                        // the literal value of a ClusterClass patch; read-only
	Kind                              // a kind merge patch or, read-only, the value of a JSON6902 operation
	FileContent                       // a document in the content of an entry of a spec's files
	Pod                               // a container that runs a component
)

// Role is the kind of node that a Config is for.
type Role int

// The roles.
const (
	AnyRole Role = iota
	ControlPlane
	Worker
)

// Config is one piece of kubeadm configuration.
type Config struct {
	Source SourceKind
	// Object is the document that holds it. Kind and API, such as "v1beta4", are the document's; for a ClassPatch
	// or a JSON6902 operation, its target's. API is "" in a kind patch that is not pinned.
	Object    *tree.Node
	Kind, API string
	// Cluster, Init, Join, Kubelet and KubeProxy are the sections that it has.
	Cluster, Init, Join, Kubelet, KubeProxy *tree.Node
	// Others are the other documents of its kubeadm file, by kind, if no kind occurs twice there. They are read-only copies.
	Others map[string]*tree.Node
	// KubeadmPatches are the entries of a spec's files that are named like kubeadm's patch files, sorted by path.
	KubeadmPatches []*KubeadmPatch
	// Bootstrap is set for ClusterAPI and ClassPatch, and KindPatch for Kind.
	Bootstrap *Bootstrap
	KindPatch *KindPatch
	ExtraArgs []*ExtraArgs

	Role Role
	Versions
	// PodSubnet and ServiceSubnet are comma-separated, from this config, kind's networking or the Cluster; or "".
	PodSubnet, ServiceSubnet string

	// Patch: it will be merged into something else, so null and empty mean deletion.
	Patch bool
	// Partial: it is a Patch, or patches may complete it. Absence proves nothing.
	Partial bool
	// ClassUnseen: it is Partial only because its ClusterClass is not in the input.
	ClassUnseen bool
	// InClass: a ClusterClass refers to this template.
	InClass bool
	// Ignored: a kind patch that reaches no node.
	Ignored bool
	// PatchesDirectory: kubeadm is given a folder of patches, which may change the static pods.
	PatchesDirectory bool
}

// Versions is the Kubernetes version of a Config. Either may be unknown.
type Versions struct {
	// Version is the one to judge by: the user's kubernetesVersion option, else the highest that the manifests give.
	Version k8s.Version
	// OwnVersion is the lowest that the manifests give.
	OwnVersion k8s.Version
}

// include widens the range by the version of one more node or pool.
func (v *Versions) include(other Versions) {
	if other.Version.Compare(v.Version) > 0 {
		v.Version = other.Version
	}
	if !v.OwnVersion.Known() || other.OwnVersion.Known() && other.OwnVersion.Compare(v.OwnVersion) < 0 {
		v.OwnVersion = other.OwnVersion
	}
}

func exactly(text string) Versions {
	version := k8s.ParseVersion(text)
	return Versions{version, version}
}

// ExtraArgs is the arguments of one component in a Config.
type ExtraArgs struct {
	*args.List
	Config *Config
	// Want is the shape that the API version takes; args.None where that is not known, or is kind's business.
	Want args.Shape
	// Shadowed holds the lists under earlier copies of the same key, which readers drop.
	Shadowed []*args.List
	// Ignored: no component gets these arguments. Their Config is Ignored, or they are in a section that a worker does not read.
	Ignored bool
	// Official: they are those of a container whose image is named after its component, so that its tag is the version.
	Official bool
	// Extended: a JSON patch may add items to the list, and fails if it is not there.
	Extended bool
}

// Unique reports whether the API refuses a repeated name.
func (s *ExtraArgs) Unique() bool { return s.Config.Bootstrap != nil && s.Want == args.Pairs }

// HoldsRepeats reports whether a repeated flag reaches the component as one.
func (s *ExtraArgs) HoldsRepeats() bool {
	return s.Shape == args.Argv || s.Shape == args.Pairs && s.Config.Source == KubeadmFile && s.Want != args.Map
}

// FromPath reports whether the list is not written, but is made up from the path of a JSON patch operation.
func (s *ExtraArgs) FromPath() bool { return s.Node.MadeUp() }

// Repeats returns the groups of two or more arguments of one flag. Arguments that stand in different branches of a
// template's condition are no repeats, so there are none in a list whose comments are code.
func (s *ExtraArgs) Repeats() [][]*args.Arg {
	groups := slices.DeleteFunc(s.Groups(), func(group []*args.Arg) bool { return len(group) == 1 })
	if len(groups) > 0 && s.Conditional() {
		return nil
	}
	return groups
}

// Conditional reports whether a template's conditions, written as comments, may select among the arguments.
func (s *ExtraArgs) Conditional() bool { return conditional(s.Node.Parent()) }

// ExtraArgs returns the sites of all configs.
func (r *Resource) ExtraArgs() []*ExtraArgs {
	var sites []*ExtraArgs
	for _, config := range r.Configs {
		sites = append(sites, config.ExtraArgs...)
	}
	return sites
}

// Bootstrap is the part of a Cluster API spec that becomes a node's user data.
type Bootstrap struct {
	Spec     *tree.Node // the KubeadmConfigSpec
	Ignition bool       // format: ignition
	Files    []File
	// Pre and Post are the commands, each a string.
	Pre, Post []*tree.Node
}

// Texts returns the commands, and the content of each file, which is nil for a file that has none.
func (b *Bootstrap) Texts() []*tree.Node {
	texts := slices.Concat(b.Pre, b.Post)
	for _, file := range b.Files {
		texts = append(texts, file.Node.Get("content"))
	}
	return texts
}

// File is an entry of a spec's files.
type File struct {
	Node *tree.Node
	Path string
}
