package locate

import (
	"slices"
	"strings"

	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

func (l *locator) clusterAPI(object *tree.Node, version string, kind ClusterAPIKind) {
	id := identify(object)
	user := l.index.user(id, l.source)
	c := &Config{
		Source: ClusterAPI, Object: object, Kind: kind.Kind, API: version, Role: kind.Role,
		Versions: user.Versions,
		Patch:    l.index.isPatch(l.source) || looksLikePatch(object) && !FromKustomize(object),
		Partial:  user.patched || looksLikePatch(object) || l.index.completed(id),
	}
	// A control plane's template is only ever used by a ClusterClass, whose patches we may not have been shown.
	if kind.Kind == KubeadmControlPlaneTemplate && len(user.classes) == 0 && !c.Partial && !c.Patch {
		c.Partial, c.ClassUnseen = true, true
	}
	if !l.index.isPatch(l.source) || user.sameFile { // an overlay that patches the control plane may patch its base's Cluster too
		c.PodSubnet, c.ServiceSubnet = user.subnets()
	}
	if own := object.Get("spec", "version"); kind.Kind == KubeadmControlPlane && own != nil {
		c.Versions = exactly(own.Text())
	}
	spec := object
	for _, key := range kind.Spec {
		spec = l.expect(spec.Get(key), tree.Map)
	}
	if version != "v1beta2" { // which refuses an empty spec, where older versions require one
		spec.Keep()
	}
	l.bootstrap(c, spec)
}

// looksLikePatch reports whether an object cannot be a whole one.
func looksLikePatch(object *tree.Node) bool {
	spec := object.Get("spec")
	return object.Get("$patch") != nil || spec.Get("$patch") != nil ||
		object.Get("kind").Text() == KubeadmControlPlane && spec.Get("version") == nil && spec.Get("machineTemplate") == nil
}

func (l *locator) bootstrap(c *Config, spec *tree.Node) {
	c.Cluster = l.expect(spec.Get(clusterSection), tree.Map)
	c.Init = l.expect(spec.Get(initSection), tree.Map)
	c.Join = l.expect(spec.Get(joinSection), tree.Map)
	c.Bootstrap = &Bootstrap{
		Spec: spec, Ignition: spec.Get("format").Text() == "ignition",
		Pre:  l.items(spec.Get("preKubeadmCommands"), tree.String),
		Post: l.items(spec.Get("postKubeadmCommands"), tree.String),
	}
	for _, file := range l.items(spec.Get("files"), tree.Map) {
		c.Bootstrap.Files = append(c.Bootstrap.Files, File{file, l.expect(file.Get("path"), tree.String).Text()})
	}
	if c.Kind == KubeadmConfig {
		c.Role = c.roleBySections()
	}
	l.add(c)
}

func (c *Config) roleBySections() Role {
	switch {
	case c.Cluster != nil, c.Init != nil, !c.Join.Get("controlPlane").Unset():
		return ControlPlane
	case c.Join != nil && !c.Patch:
		return Worker
	}
	return AnyRole
}

// clusterClass reads each literal patch value as if it stood in the template that it is for.
func (l *locator) clusterClass(class *tree.Node) {
	user := l.index.user(identify(class), l.source)
	for _, patch := range class.Get("spec", "patches").Items() {
		for _, definition := range patch.Get("definitions").Items() {
			_, version, name := typeOf(definition.Get("selector"))
			kind := LookupKind(name)
			for _, operation := range definition.Get("jsonPatches").Items() {
				keys, value := operationTarget(operation)
				if kind.Spec == nil || value == nil || entersItem(keys) || len(keys) < len(kind.Spec) || !slices.Equal(keys[:len(kind.Spec)], kind.Spec) {
					continue
				}
				c := &Config{Source: ClassPatch, Object: class, Kind: name, API: version, Role: kind.Role, Partial: true, Versions: user.Versions}
				l.bootstrap(c, value.Graft(keys[len(kind.Spec):]))
				if patch.Get("enabledIf") != nil { // the condition may be the very thing that keeps it from a version
					c.Versions = Versions{}
				}
			}
		}
	}
}

// entersItem reports whether a JSON patch path leads into a list item, of which its value is then only a part.
func entersItem(keys []string) bool {
	return len(keys) > 0 && slices.ContainsFunc(keys[:len(keys)-1], func(key string) bool { return strings.Trim(key, "0123456789") == "" })
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// operationTarget returns the keys in the path of a JSON patch operation and, if it writes a literal value, that value.
func operationTarget(operation *tree.Node) (keys []string, value *tree.Node) {
	for _, key := range strings.Split(operation.Get("path").Text(), "/")[1:] {
		keys = append(keys, pointerEscapes.Replace(key))
	}
	if op := operation.Get("op").Text(); op == "add" || op == "replace" {
		value = operation.Get("value")
	}
	return keys, value
}
