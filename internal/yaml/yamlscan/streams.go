package yamlscan

import (
	"bytes"
	"encoding/json"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlbytes"
)

// Streams cuts src where files were joined in a way that the parser does not read: before a BOM that starts a
// document, and between JSON objects that follow each other, as jq prints them. It returns at most limit contiguous
// pieces that cover src, and nearly always one.
func Streams(src []byte, limit int) []Piece {
	cuts := jsonEnds(src, limit-1)
	if cuts == nil {
		cuts = innerBOMs(src, limit-1)
	}
	pieces, start := make([]Piece, 0, len(cuts)+1), 0
	for _, cut := range append(cuts, len(src)) {
		pieces, start = append(pieces, Piece{start, cut}), cut
	}
	return pieces
}

// jsonEnds returns the offsets between the JSON values that src starts with, if the first is an object.
func jsonEnds(src []byte, limit int) (ends []int) {
	start := yamlbytes.BOMLength(src)
	if !startsObject(src[start:]) {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(src[start:]))
	for len(ends) < limit && decoder.Decode(&struct{}{}) == nil {
		end := start + int(decoder.InputOffset())
		if !startsObject(src[end:]) {
			break
		}
		space := src[end : end+bytes.IndexByte(src[end:], '{')]
		ends = append(ends, end+bytes.LastIndexByte(space, '\n')+1)
	}
	return ends
}

func startsObject(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n"), []byte("{"))
}

// innerBOMs returns the offset of each BOM that starts a line, and has only comments between it and a "---".
func innerBOMs(src []byte, limit int) (offsets []int) {
	if !bytes.Contains(src, []byte("\n"+yamlbytes.BOM)) {
		return nil
	}
	empty := true     // the document has no content yet
	var pending []int // BOMs after its content, which count if it has no more
	for pos := 0; pos < len(src); {
		n := yamlbytes.BOMLength(src[pos:])
		if n > 0 && pos > 0 {
			pending = append(pending, pos)
		}
		l := lineAt(src, pos+n)
		marker := l.indent == 0 && (isMarker(l.text, "---") || isMarker(l.text, "..."))
		if empty || marker {
			offsets, pending = append(offsets, pending...), nil
		}
		if marker {
			empty = isVoid(l.text[len("---"):])
		} else if !isVoid(l.text) {
			empty, pending = false, nil
		}
		pos = l.next
	}
	offsets = append(offsets, pending...)
	return offsets[:min(len(offsets), limit)]
}
