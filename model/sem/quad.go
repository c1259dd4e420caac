package sem

// QuadSize is how many lanes form a quad. They lie thus:
//
//	0 1
//	2 3
const QuadSize = 4

// A Grain says from which lanes of its quad a derivative is taken.
type Grain uint8

// The grains.
const (
	Coarse   Grain = iota // the first row or column
	Fine                  // the lane's own
	AnyGrain              // either, as the device likes
)

// Derivatives returns how much each float of v changes from one lane of the quad to
// the next, along x and along y. That is undefined if a lane that it needs is absent.
func (b *Builder) Derivatives(name string, grain Grain, v Value) (d [2]Value) {
	lanes := b.converge(ConvergencePoint{Name: name, Quad: true}, v).values
	for axis := range d {
		along, across := 1<<axis, 2>>axis
		between := func(first int) Value {
			return Each(len(v), func(i int) Reg { return b.Op(FSub, lanes[first+along][i], lanes[first][i]) })
		}
		coarse := between(0)
		d[axis] = coarse
		if grain == Coarse {
			continue
		}
		other := between(across)
		isOther := b.Compare(Unequal, b.Op(And, b.Lane(), b.Const(I32, uint64(across))), b.Zero(I32))
		d[axis] = Each(len(v), func(i int) Reg {
			fine := b.Select(isOther, other[i], coarse[i])
			if grain == Fine {
				return fine
			}
			return b.OpenIf(b.Compare(Unequal, fine, coarse[i]), fine, "whether "+name+" is fine or coarse")
		})
	}
	return d
}

// OpenIf returns x, which is only one of the results that a specification allows if cond holds.
func (b *Builder) OpenIf(cond, x Reg, choice string) Reg {
	return b.Select(cond, b.Approximate(x, Approximation{Unmodelled, choice}), x)
}

// Demote discards the lane's fragment, which is an event. The lane runs on as a
// helper to its quad: it stores only to its own variables, and those are no results.
func (b *Builder) Demote() { b.DemoteIf(b.Const(Bool, 1)) }

// DemoteIf is Demote for the lanes in which cond holds.
func (b *Builder) DemoteIf(cond Reg) { b.emit(Instr{Op: OpDemote, A: cond}) }

// Discard discards the lane's fragment, and ends the lane.
func (b *Builder) Discard() {
	b.Demote()
	b.emit(Instr{Op: OpHalt, Flags: 1})
}

// IsDemoted reports whether the lane has run Demote.
func (b *Builder) IsDemoted() Reg { return b.effect(Instr{Op: OpIsDemoted}, Bool) }
