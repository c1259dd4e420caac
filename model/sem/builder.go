package sem

import (
	"fmt"
	"math/big"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Builder lowers one function. It folds an operation on constants to a constant.
type Builder struct {
	p       *Program
	fn      *Func
	routine *Routine // whose start is being built, or nil
	block   ir.BlockID
	numbers map[number]Reg
	edges   map[[2]ir.BlockID]int32
	phis    map[ir.Value]Value // the registers that edges set
	depth   int                // of the constants being built
	call    int                // in the start of a routine, how many calls of entries precede this one

	// Floats holds the rules for the float operations that are added from now on.
	Floats Strictness
}

type number struct {
	s    Scalar
	bits uint64
}

func (p *Program) newBuilder(fn *Func) *Builder {
	b := &Builder{p: p, fn: fn, numbers: map[number]Reg{}, phis: map[ir.Value]Value{}, edges: map[[2]ir.BlockID]int32{}}
	fn.Classes = []*AccessClass{nil}
	fn.Constants = map[ir.Global]Value{}
	b.Zero(Bool) // so that register 0 exists
	return b
}

// A refusal unwinds the lowering of an instruction.
type refusal string

// Refuse gives up on the instruction being built, for a reason that follows
// its text in a message. It does not return.
func Refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

// Func returns the function being built, or nil in Semantics.Start.
func (b *Builder) Func() *ir.Func { return b.fn.Source }

// Block returns the block being built.
func (b *Builder) Block() *ir.Block { return b.fn.Source.Block(b.block) }

// Scalar returns the type of a register.
func (b *Builder) Scalar(r Reg) Scalar { return b.fn.Scalars[r] }

// TypeOf returns the type of a value.
func (b *Builder) TypeOf(v Value) Type { return b.fn.TypeOf(v) }

// Known returns the low 64 bits of a register, if it is a defined and exact constant.
func (b *Builder) Known(r Reg) (bits uint64, ok bool) {
	c := b.fn.Template[r]
	return c.Bits, b.fn.known[r] && c.IsDefined() && c.Approx <= AddressApprox
}

// isZero reports whether a register of up to 64 bits is the constant 0.
func (b *Builder) isZero(r Reg) bool {
	bits, ok := b.Known(r)
	return ok && bits == 0
}

// reg returns a new register, which starts undefined.
func (b *Builder) reg(s Scalar) Reg {
	if s.Bits < 1 || s.Bits > MaxBits {
		Refuse("integers may have at most %d bits", MaxBits)
	}
	fn := b.fn
	r := Reg(len(fn.Template))
	if r > maxRegisters {
		Refuse("a function may hold at most %d scalars", maxRegisters)
	}
	for i := range s.Limbs() {
		fn.Template = append(fn.Template, UndefinedCell(s.Limb(i).Bits))
		fn.Scalars = append(fn.Scalars, s.Limb(i))
		fn.known = append(fn.known, false)
	}
	fn.Scalars[r] = s
	return r
}

func (b *Builder) regs(t Type) Value { return Map(t, b.reg) }

// constant returns a new constant register, and its cells to fill in.
func (b *Builder) constant(s Scalar) (Reg, []Cell) {
	r := b.reg(s)
	for i := range s.Limbs() {
		b.fn.known[int(r)+i] = true
	}
	return r, b.fn.Template[r:]
}

// Const returns a constant, cut to the width of s.
func (b *Builder) Const(s Scalar, bits uint64) Reg {
	key := number{s, bits & Mask(min(s.Bits, 64))}
	if r, ok := b.numbers[key]; ok {
		return r
	}
	r, cells := b.constant(s)
	clear(cells)
	cells[0].Bits = key.bits
	b.numbers[key] = r
	return r
}

// Big returns an integer constant of any size or sign, cut to the width of s.
func (b *Builder) Big(s Scalar, n *big.Int) Reg {
	r, cells := b.constant(s)
	clear(cells)
	SetBig(cells, n, s.Bits)
	return r
}

// Like returns a small constant with the type of r, be it an integer or a float.
func (b *Builder) Like(r Reg, x float64) Reg {
	s := b.Scalar(r)
	switch {
	case s.IsFloat():
		return b.Const(s, s.Encode(x))
	case s.Bits > 64 && x < 0:
		return b.Big(s, big.NewInt(int64(x)))
	}
	return b.Const(s, uint64(int64(x)))
}

// Zero returns the constant whose bits are all 0.
func (b *Builder) Zero(s Scalar) Reg { return b.Const(s, 0) }

// SignBit returns the constant that has only its highest bit set.
func (b *Builder) SignBit(s Scalar) Reg {
	if s.Bits <= 64 {
		return b.Const(s, 1<<(s.Bits-1))
	}
	return b.Big(s, new(big.Int).Lsh(big.NewInt(1), uint(s.Bits-1)))
}

// Undef returns a value that a later program may replace by any other.
func (b *Builder) Undef(s Scalar) Reg {
	r, _ := b.constant(s)
	return r
}

// Poison returns an undefined value that spoils whatever is computed from it.
func (b *Builder) Poison(s Scalar) Reg {
	r, cells := b.constant(s)
	for i := range cells {
		cells[i].Undef = 0
		cells[i].Flags = Poison
	}
	return r
}

// Operand returns the value of an operand of the function being built.
func (b *Builder) Operand(o ir.Operand) Value {
	switch o.Kind {
	case ir.LocalRef:
		return b.local(ir.Value(o.N))
	case ir.GlobalRef:
		return b.unfolded(ir.Global(o.N))
	case ir.LabelRef:
		return Value{b.Label(ir.BlockID(o.N))}
	}
	Refuse("an operand is not a value")
	return nil
}

// Operands returns the scalars of several operands in one list.
func (b *Builder) Operands(args []ir.Operand) (all Value) {
	for _, o := range args {
		all = append(all, b.Operand(o)...)
	}
	return all
}

// Label returns the address of a block, which only Dispatch can use.
func (b *Builder) Label(block ir.BlockID) Reg {
	r, cells := b.constant(Ptr)
	cells[0] = Cell{Bits: uint64(block) + 1, Taint: Taint{Approx: AddressApprox}}
	return r
}

func (b *Builder) local(v ir.Value) Value {
	if b.fn.Values[v] == nil {
		b.fn.Values[v] = b.regs(b.p.semantics.Type(b.fn.Source.Values[v].Type))
	}
	return b.fn.Values[v]
}

func (b *Builder) global(g ir.Global) Value {
	const deepest = 1000
	if v, ok := b.fn.Constants[g]; ok {
		return v
	}
	if b.depth >= deepest {
		Refuse("constants may refer to each other at most %d deep", deepest)
	}
	size := len(b.fn.Code)
	b.depth++
	v := b.p.semantics.Constant(b, g)
	b.depth--
	if len(b.fn.Code) > size {
		Refuse("the constant %s cannot be worked out", b.p.Module.Dialect.GlobalText(b.p.Module, g))
	}
	b.fn.Constants[g] = v
	return v
}

func (b *Builder) emit(in Instr) { b.fn.Code = append(b.fn.Code, in) }

// effect adds an operation that needs a machine, and gives an s.
func (b *Builder) effect(in Instr, s Scalar) Reg {
	in.Dst = b.reg(s)
	b.emit(in)
	return in.Dst
}

// pure adds an operation on the registers A, B and C that gives an s.
func (b *Builder) pure(in Instr, s Scalar) Reg {
	in.Dst = b.reg(s)
	in.Wide = in.Width > 64 || s.Bits > 64
	b.compute(in)
	for i := range s.Limbs() {
		b.fn.known[int(in.Dst)+i] = b.fn.known[in.Dst]
	}
	return in.Dst
}

// compute emits an operation or folds it. Rounding and comparisons with undef are
// left to run time where possible, since a run may vary them.
func (b *Builder) compute(in Instr) {
	known := b.fn.known
	usesUndef := b.fn.Template[in.A].IsPlainUndef() || b.fn.Template[in.B].IsPlainUndef()
	varies := in.Op.rounds() || usesUndef && in.Op == OpCompare
	if !known[in.A] || !known[in.B] || !known[in.C] || b.depth == 0 && varies {
		b.emit(in)
		return
	}
	b.fn.FoldsAddresses = b.fn.FoldsAddresses || b.foldsAddress(&in)
	in.Eval(b.fn.Template, &Arithmetic{Finite: b.p.Traits.FiniteFloats})
	known[in.Dst] = true
}
