package spirv

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

var (
	_ ir.Memory    = (*dialect)(nil)
	_ ir.Annotator = (*builder)(nil)
	_ ir.Masker    = (*builder)(nil)
)

func (*dialect) Holds(m *ir.Module, f *ir.Func, in *ir.Instr) (ir.Global, []ir.Operand) {
	class, held := pointerOf(m, f.Values[in.Results[0]].Type)
	if opcodeOf(in) != opVariable || class != storageFunction {
		return ir.NoGlobal, nil
	}
	return held, in.Args[1:]
}

func (*dialect) Path(m *ir.Module, f *ir.Func, in *ir.Instr) (ir.Path, bool) {
	steps := 0
	switch opcodeOf(in) {
	case opAccessChain, opInBoundsAccessChain:
	case opPtrAccessChain, opInBoundsPtrAccessChain:
		steps = 1
	default:
		return ir.Path{}, false
	}
	if in.Effect != ir.Pure { // malformed
		return ir.Path{}, false
	}
	_, t := pointerOf(m, m.TypeOf(f, in.Args[0]))
	return ir.Path{Base: in.Args[0], Type: t, Step: in.Args[1 : 1+steps], Indices: in.Args[1+steps:]}, true
}

// Mask hides a negative index, which is invalid even in code that never runs.
func (b *builder) Mask(user *ir.Instr, c ir.Operand) (ir.Instr, bool) {
	m, t := b.e.Module(), b.typeOf(c)
	_, indexes := dialectOf(m).Path(m, b.e.Func(), user)
	bits, known := dialectOf(m).Int(m, c)
	if number := numberOf(m, t); !indexes || !known || !number.signed || int64(number.extend(bits)) >= 0 {
		return ir.Instr{}, false
	}
	return b.value(opCopyObject, ir.Pure, "index", t, c), true
}

func (d *dialect) Marks(m *ir.Module, in *ir.Instr) bool {
	return opcodeOf(in) == opLifetimeStart || opcodeOf(in) == opLifetimeStop || d.declaresVariable(m, in)
}

// declaresVariable reports whether in is a DebugDeclare, whose Args are the
// set, the instruction, the source's variable, its address and an expression.
func (d *dialect) declaresVariable(m *ir.Module, in *ir.Instr) bool {
	if in.Effect != ir.Debug || opcodeOf(in) != opExtInst || len(in.Args) < 5 {
		return false
	}
	inst := d.sets[m.Globals[globalAt(in.Args, 0)].Num].numbered(in.Args[1].N)
	return inst != nil && strings.HasSuffix(inst.name, "DebugDeclare")
}

func (b *builder) DebugValue(mark *ir.Instr, v ir.Operand) (ir.Instr, bool) {
	if m := b.e.Module(); !dialectOf(m).declaresVariable(m, mark) {
		return ir.Instr{}, false
	}
	if v.Kind == ir.LocalRef {
		v.Kind = ir.Mention
	}
	in := b.Clone(mark)
	in.Args[1].N++ // DebugValue follows DebugDeclare in every set
	in.Args[3] = v
	return in, true
}

func (d *dialect) Conceals(_ *ir.Module, in *ir.Instr) bool {
	if !d.opaque || in.Effect != ir.Other {
		return false
	}
	words := in.Args
	if opcodeOf(in) == opExtInst {
		words = words[min(2, len(words)):]
	} else if infoOf(in).class != classUnknown {
		return false
	}
	return slices.ContainsFunc(words, func(o ir.Operand) bool { return o.Kind == ir.Literal && d.defined.has(o.N) })
}

func (*dialect) IsVariable(m *ir.Module, g ir.Global) bool {
	_, ok := variableClass(m, g.Operand())
	return ok
}

// A descriptor is what decorations say of where a variable's memory is.
type descriptor struct {
	set, binding   uint32
	bound, aliased bool
}

func descriptors(m *ir.Module) map[uint32]descriptor {
	all := map[uint32]descriptor{}
	for id, d := range decorations(m) {
		of := all[id]
		switch kind := literalAt(d.args, 0); {
		case d.op.code == opGroupDecorate:
			of.aliased = true // whatever the group says, this is the safe reading
		case d.op.code != opDecorate:
		case kind == decorationAliased:
			of.aliased = true
		case kind == decorationBinding:
			of.binding, of.bound = literalAt(d.args, 1), true
		case kind == decorationSet:
			of.set = literalAt(d.args, 1)
		}
		all[id] = of
	}
	return all
}

// NoAlias holds for two variables, unless one is Aliased or they share a binding,
// and for a function's own variable and a parameter.
func (*dialect) NoAlias(m *ir.Module, f *ir.Func) func(a, b ir.Operand) bool {
	own, decorated := map[ir.Operand]bool{}, descriptors(m)
	for _, in := range f.Block(f.Entry()).Instrs {
		if in.Effect == ir.Variable {
			own[in.Results[0].Operand()] = true
		}
	}
	global := func(o ir.Operand) bool { _, ok := variableClass(m, o); return ok }
	named := func(o ir.Operand) bool {
		v, local := o.Value()
		return own[o] || global(o) || local && slices.Contains(f.Params, v)
	}
	return func(a, b ir.Operand) bool {
		if own[a] || own[b] {
			return named(a) && named(b)
		}
		if !global(a) || !global(b) {
			return false
		}
		x, y := decorated[m.Globals[a.N].Num], decorated[m.Globals[b.N].Num]
		return !x.aliased && !y.aliased && (!x.bound || x != y)
	}
}
