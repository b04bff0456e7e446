package overlay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/args"
)

// maxDepth is how deep kustomizations may nest.
const maxDepth = 100

// remote matches every path that kustomize would download or clone (api/internal/loader/fileloader.go and
// api/internal/git/repospec.go). A file may be named like user@host, and is then read from disk.
var (
	remote  = regexp.MustCompile(`(?i)^(git::|https?:|[a-z][a-z0-9+.-]*://|github\.com[/:])`)
	scpLike = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9-]*@`)
)

// Role is what a kustomization loads a file for.
type Role int

// The roles.
const (
	Manifest Role = iota + 1 // listed under resources
	Patch                    // a merge patch or a JSON patch
	Settings                 // a kustomization, a plugin's config, a schema or replacements
	Data                     // the input of a generator
)

// kustomization is one kustomization file, with everything that it names resolved and checked.
type kustomization struct {
	dir    string
	source *source
	added  *addition           // by Flux or Argo CD, or nil
	spec   types.Kustomization // as kustomize gets to see it
	err    *Error              // the first reason why it cannot be built; those that it uses have their own

	uses       []use // all of them
	resources  []use
	components []use
	generators []generator
	steps      []step // its transformers, in the order in which they run
	mends      bool   // it lists kubeadmend as a transformer
	patches    bool   // it has a patch or a replacement
	loading    bool
}

// use is a file or another kustomization that a kustomization loads.
type use struct {
	path string
	role Role
	dir  *kustomization // set for a directory
}

func (k *kustomization) isComponent() bool { return k.spec.Kind == types.ComponentKind }

// loader resolves the entries of one text: a kustomization, or the config of a plugin that it lists.
type loader struct {
	*kustomization
	repo  *Repo
	in    *source
	depth int
}

// load returns the kustomization in a directory, or nil. The caller holds the mutex.
func (r *Repo) load(dir string, depth int) *kustomization {
	if k, known := r.kustomizations[dir]; known {
		return k
	}
	return r.read(dir, depth, nil)
}

// read loads the kustomization in a directory anew, with an addition if one is given.
func (r *Repo) read(dir string, depth int, added *addition) *kustomization {
	k := &kustomization{dir: dir, added: added, loading: true}
	files := r.kustomizationFiles(dir)
	switch {
	case files != nil:
		k.source, k.uses = r.file(files[0]), []use{{path: files[0], role: Settings}}
	case added != nil && added.generates:
		k.source = r.generated(dir)
		k.source.outer = added.in
	default:
		return nil
	}
	if r.kustomizations == nil {
		r.kustomizations = map[string]*kustomization{}
	}
	if added == nil {
		r.kustomizations[dir] = k
	} else {
		k.uses = append(k.uses, use{path: added.in.path, role: Settings})
	}
	l := loader{k, r, k.source, depth}
	if len(files) > 1 {
		l.refuse("", "one directory has several kustomization files")
	}
	l.parse()
	k.loading = false
	return k
}

func (r *Repo) kustomizationFiles(dir string) []string {
	var files []string
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if path, isDir, err := r.resolve(filepath.Join(dir, name)); err == nil && !isDir {
			files = append(files, path)
		}
	}
	return files
}

func (l loader) parse() {
	l.fail(l.source.checkYAML())
	if l.source.parseErr != nil || l.source.err != nil || l.spec.Unmarshal(l.source.data) != nil {
		l.refuse("", "kustomize does not accept the kustomization file")
		l.guessUses()
		return
	}
	spec := &l.spec
	spec.FixKustomization()
	added := cmp.Or(l.added, &addition{})
	spec.Components = append(spec.Components, added.Components...)
	for i, entry := range spec.Resources {
		l.resources = append(l.resources, l.fileOrDirectory(entry, Manifest))
		spec.Resources[i] = local(entry)
	}
	for i, entry := range spec.Components {
		l.components = append(l.components, l.fileOrDirectory(entry, Manifest))
		spec.Components[i] = local(entry)
	}
	for _, entry := range slices.Concat(spec.Crds, spec.Configurations) {
		l.file(entry, Settings)
	}
	if entry, ok := spec.OpenAPI["path"]; ok {
		l.file(entry, Settings)
	}
	if len(spec.HelmCharts) > 0 {
		l.refuse("helmCharts", "it runs Helm")
	}
	for _, config := range spec.ConfigMapGenerator {
		l.addGenerator("ConfigMap", config.GeneratorArgs)
	}
	for _, config := range spec.SecretGenerator {
		l.addGenerator("Secret", config.GeneratorArgs)
	}
	// The order is that of configureBuiltinTransformers in api/internal/target/kusttarget_configplugin.go.
	l.addMergePatches(spec.PatchesStrategicMerge) //nolint:staticcheck // Deprecated, but still in use.
	l.addPatches(spec.Patches...)
	loader{l.kustomization, l.repo, added.in, l.depth}.addPatches(added.Patches...)
	spec.Patches = append(spec.Patches, added.Patches...)
	l.steps = append(l.steps, step{namespace: spec.Namespace, prefix: spec.NamePrefix, suffix: spec.NameSuffix, labels: labelsOf(spec)})
	l.addPatches(spec.PatchesJson6902...) //nolint:staticcheck // Deprecated, but still in use.
	l.addReplacements(spec.Replacements)
	spec.Generators, spec.Transformers = l.plugins(spec.Generators), l.plugins(spec.Transformers)
	// Validators change nothing, and tracing relies on the order in which the resources were listed.
	spec.Validators, spec.SortOptions = nil, nil
	spec.MetaData = &types.ObjectMeta{} // kustomize refuses a file with nothing else left
}

// local spells a path so that kustomize cannot take it for a Git URL, which it tries when a file fails to load.
func local(entry string) string {
	if filepath.IsAbs(entry) {
		return entry
	}
	return "./" + entry
}

// guessUses takes each word that names a file for a use, so that a broken kustomization still protects its base.
func (l loader) guessUses() {
	for word := range strings.FieldsFuncSeq(string(l.source.data), func(r rune) bool { return strings.ContainsRune(" \t\r\n,[]{}\"'=", r) }) {
		if strings.Trim(word, "./") != "" || word == ".." {
			l.fileOrDirectory(word, Manifest)
		}
	}
}

func (l loader) fail(err *Error) {
	if l.err == nil {
		l.err = err
	}
}

// refuse records why the kustomization cannot be built, at the entry with this text.
func (l loader) refuse(entry, reason string) {
	if l.err == nil {
		l.err = &Error{Position: l.in.position(l.in.find(entry), -1), Reason: reason}
	}
}

// resolve returns the path of an entry, or "" after refusing it.
func (l loader) resolve(entry string) (path string, isDir bool) {
	if path = entry; !filepath.IsAbs(entry) {
		path = filepath.Join(l.dir, entry)
	}
	path, isDir, err := l.repo.resolve(path)
	switch {
	case remote.MatchString(entry), scpLike.MatchString(entry) && (err != nil || isDir):
		l.refuse(entry, "it loads a remote file or repository, which needs the network")
	case err != nil:
		l.refuse(entry, fmt.Sprintf("%s %v", args.Quote(entry), err))
	default:
		return path, isDir
	}
	return "", false
}

// file records the use of a file, and returns its path, or "".
func (l loader) file(entry string, role Role) string {
	path, isDir := l.resolve(entry)
	if isDir {
		l.refuse(entry, args.Quote(entry)+" is a directory")
	}
	if path == "" || isDir {
		return ""
	}
	l.uses = append(l.uses, use{path: path, role: role})
	return path
}

// fileOrDirectory records the use of a file or a kustomization. The result has no path if the entry is refused.
func (l loader) fileOrDirectory(entry string, role Role) use {
	path, isDir := l.resolve(entry)
	found := use{path: path, role: role}
	switch {
	case path == "":
		return use{}
	case isDir && l.depth >= maxDepth:
		l.refuse(entry, fmt.Sprintf("kustomizations nest deeper than the limit of %d levels", maxDepth))
		return use{}
	case isDir:
		if found.dir = l.repo.load(path, l.depth+1); found.dir == nil {
			l.refuse(entry, args.Quote(entry)+" has no kustomization file")
			return use{}
		}
		if found.dir.loading && l.err == nil {
			l.refuse(entry, "the kustomizations form a cycle: "+args.Quote(entry)+" leads back to this one")
			l.err.Cycle = true
		}
	}
	l.uses = append(l.uses, found)
	return found
}

// checked returns the kustomization file as kustomize gets to see it. It is printed from what was checked, so that
// kustomize cannot read anything else into it.
func (k *kustomization) checked() ([]byte, error) { return json.Marshal(k.spec) }

// prints reports whether kustomize would print a warning about a deprecated field.
func (k *kustomization) prints() bool { return len(*k.spec.CheckDeprecatedFields()) > 0 }

func labelsOf(spec *types.Kustomization) map[string]string {
	labels := map[string]string{}
	for _, label := range append(slices.Clip(spec.Labels), types.Label{Pairs: spec.CommonLabels}) { //nolint:staticcheck // Deprecated, but still in use.
		for name, value := range label.Pairs {
			labels[name] = value
		}
	}
	return labels
}

// isInline reports whether an entry that may be a path or a document is a document.
func isInline(entry *source) bool {
	documents := entry.documents()
	return strings.Contains(strings.TrimSpace(string(entry.data)), "\n") || len(documents) > 0 && documents[0].Kind == yaml.MappingNode
}
