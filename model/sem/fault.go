package sem

// A Fault is a reason for undefined behaviour.
type Fault uint8

// The faults after which a run cannot go on.
const (
	NoFault Fault = iota
	ReachesUnreachable
	DividesByZero
	DivisionOverflows
	FalseAssumption
	BranchesOnPoison
	JumpsAstray
	CallsNull
	CallsData
	PoisonAddress
	NullAddress
	DeadObject
	OutOfBounds
	WritesConstant
	BadFree
	ReturnsAfterAll
)

// The faults that break a promise. The run goes on as a machine would.
const (
	BranchesOnUndef = ReturnsAfterAll + 1 + iota
	UndefinedOperand
	Misaligned
	NotDereferenceable
	ValueOutOfRange
	OverlappingCopy
	ReturnsAnother
	ForbiddenRead
	ForbiddenWrite
	ForbiddenCapture
	ForbiddenUnwind
	ForbiddenExit
	ForbiddenFree
	ForbiddenRecursion
	AliasedAccess
	AliasedResult
	UsesCallerLocal
	NotInitialized
	OtherConvention
	lastFault = OtherConvention
)

var faultClauses = [...]string{
	ReachesUnreachable: "it comes to an unreachable instruction",
	DividesByZero:      "it divides by zero",
	DivisionOverflows:  "a division overflows",
	FalseAssumption:    "an assumption is false",
	BranchesOnPoison:   "it branches on poison",
	JumpsAstray:        "it jumps to an address that is not among its targets",
	CallsNull:          "it calls a null pointer",
	CallsData:          "it calls something that is not a function",
	PoisonAddress:      "it uses an address that is poison or out of bounds",
	NullAddress:        "it uses a null pointer",
	DeadObject:         "it uses memory that is gone",
	OutOfBounds:        "it goes out of the bounds of",
	WritesConstant:     "it writes to the constant",
	BadFree:            "it frees what is not a live block of the heap",
	ReturnsAfterAll:    "a noreturn function returns",

	BranchesOnUndef:    "it branches on an undefined value",
	UndefinedOperand:   "a value that must be defined is undef or poison",
	Misaligned:         "an address has less alignment than it claims",
	NotDereferenceable: "a pointer that must be dereferenceable is not",
	ValueOutOfRange:    "a value is one that its attributes or metadata rule out",
	OverlappingCopy:    "the ranges of a memcpy, or of a copy of a string, overlap",
	ReturnsAnother:     "a function does not return the argument that it promised to",
	ForbiddenRead:      "it reads memory that it promised not to read",
	ForbiddenWrite:     "it writes memory that it promised not to write",
	ForbiddenCapture:   "it keeps a pointer that it promised not to capture",
	ForbiddenUnwind:    "an exception leaves a nounwind function or call",
	ForbiddenExit:      "a willreturn function or call does not return",
	ForbiddenFree:      "a nofree function frees memory",
	ForbiddenRecursion: "a norecurse function is called again",
	AliasedAccess:      "memory behind a noalias pointer is also reached another way",
	AliasedResult:      "a noalias result points to memory that the caller can reach another way",
	UsesCallerLocal:    "a tail call uses a local of its caller",
	NotInitialized:     "it does not first write the bytes that it promised to initialize",
	OtherConvention:    "a call has another calling convention than its callee",
}

// String returns what the program did, as a clause. Some end where the name of
// an object follows.
func (f Fault) String() string { return faultClauses[f] }

// IsFatal reports whether a run cannot go on after the fault.
func (f Fault) IsFatal() bool { return f < BranchesOnUndef }

// FailIf makes it undefined behaviour for cond to hold, or to be poison.
func (b *Builder) FailIf(cond Reg, f Fault) {
	if !b.isZero(cond) {
		b.emit(Instr{Op: OpFailIf, A: cond, Aux: int32(f)})
	}
}

// Fail makes it undefined behaviour to come here.
func (b *Builder) Fail(f Fault) { b.FailIf(b.Const(Bool, 1), f) }

// RequireDefined makes it undefined behaviour for x to be undef or poison.
func (b *Builder) RequireDefined(x Reg) {
	for _, r := range b.fn.Cells(Value{x}) {
		if _, defined := b.Known(r); !defined {
			b.emit(Instr{Op: OpDefined, A: r})
		}
	}
}
