package yul

import (
	"strconv"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/ir"
)

type builder struct {
	e         *ir.Editor
	constants map[uint256.Int]ir.Global
}

// Builder returns a builder whose conditions are words, true if not zero.
func (*Program) Builder(e *ir.Editor) ir.Builder {
	b := builder{e, map[uint256.Int]ir.Global{}}
	for g := range ir.Global(len(e.Module().Globals)) {
		if l := LiteralOf(e.Module(), g.Operand()); l != nil && l.text == l.Value.Dec() {
			b.constants[l.Value] = g
		}
	}
	return b
}

func (builder) IntType() ir.Global                         { return wordType }
func (builder) BoolType() ir.Global                        { return wordType }
func (b builder) Undef(t ir.Global) ir.Operand             { return b.Const(t, 0) }
func (b builder) Case(t ir.Global, bits uint64) ir.Operand { return b.Const(t, bits) }

func (b builder) Const(_ ir.Global, bits uint64) ir.Operand {
	n := *uint256.NewInt(bits)
	if b.constants[n] == ir.NoGlobal {
		b.constants[n] = b.e.NewGlobal("", wordType, &ir.Instr{Op: &Literal{n, strconv.FormatUint(bits, 10)}})
	}
	return b.constants[n].Operand()
}

func (b builder) value(name string, op ir.Op, effect ir.Effect, args ...ir.Operand) ir.Instr {
	return ir.Instr{Op: op, Effect: effect, Args: args, Results: []ir.Value{b.e.NewValue(name, wordType)}}
}

func (b builder) Variable(name string, _ ir.Global) ir.Instr {
	return ir.Instr{Op: variableOp, Effect: ir.Variable, Results: []ir.Value{b.e.NewValue(name, addressType)}}
}

func (b builder) Load(name string, _ ir.Global, addr ir.Operand) ir.Instr {
	return b.value(name, loadOp, ir.Load, addr)
}

func (builder) Store(addr, v ir.Operand) ir.Instr {
	return ir.Instr{Op: Store{}, Effect: ir.Store, Args: []ir.Operand{addr, v}}
}

func (b builder) Equal(name string, x, y ir.Operand) ir.Instr {
	return b.value(name, builtinNamed("eq"), ir.Pure, x, y)
}

func (b builder) Not(name string, x ir.Operand) ir.Instr {
	return b.value(name, builtinNamed("iszero"), ir.Pure, x)
}

// And selects, since the bits of two true words may have nothing in common.
func (b builder) And(name string, x, y ir.Operand) ir.Instr {
	return b.Select(name, x, y, b.Const(wordType, 0))
}

func (b builder) Or(name string, x, y ir.Operand) ir.Instr {
	return b.value(name, builtinNamed("or"), ir.Pure, x, y)
}

func (b builder) Select(name string, cond, yes, no ir.Operand) ir.Instr {
	return b.value(name, selectOp, ir.Pure, cond, yes, no)
}

func (b builder) Clone(in *ir.Instr) ir.Instr {
	c := in.Copy()
	c.Results = nil
	for _, v := range in.Results {
		old := b.e.Func().Values[v]
		c.Results = append(c.Results, b.e.NewValue(old.Name, old.Type))
	}
	return c
}
