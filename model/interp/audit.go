package interp

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// The audit checks the promises about memory that functions and accesses make.
//
// Most are about the pointers that derive from a parameter. So at a call, each
// pointer parameter gets a basis, and its value gets that basis's tag, which
// copies and offsets keep. A basis points to the one that its argument had, so
// from any pointer a short chain leads to all the parameters that it derives from.
//
//	f(p)  ──calls──►  g(q = p+4)  ──stores through──►  q+8
//	basis 1  ◄─parent─  basis 2   ◄──────tag────────────┘

// A basis is one pointer parameter in one call.
type basis struct {
	sem.ParamContract
	parent  *basis
	fn      *sem.Func
	param   int
	depth   int // the index of its frame
	live    bool
	address uint64

	uses    map[int64]*useMasks // of a noalias parameter, by page
	stored  []uint64            // where copies of it were written
	pending map[int64]bool      // the offsets that it has yet to initialize
	written [][2]int64          // the offset and the size of some writes through it, if they are to die with the call
}

// useMasks say which bytes of a page were read or written, through a basis or otherwise.
type useMasks struct{ read, written [2]uint64 }

// A Breach is a broken promise. The run goes on after it.
type Breach struct {
	Fault sem.Fault
	Why   string // as a clause
	// If a parameter made the promise, these say which.
	Func    *sem.Func
	Param   int
	Promise sem.Promise
}

// breach notes undefined behaviour that a value caused, after which the run can go on.
func (l *lane) breach(cause sem.Taint, f sem.Fault) {
	if len(l.Breaches) == 0 {
		l.blame(cause)
	}
	l.record(Breach{Fault: f})
}

func (l *lane) record(b Breach) {
	const most = 8
	same := func(old Breach) bool { return old.Fault == b.Fault && old.Func == b.Func && old.Param == b.Param }
	if len(l.Breaches) < most && !slices.ContainsFunc(l.Breaches, same) {
		b.Why = b.Fault.String() + l.place()
		l.Breaches = append(l.Breaches, b)
	}
}

func (t *basis) breach(f sem.Fault, p sem.Promise) Breach {
	return Breach{Fault: f, Func: t.fn, Param: t.param, Promise: p}
}

// distinguishesArguments reports whether a promise treats argument memory otherwise than the rest.
func distinguishesArguments(p sem.Promise) bool {
	return p.Has(sem.NoArgumentRead) != p.Has(sem.NoOtherRead) || p.Has(sem.NoArgumentWrite) != p.Has(sem.NoOtherWrite)
}

// enter starts the audit of a call whose parameters are set.
func (l *lane) enter(f *frame, c *sem.Contract) {
	const mostExclusive, mostPending = 4, 1 << 10
	isOuterCall := func(g frame) bool { return g.fn == f.fn && g.serial != f.serial }
	if c.Promise.Has(sem.NoRecurse) && slices.ContainsFunc(l.near(), isOuterCall) {
		l.record(Breach{Fault: sem.ForbiddenRecursion})
	}
	for i, reg := range f.fn.Params {
		param, pointer := c.Param(i), &f.regs[reg]
		promises := param.Promise != 0 || param.Initializes != nil || distinguishesArguments(c.Promise)
		if promises && !pointer.IsDefined() && !param.Promise.Has(sem.NoRead|sem.NoWrite) {
			// A dead argument is passed so.
			l.guess("a pointer keeps the promises of its parameter")
		}
		if !promises || param.Copied || f.fn.Scalars[reg].Kind != sem.Pointer || !pointer.IsDefined() ||
			pointer.Tag.IsAstray() {
			continue
		}
		l.hold(slowCost)
		t := &basis{
			ParamContract: param, parent: l.basisOf(pointer.Tag), fn: f.fn, param: i, depth: len(l.frames) - 1,
			live: true, address: pointer.Bits,
		}
		if pointer.Tag == sem.AnyTag {
			t.parent = anyBasis
		}
		l.bases = append(l.bases, t)
		f.bases = append(f.bases, t)
		pointer.Tag = sem.Tag(len(l.bases))
		if o := l.objectOf(t); o != nil && param.Promise.Has(sem.NoAlias) && len(o.exclusive) < mostExclusive {
			t.uses = map[int64]*useMasks{}
			o.exclusive = append(o.exclusive, t)
		} else if o != nil && param.Promise.Has(sem.NoAlias) {
			l.loseTrack()
		}
		for _, r := range param.Initializes {
			if t.pending == nil {
				t.pending = map[int64]bool{}
			}
			for at := r[0]; at < min(r[1], r[0]+mostPending); at++ {
				t.pending[sem.OffsetOf(t.address)+at] = true
			}
		}
	}
}

// anyBasis ends the chain of a pointer that was an integer, and so may derive from any parameter.
var anyBasis = &basis{live: true, depth: -1}

// near returns the innermost frames, whose promises are the ones that are checked.
func (l *lane) near() []frame {
	const most = 16
	return l.frames[max(len(l.frames)-most, 0):]
}

func (l *lane) objectOf(t *basis) *Object {
	if sem.ObjectOf(t.address) == 0 {
		return nil
	}
	return l.object(sem.ObjectOf(t.address))
}

// basisOf returns the innermost live parameter from which a pointer derives, or nil.
func (l *lane) basisOf(tag sem.Tag) *basis {
	switch {
	case tag == sem.AnyTag:
		return anyBasis
	case tag == 0 || int(tag) > len(l.bases):
		return nil
	}
	t := l.bases[tag-1]
	for t != nil && !t.live {
		t = t.parent
	}
	return t
}

// derives reports whether a chain has a parameter of a frame: a given one, or any if that is nil.
// unsure says that the chain ends in an integer before that can be told.
func derives(t *basis, depth int, param *basis) (yes, unsure bool) {
	for ; t != nil && (t.depth >= depth || t == anyBasis); t = t.parent {
		if t == anyBasis {
			return false, true
		}
		if t.depth == depth && t.live && (param == nil || t == param) {
			return true, false
		}
	}
	return false, false
}

// forbids returns the promise that an access would break, if any. o may be nil for any variable.
func (l *lane) forbids(tag sem.Tag, o *Object, write bool) (b Breach, forbidden bool) {
	fault, ofParam := sem.ForbiddenRead, sem.NoRead
	ofArgument, ofOther := sem.NoArgumentRead, sem.NoOtherRead
	if write {
		fault, ofParam = sem.ForbiddenWrite, sem.NoWrite
		ofArgument, ofOther = sem.NoArgumentWrite, sem.NoOtherWrite
	}
	if o != nil && o.Global != nil {
		mayBeConstant := o.Global.Approximation.Kind == sem.NotShown
		if mayBeConstant || o.readOnly && !o.Global.Passed || o.Global.Ambient {
			return b, false
		}
	}
	chain, frames := l.basisOf(tag), l.near()
	first := len(l.frames) - len(frames)
	for t := chain; t != nil && t.depth >= first; t = t.parent {
		if t.live && t.Promise.Has(ofParam) {
			return t.breach(fault, ofParam), true
		}
	}
	for i := range frames {
		f, depth := &frames[i], first+i
		if f.promise&(ofArgument|ofOther|sem.NoCallerLocals) == 0 || o != nil && o.Global == nil && o.born >= f.serial {
			continue
		}
		if f.promise.Has(sem.NoCallerLocals) && o != nil && int(o.depth) == depth {
			return Breach{Fault: sem.UsesCallerLocal}, true
		}
		isArgument, unsure := derives(chain, depth, nil)
		needed := ofOther
		if unsure {
			needed |= ofArgument
		} else if isArgument {
			needed = ofArgument
		}
		if f.promise.Has(needed) {
			return Breach{Fault: fault}, true
		}
	}
	return b, false
}

// audit checks one access.
func (l *lane) audit(tag sem.Tag, o *Object, offset, size int64, write bool) {
	if l.AuditClasses {
		frames := l.near()
		for i := range frames {
			if class := frames[i].class; class != nil {
				l.auditRange(&frames[i], class, o, offset, size, write)
			}
		}
	}
	if int(o.depth) == len(l.frames) { // nobody has promised anything about a function's own locals
		return
	}
	if f := l.top(); int(f.pc) <= f.prologue() { // a copy of an argument is the caller's doing
		return
	}
	if b, forbidden := l.forbids(tag, o, write); forbidden {
		l.record(b)
	}
	chain := l.basisOf(tag)
	for _, t := range o.exclusive {
		if through, unsure := derives(chain, t.depth, t); !unsure {
			l.auditExclusive(t, count(through), offset, size, write)
		} else {
			l.loseTrack()
		}
	}
	const mostWritten = 64
	for t, n := chain, 0; t != nil && n < len(l.near()); t, n = t.parent, n+1 {
		if write && t.Promise&(sem.DeadOnReturn|sem.DeadOnUnwind) != 0 && len(t.written) < mostWritten {
			t.written = append(t.written, [2]int64{offset, size})
		}
		for at := offset; at < offset+size && len(t.pending) > 0; at++ {
			if t.pending[at] && !write {
				l.record(t.breach(sem.NotInitialized, 0))
			}
			delete(t.pending, at)
		}
	}
}

func (l *lane) auditExclusive(t *basis, way int, offset, size int64, write bool) {
	for start := offset &^ (pageSize - 1); start < offset+size; start += pageSize {
		u := t.uses[start]
		if u == nil {
			u = new(useMasks)
			t.uses[start] = u
		}
		span := spanOf(offset-start, offset+size-start)
		conflicts := u.written[1-way]
		if write {
			conflicts |= u.read[1-way]
			u.written[way] |= span
		} else {
			u.read[way] |= span
		}
		if span&conflicts != 0 {
			l.record(t.breach(sem.AliasedAccess, sem.NoAlias))
		}
	}
}

func (l *lane) auditFree(tag sem.Tag, o *Object) {
	if t := l.promising(tag, sem.NoWrite); t != nil {
		l.record(t.breach(sem.ForbiddenWrite, sem.NoWrite))
	}
	if t := l.promising(tag, sem.NoFree); t != nil {
		l.record(t.breach(sem.ForbiddenFree, sem.NoFree))
	}
	for _, f := range l.near() {
		if f.promise.Has(sem.NoFree) && (o.Global != nil || o.born < f.serial) {
			l.record(Breach{Fault: sem.ForbiddenFree})
		}
	}
}

// auditFresh checks that a call returns no object that its caller could already reach.
func (l *lane) auditFresh(f *frame, result sem.Cell) {
	if !result.IsDefined() || sem.ObjectOf(result.Bits) < sem.FirstVariable {
		return
	}
	if o := l.object(sem.ObjectOf(result.Bits)); o != nil && (o.IsNamed() || o.IsLocal() && o.born < f.serial) {
		l.breach(result.Taint, sem.AliasedResult)
	}
}

// promised returns the promises of the calls in progress together.
func (l *lane) promised() (all sem.Promise) {
	for _, f := range l.near() {
		all |= f.promise
	}
	return all
}

// promising returns the innermost parameter from which a pointer derives that makes one of some promises.
func (l *lane) promising(tag sem.Tag, p sem.Promise) *basis {
	t := l.basisOf(tag)
	for t != nil && (!t.live || t.Promise&p == 0) {
		t = t.parent
	}
	return t
}

// noteStored remembers where a pointer that must not be captured was written.
func (l *lane) noteStored(tag sem.Tag, o *Object, offset int64) {
	const most = 16
	if t := l.promising(tag, sem.NoCapture); t != nil && int(o.depth) <= t.depth && len(t.stored) < most {
		t.stored = append(t.stored, sem.AddressOf(o.ID)+uint64(offset))
	}
}

// leave ends the audit of a call that returns some values, or that unwinds.
func (l *lane) leave(f *frame, results []sem.Reg, unwinds bool) {
	for _, t := range f.bases {
		if l.auditing {
			l.auditLeaving(f, t, results, unwinds)
		}
		if o := l.objectOf(t); o != nil {
			o.exclusive = slices.DeleteFunc(o.exclusive, func(u *basis) bool { return u == t })
			if t.Promise.Has(sem.DeadOnReturn) || t.Promise.Has(sem.DeadOnUnwind) && unwinds {
				l.discard(o, t.written)
			}
		}
	}
	for _, t := range f.bases {
		*t = basis{parent: t.parent, depth: t.depth}
	}
}

// discard makes poison of what a call has written to an object, as far as the audit has seen it.
func (l *lane) discard(o *Object, written [][2]int64) {
	o.Discarded = true
	for _, span := range written {
		if o.Low <= span[0] && span[0]+span[1] <= o.High {
			l.fillBytes(o, span[0], span[1], sem.Cell{Taint: sem.Taint{Flags: sem.Poison}})
		}
	}
}

func (l *lane) auditLeaving(f *frame, t *basis, results []sem.Reg, unwinds bool) {
	holds := func(c sem.Cell) bool {
		yes, _ := derives(l.basisOf(c.Tag), t.depth, t)
		return yes && !c.IsPoison()
	}
	for _, address := range t.stored {
		o := l.object(sem.ObjectOf(address))
		if o != nil && !o.Freed && holds(l.Read(o, sem.OffsetOf(address), sem.Ptr)) {
			l.record(t.breach(sem.ForbiddenCapture, sem.NoCapture))
		}
	}
	if t.Promise.Has(sem.NotReturned) && slices.ContainsFunc(gather(f.regs, results), holds) {
		l.record(t.breach(sem.ForbiddenCapture, sem.NotReturned))
	}
	if len(t.pending) > 0 && !unwinds {
		l.record(t.breach(sem.NotInitialized, 0))
	}
}
