package yamledit

import (
	"bytes"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// layout is where the nodes end and the comments are, which the parser does not tell.
type layout struct {
	*Text
	spans    []span // by place in Text.nodes
	comments []comment

	pos  int // how far the scan has come
	last int // the node that a comment on the current line is about
}

// span is the bytes of a node.
type span struct {
	start, end int32 // a block scalar ends before the break of its last line
	body       int32 // after the anchor and tag; for a block collection, its first entry
	mark       int32 // the "-", "?" or ":" that introduces the node, or none
	parent     int32
	key        int32 // the key of a mapping's value, or none
	indent     int32 // the column of the enclosing block collection, or none
	inFlow     bool
}

// comment is one comment of the source, from its "#" to the end of its line.
type comment struct {
	start, end int
	node       int  // the node that it is about, or none
	trailing   bool // it follows the node on its line, rather than standing above it
}

func (t *Text) laidOut() *layout {
	if t.layout == nil {
		l := &layout{Text: t, spans: make([]span, len(t.nodes)), last: none}
		for _, doc := range t.children(none) {
			l.document(doc)
		}
		l.advance(len(t.src), none)
		t.layout = l
	}
	return t.layout
}

func (l *layout) start(i int) int  { return int(l.spans[i].start) }
func (l *layout) body(i int) int   { return int(l.spans[i].body) }
func (l *layout) end(i int) int    { return int(l.spans[i].end) }
func (l *layout) mark(i int) int   { return int(l.spans[i].mark) }
func (l *layout) key(i int) int    { return int(l.spans[i].key) }
func (l *layout) parent(i int) int { return int(l.spans[i].parent) }
func (l *layout) indent(i int) int { return int(l.spans[i].indent) }

// isKey reports whether node i was a key, in which case its value is after it.
func (l *layout) isKey(i int) bool {
	return l.parent(i) != none && l.nodes[l.parent(i)].is(yaml.MappingNode) && l.key(i) == none
}

// isBlock reports whether node i was a block collection.
func (l *layout) isBlock(i int) bool {
	return l.nodes[i].collection() && !l.nodes[i].has(yaml.FlowStyle)
}

func (l *layout) isBlockScalar(i int) bool { return l.nodes[i].has(blockStyles) }

// isEmpty reports whether node i was a null without text, apart from an anchor or tag.
func (l *layout) isEmpty(i int) bool {
	o := &l.nodes[i]
	return o.is(yaml.ScalarNode) && o.value == "" && !o.has(stringStyles)
}

// advance moves over bytes that belong to no scalar, and notes their comments. Those on lines of their own are about next.
func (l *layout) advance(to, next int) {
	for to = min(to, len(l.src)); l.pos < to; {
		n := bytes.IndexByte(l.src[l.pos:to], '#')
		if n < 0 {
			l.pos = to
			return
		}
		c := comment{start: l.pos + n, end: lineEnd(l.src, l.pos+n), node: next}
		if !startsLine(l.src, c.start) {
			c.node, c.trailing = l.last, true
		}
		l.comments = append(l.comments, c)
		l.pos = c.end
	}
}

// document spans from its "---" or directives, if any, to those of the next. The first spans from the start of the text.
func (l *layout) document(i int) {
	start, end := int(l.nodes[i].start), len(l.src)
	if next := l.after(i); next < len(l.nodes) {
		end = int(l.nodes[next].start)
	}
	marker := start
	for byteAt(l.src, marker) == '%' {
		marker = skipComments(l.src, lineEnd(l.src, marker))
	}
	l.spans[i] = span{start: int32(start), body: int32(start), end: int32(end), mark: none, parent: none, key: none}
	l.advance(marker, none)
	l.last = none
	if bytes.HasPrefix(l.src[marker:], []byte("---")) && endsToken(l.src, marker+3) {
		l.spans[i].mark = int32(marker)
		l.advance(marker+3, none)
	}
	if !l.isEmpty(i + 1) {
		l.advance(int(l.nodes[i+1].start), none)
	}
	l.node(i+1, span{mark: none, parent: int32(i), key: none, indent: none})
}

// node finds the span of node i. The parent has filled in its part of s.
func (l *layout) node(i int, s span) {
	o := &l.nodes[i]
	s.start = o.start
	if l.isEmpty(i) && !o.anchored && !o.has(yaml.TaggedStyle) {
		s.start, s.body, s.end = int32(l.pos), int32(l.pos), int32(l.pos)
		if at := skipComments(l.src, l.pos); l.isBareTag(at, i) {
			l.advance(at+1, i)
			s.start, s.body, s.end = int32(at), int32(at+1), int32(at+1)
		}
		l.spans[i] = s
		return
	}
	s.body = int32(l.skipProperties(i))
	l.spans[i] = s
	switch {
	case l.isBlock(i):
		l.entries(i, span{indent: int32(column(l.src, int(s.body)))})
	case o.collection():
		l.flow(i)
	default:
		l.leaf(i)
	}
	l.spans[i].end = int32(l.pos)
}

// isBareTag reports whether the null i is written as "!" at an offset, which the parser leaves no trace of.
func (l *layout) isBareTag(at, i int) bool {
	return byteAt(l.src, at) == '!' && endsToken(l.src, at+1) && (i+1 == len(l.nodes) || int(l.nodes[i+1].start) != at)
}

// skipProperties returns the offset of the content of node i, after its anchor and tag.
func (l *layout) skipProperties(i int) int {
	o := &l.nodes[i]
	pos, limit := int(o.start), len(l.src)
	if o.is(yaml.MappingNode) && int(o.next) > i+1 && !l.isEmpty(i+1) {
		limit = int(l.nodes[i+1].start) // what follows belongs to the first key
	}
	anchor, tag := o.anchored, o.has(yaml.TaggedStyle) || !l.isEmpty(i)
	end := pos
	for ; pos < limit; pos = skipComments(l.src, end) {
		if b := l.src[pos]; b == '&' && anchor {
			anchor, end = false, nameEnd(l.src, pos+1)
		} else if b == '!' && tag {
			for tag, end = false, pos; !endsToken(l.src, end); {
				end++
			}
		} else {
			break
		}
	}
	if l.isEmpty(i) {
		return end
	}
	return pos
}

// nameEnd returns the end of the name of an anchor or alias.
func nameEnd(src []byte, i int) int {
	for isAlphanumeric(byteAt(src, i)) || byteAt(src, i) == '_' || byteAt(src, i) == '-' {
		i++
	}
	return i
}

func isAlphanumeric(b byte) bool { return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' }

// isPair reports whether node i is a mapping without braces in a flow sequence, as in [a: b].
func (l *layout) isPair(i int) bool {
	o := &l.nodes[i]
	return o.is(yaml.MappingNode) && o.has(yaml.FlowStyle) &&
		(byteAt(l.src, l.body(i)) != '{' || int(o.next) > i+1 && !l.isEmpty(i+1) && l.nodes[i+1].start == o.start)
}

func (l *layout) flow(i int) {
	inner := span{indent: l.spans[i].indent, inFlow: true}
	if l.isPair(i) {
		l.entries(i, inner)
		return
	}
	l.advance(l.body(i)+1, i)
	l.last = i
	l.entries(i, inner)
	l.indicator(',', i)
	l.advance(skipComments(l.src, l.pos)+1, i)
	l.last = i
}

// entries finds the spans of the children of collection i, which start from the span s.
func (l *layout) entries(i int, s span) {
	s.parent = int32(i)
	mapping := l.nodes[i].is(yaml.MappingNode)
	for c := i + 1; c < l.after(i); c = l.after(c) {
		if c == i+1 {
			l.advance(l.body(i), c)
		} else if s.inFlow {
			l.indicator(',', c)
		}
		s.mark, s.key = none, none
		if mapping {
			s.mark = l.indicator('?', c)
			l.node(c, s)
			s.key, c = int32(c), l.after(c)
			s.mark = l.colon(c, s)
		} else if !s.inFlow {
			s.mark = l.indicator('-', c)
		}
		if s.mark != none {
			l.last = c
		}
		l.node(c, s)
	}
}

// colon passes the ":" before the value i. After an explicit key without one, the next may be an outer mapping's.
func (l *layout) colon(i int, s span) int32 {
	at := skipComments(l.src, l.pos)
	if !s.inFlow && l.mark(int(s.key)) != none && column(l.src, at) != int(s.indent) {
		return none
	}
	return l.indicator(':', i)
}

// indicator passes the next token if it is b, which comes before node i, and returns its offset or none.
func (l *layout) indicator(b byte, i int) int32 {
	at := skipComments(l.src, l.pos)
	inScalar := l.nodes[i].is(yaml.ScalarNode) && !l.isEmpty(i) && int(l.nodes[i].start) == at
	if byteAt(l.src, at) != b || inScalar || b == '?' && int(l.nodes[i].start) == at && !l.isEmpty(i) {
		return none
	}
	l.advance(at+1, i)
	return int32(at)
}

func (l *layout) leaf(i int) {
	o, body := &l.nodes[i], l.body(i)
	l.advance(body, i)
	l.last = i
	var end int
	switch {
	case o.is(yaml.AliasNode):
		end = nameEnd(l.src, body+1)
	case o.has(blockStyles):
		l.advance(lineEnd(l.src, body), i)
		end = l.blockScalar(i).end
	case o.has(quotedStyles):
		end = quotedEnd(l.src, body)
	default:
		end = plainEnd(l.src, body, o.value)
	}
	l.pos = max(l.pos, min(end, len(l.src)))
}
