package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/locate"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlscan"
)

// largePiece is the size from which only one piece is held parsed at a time, however many cores there are.
const largePiece = 128 << 10

const notJudgedVariableLines = `A line that is only a ${VARIABLE} may add anything, and was left out. ` +
	`To check what it adds, pipe the output of "clusterctl generate" to "kubeadmend check -".`

// Set is the files of one run. It implements engine.Batch. Each Survey starts again from the bytes that were read,
// so the rules can run on a Set any number of times.
type Set struct {
	Files []*File
	// Stream is the only file if the input is standard input, and otherwise nil.
	Stream *File
	// Notes are about the input itself. Edit adds them to its report.
	Notes []string

	unreadable      []engine.Result // about files and folders that could not be opened
	skipped         []engine.Result // about files and documents that do not parse
	irrelevantFiles int             // that were read and dropped
	progress        func(step string, done, total int)
	exclusions      exclusions
	large           sync.Mutex
}

// step announces a step of the run, and returns the function to call after each part of it.
func (s *Set) step(name string, total int) (advance func()) {
	if s.progress == nil {
		return func() {}
	}
	var done atomic.Int64
	s.progress(name, 0, total)
	return func() { s.progress(name, int(done.Add(1)), total) }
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
	text, err := yamledit.ParseTemplate(t.file.text(t.piece))
	if err != nil {
		return Explain(t.file.Name, t.piece.line, err)
	}
	return use(text)
}

// failure is a piece that does not parse.
type failure struct {
	piece *piece
	err   *Error
}

// Survey implements engine.Batch. It also establishes that every file is YAML, before any is edited.
func (s *Set) Survey(visit func(engine.Document)) error {
	s.skipped = nil
	errs := make([]*Error, len(s.Files))
	inParallel(len(s.Files), func(i int) { errs[i] = s.Files[i].prepare() })
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	failed := s.survey(tasksOf(s.Files...), visit)
	var refusals []error
	for _, file := range s.Files {
		failures := failed[file]
		if len(failures) == 0 || s.skipDocuments(file, failures) {
			continue
		}
		err := failures[0].err
		if pieces := file.pieces; !err.limit && len(pieces) > 1 {
			// The cut may be at fault, as with an alias of an anchor in another piece.
			file.unsplit()
			whole := s.survey(tasksOf(file), visit)[file]
			if len(whole) == 0 {
				continue
			}
			if file.pieces = pieces; !whole[0].err.limit {
				err = whole[0].err
			}
		}
		if !s.skipFile(file, err) {
			refusals = append(refusals, err)
		}
	}
	return errors.Join(refusals...)
}

// prepare cuts a file into pieces, forgets any earlier run, and finds what applies to all of its documents.
func (f *File) prepare() *Error {
	if err := f.split(); err != nil {
		return err
	}
	f.splitLargeLists()
	f.forgetEdits()
	f.skipped = false
	if bytes.Contains(f.Data, []byte(engine.OptOutMarker)) {
		f.optOuts = engine.OptOutsIn(string(f.Data))
	}
	f.readOnly = yamlscan.ReadOnlyText(f.Data)
	return nil
}

func (f *File) forgetEdits() {
	f.added = nil
	for i := range f.pieces {
		f.pieces[i].edited = nil
	}
}

// survey returns the pieces of each file that do not parse, in order.
func (s *Set) survey(tasks []task, visit func(engine.Document)) map[*File][]failure {
	errs, advance := make([]*Error, len(tasks)), s.step("reading documents", len(tasks))
	inParallel(len(tasks), func(i int) {
		defer advance()
		t := tasks[i]
		text := t.file.text(t.piece)
		simple := yamlscan.Simple(text)
		t.piece.relevant = locate.MayConcern(text) || !simple && bytes.Contains(text, []byte(`\`)) // an escape may hide a word
		if simple && !locate.IsKustomization(t.file.Path) && (!t.piece.relevant || !locate.MayInform(text)) {
			return
		}
		errs[i] = s.withParsed(t, func(parsed *yamledit.Text) *Error {
			locate := t.locator(parsed)
			for _, root := range t.piece.roots(parsed) {
				document := t.document(root)
				document.Locate = locate
				visit(document)
			}
			return nil
		})
	})
	failed := map[*File][]failure{}
	for i, err := range errs {
		if err != nil {
			failed[tasks[i].file] = append(failed[tasks[i].file], failure{tasks[i].piece, err})
		}
	}
	return failed
}

func (t task) document(root *yaml.Node) engine.Document {
	return engine.Document{Root: root, File: t.file.Path, Line: t.piece.line, OptOuts: t.file.optOuts, ReadOnly: tree.Reason(t.file.readOnly)}
}

// forRules returns the pieces that the survey left for the rules to see.
func (s *Set) forRules() []task {
	var tasks []task
	for _, t := range tasksOf(s.Files...) {
		if t.piece.relevant && !t.file.skipped && !t.file.Context {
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
	all := engine.Report{Notes: slices.Clone(s.Notes), Found: engine.Inventory{Files: s.irrelevantFiles}}
	for _, file := range s.Files {
		if file.forgetEdits(); !file.Context && !file.skipped {
			all.Found.Files++
		}
	}
	advance := s.step("checking documents", len(tasks))
	inOrder(runtime.GOMAXPROCS(0), len(tasks), func(i int) bool {
		defer advance()
		errs[i] = s.withParsed(tasks[i], func(text *yamledit.Text) *Error {
			var err *Error
			reports[i], err = tasks[i].edit(text, keep, mend)
			found.Add(int64(len(reports[i].Results)))
			return err
		})
		return errs[i] == nil && found.Load() <= MaxFindings
	})
	if s.progress != nil { // the step is over, even if it stopped early
		s.progress("", len(tasks), len(tasks))
	}
	all.Results = slices.Grow(slices.Concat(s.unreadable, s.skipped), int(found.Load()))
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
		document := t.document(root)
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
	if lines := text.VariableLines(); len(lines) > 0 && !all.Found.Empty() {
		all.Skip(notJudgedVariableLines, len(lines))
	}
	t.place(text, all.Results)
	if all.Count(engine.Fixed)+all.Count(engine.Fixable) == 0 {
		return all, nil
	}
	edited, err := text.Render()
	switch {
	case errors.Is(err, yamledit.ErrBesideVariable):
		all.WithdrawFixes(err.Error())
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
