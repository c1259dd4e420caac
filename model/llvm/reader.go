package llvm

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/internal/comments"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A reader is a recursive-descent parser. It reports an error by panicking
// with an *ir.ReadError.
type reader struct {
	lexer
	prev     tokenKind
	prevEnd  int
	prevLine int32
	depth    int // of nested types and constants

	// The statement being read. A constant uses the ends of text and args as a stack.
	form    form
	text    []byte
	args    []ir.Operand
	targets []ir.BlockID

	lead     string             // the comments and blank lines before the top-level statement
	comments []comments.Comment // read since its start

	m *ir.Module
	d *dialect
	symbols
	words   map[string]*typ // the types that are one word
	recent  *typ            // the last of those to be used
	pointer map[pointerKey]*typ
	forms   map[string]*form
	keys    map[string]string // by text without attachments
	calls   []*ir.Instr       // their effects wait for the declarations
	labels  []*ir.Instr       // blockaddress constants wait for their functions
	piece   *piece
	*body   // nil outside a function

	numberedLabels bool // some label is written as 5:

	instrs   slab[ir.Instr]
	blocks   slab[ir.Block]
	lists    slab[*ir.Instr]
	operands slab[ir.Operand]
	edges    slab[ir.BlockID]
	results  slab[ir.Value]
}

// symbols are what the names and numbers of a module stand for.
type symbols struct {
	globals map[ir.Symbol]ir.Global
	named   map[ir.Symbol]*typ
	groups  map[string]flags
}

func newReader(typedPointers bool) *reader {
	return readerOf(&ir.Module{Globals: make([]ir.GlobalDef, 1), Bound: 1}, &dialect{
		typedPointers: typedPointers, interned: map[internKey]ir.Global{}, funcs: map[ir.Global]*funcInfo{},
		names: symbols{map[ir.Symbol]ir.Global{}, map[ir.Symbol]*typ{}, map[string]flags{}},
	})
}

// resume returns a reader that goes on with a copy of a module.
func resume(m *ir.Module) *reader {
	d := *m.Dialect.(*dialect)
	d.interned, d.funcs = maps.Clone(d.interned), maps.Clone(d.funcs)
	d.names = symbols{maps.Clone(d.names.globals), maps.Clone(d.names.named), maps.Clone(d.names.groups)}
	return readerOf(&ir.Module{Globals: slices.Clone(m.Globals), Decls: slices.Clip(m.Decls),
		Funcs: slices.Clone(m.Funcs), Bound: m.Bound}, &d)
}

func readerOf(m *ir.Module, d *dialect) *reader {
	m.Dialect = d
	return &reader{
		m: m, d: d, symbols: d.names,
		words: map[string]*typ{}, pointer: map[pointerKey]*typ{}, forms: map[string]*form{}, keys: map[string]string{},
	}
}

// A slab hands out small slices of a few large allocations.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) clone(items ...T) []T {
	n := len(items)
	if n == 0 {
		return nil
	}
	if n > len(s.free) {
		s.size = min(2*s.size+32, 4096)
		s.free = make([]T, max(n, s.size))
	}
	part := s.free[:n:n]
	s.free = s.free[n:]
	copy(part, items)
	return part
}

func (r *reader) fail(format string, args ...any) { r.failAt(r.tok, format, args...) }

func (r *reader) failAt(t token, format string, args ...any) {
	col := int(t.pos) - strings.LastIndexByte(r.src[:t.pos], '\n')
	panic(&ir.ReadError{Line: int(t.line), Col: col, Msg: fmt.Sprintf(format, args...)})
}

func (r *reader) expected(what string) { r.fail("expected %s, found %s", what, r.found()) }

// found describes the current token for a message.
func (r *reader) found() string {
	if r.tok.kind == tEnd {
		return "the end of the text"
	}
	return fmt.Sprintf("%.40q", r.tok.text)
}

// skip moves past the current token, and leaves it out of the template.
func (r *reader) skip() {
	r.prev, r.prevEnd = r.tok.kind, r.pos
	r.prevLine = r.line
	r.next()
	if int(r.tok.pos) > r.prevEnd+1 {
		r.comments = append(r.comments, commentsIn(r.src, r.prevEnd, int(r.tok.pos), r.prevLine)...)
	}
	if r.tok.kind != tBad {
		return
	}
	if strings.HasSuffix(r.tok.text, `"`) {
		r.fail("this string is not closed")
	}
	r.fail("unexpected character %.1q", r.src[r.tok.pos:])
}

// space copies the white space before the current token, as one blank.
func (r *reader) space() {
	if r.tok.spaced && len(r.text) > 0 {
		r.text = append(r.text, ' ')
	}
	r.tok.spaced = false
}

// take copies the current token to the template, and returns it.
func (r *reader) take() string {
	text := r.tok.text
	if r.tok.kind == tEnd {
		r.fail("the text ends in the middle of a statement")
	}
	r.space()
	if r.tok.kind == tWord || len(text) == 1 {
		r.text = append(r.text, text...)
	} else {
		r.text = appendPrintable(r.text, text)
	}
	r.skip()
	return text
}

func (r *reader) accept(k tokenKind) bool {
	if r.tok.kind != k {
		return false
	}
	r.take()
	return true
}

func (r *reader) expect(k tokenKind) {
	if !r.accept(k) {
		r.expected(strconv.Quote(string(rune(k))))
	}
}

func (r *reader) acceptWord(word string) bool { return r.tok.text == word && r.accept(tWord) }

func (r *reader) expectWord(word string) {
	if !r.acceptWord(word) {
		r.expected(strconv.Quote(word))
	}
}

// word reads any keyword.
func (r *reader) word(what string) string {
	if r.tok.kind != tWord {
		r.expected(what)
	}
	return r.take()
}

// quoted reads a string, and returns the bytes that it stands for.
func (r *reader) quoted() string {
	if r.tok.kind != tString {
		r.expected("a string")
	}
	text := r.take()
	return unescape(text[1 : len(text)-1])
}

func (r *reader) number() uint64 {
	n, err := strconv.ParseUint(r.tok.text, 10, 64)
	if err != nil {
		r.expected("a number")
	}
	r.take()
	return n
}

func (r *reader) peek() token {
	l := r.lexer
	l.next()
	return l.tok
}

// comma takes a comma, unless it starts the metadata attachments.
func (r *reader) comma() bool { return r.tok.kind == ',' && r.peek().kind != tMeta && r.accept(',') }

// list reads items between commas, and the closing bracket.
func (r *reader) list(closing tokenKind, item func()) {
	for more := r.tok.kind != closing; more; more = r.accept(',') {
		item()
	}
	r.expect(closing)
}

// enter counts a level of nesting, which leave ends.
func (r *reader) enter() {
	r.depth++
	r.limitNesting(r.depth)
}

func (r *reader) leave() { r.depth-- }

func (r *reader) limitNesting(depth int) {
	if depth > maxNesting {
		r.fail("types and constants may nest at most %d deep", maxNesting)
	}
}

// begin starts the template of a statement.
func (r *reader) begin() {
	r.text = r.text[:0]
	r.args = r.args[:0]
	r.targets = r.targets[:0]
}

var (
	topLevelWords = wordSet("define declare attributes target source_filename module uselistorder uselistorder_bb")

	// continuations are the words that go on with a statement from a new line.
	continuations = wordSet(`align alwaysinline cold comdat convergent gc local_unnamed_addr memory noinline
		noreturn nounwind readnone readonly section syncscope unnamed_addr uwtable willreturn
		allockind allocsize argmemonly builtin hot inlinehint minsize mustprogress naked nobuiltin nocallback
		noduplicate nofree nomerge nonlazybind norecurse nosync optnone optsize partition returns_twice speculatable
		ssp sspreq sspstrong strictfp vscale_range writeonly
		unordered monotonic acquire release acq_rel seq_cst`)
)

// atEnd reports whether the statement of form f, whose known parts have been
// read, ends before the current token. LLVM has no separator, so this looks
// for the start of the next.
func (r *reader) atEnd(f *form) bool {
	t, continued := &r.tok, r.prev == ',' || r.prev == '='
	switch t.kind {
	case tEnd:
		return true
	case tLabel, '}':
		return r.body != nil
	case tHash:
		return !isNumbered(*t)
	case tLocal, tGlobal, tMeta, tCaret:
		return t.kind == tLocal && t.first && !continued || r.peek().kind == '='
	case tWord:
		switch {
		case continued:
			return false
		case t.first:
			return !continuations[t.text]
		case r.body != nil:
			return f.class != unknownOp && opcodes[t.text] != unknownOp
		}
		return topLevelWords[t.text] || r.peek().kind == '='
	}
	return false
}

// rest copies what is left of a statement, and notes where its attachments are.
func (r *reader) rest(f *form) {
	f.attached = -1
	for !r.atEnd(f) {
		if r.tok.kind != ',' {
			r.attribute(f)
			continue
		}
		if next := r.peek(); next.kind == tMeta && !isNumbered(next) && len(next.text) > 1 {
			r.attachment(f)
		} else {
			r.take()
		}
	}
	if f.attached < 0 {
		f.attached = len(r.text)
	}
}

// attachment reads a comma, a kind of metadata and its node.
func (r *reader) attachment(f *form) {
	start := len(r.text)
	if f.attached < 0 {
		f.attached = start
	}
	r.take()
	kind := r.take()
	r.node(f)
	if kind == "!prof" {
		f.weights = [2]int{start, len(r.text)}
	}
}

// node copies metadata: !7, !"text", !{...} or !DIThing(...).
func (r *reader) node(f *form) {
	if r.tok.kind != tMeta {
		r.expected("metadata")
	}
	if numbered := isNumbered(r.tok); r.take() == "!" || !numbered && r.tok.kind == '(' {
		r.opaque(f)
	}
	r.piece.refers = true
}

// groupOf returns the name under which to look up an attribute group of f. The
// numbers in a function that was printed alone would find another's.
func (r *reader) groupOf(f *form, number string) string {
	const notShown = "#?"
	switch {
	case !r.piece.alone:
		return number
	case f.name == "define" && r.piece.group != "":
		return r.piece.group
	}
	return notShown
}

// attribute copies a keyword with its argument, or any other token or
// bracketed group, and notes in f what it knows.
func (r *reader) attribute(f *form) {
	switch t := r.tok; {
	case t.kind == tHash:
		d := f.more()
		d.groups = append(d.groups, r.groupOf(f, r.take()))
		r.piece.refers = true
	case t.kind == tString:
		r.take()
		if r.accept('=') {
			r.quoted()
		}
	case t.kind != tWord || t.text == "blockaddress" || t.text == "label":
		r.opaque(f)
	default:
		f.flags |= flagWords[r.take()]
		switch {
		case t.text == "align" && r.tok.kind == tNumber, t.text == "cc":
			r.number()
		case r.tok.kind == '(':
			start := len(r.text)
			r.opaque(f)
			if t.text == "memory" && string(r.text[start:]) == "(none)" {
				f.flags |= noMemory
			}
		}
	}
}

// opaque copies a token or a bracketed group that is not understood. It makes
// holes for what may be renumbered: block addresses and, in an unknown
// instruction, values and labels.
func (r *reader) opaque(f *form) {
	start, unknown := r.tok, f.class == unknownOp && r.body != nil
	for depth := 0; ; {
		switch t := r.tok; {
		case t.kind == tEnd && depth > 0:
			r.failAt(start, "this %s is not closed", start.text)
		case t.kind == '(' || t.kind == '[' || t.kind == '{':
			depth++
			r.take()
		case t.kind == ')' || t.kind == ']' || t.kind == '}':
			depth--
			if depth < 0 {
				r.fail("unexpected %s", r.found())
			}
			r.take()
		case t.text == "blockaddress" && f.class != useListOp:
			r.operand(r.pointerTo(r.wordType("i8"), 0))
		case unknown && t.text == "label":
			r.target()
		case unknown && (t.kind == tGlobal || t.kind == tLocal && !r.namesType()):
			r.operand(nil)
		case t.kind == tLocal && depth == 0 && r.body != nil && f.class != useListOp && !unknown:
			r.fail("unexpected %s after the operands of %s", r.found(), f.name)
		default:
			r.take()
		}
		if depth == 0 {
			return
		}
	}
}

// namesType guesses whether a local token in unknown syntax is a type.
func (r *reader) namesType() bool {
	s := r.symbol()
	return r.named[s] != nil && !r.values.has(s, r.f.Values)
}

// keywords reads the flags and attributes that precede a type.
func (r *reader) keywords(f *form) {
	for r.tok.kind == tString || r.tok.kind == tWord && !isTypeWord(r.tok.text) && opcodes[r.tok.text] == unknownOp {
		if next := r.peek().kind; r.tok.kind == tWord && (next == ',' || next == tGlobal) {
			return // it stands where the type should
		}
		r.attribute(f)
	}
}
