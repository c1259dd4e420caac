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
	EdgeCount int32    // edges are numbered across all functions
	SiteCount int32    // and so are comparisons

	semantics      Semantics
	entries        []Entry
	funcs          map[*ir.Func]*Func
	pending        []*Func // not yet lowered
	approximations []Approximation
	approxIDs      map[Approximation]ApproxID
}

// NewProgram prepares to lower m. It fails if the language can only be viewed.
func NewProgram(m *ir.Module) (*Program, error) {
	language, ok := m.Dialect.(Language)
	if !ok {
		return nil, fmt.Errorf("%s cannot be run", m.Dialect.Name())
	}
	semantics := language.Semantics(m)
	return &Program{
		Module:         m,
		Traits:         semantics.Traits(),
		Globals:        map[string]*Global{},
		ByID:           map[uint32]*Global{},
		semantics:      semantics,
		entries:        semantics.Entries(),
		funcs:          map[*ir.Func]*Func{},
		approximations: slices.Clone(fixedApproximations),
		approxIDs:      map[Approximation]ApproxID{},
	}, nil
}

// Entries returns the functions at which a run may start, in file order.
func (p *Program) Entries() []Entry { return p.entries }

// A Routine is an entry, lowered with all that it may call.
type Routine struct {
	Entry
	Start     *Func // reads the arguments and calls the entry
	Funcs     []*Func
	Arguments map[string]Type // the inputs that are numbers, not memory
	Size      int             // operations in all its functions
	Converges bool            // it has a convergent operation
	Waits     bool            // it has a barrier
}

// Lower returns the routine of an entry, or nil if there is none of that name.
func (p *Program) Lower(name string) *Routine {
	at := slices.IndexFunc(p.entries, func(e Entry) bool { return e.Name == name })
	if at < 0 {
		return nil
	}
	r := &Routine{Entry: p.entries[at], Arguments: map[string]Type{}}
	r.Start = p.lowerStart(r)
	for len(p.pending) > 0 {
		fn := p.pending[0]
		p.pending = p.pending[1:]
		p.lowerFunc(fn)
	}
	seen := map[*Func]bool{}
	for work := []*Func{r.Start}; len(work) > 0; work = work[1:] {
		fn := work[0]
		r.Size += len(fn.Code)
		r.Converges = r.Converges || len(fn.Convergences) > 0
		r.Waits = r.Waits || fn.waits
		for _, callee := range fn.callees {
			if !seen[callee] {
				seen[callee] = true
				work = append(work, callee)
				r.Funcs = append(r.Funcs, callee)
			}
		}
	}
	return r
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
