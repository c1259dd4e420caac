// Package fission splits a loop into two that run one after the other, each
// with a part of the body, so that fewer values are live at once:
//
//	for i { A; B }   =>   for i { A }
//	                      for i { B }
//
// Its measure, control set and groups follow the pass of SPIRV-Tools. Its
// legality rule does not: a split is made only if it is shown that the second
// loop never touches a cell before the first one does.
package fission

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
	"github.com/cfgstep/cfgstep/passes/internal/locals"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// The limits. Every split copies the control set, and every pair of accesses
// is tested.
const (
	copiesPerInstr = 8
	spareCopies    = 10000
	maxAccesses    = 2000
)

// A splitter runs the pass on one function.
type splitter struct {
	*defuse.Editor
	memory    ir.Memory
	integers  sem.Integers
	locals    *locals.Set
	threshold int
	budget    int                        // instructions that may still be copied
	noAlias   func(a, b ir.Operand) bool // nil until first needed
	moved     map[ir.Operand]ir.Operand  // the values that later code now takes from a copy

	live   *flow.Liveness              // on the edges in inside
	inside map[ir.BlockID][]ir.BlockID // the predecessors within the loop being measured
}

// Pass returns the pass that splits the innermost loops whose register
// pressure is above a threshold. A loop that it declines gets a refusal, and
// the rest go on.
func Pass(threshold int) timeline.Pass {
	return func(r *timeline.Recorder) error {
		e, err := defuse.NewBuilding(r)
		if err != nil {
			return err
		}
		d := r.Module().Dialect
		memory, hasMemory := d.(ir.Memory)
		integers, hasIntegers := d.(sem.Integers)
		if !hasMemory || !hasIntegers {
			return rewire.Refuse("Addresses in %s cannot be analysed, so no split could be shown to be legal.",
				d.Name())
		}
		if len(e.Input.Loops().All) > 0 {
			s := &splitter{
				Editor: e, memory: memory, integers: integers, locals: locals.Find(e), threshold: threshold,
				budget: copiesPerInstr*int(e.Func().Instrs) + spareCopies, moved: map[ir.Operand]ir.Operand{},
			}
			s.live = flow.NewLiveness(func(b ir.BlockID) []ir.BlockID { return s.inside[b] })
			s.run()
		}
		return nil
	}
}

func (s *splitter) run() {
	loops := s.survey()
	s.findLiveAfter(slices.DeleteFunc(slices.Clone(loops), func(l *loop) bool { return l.unfit != nil }))
	for _, l := range loops {
		if l.unfit != nil {
			s.Phase("measure")
			s.Emit(*l.unfit)
			continue
		}
		s.refresh(l)
		for work := []*loop{l}; len(work) > 0; {
			next := work[len(work)-1]
			work = append(work[:len(work)-1], s.consider(next)...)
		}
	}
}

// consider splits l if it should and can. It returns the halves that may split
// again, the first last.
func (s *splitter) consider(l *loop) []*loop {
	b := s.read(l)
	t := &attempt{splitter: s, body: b, tried: map[int]bool{}}
	s.Phase("measure")
	before := s.pressure(l)
	t.row(0, "pressure %d, threshold %d", before, s.threshold)
	if before <= s.threshold {
		t.say(fmt.Sprintf(
			"At most %s live at once in the loop at %s, which is not above the threshold of %d, so it is left alone.",
			valuesAre(before), s.Marked(l.header), s.threshold))
		return nil
	}
	t.say(fmt.Sprintf(
		"Up to %s live at once in the loop at %s, which is above the threshold of %d, so a split may help.",
		valuesAre(before), s.Marked(l.header), s.threshold))
	if !t.findControl() || !t.findGroups() || !t.findCut() {
		return nil
	}
	first := t.split()
	s.Phase("measure")
	pressures := [2]int{s.pressure(first), s.pressure(l)}
	t.row(0, "pressure now %d and %d", pressures[0], pressures[1])
	t.sayAt(fmt.Sprintf("The pressure was %d, and is now %d in the loop at %s and %d in the loop at %s.",
		before, pressures[0], s.Marked(first.header), pressures[1], s.Marked(l.header)), first.header, l.header)
	var again []*loop
	if t.untried(t.cut, len(b.groups)) {
		again = append(again, l)
	}
	if t.untried(0, t.cut) {
		again = append(again, first)
	}
	return again
}

func valuesAre(n int) string {
	if n == 1 {
		return "1 value is"
	}
	return fmt.Sprint(n, " values are")
}
