package sem

import "github.com/cfgstep/cfgstep/model/ir"

// An Annotator is a Semantics that can tell what its lowering leaves out. No run
// depends on those things, but a proof must not pass a change to them.
type Annotator interface {
	// Annotations returns what f and its module say that no operation stands for.
	Annotations(f *ir.Func) Annotations
	// Remark returns what the lowering of an instruction leaves out, which for most is nothing.
	Remark(in *ir.Instr) Remark
}

// A Remark describes an instruction whose place among the accesses to memory
// matters, such as an atomic one or a fence.
type Remark struct {
	Text string // all of it but its operands; empty if there is no remark
	// MadeUp says that its operations are only one of the things that a device may do,
	// as with the size of an image. Its results have registers of their own.
	MadeUp bool
}

// Annotations are what a lowering leaves out of one function.
type Annotations struct {
	Promises       []string // a later version may drop these, and may not add any
	Specialized    bool     // sizes may depend on Parameters, and are lowered for one choice of those
	NullIsNoObject bool     // no pointer of the function is both null and valid
	Unmodelled     string   // something that is lowered as only one of the things that it may be
}

// Annotations returns what the lowering of f leaves out.
func (p *Program) Annotations(f *ir.Func) Annotations {
	if a, ok := p.semantics.(Annotator); ok && f != nil {
		return a.Annotations(f)
	}
	return Annotations{}
}

// Remark is Annotator.Remark.
func (p *Program) Remark(in *ir.Instr) Remark {
	if a, ok := p.semantics.(Annotator); ok {
		return a.Remark(in)
	}
	return Remark{}
}

// MakeUp builds an instruction whose Remark is MadeUp, and returns its results in new registers.
func (b *Builder) MakeUp(build func() Value) Value {
	folded := b.fn.FoldsAddresses
	v := build()
	b.fn.FoldsAddresses = folded // a proof does not look inside
	copied := b.regs(b.TypeOf(v))
	from := b.fn.Cells(v)
	for i, r := range b.fn.Cells(copied) {
		b.emit(Instr{Op: OpMove, Dst: r, A: from[i]})
	}
	return copied
}

// VariableAt returns the variable into which a constant points, or nil.
func (p *Program) VariableAt(c Cell) *Global {
	if id := ObjectOf(c.Bits); id >= FirstVariable && c.IsDefined() {
		return p.ByID[id]
	}
	return nil
}

// foldsAddress reports whether folding an operation on constants makes use of where a variable lies.
func (b *Builder) foldsAddress(in *Instr) bool {
	isAddress := func(r Reg) bool { return b.p.VariableAt(b.fn.Template[r]) != nil }
	switch rel := Relation(in.Flags); {
	case in.Op == OpOffset || in.Op >= OpMove || in.Op == OpZeroExtend && in.Width == 64 && in.Aux == 64:
		return false
	case in.Op == OpCompare && (rel == Equal || rel == Unequal) && (b.isZero(in.A) || b.isZero(in.B)):
		return false
	}
	return isAddress(in.A) || isAddress(in.B)
}
