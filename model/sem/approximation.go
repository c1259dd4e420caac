package sem

import "math"

// An Approximation is something that a run had to make up. A difference that
// depends on one proves nothing.
type Approximation struct {
	Kind    ApproxKind
	Subject string // what is approximated, in the program's own words
}

// ApproxKind says why something is approximate.
type ApproxKind uint8

// The kinds of approximation.
const (
	Exact                ApproxKind = iota
	ObjectAddress                   // where an object lies is up to the compiler
	NonFinite                       // the bits of a NaN, or an infinity that a compiler may assume away
	Rounding                        // of inexact float operations
	LaneOrder                       // in which the lanes of a workgroup take turns
	Unmodelled                      // the subject has no exact meaning here
	NotShown                        // a dump lacks the subject's definition
	UndefinedBehaviour              // the earlier program has it, as the subject says, but ran on
	InitializedElsewhere            // the subject's initial value is not the one in the module
)

// IsExact reports whether a is no approximation at all.
func (a Approximation) IsExact() bool { return a.Kind == Exact }

// String returns a noun phrase, or the empty string if a is exact.
func (a Approximation) String() string {
	switch a.Kind {
	case ObjectAddress:
		return "the address of an object"
	case NonFinite:
		return "a NaN or an infinity"
	case Rounding:
		return "float rounding"
	case LaneOrder:
		return "the order in which lanes run"
	case UndefinedBehaviour:
		return "undefined behaviour of the earlier program: " + a.Subject
	case NotShown:
		return a.Subject + ", whose definition is not shown"
	case InitializedElsewhere:
		return a.Subject + ", which is initialized elsewhere"
	}
	return a.Subject
}

// An ApproxID numbers an approximation within one Program. 0 is none.
type ApproxID uint8

// The approximations that have the same number in every Program. They are the
// mildest, so they have the lowest.
const (
	AddressApprox ApproxID = 1 + iota
	// MagnitudeApprox is that of a result of strcmp or its kin, of which only the sign is fixed.
	MagnitudeApprox
	NonFiniteApprox
	magnitudeUsedApprox // of what is computed from such a result
	denormalApprox
	otherApprox // stands for those that come after the numbers have run out
)

var magnitude = Approximation{Unmodelled, "the size of a result of strcmp or memcmp"}

// Denormals is that of a float that a device may flush to zero, or whose operand it may.
var Denormals = Approximation{Unmodelled, "the flushing of denormal numbers"}

var fixedApproximations = []Approximation{
	{}, {Kind: ObjectAddress}, magnitude, {Kind: NonFinite}, magnitude,
	Denormals, {Unmodelled, "one of many things that are not modelled"},
}

// ApproxID returns the number of an approximation.
func (p *Program) ApproxID(a Approximation) ApproxID {
	id, known := p.approxIDs[a]
	switch {
	case known || a.IsExact():
		return id
	case len(p.approximations) > math.MaxUint8:
		return otherApprox
	}
	id = ApproxID(len(p.approximations))
	p.approxIDs[a] = id
	p.approximations = append(p.approximations, a)
	return id
}

// Approximation returns the approximation that has a number.
func (p *Program) Approximation(id ApproxID) Approximation { return p.approximations[id] }

// Approximate returns x, as a value that rests on an approximation.
func (b *Builder) Approximate(x Reg, a Approximation) Reg {
	return b.byLimb(Instr{Op: OpApproximate, A: x, B: x, C: x, Aux: int32(b.p.ApproxID(a))})
}

// Suspect returns x, which may be poison if it depends on the input. It stands
// for a promise about x that a dump does not spell out.
func (b *Builder) Suspect(x Reg) Reg { return b.byLimb(Instr{Op: OpSuspect, A: x, B: x, C: x}) }

// Rely says that whatever a run does from here on rests on an approximation.
func (b *Builder) Rely(a Approximation) { b.emit(Instr{Op: OpRely, Aux: int32(b.p.ApproxID(a))}) }
