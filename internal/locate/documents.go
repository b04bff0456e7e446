package locate

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// Document is a document that a program reads against a schema, or a patch of one.
type Document struct {
	// Root is the document. For an operation of a JSON patch, it is a made-up document with the value at its path.
	// It is the string that contains the document if Err is set.
	Root *tree.Node
	// Group, API and Kind are as written, so they may be misspelt or "". For a patch they are its target's, and API is
	// "" in a kind patch that applies to every version.
	Group, API, Kind string
	// Source is 0 for a document that is neither kubeadm's nor one of Cluster API's kubeadm kinds, and stands alone.
	Source SourceKind
	// Config is set if the document is one, and then tells more, such as the kind nodes that it reaches.
	Config *Config
	// FilePath is the path on the node, for a document in the content of a spec's files.
	FilePath string
	Versions
	// Patch and Partial are as for a Config.
	Patch, Partial bool
	// Err is why the content of a file, which names a known kind, is not YAML.
	Err error
}

// configurationKinds lists the documents that configure a cluster or a node, by API group.
var configurationKinds = map[string][]string{
	Group:                         {ClusterConfiguration, InitConfiguration, JoinConfiguration, "ResetConfiguration", "UpgradeConfiguration"},
	kubeletGroup:                  {KubeletConfiguration, "CredentialProviderConfig"},
	proxyGroup:                    {KubeProxyConfiguration},
	kindGroup:                     {}, // its Cluster has many namesakes
	coreGroup:                     {"ClusterClass"},
	bootstrapGroup:                {KubeadmConfig, KubeadmConfigTemplate},
	planeGroup:                    {KubeadmControlPlane, KubeadmControlPlaneTemplate},
	"kubescheduler.config.k8s.io": {"KubeSchedulerConfiguration"},
	"audit.k8s.io":                {},
	"apiserver.k8s.io":            {},
	"apiserver.config.k8s.io": {
		"AdmissionConfiguration", "AuthenticationConfiguration", "AuthorizationConfiguration", "EncryptionConfiguration",
	},
	"pod-security.admission.config.k8s.io": {"PodSecurityConfiguration"},
}

// isConfiguration reports whether a document's type is a known one, or may be a misspelling of one.
func isConfiguration(document *tree.Node) bool {
	const maxTypos = 2
	group, _, _ := strings.Cut(inAnyCase(document, "apiVersion").Text(), "/")
	kind := inAnyCase(document, "kind").Text()
	if _, known := configurationKinds[group]; known || group == "" && kind == "Cluster" {
		return true
	}
	for known, kinds := range configurationKinds {
		if slices.ContainsFunc(kinds, func(k string) bool { return strings.EqualFold(k, kind) }) {
			return true
		}
		if max(len(known)-len(group), len(group)-len(known)) <= maxTypos && levenshtein.ComputeDistance(known, group) <= maxTypos {
			return true
		}
	}
	return false
}

// inAnyCase returns the value of a key, or else that of a key which differs from it only in case.
func inAnyCase(holder *tree.Node, key string) *tree.Node {
	if exact := holder.Get(key); exact != nil {
		return exact
	}
	for _, entry := range holder.Entries() {
		if strings.EqualFold(entry.Name(), key) {
			return entry
		}
	}
	return nil
}

// list adds a config's document to the resource.
func (l *locator) list(c *Config, root *tree.Node, group string) *Document {
	document := &Document{
		Root: root, Group: group, API: c.API, Kind: c.Kind, Source: c.Source, Config: c,
		Versions: l.index.judge(c.Versions), Patch: c.Patch, Partial: c.Partial || c.Patch,
	}
	l.Documents = append(l.Documents, document)
	return document
}

// listOther adds a document that is no Config.
func (l *locator) listOther(root *tree.Node) *Document {
	group, version, kind := typeOf(root)
	patch := l.index.isPatch(l.source)
	l.Documents = append(l.Documents, &Document{
		Root: root, Group: group, API: version, Kind: kind, Versions: l.index.judge(Versions{}), Patch: patch, Partial: patch || l.source.Partial,
	})
	return l.Documents[len(l.Documents)-1]
}
