package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// incoming returns, for each operand of a phi, the identities of the blocks
// that it comes from. Those are the predecessors of a detour, in its place.
func (m *matching) incoming(s Side, phi *ir.Instr) [][]ir.BlockID {
	all := make([][]ir.BlockID, len(phi.Targets))
	for i, pred := range phi.Targets {
		work := []ir.BlockID{pred}
		for hops := 0; len(work) > 0; work = work[1:] {
			if b := work[0]; hops < longestDetour && m.isDetour(s, b) {
				work, hops = append(work, m.facts[s].Graph().Preds(b)...), hops+1
			} else {
				all[i] = append(all[i], m.identity(s, b))
			}
		}
	}
	return all
}

// phi words the operands of a phi that changed. A predecessor that was only
// split, merged or bypassed is the same predecessor.
func (n *narrator) phi(a, b Place) {
	x, y := a.Instr, b.Instr
	old := map[ir.BlockID]int{}
	for i, preds := range n.incoming(Before, x) {
		for _, pred := range preds {
			old[pred] = i
		}
	}
	var changed [][2]int
	seen, gained := map[ir.BlockID]bool{}, false
	for j, preds := range n.incoming(After, y) {
		for _, pred := range preds {
			i, ok := old[pred]
			if gained = gained || !ok; ok {
				if seen[pred] = true; !n.sameOperand(x.Args[i], y.Args[j]) {
					changed = append(changed, [2]int{i, j})
				}
			}
		}
	}
	switch changed = slices.Compact(changed); {
	case len(changed) > 0:
		n.add(PhiChanged, n.about(After, b.Block, y.Targets[changed[0][After]]), func() string { return n.phiOperands(a, b, changed) })
	case gained || len(seen) < len(old):
		n.add(InstrChanged, between(a, b), func() string {
			return "In " + n.label(After, b.Block) + ", " + n.code(Before, x) + " became " + n.code(After, y)
		})
	case !n.relabelled(a, b) && (!sameOp(x, y) || !n.sameResult(x.Results[0], y.Results[0])):
		n.rewritten(InstrChanged, a, b)
	}
}

func (n *narrator) phiName(p Place) string {
	return n.operand(After, p.Instr.Results[0].Operand()) + " in " + n.label(After, p.Block)
}

func (n *narrator) phiOperands(a, b Place, changed [][2]int) string {
	x, y := a.Instr, b.Instr
	takes := func(pair [2]int) string {
		j := pair[After]
		return n.operand(After, y.Args[j]) + " from " + n.label(After, y.Targets[j])
	}
	if len(changed) == 2 && n.sameOperand(x.Args[changed[0][Before]], y.Args[changed[1][After]]) &&
		n.sameOperand(x.Args[changed[1][Before]], y.Args[changed[0][After]]) {
		return "The operands of phi " + n.phiName(b) + " are crossed: it now takes " + listed(changed, takes)
	}
	return "Phi " + n.phiName(b) + " now takes " + listed(changed, func(pair [2]int) string {
		return takes(pair) + " (was " + n.operand(Before, x.Args[pair[Before]]) + ")"
	})
}

// suspectPhis points out phis that seem not to give what they replaced.
func (n *narrator) suspectPhis() {
	if n.complete() {
		n.bypassedPhis()
		n.promotedPhis()
	}
}

// bypassedPhis finds phis that moved out of a block which is still entered
// from one of its old predecessors. On that edge they keep an older value.
func (n *narrator) bypassedPhis() {
	for _, way := range n.moves.keys {
		home, phi := n.image(Before, way[Before]), n.moves.of[way][0]
		if phi.Instr.Kind != ir.Phi || n.funcs[After].Block(home) == nil || !n.facts[After].Dom().Dominates(phi.Block, home) ||
			n.image(After, phi.Block) != ir.NoBlock {
			continue
		}
		old := map[ir.BlockID]bool{}
		for _, pred := range n.instrs[After][phi.Instr.ID].Instr.Targets {
			old[n.identity(Before, pred)] = true
		}
		straight := slices.DeleteFunc(slices.Clone(n.facts[After].Graph().Preds(home)), func(pred ir.BlockID) bool {
			return !old[n.identity(After, pred)]
		})
		if len(straight) > 0 && len(n.facts[After].Graph().Preds(home)) > 1 {
			n.add(PhiSuspect, n.about(After, home, straight[0], phi.Block), func() string {
				return "The phis of " + n.label(After, home) + " moved to " + n.label(After, phi.Block) +
					", but the edge from " + n.labels(After, straight) + " still goes straight to " + n.label(After, home)
			})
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
func (n *narrator) promotedPhis() {
	phis := map[ir.Operand]Place{}
	for _, b := range n.lone[After].keys {
		for _, p := range n.lone[After].of[b] {
			if p.Instr.Kind == ir.Phi {
				phis[p.Instr.Results[0].Operand()] = p
			}
		}
	}
	if len(phis) == 0 {
		return
	}
	stores := n.lastStores()
	work := n.promotions(phis, stores)
	for ; len(work) > 0; work = work[1:] {
		phi, variable := work[0].phi, work[0].variable
		if _, ok := phis[phi.Instr.Results[0].Operand()]; !ok {
			continue
		}
		delete(phis, phi.Instr.Results[0].Operand())
		for i, pred := range phi.Instr.Targets {
			arg, from := phi.Instr.Args[i], n.blocks[After][pred]
			stored, ok := stores[storeKey{from, variable}]
			if next, isNew := phis[arg]; !ok && isNew && n.reaches(next.Block, from, variable, stores) {
				work = append(work, promotion{next, variable})
			}
			if v, local := stored.Value(); ok && (!local || n.values[Before][v] != noValue) && !n.sameOperand(stored, arg) {
				n.add(PhiSuspect, n.about(After, phi.Block, pred), func() string {
					return "The new phi " + n.phiName(phi) + " stands for " + n.operand(Before, variable) + " and takes " +
						n.operand(After, arg) + " from " + n.label(After, pred) + ", but that block stored " + n.operand(Before, stored) + " last"
				})
			}
		}
	}
}

type storeKey struct {
	block    ir.BlockID
	variable ir.Operand
}

// lastStores returns what each block of Before stores last to each address.
func (n *narrator) lastStores() map[storeKey]ir.Operand {
	stores := map[storeKey]ir.Operand{}
	for b := range n.funcs[Before].Blocks() {
		for _, in := range b.Instrs {
			if in.Effect == ir.Store && len(in.Args) > 1 {
				stores[storeKey{b.ID, in.Args[0]}] = in.Args[1]
			}
		}
	}
	return stores
}

// promotions finds the new phis that are used where a load was.
func (n *narrator) promotions(phis map[ir.Operand]Place, stores map[storeKey]ir.Operand) []promotion {
	loads := map[ir.Operand]Place{} // those that went, and saw what their block was entered with
	for _, b := range n.lone[Before].keys {
		written := map[ir.Operand]bool{}
		for _, in := range n.funcs[Before].Block(b).Instrs {
			switch {
			case len(in.Args) == 0:
			case in.Effect == ir.Store:
				written[in.Args[0]] = true
			case in.Effect == ir.Load && len(in.Results) == 1 && !written[in.Args[0]] && n.instrs[Before][in.ID].Instr == nil:
				loads[in.Results[0].Operand()] = Place{b, in}
			}
		}
	}
	var found []promotion
	for _, pair := range n.pairs {
		x, y := pair[Before].Instr, pair[After].Instr
		for i := 0; x.Kind != ir.Phi && sameOp(x, y) && i < min(len(x.Args), len(y.Args)); i++ {
			load, phi := loads[x.Args[i]], phis[y.Args[i]]
			if load.Instr == nil || phi.Instr == nil {
				continue
			}
			variable := load.Instr.Args[0]
			if n.blocks[After][phi.Block] == load.Block || n.reaches(phi.Block, n.facts[Before].Dom().Idom(load.Block), variable, stores) {
				found = append(found, promotion{phi, variable})
			}
		}
	}
	return found
}

// reaches reports whether a block of After is a near dominator of a block of
// Before, with no store to the variable in those two or the dominators between.
func (n *narrator) reaches(top, b ir.BlockID, variable ir.Operand, stores map[storeKey]ir.Operand) bool {
	const farthest = 32
	for i := 0; i < farthest && b != ir.NoBlock; i, b = i+1, n.facts[Before].Dom().Idom(b) {
		if _, ok := stores[storeKey{b, variable}]; ok {
			return false
		}
		if n.blocks[After][top] == b {
			return true
		}
	}
	return false
}
