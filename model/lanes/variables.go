package lanes

// Front ends keep every value in a variable, so the analysis follows those whose
// address goes nowhere else. Such a variable differs as a whole, and everywhere, once
// something that differs is stored in it, or once it would need a phi at a join.

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

type variable struct {
	address  ir.Value
	accesses []site // its loads and stores, in order within each block
	escapes  bool
	varies   bool
	liveIn   map[ir.BlockID]bool // nil until it is needed
}

func (a *analysis) findVariables(m *ir.Module) {
	a.variableAt, a.storedIn = make([]*variable, len(a.f.Values)), map[ir.BlockID][]*variable{}
	memory, ok := m.Dialect.(ir.Memory)
	if !ok || !a.FollowsVariables {
		return
	}
	for _, b := range a.g.RPO {
		for _, in := range a.f.Block(b).Instrs {
			rest := in.Args // the operands by which an address escapes
			path, isPath := memory.Path(m, a.f, in)
			switch v := a.accessed(in); {
			case in.Effect == ir.Variable && len(in.Results) == 1:
				a.variableAt[in.Results[0]] = &variable{address: in.Results[0]}
			case v != nil:
				v.accesses = append(v.accesses, site{in, b})
				rest = rest[1:]
				if in.Effect == ir.Store {
					a.storedIn[b] = append(a.storedIn[b], v)
				}
			case isPath && len(in.Results) == 1:
				a.variableAt[in.Results[0]] = a.pointee(path.Base)
				rest = nil
			case in.Effect == ir.Debug || memory.Marks(m, in):
				rest = nil
			}
			for _, o := range rest {
				if v := a.pointee(o); v != nil {
					v.escapes = true
				}
			}
		}
	}
	for i, v := range a.variableAt {
		if v != nil && v.escapes {
			a.variableAt[i] = nil
		}
	}
}

func (a *analysis) pointee(o ir.Operand) *variable {
	if v, ok := o.Value(); ok {
		return a.variableAt[v]
	}
	return nil
}

// accessed returns the variable that a load or a store reaches, if it is followed.
func (a *analysis) accessed(in *ir.Instr) *variable {
	if in.Kind != ir.Plain || in.Effect != ir.Load && in.Effect != ir.Store || len(in.Args) == 0 {
		return nil
	}
	return a.pointee(in.Args[0])
}

func (a *analysis) varyContents(v *variable) {
	if !v.varies {
		v.varies = true
		a.work = append(a.work, v.accesses...)
	}
}

// joinVariables takes the variables to differ that are stored in some blocks and still needed at a join.
func (a *analysis) joinVariables(blocks, joins []ir.BlockID) {
	for _, b := range blocks {
		for _, v := range a.storedIn[b] {
			a.budget -= len(joins)
			if !v.varies && slices.ContainsFunc(joins, func(j ir.BlockID) bool { return a.isLive(v, j) }) {
				a.varyContents(v)
			}
		}
	}
}

func (a *analysis) isLive(v *variable, at ir.BlockID) bool {
	if v.liveIn == nil {
		var reads []ir.BlockID
		overwrites := map[ir.BlockID]bool{}
		for _, access := range v.accesses {
			address, _ := access.Args[0].Value()
			if access.Effect == ir.Load && !overwrites[access.block] {
				reads = append(reads, access.block)
			} else if address == v.address {
				overwrites[access.block] = true
			}
		}
		v.liveIn = map[ir.BlockID]bool{}
		for _, b := range flow.NewLiveness(a.g.Preds).LiveIn(reads, func(b ir.BlockID) bool { return overwrites[b] }) {
			v.liveIn[b] = true
		}
		a.budget -= len(v.liveIn)
	}
	return v.liveIn[at]
}
