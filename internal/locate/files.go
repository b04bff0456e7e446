package locate

import (
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/args"
	"github.com/kubeadmend/kubeadmend/internal/k8s"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// KubeadmPatch is one document of a patch file, which kubeadm applies if the file is in patches.directory.
type KubeadmPatch struct {
	File      File
	Component k8s.Component
	// Node is the document of a merge patch, and Operations are those of a JSON patch. Both are nil if the content
	// cannot be read.
	Node       *tree.Node
	Operations []Operation
	// Args are the arguments that the patch gives a static pod. If ReplacesArgs is set, they replace all the others.
	Args         []*args.Arg
	ReplacesArgs bool
}

// patchFileName is target[suffix][+type].extension (cmd/kubeadm/app/util/patches/patches.go).
var patchFileName = regexp.MustCompile(`^(etcd|kube-apiserver|kube-controller-manager|kube-scheduler|kubeletconfiguration)[^+]*(?:\+(strategic|merge|json))?\.(?:yaml|json)$`)

// IsPatchFileName reports whether kubeadm applies a file of this name in its patches directory.
func IsPatchFileName(name string) bool {
	return patchFileName.MatchString(strings.Replace(name, "corednsdeployment", "etcd", 1))
}

// Text returns the decoded content of the file. It returns false if the content is compressed or is not in the spec.
func (f File) Text() (string, bool) {
	content := f.Node.Get("content")
	switch f.Node.Get("encoding").Text() {
	case "":
		return content.Text(), content.Scalar()
	case "base64":
		text, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(content.Text()), ""))
		return string(text), content.Scalar() && err == nil
	}
	return "", false
}

// files reads the documents in the content of a spec's files.
func (l *locator) files(c *Config) {
	for _, file := range c.Bootstrap.Files {
		text, known := file.Text()
		folder, name := path.Split(file.Path)
		target := patchFileName.FindStringSubmatch(name)
		if !c.readsPatchesFrom(folder) && !strings.Contains(folder, "patch") {
			target = nil
		}
		if target == nil && (!known || !strings.Contains(text, "apiVersion") || !MayBeRelevant([]byte(text)) || strings.HasPrefix(text, "#!")) {
			continue
		}
		configs, documents := len(l.Configs), len(l.Documents)
		roots := l.fileDocuments(file, text, target != nil || yamlName(name) && namesConfiguration(text))
		if target != nil {
			l.kubeadmPatch(c, file, roots, target[1], target[2] == "json")
		} else {
			l.embedded(file.Path, roots)
		}
		for _, inner := range l.Configs[configs:] {
			inner.inherit(c)
		}
		for _, document := range l.Documents[documents:] {
			if document.Source, document.FilePath = FileContent, file.Path; !document.OwnVersion.Known() {
				document.Versions = c.Versions
			}
		}
	}
	slices.SortStableFunc(c.KubeadmPatches, func(a, b *KubeadmPatch) int { return strings.Compare(a.File.Path, b.File.Path) })
}

var kindLine = regexp.MustCompile(`(?m)^apiVersion:[ "']*([\w.-]+)/`)

// namesConfiguration reports whether a text, which may not be valid YAML, has the apiVersion of a known document.
func namesConfiguration(text string) bool {
	match := kindLine.FindStringSubmatch(text)
	return match != nil && configurationKinds[match[1]] != nil
}

func (l *locator) fileDocuments(file File, text string, mustParse bool) (roots []*tree.Node) {
	var err error
	if content := file.Node.Get("content"); content.Text() == text {
		roots, err = content.Embedded()
	} else {
		roots, err = content.Decoded(text)
	}
	if err != nil && mustParse && !tree.HasPlaceholder(text) {
		l.Documents = append(l.Documents, &Document{Root: file.Node.Get("content"), Err: err})
	}
	for _, root := range roots {
		if l.inFiles == nil {
			l.inFiles = map[*yaml.Node]bool{}
		}
		l.inFiles[root.Raw()] = true
	}
	return roots
}

// inherit gives a config that was found in a file's content the versions and subnets of the spec that writes the file.
func (c *Config) inherit(spec *Config) {
	if c.Source == Pod {
		return
	}
	if c.Source, c.Partial = FileContent, true; !c.OwnVersion.Known() {
		c.Versions = spec.Versions
	}
	if c.Cluster == nil {
		c.PodSubnet, c.ServiceSubnet = spec.PodSubnet, spec.ServiceSubnet
	}
}

func (c *Config) readsPatchesFrom(folder string) bool {
	return ReadsPatchesFrom(c.Init, folder) || ReadsPatchesFrom(c.Join, folder)
}

// ReadsPatchesFrom reports whether an InitConfiguration or a JoinConfiguration has this patches.directory.
func ReadsPatchesFrom(section *tree.Node, folder string) bool {
	return hasPatchesDirectory(section) && path.Clean(section.Get("patches", "directory").Text()) == path.Clean(folder)
}

func (l *locator) kubeadmPatch(c *Config, file File, roots []*tree.Node, target string, json bool) {
	component := k8s.Component(strings.TrimSuffix(target, "configuration"))
	if roots == nil {
		c.KubeadmPatches = append(c.KubeadmPatches, &KubeadmPatch{File: file, Component: component})
	}
	for _, root := range roots {
		patch := &KubeadmPatch{File: file, Component: component, Node: root}
		documents := []*tree.Node{root}
		if json {
			patch.Node, documents = nil, nil
			for _, item := range root.Items() {
				patch.Operations = append(patch.Operations, readOperation(item))
				documents = append(documents, readOperation(item).asDocument())
			}
		}
		c.KubeadmPatches = append(c.KubeadmPatches, patch)
		if component != k8s.Kubelet {
			patch.readArgs()
			continue
		}
		for _, document := range documents {
			if document != nil {
				l.Documents = append(l.Documents, &Document{
					Root: document, Group: kubeletGroup, API: "v1beta1", Kind: KubeletConfiguration, Patch: true, Partial: true,
				})
			}
		}
	}
}

// readArgs reads the container's whole command from a merge patch, or the words that a JSON patch appends to it.
func (p *KubeadmPatch) readArgs() {
	read := func(container *tree.Node) {
		if list := args.ReadArgv(container, string(p.Component)); list != nil && list.Component == p.Component {
			p.Args, p.ReplacesArgs = append(p.Args, list.Args...), p.ReplacesArgs || container.Get("command") != nil
		}
	}
	for _, container := range p.Node.Get("spec", "containers").Items() {
		if container.Get("name").Text() == string(p.Component) {
			read(container)
		}
	}
	for _, operation := range p.Operations {
		if strings.Join(operation.Keys, "/") == "spec/containers/0/command/-" && strings.Contains(operation.Value.Text(), "=") {
			read(operation.Value.Graft([]string{"args", "-"}))
		}
	}
}
