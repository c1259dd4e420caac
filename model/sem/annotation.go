package sem

import "github.com/cfgstep/cfgstep/model/ir"

// An Annotator is a Semantics that can tell what its lowering leaves out. No run
// depends on those things, but a proof must not pass a change to them.
type Annotator interface {
	// Annotations returns what f and its module say that no operation stands for.
	Annotations(f *ir.Func) Annotations
	// Ordering describes an instruction whose place among the accesses to memory
	// matters to other threads, such as an atomic one or a fence. For any other it is empty.
	Ordering(f *ir.Func, in *ir.Instr) string
}

// Annotations are what a lowering leaves out of one function.
type Annotations struct {
	Promises       []string // a later version may drop these, and may not add any
	Specialized    bool     // some constants may be replaced before it runs, and are lowered as their defaults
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

// Ordering is Annotator.Ordering for the instruction at a position.
func (p *Program) Ordering(fn *Func, at Position) string {
	a, ok := p.semantics.(Annotator)
	if !ok || !fn.HasBlocks() {
		return ""
	}
	if instrs := fn.Source.Block(at.Block).Instrs; int(at.Index) < len(instrs) {
		return a.Ordering(fn.Source, instrs[at.Index])
	}
	return ""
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
