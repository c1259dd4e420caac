package yul

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
)

// Name returns Yul.
func (*Program) Name() string { return "Yul" }

// Profile asks only for the rules that hold in every language.
func (*Program) Profile(*ir.Module, *ir.Func) ir.Profile { return ir.Profile{} }

// Type describes the word, or the address of a variable.
func (*Program) Type(_ *ir.Module, t ir.Global) ir.Type {
	switch t {
	case wordType:
		return ir.Type{Class: ir.AnyType, Bits: 8 * wordSize, Storable: true}
	case addressType:
		return ir.Type{Class: ir.PointerType}
	}
	return ir.Type{}
}

// Int returns the value of a literal that fits in 64 bits.
func (*Program) Int(m *ir.Module, o ir.Operand) (uint64, bool) {
	if l := LiteralOf(m, o); l != nil && l.Value.IsUint64() {
		return l.Value.Uint64(), true
	}
	return 0, false
}

// Repeatable reports whether in is pure.
func (*Program) Repeatable(_ *ir.Module, _ *ir.Func, in *ir.Instr) bool {
	return in.Kind == ir.Plain && in.Effect == ir.Pure
}

// GlobalText returns a literal as it was spelled, or a function's name.
func (*Program) GlobalText(m *ir.Module, g ir.Global) string {
	if l := LiteralOf(m, g.Operand()); l != nil {
		return l.text
	}
	return m.Globals[g].String()
}

// Forms returns .yul.
func (*Program) Forms() []string { return []string{".yul"} }

// Write returns the text that was read. It fails if a pass has changed a
// function, since Yul has no way to spell an arbitrary graph.
func (p *Program) Write(m *ir.Module, form string) ([]byte, error) {
	if form != ".yul" {
		return nil, fmt.Errorf("the form of Yul is .yul, not %s", form)
	}
	for _, f := range m.Funcs {
		if p.Function(f).Func != f {
			return nil, fmt.Errorf("a pass has changed %s, and Yul can be written only as it was read", f.Name)
		}
	}
	return []byte(p.text), nil
}
