package yamledit

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// align returns the offset in the source of each byte of the value of scalar i, and of its end. All bytes of an
// escape get its start; a space that stands for a folded line break gets the end of that line's text.
func (l *layout) align(i int) []int32 {
	o := &l.nodes[i]
	a := aligner{src: l.src, value: o.value, offsets: make([]int32, 0, len(o.value)+1)}
	switch {
	case o.has(blockStyles):
		a.block(l.blockScalar(i), o.has(folded))
	case o.has(quotedStyles):
		a.flow(l.body(i)+1, l.end(i)-1, l.src[l.body(i)])
	default:
		a.flow(l.body(i), l.end(i), 0)
	}
	return a.offsets
}

type aligner struct {
	src     []byte
	value   string
	offsets []int32
}

// put gives the next n bytes of the value one offset.
func (a *aligner) put(pos, n int) {
	for ; n > 0 && len(a.offsets) < len(a.value); n-- {
		a.offsets = append(a.offsets, int32(pos))
	}
}

func (a *aligner) verbatim(from, to int) {
	for ; from < to; from++ {
		a.put(from, 1)
	}
}

// lineBreak places the break at pos, which is one byte of the value unless it is LS or PS.
func (a *aligner) lineBreak(pos int) {
	if breakLength(a.src, pos) == 3 {
		a.put(pos, 3)
	} else {
		a.put(pos, 1)
	}
}

func (a *aligner) finish(end int) {
	a.put(end, len(a.value))
	a.offsets = append(a.offsets, int32(end))
}

func (a *aligner) flow(pos, end int, quote byte) {
	for pos < end {
		switch b := a.src[pos]; {
		case endsToken(a.src, pos):
			pos = a.white(pos, min(skipWhite(a.src, pos), end), false)
		case b == '\\' && quote == '"' && breakLength(a.src, pos+1) > 0:
			pos = a.white(pos+1, skipWhite(a.src, pos+1), true)
		case b == '\\' && quote == '"':
			written, decoded := escapeLength(a.src[pos:end])
			a.put(pos, decoded)
			pos += written
		case b == '\'' && quote == '\'':
			a.put(pos, 1)
			pos += 2
		default:
			a.put(pos, 1)
			pos++
		}
	}
	a.finish(end)
}

// white places a run of white space in a plain or quoted scalar, and returns its end.
func (a *aligner) white(from, to int, escaped bool) int {
	first := lineEnd(a.src[:to], from)
	if first == to {
		a.verbatim(from, to)
		return to
	}
	second := lineEnd(a.src[:to], nextLine(a.src, first))
	switch {
	case escaped:
	case breakLength(a.src, first) == 3:
		a.put(from, 3)
	case second == to:
		a.put(from, 1)
	case breakLength(a.src, second) == 3:
	default: // the first break is dropped, and the second stands for both
		a.put(from, 1)
		second = lineEnd(a.src[:to], nextLine(a.src, second))
	}
	for pos := second; pos < to; pos = lineEnd(a.src[:to], nextLine(a.src, pos)) {
		a.lineBreak(pos)
	}
	return to
}

// escapeLength returns the length of the escape that text starts with, and of what it stands for.
func escapeLength(text []byte) (written, decoded int) {
	switch byteAt(text, 1) {
	case 'N', '_':
		return 2, 2
	case 'L', 'P':
		return 2, 3
	case 'x':
		written = 4
	case 'u':
		written = 6
	case 'U':
		written = 10
	default:
		return 2, 1
	}
	code, _ := strconv.ParseInt(string(text[2:min(written, len(text))]), 16, 32) // the parser has accepted it
	if utf16.IsSurrogate(rune(code)) {                                           // only in JSON
		low, _ := strconv.ParseInt(strings.TrimPrefix(string(text[written:min(2*written, len(text))]), `\u`), 16, 32)
		if utf16.DecodeRune(rune(code), rune(low)) != utf8.RuneError {
			return 2 * written, utf8.UTFMax
		}
		code = utf8.RuneError
	}
	return written, utf8.RuneLen(rune(code))
}

func (a *aligner) block(b blockScalar, fold bool) {
	var breaks []int // since the last text
	foldable := false
	for pos := b.first; pos <= b.end && pos < len(a.src); {
		end := lineEnd(a.src, pos)
		if text := pos + b.indent; text < end {
			flush := !isBlank(a.src[text])
			if fold && foldable && flush && len(breaks) > 1 && breakLength(a.src, breaks[0]) < 3 {
				if breakLength(a.src, breaks[1]) < 3 { // the first break is dropped, and the second stands for both
					breaks[1] = breaks[0]
				}
				breaks = breaks[1:]
			}
			for _, at := range breaks {
				a.lineBreak(at)
			}
			a.verbatim(text, end)
			breaks, foldable = breaks[:0], flush
		}
		breaks = append(breaks, end)
		pos = nextLine(a.src, end)
	}
	end := b.end
	for _, at := range breaks {
		if len(a.offsets) < len(a.value) {
			a.lineBreak(at)
			end = nextLine(a.src, at)
		}
	}
	a.finish(end)
}
