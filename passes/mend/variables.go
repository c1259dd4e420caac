package mend

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// variables guesses what a phi should take on a new edge. Values that phis connect were most likely one variable of
// the source, so the guess is the value that this variable has where the edge starts.
type variables struct {
	f      *ir.Func
	dom    *flow.DomTree
	parent []ir.Value // a union-find forest, with a tree for each variable
}

func newVariables(f *ir.Func) *variables {
	vars := &variables{f: f, dom: flow.Dominators(flow.New(f)), parent: make([]ir.Value, len(f.Values))}
	for v := range vars.parent {
		vars.parent[v] = ir.Value(v)
	}
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			for _, arg := range in.Args {
				if v, ok := arg.Value(); ok && in.Kind == ir.Phi {
					vars.parent[vars.root(v)] = vars.root(in.Results[0])
				}
			}
		}
	}
	return vars
}

func (vars *variables) root(v ir.Value) ir.Value {
	for vars.parent[v] != v {
		vars.parent[v] = vars.parent[vars.parent[v]]
		v = vars.parent[v]
	}
	return v
}

// valueOnEdge returns the value of phi's variable on the edge from one block to old, if it can tell.
func (vars *variables) valueOnEdge(phi *ir.Instr, from, old ir.BlockID) (ir.Operand, bool) {
	isVersion := func(v ir.Value) bool { return vars.root(v) == vars.root(phi.Results[0]) }
	viaOld, skipsOld := entryFor(phi, old)
	if skipsOld && !vars.defines(old, viaOld) && vars.reaches(viaOld, from) {
		return viaOld, true
	}
	if block := vars.f.Block(old); block != nil {
		for _, in := range block.Instrs {
			if in.Kind != ir.Phi || !isVersion(in.Results[0]) {
				continue
			}
			if value, ok := entryFor(in, from); ok {
				return value, true
			}
		}
	}
	for b := from; b != ir.NoBlock; b = vars.dom.Idom(b) {
		if value, ok := entryFor(phi, b); ok {
			return value, true
		}
		for _, in := range slices.Backward(vars.f.Block(b).Instrs) {
			if i := slices.IndexFunc(in.Results, isVersion); i >= 0 {
				return in.Results[i].Operand(), true
			}
		}
	}
	return ir.Operand{}, false
}

// defines reports whether b computes o.
func (vars *variables) defines(b ir.BlockID, o ir.Operand) bool {
	v, isLocal := o.Value()
	block := vars.f.Block(b)
	return isLocal && block != nil &&
		slices.ContainsFunc(block.Instrs, func(in *ir.Instr) bool { return slices.Contains(in.Results, v) })
}

// reaches reports whether o can be used at the end of b.
func (vars *variables) reaches(o ir.Operand, b ir.BlockID) bool {
	v, isLocal := o.Value()
	if !isLocal || slices.Contains(vars.f.Params, v) {
		return true
	}
	for b != ir.NoBlock && !vars.defines(b, o) {
		b = vars.dom.Idom(b)
	}
	return b != ir.NoBlock
}

func entryFor(phi *ir.Instr, parent ir.BlockID) (ir.Operand, bool) {
	i := slices.Index(phi.Targets, parent)
	if i < 0 {
		return ir.Operand{}, false
	}
	return phi.Args[i], true
}
