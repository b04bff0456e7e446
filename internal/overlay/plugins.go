package overlay

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubeadmend/kubeadmend/internal/args"
)

// step is a transformer, as far as tracing needs it: a patch, or a change of names and labels.
type step struct {
	path   string  // of a patch file
	inline *source // or the patch itself
	target *types.Selector

	namespace, prefix, suffix string
	labels                    map[string]string
}

// generator makes or changes a ConfigMap or a Secret.
type generator struct {
	kind string
	types.GeneratorArgs
	in    *source
	files map[string]string // the path for each key
}

// builtinConfig has every field through which a built-in plugin loads a file (the calls of Load in
// api/internal/builtins), and those that tracing needs.
type builtinConfig struct {
	types.Patch
	types.GeneratorArgs `json:"-"`

	Metadata       struct{ Name, Namespace string }
	Paths          []types.PatchStrategicMerge
	Patches        string
	JSONOp         string
	TargetFilePath string
	Replacements   []types.ReplacementField
	Prefix, Suffix string
}

func (l loader) addGenerator(kind string, config types.GeneratorArgs) {
	g := generator{kind: kind, GeneratorArgs: config, in: l.in, files: map[string]string{}}
	for _, entry := range config.FileSources {
		key, name, named := strings.Cut(entry, "=")
		if !named {
			key, name = path.Base(entry), entry
		}
		g.files[key] = l.file(name, Data)
	}
	for _, entry := range config.EnvSources {
		l.file(entry, Data)
	}
	l.generators = append(l.generators, g)
}

func (l loader) addPatches(patches ...types.Patch) {
	for _, patch := range patches {
		l.patches = l.patches || patch.Path != "" || patch.Patch != ""
		if patch.Path != "" {
			l.steps = append(l.steps, step{path: l.file(patch.Path, Patch), target: patch.Target})
		}
		if patch.Patch != "" {
			inline := l.in.inline(patch.Patch)
			l.fail(inline.checkYAML())
			l.steps = append(l.steps, step{inline: inline, target: patch.Target})
		}
	}
}

func (l loader) addMergePatches(entries []types.PatchStrategicMerge) {
	for _, entry := range entries {
		// kustomize takes an entry for a path whenever it fails to read it as a patch.
		if text := string(entry); isInline(l.in.inline(text)) && !remote.MatchString(text) {
			l.addPatches(types.Patch{Patch: text})
		} else {
			l.addPatches(types.Patch{Path: text})
		}
	}
}

func (l loader) addReplacements(replacements []types.ReplacementField) {
	for _, replacement := range replacements {
		if l.patches = true; replacement.Path != "" {
			l.file(replacement.Path, Settings)
		}
	}
}

// plugins checks the entries under generators or transformers, and returns the configs of the built-in plugins as
// inline entries. kubeadmend's own config is left out, and any other plugin is refused.
func (l loader) plugins(entries []string) []string {
	var inline, files []*source
	for _, entry := range entries {
		if text := l.in.inline(entry); isInline(text) {
			inline = append(inline, text)
		} else {
			files = append(files, l.configFiles(entry, l.fileOrDirectory(entry, Settings), new(int))...)
		}
	}
	var checked []string
	for _, text := range slices.Concat(inline, files) { // the order of configureExternalTransformers
		l.in = text
		if l.fail(text.checkYAML()); text.parseErr != nil {
			continue
		}
		configs, err := provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(text.data)
		if err != nil || text.err != nil {
			l.refuse("", "kustomize does not accept the config of a generator or transformer")
		}
		for _, config := range configs {
			if data := l.plugin(config); data != nil {
				checked = append(checked, string(data))
			}
		}
	}
	return checked
}

// configFiles returns the files with plugin configs that an entry leads to.
func (l loader) configFiles(entry string, found use, visited *int) []*source {
	switch *visited++; {
	case found.path == "" || found.dir != nil && found.dir.loading:
		return nil
	case found.dir == nil:
		return []*source{l.repo.file(found.path)}
	}
	// A kustomization could patch a URL into a config, after it has been checked.
	if !found.dir.onlyLists() || *visited > maxDepth {
		l.refuse(entry, "the configs of its generators or transformers are themselves transformed")
		return nil
	}
	var files []*source
	for _, listed := range found.dir.resources {
		files = append(files, l.configFiles(entry, listed, visited)...)
	}
	return files
}

// onlyLists reports whether a kustomization lists resources and does nothing else.
func (k *kustomization) onlyLists() bool {
	return reflect.DeepEqual(k.spec, types.Kustomization{TypeMeta: k.spec.TypeMeta, MetaData: k.spec.MetaData, Resources: k.spec.Resources})
}

// plugin checks one config, and returns it if kustomize is to see it.
func (l loader) plugin(config *resource.Resource) []byte {
	kind := config.GetKind()
	switch version := config.GetApiVersion(); {
	case strings.HasPrefix(version, "kubeadmend.dev/"), kind == "ConfigMap" && runsKubeadmend(config):
		l.mends = true
		return nil
	case version != konfig.BuiltinPluginApiVersion:
		l.refuse(kind, "it runs the plugin "+args.Quote(kind))
		return nil
	case kind == "HelmChartInflationGenerator":
		l.refuse(kind, "it runs Helm")
		return nil
	}
	var fields builtinConfig
	data, err := config.MarshalJSON()
	if err != nil || json.Unmarshal(data, &fields) != nil || json.Unmarshal(data, &fields.GeneratorArgs) != nil {
		l.refuse(kind, "kustomize does not accept the config of a generator or transformer")
		return nil
	}
	switch kind {
	case "ConfigMapGenerator", "SecretGenerator":
		fields.Name, fields.Namespace = fields.Metadata.Name, fields.Metadata.Namespace
		l.addGenerator(strings.TrimSuffix(kind, "Generator"), fields.GeneratorArgs)
	case "NamespaceTransformer":
		l.steps = append(l.steps, step{namespace: fields.Metadata.Namespace})
	default:
		l.steps = append(l.steps, step{prefix: fields.Prefix, suffix: fields.Suffix})
	}
	l.addMergePatches(fields.Paths)
	l.addPatches(fields.Patch, types.Patch{Patch: fields.Patches}, types.Patch{Patch: fields.JSONOp, Target: fields.Target})
	l.addReplacements(fields.Replacements)
	if fields.TargetFilePath != "" {
		l.file(fields.TargetFilePath, Settings)
	}
	return data
}

// runsKubeadmend reports whether a function config in the flat form names kubeadmend's image or program.
func runsKubeadmend(config *resource.Resource) bool {
	return strings.Contains(config.GetAnnotations()["config.kubernetes.io/function"], "kubeadmend")
}
