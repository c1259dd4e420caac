// Package interp runs the operations of package sem on concrete values.
//
// Memory, lanes, inputs and traces are here, once for all languages. What has
// no exact meaning is uninterpreted: its result is a hash of its arguments, and
// whatever depends on it is approximate.
//
// Nothing in this package is safe for concurrent use, but any number of
// Programs may share a module.
package interp

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// The limits on one run. Past one of them it ends unfinished.
const (
	maxMemory     = 256 << 20 // bytes of the host, for registers, memory and events
	maxCallDepth  = 10000
	maxInputWords = 1 << 16
	maxLanes      = 1024
)

// A Program is a lowered module, with what its runs share.
type Program struct {
	*sem.Program
	specialized map[string]uint64
	routines    map[string]*Routine
	images      map[*sem.Global]*bytes // what each variable holds at the start
	loops       map[*sem.Func]*loopNest
}

// Load prepares to run m. It fails if the language can only be viewed.
func Load(m *ir.Module) (*Program, error) {
	lowered, err := sem.NewProgram(m)
	if err != nil {
		return nil, err
	}
	return newProgram(lowered), nil
}

// Fork is sem.Program.Fork.
func (p *Program) Fork() *Program { return newProgram(p.Program.Fork()) }

func newProgram(lowered *sem.Program) *Program {
	return &Program{lowered, nil, map[string]*Routine{}, map[*sem.Global]*bytes{}, map[*sem.Func]*loopNest{}}
}

// A Routine is an entry, ready to run, with all that it calls.
type Routine struct {
	*sem.Routine
	Program   *Program
	sequences map[string]*Routine // those that call several entries, by their names
	variant   *Routine            // its latest specialization
	lanes     []*lane             // kept for their stacks
}

// Routine returns the entry of this name, or nil.
func (p *Program) Routine(name string) *Routine {
	if p.routines[name] == nil {
		e, ok := p.Entry(name)
		if !ok {
			return nil
		}
		p.routines[name] = &Routine{Routine: p.Lower(e), Program: p}
	}
	return p.routines[name]
}

// calling returns the routine that calls some entries in turn, or r if there are none.
func (r *Routine) calling(calls []string) *Routine {
	if calls == nil {
		return r
	}
	key := strings.Join(calls, "\x00")
	if r.sequences[key] == nil {
		entries := make([]sem.Entry, len(calls))
		for i, name := range calls {
			entries[i], _ = r.Program.Entry(name)
		}
		if r.sequences == nil {
			r.sequences = map[string]*Routine{}
		}
		r.sequences[key] = &Routine{Routine: r.Program.Lower(entries...), Program: r.Program}
	}
	return r.sequences[key]
}

// LaneCount returns how many lanes run on an input.
func (r *Routine) LaneCount(in *Input) int {
	switch {
	case r.Lanes > 0 && in.Lanes > 0:
		return min(in.Lanes, r.Lanes)
	case r.Lanes > 0 || in.Lanes > 0:
		return max(r.Lanes, in.Lanes)
	}
	return max(r.LeastLanes, 1)
}
