package spirv

import (
	"cmp"

	"github.com/cfgstep/cfgstep/model/ir"
)

type builder struct {
	e          *ir.Editor
	declared   map[declaration]ir.Global // nil until first needed
	cases      map[declaration]ir.Global
	decorated  map[uint32][]decoration // by id; nil until first needed
	composites map[string]ir.Global    // constants, by content; nil until first needed
	slotTypes  map[ir.Global]ir.Global
}

// A declaration is a type or a constant of at most two operands, by content.
type declaration struct {
	code opcode
	t    ir.Global
	args [2]ir.Operand
}

func newDeclaration(code opcode, t ir.Global, args []ir.Operand) declaration {
	key := declaration{code: code, t: t}
	copy(key.args[:], args)
	return key
}

func (*dialect) Builder(e *ir.Editor) ir.Builder {
	return &builder{e: e, cases: map[declaration]ir.Global{}, slotTypes: map[ir.Global]ir.Global{}}
}

// existing returns the global that the module declares in this way, or NoGlobal.
func (b *builder) existing(code opcode, t ir.Global, args ...ir.Operand) ir.Global {
	if b.declared == nil {
		b.declared = map[declaration]ir.Global{}
		m := b.e.Module()
		for _, d := range m.Decls {
			switch code := opcodeOf(d.Instr); code {
			case opTypeBool, opTypeInt, opTypePointer, opConstant, opConstantTrue, opConstantFalse, opUndef:
				key := newDeclaration(code, m.Globals[d.Defines].Type, d.Args)
				b.declared[key] = cmp.Or(b.declared[key], d.Defines)
			}
		}
	}
	return b.declared[newDeclaration(code, t, args)]
}

// global returns a type or a constant, which it declares if the module lacks it.
func (b *builder) global(code opcode, t ir.Global, args ...ir.Operand) ir.Global {
	if g := b.existing(code, t, args...); g != ir.NoGlobal {
		return g
	}
	g := b.define(code, t, args)
	b.declared[newDeclaration(code, t, args)] = g
	return g
}

func (b *builder) define(code opcode, t ir.Global, args []ir.Operand) ir.Global {
	op := &definition{opInfo: opTable[code]}
	in := &ir.Instr{Op: op, Args: args}
	op.global = b.e.NewGlobal("", t, in)
	b.e.Declare(ir.Decl{Instr: in, Defines: op.global})
	return op.global
}

func (b *builder) IntType() ir.Global {
	unsigned := b.existing(opTypeInt, ir.NoGlobal, literals(32, 0)...)
	signed := b.existing(opTypeInt, ir.NoGlobal, literals(32, 1)...)
	if t := cmp.Or(unsigned, signed); t != ir.NoGlobal {
		return t
	}
	return b.global(opTypeInt, ir.NoGlobal, literals(32, 0)...)
}

func (b *builder) BoolType() ir.Global { return b.global(opTypeBool, ir.NoGlobal) }

func (b *builder) isBool(t ir.Global) bool { return opcodeOf(defOf(b.e.Module(), t)) == opTypeBool }

func (b *builder) literal(t ir.Global, bits uint64) []ir.Operand {
	return literals(caseType(b.e.Module(), t).appendWords(nil, bits)...)
}

func (b *builder) Const(t ir.Global, bits uint64) ir.Operand {
	switch {
	case !b.isBool(t):
		return b.global(opConstant, t, b.literal(t, bits)...).Operand()
	case bits != 0:
		return b.global(opConstantTrue, t).Operand()
	}
	return b.global(opConstantFalse, t).Operand()
}

func (b *builder) Case(t ir.Global, bits uint64) ir.Operand {
	args := b.literal(t, bits)
	key := newDeclaration(opConstant, t, args)
	if b.cases[key] == ir.NoGlobal {
		b.cases[key] = b.e.NewGlobal("", t, &ir.Instr{Op: &caseLiteral, Args: args})
	}
	return b.cases[key].Operand()
}

func (b *builder) Undef(t ir.Global) ir.Operand { return b.global(opUndef, t).Operand() }

// withID replaces a switch's inline constant by a declared one.
func (b *builder) withID(o ir.Operand) ir.Operand {
	m := b.e.Module()
	if g, ok := o.Global(); ok && defOf(m, g) != nil && defOf(m, g).Op == &caseLiteral {
		bits, _ := scalarBits(m, g)
		return b.Const(m.Globals[g].Type, bits)
	}
	return o
}

func (b *builder) value(code opcode, effect ir.Effect, name string, t ir.Global, args ...ir.Operand) ir.Instr {
	for i, o := range args {
		args[i] = b.withID(o)
	}
	return ir.Instr{Op: opTable[code], Effect: effect, Args: args, Results: []ir.Value{b.e.NewValue(name, t)}}
}

func (b *builder) typeOf(o ir.Operand) ir.Global { return b.e.Module().TypeOf(b.e.Func(), o) }

func (b *builder) Variable(name string, t ir.Global) ir.Instr {
	class := ir.Operand{N: storageFunction}
	in := b.value(opVariable, ir.Variable, name, b.global(opTypePointer, ir.NoGlobal, class, t.Operand()), class)
	if held, _ := pointerOf(b.e.Module(), t); held == storagePhysicalBuffer {
		// such a variable must say whether it aliases
		b.decorate(in.Results[0], decoration{opTable[opDecorate], literals(decorationAliasedPointer)})
	}
	return in
}

func (b *builder) Load(name string, t ir.Global, addr ir.Operand) ir.Instr {
	return b.value(opLoad, ir.Load, name, t, addr)
}

func (b *builder) Store(addr, v ir.Operand) ir.Instr {
	return ir.Instr{Op: opTable[opStore], Effect: ir.Store, Args: []ir.Operand{addr, b.withID(v)}}
}

func (b *builder) Equal(name string, x, y ir.Operand) ir.Instr {
	code := opIEqual
	if b.isBool(b.typeOf(x)) {
		code = opLogicalEqual
	}
	return b.value(code, ir.Pure, name, b.BoolType(), x, y)
}

func (b *builder) Not(name string, x ir.Operand) ir.Instr {
	return b.value(opLogicalNot, ir.Pure, name, b.BoolType(), x)
}

func (b *builder) And(name string, x, y ir.Operand) ir.Instr {
	return b.value(opLogicalAnd, ir.Pure, name, b.BoolType(), x, y)
}

func (b *builder) Or(name string, x, y ir.Operand) ir.Instr {
	return b.value(opLogicalOr, ir.Pure, name, b.BoolType(), x, y)
}

func (b *builder) Select(name string, cond, yes, no ir.Operand) ir.Instr {
	return b.value(opSelect, ir.Pure, name, b.typeOf(yes), cond, yes, no)
}

func (b *builder) Clone(in *ir.Instr) ir.Instr {
	c := in.Copy()
	c.Results = nil
	for _, old := range in.Results {
		s := b.e.Func().Values[old]
		v := b.e.NewValue(s.Name, s.Type)
		for _, d := range b.decorations()[s.Num] {
			b.decorate(v, d)
		}
		c.Results = append(c.Results, v)
	}
	return c
}

func (b *builder) decorations() map[uint32][]decoration {
	if b.decorated == nil {
		b.decorated = map[uint32][]decoration{}
		for id, d := range decorations(b.e.Module()) {
			b.decorated[id] = append(b.decorated[id], d)
		}
	}
	return b.decorated
}

func (b *builder) decorate(v ir.Value, d decoration) {
	s, byID := b.e.Func().Values[v], b.decorations()
	byID[s.Num] = append(byID[s.Num], d)
	b.e.Declare(ir.Decl{Instr: &ir.Instr{Op: &annotation{d.op, s}, Args: d.args, Effect: ir.Other}})
}
