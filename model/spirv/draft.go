package spirv

import (
	"cmp"
	"fmt"
	"iter"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// Draft returns m as assembly in which every id that can have a name has one.
// Types and constants are called as spirv-dis calls them.
func (d *dialect) Draft(m *ir.Module) []byte { return d.writeText(m, draftSpelling(m)) }

// Adopt assembles edited again, with each name of m's draft standing for the id that it had in m.
func (d *dialect) Adopt(m, edited *ir.Module) (*ir.Module, error) {
	own, ok := edited.Dialect.(*dialect)
	if !ok {
		return edited, nil
	}
	draft := draftSpelling(m)
	earlier := earlierIDs{bound: m.Bound, named: map[string]*ir.Symbol{}, kept: map[uint32]bool{}}
	for s := range allSymbols(m) {
		if name := draft.names.get(s.Num); name != "" && earlier.named[name] == nil {
			earlier.named[name] = s
		}
	}
	adopted, err := Read(own.writeText(edited, own.spelling()), Options{earlier: earlier})
	if err != nil {
		return nil, err
	}
	sp := dialectOf(adopted).spelling()
	sp.taken = draft.taken
	for name, s := range earlier.named {
		wasSpelled := s.Name != "" && (s.Num >= d.bound || d.spelling().names.get(s.Num) != "")
		if wasSpelled && earlier.kept[s.Num] {
			*sp.names.at(s.Num) = name
		}
	}
	return adopted, nil
}

// earlierIDs are those of the module that some text was made from.
type earlierIDs struct {
	bound uint32
	named map[string]*ir.Symbol // by their spelling in the text
	kept  map[uint32]bool       // those that the assembler gave out again
}

func allSymbols(m *ir.Module) iter.Seq[*ir.Symbol] {
	return func(yield func(*ir.Symbol) bool) {
		for i := range m.Globals {
			if !yield(&m.Globals[i].Symbol) {
				return
			}
		}
		for _, f := range m.Funcs {
			for s := range locals(f) {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// draftSpelling keeps the names that assembly has for m. Other ids go by their
// OpName, or else by what they declare.
func draftSpelling(m *ir.Module) *spelling {
	d := dialectOf(m)
	sp := &spelling{names: newIDTable[string](len(m.Globals)), taken: scope{}, complete: true}
	give := func(s *ir.Symbol, name string) {
		if name != "" && s.Num != 0 && sp.names.get(s.Num) == "" {
			*sp.names.at(s.Num) = sp.taken.claim(identifier(name), nil)
		}
	}
	for s := range allSymbols(m) {
		if name := d.spelling().names.get(s.Num); name != "" && s.Num < d.bound {
			*sp.names.at(s.Num), sp.taken[name] = name, 0
		}
	}
	for s := range allSymbols(m) {
		give(s, s.Name)
	}
	for _, decl := range m.Decls {
		if decl.Defines != ir.NoGlobal {
			give(&m.Globals[decl.Defines].Symbol, sp.describe(m, decl.Defines))
		}
	}
	return sp
}

// describe returns a name for a type or a constant whose parts are named already, or nothing.
func (sp *spelling) describe(m *ir.Module, g ir.Global) string {
	const longest = 120 // a name holds those of its parts, so it grows with their depth
	def := defOf(m, g)
	if def == nil {
		return ""
	}
	nameOf := func(g ir.Global) string {
		num := m.Globals[g].Num
		if name := sp.names.get(num); len(name) <= longest {
			return cmp.Or(name, fmt.Sprint(num))
		}
		return fmt.Sprint(num)
	}
	part := func(i int) string { return nameOf(globalAt(def.Args, i)) }
	switch bits := literalAt(def.Args, 0); opcodeOf(def) {
	case opTypeVoid:
		return "void"
	case opTypeBool:
		return "bool"
	case opTypeInt:
		name := map[uint32]string{8: "char", 16: "short", 32: "int", 64: "long"}[bits]
		if name != "" && literalAt(def.Args, 1) == 0 {
			return "u" + name
		}
		return name
	case opTypeFloat:
		return map[uint32]string{16: "half", 32: "float", 64: "double"}[bits]
	case opTypeVector:
		return fmt.Sprint("v", literalAt(def.Args, 1), part(0))
	case opTypeMatrix:
		return fmt.Sprint("mat", literalAt(def.Args, 1), part(0))
	case opTypeArray:
		return "_arr_" + part(0) + "_" + part(1)
	case opTypeRuntimeArray:
		return "_runtimearr_" + part(0)
	case opTypeStruct:
		return fmt.Sprint("_struct_", m.Globals[g].Num)
	case opTypePointer:
		return "_ptr_" + firstOperandText(m, def) + "_" + part(1)
	case opConstantTrue:
		return "true"
	case opConstantFalse:
		return "false"
	case opConstant:
		if value, ok := scalarBits(m, g); ok {
			t := m.Globals[g].Type
			return nameOf(t) + "_" + strings.ReplaceAll(string(caseType(m, t).appendText(nil, value)), "-", "n")
		}
	}
	return ""
}

// firstOperandText returns the operand after the result of a declaration without a type, as assembly has it.
func firstOperandText(m *ir.Module, def *ir.Instr) string {
	p := newPrinter(m)
	p.encode(nil, def)
	if fields, _ := p.split(p.op, p.words[p.leading:], 1); len(fields) > 0 {
		p.field(fields[0].kind, p.leading+fields[0].at, p.leading+fields[0].end)
	}
	return string(p.out)
}
