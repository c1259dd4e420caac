package llvm

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

var (
	_ ir.Memory    = (*dialect)(nil)
	_ ir.Annotator = (*builder)(nil)
)

func (*dialect) Holds(_ *ir.Module, _ *ir.Func, in *ir.Instr) (ir.Global, []ir.Operand) {
	return formOf(in).typ.global(), nil
}

// Path also accepts the definition of a constant expression.
func (*dialect) Path(m *ir.Module, f *ir.Func, in *ir.Instr) (ir.Path, bool) {
	isVector := func(o ir.Operand) bool { return typeOf(m, m.TypeOf(f, o)).is(vectorType) }
	if formOf(in).name != "getelementptr" || len(in.Args) == 0 || slices.ContainsFunc(in.Args, isVector) {
		return ir.Path{}, false
	}
	indices := min(2, len(in.Args))
	return ir.Path{Base: in.Args[0], Type: formOf(in).typ.global(), Step: in.Args[1:indices],
		Indices: in.Args[indices:]}, true
}

const declareRecord = "#dbg_declare"

func (*dialect) Marks(m *ir.Module, in *ir.Instr) bool {
	if formOf(in).name != "call" {
		return formOf(in).name == declareRecord
	}
	name := callee(m, in.Args)
	return name == "llvm.dbg.declare" || strings.HasPrefix(name, "llvm.lifetime.")
}

func (b *builder) DebugValue(mark *ir.Instr, v ir.Operand) (ir.Instr, bool) {
	old := formOf(mark)
	_, rest, _ := strings.Cut(old.text, last)
	if old.name != declareRecord || len(mark.Args) != 1 || !strings.Contains(rest, "!DIExpression()") {
		return ir.Instr{}, false
	}
	text := "#dbg_value(" + b.typeOf(v).text + " " + last + rest
	if v.Kind == ir.LocalRef {
		v.Kind = ir.Mention
	}
	op := &form{name: "#dbg_value", class: debugOp, text: text, attached: len(text), args: 1, detail: noDetail}
	return ir.Instr{Op: op, Args: []ir.Operand{v}, Effect: ir.Debug}, true
}

// Conceals is never so: the reader finds the values even in an unknown instruction.
func (*dialect) Conceals(*ir.Module, *ir.Instr) bool { return false }

func (*dialect) IsVariable(m *ir.Module, g ir.Global) bool {
	f := defOf(m, g.Operand())
	return f.class == declaration && (f.name == "global" || f.name == "constant")
}

// NoAlias holds for two of the allocas, global variables and noalias parameters,
// and for any parameter and an alloca or a noalias parameter.
func (d *dialect) NoAlias(m *ir.Module, f *ir.Func) func(a, b ir.Operand) bool {
	own, params := map[ir.Operand]bool{}, map[ir.Operand]bool{}
	for _, in := range f.Block(f.Entry()).Instrs {
		if formOf(in).name == "alloca" {
			own[in.Results[0].Operand()] = true
		}
	}
	for i, p := range defOf(m, f.Global.Operand()).params {
		if i < len(f.Params) {
			o := f.Params[i].Operand()
			params[o], own[o] = true, p.flags&noAlias != 0
		}
	}
	global := func(o ir.Operand) bool { g, ok := o.Global(); return ok && d.IsVariable(m, g) }
	named := func(o ir.Operand) bool { return own[o] || params[o] || global(o) }
	return func(a, b ir.Operand) bool {
		return global(a) && global(b) || own[a] && named(b) || own[b] && named(a)
	}
}
