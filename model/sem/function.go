package sem

import (
	"slices"
	"sort"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A Func is the lowering of an ir.Func. Its blocks lie in reverse post-order,
// so a lane with a lower pc may yet catch up with one ahead of it.
type Func struct {
	Source      *ir.Func // nil in the start of a routine
	Facts       *flow.Facts
	Code        []Instr
	Template    []Cell   // the registers at the start of a call, with the constants
	Scalars     []Scalar // by Reg
	Values      []Value  // by ir.Value
	Constants   map[ir.Global]Value
	Params      []Reg
	Starts      []int32 // the pc of each block; 0 if it has no code
	Positions   []Position
	Contract    Contract
	Original    *Func // if the body is a copy of one outside the module, a stub that calls that
	NullIsValid bool  // it may access address 0
	Refused     bool  // it has no meaning, and its code says so

	Unfolded map[ir.Global]Value // what instructions read in place of the Constants that depend on Parameters
	Settable map[Reg]string      // the cells of those, each with a name that is the same in all versions

	FoldsAddresses bool // some constant of it depends on where a run puts a variable

	// The operands that do not fit in an Instr.
	Edges        []Edge
	Switches     []SwitchTable
	Calls        []CallSite
	Opaques      []OpaqueCall
	Outsides     []OutsideCall
	Classes      []*AccessClass // the first is nil
	Handlers     []Handler      // in the order of their code
	Hosts        []HostCall
	Convergences []ConvergencePoint
	Refusals     []string

	known   []bool // by Reg: it is a constant
	isStub  bool
	callees []*Func
	globals []*Global // whose addresses it uses
	waits   bool      // it has a barrier
	ends    bool      // see MustProgress
	fast    bool      // it has a fast-math flag
	lanes   int       // how many it takes to show what its operations do
}

// HasBlocks reports whether fn comes from a function with a body.
func (fn *Func) HasBlocks() bool { return fn.Facts != nil }

// MustProgress reports whether fn may have promised not to run for ever without an effect.
func (fn *Func) MustProgress() bool { return fn.ends }

// A Handler says what happens to an exception from the operations at From up to To.
type Handler struct {
	From, To int32
	Edge     int32 // along which the run goes on, or NoEdge if the exception is undefined behaviour
}

// NoEdge is the Edge of a Handler that allows no exception.
const NoEdge = -1

// HandlerAt returns the handler of an operation, or nil if an exception leaves the function.
func (fn *Func) HandlerAt(pc int32) *Handler {
	i := sort.Search(len(fn.Handlers), func(i int) bool { return fn.Handlers[i].To > pc })
	if i == len(fn.Handlers) || fn.Handlers[i].From > pc {
		return nil
	}
	return &fn.Handlers[i]
}

// A Position says that the code from PC on came from an instruction.
type Position struct {
	PC    int32
	Block ir.BlockID
	Index int32
}

// PositionAt returns the instruction that an operation came from.
func (fn *Func) PositionAt(pc int32) Position {
	return fn.Positions[sort.Search(len(fn.Positions), func(i int) bool { return fn.Positions[i].PC > pc })-1]
}

// An Edge leads from one block to another, and sets the phis there.
type Edge struct {
	From, To ir.BlockID
	PC       int32 // of its target
	Length   int32 // the operations of the block that it leaves
	ID       int32 // among all edges of the program
	Src, Dst []Reg // copied all at once
}

// A SwitchTable gives the edge of each case of a switch.
type SwitchTable struct {
	Site     int32 // its number among the comparisons
	Values   []uint64
	Edges    map[uint64]int32 // indices in Func.Edges
	IDs      map[uint64]int32 // of those edges
	Fallback int32
}

// A CallSite passes Args to Callee, or if that is nil, to the function whose
// address is in Target. A return has only Args and their type.
type CallSite struct {
	Callee        *Func
	Target        Reg
	Args, Results []Reg
	Length        int32 // of a return: the operations of its block
	Returned      Type
	Contract      Contract // what this call promises besides its callee
}

// Cells returns the register of each cell of v.
func (fn *Func) Cells(v Value) []Reg {
	if !slices.ContainsFunc(v, func(r Reg) bool { return fn.Scalars[r].Bits > 64 }) {
		return v
	}
	var all []Reg
	for _, r := range v {
		for i := range Reg(fn.Scalars[r].Limbs()) {
			all = append(all, r+i)
		}
	}
	return all
}

// TypeOf returns the type of a value.
func (fn *Func) TypeOf(v Value) Type {
	t := make(Type, len(v))
	for i, r := range v {
		t[i] = fn.Scalars[r]
	}
	return t
}
