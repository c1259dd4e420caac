package llvm

import (
	"cmp"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A piece is what is known of one text once it has been read.
type piece struct {
	whole  bool   // it has more than definitions of functions, so it claims to be a module
	refers bool   // to attribute groups or metadata
	alone  bool   // see Piece
	group  string // likewise

	last     *ir.Func // the last function that it defines
	measured int      // how far sizeHint has looked
}

var linkages = wordSet(`private internal available_externally linkonce weak common appending
	extern_weak linkonce_odr weak_odr external`)

func (r *reader) readPiece(text string, p Piece) {
	r.lexer, r.piece = lexer{src: text, line: int32(p.FirstLine + 1)}, &piece{alone: p.Alone, group: p.Group}
	r.skip()
	r.endStatement()
	if r.atBlocks() {
		r.fragment(cmp.Or(p.Func, "fragment"))
	}
	for r.tok.kind != tEnd {
		r.topLevel()
	}
	r.d.epilogue = strings.TrimRight(r.lead, " \t\n")
	if p.Lines != nil && r.piece.last != nil {
		relocate(r.piece.last, p)
	}
}

// relocate gives a function that has just been read the lines that its piece lists.
func relocate(f *ir.Func, p Piece) {
	move := func(line *int32) {
		if i := int(*line) - p.FirstLine - 1; 0 <= i && i < len(p.Lines) {
			*line = p.Lines[i]
		}
	}
	for b := range f.Blocks() {
		move(&b.Line)
		for _, in := range b.Instrs {
			move(&in.Line)
		}
	}
}

// atBlocks reports whether the text starts inside a function.
func (r *reader) atBlocks() bool {
	l := r.lexer
	if l.tok.kind == tLocal && l.next() == '=' {
		l.next()
	}
	op := opcodes[l.tok.text]
	return r.tok.kind == tLabel || r.tok.kind == tHash || op != unknownOp && op != useListOp
}

func (r *reader) topLevel() {
	r.begin()
	first := r.tok
	f := &form{name: first.text, class: declaration, detail: &detail{lead: r.lead}}
	defines, effect := ir.NoGlobal, ir.Other
	switch {
	case first.text == "define" || first.text == "declare":
		r.function(f)
		return
	case first.kind == tGlobal:
		defines = r.variable(f)
	case first.kind == tLocal:
		defines = r.typeDefinition(f)
	case first.text == "attributes":
		r.attributeGroup(f)
	case first.text == "target" || first.text == "source_filename" || first.text == "module":
		r.property()
	case opcodes[first.text] == useListOp:
		f.class = useListOp
		r.useList()
	case first.kind == tMeta:
		f.name, effect = "metadata", ir.Debug
		r.take()
		r.expect('=')
	case first.kind == tCaret || first.text == "deplibs" || first.text[0] == '$':
		f.name = "entry"
		r.take()
		r.accept(tString)
		r.expect('=')
	default:
		r.expected("a function, a global, a type or metadata")
	}
	r.rest(f)
	in := r.declared(f, first.line)
	in.Effect = effect
	f.comments = r.endStatement()
	if first.kind == tGlobal {
		r.m.Globals[defines].Def = in
	}
	r.m.Decls = append(r.m.Decls, ir.Decl{Instr: in, Defines: defines})
}

// declared makes the instruction for a statement that has a form of its own.
func (r *reader) declared(f *form, line int32) *ir.Instr {
	f.text, f.args = string(r.text), len(r.args)
	return &r.instrs.clone(ir.Instr{Op: f, Args: r.operands.clone(r.args...), Line: line, Effect: ir.Other})[0]
}

// property reads the target, the source's name or module-level assembly.
func (r *reader) property() {
	r.piece.whole = true
	name := r.take()
	if name != "source_filename" {
		name = r.word("triple, datalayout or asm")
	}
	r.accept('=')
	switch value := r.quoted(); {
	case name == "datalayout":
		r.d.layout = dataLayout(value)
	case name == "triple" && r.d.layout == "" &&
		(strings.HasPrefix(value, "amdgcn") || strings.HasPrefix(value, "r600")):
		r.d.layout = "A5" // the verifier demands it of these targets
	}
}

func (r *reader) attributeGroup(f *form) {
	r.take()
	group := r.tok.text
	r.expect(tHash)
	r.expect('=')
	r.expect('{')
	for !r.accept('}') {
		r.attribute(f)
	}
	r.groups[group] = f.flags
}

// useList copies a uselistorder directive, which needs no holes: it is
// written only while nothing has changed.
func (r *reader) useList() {
	for r.take(); r.prev != ',' || r.tok.kind != '{' || r.peek().kind != tNumber; {
		r.take()
	}
	r.take()
	r.list('}', func() { r.number() })
}

func (r *reader) typeDefinition(f *form) ir.Global {
	at, s := r.tok, r.symbol()
	r.take()
	r.expect('=')
	r.expectWord("type")
	f.name = "type"
	body := &typ{kind: opaqueType}
	if !r.acceptWord("opaque") {
		body = r.typ()
	}
	if r.named[s] == nil && body.kind != structType && body.kind != opaqueType {
		if len(body.text) > maxAlias {
			r.failAt(at, "a type that has an alias may be at most %d bytes long", maxAlias)
		}
		r.named[s] = body
		return ir.NoGlobal
	}
	t := r.namedType(s)
	if t.kind != unseenType {
		r.failAt(at, "type %s is defined twice", spell('%', s))
	}
	if body.kind != structType && body.kind != opaqueType {
		r.failAt(at, "type %s is used before its definition, so it must be a struct", t.text)
	}
	t.kind = body.kind
	t.elems = body.elems
	t.packed = body.packed
	return t.id
}

// variable reads a global variable, an alias or an ifunc.
func (r *reader) variable(f *form) ir.Global {
	r.piece.whole = true
	at, g := r.tok, r.global(r.symbol(), nil)
	if r.m.Globals[g].Def != nil {
		r.failAt(at, "%s is defined twice", spell('@', r.m.Globals[g].Symbol))
	}
	r.take()
	r.expect('=')
	space := uint64(0)
	for f.name = ""; f.name == ""; {
		switch word := r.tok.text; {
		case word == "global" || word == "constant" || word == "alias" || word == "ifunc":
			f.name = r.take()
		case word == "addrspace":
			space = r.addressSpace()
		case r.tok.kind != tWord || isTypeWord(word):
			r.expected("global, constant or alias")
		default:
			r.linkage(f)
		}
	}
	r.keywords(f)
	f.typ = r.typ()
	address := r.pointerTo(f.typ, space)
	switch {
	case f.name == "alias" || f.name == "ifunc":
		address = r.aliasee(f)
	case f.linkage != "external" && f.linkage != "extern_weak":
		r.operand(f.typ)
	}
	if f.name == "constant" {
		f.flags |= immutable
	}
	r.m.Globals[g].Type = address.global()
	return g
}

// linkage reads one of the keywords that start a global or a function.
func (r *reader) linkage(f *form) {
	if linkages[r.tok.text] {
		f.linkage = r.tok.text
	}
	r.attribute(f)
}

// aliasee reads what an alias stands for, and returns the alias's type.
func (r *reader) aliasee(f *form) *typ {
	t := f.typ // before LLVM 3.8, the only type written
	if r.accept(',') {
		t = nil
		if r.atType() {
			t = r.typ()
		}
	}
	r.operand(t)
	if t == nil {
		t = typeOf(r.m, r.m.TypeOf(nil, r.args[0]))
	}
	if !t.is(pointerType) || t == f.typ {
		return t
	}
	return r.pointerTo(f.typ, t.n)
}

// finish settles what depends on later statements.
func (r *reader) finish() *ir.Module {
	r.resolveLabels()
	r.d.addresses = len(r.labels) > 0
	for _, in := range r.calls {
		in.Effect = r.callEffect(in)
	}
	r.d.oldLabels = r.d.oldLabels && !r.numberedLabels
	r.d.globals = len(r.m.Globals)
	undefined := false
	for i := range r.m.Globals[1:] {
		switch g := &r.m.Globals[i+1]; {
		case g.Def != nil:
		case strings.HasPrefix(g.Name, "llvm."): // LLVM declares an intrinsic on its first use
			g.Def = &ir.Instr{Op: &form{name: "declare", class: declaration, key: "declare", detail: noDetail}}
		default:
			undefined = true
		}
	}
	for _, info := range r.d.funcs {
		if p := info.piece; p != nil { // else it is shared with a finished module
			info.open, info.piece = !p.whole && (undefined || p.refers && len(r.m.Decls) == 0), nil
		}
	}
	return r.m
}
