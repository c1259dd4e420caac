package interp

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Builder translates one function. An operation on constants is worked out
// at once, and gives a constant.
type Builder struct {
	p       *Program
	fn      *function
	routine *Routine // whose start is being built, or nil
	block   ir.BlockID
	known   []bool // by Reg
	numbers map[number]Reg
	edges   map[[2]ir.BlockID]int32
	depth   int // of the constants being built
}

type number struct {
	s    Scalar
	bits uint64
}

// A refusal unwinds the translation of an instruction.
type refusal string

// Refuse gives up on the instruction being built, for a reason that follows
// its text in a message. It does not return.
func Refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

// Func returns the function being built, or nil in Semantics.Start.
func (b *Builder) Func() *ir.Func { return b.fn.source }

// Block returns the block being built.
func (b *Builder) Block() *ir.Block { return b.fn.source.Block(b.block) }

// Scalar returns the type of a register.
func (b *Builder) Scalar(r Reg) Scalar { return b.fn.scalars[r] }

// TypeOf returns the type of a value.
func (b *Builder) TypeOf(v Value) Type { return b.fn.typeOf(v) }

// Known returns the low 64 bits of a register, if it is a defined constant.
func (b *Builder) Known(r Reg) (bits uint64, ok bool) {
	c := b.fn.template[r]
	return c.bits, b.known[r] && c.undef == 0 && !c.poisoned()
}

// reg returns a new register, which starts undefined.
func (b *Builder) reg(s Scalar) Reg {
	if s.Bits < 1 || s.Bits > MaxBits {
		Refuse("integers may have at most %d bits", MaxBits)
	}
	fn := b.fn
	r := Reg(len(fn.template))
	if r > maxRegisters {
		Refuse("a function may hold at most %d scalars", maxRegisters)
	}
	for i := range s.limbs() {
		fn.template, fn.scalars, b.known = append(fn.template, undefined(s.limb(i).Bits)), append(fn.scalars, s.limb(i)), append(b.known, false)
	}
	fn.scalars[r] = s
	return r
}

func (b *Builder) regs(t Type) Value { return Map(t, b.reg) }

// Map returns the register that f gives for each item.
func Map[T any](items []T, f func(T) Reg) Value {
	v := make(Value, len(items))
	for i, item := range items {
		v[i] = f(item)
	}
	return v
}

// Each returns the registers that f gives for 0 up to n.
func Each(n int, f func(i int) Reg) Value {
	v := make(Value, n)
	for i := range v {
		v[i] = f(i)
	}
	return v
}

// constant returns a new constant register, and its cells to fill in.
func (b *Builder) constant(s Scalar) (Reg, []cell) {
	r := b.reg(s)
	for i := range s.limbs() {
		b.known[int(r)+i] = true
	}
	return r, b.fn.template[r:]
}

// Const returns a constant, cut to the width of s.
func (b *Builder) Const(s Scalar, bits uint64) Reg {
	key := number{s, bits & ones(min(s.Bits, 64))}
	r, ok := b.numbers[key]
	if !ok {
		var cells []cell
		r, cells = b.constant(s)
		clear(cells)
		cells[0].bits, b.numbers[key] = key.bits, r
	}
	return r
}

// Big returns an integer constant of any size or sign, cut to the width of s.
func (b *Builder) Big(s Scalar, n *big.Int) Reg {
	r, cells := b.constant(s)
	clear(cells)
	spread(cells, n, s.Bits)
	return r
}

// Like returns a small constant with the type of r, be it an integer or a float.
func (b *Builder) Like(r Reg, x float64) Reg {
	s := b.Scalar(r)
	switch {
	case s.IsFloat():
		return b.Const(s, s.encode(x))
	case s.Bits > 64:
		return b.Big(s, big.NewInt(int64(x)))
	}
	return b.Const(s, uint64(int64(x)))
}

// Zero returns the constant whose bits are all 0.
func (b *Builder) Zero(s Scalar) Reg { return b.Const(s, 0) }

// Undef returns a value that a later program may replace by any other.
func (b *Builder) Undef(s Scalar) Reg {
	r, _ := b.constant(s)
	return r
}

// Poison returns an undefined value that spoils whatever is computed from it.
func (b *Builder) Poison(s Scalar) Reg {
	r, cells := b.constant(s)
	for i := range cells {
		cells[i].undef, cells[i].mark = 0, poison
	}
	return r
}

// Operand returns the value of an operand of the function being built.
func (b *Builder) Operand(o ir.Operand) Value {
	switch o.Kind {
	case ir.LocalRef:
		return b.local(ir.Value(o.N))
	case ir.GlobalRef:
		return b.global(ir.Global(o.N))
	case ir.LabelRef:
		return Value{b.Label(ir.BlockID(o.N))}
	}
	Refuse("an operand is not a value")
	return nil
}

// Label returns the address of a block, which only Dispatch can use.
func (b *Builder) Label(block ir.BlockID) Reg {
	r, cells := b.constant(Ptr)
	cells[0] = cell{bits: labelAddress(block), mark: addressDoubt}
	return r
}

func labelAddress(block ir.BlockID) uint64 { return uint64(block) + 1 }

func (b *Builder) local(v ir.Value) Value {
	if b.fn.values[v] == nil {
		b.fn.values[v] = b.regs(b.p.semantics.Type(b.fn.source.Values[v].Type))
	}
	return b.fn.values[v]
}

func (b *Builder) global(g ir.Global) Value {
	const deepest = 1000
	v, ok := b.fn.globals[g]
	if ok {
		return v
	}
	if b.depth++; b.depth > deepest {
		Refuse("constants may refer to each other at most %d deep", deepest)
	}
	size := len(b.fn.code)
	v = b.p.semantics.Constant(b, g)
	if b.depth--; len(b.fn.code) > size {
		Refuse("the constant %s cannot be worked out", b.p.module.Dialect.GlobalText(b.p.module, g))
	}
	b.fn.globals[g] = v
	return v
}

func (b *Builder) emit(in instr) { b.fn.code = append(b.fn.code, in) }

// pure adds an operation on the registers a, b and c that gives an s.
func (b *Builder) pure(in instr, s Scalar) Reg {
	in.dst = b.reg(s)
	b.compute(in)
	for i := range s.limbs() {
		b.known[int(in.dst)+i] = b.known[in.dst]
	}
	return in.dst
}

// compute emits an operation or works it out. Rounding is left to run time
// where possible, since a run may vary it.
func (b *Builder) compute(in instr) {
	if b.known[in.a] && b.known[in.b] && b.known[in.c] && (b.depth > 0 || !in.op.rounds()) {
		in.eval(b.fn.template, &arithmetic{finite: b.p.traits.FiniteFloats})
		b.known[in.dst] = true
		return
	}
	if in.widest() > 64 {
		cost := in.wideCost()
		b.action(func(l *lane, _ []cell) { l.spend(cost) })
	}
	b.emit(in)
}

// operation returns an instruction that works in the type of x.
func (b *Builder) operation(op Op, x, y Reg) instr {
	s := b.Scalar(x)
	return instr{op: op, kind: s.Kind, width: uint16(s.Bits), a: x, b: y, c: x}
}

func (b *Builder) sameWidth(x, y Reg) {
	if b.Scalar(x).Bits != b.Scalar(y).Bits {
		Refuse("its operands differ in width")
	}
}

// Op returns x op y. An operation of one operand ignores y.
func (b *Builder) Op(op Op, x, y Reg) Reg { return b.Checked(op, 0, x, y) }

// Checked is Op with a result that is poison if it wraps in one of the given ways.
func (b *Builder) Checked(op Op, wrap Wrap, x, y Reg) Reg {
	b.sameWidth(x, y)
	in := b.operation(op, x, y)
	if in.flags = uint8(wrap); op.rounds() && !b.Scalar(x).IsFloat() {
		return b.Opaque(Opaque{Name: fmt.Sprintf("arithmetic %d on %d-bit floats", op-FAdd, in.width)}, Value{x, y}, Type{b.Scalar(x)})[0]
	}
	return b.pure(in, b.Scalar(x))
}

// Not inverts each bit.
func (b *Builder) Not(x Reg) Reg {
	x = b.Retype(x, Scalar{Int, b.Scalar(x).Bits})
	return b.Op(Xor, x, b.Like(x, -1))
}

// Compare reports whether x stands to y in one of some relations.
func (b *Builder) Compare(rel Relation, x, y Reg) Reg { return b.compare(opCompare, rel, x, y) }

// Test is Compare for a comparison that the program itself makes. The search
// for inputs tries to make it come out in every way.
func (b *Builder) Test(rel Relation, x, y Reg) Reg {
	r := b.compare(opCompare, rel, x, y)
	if s := b.Scalar(x); !b.known[r] && s.Bits > 1 && s.Bits <= 64 && s.Kind != Pointer {
		in := &b.fn.code[len(b.fn.code)-1]
		in.op, in.aux = opTest, b.site(x, y)
	} else if !b.known[r] && s.Bits > 64 { // the search goes by the lowest cells
		b.emit(instr{op: opTest, width: 64, flags: uint8(rel), dst: b.reg(Bool), a: x, b: y, c: x, aux: b.site(x, y)})
	}
	return r
}

// site numbers a comparison, and notes its constants.
func (b *Builder) site(operands ...Reg) int32 {
	for _, r := range operands {
		if bits, ok := b.Known(r); ok && !b.Scalar(r).IsFloat() {
			b.p.constants = append(b.p.constants, bits)
		}
	}
	b.p.sites++
	return b.p.sites - 1
}

func (b *Builder) compare(op Op, rel Relation, x, y Reg) Reg {
	b.sameWidth(x, y)
	in := b.operation(op, x, y)
	in.flags = uint8(rel)
	return b.pure(in, Bool)
}

// Pick returns x if it stands to y in a relation, and otherwise y.
func (b *Builder) Pick(rel Relation, x, y Reg) Reg { return b.Select(b.Compare(rel, x, y), x, y) }

// byLimb applies an operation to each cell of x and y, with the one cell c.
func (b *Builder) byLimb(op Op, x, y, c Reg) Reg {
	b.sameWidth(x, y)
	s := b.Scalar(x)
	r := b.reg(s)
	for i := range Reg(s.limbs()) {
		b.compute(instr{op: op, width: uint16(s.limb(int(i)).Bits), dst: r + i, a: x + i, b: y + i, c: c})
	}
	return r
}

// Select returns yes or no.
func (b *Builder) Select(cond, yes, no Reg) Reg {
	if bits, ok := b.Known(cond); ok && bits != 0 {
		return yes
	} else if ok {
		return no
	}
	return b.byLimb(opSelect, yes, no, cond)
}

// PoisonIf returns x, or poison if cond holds.
func (b *Builder) PoisonIf(cond, x Reg) Reg { return b.spoil(opPoisonIf, cond, x) }

// UndefIf returns x, or an undefined value if cond holds.
func (b *Builder) UndefIf(cond, x Reg) Reg { return b.spoil(opUndefIf, cond, x) }

func (b *Builder) spoil(op Op, cond, x Reg) Reg {
	if bits, ok := b.Known(cond); ok && bits == 0 {
		return x
	}
	return b.byLimb(op, x, x, cond)
}

// Freeze turns poison into a value that is merely undefined.
func (b *Builder) Freeze(x Reg) Reg { return b.byLimb(opFreeze, x, x, x) }

// Retype returns the bits of x as another scalar of the same width.
func (b *Builder) Retype(x Reg, to Scalar) Reg {
	if b.Scalar(x) == to {
		return x
	}
	return b.resize(x, to, false)
}

func (b *Builder) resize(x Reg, to Scalar, signExtend bool) Reg {
	in := b.operation(opResize, x, x)
	if in.aux = int32(to.Bits); signExtend {
		in.flags = uint8(Signed)
	}
	return b.pure(in, to)
}

// Convert returns the number x as another type. isSigned says how to read the
// integer among them. A float that an integer cannot hold gives poison.
func (b *Builder) Convert(x Reg, to Scalar, isSigned bool) Reg {
	from := b.Scalar(x)
	switch {
	case from == to:
		return x
	case !from.IsFloat() && !to.IsFloat():
		return b.resize(x, to, isSigned)
	}
	in := b.operation(opConvert, x, x)
	if in.aux = int32(to.Bits)<<8 | int32(to.Kind); isSigned {
		in.flags = uint8(Signed)
	}
	return b.pure(in, to)
}

// cells returns the register of each cell of v.
func (fn *function) cells(v Value) []Reg {
	if !slices.ContainsFunc(v, func(r Reg) bool { return fn.scalars[r].Bits > 64 }) {
		return v
	}
	var all []Reg
	for _, r := range v {
		for i := range Reg(fn.scalars[r].limbs()) {
			all = append(all, r+i)
		}
	}
	return all
}

func (fn *function) typeOf(v Value) Type {
	t := make(Type, len(v))
	for i, r := range v {
		t[i] = fn.scalars[r]
	}
	return t
}
