package interp

import (
	"fmt"
	"runtime"
	"slices"
	"sort"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A function is the translation of an ir.Func. Its blocks lie in reverse
// post-order, so a lane with a lower pc may yet catch up with one ahead of it.
type function struct {
	source   *ir.Func // nil in the start of a routine
	facts    *flow.Facts
	code     []instr
	template []cell   // the registers at the start of a call
	scalars  []Scalar // by Reg
	values   []Value  // by ir.Value
	globals  map[ir.Global]Value
	params   []Reg
	starts   []int32 // the pc of each block; 0 if it has no code
	spots    []spot

	edges    []edge
	switches []switchTable
	calls    []call
	actions  []func(*lane, []cell)
	meetings []meetingPoint
	callees  []*function
	loops    *loopNest // nil until lanes need it

	meets, waits bool
}

// A spot says that the code from pc on came from an instruction.
type spot struct {
	pc    int32
	block ir.BlockID
	index int32
}

func (fn *function) spotAt(pc int32) spot {
	return fn.spots[sort.Search(len(fn.spots), func(i int) bool { return fn.spots[i].pc > pc })-1]
}

type edge struct {
	from, to ir.BlockID
	pc       int32
	fuel     int32 // what the block that it leaves costs
	id       int32 // among all edges of the program
	src, dst []Reg // the phis
}

type switchTable struct {
	site     int32
	values   []uint64
	edges    map[uint64]int32
	ids      map[uint64]int32 // of those edges
	fallback int32
}

// A call passes args to a function, or to the one whose address is in target.
// A return has only args.
type call struct {
	callee        *function
	target        Reg
	args, results []Reg
	returned      Type
}

func (p *Program) newBuilder(fn *function) *Builder {
	b := &Builder{p: p, fn: fn, numbers: map[number]Reg{}, edges: map[[2]ir.BlockID]int32{}}
	fn.globals = map[ir.Global]Value{}
	b.Zero(Bool) // so that register 0 exists
	return b
}

func (p *Program) translateStart(r *Routine) *function {
	b := p.newBuilder(&function{})
	b.routine = r
	if why := b.attempt(func() { b.ret(p.semantics.Start(b, r.Entry)) }); why != "" {
		b.stop(Unsupported, fmt.Sprintf("%s cannot be started: %s", r.Name, why))
	}
	return b.fn
}

// attempt runs build. If that refuses, it takes back its code and says why.
func (b *Builder) attempt(build func()) (why string) {
	size := len(b.fn.code)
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
		b.fn.code, b.depth = b.fn.code[:size], 0
	}()
	build()
	return ""
}

func (p *Program) translate(fn *function) {
	f, b := fn.source, p.newBuilder(fn)
	fn.facts, fn.values, fn.starts = flow.Analyze(f), make([]Value, len(f.Values)), make([]int32, len(f.Labels))
	fn.code, fn.spots = make([]instr, 0, f.Instrs), append(make([]spot, 0, f.Instrs), spot{block: f.Entry()})
	fn.template, fn.scalars = slices.Grow(fn.template, len(f.Values)), slices.Grow(fn.scalars, len(f.Values))
	why := b.attempt(func() {
		if f.Partial {
			Refuse("only a part of it is shown")
		}
		for _, v := range f.Params {
			fn.params = append(fn.params, fn.cells(b.local(v))...)
		}
	})
	if why != "" {
		b.stop(Unsupported, fmt.Sprintf("%s cannot be run: %s", f.Name, why))
		return
	}
	for _, id := range fn.facts.Structural().RPO {
		b.block, fn.starts[id] = id, int32(len(fn.code))
		b.translateBlock(f.Block(id))
	}
	b.connect()
}

func (b *Builder) translateBlock(block *ir.Block) {
	fn, m := b.fn, b.p.module
	firstEdge := len(fn.edges)
	for i, in := range block.Instrs {
		if in.Kind.IsMerge() || in.Kind == ir.Plain && in.Effect == ir.Debug {
			continue
		}
		fn.spots = append(fn.spots, spot{int32(len(fn.code)), block.ID, int32(i)})
		if why := b.attempt(func() { b.translateInstr(in) }); why != "" {
			b.stop(Unsupported, fmt.Sprintf("%.80s cannot be run: %s", m.Dialect.Text(m, fn.source, in), why))
		}
	}
	if t := block.Term(); t == nil || t.Kind >= ir.Halt {
		fn.spots = append(fn.spots, spot{int32(len(fn.code)), block.ID, int32(len(block.Instrs))})
		b.stop(Unsupported, "control runs off the end of the block")
	}
	for i := firstEdge; i < len(fn.edges); i++ {
		fn.edges[i].fuel = int32(len(fn.code)) - fn.starts[block.ID]
	}
}

func (b *Builder) translateInstr(in *ir.Instr) {
	switch in.Kind {
	case ir.Phi:
		b.local(in.Results[0])
	case ir.Jump:
		b.Goto(in.Targets[0])
	case ir.Branch:
		cond := b.Operand(in.Args[0])[0]
		if s := b.Scalar(cond); s.Bits > 1 {
			cond = b.Test(Unequal, cond, b.Zero(s))
		}
		b.emit(instr{op: opBranch, a: cond, b: Reg(b.edge(in.Targets[0])), c: Reg(b.edge(in.Targets[1]))})
	case ir.Switch:
		b.cases(b.Operand(in.Args[0])[0], Map(in.Args[1:], b.caseValue), in.Targets[0], in.Targets[1:])
	case ir.Return:
		b.ret(b.Operands(in.Args))
	case ir.Unreachable:
		b.stop(Undefined, "it comes to an unreachable instruction")
	default:
		b.define(in, b.p.semantics.Lower(b, in))
	}
}

func (b *Builder) caseValue(o ir.Operand) Reg { return b.Operand(o)[0] }

// Operands returns the scalars of several operands in one list.
func (b *Builder) Operands(args []ir.Operand) (all Value) {
	for _, o := range args {
		all = append(all, b.Operand(o)...)
	}
	return all
}

// define makes v the results of in. They take its registers, unless they were
// used before their definition and so have their own.
func (b *Builder) define(in *ir.Instr, v Value) {
	fn := b.fn
	for _, result := range in.Results {
		t := b.p.semantics.Type(fn.source.Values[result].Type)
		if len(v) < len(t) || !slices.EqualFunc(t, v[:len(t)], func(s Scalar, r Reg) bool { return s.Bits == b.Scalar(r).Bits }) {
			Refuse("its result does not fit its type")
		}
		own := v[:len(t):len(t)]
		if v = v[len(t):]; fn.values[result] == nil {
			fn.values[result] = own
			continue
		}
		from := fn.cells(own)
		for i, r := range fn.cells(fn.values[result]) {
			b.emit(instr{op: opMove, dst: r, a: from[i]})
		}
	}
}

// edge returns the index of the edge from the open block to another.
func (b *Builder) edge(to ir.BlockID) int32 {
	key := [2]ir.BlockID{b.block, to}
	i, ok := b.edges[key]
	if !ok {
		i = int32(len(b.fn.edges))
		b.edges[key], b.fn.edges = i, append(b.fn.edges, edge{from: b.block, to: to, id: b.p.edges})
		b.p.edges++
	}
	return i
}

// Goto ends an Indirect instruction by going to one of its targets. Its
// results are v.
func (b *Builder) Goto(to ir.BlockID, v ...Reg) Value {
	if in := b.Block().Term(); len(in.Results) > 0 {
		b.define(in, v)
	}
	b.emit(instr{op: opJump, aux: b.edge(to)})
	return v
}

// Dispatch ends an Indirect instruction by going to the target whose Label is address.
func (b *Builder) Dispatch(address Reg, targets []ir.BlockID) {
	labels := Map(targets, b.Label)
	valid := b.Fold(Or, Map(labels, func(label Reg) Reg { return b.Compare(Equal, address, label) }))
	b.FailIf(b.Not(valid), "it jumps to an address that is not among its targets")
	b.cases(address, labels, targets[0], targets)
}

func (b *Builder) cases(selector Reg, values Value, fallback ir.BlockID, targets []ir.BlockID) {
	if b.Scalar(selector).Bits > 64 {
		index := b.Zero(I32)
		for i, value := range slices.Backward(values) {
			index = b.Select(b.Test(Equal, selector, value), b.Const(I32, uint64(i+1)), index)
		}
		selector, values = index, Each(len(values), func(i int) Reg { return b.Const(I32, uint64(i+1)) })
	}
	table := switchTable{site: b.site(values...), edges: make(map[uint64]int32, len(values)), ids: make(map[uint64]int32, len(values)), fallback: b.edge(fallback)}
	for i, value := range values {
		bits, ok := b.Known(value)
		if !ok {
			Refuse("a case is not a constant")
		}
		if _, repeated := table.edges[bits]; !repeated {
			table.values, table.edges[bits] = append(table.values, bits), b.edge(targets[i])
			table.ids[bits] = b.fn.edges[table.edges[bits]].id
		}
	}
	in := b.operation(opSwitch, selector, selector)
	in.aux, b.fn.switches = int32(len(b.fn.switches)), append(b.fn.switches, table)
	b.emit(in)
}

// connect gives each edge its target's pc and its phis.
func (b *Builder) connect() {
	fn, f := b.fn, b.fn.source
	into := make([][]int32, len(f.Labels))
	for i := range fn.edges {
		e := &fn.edges[i]
		if e.pc = fn.starts[e.to]; f.Block(e.to) == nil {
			b.divert(e, "it branches to "+f.Label(e.to)+", which is not defined")
		}
		into[e.to] = append(into[e.to], int32(i))
	}
	given := make([]ir.Operand, len(f.Labels)) // by predecessor
	for _, id := range fn.facts.Structural().RPO {
		for _, phi := range f.Block(id).Instrs {
			if phi.Kind != ir.Phi {
				continue
			}
			for i, from := range slices.Backward(phi.Targets) {
				given[from] = phi.Args[i]
			}
			for _, i := range into[id] {
				e := &fn.edges[i]
				if why := b.attempt(func() { b.move(e, phi.Results[0], given[e.from]) }); why != "" {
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
func (b *Builder) move(e *edge, phi ir.Value, o ir.Operand) {
	dst := b.local(phi)
	var src Value
	if o.Kind == ir.Literal {
		src = Map(b.TypeOf(dst), b.Undef)
	} else {
		src = b.Operand(o)
	}
	if dst, src = b.fn.cells(dst), b.fn.cells(src); len(dst) != len(src) {
		Refuse("an operand has another type")
	}
	e.dst, e.src = append(e.dst, dst...), append(e.src, src...)
}

// divert makes an edge end the run.
func (b *Builder) divert(e *edge, why string) {
	e.pc = int32(len(b.fn.code))
	b.fn.spots = append(b.fn.spots, spot{e.pc, e.from, int32(len(b.fn.source.Block(e.from).Instrs))})
	b.stop(Unsupported, why)
}

func (b *Builder) addCall(op Op, c call) {
	b.emit(instr{op: op, aux: int32(len(b.fn.calls))})
	b.fn.calls = append(b.fn.calls, c)
}

func (b *Builder) ret(v Value) { b.addCall(opReturn, call{args: b.fn.cells(v), returned: b.TypeOf(v)}) }

// Call calls a function that has a body.
func (b *Builder) Call(f *ir.Func, args Value, result Type) Value {
	callee, v := b.p.function(f), b.regs(result)
	b.fn.callees = append(b.fn.callees, callee)
	b.addCall(opCall, call{callee: callee, args: b.fn.cells(args), results: b.fn.cells(v)})
	return v
}

// CallAddress calls the function at an address. If there is none with a body,
// the call is uninterpreted.
func (b *Builder) CallAddress(target Reg, args Value, result Type) Value {
	v := b.regs(result)
	b.addCall(opCall, call{target: target, args: b.fn.cells(args), results: b.fn.cells(v)})
	// A call that finds its function skips the next operation.
	b.opaque(Opaque{Name: "an indirect call", Event: true, Removable: true}, append(Value{target}, args...), v)
	return v
}

// action adds an operation that is a Go function of the lane and its registers.
func (b *Builder) action(do func(l *lane, r []cell)) {
	b.emit(instr{op: opAction, aux: int32(len(b.fn.actions))})
	b.fn.actions = append(b.fn.actions, do)
}

func (b *Builder) stop(end End, why string) { b.action(func(l *lane, _ []cell) { l.stop(end, why) }) }

// FailIf makes it undefined behaviour for cond to hold. why says what the
// program did, as in "it divides by zero".
func (b *Builder) FailIf(cond Reg, why string) {
	if bits, ok := b.Known(cond); ok && bits == 0 {
		return
	}
	b.action(func(l *lane, r []cell) {
		if c := r[cond]; c.undef != 0 {
			l.guess(why)
		} else if c.bits != 0 || c.poisoned() {
			l.fail(c.mark, why)
		}
	})
}
