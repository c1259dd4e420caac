package interp

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file finds the promises of loads and stores that a run breaks for certain,
// where audit_class.go finds those that it may break.
//
// A compiler may leave such a promise on a load that it speculates. So a clash is
// no fault in itself. It makes the value of an access unreliable, and a second run,
// in which that value is poison, shows whether anything depends on it.
//
// Alias analysis speaks of two accesses in one iteration of one call, so only those
// are compared. Locals are left out, since a compiler may put two in one place.

// A Clash is a broken promise of some accesses.
type Clash struct {
	Why      string // as a clause; empty if there is none
	Accesses []int  // by their numbers among those that promise something
}

// A promisedAccess is a load or a store that has a class.
type promisedAccess struct {
	class  *sem.AccessClass
	object uint32
	offset int64
	scalar sem.Scalar
	number int
	write  bool
}

func (a *promisedAccess) overlaps(b *promisedAccess) bool {
	return a.object == b.object &&
		a.offset < b.offset+int64(b.scalar.Bytes()) && b.offset < a.offset+int64(a.scalar.Bytes())
}

// watchClashes looks at a load that has given a value, or a store that is about to write one.
func (l *lane) watchClashes(f *frame, in *sem.Instr, o *Object, offset int64, value *sem.Cell) {
	const mostRemembered = 32
	class, write := f.fn.Classes[in.C], in.Op == sem.OpStore
	if class.Unknown != "" || o.IsLocal() {
		return
	}
	l.promisedAccesses++
	a := promisedAccess{class, o.ID, offset, in.Scalar(), l.promisedAccesses, write}
	if slices.Contains(l.Unreliable, a.number) {
		value.Flags |= sem.Poison
	}
	if write && o.holds(offset, a.scalar, *value) { // as a speculated store does
		return
	}
	for i := range f.promised {
		old := &f.promised[i]
		if !old.overlaps(&a) || !old.write && !write || !class.Excludes(old.class) {
			continue
		}
		unreliable := a.number
		if !old.write {
			unreliable = old.number
		}
		l.clash.add(unreliable, "two accesses overlap whose types or scopes promise that they do not"+l.place())
	}
	if len(f.promised) < mostRemembered {
		f.promised = append(f.promised, a)
	}
	if class.Invariant && !write && o.IsNamed() && !o.readOnly && len(l.invariantLoads) < mostRemembered {
		l.invariantLoads = append(l.invariantLoads, a)
	}
}

func (c *Clash) add(access int, why string) {
	const most = 16
	if c.Why == "" {
		c.Why = why
	}
	if len(c.Accesses) < most {
		c.Accesses = append(c.Accesses, access)
	}
}

// Clash returns the promises of loads and stores that a run with FindsClashes has broken.
func (run *Run) Clash() Clash {
	clash := Clash{run.clash.Why, slices.Clone(run.clash.Accesses)}
	for _, a := range run.invariantLoads {
		o := run.Object(a.object)
		if o == nil || o.layers != nil {
			continue
		}
		first := run.Read(&Object{header: o.header}, a.offset, a.scalar)
		if last := run.Read(o, a.offset, a.scalar); last.IsDefined() && last.Bits != first.Bits {
			clash.add(a.number, "it changes "+o.Name+", which a load promises to be invariant")
		}
	}
	return clash
}

// holds reports whether a scalar is known to be there already.
func (o *Object) holds(offset int64, s sem.Scalar, c sem.Cell) bool {
	p, at := o.page(offset)
	all := sem.Mask(int(s.Bytes()))
	return at+s.Bytes() <= pageSize && p.present>>at&all == all && p.get(at, s.Bytes()).Bits == c.Bits
}
