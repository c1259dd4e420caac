package fission

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// chargeBudget charges the copy to the budget, or refuses the split.
func (t *attempt) chargeBudget() bool {
	cost := 0
	for _, b := range t.body.blocks {
		cost += len(t.Block(b).Instrs)
	}
	for _, b := range t.body.entries {
		cost += len(t.Block(b).Targets())
	}
	if cost > t.budget {
		return t.refuse(fmt.Sprintf(
			"the pass has copied as much as it may, which is %d times the function and %d instructions more",
			copiesPerInstr, spareCopies))
	}
	t.budget -= cost
	return true
}

// A clonedLoop is the copy of a loop.
type clonedLoop struct {
	*loop
	instrs map[ir.InstrID]ir.InstrID
	values map[ir.Value]ir.Value
}

// split makes the cut. The loop keeps the second half, and the result is the
// new loop, with the first:
//
//	entry -> header ... -> exit
//	entry -> copy ... -> between -> header ... -> exit
func (t *attempt) split() *loop {
	l, groups := t.body.source, t.body.groups
	t.Phase("clone")
	t.preheader(l)
	entry := l.entries[0]
	t.addBetween(l)
	first := t.clone(l, entry)
	t.Phase("prune")
	for g := t.cut; g < len(groups); g++ {
		t.prune(first.loop, first.copies(groups[g]), nil)
		t.emit(timeline.Step{
			Transient: true, Blocks: []ir.BlockID{first.header}, Instrs: first.copies(groups[g]),
			Reason: fmt.Sprintf("Group %s belongs to the second loop, so it is deleted from the first.", t.letter(g)),
		})
	}
	for g := range t.cut {
		reason := fmt.Sprintf("Group %s belongs to the first loop, so it is deleted from the second", t.letter(g))
		if t.prune(l, groups[g], first.values) {
			reason += ", and later code takes its values from the first"
		}
		t.emit(timeline.Step{Transient: g < t.cut-1, Blocks: []ir.BlockID{l.header}, Instrs: groups[g],
			Reason: reason + "."})
	}
	first.letter, l.letter = l.letter, l.letter+t.cut
	t.divideLiveAfter(first.loop, l)
	return first.loop
}

// divideLiveAfter updates what is live after each half.
func (t *attempt) divideLiveAfter(first, second *loop) {
	t.refresh(second)
	first.after, first.passing = map[ir.Operand]bool{}, second.passing
	keep := func(o ir.Operand, _ ir.BlockID, _ bool) {
		if !t.defines(second, o) {
			first.after[o] = true
		}
	}
	for o := range second.after {
		keep(o, second.exiting, true)
	}
	for _, b := range second.blocks {
		t.uses(b, keep)
	}
}

// retarget makes a terminator, a merge declaration or a phi name another block.
func (t *attempt) retarget(id ir.InstrID, old, to ir.BlockID) {
	in := t.Instr(id).Copy()
	for i, b := range in.Targets {
		if b == old {
			in.Targets[i] = to
		}
	}
	t.Rewrite(id, in)
}

// preheader leaves one way into l, and no declaration outside that names it.
func (t *attempt) preheader(l *loop) {
	if len(l.entries) == 1 && len(l.namedBy) == 0 {
		return
	}
	pre := t.NewBefore(t.Stem(l.header)+"_pre", l.header)
	t.Funnel(l.entries, pre, l.header)
	for _, b := range append(l.entries, pre, l.header) {
		t.Reindex(b)
	}
	for _, id := range l.namedBy {
		t.retarget(id, l.header, pre)
	}
	l.entries, l.namedBy = []ir.BlockID{pre}, nil
	t.sayAt(fmt.Sprintf(
		"The copy needs one place to be entered from, so all that led to %s now leads to the new preheader %s.",
		t.Marked(l.header), t.Marked(pre)), pre, l.header)
}

func (c clonedLoop) copies(ids []ir.InstrID) []ir.InstrID {
	copies := make([]ir.InstrID, len(ids))
	for i, id := range ids {
		copies[i] = c.instrs[id]
	}
	return copies
}

// addBetween puts a block on the one edge into l. The copy will end there.
func (t *attempt) addBetween(l *loop) {
	entry := l.entries[0]
	between := t.NewBefore(t.Stem(t.exit(l)), l.header)
	t.Add(between, 0, rewire.Jump(l.header))
	t.retarget(t.Block(entry).Term().ID, l.header, between)
	for _, phi := range t.Phis(l.header) {
		t.retarget(phi.ID, entry, between)
	}
	l.entries = []ir.BlockID{between}
	t.sayAt(fmt.Sprintf("The cut is legal. The first loop will need a merge block of its own, so the new block %s "+
		"is put on the way from %s to %s.", t.Marked(between), t.Marked(entry), t.Marked(l.header)), between, l.header)
}

// clone puts a copy of l between entry and the block that leads to l.
func (t *attempt) clone(l *loop, entry ir.BlockID) clonedLoop {
	between, blockOf := l.entries[0], map[ir.BlockID]ir.BlockID{}
	var blocks []ir.BlockID
	for _, b := range l.blocks {
		blockOf[b] = t.NewBefore(t.Stem(b), between)
		blocks = append(blocks, blockOf[b])
	}
	c := clonedLoop{&loop{exiting: blockOf[l.exiting], entries: []ir.BlockID{entry}}, map[ir.InstrID]ir.InstrID{},
		map[ir.Value]ir.Value{}}
	c.setBlocks(blocks)
	t.copyCode(l, c, blockOf, between)
	t.retarget(t.Block(entry).Term().ID, between, c.header)
	for _, phi := range t.Phis(c.header) {
		t.retarget(phi.ID, between, entry)
	}
	for _, r := range t.annotations {
		t.annotations = append(t.annotations, annotation{r.note, c.copies(r.instrs)})
	}
	t.emit(timeline.Step{
		Transient: true, Blocks: []ir.BlockID{c.header, l.header}, Copies: len(blocks),
		Reason: fmt.Sprintf("A copy of the loop, at %s, is put in front of it and ends in %s. Until both are "+
			"pruned, the body runs twice.", t.Marked(c.header), t.Marked(between)),
	})
	return c
}

// copyCode fills the blocks of a cloned loop. What left the loop goes to between.
func (t *attempt) copyCode(l *loop, c clonedLoop, blockOf map[ir.BlockID]ir.BlockID, between ir.BlockID) {
	var code []ir.Instr
	for _, b := range l.blocks {
		for _, in := range t.Block(b).Instrs {
			code = append(code, t.Build().Clone(in))
			for i, v := range in.Results {
				c.values[v] = code[len(code)-1].Results[i]
			}
		}
	}
	for _, cloned := range code {
		in := defuse.Substituted(&cloned, func(v ir.Value) ir.Operand {
			if copied, ok := c.values[v]; ok {
				v = copied
			}
			return v.Operand()
		})
		for i, to := range in.Targets {
			if l.has(to) {
				in.Targets[i] = blockOf[to]
			} else if in.Kind != ir.Phi {
				in.Targets[i] = between
			}
		}
		home := blockOf[t.Home(in.ID)]
		c.instrs[in.ID] = t.Add(home, len(t.Block(home).Instrs), in).ID
	}
}

// prune deletes a group from l, with the debug information about it there. Its
// uses after l move to the copies, and prune reports whether there were any.
func (t *attempt) prune(l *loop, group []ir.InstrID, copies map[ir.Value]ir.Value) (moved bool) {
	var results []ir.Value
	for _, id := range slices.Backward(group) {
		results = append(results, t.Instr(id).Results...)
		t.Delete(id)
	}
	for _, v := range results {
		for _, user := range t.Users(v) {
			if l.has(t.Home(user)) {
				t.Delete(user)
				continue
			}
			t.Swap(user, v, copies[v].Operand())
			t.moved[v.Operand()], moved = copies[v].Operand(), moved || t.Instr(user).Effect != ir.Debug
		}
	}
	return moved
}
