package llvm

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/cfgstep/cfgstep/model/internal/redact"
	"github.com/cfgstep/cfgstep/model/ir"
)

// redactConstants overwrites the integer constants of m that may be text. It
// gives m a table of globals of its own, in which constants are no longer unique,
// so the module is only good for writing.
func redactConstants(m *ir.Module) {
	masks := shuffleMasks(m)
	m.Globals = slices.Clone(m.Globals)
	var packed redact.Packed
	for g, global := range m.Globals {
		switch f := formOf(global.Def); {
		case f.name == intConst || f.name == wideConst:
			if n, ok := packed.Replace(unsignedValue(f)); ok {
				m.Globals[g].Def = &ir.Instr{Op: intForm(f.typ, n.Uint64(), n.String())}
			}
		case f.name == aggregateConst && !masks[ir.Global(g).Operand()]:
			def := redactElements(m, global.Def)
			m.Globals[g].Def = def
		}
	}
}

// shuffleMasks returns the vectors that are lists of lanes, whatever they look like.
func shuffleMasks(m *ir.Module) map[ir.Operand]bool {
	masks := map[ir.Operand]bool{}
	note := func(in *ir.Instr) {
		if formOf(in).name == "shufflevector" && len(in.Args) == 3 {
			masks[in.Args[2]] = true
		}
	}
	for _, global := range m.Globals {
		note(global.Def)
	}
	for _, f := range m.Funcs {
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				note(in)
			}
		}
	}
	return masks
}

// unsignedValue returns the bits of an integer constant of any width.
func unsignedValue(f *form) *big.Int {
	if f.name == intConst {
		return new(big.Int).SetUint64(f.bits)
	}
	digits, base := f.text, 10
	if isHexInt(digits) {
		digits, base = digits[len("u0x"):], 16
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return new(big.Int)
	}
	if n.Sign() < 0 {
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(f.typ.n)))
	}
	return n
}

// redactElements returns an aggregate without the integers that may be characters.
// In an array that is every integer but the smallest.
func redactElements(m *ir.Module, aggregate *ir.Instr) *ir.Instr {
	values := make([]int64, len(aggregate.Args)) // 0 for what is no integer of a byte or more
	for i, o := range aggregate.Args {
		if f := defOf(m, o); f.name == intConst && f.typ.n >= 8 {
			unused := 64 - min(f.typ.n, 64)
			values[i] = int64(f.bits<<unused) >> unused
		}
	}
	if !formOf(aggregate).typ.is(arrayType) && !redact.MaySpell(values) {
		return aggregate
	}
	out := aggregate.Copy()
	for i, v := range values {
		if !redact.IsSmall(v) {
			filler := intForm(defOf(m, out.Args[i]).typ, redact.Filler, strconv.Itoa(redact.Filler))
			m.Globals = append(m.Globals, ir.GlobalDef{Def: &ir.Instr{Op: filler}})
			out.Args[i] = ir.Global(len(m.Globals) - 1).Operand()
		}
	}
	return &out
}
