package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// incoming returns, for each operand of a phi, the identities of the blocks
// that it comes from. Those are the predecessors of a forwarder, in its place.
func (m *matching) incoming(s Side, phi *ir.Instr) [][]ir.BlockID {
	all := make([][]ir.BlockID, len(phi.Targets))
	for i, pred := range phi.Targets {
		work := []ir.BlockID{pred}
		for hops := 0; len(work) > 0; work = work[1:] {
			if b := work[0]; hops < mostForwarders && m.isUnmatchedForwarder(s, b) {
				work = append(work, m.facts[s].Graph().Preds(b)...)
				hops++
			} else {
				all[i] = append(all[i], m.identity(s, b))
			}
		}
	}
	return all
}

// phi reports the operands of a phi that changed. A predecessor that was only
// split, merged or bypassed is the same predecessor.
func (c *classifier) phi(a, b Place) {
	x, y := a.Instr, b.Instr
	old := map[ir.BlockID]int{}
	for i, preds := range c.incoming(Before, x) {
		for _, pred := range preds {
			old[pred] = i
		}
	}
	var changed [][2]int
	seen, gained := map[ir.BlockID]bool{}, false
	for j, preds := range c.incoming(After, y) {
		for _, pred := range preds {
			i, ok := old[pred]
			if !ok {
				gained = true
				continue
			}
			seen[pred] = true
			if !c.sameOperand(x.Args[i], y.Args[j]) {
				changed = append(changed, [2]int{i, j})
			}
		}
	}
	changed = slices.Compact(changed)
	switch {
	case len(changed) > 0:
		c.add(PhiChanged, c.about(After, b.Block, y.Targets[changed[0][After]]),
			phiOperandsChanged{instrPair{a, b}, changed, c.crossed(x, y, changed)})
	case gained || len(seen) < len(old):
		c.add(InstrChanged, between(a, b), phiPredsChanged{a, b})
	default:
		reported := c.resultSymbols(a, b)
		if !reported && (!sameOp(x, y) || !c.sameResult(x.Results[0], y.Results[0])) {
			c.rewritten(InstrChanged, a, b)
		}
	}
}

// crossed reports whether the only change to a phi is that two operands changed places.
func (m *matching) crossed(x, y *ir.Instr, changed [][2]int) bool {
	return len(changed) == 2 &&
		m.sameOperand(x.Args[changed[0][Before]], y.Args[changed[1][After]]) &&
		m.sameOperand(x.Args[changed[1][Before]], y.Args[changed[0][After]])
}

// suspectPhis points out phis that seem not to give what they replaced.
func (c *classifier) suspectPhis() {
	if c.complete() {
		c.bypassedPhis()
		c.promotedPhis()
	}
}

// bypassedPhis finds phis that moved out of a block which is still entered
// from one of its old predecessors. On that edge they keep an older value.
func (c *classifier) bypassedPhis() {
	for _, way := range c.moves.keys {
		home, phi := c.image(Before, way[Before]), c.moves.of[way][0]
		if phi.Instr.Kind != ir.Phi || c.funcs[After].Block(home) == nil ||
			!c.facts[After].Dom().Dominates(phi.Block, home) || c.image(After, phi.Block) != ir.NoBlock {
			continue
		}
		old := map[ir.BlockID]bool{}
		for _, pred := range c.instrs[After][phi.Instr.ID].Instr.Targets {
			old[c.identity(Before, pred)] = true
		}
		straight := slices.DeleteFunc(slices.Clone(c.facts[After].Graph().Preds(home)), func(pred ir.BlockID) bool {
			return !old[c.identity(After, pred)]
		})
		if len(straight) > 0 && len(c.facts[After].Graph().Preds(home)) > 1 {
			c.add(PhiSuspect, c.about(After, home, straight[0], phi.Block), phisBypassed{home, phi.Block, straight})
		}
	}
}

// A promotion is a new phi of After that stands for a variable of Before.
type promotion struct {
	phi      Place
	variable ir.Operand
}

// promotedPhis checks the new phis that replaced loads. From a block that
// stored to the variable, such a phi should take the value stored last.
func (c *classifier) promotedPhis() {
	phis := map[ir.Operand]Place{}
	for _, b := range c.unmatchedCode[After].keys {
		for _, p := range c.unmatchedCode[After].of[b] {
			if p.Instr.Kind == ir.Phi {
				phis[p.Instr.Results[0].Operand()] = p
			}
		}
	}
	if len(phis) == 0 {
		return
	}
	stores := c.lastStores()
	work := c.promotions(phis, stores)
	for ; len(work) > 0; work = work[1:] {
		phi, variable := work[0].phi, work[0].variable
		if _, ok := phis[phi.Instr.Results[0].Operand()]; !ok {
			continue
		}
		delete(phis, phi.Instr.Results[0].Operand())
		for i, pred := range phi.Instr.Targets {
			arg, from := phi.Instr.Args[i], c.blocks[After][pred]
			stored, ok := stores[storeKey{from, variable}]
			if next, isNew := phis[arg]; !ok && isNew && c.reaches(next.Block, from, variable, stores) {
				work = append(work, promotion{next, variable})
			}
			v, local := stored.Value()
			if ok && (!local || c.values[Before][v] != noValue) && !c.sameOperand(stored, arg) {
				c.add(PhiSuspect, c.about(After, phi.Block, pred), phiMissesStore{phi, i, variable, stored})
			}
		}
	}
}

type storeKey struct {
	block    ir.BlockID
	variable ir.Operand
}

// lastStores returns what each block of Before stores last to each address.
func (c *classifier) lastStores() map[storeKey]ir.Operand {
	stores := map[storeKey]ir.Operand{}
	for b := range c.funcs[Before].Blocks() {
		for _, in := range b.Instrs {
			if in.Effect == ir.Store && len(in.Args) > 1 {
				stores[storeKey{b.ID, in.Args[0]}] = in.Args[1]
			}
		}
	}
	return stores
}

// promotions finds the new phis that are used where a load was.
func (c *classifier) promotions(phis map[ir.Operand]Place, stores map[storeKey]ir.Operand) []promotion {
	loads := map[ir.Operand]Place{} // those that went, and saw what their block was entered with
	for _, b := range c.unmatchedCode[Before].keys {
		written := map[ir.Operand]bool{}
		for _, in := range c.funcs[Before].Block(b).Instrs {
			switch {
			case len(in.Args) == 0:
			case in.Effect == ir.Store:
				written[in.Args[0]] = true
			case in.Effect == ir.Load && len(in.Results) == 1 &&
				!written[in.Args[0]] && c.instrs[Before][in.ID].Instr == nil:
				loads[in.Results[0].Operand()] = Place{b, in}
			}
		}
	}
	var found []promotion
	for _, pair := range c.pairs {
		x, y := pair[Before].Instr, pair[After].Instr
		for i := 0; x.Kind != ir.Phi && sameOp(x, y) && i < min(len(x.Args), len(y.Args)); i++ {
			load, phi := loads[x.Args[i]], phis[y.Args[i]]
			if load.Instr == nil || phi.Instr == nil {
				continue
			}
			variable := load.Instr.Args[0]
			idom := c.facts[Before].Dom().Idom(load.Block)
			if c.blocks[After][phi.Block] == load.Block || c.reaches(phi.Block, idom, variable, stores) {
				found = append(found, promotion{phi, variable})
			}
		}
	}
	return found
}

// reaches reports whether a block of After is a near dominator of a block of
// Before, with no store to the variable in those two or the dominators between.
func (c *classifier) reaches(top, b ir.BlockID, variable ir.Operand, stores map[storeKey]ir.Operand) bool {
	const farthest = 32
	for i := 0; i < farthest && b != ir.NoBlock; i, b = i+1, c.facts[Before].Dom().Idom(b) {
		if _, ok := stores[storeKey{b, variable}]; ok {
			return false
		}
		if c.blocks[After][top] == b {
			return true
		}
	}
	return false
}
