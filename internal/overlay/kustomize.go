package overlay

import (
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/parallel"
)

const (
	// maxCopiedBytes bounds the copy operations of one JSON patch, each of which can double a resource.
	maxCopiedBytes = 8 << 20
	// parallelFrom is the number of builds that repays parsing the built-in schema, which they may not need.
	parallelFrom = 16
)

// globals guards the process-wide state of kustomize: the OpenAPI schema, and the streams that it prints to.
var globals sync.Mutex

func init() { jsonpatch.AccumulatedCopySizeLimit = maxCopiedBytes }

// runKustomize completes the builds that have no error yet.
func runKustomize(builds []*Build) {
	var plain, ownSchema []*Build
	prints := false
	for _, b := range builds {
		switch {
		case b.Err != nil:
			continue
		case slices.ContainsFunc(b.kustomizations, func(k *kustomization) bool { return len(k.spec.OpenAPI) > 0 }):
			ownSchema = append(ownSchema, b)
		default:
			plain = append(plain, b)
		}
		prints = prints || slices.ContainsFunc(b.kustomizations, (*kustomization).prints)
	}
	globals.Lock()
	defer globals.Unlock()
	if prints {
		defer silence()()
	}
	if len(plain) >= parallelFrom {
		// kyaml/openapi/openapi.go parses the schema on first use, into maps that other builds read without a lock.
		openapi.SchemaForResourceType(yaml.TypeMeta{})
		parallel.For(len(plain), func(i int) { plain[i].run() })
	} else {
		for _, b := range plain {
			b.run()
		}
	}
	for _, b := range ownSchema {
		openapi.ResetOpenAPI()
		b.run()
		openapi.ResetOpenAPI()
	}
}

// silence discards what kustomize prints, until the result is called. api/internal/target/kusttarget.go writes its
// warnings straight to os.Stderr, where they would spoil a JSON report.
func silence() (restore func()) {
	stderr, logged := os.Stderr, log.Writer()
	os.Stderr = nil // writing to a nil *os.File fails, and does nothing else
	log.SetOutput(io.Discard)
	return func() {
		os.Stderr = stderr
		log.SetOutput(logged)
	}
}

func (b *Build) run() {
	defer func() {
		if recover() != nil { // as on an invalid schema
			b.Resources, b.Err = nil, b.failure("kustomize crashes on it")
		}
	}()
	options := krusty.MakeDefaultOptions() // no plugins, no Helm, no sorting
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(newBuildFS(b.Overlay), b.Dir)
	if err != nil {
		b.Err = b.failure(explain(err))
		b.Err.Fails = true
		return
	}
	for _, resource := range built.Resources() {
		data, err := resource.MarshalJSON()
		if err != nil {
			b.Resources, b.Err = nil, b.failure(explain(err))
			return
		}
		b.Resources = append(b.Resources, &Resource{
			Kind: resource.GetKind(), Name: resource.GetName(), Namespace: resource.GetNamespace(), JSON: data, build: b,
		})
	}
}

// buildFS shows kustomize the files of one overlay that were checked, and nothing else. A build calls only the two
// methods below; the others work on an empty file system in memory.
type buildFS struct {
	filesys.FileSystem
	overlay        *Overlay
	kustomizations map[string]*kustomization // by directory
}

func newBuildFS(o *Overlay) buildFS {
	f := buildFS{filesys.MakeFsInMemory(), o, map[string]*kustomization{}}
	for _, k := range o.kustomizations {
		f.kustomizations[k.dir] = k
	}
	return f
}

func (f buildFS) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	resolved, isDir, err := f.overlay.repo.resolve(path)
	if err != nil || isDir {
		return filesys.ConfirmedDir(resolved), "", err
	}
	return filesys.ConfirmedDir(filepath.Dir(resolved)), filepath.Base(resolved), nil
}

func (f buildFS) ReadFile(path string) ([]byte, error) {
	if k := f.kustomizations[filepath.Dir(path)]; k != nil && slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path)) {
		if filepath.Base(path) != konfig.DefaultKustomizationFileName() { // whatever its name is, or if it has no file
			return nil, fs.ErrNotExist
		}
		return k.checked()
	}
	resolved, _, err := f.overlay.repo.resolve(path)
	if err != nil {
		return nil, err
	}
	if f.overlay.Files[resolved] == 0 {
		return nil, fs.ErrNotExist
	}
	return f.overlay.repo.file(resolved).data, nil
}
