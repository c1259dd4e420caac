package interp

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/cfgstep/cfgstep/model/sem"
)

const cellSize = int(unsafe.Sizeof(sem.Cell{}))

// A lane is one invocation.
type lane struct {
	*Run
	*Observations
	index   int
	state   laneState
	frames  []frame
	locals  []*Object
	private map[uint32]*Object
	moved   []sem.Cell // scratch for phis
	log     []record
}

type laneState uint8

const (
	ready      laneState = iota
	converging           // at a convergent operation
	waiting              // at a barrier
	done
)

type frame struct {
	fn         *sem.Func
	regs       []sem.Cell
	pc         int32     // of the next operation
	locals     int       // how many the lane had at the call
	loops      *loopNest // if lanes keep count of their iterations
	iterations []int32
	resumed    int32 // the pc after the last call in the open block, or 0
}

func (l *lane) top() *frame { return &l.frames[len(l.frames)-1] }

// place says where the lane is, to end a sentence.
func (l *lane) place() string {
	if len(l.frames) < 2 {
		return ""
	}
	f := l.top()
	block := f.fn.PositionAt(max(f.pc-1, 0)).Block
	text := fmt.Sprintf(", in block %s of %s", f.fn.Source.Label(block), f.fn.Source.Name)
	if len(l.Lanes) > 1 {
		text += fmt.Sprint(", lane ", l.index)
	}
	return text
}

func (l *lane) stop(end End, why string) {
	l.End, l.Why = end, why+l.place()
	l.traceOpenBlock()
	panic(stopped{})
}

// fail ends the run with undefined behaviour that a value caused. The subject
// is the object that the fault names, if it names one.
func (l *lane) fail(cause sem.Taint, f sem.Fault, subject string) {
	l.rely(cause)
	l.Fault = f
	why := f.String()
	if subject != "" {
		why += " " + subject
	}
	l.stop(Undefined, why)
}

// guess notes that the run goes on with one of the values that undefined bits could have.
func (l *lane) guess(what string) {
	if l.Guess == "" {
		l.Guess = "it depends on an undefined value whether " + what + l.place()
	}
}

// rely notes that all the run does from now on depends on an address.
func (run *Run) rely(t sem.Taint) { run.Approx = max(run.Approx, t.ThroughAddress().Approx) }

// decide checks a value that control depends on.
func (l *lane) decide(c *sem.Cell) {
	if c.Poison {
		l.fail(c.Taint, sem.BranchesOnPoison, "")
	}
	l.Approx = max(l.Approx, c.Approx)
	if c.Undef != 0 {
		l.guess("a branch is taken")
	}
}

// Fuel is counted in simple operations. These take as long as several.
const (
	byteCost = 6  // moving a byte
	slowCost = 32 // an event, or a block of the heap
)

// spend uses up fuel.
func (l *lane) spend(ops int) {
	l.Ops += ops
	if l.Ops >= l.nextPoll {
		l.poll()
	}
}

func (l *lane) poll() {
	const interval = 1 << 16
	if l.Ops >= l.Fuel || l.ctx.Err() != nil {
		l.stop(Exhausted, fmt.Sprintf("it is still running after %d operations", l.Fuel))
	}
	l.nextPoll = min(l.Ops+interval, l.Fuel)
}

// hold accounts for bytes of the host's memory.
func (l *lane) hold(bytes int) {
	l.Memory += bytes
	if l.Memory > maxMemory {
		l.stop(Exhausted, fmt.Sprintf("it needs more than %d MiB of memory", maxMemory>>20))
	}
}

// push starts a call. It reuses the registers of an earlier call at that depth.
func (l *lane) push(fn *sem.Func) *frame {
	if len(l.frames) > maxCallDepth {
		l.stop(Exhausted, fmt.Sprintf("its calls nest more than %d deep", maxCallDepth))
	}
	l.hold(cellSize * len(fn.Template))
	l.spend(1 + len(fn.Template)/8)
	l.frames = slices.Grow(l.frames, 1)[:len(l.frames)+1]
	f := l.top()
	*f = frame{fn: fn, regs: append(f.regs[:0], fn.Template...), locals: len(l.locals)}
	if l.ordered && fn.Source != nil {
		f.loops = l.Program.loopsOf(fn)
		f.iterations = make([]int32, len(f.loops.all))
	}
	return f
}

// advance runs the lane until it ends, or must wait for others.
func (l *lane) advance() {
	for l.state == ready {
		f := l.top()
		switch in := l.straight(f); in.Op {
		case sem.OpCall:
			l.call(f, &f.fn.Calls[in.Aux])
		case sem.OpReturn:
			l.ret(f, &f.fn.Calls[in.Aux])
		default:
			l.effect(f, in)
		}
	}
}

// straight runs the common operations of one call, and returns the first other one.
func (l *lane) straight(f *frame) *sem.Instr {
	code, r := f.fn.Code, f.regs
	mode := &l.Arithmetic
	for {
		in := &code[f.pc]
		f.pc++
		if in.Op.IsPure() {
			if in.Wide {
				l.spend(in.WideCost())
			}
			in.Eval(r, mode)
			continue
		}
		switch in.Op {
		case sem.OpTest:
			in.Eval(r, mode)
			l.observe(in, &r[in.A], &r[in.B])
		case sem.OpLoad:
			r[in.Dst] = l.load(&r[in.A], int64(in.Aux), in.Scalar())
		case sem.OpStore:
			l.stores(f, in)
		case sem.OpFailIf:
			if c := &r[in.A]; c.Undef != 0 {
				l.guess(sem.Fault(in.Aux).String())
			} else if c.Bits != 0 || c.Poison {
				l.fail(c.Taint, sem.Fault(in.Aux), "")
			}
		case sem.OpJump:
			l.take(f, in.Aux)
		case sem.OpBranch:
			c, e := &r[in.A], in.B
			if c.Undef != 0 || !c.IsExact() {
				l.decide(c)
			}
			if c.Bits == 0 {
				e = in.C
			}
			l.take(f, int32(e))
		case sem.OpSwitch:
			l.take(f, l.pick(in, &f.fn.Switches[in.Aux], r[in.A]))
		default:
			return in
		}
	}
}

// effect runs one of the rarer operations.
func (l *lane) effect(f *frame, in *sem.Instr) {
	switch r := f.regs; in.Op {
	case sem.OpAlloca:
		r[in.Dst] = l.allocate(l.count(r[in.A]))
	case sem.OpMalloc:
		r[in.Dst] = l.allocateHeap(l.count(r[in.A]), in.Flags != 0)
	case sem.OpFree:
		l.free(r[in.A])
	case sem.OpForget:
		l.forget(r[in.A])
	case sem.OpCopy:
		l.copy(&r[in.A], &r[in.B], r[in.C])
	case sem.OpSet:
		l.set(&r[in.A], r[in.B], r[in.C])
	case sem.OpLength:
		r[in.Dst] = l.lengthAt(&r[in.A])
	case sem.OpNarrow:
		r[in.Dst] = l.narrow(r[in.A])
	case sem.OpWiden:
		r[in.Dst] = l.widen(r[in.A])
	case sem.OpLane:
		r[in.Dst] = sem.Cell{Bits: uint64(l.index)}
	case sem.OpOpaque:
		l.opaque(f, &f.fn.Opaques[in.Aux])
	case sem.OpHost:
		l.host.Run(hostMachine{l}, f.fn, &f.fn.Hosts[in.Aux], r)
	case sem.OpRely:
		l.Approx = max(l.Approx, sem.ApproxID(in.Aux))
	case sem.OpConverge:
		l.state = converging
	case sem.OpBarrier:
		l.state = waiting
	case sem.OpHalt:
		l.halt(in.Flags != 0)
	case sem.OpUnsupported:
		l.stop(Unsupported, f.fn.Refusals[in.Aux])
	}
}

// halt ends the lane. If it discards, what it wrote to its own variables is no result.
func (l *lane) halt(discards bool) {
	l.traceOpenBlock()
	l.state = done
	if discards {
		for _, o := range l.private {
			o.forget()
		}
	}
}

// pick returns the edge that a switch takes.
func (l *lane) pick(in *sem.Instr, table *sem.SwitchTable, c sem.Cell) int32 {
	if in.Kind == sem.Pointer {
		c.Taint = c.ThroughAddress()
	}
	if len(table.Values) > 0 {
		l.decide(&c)
		l.observeSwitch(in, table, &c)
	}
	if e, ok := table.Edges[c.Bits]; ok {
		return e
	}
	return table.Fallback
}

func (l *lane) take(f *frame, index int32) {
	e, r := &f.fn.Edges[index], f.regs
	l.spend(int(e.Length) + len(e.Src))
	l.Covered[e.ID] = true
	if l.tracing {
		l.traceOpenBlock()
		f.resumed = 0
	}
	l.moved = l.moved[:0]
	for _, src := range e.Src {
		l.moved = append(l.moved, r[src])
	}
	for i, dst := range e.Dst {
		r[dst] = l.moved[i]
	}
	f.pc = e.PC
	if f.loops != nil {
		f.loops.cross(e, f.iterations)
	}
}

func (l *lane) call(f *frame, c *sem.CallSite) {
	callee, r := c.Callee, f.regs
	if callee == nil {
		target := r[c.Target]
		target.Taint = target.ThroughAddress()
		l.decide(&target)
		if target.Bits == 0 {
			l.fail(sem.Taint{}, sem.CallsNull, "")
		}
		g := l.Program.ByID[sem.ObjectOf(target.Bits)]
		if g == nil || g.Callee == nil {
			return
		}
		callee = g.Callee
	}
	if len(callee.Params) != len(c.Args) && !callee.Refused {
		l.stop(Unsupported, "it calls "+callee.Source.Name+" with other arguments than that takes")
	}
	l.spend(len(c.Args))
	l.traceOpenBlock()
	f.resumed = f.pc
	regs := l.push(callee).regs
	for i, param := range callee.Params[:min(len(callee.Params), len(c.Args))] {
		regs[param] = r[c.Args[i]]
	}
}

func (l *lane) ret(f *frame, c *sem.CallSite) {
	if len(l.frames) == 1 {
		l.ResultType = c.Returned
		l.Result = gather(f.regs, c.Args)
		l.state = done
		return
	}
	l.spend(len(c.Args) + int(f.pc-f.fn.Starts[f.fn.PositionAt(f.pc-1).Block]))
	l.traceOpenBlock()
	caller := &l.frames[len(l.frames)-2]
	site := &caller.fn.Calls[caller.fn.Code[caller.pc-1].Aux]
	if len(site.Results) > len(c.Args) {
		l.stop(Unsupported, "it returns less than its caller expects")
	}
	for i, dst := range site.Results {
		caller.regs[dst] = f.regs[c.Args[i]]
	}
	if site.Callee == nil {
		caller.pc++
	}
	for _, o := range l.locals[f.locals:] {
		l.Memory -= pageCost * (1 + len(o.pages))
	}
	l.Memory -= cellSize * len(f.regs)
	l.frames = l.frames[:len(l.frames)-1]
	l.locals = l.locals[:f.locals]
}

func gather(r []sem.Cell, regs []sem.Reg) []sem.Cell {
	cells := make([]sem.Cell, len(regs))
	for i, reg := range regs {
		cells[i] = r[reg]
	}
	return cells
}
