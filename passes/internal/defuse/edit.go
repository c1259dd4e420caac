package defuse

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

func (e *Editor) position(id ir.InstrID) (ir.BlockID, int) {
	s := e.sites[id]
	return s.block, slices.Index(e.Block(s.block).Instrs, s.in)
}

// Add inserts an instruction at an index of b.
func (e *Editor) Add(b ir.BlockID, at int, in ir.Instr) *ir.Instr {
	return e.index(b, e.Insert(b, at, in))
}

// Before inserts an instruction just before another.
func (e *Editor) Before(id ir.InstrID, in ir.Instr) *ir.Instr {
	b, at := e.position(id)
	return e.Add(b, at, in)
}

// Rewrite changes an instruction, which keeps its identity.
func (e *Editor) Rewrite(id ir.InstrID, in ir.Instr) *ir.Instr {
	b, at := e.position(id)
	return e.index(b, e.Replace(b, at, in))
}

// Delete removes an instruction, and leaves whatever uses its results.
func (e *Editor) Delete(id ir.InstrID) {
	e.Remove(e.position(id))
	e.sites[id].in = nil
}

// Substituted returns a copy of in whose values are those that with gives for
// them. A mention stays a mention.
func Substituted(in *ir.Instr, with func(ir.Value) ir.Operand) ir.Instr {
	c := in.Copy()
	for i, o := range c.Args {
		if v, ok := named(o); ok {
			if c.Args[i] = with(v); c.Args[i].Kind == ir.LocalRef {
				c.Args[i].Kind = o.Kind
			}
		}
	}
	return c
}

// Swap makes one instruction use another operand in place of a value.
func (e *Editor) Swap(id ir.InstrID, old ir.Value, o ir.Operand) {
	if masker, ok := e.Build().(ir.Masker); ok && o.Kind == ir.GlobalRef {
		if mask, needed := masker.Mask(e.Instr(id), o); needed {
			o = e.Before(id, mask).Results[0].Operand()
		}
	}
	e.Rewrite(id, Substituted(e.Instr(id), func(v ir.Value) ir.Operand {
		if v == old {
			return o
		}
		return v.Operand()
	}))
}

// A forwarding is an instruction that only wide phis still use.
type forwarding struct {
	id ir.InstrID
	to ir.Operand
}

// wide is the number of entries past which a phi is not rewritten once for
// each of them, which would take quadratic memory.
const wide = 64

// Forward deletes an instruction with one result, whose uses become uses of o.
// If a wide phi is among them, that phi and the deletion wait for Flush.
func (e *Editor) Forward(id ir.InstrID, o ir.Operand) {
	v, waits := e.Instr(id).Results[0], false
	if heir, ok := o.Value(); ok {
		e.Inherit(heir, v)
	}
	for _, user := range e.users[v] {
		switch in := e.Instr(user); {
		case in == nil:
		case in.Kind == ir.Phi && len(in.Args) > wide:
			waits = true
		case names(in, v):
			e.Swap(user, v, o)
		}
	}
	if waits {
		e.waiting = append(e.waiting, forwarding{id, o})
	} else {
		e.Delete(id)
	}
}

// Flush finishes what Forward left waiting, in one step if there is any. No
// value that was forwarded to may have been deleted since.
func (e *Editor) Flush() {
	if len(e.waiting) == 0 {
		return
	}
	to := map[ir.Value]ir.Operand{}
	var phis []ir.InstrID
	for _, w := range e.waiting {
		v := e.Instr(w.id).Results[0]
		to[v], phis = w.to, append(phis, e.users[v]...)
		e.Delete(w.id)
	}
	slices.Sort(phis)
	phis = slices.DeleteFunc(slices.Compact(phis), func(id ir.InstrID) bool { return e.Instr(id) == nil || len(e.Instr(id).Args) <= wide })
	for _, id := range phis {
		e.Rewrite(id, Substituted(e.Instr(id), func(v ir.Value) ir.Operand {
			if o, ok := to[v]; ok {
				return o
			}
			return v.Operand()
		}))
	}
	e.Emit(e.About(fmt.Sprintf("Phis with more than %d entries take all their replacements at once, and what was replaced is deleted.", wide), phis...))
	e.waiting = nil
}
