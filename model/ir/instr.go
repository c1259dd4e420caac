package ir

import "slices"

// Value identifies a result or a parameter within its function. It indexes
// Func.Values. Every value is assigned once: a language with assignable
// variables is read as loads and stores.
type Value int32

// InstrID identifies an instruction within its function. An instruction keeps
// it when it is rewritten or moved.
type InstrID int32

// An Op is a language's own opcode, with whatever else its writer needs that
// is not an operand.
type Op interface {
	// String returns the mnemonic, such as OpIAdd or icmp.
	String() string
}

// An Instr is one instruction. Its Kind fixes the use of Args and Targets.
type Instr struct {
	Op      Op // nil in a phi, merge or terminator that a pass made
	Results []Value
	Args    []Operand
	Targets []BlockID
	ID      InstrID
	Line    int32 // in the text; in a binary, the instruction's number; 0 if a pass made it
	Step    int32 // the step that made it; 0 if it was read
	Kind    Kind
	Effect  Effect
}

// Kind says what an instruction means to control flow.
type Kind uint8

// The kinds, with the layout of their operands. Those from Jump on end a block.
const (
	Plain          Kind = iota // no targets; Args as the dialect has them
	Phi                        // takes Args[i] when coming from Targets[i]
	LoopMerge                  // Targets: merge, continue target; Args: control literals, if any
	SelectionMerge             // Targets: merge; Args: control literal, if any
	Jump                       // Targets: the successor
	Branch                     // Args: condition, then any weights; Targets: true, false
	Switch                     // Args[0] selects Targets[i] if it equals the constant Args[i], else Targets[0]
	Return                     // Args: the values returned
	Unreachable                // never executed
	Halt                       // ends the invocation or unwinds: OpKill, resume, revert
	Indirect                   // has Targets that cannot be rerouted: invoke, callbr, indirectbr
)

// IsTerminator reports whether an instruction of this kind ends its block.
func (k Kind) IsTerminator() bool { return k >= Jump }

// IsMerge reports whether an instruction of this kind declares a construct.
func (k Kind) IsMerge() bool { return k == LoopMerge || k == SelectionMerge }

// Effect says what a Plain instruction does besides giving its results.
type Effect uint8

// The effects. A volatile or atomic access is Other, not Load or Store.
const (
	Pure       Effect = iota // nothing: it may be repeated, or dropped if unused
	Variable                 // makes a variable of the function; the result is its address
	Load                     // reads memory at Args[0]
	Store                    // writes Args[1] to memory at Args[0]
	Call                     // calls a function
	Convergent               // depends on which lanes run it together
	Debug                    // line, scope and variable information
	Other                    // anything else, and whatever the dialect does not know
)

// An Operand is an argument of an instruction.
type Operand struct {
	Kind OperandKind
	N    uint32
}

// OperandKind says what Operand.N is.
type OperandKind uint8

// The kinds of operand.
const (
	Literal   OperandKind = iota // a word that only the dialect understands
	LocalRef                     // a Value
	GlobalRef                    // a Global
	Mention                      // a Value that debug information names without using it
	LabelRef                     // a BlockID that is not an edge, such as a block's address
)

// Operand returns the operand that uses v.
func (v Value) Operand() Operand { return Operand{LocalRef, uint32(v)} }

// Operand returns the operand that uses g.
func (g Global) Operand() Operand { return Operand{GlobalRef, uint32(g)} }

// Value returns the value that o uses, if it uses one.
func (o Operand) Value() (Value, bool) { return Value(o.N), o.Kind == LocalRef }

// Global returns the global that o uses, if it uses one.
func (o Operand) Global() (Global, bool) { return Global(o.N), o.Kind == GlobalRef }

// Copy returns an instruction whose Args and Targets may be changed.
func (in *Instr) Copy() Instr {
	c := *in
	c.Args, c.Targets = slices.Clone(in.Args), slices.Clone(in.Targets)
	return c
}
