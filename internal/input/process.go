package input

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlscan"
)

// ErrBatchTooLarge is the error of ProcessList when related items pass MaxBatchBytes. The Set can still be run as an
// engine.Batch, which parses one item at a time.
var ErrBatchTooLarge = errors.New("too many items are related to each other")

// Process runs a framework.ResourceListProcessor on a list, and returns what it found.
type Process func(*framework.ResourceList) (engine.Report, error)

// ProcessList hands the relevant items of a Stream that AsResourceList accepted to process, and keeps its changes as
// the smallest edits of their text.
func (s *Set) ProcessList(process Process) (engine.Report, error) {
	if err := s.Stream.prepare(); err != nil {
		return engine.Report{}, err
	}
	report, err := s.processBatches(process)
	if problem := (*Error)(nil); errors.As(err, &problem) && !problem.limit && len(s.Stream.pieces) > 1 {
		// The cut into items may be at fault. Survey finds that out, and then leaves the list in one piece.
		if err = s.Survey(func(engine.Document) {}); err == nil {
			report, err = s.processBatches(process)
		}
	}
	return report, err
}

func (s *Set) processBatches(process Process) (total engine.Report, err error) {
	items, err := s.relevantItems()
	if err != nil {
		return total, err
	}
	all, shared := [][]task{items}, []task(nil)
	if len(s.Stream.pieces) > 1 {
		all, shared = batches(items)
		if slices.ContainsFunc(all, func(batch []task) bool { return sizeOf(batch)+sizeOf(shared) > MaxBatchBytes }) {
			return total, ErrBatchTooLarge
		}
	}
	for i, items := range all {
		b := batch{items: items, shared: shared}
		report, added, err := b.run(process)
		if err != nil {
			return total, err
		}
		// Each batch asks for the resources that a rule adds, and only the last is given them.
		if s.Stream.list.added = added; i < len(all)-1 {
			report.Results = slices.DeleteFunc(report.Results, func(r engine.Result) bool { return r.Code == "missing-resource" })
		}
		total.Merge(report)
		if total.Failed = total.Failed || report.Failed; len(total.Results) > MaxFindings {
			return total, items[len(items)-1].tooManyFindings()
		}
	}
	return total, nil
}

// relevantItems returns the items that the rules are to see, and establishes that all others are YAML.
func (s *Set) relevantItems() ([]task, error) {
	items := tasksOf(s.Stream)
	errs := make([]*Error, len(items))
	inParallel(len(items), func(i int) {
		t := items[i]
		simple := t.classify()
		// An encrypted or templated item makes the other items of its file read-only.
		t.piece.relevant = t.piece.relevant || !t.piece.item || t.file.readOnly != "" && yamlscan.ReadOnlyText(t.text()) != ""
		if !simple && !t.piece.relevant {
			errs[i] = s.withParsed(t, func(*yamledit.Text) *Error { return nil })
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(items, func(t task) bool { return !t.piece.relevant }), nil
}

// batch is the items of one call of Process.
type batch struct {
	items, shared []task
	texts         []*yamledit.Text // of items, and then of the shared items that are not among them
	unwritable    []bool           // by item: its edit could not be turned back into text
}

// run processes the batch. If the edit of an item cannot be written, it starts again with that item marked as
// read-only, so that the results describe the output.
func (b *batch) run(process Process) (report engine.Report, added []*yaml.Node, err error) {
	b.unwritable = make([]bool, len(b.items))
	for {
		list, err := b.parse()
		if err != nil {
			return report, nil, err
		}
		given := len(list.Items)
		if report, err = process(list); err != nil {
			return report, nil, b.explain(err)
		}
		if !b.render() {
			continue
		}
		for i := range report.Results { // the host's files have other lines than the list
			report.Results[i].Line, report.Results[i].Column = 0, 0
		}
		for _, item := range list.Items[given:] {
			added = append(added, item.YNode())
		}
		return report, added, nil
	}
}

func (b *batch) parse() (*framework.ResourceList, error) {
	tasks := slices.Concat(b.items, slices.DeleteFunc(slices.Clone(b.shared), func(t task) bool { return slices.Contains(b.items, t) }))
	b.texts = make([]*yamledit.Text, len(tasks))
	errs := make([]*Error, len(tasks))
	inParallel(len(tasks), func(i int) { b.texts[i], errs[i] = tasks[i].parse() })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	list := &framework.ResourceList{}
	for i, t := range tasks {
		for _, node := range t.listItems(b.texts[i]) {
			if i < len(b.items) && b.unwritable[i] {
				root := tree.New(node)
				root.Apply([]tree.Edit{root.Root().Put(yamledit.String(engine.ErrNotWritten.Error()), "metadata", "annotations", engine.ReadOnlyAnnotation)})
			}
			list.Items = append(list.Items, yaml.NewRNode(node))
		}
	}
	return list, nil
}

// listItems returns the item that a piece is, or all items if the list is one piece.
func (t task) listItems(text *yamledit.Text) []*yaml.Node {
	if t.piece.item {
		return t.piece.roots(text)
	}
	if items := onlyDocument(text).Get("items"); items.Type() == tree.List {
		return items.Raw().Content
	}
	return nil
}

// render keeps the edited text of each item, and reports whether it could.
func (b *batch) render() bool {
	before := slices.Clone(b.unwritable)
	inParallel(len(b.items), func(i int) {
		t := b.items[i]
		if t.piece.edited = nil; b.unwritable[i] {
			return
		}
		edited, err := b.texts[i].Render()
		if b.unwritable[i] = err != nil; err == nil && !bytes.Equal(edited, t.text()) {
			t.piece.edited = edited
		}
	})
	return slices.Equal(before, b.unwritable)
}

// explain gives a limit that was passed inside a string its line in the input.
func (b *batch) explain(err error) error {
	if limit := (*tree.LimitError)(nil); errors.As(err, &limit) {
		for i, t := range b.items {
			if _, found := b.texts[i].Offset(limit.Origin.Node); found {
				return t.pastLimit(b.texts[i], limit)
			}
		}
	}
	return err
}
