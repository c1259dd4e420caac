package shape

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// semantics runs a graph. Each action is an event. Each choice takes the next
// word of an input that is named after its node.
type semantics struct{ m *ir.Module }

func (dotDialect) Semantics(m *ir.Module) sem.Semantics { return semantics{m} }

func (semantics) Traits() sem.Traits { return sem.Traits{} }

func (semantics) Type(ir.Global) sem.Type { return sem.Type{sem.I64} }

func (s semantics) Entries() (entries []sem.Entry) {
	for _, f := range s.m.Funcs {
		entries = append(entries, sem.Entry{Name: f.Name, Func: f})
	}
	return entries
}

func (semantics) Start(b *sem.Builder, e sem.Entry) sem.Value {
	return b.Call(e.Func, nil, nil)
}

func (s semantics) Constant(b *sem.Builder, g ir.Global) sem.Value {
	if bits, ok := s.m.Dialect.Int(s.m, g.Operand()); ok {
		return sem.Value{b.Const(sem.I64, bits)}
	}
	return sem.Value{b.Undef(sem.I64)}
}

func (semantics) Lower(b *sem.Builder, in *ir.Instr) sem.Value {
	x, zero := b.Operands(in.Args), b.Zero(sem.I64)
	truth := func(i int) sem.Reg { return b.Compare(sem.Unequal, x[i], zero) }
	var r sem.Reg
	switch in.Op.String() {
	case "action":
		b.Opaque(sem.Opaque{Name: in.Op.(opaque).text, Event: true}, nil, nil)
		return nil
	case "store":
		b.Store(x[0], 0, x[1])
		return nil
	case "choice":
		return sem.Value{choose(b, in.Op.(choice).node)}
	case "variable":
		r = b.Allocate(b.Const(sem.I64, 8))
	case "load":
		r = b.Load(x[0], 0, sem.I64)
	case "equal":
		r = b.Test(sem.Equal, x[0], x[1])
	case "not":
		r = b.Not(truth(0))
	case "and":
		r = b.Op(sem.And, truth(0), truth(1))
	case "or":
		r = b.Op(sem.Or, truth(0), truth(1))
	case "select":
		r = b.Select(truth(0), x[1], x[2])
	}
	return sem.Value{b.Convert(r, sem.I64, false)}
}

// choose reads the next word of the input that is named after a node.
func choose(b *sem.Builder, name string) sem.Reg {
	name = strings.NewReplacer("?", "", "=", "").Replace(name)
	counter, _ := b.Address(sem.Variable{Name: "count of " + name, Fill: sem.Zeroed})
	choices, _ := b.Address(sem.Variable{Name: "choice." + name, Fill: sem.Given})
	n := b.Load(counter, 0, sem.I32)
	b.Store(counter, 0, b.Op(sem.Add, n, b.Like(n, 1)))
	return b.Convert(b.Load(b.Index(choices, n, 4), 0, sem.Scalar{Kind: sem.Choice, Bits: 32}), sem.I64, true)
}
