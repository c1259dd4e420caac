package yul

import (
	"cmp"
	"slices"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
)

var wordScalar = interp.Scalar{Kind: interp.Int, Bits: 8 * wordSize}

// semantics runs the code of an object as one call of a contract.
type semantics struct {
	m       *ir.Module
	program *Program
	evm     evm // of the run in progress
}

// Semantics returns the meaning of m.
func (p *Program) Semantics(m *ir.Module) interp.Semantics { return &semantics{m: m, program: p} }

func (*semantics) Traits() interp.Traits { return interp.Traits{} }

func (*semantics) Type(t ir.Global) interp.Type {
	if t == addressType {
		return interp.Type{interp.Ptr}
	}
	return interp.Type{wordScalar}
}

// Entries lists the code of each object, and then the functions, which the
// optimizer is free to change. In a file of one contract, the code that serves
// calls is main, whatever number solc has put in its name.
func (s *semantics) Entries() (entries []interp.Entry) {
	const inputsPerSelector = 14
	roles := s.program.roles()
	var internal []interp.Entry
	for _, f := range s.m.Funcs {
		fn := s.program.Function(f)
		if !fn.IsCode() {
			internal = append(internal, interp.Entry{Name: "function " + f.Name, Func: f, Internal: true})
			continue
		}
		name := cmp.Or(roles[fn.Object], "object "+f.Name)
		entries = append(entries, interp.Entry{Name: name, Func: f, Variety: inputsPerSelector * len(s.selectorsOf(fn.Object))})
		if last := len(entries) - 1; name == "main" {
			entries[0], entries[last] = entries[last], entries[0]
		}
	}
	return append(entries, internal...)
}

func (p *Program) roles() map[*Object]string {
	top := p.Objects[0]
	if slices.ContainsFunc(p.Objects[1:], func(o *Object) bool { return o.Parent == nil }) {
		return nil
	}
	for _, name := range []string{top.Name + "_deployed", "runtime", "Runtime"} {
		if p := top.parts[name]; p != nil && p.object != nil {
			return map[*Object]string{top: "the constructor", p.object: "main"}
		}
	}
	return map[*Object]string{top: "main"}
}

func (s *semantics) Start(b *interp.Builder, e interp.Entry) interp.Value {
	fn := s.program.Function(e.Func)
	declareInputs(b)
	image, selectors := fn.Object.image(), s.selectorsOf(fn.Object)
	s.do(b, nil, 0, func(vm *evm, _ []uint256.Int) (z uint256.Int) {
		vm.reset(image)
		vm.readCalldata(selectors)
		return z
	})
	args := interp.Each(len(fn.Params), func(i int) interp.Reg {
		name := interp.ArgumentName(i)
		b.Number(name, wordScalar)
		return s.do(b, nil, 1, func(vm *evm, _ []uint256.Int) uint256.Int { return vm.setting(name) })[0]
	})
	results := b.Call(e.Func, args, words(len(fn.Results)))
	s.do(b, nil, 0, func(vm *evm, _ []uint256.Int) (z uint256.Int) {
		vm.commit()
		return z
	})
	return results
}

func words(n int) interp.Type { return slices.Repeat(interp.Type{wordScalar}, n) }

func (s *semantics) Constant(b *interp.Builder, g ir.Global) interp.Value {
	return interp.Value{b.Big(wordScalar, LiteralOf(s.m, g.Operand()).Value.ToBig())}
}

func (s *semantics) Lower(b *interp.Builder, in *ir.Instr) interp.Value {
	if in.Effect == ir.Call {
		return b.Call(s.m.Funcs[s.program.Callee(in).Index], b.Operands(in.Args[1:]), words(len(in.Results)))
	}
	x := b.Operands(in.Args)
	switch in.Op {
	case variableOp:
		return interp.Value{b.Allocate(b.Const(interp.I64, wordSize))}
	case loadOp:
		return interp.Value{b.Load(x[0], 0, wordScalar)}
	case selectOp:
		return interp.Value{b.Select(b.Compare(interp.Unequal, x[0], b.Zero(wordScalar)), x[1], x[2])}
	case End:
		return s.builtin(b, builtinNamed("stop"), nil)
	}
	if builtin, ok := in.Op.(*Builtin); ok {
		return s.builtin(b, builtin, x)
	}
	if in.Effect == ir.Store {
		b.Store(x[0], 0, x[1])
	}
	return nil
}

// relations are the builtins that the search for inputs tries to make true and false.
var relations = map[string]interp.Relation{
	"eq": interp.Equal, "iszero": interp.Equal, "lt": interp.Less, "gt": interp.Greater,
	"slt": interp.Less | interp.Signed, "sgt": interp.Greater | interp.Signed,
}

func (s *semantics) builtin(b *interp.Builder, builtin *Builtin, x interp.Value) interp.Value {
	name := builtin.Name
	if rel, ok := relations[name]; ok {
		x = append(x, b.Zero(wordScalar))
		return interp.Value{b.Convert(b.Test(rel, x[0], x[1]), wordScalar, false)}
	}
	if name == "call" || name == "callcode" || name == "delegatecall" || name == "staticcall" {
		x = x[1:] // the gas, which an optimizer changes
	}
	if do := meaningOf(builtin); do != nil {
		return s.do(b, x, builtin.Out, do)
	}
	op := interp.Opaque{Name: name}
	if builtin.IsVerbatim() {
		op = interp.Opaque{Name: "verbatim " + hexText(builtin.Fixed), Event: true, Stateful: true}
	}
	return b.Opaque(op, x, words(builtin.Out))
}

// A meaning is what a builtin does. One without a result returns zero.
type meaning func(vm *evm, x []uint256.Int) uint256.Int

func (s *semantics) do(b *interp.Builder, args interp.Value, results int, do meaning) interp.Value {
	x := make([]uint256.Int, len(args))
	return b.Native(args, words(results), func(c *interp.Context, in, out []uint64) {
		for i := range x {
			x[i] = uint256.Int(in[len(x[i])*i:])
		}
		s.evm.Context = c
		z := do(&s.evm, x)
		copy(out, z[:])
	})
}
