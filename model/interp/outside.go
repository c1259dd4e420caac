package interp

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// What a function outside the module does is part of the input.
//
// Its second call, say, takes its result from the input @f.2, and its Behaviour
// from @f.2.does. If it writes the variable @g, that then holds @f.2.@g. It can
// reach what has a name, what it is handed, and what has escaped: whatever an
// earlier call could keep a pointer to.
//
// The world need not do all that it may. Where it is not certain what a compiler
// may assume, it does less, since a tamer world is a possible one too.

// A Behaviour is a set of things that one outside call does.
type Behaviour uint32

// The behaviours. With none, a call only returns a result.
const (
	WritesArguments Behaviour = 1 << iota
	WritesGlobals             // and all else that has escaped
	CallThrows
	CallExits
	ReadsMemory // the result of a call without effects depends on what it can read
	FreesArguments
)

var behaviourNames = [...]string{
	"writes-arguments", "writes-globals", "throws", "exits", "reads-memory", "frees-arguments",
}

const behaviourSuffix = ".does"

// SameAsArgument is a result of an outside call that stands for the first pointer argument that it may return.
var SameAsArgument = sem.AddressOf(sem.FirstVariable - 1)

// An Exchange is a call to the outside that is about to happen.
type Exchange struct {
	Site     *sem.OutsideCall
	Contract *sem.Contract
	Args     []sem.Cell
	Number   int // among the lane's events, from 0
	l        *lane

	learntResults uint64 // the cells that only the partner's declaration says are defined
}

// Run returns the run that makes the call.
func (x *Exchange) Run() *Run { return x.l.Run }

// Event returns the call as an event.
func (x *Exchange) Event() Event {
	return Event{
		Name: x.Site.Name, Types: x.Site.Types, Args: x.Args, Approx: x.Site.Approx, Removable: x.Site.Known,
		Outside: true,
	}
}

// A Reply is what the world does in one call.
type Reply struct {
	Region   string // the input that gives its result
	Does     Behaviour
	Touches  []Touch
	Clobbers bool        // it writes the variables that the run has not yet used
	Keeps    []bool      // by argument: it keeps the pointer for later calls
	Returns  int         // the argument for which SameAsArgument stands, or -1
	Hidden   sem.Promise // the promises about hidden memory that it breaks: it may also free some
}

// A Touch is the world's access to one object.
type Touch struct {
	Object   *Object
	Argument int // through which it goes, or -1
	Reads    bool
	Frees    bool
	// If Region is not empty, the world writes the bytes at From up to To. An offset plus Shift is that in the region.
	Region          string
	From, To, Shift int64
}

// outside runs an OpOutside.
func (l *lane) outside(f *frame, site *sem.OutsideCall) {
	x := &Exchange{Site: site, Contract: &site.Contract, Args: gather(f.regs, site.Args), Number: len(l.Events), l: l}
	if l.Partner != nil { // what a pass has learnt of a declaration was true before
		theirs, own := l.Partner.Declared(site.Name), l.Program.Declared(site.Name)
		x.Contract = x.Contract.With(theirs)
		if l.Partner.Defines(site.Name) {
			missing := sem.Approximation{Kind: sem.Unmodelled, Subject: site.Name + ", whose body only one version has"}
			l.Approx = max(l.Approx, l.Program.ApproxID(missing))
		}
		l.requireDefined(f.regs, site.Args, theirs.DefinedArguments&^own.DefinedArguments)
		x.learntResults = theirs.DefinedResults &^ own.DefinedResults
	}
	l.spend(slowCost + len(site.Args))
	l.LastOutside = site.Name
	var reply *Reply
	if isInert(x.Contract.Promise) {
		reply = x.planInert()
	} else {
		l.emit(x.Event())
		l.Exchanges++
		if l.Intercept != nil {
			reply = l.Intercept(x)
		}
		if reply == nil {
			reply = x.Plan()
		}
		l.worldState += uint64(count(!x.Contract.Promise.Has(sem.NoHiddenWrite)))
	}
	l.Steered = l.Steered || len(l.Breaches) == 0
	x.carryOut(f.regs, reply)
}

// requireDefined makes it undefined behaviour if one of the cells that a mask picks is undef or poison.
func (l *lane) requireDefined(regs []sem.Cell, cells []sem.Reg, mask uint64) {
	for i, r := range cells {
		if mask>>i&1 != 0 && !regs[r].IsDefined() {
			l.breach(regs[r].Taint, sem.UndefinedOperand)
		}
	}
}

// behaviour reads from the input what a call does.
func (l *lane) behaviour(region string) Behaviour {
	src := Source{region + behaviourSuffix, 0, sem.I32, BehaviourRole}
	l.draw(src, sem.Given)
	return Behaviour(l.Input.Get(src))
}

// Plan returns what the input has the world do, as far as the program's promises allow.
func (x *Exchange) Plan() *Reply {
	const distinctCalls = 64 // later ones repeat these, so that a loop does not use up the input
	l, site := x.l, x.Site
	if l.outsideCalls == nil {
		l.outsideCalls = map[string]int{}
	}
	r := &Reply{Region: fmt.Sprint(site.Name, ".", 1+l.outsideCalls[site.Name]%distinctCalls), Returns: -1}
	l.outsideCalls[site.Name]++
	promise := x.Contract.Promise | site.Assumed
	if site.Known { // a compiler may know more of it than its attributes say
		promise |= sem.NoReads | sem.NoWrites | sem.NoUnwind | sem.WillReturn
	}
	enclosing := l.promised()
	r.Hidden = (sem.NoHiddenRead | sem.NoHiddenWrite) &^ (promise | enclosing)
	if r.Hidden.Has(sem.NoHiddenWrite) {
		r.Hidden |= sem.NoFree &^ (promise | enclosing)
	}
	r.Does = allowed(l.behaviour(r.Region), promise|enclosing&sem.WillReturn)
	if r.Does&CallExits != 0 && enclosing.Has(sem.WillReturn) {
		l.record(Breach{Fault: sem.ForbiddenExit})
	}
	r.Keeps = make([]bool, len(x.Args))
	for i, s := range x.scalars() {
		if s.Kind == sem.Pointer && x.Args[i].IsDefined() && !x.Args[i].Tag.IsAstray() {
			x.planArgument(r, i, promise)
		}
	}
	for _, t := range r.Touches {
		if t.Reads {
			l.findEscapes(t.Object)
		}
	}
	x.planOthers(r, promise)
	return r
}

// scalars returns the type of each cell of the arguments.
func (x *Exchange) scalars() sem.Type {
	var cells sem.Type
	for _, s := range x.Site.Types {
		for i := range s.Limbs() {
			cells = append(cells, s.Limb(i))
		}
	}
	if x.Site.Indirect {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// allowed returns a behaviour without what some promises forbid, and with one way to end at most.
func allowed(does Behaviour, promise sem.Promise) Behaviour {
	if promise.Has(sem.NoUnwind) {
		does &^= CallThrows
	}
	if promise.Has(sem.WillReturn) || does&CallThrows != 0 {
		does &^= CallExits
	}
	if promise.Has(sem.NoReturn) && does&CallThrows == 0 {
		does |= CallExits
	}
	return does
}

// mayTouch reports whether the world may access an object through a pointer with some tag.
func (l *lane) mayTouch(tag sem.Tag, o *Object, write bool, promise sem.Promise) bool {
	isBarredLocal := promise.Has(sem.NoCallerLocals) && int(o.depth) == len(l.frames)
	if o.dead || o.Freed || o.released || write && (o.readOnly || o.invariant) || isBarredLocal {
		return false
	}
	if !l.auditing {
		return true
	}
	for _, t := range o.exclusive {
		if through, _ := derives(l.basisOf(tag), t.depth, t); !through {
			return false
		}
	}
	_, forbidden := l.forbids(tag, o, write)
	return !forbidden
}

func (x *Exchange) planArgument(r *Reply, i int, promise sem.Promise) {
	l, pointer, param := x.l, x.Args[i], x.Contract.Param(i)
	if l.isNull(pointer.Bits) {
		return
	}
	o := l.object(sem.ObjectOf(pointer.Bits))
	if o == nil || o.Global != nil && o.Global.Func != nil {
		return
	}
	if param.Copied {
		r.Touches = append(r.Touches, Touch{Object: o, Argument: i, Reads: true})
		return
	}
	const captures = sem.NoCapture | sem.NoCaptureToWrite
	if param.Promise&captures == 0 && l.promising(pointer.Tag, captures) == nil && !x.Site.Known {
		r.Keeps[i] = true
		l.escape(o)
	}
	if r.Returns < 0 && r.Keeps[i] && !param.Promise.Has(sem.NotReturned) {
		r.Returns = i
	}
	if x.Site.ArgumentsAlias && o.IsNamed() {
		return
	}
	t := Touch{Object: o, Argument: i, From: o.Low, To: o.High}
	t.Reads = !promise.Has(sem.NoArgumentRead) && !param.Promise.Has(sem.NoRead) && param.Initializes == nil &&
		l.mayTouch(pointer.Tag, o, false, promise)
	mayWrite := !promise.Has(sem.NoArgumentWrite) && !param.Promise.Has(sem.NoWrite) &&
		l.mayTouch(pointer.Tag, o, true, promise)
	region := fmt.Sprint(r.Region, ".arg", i)
	if mayWrite && r.Does&WritesArguments != 0 {
		t.Region = region
	}
	mayFree := mayWrite && r.Hidden.Has(sem.NoFree) && !param.Promise.Has(sem.NoFree) &&
		l.promising(pointer.Tag, sem.NoFree) == nil
	t.Frees = mayFree && r.Does&FreesArguments != 0 && sem.OffsetOf(pointer.Bits) == 0 && o.mayBeFreed()
	r.Touches = append(r.Touches, t)
	for _, span := range param.Initializes {
		if at := sem.OffsetOf(pointer.Bits); mayWrite {
			r.Touches = append(r.Touches, Touch{Object: o, Argument: i, Region: region, From: at + span[0],
				To: at + span[1]})
		}
	}
}

func (o *Object) mayBeFreed() bool {
	return !o.pinned && !o.IsLocal() && (o.Global == nil || o.Global.Passed)
}

// planOthers adds what the world does to the variables, and to all that has escaped.
func (x *Exchange) planOthers(r *Reply, promise sem.Promise) {
	l := x.l
	reads := !promise.Has(sem.NoOtherRead)
	writes := !promise.Has(sem.NoOtherWrite) && r.Does&WritesGlobals != 0
	if !reads && !writes {
		return
	}
	// A compiler drops the stores to what a call is going to initialize.
	ofArguments := r.Touches
	initialized := func(o *Object) bool {
		return slices.ContainsFunc(ofArguments, func(t Touch) bool {
			return t.Object == o && t.Argument >= 0 && x.Contract.Param(t.Argument).Initializes != nil
		})
	}
	touch := func(o *Object, name string) {
		l.spend(1 + o.extra)
		t := Touch{Object: o, Argument: -1, From: o.Low, To: o.High}
		t.Reads = reads && l.mayTouch(0, o, false, promise) && !initialized(o)
		if t.Reads {
			l.findEscapes(o)
		}
		if writes && l.mayTouch(0, o, true, promise) {
			t.Region = r.Region + "." + name
		}
		r.Touches = append(r.Touches, t)
	}
	for _, o := range l.Observed {
		touch(o, o.Name)
	}
	l.escapedIDs = slices.DeleteFunc(l.escapedIDs, func(id uint32) bool {
		return l.object(id) == nil || l.object(id).escaped == 0
	})
	for i := 0; i < len(l.escapedIDs); i++ { //nolint:intrange // the list grows
		o := l.object(l.escapedIDs[i])
		touch(o, fmt.Sprint("block", o.escaped))
	}
	_, forbidden := l.forbids(0, nil, true)
	r.Clobbers = writes && (!l.auditing || !forbidden)
}

func (l *lane) escape(o *Object) {
	if o != nil && o.escaped == 0 && !o.IsNamed() && !o.readOnly && !o.dead {
		l.escapeCount++
		o.escaped = l.escapeCount
		l.escapedIDs = append(l.escapedIDs, o.ID)
	}
}

// findEscapes lets the objects escape to which a readable one has come to point.
func (l *lane) findEscapes(o *Object) {
	for _, word := range o.Changed(escapes) {
		pointer, ok := o.UnnamedAt(4 * word)
		if ok && l.promising(pointer.Tag, sem.NoCapture|sem.NoCaptureToWrite) == nil {
			l.escape(l.object(sem.ObjectOf(pointer.Bits)))
		}
	}
}
