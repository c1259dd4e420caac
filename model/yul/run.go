package yul

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

var wordScalar = host.Word

// semantics runs the code of an object as one call of a contract.
type semantics struct {
	m       *ir.Module
	program *Program
	images  map[*Object]*image
}

// Semantics returns the meaning of m.
func (p *Program) Semantics(m *ir.Module) sem.Semantics {
	return &semantics{m: m, program: p, images: map[*Object]*image{}}
}

func (*semantics) Traits() sem.Traits { return sem.Traits{Contract: true} }

func (*semantics) Type(t ir.Global) sem.Type {
	if t == addressType {
		return sem.Type{sem.Ptr}
	}
	return sem.Type{wordScalar}
}

// Entries lists the code of each object, and then the functions, which the
// optimizer is free to change. In a file of one contract, the code that serves
// calls is main, whatever number solc has put in its name.
func (s *semantics) Entries() (entries []sem.Entry) {
	const inputsPerSelector = 21
	roles := s.program.roles()
	var internal []sem.Entry
	for _, f := range s.m.Funcs {
		fn := s.program.Function(f)
		if !fn.IsCode() {
			internal = append(internal, sem.Entry{Name: "function " + f.Name, Func: f, Internal: true})
			continue
		}
		name := cmp.Or(roles[fn.Object], "object "+f.Name)
		entries = append(entries, sem.Entry{Name: name, Func: f, Variety: inputsPerSelector * len(s.selectorsOf(fn.Object))})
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

func (s *semantics) Start(b *sem.Builder, e sem.Entry) sem.Value {
	fn := s.program.Function(e.Func)
	host.DeclareEVMInputs(b)
	selectors := sem.Map(s.selectorsOf(fn.Object), func(n uint64) sem.Reg { return b.Const(sem.I32, n) })
	b.Host(host.EVMStart, string(s.imageOf(fn.Object).bytes), selectors, nil)
	args := sem.Each(len(fn.Params), func(i int) sem.Reg {
		name := sem.ArgumentName(i)
		b.Number(name, wordScalar)
		return b.Host(host.EVMArgument, name, nil, words(1))[0]
	})
	results := b.Call(e.Func, args, words(len(fn.Results)))
	b.Host(host.EVMCommit, "", nil, nil)
	return results
}

func (s *semantics) imageOf(o *Object) *image {
	if s.images[o] == nil {
		s.images[o] = o.image()
	}
	return s.images[o]
}

func words(n int) sem.Type { return slices.Repeat(sem.Type{wordScalar}, n) }

func (s *semantics) Constant(b *sem.Builder, g ir.Global) sem.Value {
	return sem.Value{b.Big(wordScalar, LiteralOf(s.m, g.Operand()).Value.ToBig())}
}

func (s *semantics) Lower(b *sem.Builder, in *ir.Instr) sem.Value {
	if in.Effect == ir.Call {
		return b.Call(s.m.Funcs[s.program.Callee(in).Index], b.Operands(in.Args[1:]), words(len(in.Results)))
	}
	if in.Kind == ir.Halt {
		defer b.Stop()
	}
	x := b.Operands(in.Args)
	switch in.Op {
	case variableOp:
		return sem.Value{b.Allocate(b.Const(sem.I64, wordSize))}
	case loadOp:
		return sem.Value{b.Load(x[0], 0, wordScalar)}
	case selectOp:
		return sem.Value{b.Select(b.Compare(sem.Unequal, x[0], b.Zero(wordScalar)), x[1], x[2])}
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

func (s *semantics) builtin(b *sem.Builder, builtin *Builtin, x sem.Value) sem.Value {
	name := builtin.Name
	if r, ok := arithmetic(b, name, x); ok {
		return sem.Value{r}
	}
	switch name {
	case "pop":
		return nil
	case "memoryguard":
		return sem.Value{b.Big(wordScalar, new(big.Int).SetBytes(builtin.Fixed))}
	case "datasize", "dataoffset":
		return sem.Value{s.locate(b, string(builtin.Fixed), name == "datasize")}
	case "difficulty":
		name = "prevrandao"
	case "call", "callcode", "delegatecall", "staticcall":
		b.Host(host.EVMAllow, "", x[:1], nil)
		x = x[1:]
	}
	if host.MayAlias(name) {
		return b.HostComparing(host.EVM+name, x, words(builtin.Out), host.RecentStores)
	}
	if host.Lookup(host.EVM+name) != nil {
		return b.Host(host.EVM+name, string(builtin.Fixed), x, words(builtin.Out))
	}
	op := sem.Opaque{Name: name}
	if builtin.IsVerbatim() {
		op = sem.Opaque{Name: fmt.Sprintf("verbatim 0x%x", builtin.Fixed), Event: true, Stateful: true}
	}
	return b.Opaque(op, x, words(builtin.Out))
}

// locate returns the size or the offset of a part of an object. Only the size of data is true.
func (s *semantics) locate(b *sem.Builder, path string, wantsSize bool) sem.Reg {
	n, size, isData := s.imageOf(s.program.Function(b.Func()).Object).span(path)
	if wantsSize {
		n = size
	}
	r := b.Const(wordScalar, uint64(n))
	if wantsSize && isData {
		return r
	}
	return b.Approximate(r, host.Bytecode)
}
