// Package lanes finds where the lanes that run a function together may part, and
// the regions in which a back end has switched some of them off.
package lanes

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// Divergent reports, by BlockID, whether lanes that come to the end of a block
// together may take different ways. It errs only towards true. It is false for an
// unreachable block, and throughout code that no lanes run.
//
// The language names the values that differ from the start, such as a lane's index.
// A difference spreads to the users of a value, and from a branch in two more ways
// (Rosemann, Moll and Hack, "An Abstract Interpretation for SPMD Divergence on
// Reducible Control Flow Graphs", 2021):
//
//   - to the phis of a block where its ways first meet, since lanes come there by different edges;
//   - to the uses after a loop that lanes leave in different rounds.
//
// In an irreducible cycle that parted lanes reach, everything is taken to differ.
func Divergent(m *ir.Module, x *flow.Facts) []bool {
	divergent := make([]bool, len(x.Func.Labels))
	language, ok := m.Dialect.(ir.Lanes)
	if !ok || x.Func.Entry() == ir.NoBlock {
		return divergent
	}
	variation := language.Variation(m, x.Func)
	if variation == nil {
		return divergent
	}
	a := &analysis{
		Variation: variation, x: x, f: x.Func, g: x.Graph(), divergent: divergent,
		varies: make([]bool, len(x.Func.Values)), users: make([][]site, len(x.Func.Values)),
		joins: make([]bool, len(divergent)), parted: map[*flow.Loop]bool{}, tangled: map[*flow.Loop]bool{},
		budget: leastBudget + budgetPerBlock*len(divergent),
	}
	a.findVariables(m)
	a.seed()
	for len(a.work) > 0 {
		at := a.work[len(a.work)-1]
		a.work = a.work[:len(a.work)-1]
		a.spread(at)
	}
	return divergent
}

// A site is an instruction in its block.
type site struct {
	*ir.Instr
	block ir.BlockID
}

type analysis struct {
	*ir.Variation
	x *flow.Facts
	f *ir.Func
	g *flow.Graph

	users      [][]site    // by value
	variableAt []*variable // by value: the variable that is followed, if the value is an address in one
	storedIn   map[ir.BlockID][]*variable

	work      []site // each depends on something that differs
	varies    []bool // by value
	divergent []bool // by block
	joins     []bool // by block: its phis have been dealt with
	parted    map[*flow.Loop]bool
	tangled   map[*flow.Loop]bool
	budget    int // of blocks that the searches for joins may still visit
}

func (a *analysis) seed() {
	for _, b := range a.g.RPO {
		for _, in := range a.f.Block(b).Instrs {
			for _, o := range in.Args {
				if v, ok := o.Value(); ok {
					a.users[v] = append(a.users[v], site{in, b})
				}
			}
			if a.spreadOf(in) == ir.Varying {
				a.work = append(a.work, site{in, b})
			}
		}
	}
	for i, p := range a.f.Params {
		if i < len(a.Params) && a.Params[i] {
			a.vary(p)
		}
	}
}

func (a *analysis) spreadOf(in *ir.Instr) ir.Spread {
	if in.Kind != ir.Plain && in.Kind != ir.Indirect || a.accessed(in) != nil {
		return ir.AsOperands
	}
	return a.Of(in)
}

func (a *analysis) vary(v ir.Value) {
	if !a.varies[v] {
		a.varies[v] = true
		a.work = append(a.work, a.users[v]...)
	}
}

// spread passes a difference through an instruction.
func (a *analysis) spread(at site) {
	if a.spreadOf(at.Instr) == ir.Uniform {
		return
	}
	for _, v := range at.Results {
		a.vary(v)
	}
	if v := a.accessed(at.Instr); v != nil && at.Effect == ir.Store {
		a.varyContents(v)
	}
	if at.Kind.IsTerminator() && len(a.g.Succs(at.block)) > 1 && !a.divergent[at.block] {
		a.divergent[at.block] = true
		a.findJoins(at.block)
	}
}

// join notes that parted lanes come to a block by different edges.
func (a *analysis) join(b ir.BlockID) {
	if a.joins[b] {
		return
	}
	a.joins[b] = true
	for _, in := range a.f.Block(b).Instrs {
		if in.Kind == ir.Phi && a.chooses(in) {
			a.work = append(a.work, site{in, b})
		}
	}
}

// chooses reports whether a phi has two different values, leaving aside itself and what is undefined.
func (a *analysis) chooses(phi *ir.Instr) bool {
	values := slices.DeleteFunc(slices.Clone(phi.Args), func(o ir.Operand) bool {
		v, isLocal := o.Value()
		return isLocal && slices.Contains(phi.Results, v) || a.IsUndefined(o)
	})
	return len(slices.Compact(values)) > 1
}

// part notes that lanes leave a loop in different rounds.
func (a *analysis) part(l *flow.Loop, exits []ir.BlockID) {
	if a.parted[l] {
		return
	}
	a.parted[l] = true
	for _, b := range l.Blocks {
		for _, in := range a.f.Block(b).Instrs {
			for _, v := range in.Results {
				for _, user := range a.users[v] {
					if !a.x.Loops().Contains(l, user.block) {
						a.work = append(a.work, user)
					}
				}
			}
		}
	}
	a.joinVariables(l.Blocks, exits)
}

// tangle takes everything in some blocks to differ.
func (a *analysis) tangle(blocks []ir.BlockID) {
	for _, b := range blocks {
		for _, in := range a.f.Block(b).Instrs {
			a.work = append(a.work, site{in, b})
		}
	}
}
