package reduce

// A cut only redirects edges or marks instructions. The repair then makes the
// function well formed again, in four stages: it deletes the blocks that became
// unreachable, deletes the marked instructions, gives each phi one entry for each
// predecessor, and puts a constant in place of each value that no longer dominates
// its use. Each stage compares with the function before the cut, and leaves alone
// what was already wrong there.

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// repair puts right what the cuts broke, and nothing that was broken before,
// which may be the very fault to keep. It reports whether it could.
func (c *cutter) repair() bool {
	c.prune()
	c.deleteMarked()
	now := flow.Analyze(c.Snapshot().Funcs[c.Module().FuncNamed(c.Func().Name)])
	for _, b := range now.Graph().Blocks {
		if !c.repairPhis(b, now.Graph()) {
			return false
		}
	}
	was, is := definers(c.old.Func), definers(c.Func())
	for _, b := range now.Graph().Blocks {
		lost := func(v ir.Value, use ir.BlockID) bool {
			return was[v] != ir.NoBlock &&
				(is[v] == ir.NoBlock || available(c.old, was[v], use) && !available(now, is[v], use))
		}
		if !c.repairUses(b, lost) {
			return false
		}
	}
	return true
}

// prune deletes the blocks that the cuts left without a way in.
func (c *cutter) prune() {
	live, work := make([]bool, len(c.Func().Labels)), []ir.BlockID{c.Func().Entry()}
	for b := range c.Func().Blocks() {
		if !c.old.Structural().Reachable(b.ID) && !c.dropped[b.ID] {
			work = append(work, b.ID)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if b := c.Block(work[0]); b != nil && !live[b.ID] {
			live[b.ID] = true
			for _, in := range b.Instrs {
				if in.Kind != ir.Phi {
					work = append(work, in.Targets...)
				}
			}
		}
	}
	for _, b := range c.old.Graph().Blocks {
		if !live[b] && c.Block(b) != nil {
			c.RemoveBlock(b)
		}
	}
}

// deleteMarked removes the marked instructions, but for those that are still
// used and have no placeholder, and the first of a pinned block.
func (c *cutter) deleteMarked() {
	m := c.Module()
	f := c.Func()
	used := map[ir.Operand]bool{}
	use := func(in *ir.Instr) {
		for _, o := range in.Args {
			used[o] = true
		}
	}
	blocks := slices.Collect(f.Blocks())
	for _, b := range blocks {
		for _, in := range b.Instrs {
			if !c.toDelete[in.ID] {
				use(in)
			}
		}
	}
	for _, b := range slices.Backward(blocks) {
		first := slices.IndexFunc(b.Instrs, func(in *ir.Instr) bool { return in.Kind != ir.Phi })
		if first >= 0 && c.toDelete[b.Instrs[first].ID] && c.isPinned(b.ID) {
			delete(c.toDelete, b.Instrs[first].ID)
		}
		c.dropInstrs(b.ID, func(in *ir.Instr) bool {
			gone := c.toDelete[in.ID] && !slices.ContainsFunc(in.Results, func(v ir.Value) bool {
				return used[v.Operand()] && !m.Dialect.Type(m, f.Values[v].Type).Storable
			})
			if !gone {
				use(in)
			}
			return gone
		})
	}
}

// mergedBlock returns the block that now holds the end of b.
func (c *cutter) mergedBlock(b ir.BlockID) ir.BlockID {
	for mergedInto, moved := c.mergedInto[b]; moved; mergedInto, moved = c.mergedInto[b] {
		b = mergedInto
	}
	return b
}

// repairPhis drops the entries of edges that went, and adds some for those that came.
func (c *cutter) repairPhis(b ir.BlockID, g *flow.Graph) bool {
	had := map[ir.BlockID]bool{}
	for _, from := range c.old.Graph().Preds(b) {
		had[c.mergedBlock(from)] = true
	}
	for i, phi := range slices.Backward(c.Block(b).Instrs) {
		if phi.Kind != ir.Phi {
			continue
		}
		repaired := ir.Instr{Op: phi.Op, Kind: ir.Phi, Results: phi.Results}
		for j, from := range phi.Targets {
			from = c.mergedBlock(from)
			if slices.Contains(g.Preds(b), from) ||
				!had[from] && (c.Block(from) != nil || c.old.Func.Block(from) == nil) {
				repaired.Args = append(repaired.Args, phi.Args[j])
				repaired.Targets = append(repaired.Targets, from)
			}
		}
		for _, from := range g.Preds(b) {
			if !had[from] && !slices.Contains(repaired.Targets, from) {
				value, ok := c.placeholder(c.Func().Values[phi.Results[0]].Type)
				if !ok {
					return false
				}
				repaired.Args = append(repaired.Args, value)
				repaired.Targets = append(repaired.Targets, from)
			}
		}
		if len(repaired.Targets) == 0 && len(phi.Targets) > 0 {
			c.Remove(b, i)
		} else if !slices.Equal(repaired.Targets, phi.Targets) {
			c.Replace(b, i, repaired)
		}
	}
	return true
}

// repairUses gives a placeholder to each use in b of a value that is lost.
func (c *cutter) repairUses(b ir.BlockID, lost func(v ir.Value, use ir.BlockID) bool) bool {
	for i, in := range slices.Backward(c.Block(b).Instrs) {
		repaired := in.Copy()
		for j, o := range in.Args {
			use := b
			if in.Kind == ir.Phi {
				use = in.Targets[j]
			}
			var ok bool
			if repaired.Args[j], ok = c.replacement(o, use, lost); !ok && in.Effect != ir.Debug {
				return false
			}
		}
		switch {
		case slices.Equal(repaired.Args, in.Args):
		case in.Effect == ir.Debug:
			c.Remove(b, i)
		default:
			c.Replace(b, i, repaired)
		}
	}
	return true
}

// replacement returns the operand to use in place of o, if there is one.
func (c *cutter) replacement(o ir.Operand, use ir.BlockID, lost func(ir.Value, ir.BlockID) bool) (ir.Operand, bool) {
	for range len(c.same) {
		if other, ok := c.same[ir.Value(o.N)]; ok && o.Kind == ir.LocalRef {
			o = other
		} else {
			break
		}
	}
	switch b := ir.BlockID(o.N); {
	case o.Kind == ir.LabelRef && c.Block(b) == nil && c.old.Func.Block(b) != nil, o.Kind == ir.Mention &&
		lost(ir.Value(o.N), use):
		return ir.Operand{}, false
	case o.Kind == ir.LocalRef && lost(ir.Value(o.N), use):
		return c.placeholder(c.Func().Values[o.N].Type)
	}
	return o, true
}

// placeholder returns a constant of a type, if a value of it may be made up. It is
// zero where it can be, which adds no undefined behaviour to a branch.
func (c *cutter) placeholder(t ir.Global) (ir.Operand, bool) {
	switch info := c.Module().Dialect.Type(c.Module(), t); {
	case !info.Storable:
		return ir.Operand{}, false
	case hasZero(info):
		return c.Build().Const(t, 0), true
	}
	return c.Build().Undef(t), true
}

func hasZero(t ir.Type) bool { return t.Class == ir.BoolType || t.Class == ir.IntType && t.Bits <= 64 }

// definers returns, by value, the block that defines it, or NoBlock.
func definers(f *ir.Func) []ir.BlockID {
	blocks := slices.Repeat([]ir.BlockID{ir.NoBlock}, len(f.Values))
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			for _, v := range in.Results {
				blocks[v] = b.ID
			}
		}
	}
	return blocks
}

// available reports whether what one block defines may be used in another.
func available(x *flow.Facts, def, use ir.BlockID) bool {
	return x.Func.Block(use) == nil || !x.Graph().Reachable(use) || x.Dom().Dominates(def, use)
}
