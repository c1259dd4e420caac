package interp

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// An outside call is inert if a compiler may drop, repeat or move it. It is then
// no event. Its result comes from an input that is named after a hash of what it
// can see, so equal calls get equal results in both versions, in whatever order.

func isInert(p sem.Promise) bool {
	const ends = sem.WillReturn | sem.NoUnwind
	return p.Has(sem.NoWrites) || p.Has(sem.NoOtherWrite|sem.NoHiddenWrite|ends)
}

func (x *Exchange) planInert() *Reply {
	l, site, promise := x.l, x.Site, x.Contract.Promise
	ends := promise&^sem.WillReturn | site.Assumed&sem.NoUnwind | x.declared()&sem.WillReturn
	if site.Known {
		ends |= sem.NoUnwind | sem.WillReturn
	} else if promise.Has(sem.NoReads) {
		ends |= sem.NoUnwind
	}
	r := &Reply{Returns: -1, Does: allowed(l.behaviour(site.Name), ends)}
	if r.Does&CallExits != 0 && !promise.Has(sem.NoReturn) && x.mustEnd() {
		l.tolerate("a call without effects never returns")
	}
	hash := x.hashArguments()
	if !promise.Has(sem.Speculatable) && !site.Known {
		if l.InertCalls == nil {
			l.InertCalls = map[uint64]Event{}
		}
		l.hold(cellSize * len(x.Args))
		l.InertCalls[hash] = Event{Name: site.Name, Types: site.Types, Args: x.Args}
	}
	if !promise.Has(sem.NoHiddenRead) {
		hash = sem.Mix(hash, l.worldState)
	}
	if r.Does&ReadsMemory != 0 {
		hash = sem.Mix(hash, x.hashMemory())
	}
	r.Region = fmt.Sprintf("%s#%04x", site.Name, hash&0xFFFFFF)
	for i, s := range x.scalars() {
		if s.Kind == sem.Pointer && !promise.Has(sem.NoArgumentWrite) && !site.Known {
			x.planInertWrite(r, i)
		}
	}
	return r
}

// declared returns what either version promises of each call of the function.
func (x *Exchange) declared() sem.Promise {
	promise := x.l.Program.Declared(x.Site.Name).Promise
	if x.l.Partner != nil {
		promise |= x.l.Partner.Declared(x.Site.Name).Promise
	}
	return promise
}

// mustEnd reports whether the call, or one that is in progress, may have promised not to run for ever.
func (x *Exchange) mustEnd() bool {
	return x.Site.MustEnd || x.Contract.Promise.Has(sem.WillReturn) ||
		slices.ContainsFunc(x.l.frames, func(f frame) bool { return f.fn.MustProgress() || f.promise.Has(sem.WillReturn) })
}

// planInertWrite has a call write what it promised to initialize, or else one
// byte: in the other version, the same argument may point into a larger object.
func (x *Exchange) planInertWrite(r *Reply, i int) {
	l, pointer, param := x.l, x.Args[i], x.Contract.Param(i)
	spans := param.Initializes
	if spans == nil && r.Does&WritesArguments != 0 {
		spans = [][2]int64{{0, 1}}
	}
	if spans == nil || param.Promise.Has(sem.NoWrite) || param.Copied {
		return
	}
	if x.Site.Assumed&sem.NoOtherWrite != 0 {
		l.tolerate("a call writes memory about which it has made promises that are not modelled")
	}
	for _, span := range spans {
		o, at := l.reach(&pointer, span[0], span[1]-span[0])
		l.willWrite(&pointer, o, at, span[1]-span[0])
		region := fmt.Sprint(r.Region, ".arg", i)
		r.Touches = append(r.Touches, Touch{Object: o, Region: region, From: at, To: at + span[1] - span[0],
			Shift: span[0] - at})
	}
}

// hashed returns what stands for a value in a hash. An undefined one could be
// anything in the other version, so a run that passes it proves nothing.
func (l *lane) hashed(c sem.Cell) uint64 {
	if !c.IsDefined() {
		l.guess("an outside function gives one result or another")
		return ^uint64(c.Flags)
	}
	if IsUnnamed(c) {
		return unnamedPlace.Bits
	}
	l.Approx = max(l.Approx, c.Approx)
	return c.Bits
}

func (x *Exchange) hashArguments() uint64 {
	hash := sem.HashText(x.Site.Name)
	for i, arg := range x.Args {
		param := x.Contract.Param(i)
		if !param.Copied && !param.Promise.Has(sem.NoCapture|sem.NotReturned) { // else its address does not count
			hash = sem.Mix(hash, x.l.hashed(arg))
		}
	}
	return hash
}

// hashMemory stands for some of the memory that a call can read: the first byte
// behind each pointer, and how those objects and the variables differ from what the input gave them.
func (x *Exchange) hashMemory() (hash uint64) {
	l, promise := x.l, x.Contract.Promise
	if x.Site.Assumed&sem.NoOtherRead != 0 {
		l.tolerate("a call reads memory about which it has made promises that are not modelled")
	}
	for i, s := range x.scalars() {
		param := x.Contract.Param(i)
		isUnread := promise.Has(sem.NoArgumentRead) || param.Promise.Has(sem.NoRead) || param.Initializes != nil
		if s.Kind != sem.Pointer || isUnread {
			continue
		}
		if c := l.load(&x.Args[i], 0, sem.I8); c.Approx == 0 {
			hash = sem.Mix(hash, l.hashed(c))
		}
		o := l.object(sem.ObjectOf(x.Args[i].Bits))
		if o.IsNamed() && !param.Copied && l.mayTouch(x.Args[i].Tag, o, false, promise) {
			hash += l.hashWritten(o)
		}
	}
	if promise.Has(sem.NoOtherRead) {
		return hash
	}
	for _, o := range l.Observed {
		if !o.Global.Passed && l.mayTouch(0, o, false, promise) {
			hash += l.hashWritten(o)
		}
	}
	return hash
}

// hashWritten stands for how the first byte of each word of a variable differs from what the input gave it.
func (l *lane) hashWritten(o *Object) (hash uint64) {
	unwritten := &Object{header: o.header}
	for _, word := range o.Words(true) {
		l.spend(slowCost)
		place := sem.Mix(uint64(o.ID), uint64(word))
		now := l.Read(o, 4*word, sem.I8)
		if now.Approx != 0 {
			l.Approx = max(l.Approx, now.ThroughAddress().Approx)
			now = sem.Cell{}
		}
		hash += sem.Mix(place, l.hashed(now)) - sem.Mix(place, l.Read(unwritten, 4*word, sem.I8).Bits)
	}
	return hash
}
