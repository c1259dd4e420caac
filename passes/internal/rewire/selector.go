package rewire

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Selector is a variable that remembers where an edge was going, so that
// edges to different blocks can pass through the same ones.
//
// The store stands at the end of the edge's source, so it also runs when the
// other side is taken. That is harmless: every path to a test of the selector
// stores to it last.
type Selector struct {
	Name string

	w      *Rewirer
	addr   ir.Operand
	stores map[ir.BlockID]store
}

type store struct {
	id    ir.InstrID
	value ir.Operand
}

// NewSelector adds the variable.
func (w *Rewirer) NewSelector(name string) *Selector {
	v := w.NewVariable(name, w.Build().IntType())
	w.CountFlags(1)
	return &Selector{Name: w.ValueName(v), w: w, addr: v.Operand(), stores: map[ir.BlockID]store{}}
}

func (s *Selector) number(n int) ir.Operand {
	return s.w.Build().Const(s.w.Build().IntType(), uint64(n))
}

// Send makes the edge from b to dest store n and go to via. dest must have no
// phis. Both sides of a branch may be sent, but only one target of a switch.
func (s *Selector) Send(b, dest ir.BlockID, n int, via ir.BlockID) {
	w, value := s.w, s.number(n)
	if other, both := s.stores[b]; both {
		term := w.Block(b).Term()
		yes, no := value, other.value
		if term.Targets[0] != dest {
			yes, no = no, yes
		}
		w.Remove(b, w.IndexOf(b, other.id))
		value = w.Compute(b, w.Build().Select("way", term.Args[0], yes, no))
	}
	s.stores[b] = store{w.AtEnd(b, w.Build().Store(s.addr, value)).ID, value}
	w.Redirect(b, dest, via)
}

// Test ends the empty block b with a branch on whether the selector is n.
func (s *Selector) Test(b ir.BlockID, n int, yes, no ir.BlockID) {
	cond := s.w.Compute(b, s.w.Build().Equal("is_"+s.w.Stem(yes), s.load(b), s.number(n)))
	s.w.Append(b, ir.Instr{Kind: ir.Branch, Args: []ir.Operand{cond}, Targets: []ir.BlockID{yes, no}})
}

// Dispatch ends the empty block b with a branch to the target whose index the
// selector holds. Targets that do not fit in one switch get another, as its default.
func (s *Selector) Dispatch(b ir.BlockID, targets []ir.BlockID) {
	const mostCases = 16383 // in SPIR-V
	if len(targets) == 2 {
		s.Test(b, 0, targets[0], targets[1])
		return
	}
	n := 1
	for cases := range slices.Chunk(targets[1:], mostCases) {
		args, otherwise := []ir.Operand{s.load(b)}, targets[0]
		for range cases {
			args = append(args, s.w.Build().Case(s.w.Build().IntType(), uint64(n)))
			n++
		}
		if n < len(targets) {
			otherwise = s.w.NewBlock("more_cases", b)
		}
		s.w.Append(b, ir.Instr{Kind: ir.Switch, Args: args, Targets: append([]ir.BlockID{otherwise}, cases...)})
		b = otherwise
	}
}

func (s *Selector) load(b ir.BlockID) ir.Operand {
	return s.w.Compute(b, s.w.Build().Load("to", s.w.Build().IntType(), s.addr))
}
