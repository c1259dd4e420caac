package sem

import "github.com/cfgstep/cfgstep/model/ir"

// An Annotator is a Semantics that can tell what its lowering leaves out. No run
// depends on those things, but a proof must not pass a change to them.
type Annotator interface {
	// Annotations returns what f says that no operation stands for. For nil, it returns what the module says.
	Annotations(f *ir.Func) Annotations
	// Remark returns what the lowering of an instruction of f leaves out, which for most is nothing.
	Remark(f *ir.Func, in *ir.Instr) Remark
}

// A Remark describes an instruction that means more than its operations do.
type Remark struct {
	Kind RemarkKind
	Text string // all that matters of it but its operands; empty if there is no remark
}

// A RemarkKind says in which way operations fall short of their instruction.
type RemarkKind uint8

// The kinds of remark.
const (
	// Ordered says that its place among the accesses to memory matters, as with an atomic one or a fence.
	Ordered RemarkKind = iota
	// MadeUp says that its operations are only one of the things that a device may do,
	// as with the size of an image. Its results have registers of their own.
	MadeUp
	// Variant says that its results may differ from those of another instruction
	// with the same operations, as they do in precision. Unless they are constant, they have registers of their own.
	Variant
)

// Annotations are what a lowering leaves out of one function, or of a module.
type Annotations struct {
	Promises       []string     // a later version may drop these, and may not add any
	Settings       []Setting    // these must stay as they are
	Finite         []ir.BlockID // the blocks whose back edges promise that their loop ends, or else has effects
	Specialized    bool         // sizes may depend on Parameters, and are lowered for one choice of those
	Volatile       bool         // any access to memory may be volatile
	NullIsNoObject bool         // no pointer of the function is both null and valid
	Unmodelled     string       // something that is lowered as only one of the things that it may be
}

// A Setting is something that two versions must agree on.
type Setting struct {
	Subject string // in the user's words, such as "the calling convention"
	Text    string
	Unshown bool // the dump does not spell it out
}

// Annotations returns what the lowering of f leaves out, or for nil, that of the module.
func (p *Program) Annotations(f *ir.Func) Annotations {
	if a, ok := p.semantics.(Annotator); ok {
		return a.Annotations(f)
	}
	return Annotations{}
}

// Remark is Annotator.Remark.
func (p *Program) Remark(f *ir.Func, in *ir.Instr) Remark {
	if a, ok := p.semantics.(Annotator); ok {
		return a.Remark(f, in)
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
