package yamlscan

import (
	"bytes"

	"github.com/kubeadmend/kubeadmend/internal/yaml/yamlbytes"
)

// Items cuts one document, a block mapping with a block sequence under the key "items", into contiguous pieces:
// the head ends after the "items:" line, each item is a sequence of one with the comments above it, and the tail
// contains the remaining keys, if any. If all of them parse alone, the parser would have split the whole the same
// way. The answer is not ok for flow style, JSON and anything else that Items is unsure of.
func Items(doc []byte) (head Piece, items []Piece, tail Piece, ok bool) {
	start, ok := headEnd(doc)
	if !ok || !ordinaryLines(doc) {
		return Piece{}, nil, Piece{}, false
	}
	items = cutItems(doc, start)
	if len(items) == 0 || !isTail(doc, items[len(items)-1].End) {
		return Piece{}, nil, Piece{}, false
	}
	return Piece{0, start}, items, Piece{items[len(items)-1].End, len(doc)}, true
}

// headEnd returns the offset after the "items:" line.
func headEnd(doc []byte) (int, bool) {
	begun := false
	for pos := yamlbytes.BOMLength(doc); pos < len(doc); {
		l := lineAt(doc, pos)
		pos = l.next
		switch {
		case isVoid(l.text):
			continue
		case l.indent > 0:
		case isMarker(l.text, "items:"):
			return pos, isVoid(l.text[len("items:"):])
		case !begun && isMarker(l.text, "---") && isVoid(l.text[len("---"):]):
		case !isOtherKey(l.text) && !isMarker(l.text, "-"):
			return 0, false
		}
		begun = true
	}
	return 0, false
}

// cutItems returns the items of the sequence whose first line, or a comment above it, is at start.
func cutItems(doc []byte, start int) []Piece {
	var items []Piece
	indent := -1
	cut := start // where the next piece would begin: at the comments directly above the current line
	for pos := start; pos < len(doc); {
		l := lineAt(doc, pos)
		pos = l.next
		switch {
		case len(l.text) == 0, indent >= 0 && l.indent > indent:
		case l.text[0] == '#':
			continue
		case isMarker(l.text, "-") && indent < 0:
			indent = l.indent
		case isMarker(l.text, "-") && l.indent == indent:
			items, start = append(items, Piece{start, cut}), cut
		case indent >= 0 && l.indent == 0 && isOtherKey(l.text):
			return append(items, Piece{start, cut})
		default:
			return nil
		}
		cut = pos
	}
	if indent < 0 {
		return nil
	}
	return append(items, Piece{start, len(doc)})
}

// isTail reports whether the text from pos on stays within the mapping, and has no second "items".
func isTail(doc []byte, pos int) bool {
	for pos < len(doc) {
		l := lineAt(doc, pos)
		if l.indent == 0 && !isVoid(l.text) && !isOtherKey(l.text) && !isMarker(l.text, "-") {
			return false
		}
		pos = l.next
	}
	return true
}

// isOtherKey reports whether text starts with a key that is a plain word other than "items".
func isOtherKey(text []byte) bool {
	n := bytes.IndexFunc(text, func(r rune) bool {
		letter := r|0x20 >= 'a' && r|0x20 <= 'z'
		return !letter && (r < '-' || r > '9') && r != '_'
	})
	return n > 0 && isMarker(text[n:], ":") && string(text[:n]) != "items"
}
