package input

import (
	"bytes"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/kubeadmend/kubeadmend/internal/engine"
	"github.com/kubeadmend/kubeadmend/internal/redact"
	"github.com/kubeadmend/kubeadmend/internal/yaml/tree"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlbytes"
	"github.com/kubeadmend/kubeadmend/internal/yaml/yamledit"
)

func offsetOf(text *yamledit.Text, origin tree.Origin) int {
	offset, _ := text.Offset(origin.Node)
	if origin.Offset >= 0 {
		if inner, ok := text.ValueOffset(origin.Node, origin.Offset); ok {
			offset = inner
		}
	}
	return offset
}

// locator returns a function that finds one position in a piece, for results of other documents that point into it.
func (t task) locator(text *yamledit.Text) func(tree.Origin) tree.Position {
	var mutex sync.Mutex
	return func(origin tree.Origin) tree.Position {
		mutex.Lock()
		defer mutex.Unlock()
		results := []engine.Result{{Origin: origin}}
		t.place(text, results)
		return results[0].Position
	}
}

// place sorts a piece's results, turns their origins into places in one sweep over its text, and lets go of the nodes.
// In a ResourceList, the file is the one that the host named.
func (t task) place(text *yamledit.Text, results []engine.Result) {
	results = results[engine.PlacedFirst(results):]
	for i := range results {
		results[i].Origin = tree.Origin{Offset: offsetOf(text, results[i].Origin)}
	}
	slices.SortStableFunc(results, func(a, b engine.Result) int { return a.Origin.Offset - b.Origin.Offset })
	data := t.file.text(t.piece)
	line, column, done := t.piece.line, 1, yamlbytes.BOMLength(data)
	for i := range results {
		result := &results[i]
		offset := max(result.Origin.Offset, done)
		if offset > done && bytes.HasPrefix(data[offset-1:], []byte("\r\n")) { // which is one line end
			offset--
		}
		if last := bytes.LastIndexAny(data[done:offset], "\r\n"); last >= 0 {
			line += lineEnds(data[done:offset])
			column, done = 1, done+last+1
		}
		column, done = column+utf8.RuneCount(data[done:offset]), offset
		if t.file.list == nil {
			result.File, result.Line, result.Column = t.file.Name, line, column
			result.Excerpt, result.ExcerptColumn = redact.Excerpt(data, offset)
		}
	}
}

// lineEnds counts those that an editor shows: LF, CRLF and a lone CR.
func lineEnds(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}
