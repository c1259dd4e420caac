package spirv

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// SlotType returns t without its explicit layout. From SPIR-V 1.5 on, Vulkan forbids a layout in a Function variable.
// The conversion exists from 1.4 on, and is used there too, since assembly may be built for a later version.
func (b *builder) SlotType(t ir.Global) ir.Global {
	m := b.e.Module()
	def := defOf(m, t)
	code := opcodeOf(def)
	d := dialectOf(m)
	converts := d.version >= version14 && d.capabilities[capShader]
	if !converts || code != opTypeStruct && code != opTypeArray {
		return t
	}
	if slot, known := b.slotTypes[t]; known {
		return slot
	}
	b.slotTypes[t] = t // a broken type may hold itself
	args := slices.Clone(def.Args)
	for i, arg := range args {
		if part, ok := arg.Global(); ok {
			args[i] = b.SlotType(part).Operand()
		}
	}
	if !slices.Equal(args, def.Args) || slices.ContainsFunc(b.decorations()[m.Globals[t].Num], decoration.isLayout) {
		b.slotTypes[t] = b.define(code, ir.NoGlobal, args)
	}
	return b.slotTypes[t]
}

// kind returns the enumerant that d applies, to a whole id or to a member.
func (d decoration) kind() uint32 {
	if d.op.code == opMemberDecorate {
		return literalAt(d.args, 1)
	}
	return literalAt(d.args, 0)
}

// isLayout reports whether d may give a type an explicit layout, as any decoration group may.
func (d decoration) isLayout() bool {
	switch d.kind() {
	case decorationBlock, decorationBufferBlock, decorationOffset, decorationArrayStride, decorationMatrixStride:
		return true
	}
	return d.op.code == opGroupDecorate
}

func (b *builder) Convert(name string, t ir.Global, v ir.Operand) ir.Instr {
	return b.value(opCopyLogical, ir.Pure, name, t, v)
}

func (b *builder) Inherit(heir, original ir.Value) {
	if b.isNonUniform(original) && !b.isNonUniform(heir) {
		b.decorate(heir, decoration{opTable[opDecorate], literals(decorationNonUniform)})
	}
}

func (b *builder) isNonUniform(v ir.Value) bool {
	return slices.ContainsFunc(b.decorations()[b.e.Func().Values[v].Num], func(d decoration) bool {
		return d.kind() == decorationNonUniform
	})
}
