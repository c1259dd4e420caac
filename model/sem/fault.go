package sem

// A Fault is a reason for undefined behaviour.
type Fault uint8

// The faults.
const (
	NoFault Fault = iota
	ReachesUnreachable
	DividesByZero
	DivisionOverflows
	FalseAssumption
	BranchesOnPoison
	JumpsAstray
	CallsNull
	PoisonAddress
	NullAddress
	DeadObject
	OutOfBounds
	WritesConstant
)

var faultClauses = [...]string{
	ReachesUnreachable: "it comes to an unreachable instruction",
	DividesByZero:      "it divides by zero",
	DivisionOverflows:  "a division overflows",
	FalseAssumption:    "an assumption is false",
	BranchesOnPoison:   "it branches on poison",
	JumpsAstray:        "it jumps to an address that is not among its targets",
	CallsNull:          "it calls a null pointer",
	PoisonAddress:      "it uses an address that is poison or out of bounds",
	NullAddress:        "it uses a null pointer",
	DeadObject:         "it uses memory that is gone",
	OutOfBounds:        "it goes out of the bounds of",
	WritesConstant:     "it writes to the constant",
}

// String returns what the program did, as a clause. Some end where the name of
// an object follows.
func (f Fault) String() string { return faultClauses[f] }

// FailIf makes it undefined behaviour for cond to hold, or to be poison.
func (b *Builder) FailIf(cond Reg, f Fault) {
	if !b.isZero(cond) {
		b.emit(Instr{Op: OpFailIf, A: cond, Aux: int32(f)})
	}
}

// Fail makes it undefined behaviour to come here.
func (b *Builder) Fail(f Fault) { b.FailIf(b.Const(Bool, 1), f) }
