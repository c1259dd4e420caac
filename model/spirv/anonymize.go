package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// Anonymize drops debug and non-semantic instructions and decorations that are
// strings, and calls the entry points main. The ids become numbers.
func (d *dialect) Anonymize(m *ir.Module) (*ir.Module, error) {
	telling := func(in *ir.Instr) bool { return d.tells(m, in) }
	out, renamed := m.Without(telling), 0
	for i, f := range out.Funcs {
		out.Funcs[i] = new(*f)
		out.Funcs[i].Head, out.Funcs[i].Tail = slices.DeleteFunc(slices.Clone(f.Head), telling), slices.DeleteFunc(slices.Clone(f.Tail), telling)
	}
	for i, decl := range out.Decls {
		if at := nameOperand(decl.Instr); at >= 0 {
			name := strings.TrimSuffix(fmt.Sprint("main_", renamed), "_0")
			end := min(at+len(appendString(nil, stringAt(decl.Args[at:]))), len(decl.Args))
			out.Decls[i].Instr, renamed = new(decl.Copy()), renamed+1
			out.Decls[i].Args = slices.Replace(out.Decls[i].Args, at, end, literals(appendString(nil, name)...)...)
		}
	}
	unnamed := *d
	unnamed.generator, unnamed.bound = 0, m.Bound // so that no name counts as a pass's, to be written
	unnamed.header.bound, out.Dialect = m.Bound, &unnamed
	binary, err := unnamed.writeBinary(out)
	if err != nil {
		return nil, err
	}
	return Read(binary, Options{})
}

// tells reports whether an instruction only says where the module came from.
func (d *dialect) tells(m *ir.Module, in *ir.Instr) bool {
	switch name := infoOf(in).name; {
	case in.Effect == ir.Debug, strings.Contains(name, "DecorateString"):
		return true
	case strings.HasPrefix(name, "OpExtInst") && name != "OpExtInstImport":
		return d.sets[m.Globals[globalAt(in.Args, 0)].Num].isNonSemantic()
	case name == "OpExtInstImport":
		return strings.HasPrefix(stringAt(in.Args), nonSemantic) || strings.Contains(stringAt(in.Args), "DebugInfo")
	}
	return false
}

// nameOperand returns where the name of an entry point or a linked symbol starts, or -1.
func nameOperand(in *ir.Instr) int {
	if op := opcodeOf(in); len(in.Args) > 2 && (op == opEntryPoint || op == opDecorate && literalAt(in.Args, 1) == decorationLinkage) {
		return 2
	}
	return -1
}
