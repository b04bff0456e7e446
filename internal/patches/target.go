package patches

import (
	"cmp"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// target selects resources. kustomize takes each field for a regular expression, and an empty one for any value.
type target struct {
	Group     string `json:"group"`
	Version   string `json:"version"`
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

// targetOf leaves the version to a test, since a target that no longer matches is skipped in silence. Only the core
// group, which has no name to give, is told by its version.
func targetOf(id yaml.ResourceIdentifier) target {
	t := target{Kind: regexp.QuoteMeta(id.Kind), Name: regexp.QuoteMeta(id.Name), Namespace: regexp.QuoteMeta(id.Namespace)}
	if group, _, grouped := strings.Cut(id.APIVersion, "/"); grouped {
		t.Group = group // a Cluster API group: its dots could match only a group that the test of the apiVersion then refuses
	} else {
		t.Version = regexp.QuoteMeta(id.APIVersion)
	}
	return t
}

// anywhere returns the target without its namespace.
func (t target) anywhere() target {
	t.Namespace = ""
	return t
}

// pinned returns the target with its namespace. kustomize counts a resource that has none to "default".
func (t target) pinned() target {
	t.Namespace = cmp.Or(t.Namespace, "default")
	return t
}

func (t target) node() *yaml.Node {
	node := tree.NewMap()
	for _, field := range [][2]string{{"group", t.Group}, {"version", t.Version}, {"kind", t.Kind}, {"name", t.Name}, {"namespace", t.Namespace}} {
		if field[1] != "" {
			node.Content = append(node.Content, word(field[0]), word(field[1]))
		}
	}
	return node
}
