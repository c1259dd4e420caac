package llvm

import (
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A body is the reader's state inside a function.
type body struct {
	f       *ir.Func
	values  scope
	names   scope  // of blocks
	defined []bool // by Value
	counter uint32 // the number of the next unnamed value or block
	block   *ir.Block
	code    []*ir.Instr // of block
}

// newBody returns the state for a function whose text is about size bytes.
func newBody(size int) *body {
	const bytesPerValue = 32
	return &body{f: &ir.Func{Values: make([]ir.Symbol, 0, size/bytesPerValue)}}
}

// function reads a define or a declare.
func (r *reader) function(f *form) {
	first := r.tok
	r.take()
	for r.tok.kind == tMeta {
		r.take()
		r.node(f)
	}
	for linkages[r.tok.text] {
		r.linkage(f)
	}
	start := len(r.text)
	r.keywords(f)
	f.before = r.spanFrom(start)
	result := r.typ()
	if r.tok.kind != tGlobal {
		r.expected("the function's name")
	}
	at, g := r.tok, r.global(r.symbol(), nil)
	r.take()
	r.expect('(')
	r.body = newBody(r.sizeHint(first))
	b := r.body
	b.f.Global, b.f.Result = g, result.id
	f.typ = r.signature(result, func(t *typ) { r.parameter(f, t) })
	r.body = nil
	start = len(r.text)
	info := &funcInfo{firstNumber: b.counter, space: r.headerEnd(f)}
	f.after = r.spanFrom(start)
	f.key = strings.Join(strings.Fields(f.name+" "+f.linkage+" "+f.typ.text), " ")
	r.body = b
	b.f.Head = []*ir.Instr{r.numbered(r.declared(f, first.line))}
	if f.name == "define" {
		r.blocksUntil('}')
		r.begin()
		closing := r.tok.line
		r.take()
		b.f.Tail = append(b.f.Tail,
			r.numbered(r.declared(&form{name: "}", class: declaration, key: "}", detail: noDetail}, closing)))
	}
	r.body = nil
	f.comments = r.endStatement()
	r.piece.last = b.f
	if r.addFunc(b.f, info, at) {
		r.m.Globals[g].Def, r.m.Globals[g].Type = b.f.Head[0], r.pointerTo(f.typ, info.space).id
	}
}

// sizeHint returns the length of the function that starts with a token, if it
// is laid out as LLVM prints it, and else something smaller.
func (r *reader) sizeHint(first token) int {
	if first.text != "define" || int(first.pos) < r.piece.measured {
		return 0
	}
	text, _, _ := strings.Cut(r.src[first.pos:], "\n}")
	r.piece.measured = int(first.pos) + len(text)
	return len(text)
}

func (r *reader) parameter(f *form, t *typ) {
	f.params = append(f.params, r.paramAttributes())
	at, s := r.tok, ir.Symbol{Num: r.counter}
	if r.tok.kind == tLocal {
		s = r.symbol()
		r.take()
	}
	r.f.Params = append(r.f.Params, r.define(s, t, at))
}

// typeAttributes take a type in parentheses.
var typeAttributes = wordSet("byval byref sret inalloca preallocated elementtype")

// paramAttributes reads what stands between the type and the value of a
// parameter or an argument.
func (r *reader) paramAttributes() (p param) {
	f, start := form{class: declaration, detail: noDetail}, len(r.text)
	for r.tok.kind == tString || r.tok.kind == tWord && !r.atConstantWord() {
		if !typeAttributes[r.tok.text] || r.peek().kind != '(' {
			r.attribute(&f)
			continue
		}
		name := r.take()
		f.flags |= flagWords[name]
		r.take()
		t := r.typ()
		r.expect(')')
		if name == "byval" {
			p.byval = t
		} else if name != "elementtype" {
			p.pointee = t
		}
	}
	p.flags = f.flags
	p.attributes = r.spanFrom(start)
	return p
}

func (r *reader) atConstantWord() bool {
	return constantWords[r.tok.text] || opcodes[r.tok.text] != unknownOp || isHexInt(r.tok.text)
}

// headerEnd reads what follows the parameters, with the brace of a define,
// and returns the function's address space.
func (r *reader) headerEnd(f *form) uint64 {
	space := r.d.layout.space("P")
	for {
		switch word := r.tok.text; {
		case word == "addrspace":
			space = r.addressSpace()
		case word == "prefix" || word == "prologue" || word == "personality":
			r.take()
			r.typed()
		case f.name == "declare" && r.atEnd(f):
			r.piece.whole = true
			return space
		case f.name == "define" && r.accept('{'):
			return space
		case r.tok.kind == tMeta:
			r.take()
			r.node(f)
		case r.tok.kind == tWord && !topLevelWords[word] || r.tok.kind == tHash || r.tok.kind == tString:
			r.attribute(f)
		default:
			r.expected("an attribute or the function's body")
		}
	}
}

// addFunc adds f to the module, or lets it replace its namesake from an
// earlier piece. It reports false for a declaration of what is already defined.
func (r *reader) addFunc(f *ir.Func, info *funcInfo, at token) bool {
	g := r.m.Globals[f.Global]
	f.Name = globalName(g.Symbol)
	info.read = f
	info.piece, info.alone = r.piece, r.piece.alone
	info.index, info.decls = len(r.m.Funcs), len(r.m.Decls)
	switch old := r.d.funcs[f.Global]; {
	case old == nil && g.Def == nil:
		r.m.Funcs = append(r.m.Funcs, f)
	case old != nil && f.Entry() == ir.NoBlock:
		return false
	case old == nil || old.piece == r.piece && old.read.Entry() != ir.NoBlock:
		r.failAt(at, "%s is defined twice", spell('@', g.Symbol))
	default:
		info.index, info.decls = old.index, old.decls
		r.m.Funcs[old.index] = f
	}
	r.d.funcs[f.Global] = info
	return true
}

// fragment reads blocks that have no define around them.
func (r *reader) fragment(name string) {
	at := r.tok
	r.body = newBody(len(r.src))
	f := r.f
	f.Partial, f.Global = true, r.global(ir.Symbol{Name: name}, nil)
	if old := r.d.funcs[f.Global]; old != nil {
		f.Result = old.read.Result
	}
	r.counter = r.firstBlockNumber()
	r.blocksUntil(tEnd)
	r.body = nil
	r.addFunc(f, &funcInfo{}, at)
}

// firstBlockNumber returns the number of a fragment's first block, in case it
// has no label. It is then the function's entry, and so the lowest number
// among the predecessors of the block after it.
func (r *reader) firstBlockNumber() uint32 {
	if n, ok := r.oldLabelNumber(); ok {
		return n
	}
	_, preds, _ := strings.Cut(r.src[r.tok.pos:], "; preds = ")
	preds, _, _ = strings.Cut(preds, "\n")
	lowest := uint64(maxNumber)
	for pred := range strings.FieldsSeq(preds) {
		if n, err := strconv.ParseUint(strings.Trim(pred, "%,"), 10, 31); err == nil {
			lowest = min(lowest, n)
		}
	}
	return uint32(lowest % maxNumber)
}

// oldLabelNumber returns the number in a ; <label>:5 before the current token.
func (r *reader) oldLabelNumber() (uint32, bool) {
	_, text, _ := strings.Cut(r.src[r.prevEnd:r.tok.pos], oldLabel)
	n, err := strconv.ParseUint(text[:len(text)-len(strings.TrimLeft(text, "0123456789"))], 10, 31)
	return uint32(n), err == nil
}

// blocksUntil reads blocks up to a token, which it leaves.
func (r *reader) blocksUntil(end tokenKind) {
	for r.tok.kind != end && (r.tok.kind != '}' || r.peek().kind != tEnd) {
		r.begin()
		switch t := r.tok; {
		case t.kind == tLabel:
			r.labelled()
		case t.kind == tEnd || t.text == "define" || t.text == "declare":
			r.expected("the } that closes " + spell('@', r.m.Globals[r.f.Global].Symbol))
		case t.text == "uselistorder":
			r.useList()
			r.f.Tail = append(r.f.Tail,
				r.numbered(r.declared(&form{name: t.text, class: useListOp, key: t.text, detail: noDetail}, t.line)))
		default:
			if r.block == nil {
				r.unlabelled()
			}
			r.instruction()
		}
	}
	r.closeBlock()
	if r.f.Entry() == ir.NoBlock {
		r.fail("a function's body needs at least one block")
	}
	if r.tok.kind != end {
		r.skip()
	}
}

func (r *reader) labelled() {
	at, s := r.tok, r.symbol()
	r.numberedLabels = r.numberedLabels || s.Name == ""
	r.closeBlock()
	r.skip()
	if !r.f.Partial || r.f.Block(r.label(s)) == nil {
		r.openBlock(s, at)
		return
	}
	for r.tok.kind != tLabel && r.tok.kind != tEnd { // a loop's exit is printed once for each edge to it
		if r.tok.kind == '(' {
			r.opaque(&form{class: useListOp})
		} else {
			r.skip()
		}
	}
}

// unlabelled opens a block that takes the next number.
func (r *reader) unlabelled() {
	at := r.tok
	if r.labelLine != 0 {
		r.d.oldLabels, at.line = true, r.labelLine
		if n, ok := r.oldLabelNumber(); ok && r.f.Partial {
			r.counter = n
		}
	}
	r.openBlock(ir.Symbol{Num: r.counter}, at)
}

func (r *reader) openBlock(s ir.Symbol, at token) {
	id := r.label(s)
	if old := r.f.Block(id); old != nil {
		r.failAt(at, "label %s is defined twice, first on line %d", spell('%', s), old.Line)
	}
	r.count(s)
	r.block = &r.blocks.clone(ir.Block{ID: id, Line: at.line})[0]
	r.f.Append(r.block)
}

func (r *reader) closeBlock() {
	if r.block != nil {
		r.block.Instrs = r.lists.clone(r.code...)
	}
	r.block, r.code = nil, r.code[:0]
}

// count notes the definition of a value or a block, which may use up a number.
func (r *reader) count(s ir.Symbol) {
	if s.Name == "" {
		r.counter = s.Num + 1
		r.m.Bound = max(r.m.Bound, r.counter)
	}
}

// numbered gives an instruction its id.
func (r *reader) numbered(in *ir.Instr) *ir.Instr {
	in.ID = r.f.Instrs
	r.f.Instrs++
	return in
}

// label returns the block with a name, which may be defined later or never.
func (r *reader) label(s ir.Symbol) ir.BlockID {
	b := r.names.intern(s, r.f.Labels)
	if b == len(r.f.Labels) {
		r.f.AddLabel(s)
	}
	return ir.BlockID(b)
}

// value returns the value with a name. t is the type that this use gives it,
// which holds until it is defined.
func (r *reader) value(s ir.Symbol, t *typ) ir.Value {
	v := r.values.intern(s, r.f.Values)
	if v == len(r.f.Values) {
		s.Type = t.global()
		r.f.Values = append(r.f.Values, s)
		r.defined = append(r.defined, false)
	}
	return ir.Value(v)
}

func (r *reader) define(s ir.Symbol, t *typ, at token) ir.Value {
	v := r.value(s, t)
	if r.defined[v] {
		r.failAt(at, "%s is defined twice", spell('%', s))
	}
	r.defined[v] = true
	if t != nil {
		r.f.Values[v].Type = t.id
	}
	r.count(s)
	return v
}
