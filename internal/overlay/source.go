package overlay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"sync"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/redact"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlbytes"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

// Error says why a kustomization was not built. It never quotes a file's contents or a URL, which may contain secrets.
type Error struct {
	tree.Position        // of the cause; File is an absolute path
	Reason        string // the end of a sentence, such as "it loads a remote file, which needs the network"
	Cycle         bool
	Fails         bool // kustomize was run, and fails
}

func (e *Error) Error() string { return e.Describe(func(path string) string { return path }) }

// Describe returns the reason and its place, with the file under the name that show gives it.
func (e *Error) Describe(show func(path string) string) string {
	if e.Line == 0 {
		return e.Reason
	}
	return fmt.Sprintf("%s (%s:%d)", e.Reason, filepath.ToSlash(show(e.File)), e.Line)
}

// source is the text of a file, or of a string in a file, such as an inline patch.
type source struct {
	path string
	data []byte
	err  error // from reading

	outer  *source    // set for a string
	holder *yaml.Node // the string in outer, if it was found

	once     sync.Once
	text     *yamledit.Text
	parseErr error
	mutex    sync.Mutex // for text, which computes its offsets on demand

	valuesOnce sync.Once
	values     []*value

	indexOnce sync.Once
	strings   map[string]*yaml.Node
}

func readSource(fsys fs.FS, name, path string) *source {
	s := &source{path: path}
	file, err := fsys.Open(name)
	if err == nil {
		defer file.Close()
		s.data, err = io.ReadAll(io.LimitReader(file, yamledit.MaxBytes+1))
	}
	switch {
	case err != nil:
		s.err = errors.New("cannot be read")
	case len(s.data) > yamledit.MaxBytes:
		s.data, s.err = nil, fmt.Errorf("is larger than the limit of %d MiB", yamledit.MaxBytes>>20)
	}
	return s
}

// documents returns the top node of each document, or nothing if the text is not YAML. Callers must not change them.
func (s *source) documents() []*yaml.Node {
	s.once.Do(func() { s.text, s.parseErr = yamledit.Parse(s.data) })
	if s.parseErr != nil {
		return nil
	}
	roots := make([]*yaml.Node, len(s.text.Documents))
	for i, document := range s.text.Documents {
		roots[i] = document.Content[0]
	}
	return roots
}

// checkYAML returns an error if the text is not YAML, or exceeds a limit. kustomize expands aliases without any limit.
func (s *source) checkYAML() *Error {
	s.documents()
	var problem *yamledit.Error
	if !errors.As(s.parseErr, &problem) {
		return nil
	}
	at := s.position(nil, -1)
	if s.outer == nil {
		at = tree.Position{File: s.path, Line: max(problem.Line, 1), Column: 1}
	}
	if problem.Limit {
		return &Error{Position: at, Reason: problem.Message}
	}
	return &Error{Position: at, Reason: "it loads text that is not valid YAML"}
}

// find returns the first scalar with this text, or nil.
func (s *source) find(text string) *yaml.Node {
	s.indexOnce.Do(func() {
		s.strings = map[string]*yaml.Node{}
		var add func(nodes []*yaml.Node)
		add = func(nodes []*yaml.Node) {
			for _, node := range nodes {
				if node.Kind == yaml.ScalarNode && s.strings[node.Value] == nil {
					s.strings[node.Value] = node
				}
				add(node.Content)
			}
		}
		add(s.documents())
	})
	return s.strings[text]
}

// inline returns a string of this source as a source of its own.
func (s *source) inline(text string) *source {
	return &source{path: s.path, data: []byte(text), outer: s, holder: s.find(text)}
}

// position returns the place of a node or, unless offset is negative, of that byte of its value. Without a node, offset
// counts from the start of the text.
func (s *source) position(node *yaml.Node, offset int) tree.Position {
	if node != nil {
		s.mutex.Lock()
		inner, ok := s.text.ValueOffset(node, max(offset, 0))
		if offset < 0 || !ok {
			inner, _ = s.text.Offset(node)
		}
		s.mutex.Unlock()
		offset = inner
	}
	if s.outer != nil {
		if s.holder == nil {
			offset = -1
		}
		return s.outer.position(s.holder, offset)
	}
	start := yamlbytes.BOMLength(s.data)
	offset = min(max(offset, start), len(s.data))
	if offset > start && bytes.HasPrefix(s.data[offset-1:], []byte("\r\n")) {
		offset--
	}
	before := s.data[start:offset]
	line := before[bytes.LastIndexAny(before, "\r\n")+1:]
	at := tree.Position{
		File:   s.path,
		Line:   1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n")),
		Column: 1 + utf8.RuneCount(line),
	}
	at.Excerpt, at.ExcerptColumn = redact.Excerpt(s.data, offset)
	return at
}
