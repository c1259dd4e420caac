package llvm

import "github.com/cfgstep/cfgstep/model/ir"

// target reads the word label and a block.
func (r *reader) target() {
	r.expectWord("label")
	r.blockName()
}

// blockName reads a block, adds it to targets and leaves a hole for it.
func (r *reader) blockName() {
	if r.tok.kind != tLocal {
		r.expected("a label")
	}
	r.space()
	r.targets = append(r.targets, r.label(r.symbol()))
	r.text = append(r.text, targetHole)
	r.skip()
}

func (r *reader) targetList() {
	r.expect('[')
	r.list(']', r.target)
}

// control reads a phi or one of the ordinary terminators.
func (r *reader) control(f *form) *typ {
	result := r.void()
	switch f.name {
	case "phi":
		f.kind, result = ir.Phi, r.phi(f)
	case "br":
		f.kind = ir.Jump
		if r.tok.text != "label" {
			f.kind = ir.Branch
			r.typed()
			r.expect(',')
			r.target()
			r.expect(',')
		}
		r.target()
	case "switch":
		f.kind = ir.Switch
		r.cases()
	case "indirectbr":
		f.kind = ir.Indirect
		r.typed()
		r.expect(',')
		r.targetList()
	case "ret":
		f.kind = ir.Return
		if t := r.typ(); t.kind != voidType {
			r.operand(t)
		}
	case "unreachable":
		f.kind = ir.Unreachable
	}
	if !r.atEnd(f) && (r.tok.kind != ',' || r.peek().kind != tMeta) {
		r.fail("unexpected %s after the operands of %s", r.found(), f.name)
	}
	return result
}

func (r *reader) phi(f *form) *typ {
	r.keywords(f)
	f.typ = r.typ()
	head := len(r.text)
	for more := r.tok.kind == '['; more; more = r.comma() {
		r.expect('[')
		r.operand(f.typ)
		r.expect(',')
		r.blockName()
		r.expect(']')
	}
	r.text = r.text[:head]
	return f.typ
}

func (r *reader) cases() {
	head := len(r.text)
	r.typed()
	r.expect(',')
	r.target()
	r.expect('[')
	for !r.accept(']') {
		r.typed()
		r.expect(',')
		r.target()
	}
	r.text = r.text[:head]
}

// exception reads the instructions of exception handling, but for invoke.
func (r *reader) exception(f *form) *typ {
	token := r.wordType("token")
	switch f.name {
	case "resume":
		f.kind = ir.Halt
		r.typed()
		return r.void()
	case "landingpad":
		return r.landingPad()
	case "catchret", "cleanupret":
		f.kind = ir.Indirect
		r.expectWord("from")
		r.operand(token)
		if r.acceptWord("to") {
			r.target()
		} else {
			r.unwind()
		}
		return r.void()
	}
	r.expectWord("within")
	r.operand(token)
	if f.name == "catchswitch" {
		f.kind = ir.Indirect
		r.targetList()
		r.unwind()
	} else {
		r.expect('[')
		r.list(']', func() { r.argument(f) })
	}
	return token
}

func (r *reader) landingPad() *typ {
	t := r.typ()
	for {
		if r.acceptWord("catch") || r.acceptWord("filter") || r.acceptWord("personality") {
			r.typed()
		} else if !r.acceptWord("cleanup") {
			return t
		}
	}
}

func (r *reader) unwind() {
	r.expectWord("unwind")
	if r.acceptWord("to") {
		r.expectWord("caller")
	} else {
		r.target()
	}
}
