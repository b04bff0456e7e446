package overlay

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
)

// addition is what a Flux Kustomization or an Argo CD Application adds to the kustomization in its path. Both append to
// its patches and components (kustomize/kustomize_generator.go in fluxcd/pkg, util/kustomize/kustomize.go in Argo CD).
type addition struct {
	Patches    []types.Patch `yaml:"patches"`
	Components []string      `yaml:"components"`

	owner     string // such as "Flux Kustomization prod"
	in        *source
	guessed   bool // its path has a variable, so it may not apply to this directory
	generates bool // the owner makes a kustomization if the directory has none
}

// GitOpsOverlays returns an overlay for each Flux or Argo CD object that may patch Cluster API objects in a directory
// of its own repository. It takes such objects as they are written, and as the top-level overlays patch them. It does
// not read the files that skip accepts.
func (r *Repo) GitOpsOverlays(tops []*Overlay, skip func(path string) bool) []*Overlay {
	found := &gitOpsSearch{repo: r, seen: map[string]bool{}}
	hasObjects := map[string]bool{}
	r.walk(func(m mount, name string) {
		file := filepath.Join(m.dir, name)
		if !isYAML(name) || skip(file) || !r.isFile(file) {
			return
		}
		// Most files are of no interest, so they are not kept.
		text := readSource(m.fsys, name, file)
		if hasObjects[file] = locate.MentionsGitOps(text.data); hasObjects[file] && addsSomething.Match(text.data) {
			for _, document := range text.documents() {
				found.add(document, text)
			}
		}
	})
	patched := slices.DeleteFunc(slices.Clone(tops), func(o *Overlay) bool {
		return !o.Patches() || !slices.ContainsFunc(slices.Collect(maps.Keys(o.Files)), func(file string) bool { return hasObjects[file] }) ||
			!o.Contains(clusterAPITarget.Match)
	})
	for _, b := range BuildAll(patched) {
		for _, resource := range b.Resources {
			if locate.MentionsGitOps(resource.JSON) {
				found.add(resource.Node(), b.top.source)
			}
		}
	}
	return found.overlays
}

var addsSomething = regexp.MustCompile(`patches|components`)

func isYAML(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }

// isFile reports whether a path is a regular file, and not a link.
func (r *Repo) isFile(path string) bool {
	mode, err := r.mode(path)
	return err == nil && mode.IsRegular()
}

type gitOpsSearch struct {
	repo     *Repo
	overlays []*Overlay
	seen     map[string]bool // a directory with what is added to it
}

func (g *gitOpsSearch) add(document *yaml.Node, in *source) {
	for _, object := range locate.Unwrap(tree.New(document).Root()) {
		group, _, _ := strings.Cut(object.Get("apiVersion").Text(), "/")
		kind, spec := object.Get("kind").Text(), object.Get("spec")
		name := kind + " " + object.Get("metadata", "name").Text()
		switch {
		case group == locate.FluxGroup && (spec.Get("path") != nil || spec.Get("sourceRef") != nil): // and so is no patch of one
			g.addPath(spec.Get("path").Text(), spec, addition{owner: "Flux " + name, in: in, generates: true})
		case group == locate.ArgoGroup && (kind == "Application" || kind == "ApplicationSet"):
			for _, source := range locate.GitOpsSources(kind, spec) {
				g.addPath(source.Get("path").Text(), source.Get("kustomize"), addition{owner: "Argo CD " + name, in: in})
			}
		}
	}
}

var variable = regexp.MustCompile(`\$\{[^}]*\}|\{\{.*?\}\}`)

func (g *gitOpsSearch) addPath(written string, settings *tree.Node, added addition) {
	if settings.Type() != tree.Map || settings.Raw().Decode(&added) != nil {
		return
	}
	for _, old := range slices.Concat(settings.Get("patchesStrategicMerge").Items(), settings.Get("patchesJson6902").Items()) { // Flux's v1beta2
		var patch types.Patch
		if old.Get("target") != nil && old.Get("target").Raw().Decode(&patch.Target) == nil {
			old = old.Get("patch")
		}
		text, _ := yaml.Marshal(old.Raw()) // a parsed node always prints
		patch.Patch = string(text)
		added.Patches = append(added.Patches, patch)
	}
	if !added.mayPatchClusterAPI() {
		return
	}
	added.guessed = variable.MatchString(written)
	for _, dir := range g.repo.directories(added.in.path, written) {
		key, _ := json.Marshal(struct {
			Dir, Owner string
			addition
		}{dir, added.owner, added})
		if g.seen[string(key)] {
			continue
		}
		if o := g.repo.overlay(dir, &added); o != nil {
			g.seen[string(key)], g.overlays = true, append(g.overlays, o)
		}
	}
}

// directories returns those that a path may mean, from the top of the repository that has the file. A path with a
// variable may mean any directory with a kustomization that it matches.
func (r *Repo) directories(file, written string) []string {
	_, name := r.mounted(file)
	top := strings.TrimSuffix(file, filepath.FromSlash(name))
	if !variable.MatchString(written) {
		if dir, isDir, err := r.resolve(filepath.Join(top, written)); err == nil && isDir {
			return []string{dir}
		}
		return nil
	}
	pattern := variable.ReplaceAllString(path.Clean(written), "*")
	return slices.DeleteFunc(r.kustomizationDirs(), func(dir string) bool {
		relative, _ := filepath.Rel(top, dir)
		matches, _ := path.Match(pattern, filepath.ToSlash(relative))
		return !matches && pattern != "*"
	})
}

const clusterAPIKinds = `(Kubeadm\w+|Machine(Deployment|Pool)|Cluster(Class)?)\b`

var (
	clusterAPIKind   = regexp.MustCompile(`^` + clusterAPIKinds)
	clusterAPITarget = regexp.MustCompile(`\bkind["']?: *["']?` + clusterAPIKinds)
)

func (a *addition) mayPatchClusterAPI() bool {
	return len(a.Components) > 0 || slices.ContainsFunc(a.Patches, func(patch types.Patch) bool {
		if patch.Target == nil {
			return patch.Path != "" || clusterAPITarget.MatchString(patch.Patch)
		}
		kind := patch.Target.Kind // a regular expression
		return kind == "" || regexp.QuoteMeta(kind) != kind || clusterAPIKind.MatchString(kind)
	})
}

// generated returns the kustomization that Flux makes for a directory without one. It lists the manifests under it, and
// the nearest directories that have a kustomization.
func (r *Repo) generated(dir string) *source {
	fsys, top := r.mounted(dir)
	spec := types.Kustomization{}
	_ = fs.WalkDir(fsys, top, func(name string, entry fs.DirEntry, _ error) error { // what cannot be listed is passed over
		relative, _ := filepath.Rel(top, name)
		switch file := filepath.Join(dir, relative); {
		case entry == nil || name == top:
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() && r.kustomizationFiles(file) != nil:
			spec.Resources = append(spec.Resources, local(relative))
			return fs.SkipDir
		case isYAML(name) && r.isFile(file) && bytes.Contains(r.file(file).data, []byte("metadata:")):
			spec.Resources = append(spec.Resources, local(relative))
		}
		return nil
	})
	data, _ := yaml.Marshal(spec) // a list of strings always prints
	return &source{data: data}
}
