package pseudo

import (
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// sinkVariables folds the declaration of a variable into the store that dominates all its other uses, if there is
// one, as in var n: int = 0. Front ends put all variables at the top of a function, where they would fill a screen.
func (d *folding) sinkVariables(x *flow.Facts) {
	if d.folder == nil || d.nester != nil || d.opt.Addresses {
		return
	}
	type firstUse struct {
		store *ir.Instr // nil if it is no store, or does not dominate the others
		block ir.BlockID
	}
	first := map[*ir.Instr]firstUse{} // by declaration
	for _, b := range x.Graph().RPO {
		for _, in := range d.f.Block(b).Instrs {
			if in.Effect == ir.Debug && !d.opt.Debug {
				continue
			}
			for i, o := range in.Args {
				if o.Kind != ir.LocalRef && o.Kind != ir.Mention || !d.canSink(&d.values[o.N]) {
					continue
				}
				decl := d.values[o.N].def
				use, seen := first[decl]
				switch {
				case !seen && i == 0 && in.Effect == ir.Store:
					first[decl] = firstUse{in, b}
				case !seen, in == use.store, !x.Dom().Dominates(use.block, b):
					first[decl] = firstUse{block: b}
				}
			}
		}
	}
	for decl, use := range first {
		if use.store != nil && d.startsEmpty(decl) {
			d.into[decl.ID] = use.store
			d.lines--
		}
	}
}

func (d *folding) canSink(v *value) bool {
	return v.variable && v.defs == 1 && (d.opt.Keep == nil || !d.opt.Keep(v.def))
}

// startsEmpty reports whether a declaration makes one value of a known type, and does not initialize it.
func (d *folding) startsEmpty(decl *ir.Instr) bool {
	memory, ok := d.m.Dialect.(ir.Memory)
	if !ok {
		return false
	}
	t, init := memory.Holds(d.m, d.f, decl)
	return t != ir.NoGlobal && len(init) == 0
}

// declaredBy returns the variable whose declaration stands in the line of in, or nil.
func (d *folding) declaredBy(in *ir.Instr) *value {
	if d.folder == nil || d.nester != nil || in.Effect != ir.Store || in.Args[0].Kind != ir.LocalRef {
		return nil
	}
	if v := &d.values[in.Args[0].N]; v.variable && d.into[v.def.ID] == in {
		return v
	}
	return nil
}
