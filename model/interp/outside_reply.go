package interp

import "github.com/cfgstep/cfgstep/model/sem"

// This file holds a reply to the promises of the call, and carries it out.

// Check notes the promises of this run that a reply breaks, which was planned for another.
func (x *Exchange) Check(r *Reply) {
	l, promise := x.l, x.Contract.Promise
	if r.Does&CallExits != 0 && (promise | l.promised()).Has(sem.WillReturn) {
		l.record(Breach{Fault: sem.ForbiddenExit})
	}
	if broken := r.Hidden & (promise | l.promised()); broken.Has(sem.NoHiddenWrite) {
		l.record(Breach{Fault: sem.ForbiddenWrite})
	} else if broken.Has(sem.NoFree) {
		l.record(Breach{Fault: sem.ForbiddenFree})
	} else if broken != 0 {
		l.record(Breach{Fault: sem.ForbiddenRead})
	}
	for i, keeps := range r.Keeps {
		if t := l.promising(x.Args[i].Tag, sem.NoCapture); keeps && t != nil {
			l.record(t.breach(sem.ForbiddenCapture, sem.NoCapture))
		} else if keeps && x.Contract.Param(i).Promise.Has(sem.NoCapture) {
			l.record(Breach{Fault: sem.ForbiddenCapture})
		}
	}
	for _, t := range r.Touches {
		if t.Reads {
			x.checkTouch(t, false)
		}
		if t.Region != "" {
			x.checkTouch(t, true)
		}
	}
}

func (x *Exchange) checkTouch(t Touch, write bool) {
	l, promise := x.l, x.Contract.Promise
	fault, ofParam := sem.ForbiddenRead, sem.NoRead
	ofArgument, ofOther := sem.NoArgumentRead, sem.NoOtherRead
	if write {
		fault, ofParam = sem.ForbiddenWrite, sem.NoWrite
		ofArgument, ofOther = sem.NoArgumentWrite, sem.NoOtherWrite
	}
	var tag sem.Tag
	forbidden := promise.Has(ofOther)
	if t.Argument >= 0 {
		param := x.Contract.Param(t.Argument)
		if param.Copied {
			return
		}
		tag, forbidden = x.Args[t.Argument].Tag, promise.Has(ofArgument) || param.Promise.Has(ofParam)
	}
	switch b, byCaller := l.forbids(tag, t.Object, write); {
	case forbidden && (write || !t.Object.readOnly):
		l.record(Breach{Fault: fault})
	case byCaller && l.auditing:
		l.record(b)
	case write && t.Object.readOnly:
		l.record(Breach{Fault: sem.ForbiddenWrite})
	case promise.Has(sem.NoCallerLocals) && int(t.Object.depth) == len(l.frames):
		l.record(Breach{Fault: sem.UsesCallerLocal})
	}
}

// carryOut does what a reply says.
func (x *Exchange) carryOut(regs []sem.Cell, r *Reply) {
	l := x.l
	for _, t := range r.Touches {
		if t.Region != "" && !t.Object.readOnly {
			t.Object.overwrite(layer{t.From, t.To, t.Region, t.Shift})
			t.Object.Wrote = true
			x.showWrite(t, r)
		}
		if o := t.Object; t.Frees && o.mayBeFreed() {
			o.released, o.Discarded = true, true
			o.watched, o.Wrote = true, true
		}
	}
	for i, arg := range x.Args {
		for t := l.basisOf(arg.Tag); t != nil && t != anyBasis && x.Contract.Param(i).Initializes != nil; t = t.parent {
			t.pending = nil
		}
	}
	if r.Clobbers {
		l.clobbered = r.Region
	}
	switch {
	case r.Does&CallThrows != 0:
		if x.Contract.Promise.Has(sem.NoUnwind) {
			l.fail(sem.Taint{}, sem.ForbiddenUnwind, "")
		}
		l.host.ThrowForeign(l.readInput(Source{r.Region + ".type", 0, sem.I32, ResultRole}).Bits)
		l.unwind()
	case r.Does&CallExits != 0:
		l.Ending = Exits
		l.halt(false)
	case x.Contract.Promise.Has(sem.NoReturn):
		l.fail(sem.Taint{}, sem.ReturnsAfterAll, "")
	default:
		x.giveResults(regs, r)
		l.requireDefined(regs, x.Site.Results, x.learntResults)
	}
}

// showWrite makes a result of what a call that throws has left in a variable. The other
// version may have passed a temporary, and the copy from that never comes.
func (x *Exchange) showWrite(t Touch, r *Reply) {
	if o := t.Object; r.Does&CallThrows != 0 && t.Argument >= 0 && o.IsNamed() {
		at := sem.OffsetOf(x.Args[t.Argument].Bits)
		if max(t.From, o.Low) <= at && at < min(t.To, o.High) && (t.From > o.Low || t.To < o.High) {
			o.write(at, sem.I8, x.l.Read(o, at, sem.I8))
		}
	}
}

// resultSize returns the size of the block that a call returns.
func (x *Exchange) resultSize(regs []sem.Cell) int64 {
	if x.Site.SizeFactors == nil {
		return unsized
	}
	size := int64(1)
	for _, factor := range x.Site.SizeFactors {
		size = min(size*x.l.count(regs[factor]), unsized)
	}
	if size == unsized {
		x.l.stop(Exhausted, "it asks for a block of 2 GiB or more")
	}
	return size
}

func (x *Exchange) giveResults(regs []sem.Cell, r *Reply) {
	l, results := x.l, x.Site.Results
	var offset int64
	for _, s := range x.Site.Result {
		for i := range s.Limbs() {
			c := l.readInput(Source{r.Region, offset + 8*int64(i), s.Limb(i), ResultRole})
			switch {
			case s.Kind != sem.Pointer || c.Bits == 0 || !c.IsDefined():
			case x.Contract.Promise.Has(sem.FreshResult) || x.Site.SizeFactors != nil:
				var o *Object
				o, c = l.allocate(outsideSeries, x.resultSize(regs), fullyAligned)
				o.layers = []layer{{0, o.High, r.Region + ".block", 0}}
			case c.Bits == SameAsArgument && r.Returns >= 0:
				c = x.Args[r.Returns]
			}
			c.Approx = max(c.Approx, x.Site.Approx)
			regs[results[0]], results = c, results[1:]
		}
		offset += 4 * int64(s.Words())
	}
}
