package plan

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/kubeadmend/kubeadmend/internal/input"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/overlay"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlscan"
)

// apiGroup ends the API group of every Cluster API kind, those of providers included.
const apiGroup = "cluster.x-k8s.io"

// source is what gives objects on one side: a file, an overlay or a Helm chart.
type source struct {
	kind         string // "Kustomization", "Chart", or "" for a file
	key          string // the same on both sides
	name         string // as it is shown
	file         string // the key of the file itself, or of a kustomization's own file
	selected     bool   // it has a file under the paths that the user asked about
	named        bool   // the user named it; such a file must parse, and such a base is planned
	relevant     bool   // one of its files mentions Cluster API
	patch        bool   // it is a Component or a JSON patch, which a Flux or Argo CD object may name
	mayNamePatch bool   // it has Flux or Argo CD objects, and such a patch changed
	// digest covers the paths and contents of all its files, and ownContent the contents of those in its own directory.
	digest, ownContent [sha256.Size]byte

	data     []byte
	overlay  *overlay.Overlay
	showPath func(string) string
	loads    map[string]overlay.Role // the overlay's files, by key
	base     bool                    // another kustomization uses this one
	list     bool                    // it only lists many resources, which are sources of their own, so it is not built
	unlisted bool                    // it is not applied on this side, because no kustomization lists it; see markUnlisted

	other    *source // the same source on the other side
	obstacle string  // the problem that keeps its objects from being known on the other side
	problem  string  // why its objects are not known, as the end of a sentence
	objects  []*object
}

func (s *source) changed() bool { return s.other == nil || s.other.digest != s.digest }

// applied reports whether the source's objects are taken to reach the management cluster as they are.
func (s *source) applied() bool { return !s.base && !s.unlisted }

// needsBuild reports whether an overlay's objects are needed.
func (s *source) needsBuild() bool {
	if s.list || s.base && (s.other == nil || s.other.base) && !s.plannedAsBase() {
		return false
	}
	if s.relevant || s.mayNamePatch || s.other == nil {
		return s.relevant || s.mayNamePatch || s.selected
	}
	return (s.changed() || s.base != s.other.base) && (s.selected || s.other.selected)
}

// object is a Cluster API object, or one of Flux or Argo CD that applies manifests.
type object struct {
	root                  *tree.Node
	kind, namespace, name string
	source                *source
	line                  int  // in a file
	unlisted              bool // like its source's, for this object alone
}

// loader parses each document once, so an object that did not change is the same node on both sides.
type loader struct {
	parsed   sync.Map // the text of a document to its []*tree.Node
	progress Progress
}

// load finds the objects of the sources of both sides.
func load(before, after []*source, progress Progress) error {
	byKey := map[[2]string]*source{}
	for _, s := range before {
		byKey[[2]string{s.kind, s.key}] = s
	}
	for _, s := range after {
		if s.other = byKey[[2]string{s.kind, s.key}]; s.other != nil {
			s.other.other = s
		}
	}
	if all := slices.Concat(before, after); slices.ContainsFunc(all, func(s *source) bool { return s.patch && s.changed() }) {
		for _, s := range all {
			s.mayNamePatch = locate.MentionsGitOps(s.data) || s.overlay != nil && s.overlay.Contains(locate.MentionsGitOps)
		}
	}
	l := loader{progress: progress}
	for _, sources := range [][]*source{before, after} {
		if err := l.parseFiles(sources); err != nil {
			return err
		}
	}
	l.build(before, (*source).needsBuild)
	l.build(after, func(s *source) bool { return s.changed() && s.needsBuild() })
	for _, s := range after {
		if s.overlay != nil && !s.changed() {
			s.problem = s.other.problem
			for _, o := range s.other.objects {
				s.add(o.root, 0)
			}
		}
	}
	return nil
}

func (s *source) add(root *tree.Node, firstLine int) {
	o := &object{
		root: root, source: s, kind: root.Get("kind").Text(),
		namespace: root.Get("metadata", "namespace").Text(), name: root.Get("metadata", "name").Text(),
	}
	if firstLine > 0 {
		o.line = firstLine + root.Raw().Line - 1
	}
	s.objects = append(s.objects, o)
}

// build builds the overlays that are wanted.
func (l *loader) build(sources []*source, wanted func(*source) bool) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(s *source) bool { return s.overlay == nil || s.problem != "" || !wanted(s) })
	overlays := make([]*overlay.Overlay, len(sources))
	for i, s := range sources {
		overlays[i] = s.overlay
	}
	const step = "building overlays"
	for start := 0; start < len(sources); start += stepSize {
		l.progress.report(step, start, len(sources))
		for i, build := range overlay.BuildAll(overlays[start:min(start+stepSize, len(sources))]) {
			l.addBuild(sources[start+i], build)
		}
	}
	l.progress.report(step, len(sources), len(sources))
}

func (l *loader) addBuild(s *source, build *overlay.Build) {
	if build.Err != nil {
		s.problem = build.Err.Describe(s.showPath)
	}
	for _, resource := range build.Resources {
		if !mentionsObjects(resource.JSON) {
			continue
		}
		roots, ok := l.parsed.Load(string(resource.JSON))
		if !ok {
			roots = objectsIn(tree.New(resource.Node()).Root())
			l.parsed.Store(string(resource.JSON), roots)
		}
		for _, root := range roots.([]*tree.Node) {
			s.add(root, 0)
		}
	}
}

// parseFiles parses the documents of all files, on all cores.
func (l *loader) parseFiles(sources []*source) error {
	type document struct {
		source *source
		text   []byte
		line   int
		roots  []*tree.Node
		err    error
	}
	var documents []document
	for _, s := range sources {
		if !s.relevant && !s.named && !s.mayNamePatch && !s.changed() {
			continue
		}
		if yamlscan.HasCode(string(s.data)) {
			s.problem = "it is a template whose comments are code"
			continue
		}
		line, done := 1, 0
		for _, stream := range yamlscan.Streams(s.data, input.MaxDocuments) {
			for _, piece := range yamlscan.Documents(s.data[stream.Start:stream.End]) {
				start, end := stream.Start+piece.Start, stream.Start+piece.End
				line, done = line+bytes.Count(s.data[done:start], []byte("\n")), start
				documents = append(documents, document{source: s, text: s.data[start:end], line: line})
			}
		}
	}
	l.progress.each("parsing documents", len(documents), func(i int) { documents[i].roots, documents[i].err = l.parse(documents[i].text) })
	failed := map[*source]*input.Error{}
	for _, d := range documents {
		if d.err != nil && failed[d.source] == nil {
			failed[d.source] = input.Explain(d.source.name, d.line, d.err)
		}
		for _, root := range d.roots {
			d.source.add(root, d.line)
		}
	}
	var errs []error
	for _, s := range sources {
		if failed[s] == nil {
			continue
		}
		// The cut may be at fault, as with an alias of an anchor in another document.
		roots, err := l.parse(s.data)
		s.objects = nil
		for _, root := range roots {
			s.add(root, 1)
		}
		if err != nil && s.named {
			errs = append(errs, failed[s])
		} else if err != nil {
			s.problem = failed[s].Error()
		}
	}
	return errors.Join(errs...)
}

var errTwoObjects = errors.New(`a document has "kind" twice; separate the objects with "---"`)

func (l *loader) parse(text []byte) ([]*tree.Node, error) {
	if !mentionsObjects(text) && yamlscan.Simple(text) {
		return nil, nil
	}
	if roots, ok := l.parsed.Load(string(text)); ok {
		return roots.([]*tree.Node), nil
	}
	parsed, err := yamledit.Parse(text)
	if err != nil {
		return nil, err
	}
	var roots []*tree.Node
	for _, document := range parsed.Documents {
		root := tree.New(document.Content[0]).Root()
		if kinds := slices.DeleteFunc(root.Entries(), func(entry *tree.Node) bool { return entry.Name() != "kind" }); len(kinds) > 1 {
			return nil, errTwoObjects
		}
		roots = append(roots, objectsIn(root)...)
	}
	l.parsed.Store(string(text), roots)
	return roots, nil
}

// objectsIn returns a document if it is an object, or the items of a List that are.
func objectsIn(root *tree.Node) (found []*tree.Node) {
	if strings.HasSuffix(root.Get("kind").Text(), "List") {
		for _, item := range root.Get("items").Items() {
			found = append(found, objectsIn(item.Subtree().Root())...)
		}
	} else if strings.HasSuffix(groupOf(root), apiGroup) || gitOpsFieldsOf(root) != nil {
		found = append(found, root)
	}
	return found
}

func mentionsObjects(text []byte) bool {
	return mentionsClusterAPI(text) || locate.MentionsGitOps(text)
}

func groupOf(root *tree.Node) string {
	group, _, _ := strings.Cut(root.Get("apiVersion").Text(), "/")
	return group
}
