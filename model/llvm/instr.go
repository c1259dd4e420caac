package llvm

import (
	"encoding/binary"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// instruction reads one instruction into the open block.
func (r *reader) instruction() {
	first, name := r.tok, ir.Symbol{Num: r.counter}
	named := first.kind == tLocal
	if named {
		name = r.symbol()
		r.skip()
		if r.tok.kind != '=' {
			r.expected(`"="`)
		}
		r.skip()
	}
	if r.tok.kind != tWord && r.tok.kind != tHash {
		r.expected("an instruction")
	}
	f := &r.form
	*f = form{name: r.tok.text, class: opcodes[r.tok.text], detail: noDetail}
	if r.tok.kind == tHash {
		f.class = debugOp
	}
	r.take()
	result := r.operation(f)
	r.rest(f)
	if named && result.is(voidType) {
		r.failAt(first, "this %s has no result to name", f.name)
	}
	if (f.name == "phi" || f.name == "landingpad") && result.is(voidType) {
		r.failAt(first, "a %s cannot have type void", f.name)
	}
	if f.class == unknownOp && len(r.targets) > 0 {
		f.kind = ir.Indirect
	}
	r.foldIntrinsic(f)
	in := r.numbered(&r.instrs.clone(ir.Instr{
		Op: r.internForm(f), Args: r.operands.clone(r.args...), Targets: r.edges.clone(r.targets...),
		Line: first.line, Kind: f.kind, Effect: r.effect(f),
	})[0])
	if named || f.class != unknownOp && !result.is(voidType) {
		in.Results = r.results.clone(r.define(name, result, first))
	}
	if f.class == callOp && f.kind == ir.Plain {
		r.calls = append(r.calls, in)
	}
	r.code = append(r.code, in)
	if in.Kind.IsTerminator() {
		r.closeBlock()
	}
}

// internForm returns the shared form that equals f with the statement's text.
func (r *reader) internForm(f *form) *form {
	size := len(r.text)
	if f.kind == ir.Switch || f.kind.IsMerge() { // their text leaves out something
		r.text = append(append(binary.AppendUvarint(r.text, uint64(len(r.targets))), f.open...), f.close...)
	}
	shared := r.forms[string(r.text)]
	if shared == nil {
		key := string(r.text)
		shared = new(*f)
		shared.text = key[:size]
		shared.args = len(r.args)
		shared.edges = len(r.targets)
		shared.key = r.keyOf(shared)
		r.forms[key] = shared
	}
	return shared
}

// keyOf returns f.Key, which forms that differ only in attachments share.
func (r *reader) keyOf(f *form) string {
	if f.class == debugOp {
		return ""
	}
	text := f.text[:f.attached]
	if r.keys[text] == "" {
		r.keys[text] = f.Key()
	}
	return r.keys[text]
}

// effect returns the effect of the instruction just read. That of a call is
// refined once its callee is known.
func (r *reader) effect(f *form) ir.Effect {
	switch {
	case f.class == debugOp:
		return ir.Debug
	case f.class == callOp:
		return ir.Call
	case f.class == unknownOp || f.class == exceptionOp || f.name == "freeze" ||
		f.flags&(volatile|atomic|specialSlot) != 0:
		return ir.Other
	case f.class != memoryOp || f.name == "getelementptr":
		return ir.Pure
	case f.name == "load":
		return ir.Load
	case f.name == "store":
		return ir.Store
	case f.name == "alloca" && r.block.ID == r.f.Entry():
		if len(r.args) == 0 {
			return ir.Variable
		}
		if n, ok := r.d.Int(r.m, r.args[0]); ok && n == 1 {
			return ir.Variable
		}
	}
	return ir.Other
}

// operation reads what follows the mnemonic, up to the part that only rest
// copies. It returns the type of the result: void if there is none, and nil
// if it is unknown.
func (r *reader) operation(f *form) *typ {
	switch f.class {
	case unaryOp:
		r.keywords(f)
		return r.typed()
	case binaryOp:
		r.keywords(f)
		return r.pair()
	case compareOp:
		for flagWords[r.tok.text] != 0 {
			r.attribute(f)
		}
		f.pred = r.word("a predicate")
		return r.shaped(r.wordType("i1"), r.pair())
	case castOp:
		r.keywords(f)
		r.typed()
		r.expectWord("to")
		f.typ = r.typ()
		return f.typ
	case listOp:
		return r.listOperation(f)
	case memoryOp:
		return r.memoryOperation(f)
	case callOp:
		return r.call(f)
	case controlOp:
		return r.control(f)
	case exceptionOp:
		return r.exception(f)
	case debugOp:
		r.expect('(')
		r.list(')', func() { r.metadata(f, 0) })
		return r.void()
	}
	return nil
}

func (r *reader) void() *typ { return r.wordType("void") }

// pair reads a type and two operands.
func (r *reader) pair() *typ {
	t := r.typed()
	r.expect(',')
	r.operand(t)
	return t
}

// thenTyped reads a comma, a type and an operand.
func (r *reader) thenTyped() *typ {
	r.expect(',')
	return r.typed()
}

func (r *reader) listOperation(f *form) *typ {
	r.keywords(f)
	first := r.typed()
	switch f.name {
	case "select":
		r.thenTyped()
		return r.thenTyped()
	case "extractelement":
		r.thenTyped()
		return first.elem(0)
	case "insertelement":
		r.thenTyped()
		r.thenTyped()
		return first
	case "shufflevector":
		r.thenTyped()
		return r.shaped(first.elem(0), r.thenTyped())
	case "insertvalue":
		r.thenTyped()
	}
	part := first
	for r.comma() {
		i := r.number()
		d := f.more()
		d.indices = append(d.indices, i)
		part = part.elem(i)
	}
	if f.name == "extractvalue" {
		return part
	}
	return first
}

func (r *reader) memoryOperation(f *form) *typ {
	switch f.name {
	case "fence":
		return r.void()
	case "atomicrmw":
		for flagWords[r.tok.text] != 0 {
			r.attribute(f)
		}
		f.pred = r.word("an operation")
		r.typed()
		return r.thenTyped()
	}
	r.keywords(f)
	switch f.name {
	case "alloca":
		return r.alloca(f)
	case "load":
		r.address(f)
		return f.typ
	case "store":
		f.typ = r.typed()
		r.thenTyped()
		slices.Reverse(r.args)
		return r.void()
	case "getelementptr":
		return r.elementPointer(f)
	case "cmpxchg":
		r.typed()
		r.thenTyped()
		return r.structOf([]*typ{r.thenTyped(), r.wordType("i1")}, false)
	}
	r.typed() // va_arg
	r.expect(',')
	f.typ = r.typ()
	return f.typ
}

func (r *reader) alloca(f *form) *typ {
	f.typ = r.typ()
	space := uint64(0)
	for r.comma() {
		switch {
		case r.tok.text == "addrspace":
			space = r.addressSpace()
		case r.atType():
			r.typed()
		default:
			r.attribute(f)
		}
	}
	return r.pointerTo(f.typ, space)
}

// address reads the type that a load or a getelementptr works on into f, and
// the pointer, whose type it returns. Before LLVM 3.7 only that was written.
func (r *reader) address(f *form) *typ {
	t := r.typ()
	if r.accept(',') {
		f.typ = t
		return r.typed()
	}
	if !t.scalar().is(pointerType) || t.scalar().elem(0) == nil {
		r.expected(`","`)
	}
	f.typ, r.d.impliedTypes = t.scalar().elem(0), true
	r.operand(t)
	return t
}

func (r *reader) elementPointer(f *form) *typ {
	base := r.address(f)
	elem, shape := f.typ, base
	for first := true; r.comma(); first = false {
		if t := r.typed(); t.is(vectorType) {
			shape = t
		}
		if !first {
			elem = elem.elem(fieldIndex(r.m, r.args[len(r.args)-1]))
		}
	}
	pointer := base.scalar()
	if pointer.is(pointerType) && pointer.elem(0) != nil && elem != nil {
		pointer = r.pointerType(elem, pointer.n)
	}
	return r.shaped(pointer, shape)
}

// fieldIndex returns the value of an index into a struct, which is a constant
// or a vector of equal constants.
func fieldIndex(m *ir.Module, o ir.Operand) uint64 {
	if f := defOf(m, o); f.name == aggregateConst || f.name == "splat" {
		if elems := m.Globals[o.N].Def.Args; len(elems) > 0 {
			o = elems[0]
		}
	}
	return defOf(m, o).bits
}
