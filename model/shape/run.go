package shape

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
)

// semantics runs a graph. Each action is an event. Each choice takes the next
// word of an input that is named after its node.
type semantics struct{ m *ir.Module }

func (dotDialect) Semantics(m *ir.Module) interp.Semantics { return semantics{m} }

func (semantics) Traits() interp.Traits { return interp.Traits{} }

func (semantics) Type(ir.Global) interp.Type { return interp.Type{interp.I64} }

func (s semantics) Entries() (entries []interp.Entry) {
	for _, f := range s.m.Funcs {
		entries = append(entries, interp.Entry{Name: f.Name, Func: f})
	}
	return entries
}

func (semantics) Start(b *interp.Builder, e interp.Entry) interp.Value {
	return b.Call(e.Func, nil, nil)
}

func (s semantics) Constant(b *interp.Builder, g ir.Global) interp.Value {
	if bits, ok := s.m.Dialect.Int(s.m, g.Operand()); ok {
		return interp.Value{b.Const(interp.I64, bits)}
	}
	return interp.Value{b.Undef(interp.I64)}
}

func (semantics) Lower(b *interp.Builder, in *ir.Instr) interp.Value {
	x, zero := b.Operands(in.Args), b.Zero(interp.I64)
	truth := func(i int) interp.Reg { return b.Compare(interp.Unequal, x[i], zero) }
	var r interp.Reg
	switch in.Op.String() {
	case "action":
		b.Opaque(interp.Opaque{Name: in.Op.(opaque).text, Event: true}, nil, nil)
		return nil
	case "store":
		b.Store(x[0], 0, x[1])
		return nil
	case "choice":
		return interp.Value{choose(b, in.Op.(choice).node)}
	case "variable":
		r = b.Allocate(b.Const(interp.I64, 8))
	case "load":
		r = b.Load(x[0], 0, interp.I64)
	case "equal":
		r = b.Test(interp.Equal, x[0], x[1])
	case "not":
		r = b.Not(truth(0))
	case "and":
		r = b.Op(interp.And, truth(0), truth(1))
	case "or":
		r = b.Op(interp.Or, truth(0), truth(1))
	case "select":
		r = b.Select(truth(0), x[1], x[2])
	}
	return interp.Value{b.Convert(r, interp.I64, false)}
}

// choose reads the next word of the input that is named after a node.
func choose(b *interp.Builder, name string) interp.Reg {
	name = strings.NewReplacer("?", "", "=", "").Replace(name)
	counter, _ := b.Address(interp.Variable{Name: "count of " + name, Fill: interp.Zeroed})
	choices, _ := b.Address(interp.Variable{Name: "choice." + name, Fill: interp.Given})
	n := b.Load(counter, 0, interp.I32)
	b.Store(counter, 0, b.Op(interp.Add, n, b.Like(n, 1)))
	return b.Convert(b.Load(b.Index(choices, n, 4), 0, interp.Scalar{Kind: interp.Choice, Bits: 32}), interp.I64, true)
}
