package input

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/rule"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlscan"
)

// largePiece is the size from which only one piece is held parsed at a time, however many cores there are.
const largePiece = 128 << 10

// Set is the files of one run. It implements engine.Batch.
type Set struct {
	Files []*File

	warnings []engine.Result // about skipped files
	large    sync.Mutex
}

// task is one piece of one file.
type task struct {
	file  *File
	piece *piece
}

func tasksOf(files ...*File) []task {
	var tasks []task
	for _, file := range files {
		for i := range file.pieces {
			if !file.pieces[i].frame {
				tasks = append(tasks, task{file, &file.pieces[i]})
			}
		}
	}
	return tasks
}

// withParsed parses a piece for the length of one call.
func (s *Set) withParsed(t task, use func(*yamledit.Text) *Error) *Error {
	if t.piece.end-t.piece.start > largePiece {
		s.large.Lock()
		defer s.large.Unlock()
	}
	text, err := yamledit.Parse(t.file.text(t.piece))
	if err != nil {
		return Explain(t.file.Name, t.piece.line, err)
	}
	return use(text)
}

// Survey implements engine.Batch. It also establishes that every file is YAML, before any is edited.
func (s *Set) Survey(visit func(engine.Document)) error {
	for _, file := range s.Files {
		if err := file.split(); err != nil {
			return err
		}
		file.splitLargeLists()
		if bytes.Contains(file.Data, []byte(engine.OptOutMarker)) {
			file.optOuts = engine.OptOutsIn(string(file.Data))
		}
	}
	failed := s.survey(tasksOf(s.Files...), visit)
	var refusals []error
	for _, file := range s.Files {
		err := failed[file]
		if err != nil && !err.limit && len(file.pieces) > 1 {
			// The cut may be at fault, as with an alias of an anchor in another piece.
			file.unsplit()
			if whole := s.survey(tasksOf(file), visit)[file]; whole == nil || !whole.limit {
				err = whole
			}
		}
		if err != nil && !s.skip(file, err) {
			refusals = append(refusals, err)
		}
	}
	return errors.Join(refusals...)
}

// survey returns the first error of each file that has one.
func (s *Set) survey(tasks []task, visit func(engine.Document)) map[*File]*Error {
	errs := make([]*Error, len(tasks))
	inParallel(len(tasks), func(i int) {
		t := tasks[i]
		text := t.file.text(t.piece)
		simple := yamlscan.Simple(text)
		t.piece.concerns = locate.MayConcern(text) || !simple && bytes.Contains(text, []byte(`\`)) // an escape may hide a word
		if simple && !locate.IsKustomization(t.file.Path) && (!t.piece.concerns || !locate.MayInform(text)) {
			return
		}
		errs[i] = s.withParsed(t, func(parsed *yamledit.Text) *Error {
			locate := t.locator(parsed)
			for _, root := range t.piece.roots(parsed) {
				visit(engine.Document{Root: root, File: t.file.Path, Line: t.piece.line, Locate: locate})
			}
			return nil
		})
	})
	failed := map[*File]*Error{}
	for i, err := range errs {
		if err != nil && failed[tasks[i].file] == nil {
			failed[tasks[i].file] = err
		}
	}
	return failed
}

// skip leaves out a file that cannot be read, if it was only come upon. One that may concern us gets a warning or,
// past a limit, is refused after all.
func (s *Set) skip(file *File, err *Error) bool {
	text := bytes.ReplaceAll(file.Data, []byte{0}, nil) // so that the words of UTF-16 show
	concerns := !file.Context && locate.MayConcern(text)
	if !file.Optional || concerns && err.limit {
		return false
	}
	file.skipped = true
	if concerns && locate.LooksOwn(text) {
		s.warnings = append(s.warnings, engine.Result{
			Rule: engine.Input, Code: "skipped-file", Severity: rule.Warning,
			Problem:  "This file may hold kubeadm configuration, but was skipped: " + err.Message + ". If it is a template, check what it renders.",
			Position: tree.Position{File: file.Name, Line: err.Line, Column: 1},
		})
	}
	return true
}

// forRules returns the pieces that the survey left for the rules to see.
func (s *Set) forRules() []task {
	var tasks []task
	for _, t := range tasksOf(s.Files...) {
		if t.piece.concerns && !t.file.skipped && !t.file.Context {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// Edit implements engine.Batch.
func (s *Set) Edit(keep bool, mend func(engine.Document) (engine.Report, error)) (engine.Report, error) {
	tasks := s.forRules()
	reports, errs := make([]engine.Report, len(tasks)), make([]*Error, len(tasks))
	var found atomic.Int64
	inOrder(runtime.GOMAXPROCS(0), len(tasks), func(i int) bool {
		errs[i] = s.withParsed(tasks[i], func(text *yamledit.Text) *Error {
			var err *Error
			reports[i], err = tasks[i].edit(text, keep, mend)
			found.Add(int64(len(reports[i].Results)))
			return err
		})
		return errs[i] == nil && found.Load() <= MaxFindings
	})
	all := engine.Report{Results: slices.Grow(s.warnings, int(found.Load()))}
	for i, report := range reports {
		if all.Merge(report); errs[i] != nil {
			return engine.Report{}, errs[i]
		}
		if len(all.Results) > MaxFindings {
			message := fmt.Sprintf("the input passes the limit of %d findings; run kubeadmend on a part of it at a time", MaxFindings)
			return engine.Report{}, &Error{File: tasks[i].file.Name, Line: tasks[i].piece.line, Message: message}
		}
	}
	return all, nil
}

func (t task) edit(text *yamledit.Text, keep bool, mend func(engine.Document) (engine.Report, error)) (engine.Report, *Error) {
	var all engine.Report
	var notWritten error
	for i, root := range t.piece.roots(text) {
		document := engine.Document{Root: root, File: t.file.Path, Line: t.piece.line, OptOuts: t.file.optOuts}
		if !t.piece.item {
			document.Comments = text.Documents[i].HeadComment + "\n" + text.Documents[i].FootComment
		}
		report, err := mend(document)
		if limit := (*tree.LimitError)(nil); errors.As(err, &limit) {
			line := t.piece.line + lineEnds(t.file.text(t.piece)[:offsetOf(text, limit.Origin)])
			return all, &Error{File: t.file.Name, Line: line, Message: limit.Message, limit: true}
		}
		notWritten = errors.Join(notWritten, err)
		all.Merge(report)
	}
	t.place(text, all.Results)
	if all.Count(engine.Fixed)+all.Count(engine.Fixable) == 0 {
		return all, nil
	}
	edited, err := text.Render()
	switch {
	case err != nil || notWritten != nil:
		all.WithdrawFixes(engine.ErrNotWritten.Error())
	case keep:
		t.piece.edited = edited
	}
	return all, nil
}

// Add implements engine.Batch. Only a stream can take a resource.
func (s *Set) Add(keep bool, resource *yaml.Node) error {
	if len(s.Files) != 1 || s.Files[0].Path != "" {
		return errors.New("resources are added only by the function and on standard input, never to files")
	}
	file := s.Files[0]
	switch {
	case !keep:
		return nil
	case file.list != nil:
		file.list.added = append(file.list.added, resource)
		return nil
	}
	text, err := yaml.Marshal(resource)
	if err != nil {
		return err
	}
	file.added = slices.Concat(file.added, []byte("---\n"), text)
	return nil
}
