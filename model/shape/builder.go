package shape

import "github.com/cfgstep/cfgstep/model/ir"

// A builder adds to a module that was read from DOT.
type builder struct {
	e         *ir.Editor
	constants map[constant]ir.Global
}

func (dotDialect) Builder(e *ir.Editor) ir.Builder {
	b := builder{e, map[constant]ir.Global{}}
	for g, def := range e.Module().Globals {
		if def.Def != nil {
			if c, ok := def.Def.Op.(constant); ok {
				b.constants[c] = ir.Global(g)
			}
		}
	}
	return b
}

func (builder) IntType() ir.Global                         { return anyType }
func (builder) BoolType() ir.Global                        { return anyType }
func (builder) Undef(ir.Global) ir.Operand                 { return undef.Operand() }
func (b builder) Case(t ir.Global, bits uint64) ir.Operand { return b.Const(t, bits) }

func (b builder) Const(_ ir.Global, bits uint64) ir.Operand {
	c := constant(bits)
	if b.constants[c] == ir.NoGlobal {
		b.constants[c] = b.e.NewGlobal("", anyType, &ir.Instr{Op: c})
	}
	return b.constants[c].Operand()
}

func (b builder) value(name string, o op, args ...ir.Operand) ir.Instr {
	return ir.Instr{Op: o, Effect: o.effect, Args: args, Results: []ir.Value{b.e.NewValue(name, anyType)}}
}

func (b builder) Variable(name string, _ ir.Global) ir.Instr {
	return b.value(name, variableOp)
}

func (b builder) Load(name string, _ ir.Global, addr ir.Operand) ir.Instr {
	return b.value(name, loadOp, addr)
}

func (builder) Store(addr, v ir.Operand) ir.Instr {
	return ir.Instr{Op: storeOp, Effect: ir.Store, Args: []ir.Operand{addr, v}}
}

func (b builder) Equal(name string, x, y ir.Operand) ir.Instr {
	return b.value(name, equalOp, x, y)
}

func (b builder) Not(name string, x ir.Operand) ir.Instr {
	return b.value(name, notOp, x)
}

func (b builder) And(name string, x, y ir.Operand) ir.Instr {
	return b.value(name, andOp, x, y)
}

func (b builder) Or(name string, x, y ir.Operand) ir.Instr {
	return b.value(name, orOp, x, y)
}

func (b builder) Select(name string, cond, yes, no ir.Operand) ir.Instr {
	return b.value(name, selectOp, cond, yes, no)
}

func (b builder) Clone(in *ir.Instr) ir.Instr {
	c := in.Copy()
	c.Results = nil
	for _, v := range in.Results {
		c.Results = append(c.Results, b.e.NewValue(b.e.Func().Values[v].Name, anyType))
	}
	return c
}
