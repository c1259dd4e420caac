package spirv

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// WritesEdits is true.
func (*dialect) WritesEdits() bool { return true }

// Trimmings finds the instructions that only describe the module. Those of one opcode go together.
func (d *dialect) Trimmings() []func(*ir.Module) ir.Trimming {
	return []func(*ir.Module) ir.Trimming{d.descriptions}
}

// descriptiveOps are those to which nothing refers.
var descriptiveOps = []string{
	"OpSource", "OpSourceExtension", "OpModuleProcessed", "OpName", "OpMemberName", "OpLine", "OpNoLine",
}

func (d *dialect) descriptions(m *ir.Module) ir.Trimming {
	opOf := func(in *ir.Instr) string {
		if name := infoOf(in).name; name != "OpSourceContinued" {
			return name
		}
		return "OpSource"
	}
	var present []string
	for _, decl := range m.Decls {
		if op := opOf(decl.Instr); slices.Contains(descriptiveOps, op) && !slices.Contains(present, op) {
			present = append(present, op)
		}
	}
	without := func(indices []int) *ir.Module {
		out := *m
		out.Decls = slices.DeleteFunc(slices.Clone(m.Decls), func(decl ir.Decl) bool {
			return slices.Contains(indices, slices.Index(present, opOf(decl.Instr)))
		})
		return d.Sweep(&out, func(f *ir.Func) bool { return f.Entry() != ir.NoBlock })
	}
	return ir.Trimming{Count: len(present), Without: without}
}
