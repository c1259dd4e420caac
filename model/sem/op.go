package sem

// Op is an operation on scalars. The comments give its operands among the
// fields of an Instr.
type Op uint8

// The arithmetic on A and B. Each operation is total: division by zero gives 0,
// and a long shift moves every bit out. A language adds its own conditions.
const (
	NoOp Op = iota
	Add
	Sub
	Mul
	UDiv
	SDiv
	URem
	SRem
	And
	Or
	Xor
	Shl
	LShr
	AShr
	Pow
	Neg // this and the next four ignore B
	OnesCount
	LeadingZeros
	TrailingZeros
	Reverse
	FAdd
	FSub
	FMul
	FDiv
)

// The other operations that need nothing but registers.
const (
	OpMath       = FDiv + 1 + iota // the function Aux of A, B and C
	OpConvert                      // A to or from a float; Aux packs the new type
	OpCompare                      // whether A stands to B in one of the relations of Flags
	OpZeroExtend                   // A in Aux bits, which may be fewer
	OpSignExtend                   // likewise
	// The address A plus B bytes, or poison if that wraps as Flags forbid; Aux is the width of offsets, or 0.
	OpOffset
	OpMove        // A
	OpSelect      // A if C holds, or else B
	OpPoisonIf    // A, or poison if C holds
	OpUndefIf     // A, or undefined bits if C holds
	OpFreeze      // A, with undefined bits in place of poison
	OpSuspect     // A, which may be poison if it depends on the input
	OpApproximate // A, resting on the approximation Aux
)

// The operations that need a machine.
const (
	OpTest = OpApproximate + 1 + iota // OpCompare, as the program's own comparison number Aux

	OpLoad        // from the address A plus Aux; Flags is the alignment's log, and C indexes Func.Classes
	OpStore       // B at the address A plus Aux; likewise
	OpInBounds    // OpOffset, or poison unless both addresses are in the bounds of one object
	OpCastAddress // the 64 bits of A, as an address if Flags is set, or else as an integer
	OpIsAligned   // whether the address A is a multiple of 2 to the Aux, wherever its object lies
	OpReaches     // undefined behaviour unless B bytes at A exist; Flags is a Need
	OpDefined     // undefined behaviour if A is undef or poison
	OpVolatile    // the access of Aux bytes at A is a result; Flags is a VolatileKind, and a store has B
	OpAlloca      // A bytes that last until the function returns, aligned to 2 to the Aux; dead if Flags is set
	OpMalloc      // A bytes that last until they are freed; zeros if Flags is set
	OpFails       // whether an allocation fails
	OpFree        // the block at A
	OpLifetime    // the local at A, of B bytes, comes to life if Flags is set, or else dies
	OpInvariant   // the object at A is not written from now on
	OpClass       // the accesses from now on, in callees too, are of Func.Classes[Aux]
	OpScope       // a new instance of the Scope with the id Aux begins
	OpPresets     // the input may replace what Preset variables hold if Flags is set, and not before
	OpCopy        // C bytes from B to A, which must not overlap if Flags is set
	OpSet         // C bytes at A to the byte B
	OpLength      // how many bytes of an input lie at and after A
	OpNarrow      // the address A in 32 bits
	OpWiden       // the address for which the 32 bits of A stand
	OpLane        // the index of the lane in its workgroup
	OpOpaque      // Func.Opaques[Aux]
	OpOutside     // Func.Outsides[Aux]
	OpHost        // Func.Hosts[Aux]
	OpSkipUnless  // skips the next Aux operations unless A holds
	OpRely        // the rest of the run rests on the approximation Aux
	OpFailIf      // undefined behaviour for the Fault Aux, if A holds
	OpConverge    // Func.Convergences[Aux]
	OpBarrier     // wait for the other lanes of the workgroup; Flags is the Spaces that it orders
	OpFence       // release and acquire; Flags is the Spaces that the next barrier orders
	OpAtomic      // the accesses from now on are atomic in the AtomicScope that Flags holds
	OpUniform     // the lanes that come here together have the same resource in A
	OpDemote      // the lane is a helper from now on, if A holds
	OpIsDemoted   // whether it is one
	OpCall        // Func.Calls[Aux]

	OpJump        // along Func.Edges[Aux]
	OpBranch      // along edge B if A holds, or else edge C
	OpSwitch      // on A, by Func.Switches[Aux]
	OpReturn      // the arguments of Func.Calls[Aux]
	OpHalt        // end the lane; if Flags is set, its own variables are no results
	OpUnsupported // end the run unfinished, for the reason Func.Refusals[Aux]
)

// IsPure reports whether Instr.Eval can compute op.
func (op Op) IsPure() bool { return op < OpTest }

// IsDivision reports whether op is an integer quotient or remainder.
func (op Op) IsDivision() bool { return UDiv <= op && op <= SRem }

// IsShift reports whether op is one of the three shifts.
func (op Op) IsShift() bool { return Shl <= op && op <= AShr }

func (op Op) isBitwise() bool { return And <= op && op <= Xor }
func (op Op) isResize() bool  { return op == OpZeroExtend || op == OpSignExtend }
func (op Op) rounds() bool    { return FAdd <= op && op <= OpConvert }

// Wrap is a set of ways in which Add, Sub, Mul and Shl can overflow.
type Wrap uint8

// The ways to overflow.
const (
	SignedWrap Wrap = 1 << iota
	UnsignedWrap
)

// Relation is a set of outcomes of a comparison.
type Relation uint8

// The outcomes. Signed is not one, but says how integers are read.
const (
	Less Relation = 1 << iota
	Equal
	Greater
	Unordered
	Signed
	Unequal = Less | Greater
)

// An Instr is one operation on registers.
type Instr struct {
	Op           Op
	Flags        uint8 // for arithmetic, the Wrap that gives poison; for a comparison, its Relation
	Wide         bool  // an operand or the result takes several cells
	Kind         Kind  // with Width, the type of A, or of what is loaded or stored
	Width        uint16
	Dst, A, B, C Reg
	Aux          int32
}

// Scalar returns the type in which in works.
func (in *Instr) Scalar() Scalar { return Scalar{in.Kind, int(in.Width)} }
