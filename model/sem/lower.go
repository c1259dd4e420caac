package sem

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// attempt runs build. If that refuses, it takes back its code and says why.
func (b *Builder) attempt(build func()) (why string) {
	size, handlers := len(b.fn.Code), len(b.fn.Handlers)
	defer func() {
		switch p := recover().(type) {
		case nil:
			return
		case refusal:
			why = string(p)
		case runtime.Error:
			why = "its operands do not fit it"
		default:
			panic(p)
		}
		b.fn.Code = b.fn.Code[:size]
		b.fn.Handlers = b.fn.Handlers[:handlers]
		b.depth = 0
	}()
	build()
	return ""
}

// unsupported adds an operation that ends the run unfinished.
func (b *Builder) unsupported(format string, args ...any) {
	b.emit(Instr{Op: OpUnsupported, Aux: int32(len(b.fn.Refusals))})
	b.fn.Refusals = append(b.fn.Refusals, fmt.Sprintf(format, args...))
}

// at says that the next operations come from an instruction.
func (b *Builder) at(block ir.BlockID, index int) {
	b.fn.Positions = append(b.fn.Positions, Position{int32(len(b.fn.Code)), block, int32(index)})
}

func (p *Program) lowerStart(r *Routine, calls []Entry) *Func {
	b := p.newBuilder(&Func{})
	b.routine = r
	why := b.attempt(func() {
		var results Value
		for i, e := range calls {
			b.call = i
			results = append(results, p.semantics.Start(b, e)...)
		}
		b.ret(results)
	})
	if why != "" {
		b.unsupported("%s cannot be started: %s", r.Name, why)
	}
	return b.fn
}

// enter builds the start of a function, or all of one that has no body.
func (b *Builder) enter() {
	fn, f := b.fn, b.fn.Source
	if f.Partial {
		Refuse("only a part of it is shown")
	}
	params := make([]Value, len(f.Params))
	for i, v := range f.Params {
		params[i] = b.local(v)
		fn.Params = append(fn.Params, fn.Cells(params[i])...)
	}
	switch {
	case b.p.contracts == nil:
	case !fn.HasBlocks():
		b.ret(b.p.contracts.Stub(b, params))
	default:
		fn.Contract, params = b.p.contracts.Enter(b, params)
		for i, v := range f.Params {
			fn.Values[v] = params[i]
		}
	}
}

// AllowNull lets the function being built access address 0.
func (b *Builder) AllowNull() { b.fn.NullIsValid = true }

// HasFastMath says that a flag on an instruction of the function being built gives up some Strictness.
func (b *Builder) HasFastMath() { b.fn.fast = true }

// MustProgress says that the function being built may have promised not to run for ever without an effect.
func (b *Builder) MustProgress() { b.fn.ends = true }

// IsCopy says that the body being built is a copy of one outside the module, which a pass may drop.
func (b *Builder) IsCopy() {
	b.fn.Original = &Func{Source: b.fn.Source, isStub: true}
	b.p.pending = append(b.p.pending, b.fn.Original)
}

// HiddenParam adds a parameter after those that the function's text has, in Contracts.Enter.
func (b *Builder) HiddenParam(s Scalar) Reg {
	r := b.reg(s)
	b.fn.Params = append(b.fn.Params, r)
	return r
}

func (p *Program) lowerFunc(fn *Func) {
	f, b := fn.Source, p.newBuilder(fn)
	if f.Entry() != ir.NoBlock && !fn.isStub {
		fn.Facts = flow.Analyze(f)
	}
	fn.Values = make([]Value, len(f.Values))
	fn.Starts = make([]int32, len(f.Labels))
	fn.Code = make([]Instr, 0, f.Instrs)
	fn.Positions = make([]Position, 0, f.Instrs)
	fn.Template = slices.Grow(fn.Template, len(f.Values))
	fn.Scalars = slices.Grow(fn.Scalars, len(f.Values))
	b.at(f.Entry(), 0)
	if why := b.attempt(b.enter); why != "" {
		fn.Refused = true
		b.unsupported("%s cannot be run: %s", f.Name, why)
		return
	}
	if !fn.HasBlocks() {
		return
	}
	for _, id := range fn.Facts.Structural().RPO {
		b.block = id
		fn.Starts[id] = int32(len(fn.Code))
		b.lowerBlock(f.Block(id))
	}
	b.connect()
}

func (b *Builder) lowerBlock(block *ir.Block) {
	fn, m := b.fn, b.p.Module
	firstEdge := len(fn.Edges)
	for i, in := range block.Instrs {
		if in.Kind.IsMerge() || in.Kind == ir.Plain && in.Effect == ir.Debug {
			continue
		}
		b.at(block.ID, i)
		if why := b.attempt(func() { b.lowerInstr(in) }); why != "" {
			b.unsupported("%.80s cannot be run: %s", m.Dialect.Text(m, fn.Source, in), why)
		}
	}
	if t := block.Term(); t == nil || t.Kind >= ir.Halt {
		b.at(block.ID, len(block.Instrs))
		b.unsupported("control runs off the end of the block")
	}
	for i := firstEdge; i < len(fn.Edges); i++ {
		fn.Edges[i].Length = int32(len(fn.Code)) - fn.Starts[block.ID]
	}
}

func (b *Builder) lowerInstr(in *ir.Instr) {
	scalar := func(o ir.Operand) Reg { return b.Operand(o)[0] }
	switch in.Kind {
	case ir.Phi:
		phi := in.Results[0]
		b.phis[phi] = b.local(phi)
		if b.p.contracts != nil {
			b.fn.Values[phi] = b.p.contracts.Merge(b, in, b.phis[phi])
		}
	case ir.Jump:
		b.Goto(in.Targets[0])
	case ir.Branch:
		b.branch(scalar(in.Args[0]), in.Targets[0], in.Targets[1])
	case ir.Switch:
		b.cases(scalar(in.Args[0]), Map(in.Args[1:], scalar), in.Targets[0], in.Targets[1:])
	case ir.Return:
		v := b.Operands(in.Args)
		if b.p.contracts != nil {
			v = b.p.contracts.Leave(b, v)
		}
		b.ret(v)
	case ir.Unreachable:
		b.Fail(ReachesUnreachable)
	default:
		b.define(in, b.p.semantics.Lower(b, in))
	}
}

// define makes v the results of in. They take its registers, unless they were
// used before their definition and so have their own.
func (b *Builder) define(in *ir.Instr, v Value) {
	fn := b.fn
	sameWidth := func(s Scalar, r Reg) bool { return s.Bits == b.Scalar(r).Bits }
	for _, result := range in.Results {
		t := b.p.semantics.Type(fn.Source.Values[result].Type)
		if len(v) < len(t) || !slices.EqualFunc(t, v[:len(t)], sameWidth) {
			Refuse("its result does not fit its type")
		}
		own := v[:len(t):len(t)]
		v = v[len(t):]
		if fn.Values[result] == nil {
			fn.Values[result] = own
			continue
		}
		from := fn.Cells(own)
		for i, r := range fn.Cells(fn.Values[result]) {
			b.emit(Instr{Op: OpMove, Dst: r, A: from[i]})
		}
	}
}
