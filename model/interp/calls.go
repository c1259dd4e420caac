package interp

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// A frame is one call in progress.
type frame struct {
	fn      *sem.Func
	regs    []sem.Cell
	pc      int32  // of the next operation
	resumed int32  // the pc after the last call in the open block, or 0
	locals  int    // how many the lane had at the call
	serial  uint32 // how many calls have begun, with this one
	promise sem.Promise
	// byHost says that an operation of the host made the call, and waits for its results.
	byHost bool

	loops      *loopNest // if lanes keep count of their iterations
	iterations []int32

	bases    []*basis
	class    *sem.AccessClass // of the call or the copy that it is making
	accesses map[pageOf][]access
	promised []promisedAccess // since its last back edge
}

func (l *lane) top() *frame { return &l.frames[len(l.frames)-1] }

// prologue returns how many operations precede the function's first block.
func (f *frame) prologue() int {
	if !f.fn.HasBlocks() {
		return 0
	}
	return int(f.fn.Starts[f.fn.Source.Entry()])
}

// push starts a call. It reuses the registers of an earlier call at that depth.
func (l *lane) push(fn *sem.Func) *frame {
	if len(l.frames) > maxCallDepth {
		l.stop(Exhausted, fmt.Sprintf("its calls nest more than %d deep", maxCallDepth))
	}
	l.hold(cellSize * len(fn.Template))
	l.spend(1 + len(fn.Template)/8)
	l.calls++
	l.frames = slices.Grow(l.frames, 1)[:len(l.frames)+1]
	f := l.top()
	*f = frame{
		fn: fn, regs: append(f.regs[:0], fn.Template...), locals: len(l.locals), serial: l.calls, bases: f.bases[:0],
		promised: f.promised[:0],
	}
	if l.ordered && fn.HasBlocks() {
		f.loops = l.Program.loopsOf(fn)
		f.iterations = make([]int32, len(f.loops.all))
	}
	return f
}

// pop ends the innermost call.
func (l *lane) pop() {
	f := l.top()
	for _, o := range l.locals[f.locals:] {
		l.release(o)
	}
	l.Memory -= cellSize * len(f.regs)
	l.locals = l.locals[:f.locals]
	l.frames = l.frames[:len(l.frames)-1]
}

// function returns the function at an address, or nil if it lies outside the module.
func (l *lane) function(target sem.Cell) *sem.Func {
	if target.Approx == sem.AddressApprox && target.IsDefined() {
		l.fail(sem.Taint{}, sem.CallsData, "")
	}
	l.decide(&target)
	if target.Bits == 0 {
		l.fail(target.Taint, sem.CallsNull, "")
	}
	g := l.Program.ByID[sem.ObjectOf(target.Bits)]
	switch {
	case g == nil && l.global(sem.ObjectOf(target.Bits)).Callee != nil:
		l.stop(Unsupported, "it calls a function that only the other version uses")
	case g == nil || g.Passed:
		return nil
	case g.Callee == nil && g.Approx == 0:
		l.fail(target.Taint, sem.CallsData, "")
	}
	return g.Callee
}

func (l *lane) call(f *frame, c *sem.CallSite) {
	callee, r := c.Callee, f.regs
	if callee == nil {
		callee = l.function(r[c.Target])
	}
	if callee == nil {
		return
	}
	if callee.Original != nil && l.Partner != nil {
		l.UsedPartner = true
		if l.Partner.OnlyDeclares(callee.Source.Name) { // the other version can only call the original
			callee = callee.Original
		}
	}
	if len(callee.Params) != len(c.Args) && !callee.Refused {
		l.stop(Unsupported, "it calls a function with other arguments than that takes")
	}
	l.spend(len(c.Args))
	l.traceOpenBlock()
	f.resumed = f.pc
	f = l.push(callee)
	for i, param := range callee.Params[:min(len(callee.Params), len(c.Args))] {
		f.regs[param] = r[c.Args[i]]
	}
	f.promise = callee.Contract.Promise | c.Contract.Promise
	if l.auditing {
		l.enter(f, callee.Contract.With(&c.Contract))
	}
}

func (l *lane) ret(f *frame, c *sem.CallSite) {
	if len(l.frames) == 1 {
		l.ResultType = c.Returned
		l.Result = gather(f.regs, c.Args)
		l.state = done
		return
	}
	if f.promise.Has(sem.NoReturn) {
		l.fail(sem.Taint{}, sem.ReturnsAfterAll, "")
	}
	if f.promise.Has(sem.FreshResult) && l.auditing && len(c.Args) == 1 {
		l.auditFresh(f, f.regs[c.Args[0]])
	}
	l.spend(len(c.Args) + int(c.Length))
	l.traceOpenBlock()
	if len(f.bases) > 0 {
		l.leave(f, c.Args, false)
	}
	if f.byHost {
		l.hostResults = append(gather(f.regs, c.Args), sem.Cell{})
		l.pop()
		return
	}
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
	l.pop()
}

// unwind passes the exception in flight to the nearest handler.
func (l *lane) unwind() {
	for {
		f := l.top()
		h := f.fn.HandlerAt(f.pc - 1)
		switch {
		case h != nil && h.Edge != sem.NoEdge:
			f.class = nil
			l.take(f, h.Edge)
			return
		case h != nil || f.promise.Has(sem.NoUnwind):
			l.fail(sem.Taint{}, sem.ForbiddenUnwind, "")
		case len(l.frames) == 1:
			l.Ending, l.state = Throws, done
			l.ResultType, l.Result = sem.Type{sem.Ptr, sem.Ptr}, l.host.InFlight()
			return
		}
		l.spend(slowCost)
		l.traceOpenBlock()
		l.leave(f, nil, true)
		l.pop()
	}
}

// abandoned unwinds an operation of the host whose callback did not return.
type abandoned struct{}

// callBack calls a function for an operation of the host, and returns its results and then a zero.
func (l *lane) callBack(target sem.Cell, args []sem.Cell) []sem.Cell {
	callee := l.function(target)
	if callee == nil || len(callee.Params) > len(args) {
		l.stop(Unsupported, "a library calls back a function that is not in the module, or has another type")
	}
	depth := len(l.frames)
	f := l.push(callee)
	f.byHost, f.promise = true, callee.Contract.Promise
	for i, param := range callee.Params {
		f.regs[param] = args[i]
	}
	if l.auditing {
		l.enter(f, &callee.Contract)
	}
	l.hostResults = nil
	l.runAbove(depth)
	results := l.hostResults
	l.hostResults = nil
	if results == nil {
		panic(abandoned{})
	}
	return results
}

func gather(r []sem.Cell, regs []sem.Reg) []sem.Cell {
	cells := make([]sem.Cell, len(regs))
	for i, reg := range regs {
		cells[i] = r[reg]
	}
	return cells
}
