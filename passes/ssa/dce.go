package ssa

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
	"github.com/cfgstep/cfgstep/passes/internal/locals"
)

// A sweeper finds and deletes dead code. It works on a graph of needs, whose
// nodes are the instructions, by ID, and then the contents of each variable:
// a load needs those, and they need every store.
type sweeper struct {
	*defuse.Editor
	set       *locals.Set
	instrs    int                        // the first node that is a variable's contents
	owner     map[ir.InstrID]*locals.Var // of each lifetime or debug mark
	live      []bool
	dead      []int   // in file order
	neededBy  [][]int // of a dead node: the dead nodes that need it
	usersLeft []int   // how many of those are left
	deleted   []int   // of a dead node: the number of the step that took it, from 1
	steps     int
}

// Eliminate is dce: it deletes the blocks that nothing names, and then the
// instructions and variables that no effect or branch depends on. Users go
// before what they use, so every step keeps what the function computes.
func Eliminate(r *timeline.Recorder) error {
	e, err := defuse.NewBuilding(r)
	if err != nil {
		return err
	}
	r.Phase("unreachable blocks")
	if canPrune(e) {
		e.Prune(e.Input.Structural())
		e, err = defuse.New(r)
		if err != nil {
			return err
		}
	}
	s := &sweeper{Editor: e, set: locals.Find(e), instrs: int(e.Func().Instrs), owner: map[ir.InstrID]*locals.Var{}}
	s.mark()
	if len(s.dead) == 0 {
		return nil
	}
	r.Phase("mark")
	s.say(fmt.Sprintf("Effects and branches are live, and so is all that live code uses. That leaves %s dead.",
		phrase.Count(len(s.dead), "instruction")))
	r.Phase("sweep")
	s.sweep()
	return nil
}

// canPrune reports whether there are blocks that no edge or declaration leads
// to, and the unreachable blocks that must stay can do without them.
func canPrune(e *defuse.Editor) bool {
	named := e.Input.Structural()
	if len(named.RPO) == len(named.Blocks) {
		return false
	}
	defIsPruned := func(o ir.Operand) bool { def := e.Def(o); return def != nil && !named.Reachable(e.Home(def.ID)) }
	return !slices.ContainsFunc(named.RPO, func(b ir.BlockID) bool {
		return !e.Input.Graph().Reachable(b) && slices.ContainsFunc(e.Block(b).Instrs, func(in *ir.Instr) bool {
			return in.Kind == ir.Phi || slices.ContainsFunc(in.Args, defIsPruned)
		})
	})
}

// tracked returns the variable that in loads or stores, if nothing else can.
func (s *sweeper) tracked(in *ir.Instr) *locals.Var {
	if a, _ := s.set.Touches(in); a.Var != nil && a.Var.Escape == "" {
		return a.Var
	}
	return nil
}

// needs calls visit with each node that one needs.
func (s *sweeper) needs(node int, visit func(int)) {
	if node >= s.instrs {
		for _, id := range s.set.Vars[node-s.instrs].Stores {
			visit(int(id))
		}
		return
	}
	in := s.Instr(ir.InstrID(node))
	for _, o := range in.Args {
		if def := s.Def(o); def != nil && (o.Kind == ir.LocalRef || s.owner[in.ID] != nil && !s.live[node]) {
			visit(int(def.ID))
		}
	}
	if v := s.tracked(in); v != nil && in.Effect == ir.Load {
		visit(s.instrs + v.Index)
	}
}

// isRoot reports whether in is wanted even if nothing uses it.
func (s *sweeper) isRoot(in *ir.Instr) bool {
	switch {
	case s.owner[in.ID] != nil, in.Kind == ir.Phi:
		return false
	case in.Kind != ir.Plain:
		return true
	case in.Effect == ir.Store:
		return s.tracked(in) == nil
	}
	return len(in.Results) == 0 || in.Effect != ir.Pure && in.Effect != ir.Load && in.Effect != ir.Variable
}

func (s *sweeper) mark() {
	marks := map[int][]int{} // a variable that is needed keeps its marks
	for _, v := range s.set.Vars {
		for _, id := range v.Helpers {
			if s.Instr(id).Effect != ir.Pure {
				s.owner[id] = v
				marks[int(v.Decl)] = append(marks[int(v.Decl)], int(id))
			}
		}
	}
	s.live = make([]bool, s.instrs+len(s.set.Vars))
	var all, work []int
	reach := func(node int) {
		if !s.live[node] {
			s.live[node] = true
			work = append(work, node)
		}
	}
	for b := range s.Func().Blocks() {
		for _, in := range b.Instrs {
			all = append(all, int(in.ID))
			if s.isRoot(in) {
				reach(int(in.ID))
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		s.needs(work[0], reach)
		for _, mark := range marks[work[0]] {
			reach(mark)
		}
	}
	s.dead = slices.DeleteFunc(all, func(node int) bool { return s.live[node] })
	s.deleted = make([]int, len(s.live))
}

func (s *sweeper) sweep() {
	s.neededBy, s.usersLeft = make([][]int, len(s.live)), make([]int, len(s.live))
	nodes := slices.Clone(s.dead)
	for node := s.instrs; node < len(s.live); node++ {
		if !s.live[node] {
			nodes = append(nodes, node)
		}
	}
	for _, node := range nodes {
		s.needs(node, func(n int) {
			if !s.live[n] {
				s.neededBy[n] = append(s.neededBy[n], node)
				s.usersLeft[n]++
			}
		})
	}
	s.drain(slices.DeleteFunc(nodes, func(node int) bool { return s.usersLeft[node] > 0 }))
	for _, node := range slices.Backward(s.dead) {
		if s.deleted[node] == 0 {
			s.drain(s.deleteCycle(node))
		}
	}
}

// drain deletes nodes that nothing needs, the last first, and those that this frees.
func (s *sweeper) drain(free []int) {
	for len(free) > 0 {
		node := free[len(free)-1]
		free = free[:len(free)-1]
		if s.deleted[node] != 0 {
			continue
		}
		if node >= s.instrs {
			free = s.take(node, free)
			continue
		}
		reason := s.whyDead(s.Instr(ir.InstrID(node)))
		free = s.take(node, free)
		s.steps++
		s.say(reason, ir.InstrID(node))
	}
}

// take deletes a node, and adds to free the nodes that then have no user.
func (s *sweeper) take(node int, free []int) []int {
	s.deleted[node] = s.steps + 1
	s.needs(node, func(n int) {
		s.usersLeft[n]--
		if s.usersLeft[n] == 0 {
			free = append(free, n)
		}
	})
	if node < s.instrs {
		s.Delete(ir.InstrID(node))
	}
	return free
}

// deleteCycle deletes, in one step, a node and all that depends on it.
func (s *sweeper) deleteCycle(first int) (free []int) {
	quote := s.Quote(s.Instr(ir.InstrID(first)))
	var gone []ir.InstrID
	for work := []int{first}; len(work) > 0; work = work[1:] {
		if node := work[0]; s.deleted[node] == 0 {
			free = s.take(node, free)
			work = append(work, s.neededBy[node]...)
			if node < s.instrs {
				gone = append(gone, ir.InstrID(node))
			}
		}
	}
	s.steps++
	s.say(fmt.Sprintf("%s is used only by a cycle that nothing live needs, so both go: %s in all.",
		quote, phrase.Count(len(gone), "instruction")), gone...)
	return free
}

func (s *sweeper) whyDead(in *ir.Instr) string {
	if v := s.owner[in.ID]; v != nil {
		return fmt.Sprintf("Nothing needs the variable %s, so the note on its lifetime or location is deleted.",
			phrase.Mark(v.Name))
	}
	switch in.Effect {
	case ir.Store:
		return fmt.Sprintf("Nothing reads %s, so the store %s is deleted.",
			phrase.Mark(s.tracked(in).Name), s.Quote(in))
	case ir.Variable:
		return fmt.Sprintf("Nothing uses the variable %s, so it is deleted.", s.MarkedValue(in.Results[0]))
	}
	return fmt.Sprintf("Nothing uses %s, and it has no effect, so it is deleted.", s.Quote(in))
}

func (s *sweeper) say(reason string, about ...ir.InstrID) {
	step := s.About(reason, about...)
	dead := s.dead
	deleted := s.deleted
	now := s.steps
	step.Notes = func() timeline.Notes {
		notes := timeline.Notes{Instrs: map[ir.InstrID]timeline.Note{}}
		for _, node := range dead {
			if deleted[node] > now {
				notes.Instrs[ir.InstrID(node)] = timeline.Note{Text: "dead", Group: 1, Marked: now == 0}
			}
		}
		return notes
	}
	s.Emit(step)
}
