package sem

// SubgroupSize is how many lanes form a subgroup, as on Mesa's lavapipe.
const SubgroupSize = 8

// A ConvergencePoint is a convergent operation. It gives each lane the mask of
// those that converge there, and then the operands of each lane of the subgroup.
type ConvergencePoint struct {
	Name        string
	Args, Given []Reg
	Quad        bool // only the lanes of one quad meet, and a result needs them all
	Orders      bool // it orders their accesses to memory
}

// A Group is the lanes that run a convergent operation together.
type Group struct {
	b *Builder
	// mask has a bit for each of them, in 32 bits.
	mask Reg
	// values holds the operand of each lane of the subgroup, undefined if it is absent.
	values [SubgroupSize]Value
}

// Converge adds a convergent operation, at which each lane shows the others a value.
func (b *Builder) Converge(name string, v Value) *Group {
	return b.converge(ConvergencePoint{Name: name}, v)
}

// Size returns how many lanes can meet at the point.
func (p *ConvergencePoint) Size() int {
	if p.Quad {
		return QuadSize
	}
	return SubgroupSize
}

func (b *Builder) converge(point ConvergencePoint, v Value) *Group {
	g := &Group{b: b, mask: b.reg(I32)}
	given := Value{g.mask}
	for i := range point.Size() {
		g.values[i] = b.regs(b.TypeOf(v))
		given = append(given, g.values[i]...)
	}
	fn := b.fn
	point.Args, point.Given = fn.Cells(v), fn.Cells(given)
	b.emit(Instr{Op: OpConverge, Aux: int32(len(fn.Convergences))})
	fn.Convergences = append(fn.Convergences, point)
	fn.lanes = max(fn.lanes, QuadSize)
	return g
}

// Lane returns the index of the lane in its workgroup, in 32 bits.
func (b *Builder) Lane() Reg { return b.effect(Instr{Op: OpLane}, I32) }

// SubgroupLane returns the index of the lane in its subgroup, in 32 bits.
func (b *Builder) SubgroupLane() Reg { return b.Op(URem, b.Lane(), b.Const(I32, SubgroupSize)) }

// Position returns where the lane lies along an axis of a workgroup of a
// size: within the workgroup, and within the dispatch.
func (b *Builder) Position(size [3]int, axis int) (local, global Reg) {
	stride := []int{1, size[0], size[0] * size[1]}[axis]
	length := b.Const(I32, uint64(size[axis]))
	local = b.Op(URem, b.Op(UDiv, b.Lane(), b.Const(I32, uint64(stride))), length)
	return local, b.Op(Add, b.Op(Mul, b.Workgroup(axis), length), local)
}

// WorkgroupInput names the input that says where the workgroup lies.
const WorkgroupInput = "WorkgroupId"

// Workgroup returns where the workgroup lies along an axis. It is an input of 31 bits,
// and 0 unless that says otherwise.
func (b *Builder) Workgroup(axis int) Reg {
	address, _ := b.Address(Variable{Name: WorkgroupInput, Fill: Preset, Ambient: true})
	return b.Op(And, b.Load(address, 4*int64(axis), I32), b.Const(I32, Mask(31)))
}

func (g *Group) has(mask Reg, lane int) Reg {
	return g.b.Convert(g.b.Op(LShr, mask, g.b.Const(I32, uint64(lane))), Bool, false)
}

// First returns the index of the lowest lane that is present.
func (g *Group) First() Reg { return g.b.Op(TrailingZeros, g.mask, g.mask) }

// From returns the operand of a lane, which is undefined if that is absent.
func (g *Group) From(lane Reg) Value {
	return Each(len(g.values[0]), func(i int) Reg {
		all := Map(g.values[:], func(v Value) Reg { return v[i] })
		return g.b.Extract(all, lane, g.b.Undef(g.b.Scalar(all[0])))
	})
}

// Shuffle is From for a lane that the program names. Many shaders count on larger
// subgroups than these, so a lane that only those have gives a stand-in.
func (g *Group) Shuffle(lane Reg) Value {
	const largest = 128
	b := g.b
	isBeyond := b.Op(And, b.Compare(Greater|Equal, lane, b.Like(lane, SubgroupSize)), b.Compare(Less, lane, b.Like(lane, largest)))
	v := g.From(b.Select(isBeyond, b.Op(URem, lane, b.Like(lane, SubgroupSize)), lane))
	return Map(v, func(r Reg) Reg { return b.OpenIf(isBeyond, r, "a subgroup of more than 8 lanes") })
}

// Ballot returns the mask of the lanes whose operand is true.
func (g *Group) Ballot() Reg {
	b := g.b
	return b.Op(And, g.mask, b.Fold(Or, Each(SubgroupSize, func(i int) Reg {
		return b.Op(Shl, b.Convert(g.values[i][0], I32, false), b.Const(I32, uint64(i)))
	})))
}

// AllEqual reports whether all lanes that are present have the same operand.
func (g *Group) AllEqual() Reg {
	b, first, all := g.b, g.From(g.First()), g.b.Const(Bool, 1)
	for lane, v := range g.values {
		same := b.Fold(And, Each(len(v), func(i int) Reg { return b.Compare(Equal, v[i], first[i]) }))
		all = b.Select(g.has(g.mask, lane), b.Op(And, all, same), all)
	}
	return all
}

// Reduce combines the operands of the lanes that are present.
func (g *Group) Reduce(how Combiner) Value { return g.ReduceAmong(how, g.mask) }

// ReduceAmong is Reduce for the lanes of a mask only.
func (g *Group) ReduceAmong(how Combiner, mask Reg) Value {
	b := g.b
	mask = b.Op(And, mask, g.mask)
	return Each(len(g.values[0]), func(i int) Reg {
		sum, begun := b.identity(how, g.values[0][i]), b.Zero(Bool)
		for lane, v := range g.values {
			present := g.has(mask, lane)
			sum = b.Select(present, b.Select(begun, b.Combine(how, sum, v[i]), v[i]), sum)
			begun = b.Op(Or, begun, present)
		}
		return sum
	})
}

// Below returns the mask of the lanes of the subgroup that come before this one.
func (b *Builder) Below() Reg {
	one := b.Const(I32, 1)
	return b.Op(Sub, b.Op(Shl, one, b.SubgroupLane()), one)
}
