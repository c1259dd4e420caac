package sem

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// edge returns the index of the edge from the open block to another.
func (b *Builder) edge(to ir.BlockID) int32 {
	key := [2]ir.BlockID{b.block, to}
	i, ok := b.edges[key]
	if !ok {
		i = int32(len(b.fn.Edges))
		b.edges[key] = i
		b.fn.Edges = append(b.fn.Edges, Edge{From: b.block, To: to, ID: b.p.EdgeCount})
		b.p.EdgeCount++
	}
	return i
}

// Goto ends an Indirect instruction by going to one of its targets. Its
// results are v.
func (b *Builder) Goto(to ir.BlockID, v ...Reg) Value {
	if in := b.Block().Term(); len(in.Results) > 0 {
		b.define(in, v)
	}
	b.emit(Instr{Op: OpJump, Aux: b.edge(to)})
	return v
}

func (b *Builder) branch(cond Reg, yes, no ir.BlockID) {
	if s := b.Scalar(cond); s.Bits > 1 {
		cond = b.Test(Unequal, cond, b.Zero(s))
	}
	b.emit(Instr{Op: OpBranch, A: cond, B: Reg(b.edge(yes)), C: Reg(b.edge(no))})
}

// Dispatch ends an Indirect instruction by going to the target whose Label is address.
func (b *Builder) Dispatch(address Reg, targets []ir.BlockID) {
	labels := Map(targets, b.Label)
	valid := b.Fold(Or, Map(labels, func(label Reg) Reg { return b.Compare(Equal, address, label) }))
	b.FailIf(b.Not(valid), JumpsAstray)
	b.cases(address, labels, targets[0], targets)
}

func (b *Builder) cases(selector Reg, values Value, fallback ir.BlockID, targets []ir.BlockID) {
	if b.Scalar(selector).Bits > 64 { // switch on the position of the case instead
		position := func(i int) Reg { return b.Const(I32, uint64(i+1)) }
		found := b.Zero(I32)
		for i, value := range slices.Backward(values) {
			found = b.Select(b.Test(Equal, selector, value), position(i), found)
		}
		selector, values = found, Each(len(values), position)
	}
	table := SwitchTable{
		Site:     b.site(values...),
		Edges:    make(map[uint64]int32, len(values)),
		IDs:      make(map[uint64]int32, len(values)),
		Fallback: b.edge(fallback),
	}
	for i, value := range values {
		bits, ok := b.Known(value)
		if !ok {
			Refuse("a case is not a constant")
		}
		if _, repeated := table.Edges[bits]; !repeated {
			edge := b.edge(targets[i])
			table.Values = append(table.Values, bits)
			table.Edges[bits] = edge
			table.IDs[bits] = b.fn.Edges[edge].ID
		}
	}
	in := b.operation(OpSwitch, selector, selector)
	in.Aux = int32(len(b.fn.Switches))
	b.fn.Switches = append(b.fn.Switches, table)
	b.emit(in)
}

// connect gives each edge its target's pc and its phis.
func (b *Builder) connect() {
	fn, f := b.fn, b.fn.Source
	into := make([][]*Edge, len(f.Labels))
	for i := range fn.Edges {
		e := &fn.Edges[i]
		e.PC = fn.Starts[e.To]
		if f.Block(e.To) == nil {
			b.divert(e, "it branches to "+f.Label(e.To)+", which is not defined")
		}
		into[e.To] = append(into[e.To], e)
	}
	given := make([]ir.Operand, len(f.Labels)) // by predecessor
	for _, id := range fn.Facts.Structural().RPO {
		for _, phi := range f.Block(id).Instrs {
			if phi.Kind != ir.Phi {
				continue
			}
			for i, from := range slices.Backward(phi.Targets) {
				given[from] = phi.Args[i]
			}
			for _, e := range into[id] {
				if why := b.attempt(func() { b.move(e, phi.Results[0], given[e.From]) }); why != "" {
					b.divert(e, "the phi "+f.Values[phi.Results[0]].String()+" cannot be run: "+why)
				}
			}
			for _, from := range phi.Targets {
				given[from] = ir.Operand{}
			}
		}
	}
}

// move makes an edge set a phi, to undefined if the phi lacks that edge.
func (b *Builder) move(e *Edge, phi ir.Value, o ir.Operand) {
	dst := b.phis[phi]
	var src Value
	if o.Kind == ir.Literal {
		src = Map(b.TypeOf(dst), b.Undef)
	} else {
		src = b.Operand(o)
	}
	dst, src = b.fn.Cells(dst), b.fn.Cells(src)
	if len(dst) != len(src) {
		Refuse("an operand has another type")
	}
	e.Dst = append(e.Dst, dst...)
	e.Src = append(e.Src, src...)
}

// divert makes an edge end the run.
func (b *Builder) divert(e *Edge, why string) {
	e.PC = int32(len(b.fn.Code))
	b.at(e.From, len(b.fn.Source.Block(e.From).Instrs))
	b.unsupported("%s", why)
}

func (b *Builder) addCall(op Op, c CallSite) {
	b.emit(Instr{Op: op, Aux: int32(len(b.fn.Calls))})
	b.fn.Calls = append(b.fn.Calls, c)
}

func (b *Builder) ret(v Value) {
	c := CallSite{Args: b.fn.Cells(v), Returned: b.TypeOf(v), Length: int32(len(b.fn.Code)) + 1}
	if b.fn.HasBlocks() {
		c.Length -= b.fn.Starts[b.block]
	}
	b.addCall(OpReturn, c)
}

// Call calls a function that has a body.
func (b *Builder) Call(f *ir.Func, args Value, result Type) Value {
	return b.CallUnder(Contract{}, f, args, result)
}

// CallUnder is Call with promises besides those of the callee.
func (b *Builder) CallUnder(c Contract, f *ir.Func, args Value, result Type) Value {
	callee, v := b.p.function(f), b.regs(result)
	b.fn.callees = append(b.fn.callees, callee)
	b.addCall(OpCall, CallSite{Callee: callee, Args: b.fn.Cells(args), Results: b.fn.Cells(v), Contract: c})
	return v
}

// CallAddress calls the function at an address. If the module has none there,
// the call goes outside, with the address as a last argument.
func (b *Builder) CallAddress(target Reg, args Value, result Type, outside Outside) Value {
	v := b.regs(result)
	b.addCall(OpCall, CallSite{Target: target, Args: b.fn.Cells(args), Results: b.fn.Cells(v),
		Contract: outside.Contract})
	outside.Indirect = true
	b.outside(outside, append(slices.Clip(args), target), v) // a call that finds its function skips this
	return v
}

// If builds some operations that run only if cond holds. Otherwise their results mean nothing.
func (b *Builder) If(cond Reg, build func()) {
	at := len(b.fn.Code)
	b.emit(Instr{Op: OpSkipUnless, A: cond})
	build()
	b.fn.Code[at].Aux = int32(len(b.fn.Code) - at - 1)
}

// Synthetic returns the address of a function that is in no module, such as a
// method in the vtable of a library. build makes its body and returns its results.
func (b *Builder) Synthetic(name string, params Type, build func(b *Builder, params Value) Value) Reg {
	address, fresh := b.Address(Variable{Name: name, Size: 1, ReadOnly: true, Exported: true})
	if fresh {
		own := b.p.newBuilder(&Func{})
		args := own.regs(params)
		own.fn.Params = own.fn.Cells(args)
		own.ret(build(own, args))
		b.p.Globals[name].Callee = own.fn
	}
	return address
}

// Try builds some operations, and goes to a block if they throw. If that is
// ir.NoBlock, they promise not to throw.
func (b *Builder) Try(handler ir.BlockID, build func()) {
	h := Handler{From: int32(len(b.fn.Code)), Edge: NoEdge}
	build()
	h.To = int32(len(b.fn.Code))
	mayThrow := slices.ContainsFunc(b.fn.Code[h.From:], func(in Instr) bool {
		return in.Op == OpCall || in.Op == OpOutside || in.Op == OpHost
	})
	if !mayThrow {
		return
	}
	if handler != ir.NoBlock {
		h.Edge = b.edge(handler)
	}
	b.fn.Handlers = append(b.fn.Handlers, h)
}
