package ssa

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/defuse"
	"github.com/cfgstep/cfgstep/passes/internal/locals"
)

// A phiFinder says where variables need phis.
type phiFinder struct {
	e      *defuse.Editor
	joiner *locals.Joiner
	live   *flow.Liveness
	writer []*locals.Var // by block: the last variable that was seen to be stored there
	first  []ir.InstrID  // and its first store there
}

func newPhiFinder(e *defuse.Editor) *phiFinder {
	g := e.Input.Graph()
	return &phiFinder{e, locals.NewJoiner(e), flow.NewLiveness(g.Preds), make([]*locals.Var, g.Len()),
		make([]ir.InstrID, g.Len())}
}

// needed returns the joins of v's stores at which v is live, round by round, and in each dominators first.
func (f *phiFinder) needed(v *locals.Var) []locals.Join {
	e := f.e
	for _, id := range slices.Backward(v.Stores) {
		f.writer[e.Home(id)], f.first[e.Home(id)] = v, id
	}
	var reads []ir.BlockID
	dominated := len(v.Stores) == 1
	for _, id := range v.Loads {
		if b := e.Home(id); e.Input.Graph().Reachable(b) && (f.writer[b] != v || e.Compare(id, f.first[b]) < 0) {
			reads = append(reads, b)
			dominated = dominated && f.writer[b] != v && e.Input.Dom().Dominates(e.Home(v.Stores[0]), b)
		}
	}
	if dominated || len(reads) == 0 || len(v.Stores) == 0 {
		return nil
	}
	f.live.LiveIn(reads, func(b ir.BlockID) bool { return f.writer[b] == v })
	joins := f.joiner.Joins(v.Stores, f.live.Has)
	slices.SortFunc(joins, func(a, b locals.Join) int {
		return cmp.Or(a.Round-b.Round, e.Input.Graph().Index(a.Block)-e.Input.Graph().Index(b.Block))
	})
	return joins
}

// A renamer walks down the dominator tree with the version of each variable.
type renamer struct {
	*promoter
	current []version // by variable
	undo    []change
	loaded  map[ir.Operand]version
}

// A change is how to take back what a block did to one variable.
type change struct {
	block ir.BlockID
	index int
	old   version
}

// rename works out what each load sees and each phi takes. It edits nothing.
func (p *promoter) rename() {
	g, dom := p.Input.Graph(), p.Input.Dom()
	slots := map[[2]ir.BlockID]int{}
	for _, b := range g.RPO {
		if len(p.phis[b]) > 0 {
			for i, pred := range g.Preds(b) {
				slots[[2]ir.BlockID{pred, b}] = i
			}
		}
	}
	r := &renamer{promoter: p, current: make([]version, len(p.vars)), loaded: map[ir.Operand]version{}}
	for _, b := range p.Walk() {
		for n := len(r.undo) - 1; n >= 0 && !dom.Dominates(r.undo[n].block, b); n-- {
			r.current[r.undo[n].index], r.undo = r.undo[n].old, r.undo[:n]
		}
		r.visit(b)
		for _, next := range g.Succs(b) {
			for _, phi := range p.phis[next] {
				phi.takes[slots[[2]ir.BlockID{b, next}]] = r.current[phi.of.Index]
			}
		}
	}
	for _, v := range p.promoted() {
		for _, id := range v.Loads {
			if !g.Reachable(p.Home(id)) {
				p.loads = append(p.loads, reading{of: v, load: id})
			}
		}
	}
}

func (r *renamer) assign(b ir.BlockID, v *locals.Var, value ir.Operand, from ir.InstrID) {
	r.undo = append(r.undo, change{b, v.Index, r.current[v.Index]})
	if seen, isLoad := r.loaded[value]; isLoad {
		value = seen.value
	}
	r.current[v.Index] = version{value, from, true}
}

func (r *renamer) visit(b ir.BlockID) {
	if b == r.Func().Entry() {
		for _, v := range r.promoted() {
			for _, init := range v.Init {
				r.assign(b, v.Var, init, v.Decl)
			}
		}
	}
	for _, phi := range r.phis[b] {
		r.assign(b, phi.of.Var, r.Instr(phi.id).Results[0].Operand(), phi.id)
	}
	for _, in := range r.Block(b).Instrs {
		switch a, _ := r.set.Touches(in); {
		case a.Var == nil || !a.Var.Whole():
		case in.Effect == ir.Store:
			r.assign(b, a.Var, in.Args[1], in.ID)
		default:
			sees := r.current[a.Var.Index]
			r.loaded[in.Results[0].Operand()] = sees
			r.loads = append(r.loads, reading{r.vars[a.Var.Index], in.ID, sees})
		}
	}
}
