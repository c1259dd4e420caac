package rewire

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Slot is a variable that carries one value from its definition to its uses. Where the language forbids the value's
// type in a variable, the slot has another, and each store and load comes with a conversion.
type Slot struct {
	Addr ir.Value

	w     *Rewirer
	value ir.Value
	held  ir.Global // the variable's type
}

// NewSlot returns a slot for v, and the instruction that makes it. The caller puts that in the entry block.
func (w *Rewirer) NewSlot(v ir.Value) (Slot, ir.Instr) {
	symbol := w.Func().Values[v]
	held := symbol.Type
	if spiller, ok := w.Build().(ir.Spiller); ok {
		held = spiller.SlotType(held)
	}
	variable := w.Build().Variable(stem("v", symbol)+"_var", held)
	return Slot{Addr: variable.Results[0], w: w, value: v, held: held}, variable
}

// addSlot is NewSlot with the variable in place.
func (w *Rewirer) addSlot(v ir.Value) Slot {
	slot, variable := w.NewSlot(v)
	w.addVariable(variable)
	return slot
}

// Store returns the code that puts a value in the slot.
func (s Slot) Store(o ir.Operand) (code []ir.Instr) {
	build := s.w.Build()
	if symbol := s.w.Func().Values[s.value]; symbol.Type != s.held {
		code = append(code, build.(ir.Spiller).Convert(stem("v", symbol), s.held, o))
		o = code[0].Results[0].Operand()
	}
	return append(code, build.Store(s.Addr.Operand(), o))
}

// Load returns the code that reads the slot. The result of its last instruction stands in for the slot's value.
func (s Slot) Load() []ir.Instr {
	build, symbol := s.w.Build(), s.w.Func().Values[s.value]
	code := []ir.Instr{build.Load(stem("v", symbol), s.held, s.Addr.Operand())}
	if symbol.Type != s.held {
		code = append(code, build.(ir.Spiller).Convert(stem("v", symbol), symbol.Type, code[0].Results[0].Operand()))
	}
	s.w.Inherit(code[len(code)-1].Results[0], s.value)
	return code
}

// Inherit gives a value the marks that it needs to stand in for another.
func (w *Rewirer) Inherit(heir, original ir.Value) {
	if spiller, ok := w.Build().(ir.Spiller); ok {
		spiller.Inherit(heir, original)
	}
}

// insertAll adds code at an index of b, and returns its last instruction.
func (w *Rewirer) insertAll(b ir.BlockID, at int, code []ir.Instr) (last *ir.Instr) {
	for i, in := range code {
		last = w.Insert(b, at+i, in)
	}
	return last
}

// HasPad reports whether b starts with an exception pad, before which only phis may stand.
func (w *Rewirer) HasPad(b ir.BlockID) bool { return slices.ContainsFunc(w.Block(b).Instrs, w.IsPad) }

// IsPad reports whether in is an exception pad.
func (w *Rewirer) IsPad(in *ir.Instr) bool { return w.Module().EHOf(in).Kind.IsPad() }
