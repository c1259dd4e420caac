package generate

import "slices"

// Memory is one array of words. A shader has it as its buffer, and a plain
// function as a global, of which it uses only the cells.
const (
	inputWords = 2 // the first hash and the mode, which are a plain function's parameters
	resultWord = 2 // with a subgroup, each lane has two words from here on
	firstCell  = 4 // scratch words, which programs with a subgroup do not use
	cellCount  = 16
	lanes      = 4
)

// A program has one type of integer, with 32 bits that wrap around.
type program struct {
	main     *function
	helper   *function // may be nil
	signed   bool      // as SPIR-V declares the integer
	subgroup bool
}

// functions lists callees first.
func (p *program) functions() []*function {
	if p.helper == nil {
		return []*function{p.main}
	}
	return []*function{p.helper, p.main}
}

// A function's blocks are all reachable, and each stands after its dominators.
type function struct {
	blocks       []*block
	isStructured bool
	isHelper     bool
}

// A block returns its operand if it has no successor. If it has cases, it is a
// switch whose last successor is the default. Else it jumps or branches.
type block struct {
	index   int
	code    []*value
	operand *value
	succs   []*block
	cases   []uint32
	preds   []*block // one for each edge

	merge, latch *block // of the construct that it heads
	unroll       bool   // ask for its loop to be unrolled
	outerHeader  *block // of the innermost structured loop around it, other than its own
}

// A value is a constant or an instruction.
type value struct {
	op   op
	n    uint32 // the constant, the input's index, the variable or the predicate
	args []*value
	id   int
	same *value // what replaces it
}

type op uint8

const (
	opConst op = iota
	opInput
	opLane
	opGet // of a variable
	opSet
	opLoad // of a word of memory
	opStore
	opPhi // has an argument for each of preds
	opAdd
	opSub
	opMul
	opXor
	opAnd
	opShiftRight
	opCompare
	opBoth
	opCall
	opSubgroupSum
)

func constant(n uint32) *value { return &value{op: opConst, n: n} }

type variable uint32

const (
	hash    variable = iota // of the path
	fuel                    // counts the branches that could repeat
	state                   // is set to small constants, for jump threading
	saved                   // an earlier hash
	spare                   // changes places with saved
	met                     // a hash of the lanes that met
	counter                 // of an outermost loop; those of inner loops follow

	variableCount = counter + mostLoopDepth
)

var variableNames = [variableCount]string{"hash", "fuel", "state", "saved", "spare", "met", "i", "j", "k"}

// variables lists those that a function keeps in memory.
func (f *function) variables() (names []string) {
	for _, v := range f.blocks[0].code { // the entry sets them all
		if v.op == opSet && !slices.Contains(names, variableNames[v.n]) {
			names = append(names, variableNames[v.n])
		}
	}
	return names
}

// A predicate compares two integers.
type predicate struct {
	llvm, spirv string
	holds       func(x, y uint32) bool
}

const (
	unsignedLess = iota
	equal
)

var predicates = []predicate{
	unsignedLess: {"ult", "OpULessThan", func(x, y uint32) bool { return x < y }},
	equal:        {"eq", "OpIEqual", func(x, y uint32) bool { return x == y }},
	{"ne", "OpINotEqual", func(x, y uint32) bool { return x != y }},
	{"ule", "OpULessThanEqual", func(x, y uint32) bool { return x <= y }},
	{"ugt", "OpUGreaterThan", func(x, y uint32) bool { return x > y }},
	{"uge", "OpUGreaterThanEqual", func(x, y uint32) bool { return x >= y }},
	{"slt", "OpSLessThan", func(x, y uint32) bool { return int32(x) < int32(y) }},
	{"sle", "OpSLessThanEqual", func(x, y uint32) bool { return int32(x) <= int32(y) }},
	{"sgt", "OpSGreaterThan", func(x, y uint32) bool { return int32(x) > int32(y) }},
	{"sge", "OpSGreaterThanEqual", func(x, y uint32) bool { return int32(x) >= int32(y) }},
}
