package rewire

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// DemotePhis turns each phi of b into a variable, one a step. why is a clause
// that starts each step's reason.
//
// Every phi has a variable of its own, which only b reads. So a store at the
// end of a predecessor needs no split edge, and phis that swap stay right.
func (w *Rewirer) DemotePhis(b ir.BlockID, why string) error {
	for _, phi := range slices.Backward(w.Phis(b)) {
		result := w.Func().Values[phi.Results[0]]
		if !w.Module().Dialect.Type(w.Module(), result.Type).Storable {
			return RefuseAt(b, "%s, but no variable can hold the type of its phi %s.", why, result)
		}
		slot := w.addSlot(phi.Results[0])
		stored := map[ir.BlockID]bool{}
		for i, p := range phi.Targets {
			if !stored[p] {
				stored[p] = true
				w.insertAll(p, w.Block(p).BodyEnd(), slot.Store(phi.Args[i]))
			}
		}
		w.replaceByLoad(b, phi, slot)
		w.Emit(timeline.Step{
			Reason: fmt.Sprintf("%s, so its phi %s becomes the variable %s, which each predecessor sets.",
				why, phrase.Mark(result.String()), w.MarkedValue(slot.Addr)),
			Blocks: []ir.BlockID{b}, Instrs: []ir.InstrID{phi.ID},
		})
	}
	return nil
}

// replaceByLoad makes a phi's result come from its slot.
func (w *Rewirer) replaceByLoad(b ir.BlockID, phi *ir.Instr, slot Slot) {
	at := w.IndexOf(b, phi.ID)
	if slot.held == w.Func().Values[slot.value].Type {
		w.Replace(b, at, w.loadInto(slot.value, slot.Addr))
		return
	}
	code := slot.Load()
	load, conversion := code[0], code[1]
	conversion.Results = phi.Results
	w.Replace(b, at, conversion)
	w.Insert(b, at, load)
}

// loadInto returns a load whose result is a value that exists. A builder gives
// each load a new one, so it is asked once for each type and then imitated.
func (w *Rewirer) loadInto(v, addr ir.Value) ir.Instr {
	t := w.Func().Values[v].Type
	if _, ok := w.loads[t]; !ok {
		w.loads[t] = w.Build().Load("unused", t, addr.Operand())
	}
	model := w.loads[t]
	load := model.Copy()
	load.Results, load.Args[0] = []ir.Value{v}, addr.Operand()
	return load
}
