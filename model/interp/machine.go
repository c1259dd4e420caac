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
	index       int
	state       laneState
	helper      bool // it has been demoted
	order       ordering
	frames      []frame
	locals      []*Object
	private     map[uint32]*Object
	recent      [32]*Object // by the low bits of their ids
	spare       []*Object   // to be used again
	moved       []sem.Cell  // scratch for phis
	hostResults []sem.Cell  // of the callback that has just returned
	log         []record
}

type laneState uint8

const (
	ready      laneState = iota
	converging           // at a convergent operation
	waiting              // at a barrier
	done
)

// place says where the lane is, to end a sentence.
func (l *lane) place() string {
	for _, f := range slices.Backward(l.frames) {
		if !f.fn.HasBlocks() {
			continue
		}
		block := f.fn.PositionAt(max(f.pc-1, 0)).Block
		text := fmt.Sprintf(", in block %s of %s", f.fn.Source.Label(block), f.fn.Source.Name)
		if len(l.Lanes) > 1 {
			text += fmt.Sprint(", lane ", l.index)
		}
		return text
	}
	return ""
}

func (l *lane) stop(end End, why string) {
	l.End, l.Why = end, why+l.place()
	l.traceOpenBlock()
	panic(stopped{})
}

// fail ends the run with undefined behaviour that a value caused. The subject
// is the object that the fault names, if it names one.
func (l *lane) fail(cause sem.Taint, f sem.Fault, subject string) {
	l.blame(cause)
	l.Fault = f
	why := f.String()
	if subject != "" {
		why += " " + subject
	}
	l.stop(Undefined, why)
}

// fault ends the run or notes a breach, whichever the fault calls for.
func (l *lane) fault(cause sem.Taint, f sem.Fault) {
	if f.IsFatal() {
		l.fail(cause, f, "")
	}
	l.breach(cause, f)
}

// blame notes what undefined behaviour depends on.
func (run *Run) blame(cause sem.Taint) {
	run.Approx = max(run.Approx, cause.ThroughAddress().Approx)
	run.Steered = run.Steered || cause.Source != 0 && len(run.Breaches) == 0
}

// guess notes that the run goes on with one of the values that undefined bits could have.
func (l *lane) guess(what string) { l.tolerate("it depends on an undefined value whether " + what) }

// tolerate notes why no other program can be held to the rest of the run.
func (l *lane) tolerate(why string) {
	if l.Guess == "" {
		l.Guess = why + l.place()
	}
}

// useUndefined notes that an undefined value is used where that is a fault. It
// is one for certain if the value is plain undef. If it was computed from undef,
// only another run with other bits can show that it is not fixed.
func (l *lane) useUndefined(c *sem.Cell, f sem.Fault, what string) {
	switch {
	case !l.Program.Traits.HasPoison:
	case c.IsPlainUndef():
		l.breach(c.Taint, f)
	case c.Flags&sem.Unstable != 0 && c.Undef != 0 && l.Unstable.Why == "":
		l.Unstable = UnstableUse{c.Bits, l.Ops, f.String() + l.place()}
	case c.Flags&sem.MaybePoison == 0 && f == sem.UndefinedOperand: // it is frozen
		return
	}
	l.guess(what)
}

// decide checks a value that control depends on.
func (l *lane) decide(c *sem.Cell) {
	if c.IsPoison() {
		l.fail(c.Taint, sem.BranchesOnPoison, "")
	}
	l.Approx = max(l.Approx, c.Approx)
	l.Steered = l.Steered || c.Source != 0 && len(l.Breaches) == 0
	if !c.IsDefined() {
		l.useUndefined(c, sem.BranchesOnUndef, "a branch is taken")
	}
}

// choose returns the value of a frozen condition, which may be either. The
// options fix the first few, so that a caller can try every way.
func (l *lane) choose(c *sem.Cell) *sem.Cell {
	chosen := sem.Cell{Bits: c.Bits, Taint: c.Taint}
	if n := len(l.Choices); n < len(l.Chosen) {
		chosen.Bits = uint64(count(l.Chosen[n]))
	}
	if len(l.Choices) <= MaxChoices {
		l.Choices = append(l.Choices, chosen.Bits != 0)
	}
	return &chosen
}

// failIf runs an OpFailIf whose condition may hold.
func (l *lane) failIf(c *sem.Cell, f sem.Fault) {
	if c.Undef != 0 || c.Flags&sem.MaybePoison != 0 {
		l.guess(f.String())
		l.MayFail = true
	}
	if c.IsPoison() || c.Bits != 0 && (c.Undef == 0 || l.Program.Traits.HasPoison) {
		l.fault(c.Taint, f)
	}
}

// Fuel is counted in simple operations. An event, or a block of the heap, takes as long as slowCost of them.
const slowCost = 32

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
	l.hold(0)
	l.nextPoll = min(l.Ops+interval, l.Fuel)
	l.auditing = l.Ops < l.Audit && l.Program.Traits.HasPoison
	if l.auditing {
		l.nextPoll = min(l.nextPoll, l.Audit)
	}
}

// hold accounts for bytes of the host's memory.
func (l *lane) hold(bytes int) {
	l.Memory += bytes
	if l.Memory > maxMemory {
		l.stop(Exhausted, fmt.Sprintf("it needs more than %d MiB of memory", maxMemory>>20))
	}
}

// advance runs the lane until it ends, or must wait for others.
func (l *lane) advance() { l.runAbove(0) }

// runAbove is advance for as long as the lane has more than some frames.
func (l *lane) runAbove(depth int) {
	for l.state == ready && len(l.frames) > depth {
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
	mode, watched := &l.Arithmetic, l.Watch != nil && l.index == 0
	for {
		in := &code[f.pc]
		if watched {
			l.Watch(l.Run, len(l.frames), f.fn, in, r)
		}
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
			if in.Width == 64 && l.Program.Traits.Contract {
				l.observeWords(in, r)
			} else {
				l.observe(in, &r[in.A], &r[in.B])
			}
		case sem.OpLoad:
			o, offset := l.checked(f, in)
			r[in.Dst] = l.loadFrom(&r[in.A], o, offset, in.Scalar())
			if in.C != 0 && l.FindsClashes && l.auditing {
				l.watchClashes(f, in, o, offset, &r[in.Dst])
			}
			if l.order.spoilt {
				l.spoil(&r[in.Dst], in.Scalar())
			}
		case sem.OpInBounds:
			r[in.Dst] = l.offsetInBounds(in, &r[in.A], &r[in.B])
		case sem.OpDefined:
			if c := &r[in.A]; c.IsPoison() {
				l.breach(c.Taint, sem.UndefinedOperand)
			} else if !c.IsDefined() {
				l.useUndefined(c, sem.UndefinedOperand, "a value is as defined as it must be")
			}
		case sem.OpStore:
			l.stores(f, in)
		case sem.OpFailIf:
			if c := &r[in.A]; c.Bits != 0 || !c.IsDefined() {
				l.failIf(c, sem.Fault(in.Aux))
			}
		case sem.OpJump:
			l.take(f, in.Aux)
		case sem.OpBranch:
			c, e := &r[in.A], in.B
			if c.Undef != 0 && c.Flags == 0 && l.Program.Traits.HasPoison {
				c = l.choose(c)
			}
			if c.Undef != 0 || c.Taint != (sem.Taint{}) {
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
		r[in.Dst] = l.allocateLocal(l.count(r[in.A]), uint8(in.Aux), in.Flags != 0)
	case sem.OpMalloc:
		r[in.Dst] = l.allocateHeap(l.count(r[in.A]), mallocAlign, in.Flags != 0)
	case sem.OpFails:
		r[in.Dst] = l.allocationFails()
	case sem.OpFree:
		l.free(r[in.A])
	case sem.OpLifetime:
		l.lifetime(r[in.A], r[in.B], in.Flags != 0)
	case sem.OpCopy:
		l.copy(&r[in.A], &r[in.B], l.count(r[in.C]), in.Flags != 0)
	case sem.OpSet:
		l.set(&r[in.A], r[in.B], l.count(r[in.C]))
	case sem.OpCastAddress:
		r[in.Dst] = l.castAddress(r[in.A], in.Flags != 0)
	case sem.OpIsAligned:
		r[in.Dst] = l.testAlignment(r[in.A], uint8(in.Aux))
	case sem.OpReaches:
		l.requireBytes(r[in.A], r[in.B], sem.Need(in.Flags))
	case sem.OpVolatile:
		l.noteVolatile(in, r[in.A], &r[in.B])
	case sem.OpInvariant:
		o, _ := l.reach(&r[in.A], 0, 0)
		o.invariant, o.watched = true, true
	case sem.OpClass:
		f.class = f.fn.Classes[in.Aux]
	case sem.OpScope:
		l.auditedFrame(f).beginScope(in.Aux)
		f.promised = f.promised[:0]
	case sem.OpPresets:
		l.constructing = true
		if in.Flags != 0 {
			l.endConstruction()
		}
	case sem.OpOutside:
		l.outside(f, &f.fn.Outsides[in.Aux])
	case sem.OpLength:
		r[in.Dst] = l.lengthAt(&r[in.A])
	case sem.OpNarrow:
		r[in.Dst] = l.narrow(r[in.A])
	case sem.OpWiden:
		r[in.Dst] = l.Widen(r[in.A])
	case sem.OpLane:
		r[in.Dst] = sem.Cell{Bits: uint64(l.index)}
	case sem.OpOpaque:
		l.opaque(f, &f.fn.Opaques[in.Aux])
	case sem.OpSkipUnless:
		l.decide(&r[in.A])
		if r[in.A].Bits == 0 {
			f.pc += in.Aux
		}
	case sem.OpHost:
		l.runHost(f, &f.fn.Hosts[in.Aux])
	case sem.OpRely:
		l.Approx = max(l.Approx, sem.ApproxID(in.Aux))
	case sem.OpConverge:
		l.state = converging
	case sem.OpBarrier:
		l.state = waiting
	case sem.OpFence:
		l.fence(sem.Spaces(in.Flags))
	case sem.OpAtomic:
		l.order.scope = sem.AtomicScope(in.Flags)
	case sem.OpUniform:
		l.requireUniform(f, r[in.A])
	case sem.OpDemote:
		l.decide(&r[in.A])
		if r[in.A].Bits != 0 {
			l.demote()
		}
	case sem.OpIsDemoted:
		r[in.Dst] = sem.Cell{Bits: uint64(count(l.helper))}
	case sem.OpHalt:
		if l.Program.Traits.HasPoison && !l.helper {
			l.Ending = Exits
		}
		l.halt(in.Flags != 0)
	case sem.OpUnsupported:
		l.Refused = f.fn.Source
		l.stop(Unsupported, f.fn.Refusals[in.Aux])
	}
}

// halt ends the lane. If it discards, what it wrote to its own variables is no result.
func (l *lane) halt(discards bool) {
	l.traceOpenBlock()
	l.state = done
	if discards {
		l.forgetPrivate()
	}
}

func (l *lane) forgetPrivate() {
	for _, o := range l.private {
		o.forget()
	}
}

// pick returns the edge that a switch takes.
func (l *lane) pick(in *sem.Instr, table *sem.SwitchTable, c sem.Cell) int32 {
	if in.Kind == sem.Pointer {
		c.Taint = c.ThroughAddress()
	}
	if c.Undef != 0 && c.Flags == 0 && l.Program.Traits.HasPoison {
		return l.chooseCase(table, c)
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

// chooseCase returns the edge that a switch on a frozen value takes. Each case that it may have is a choice.
func (l *lane) chooseCase(table *sem.SwitchTable, c sem.Cell) int32 {
	l.decide(&sem.Cell{Taint: c.Taint})
	for _, value := range table.Values {
		isPossible := (value^c.Bits)&^c.Undef == 0
		if isPossible && l.choose(&sem.Cell{Bits: uint64(count(value == c.Bits))}).Bits != 0 {
			return table.Edges[value]
		}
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
	if e.PC < f.pc {
		f.promised = f.promised[:0]
	}
	f.pc = e.PC
	if f.loops != nil {
		f.loops.cross(e, f.iterations)
	}
}
