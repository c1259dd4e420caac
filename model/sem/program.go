package sem

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Program is a module whose functions are lowered as they are needed. It is
// not safe for concurrent use, but any number of Programs may share a module.
type Program struct {
	Module *ir.Module
	Traits Traits

	Globals   map[string]*Global
	ByID      map[uint32]*Global
	Constants []uint64 // that comparisons use
	Outsides  []string // the names of the outside functions that are called
	EdgeCount int32    // edges are numbered across all functions
	SiteCount int32    // and so are comparisons

	semantics      Semantics
	contracts      Contracts // nil if the language has none
	bodiless       map[string]bool
	declared       map[string]*Contract
	entries        []Entry
	entryIndex     map[string]int
	funcs          map[*ir.Func]*Func
	pending        []*Func // not yet lowered
	approximations []Approximation
	approxIDs      map[Approximation]ApproxID
}

// NewProgram prepares to lower m. It fails if the language can only be viewed.
func NewProgram(m *ir.Module) (*Program, error) { return Specialize(m, nil) }

// Specialize is NewProgram with other values for some of the module's Parameters, by name.
func Specialize(m *ir.Module, values map[string]uint64) (*Program, error) {
	language, ok := m.Dialect.(Language)
	if !ok {
		return nil, fmt.Errorf("%s cannot be run", m.Dialect.Name())
	}
	semantics := language.Semantics(m)
	if s, ok := semantics.(Specializer); ok {
		s.Specialize(newProgram(m, semantics, nil, nil).newBuilder(&Func{}), values)
	}
	entries := semantics.Entries()
	index := make(map[string]int, len(entries))
	for i, e := range slices.Backward(entries) {
		index[e.Name] = i
	}
	return newProgram(m, semantics, entries, index), nil
}

// Fork returns a program of the same module in which nothing is lowered yet, so
// that its tables hold only what its own routines need. Several goroutines may
// fork a program that none of them uses otherwise.
func (p *Program) Fork() *Program {
	if s, ok := p.semantics.(Forker); ok {
		return newProgram(p.Module, s.Fork(), p.entries, p.entryIndex)
	}
	fresh, _ := NewProgram(p.Module) // it has not failed for p
	return fresh
}

func newProgram(m *ir.Module, semantics Semantics, entries []Entry, entryIndex map[string]int) *Program {
	contracts, _ := semantics.(Contracts)
	return &Program{
		Module:         m,
		Traits:         semantics.Traits(),
		Globals:        map[string]*Global{},
		ByID:           map[uint32]*Global{},
		semantics:      semantics,
		contracts:      contracts,
		declared:       map[string]*Contract{},
		entries:        entries,
		entryIndex:     entryIndex,
		funcs:          map[*ir.Func]*Func{},
		approximations: slices.Clone(fixedApproximations),
		approxIDs:      map[Approximation]ApproxID{},
	}
}

// Entries returns the functions at which a run may start, in file order.
func (p *Program) Entries() []Entry { return p.entries }

// A Routine is an entry, lowered with all that it may call.
type Routine struct {
	Entry
	Start      *Func // reads the arguments and calls the entry
	Funcs      []*Func
	Arguments  map[string]Type // the inputs that are numbers, not memory
	Size       int             // operations in all its functions
	Waits      bool            // it has a barrier
	FastMath   bool            // a flag on one of its instructions gives up some Strictness
	LeastLanes int             // how many it takes to show what its operations do
}

// Entry returns the entry of a name, and whether there is one.
func (p *Program) Entry(name string) (Entry, bool) {
	at, ok := p.entryIndex[name]
	if !ok {
		return Entry{}, false
	}
	return p.entries[at], true
}

// Lower returns the routine that calls some entries in turn, and returns the
// results of them all. It has the Entry of the first.
func (p *Program) Lower(calls ...Entry) *Routine {
	r := &Routine{Entry: calls[0], Arguments: map[string]Type{}}
	r.Start = p.lowerStart(r, calls)
	for len(p.pending) > 0 {
		fn := p.pending[0]
		p.pending = p.pending[1:]
		p.lowerFunc(fn)
	}
	for _, fn := range reachable(r.Start) {
		r.Size += len(fn.Code)
		r.Waits = r.Waits || fn.waits
		r.FastMath = r.FastMath || fn.fast
		r.LeastLanes = max(r.LeastLanes, fn.lanes)
		if fn.HasBlocks() {
			r.Funcs = append(r.Funcs, fn)
		}
	}
	return r
}

// reachable returns a function and those that it may call, directly or through the variables that it uses.
func reachable(start *Func) []*Func {
	funcs, seen := []*Func{start}, map[*Func]bool{nil: true}
	add := func(fn *Func) {
		if !seen[fn] {
			seen[fn] = true
			funcs = append(funcs, fn)
		}
	}
	seenGlobals := map[*Global]bool{}
	for i := 0; i < len(funcs); i++ { //nolint:intrange // the list grows
		for _, callee := range funcs[i].callees {
			add(callee)
		}
		for work := slices.Clone(funcs[i].globals); len(work) > 0; work = work[1:] {
			if g := work[0]; !seenGlobals[g] {
				seenGlobals[g] = true
				add(g.Callee)
				work = append(work, g.uses...)
			}
		}
	}
	return funcs
}

// Lowered returns the lowering of the function of a name, if a routine needs it.
func (p *Program) Lowered(name string) *Func {
	if i := p.Module.FuncNamed(name); i >= 0 {
		return p.funcs[p.Module.Funcs[i]]
	}
	return nil
}

// function returns the lowering of f, which is filled in before Lower returns.
func (p *Program) function(f *ir.Func) *Func {
	fn := p.funcs[f]
	if fn == nil {
		fn = &Func{Source: f}
		p.funcs[f] = fn
		p.pending = append(p.pending, fn)
	}
	return fn
}
