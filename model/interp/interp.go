// Package interp runs programs, and searches for an input on which two of them
// behave differently.
//
// A language translates each of its operations into a few operations on
// scalars, through a Builder. Vectors and aggregates are lists of registers, so
// they cost nothing at run time. Control flow, memory, lanes, inputs, traces
// and arithmetic are here, once for all languages.
//
// What has no exact meaning is uninterpreted: its result is a hash of its
// arguments, and whatever depends on it is doubted. Nothing in this package is
// safe for concurrent use, but any number of Programs may share a module.
package interp

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The limits on one run. Past one of them it ends unfinished.
const (
	maxMemory     = 256 << 20 // bytes of the host, for registers, memory and events
	maxCallDepth  = 10000
	maxInputWords = 1 << 16
	maxLanes      = 1024
	maxRegisters  = 1 << 23 // in one function

	// MaxScalars is the most scalars that one value may have.
	MaxScalars = 1 << 16
	// MaxBits is the width of the widest integer.
	MaxBits = 4096
)

// A Language is an ir.Dialect whose modules can be run.
type Language interface {
	// Semantics returns the meaning of m, for the use of one Program.
	Semantics(m *ir.Module) Semantics
}

// Semantics gives the operations of one module their meaning. Where the module
// is malformed a method may panic, as Refuse does: a run that comes to that
// instruction then ends unfinished.
type Semantics interface {
	Traits() Traits
	// Entries returns the functions at which a run may start.
	Entries() []Entry
	// Start builds what happens in each lane of a run: it reads the arguments,
	// calls e.Func and returns its results.
	Start(b *Builder, e Entry) Value
	// Type returns the scalars that make up a value of type t.
	Type(t ir.Global) Type
	// Constant returns the value of a global. It may use whatever operations
	// the Builder can work out at once.
	Constant(b *Builder, g ir.Global) Value
	// Lower builds a Plain, Halt or Indirect instruction, and returns the
	// scalars of all its results.
	Lower(b *Builder, in *ir.Instr) Value
}

// Traits are the rules in which languages differ.
type Traits struct {
	NullIsInvalid bool // an access near address 0 is undefined behaviour
	FiniteFloats  bool // a compiler may assume that no result is infinite
}

// An Entry is a function at which a run may start.
type Entry struct {
	Name      string // the same in each version of the program
	Func      *ir.Func
	Signature string // versions are compared only if it is equal
	Internal  bool   // only the module calls it, so a pass may change what it does
	Variety   int    // how many inputs it takes to try each of its ways in, if that is more than usual
	Lanes     int    // in its workgroup; 0 if it has none
}

// ShaderSignature is the signature of a function without arguments or results,
// as LLVM spells it. It lets a shader be compared with its translation.
const ShaderSignature = "void ()"

// A Program is a module whose functions are translated as they are needed.
type Program struct {
	module    *ir.Module
	semantics Semantics
	traits    Traits
	entries   []Entry

	routines  map[string]*Routine
	functions map[*ir.Func]*function
	pending   []*function // not yet translated
	variables map[string]*variable
	byID      map[uint32]*variable
	doubts    []string // by a mark's doubt
	doubtOf   map[string]mark
	constants []uint64 // that comparisons use
	edges     int32
	sites     int32
}

// Load prepares to run m. It fails if the language can only be viewed.
func Load(m *ir.Module) (*Program, error) {
	language, ok := m.Dialect.(Language)
	if !ok {
		return nil, fmt.Errorf("%s cannot be run", m.Dialect.Name())
	}
	p := &Program{
		module: m, semantics: language.Semantics(m), doubts: []string{""}, doubtOf: map[string]mark{},
		routines: map[string]*Routine{}, functions: map[*ir.Func]*function{},
		variables: map[string]*variable{}, byID: map[uint32]*variable{},
	}
	p.doubt("the address of an object")
	p.doubt("a NaN or an infinity")
	p.traits, p.entries = p.semantics.Traits(), p.semantics.Entries()
	return p, nil
}

// Entries returns the functions at which a run may start, in file order.
func (p *Program) Entries() []Entry { return p.entries }

// A Routine is an entry, ready to run, with all that it calls.
type Routine struct {
	Entry
	program   *Program
	start     *function
	functions []*function
	arguments map[string]Type // the inputs that are not words
	size      int             // operations in all its functions
	meets     bool            // it has a convergent operation
	waits     bool            // it has a barrier
	lanes     []*lane         // kept for their stacks
}

// Routine returns the entry of this name, or nil.
func (p *Program) Routine(name string) *Routine {
	if r := p.routines[name]; r != nil {
		return r
	}
	at := slices.IndexFunc(p.entries, func(e Entry) bool { return e.Name == name })
	if at < 0 {
		return nil
	}
	r := &Routine{Entry: p.entries[at], program: p, arguments: map[string]Type{}}
	r.start = p.translateStart(r)
	for len(p.pending) > 0 {
		fn := p.pending[0]
		p.pending = p.pending[1:]
		p.translate(fn)
	}
	seen := map[*function]bool{}
	for work := []*function{r.start}; len(work) > 0; work = work[1:] {
		fn := work[0]
		r.size, r.meets, r.waits = r.size+len(fn.code), r.meets || fn.meets, r.waits || fn.waits
		for _, callee := range fn.callees {
			if !seen[callee] {
				seen[callee], work, r.functions = true, append(work, callee), append(r.functions, callee)
			}
		}
	}
	p.routines[name] = r
	return r
}

// laneCount returns how many lanes run on an input.
func (r *Routine) laneCount(in *Input) int {
	const quad = 4
	switch {
	case r.Lanes > 0 && in.lanes > 0:
		return min(in.lanes, r.Lanes)
	case r.Lanes > 0 || in.lanes > 0:
		return max(r.Lanes, in.lanes)
	case r.meets:
		return quad
	}
	return 1
}

func (p *Program) function(f *ir.Func) *function {
	fn := p.functions[f]
	if fn == nil {
		fn = &function{source: f}
		p.functions[f], p.pending = fn, append(p.pending, fn)
	}
	return fn
}

// doubt returns the mark of values that depend on the thing named.
func (p *Program) doubt(name string) mark {
	if p.doubtOf[name] == 0 {
		if len(p.doubts) < int(poison/firstDoubt) {
			p.doubts = append(p.doubts, name)
		}
		p.doubtOf[name] = mark(len(p.doubts)-1) * firstDoubt
	}
	return p.doubtOf[name]
}

// doubted names what a mark doubts, or returns the empty string.
func (p *Program) doubted(m mark) string { return p.doubts[m&^poison/firstDoubt] }
