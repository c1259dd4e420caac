package spirv

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/internal/redact"
	"github.com/cfgstep/cfgstep/model/ir"
)

// redactComposites makes the composite constants of m that may be text refer to
// a filler instead, and deletes the characters that nothing else uses.
func redactComposites(m *ir.Module) {
	m.Globals = slices.Clone(m.Globals)
	fillers := map[ir.Global]ir.Global{} // by type
	unused := map[ir.Operand]bool{}
	var decls []ir.Decl
	for _, decl := range m.Decls {
		characters := charactersOf(m, decl)
		if len(characters) > 0 {
			decl.Instr = new(decl.Copy())
		}
		for _, i := range characters {
			character := m.Globals[decl.Args[i].N]
			if fillers[character.Type] == ir.NoGlobal {
				filler := addFiller(m, character, decl.Line)
				fillers[character.Type] = filler.Defines
				decls = append(decls, filler)
			}
			unused[decl.Args[i]] = true
			decl.Args[i] = fillers[character.Type].Operand()
		}
		decls = append(decls, decl)
	}
	markUsed := func(in *ir.Instr) {
		for _, o := range in.Args {
			delete(unused, o)
		}
	}
	for _, decl := range decls {
		markUsed(decl.Instr)
	}
	for _, f := range m.Funcs {
		for in := range instructions(f) {
			markUsed(in)
		}
	}
	m.Decls = slices.DeleteFunc(decls, func(d ir.Decl) bool { return unused[d.Defines.Operand()] })
}

// charactersOf returns the indices of the constituents of a composite constant
// that may be characters. In an array that is every integer but the smallest.
func charactersOf(m *ir.Module, decl ir.Decl) (indices []int) {
	op := infoOf(decl.Instr)
	continued := strings.HasSuffix(op.name, "ConstantCompositeContinuedINTEL")
	if op.code != opConstantComposite && op.code != opSpecConstantComposite && !continued {
		return nil
	}
	values := make([]int64, len(decl.Args)) // 0 for what is no integer
	for i := range decl.Args {
		g := globalAt(decl.Args, i)
		if number := numberOf(m, m.Globals[g].Type); opcodeOf(defOf(m, g)) == opConstant && number.fraction == 0 {
			bits, _ := scalarBits(m, g)
			unused := 64 - min(uint(number.bits), 64)
			values[i] = int64(bits<<unused) >> unused
		}
	}
	isArray := continued || opcodeOf(defOf(m, m.Globals[decl.Defines].Type)) == opTypeArray
	if !isArray && !redact.MaySpell(values) {
		return nil
	}
	for i, v := range values {
		if !redact.IsSmall(v) {
			indices = append(indices, i)
		}
	}
	return indices
}

// addFiller adds a constant of the same type as a character, and returns its declaration.
func addFiller(m *ir.Module, character ir.GlobalDef, line int32) ir.Decl {
	words := make([]uint32, max(len(character.Def.Args), 1))
	words[0] = redact.Filler
	g := ir.Global(len(m.Globals))
	def := &ir.Instr{Op: &definition{opTable[opConstant], g}, Args: literals(words...), Line: line}
	m.Globals = append(m.Globals, ir.GlobalDef{Symbol: ir.Symbol{Num: m.Bound, Type: character.Type}, Def: def})
	m.Bound++
	return ir.Decl{Instr: def, Defines: g}
}
