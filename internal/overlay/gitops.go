package overlay

import (
	"bytes"
	"io/fs"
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
	generates bool // the owner makes a kustomization if the directory has none
}

// GitOpsOverlays returns an overlay for each Flux Kustomization and Argo CD Application that may patch Cluster API
// objects in a directory of its own repository. It does not read the files that skip accepts.
func (r *Repo) GitOpsOverlays(skip func(path string) bool) []*Overlay {
	var all []*Overlay
	r.walk(func(m mount, name string) {
		file := filepath.Join(m.dir, name)
		if !isYAML(name) || skip(file) || !r.isFile(file) {
			return
		}
		// Most files are of no interest, so they are not kept.
		if text := readSource(m.fsys, name, file); locate.MayApplyPatches(text.data) {
			for _, document := range text.documents() {
				all = append(all, r.appliedBy(tree.New(document).Root(), text, m.dir)...)
			}
		}
	})
	return all
}

func isYAML(name string) bool { return path.Ext(name) == ".yaml" || path.Ext(name) == ".yml" }

// isFile reports whether a path is a regular file, and not a link.
func (r *Repo) isFile(path string) bool {
	mode, err := r.mode(path)
	return err == nil && mode.IsRegular()
}

func (r *Repo) appliedBy(object *tree.Node, in *source, root string) []*Overlay {
	var all []*Overlay
	add := func(product string, dir, settings *tree.Node) {
		added := &addition{owner: product + " " + object.Get("kind").Text() + " " + object.Get("metadata", "name").Text(), in: in, generates: product == "Flux"}
		resolved, isDir, err := r.resolve(filepath.Join(root, dir.Text()))
		if err == nil && isDir && settings.Type() == tree.Map && settings.Raw().Decode(added) == nil && added.mayPatchClusterAPI() {
			if o := r.overlay(resolved, added); o != nil {
				all = append(all, o)
			}
		}
	}
	group, _, _ := strings.Cut(object.Get("apiVersion").Text(), "/")
	switch spec := object.Get("spec"); group + "/" + object.Get("kind").Text() {
	case locate.FluxGroup + "/Kustomization":
		add("Flux", spec.Get("path"), spec)
	case locate.ArgoGroup + "/Application":
		for _, source := range append(spec.Get("sources").Items(), spec.Get("source")) {
			add("Argo CD", source.Get("path"), source.Get("kustomize"))
		}
	}
	return all
}

var clusterAPIKind = regexp.MustCompile(`Kubeadm|Machine|Cluster`)

func (a *addition) mayPatchClusterAPI() bool {
	return len(a.Components) > 0 || slices.ContainsFunc(a.Patches, func(patch types.Patch) bool {
		if patch.Target == nil {
			return patch.Path != "" || clusterAPIKind.MatchString(patch.Patch)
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
