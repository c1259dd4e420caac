package interp

import (
	"context"
	"fmt"
	"slices"
	"unsafe"
)

const cellSize = int(unsafe.Sizeof(cell{}))

// A lane is one invocation.
type lane struct {
	*Run
	*conduct
	index   int
	state   laneState
	frames  []frame
	locals  []*object
	private map[uint32]*object
	moved   []cell // scratch for phis
	log     []record
}

type laneState uint8

const (
	ready laneState = iota
	meeting
	waiting // at a barrier
	done
)

type frame struct {
	fn         *function
	regs       []cell
	pc         int32 // of the next operation
	locals     int   // how many the lane had at the call
	iterations []int32
	resumed    int32 // the pc after the last call in the open block, or 0
}

// stopped unwinds a run that has ended early.
type stopped struct{}

// settings vary how a run goes.
type settings struct {
	fuel       int
	arithmetic arithmetic
	backwards  bool // lanes take turns from the last to the first
	script     *Run // lanes are told what they met in this run
	tracing    bool
}

// Run runs r on an input, to which it adds what it reads from the seed. It
// ends after about fuel operations, and fails only if ctx ends.
func (r *Routine) Run(ctx context.Context, in *Input, fuel int) (*Run, error) {
	run := r.run(ctx, in, settings{fuel: fuel})
	return run, ctx.Err()
}

func (r *Routine) run(ctx context.Context, in *Input, s settings) (run *Run) {
	p, count := r.program, r.laneCount(in)
	s.arithmetic.finite = p.traits.FiniteFloats
	run = &Run{
		routine: r, program: p, input: in, settings: s, ctx: ctx, shared: map[uint32]*object{},
		covered: make([]bool, p.edges), relations: make([]Relation, p.sites),
	}
	if count > maxLanes {
		run.End, run.Why = Unsupported, fmt.Sprintf("a workgroup may have at most %d lanes", maxLanes)
		return run
	}
	if run.ordered = count > 1 && (r.meets || s.tracing); run.ordered {
		for _, fn := range r.functions {
			fn.findLoops(p.module)
		}
	}
	for len(r.lanes) < count {
		r.lanes = append(r.lanes, &lane{index: len(r.lanes)})
	}
	defer func() {
		if p := recover(); p != nil && p != (stopped{}) {
			panic(p)
		}
	}()
	run.lanes = make([]conduct, count)
	for i, l := range r.lanes[:count] {
		l.Run, l.conduct, l.state, l.frames, l.locals, l.private, l.log = run, &run.lanes[i], ready, l.frames[:0], l.locals[:0], nil, nil
	}
	for _, l := range r.lanes[:count] {
		l.push(r.start)
	}
	run.schedule(r.lanes[:count])
	return run
}

func (l *lane) top() *frame { return &l.frames[len(l.frames)-1] }

// place says where the lane is, to end a sentence.
func (l *lane) place() string {
	if len(l.frames) < 2 {
		return ""
	}
	fn := l.top().fn
	text := fmt.Sprintf(", in block %s of %s", fn.source.Label(fn.spotAt(max(l.top().pc-1, 0)).block), fn.source.Name)
	if len(l.lanes) > 1 {
		text += fmt.Sprint(", lane ", l.index)
	}
	return text
}

func (l *lane) stop(end End, why string) {
	l.End, l.Why = end, why+l.place()
	l.traceOpenBlock()
	panic(stopped{})
}

// fail ends the run with undefined behaviour that a marked value caused.
func (l *lane) fail(cause mark, why string) {
	l.rely(cause)
	l.stop(Undefined, why)
}

// guess notes that the run goes on with one of the values that undefined bits could have.
func (l *lane) guess(what string) {
	if l.Guess == "" {
		l.Guess = "it depends on an undefined value whether " + what + l.place()
	}
}

// rely notes that all the run does from now on depends on a marked value.
func (run *Run) rely(m mark) { run.doubt = max(run.doubt, m.throughAddress().doubt()) }

// decide checks a value that control depends on.
func (l *lane) decide(c *cell) {
	if c.poisoned() {
		l.fail(c.mark, "it branches on poison")
	}
	if l.doubt = max(l.doubt, c.mark.doubt()); c.undef != 0 {
		l.guess("a branch is taken")
	}
}

// Fuel is counted in simple operations. These take as long as several.
const (
	byteCost = 6  // moving a byte
	slowCost = 32 // an event, a block of the heap, or an operation on big numbers
)

// spend uses up fuel.
func (l *lane) spend(ops int) {
	if l.Ops += ops; l.Ops >= l.nextPoll {
		l.poll()
	}
}

func (l *lane) poll() {
	const interval = 1 << 16
	if l.Ops >= l.fuel || l.ctx.Err() != nil {
		l.stop(Exhausted, fmt.Sprintf("it is still running after %d operations", l.fuel))
	}
	l.nextPoll = min(l.Ops+interval, l.fuel)
}

// hold accounts for bytes of the host's memory.
func (l *lane) hold(bytes int) {
	if l.memory += bytes; l.memory > maxMemory {
		l.stop(Exhausted, fmt.Sprintf("it needs more than %d MiB of memory", maxMemory>>20))
	}
}

// push starts a call. It reuses the registers of an earlier call at that depth.
func (l *lane) push(fn *function) *frame {
	if len(l.frames) > maxCallDepth {
		l.stop(Exhausted, fmt.Sprintf("its calls nest more than %d deep", maxCallDepth))
	}
	l.hold(cellSize * len(fn.template))
	l.spend(1 + len(fn.template)/8)
	l.frames = slices.Grow(l.frames, 1)[:len(l.frames)+1]
	f := l.top()
	*f = frame{fn: fn, regs: append(f.regs[:0], fn.template...), locals: len(l.locals)}
	if l.ordered && fn.loops != nil {
		f.iterations = make([]int32, len(fn.loops.all))
	}
	return f
}

// advance runs the lane until it ends, or must wait for others.
func (l *lane) advance() {
	for l.state == ready {
		f := l.top()
		switch in := l.straight(f); in.op {
		case opCall:
			l.call(f, &f.fn.calls[in.aux])
		case opReturn:
			l.ret(f, &f.fn.calls[in.aux])
		case opMeet:
			l.state = meeting
		case opBarrier:
			l.state = waiting
		}
	}
}

// straight runs within one call, and returns the operation that interrupts it.
func (l *lane) straight(f *frame) *instr {
	fn, r, run := f.fn, f.regs, l.Run
	for {
		in := &fn.code[f.pc]
		f.pc++
		if in.op < opTest {
			in.eval(r, &run.arithmetic)
			continue
		}
		switch in.op {
		case opTest:
			in.eval(r, &run.arithmetic)
			run.observe(in, &r[in.a], &r[in.b])
		case opLoad:
			r[in.dst] = l.load(&r[in.a], int64(in.aux), in.scalar())
		case opStore:
			l.stores(f, in)
		case opAction:
			if fn.actions[in.aux](l, r); l.state != ready {
				return in
			}
		case opJump:
			l.take(f, in.aux)
		case opBranch:
			c, e := &r[in.a], in.b
			if c.undef != 0 || c.mark >= firstDoubt {
				l.decide(c)
			}
			if c.bits == 0 {
				e = in.c
			}
			l.take(f, int32(e))
		case opSwitch:
			l.take(f, l.pick(in, &fn.switches[in.aux], r[in.a]))
		default:
			return in
		}
	}
}

// pick returns the edge that a switch takes.
func (l *lane) pick(in *instr, table *switchTable, c cell) int32 {
	if in.kind == Pointer {
		c.mark = c.mark.throughAddress()
	}
	if len(table.values) > 0 {
		l.decide(&c)
		l.observeSwitch(in, table, &c)
	}
	if e, ok := table.edges[c.bits]; ok {
		return e
	}
	return table.fallback
}

func (l *lane) take(f *frame, index int32) {
	e, r := &f.fn.edges[index], f.regs
	l.spend(int(e.fuel) + len(e.src))
	if l.covered[e.id] = true; l.tracing {
		l.traceOpenBlock()
		f.resumed = 0
	}
	l.moved = l.moved[:0]
	for _, src := range e.src {
		l.moved = append(l.moved, r[src])
	}
	for i, dst := range e.dst {
		r[dst] = l.moved[i]
	}
	if f.pc = e.pc; f.iterations != nil {
		f.fn.loops.cross(e, f.iterations)
	}
}

func (l *lane) call(f *frame, c *call) {
	callee, r := c.callee, f.regs
	if callee == nil {
		target := r[c.target]
		target.mark = target.mark.throughAddress()
		if l.decide(&target); target.bits == 0 {
			l.fail(0, "it calls a null pointer")
		}
		v := l.program.byID[objectOf(target.bits)]
		if v == nil || v.Func == nil {
			return
		}
		callee = l.program.functions[v.Func]
	}
	if len(callee.params) != len(c.args) && len(callee.starts) > 0 && len(callee.spots) > 1 {
		l.stop(Unsupported, "it calls "+callee.source.Name+" with other arguments than that takes")
	}
	l.spend(len(c.args))
	l.traceOpenBlock()
	f.resumed = f.pc
	regs := l.push(callee).regs
	for i, param := range callee.params[:min(len(callee.params), len(c.args))] {
		regs[param] = r[c.args[i]]
	}
}

func (l *lane) ret(f *frame, c *call) {
	if len(l.frames) == 1 {
		l.returnType, l.returned, l.state = c.returned, gather(f.regs, c.args), done
		return
	}
	l.spend(len(c.args) + int(f.pc-f.fn.starts[f.fn.spotAt(f.pc-1).block]))
	l.traceOpenBlock()
	caller := &l.frames[len(l.frames)-2]
	site := &caller.fn.calls[caller.fn.code[caller.pc-1].aux]
	if len(site.results) > len(c.args) {
		l.stop(Unsupported, "it returns less than its caller expects")
	}
	for i, dst := range site.results {
		caller.regs[dst] = f.regs[c.args[i]]
	}
	if site.callee == nil {
		caller.pc++
	}
	for _, o := range l.locals[f.locals:] {
		l.memory -= pageCost * (1 + len(o.pages))
	}
	l.memory -= cellSize * len(f.regs)
	l.frames, l.locals = l.frames[:len(l.frames)-1], l.locals[:f.locals]
}

func gather(r []cell, regs []Reg) []cell {
	cells := make([]cell, len(regs))
	for i, reg := range regs {
		cells[i] = r[reg]
	}
	return cells
}
