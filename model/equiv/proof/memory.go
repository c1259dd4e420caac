package proof

import (
	"math/bits"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// Both programs have the same unknown memory at a cut and after an event. From
// there each keeps a list of its stores, and a load looks back through that list.
// At the next event or cut, the lists must have the same effect.
//
// Nothing is known of which objects exist. So the later program may touch only
// bytes that the earlier has touched in the same way, through the same pointer.

// A span is some bytes that an operation accesses or requires.
type span struct {
	base, origin smt.Term
	from, size   int64 // from is added to base
	op           sem.Op
	class        *sem.AccessClass
	need         sem.Need
}

type store struct {
	span
	value value
	kind  sort
	after smt.Term // names the memory that it leaves
	idle  bool     // it writes what is there already
}

// lookBack is how many stores a load looks through, and how many may be reordered.
const lookBack = 64

func log2(align int64) int { return bits.TrailingZeros64(uint64(max(align, 1))) }

// aligned returns an unknown address that is a multiple of 2 to some power.
func (a *algebra) aligned(s symbol, log int) smt.Term {
	if log == 0 {
		return a.variable(s, 64)
	}
	return a.Concat(a.variable(s, 64-log), a.Const(log, 0))
}

func (a *algebra) addressOf(g *sem.Global) smt.Term {
	return a.aligned(symbol{kind: addressSymbol, n: [2]int64{int64(g.ID)}}, log2(g.Align))
}

// allocate returns a new local of constant size. Its name makes the earlier
// function's nth of a kind in an epoch the same object as the later's.
func (s *simulation) allocate(side int, o *operation) value {
	const largestAlignment = 16
	kind := symbol{kind: localSymbol, of: s.get(side, o.A).identity}
	kind.n = [2]int64{int64(s.epoch), int64(o.Aux)<<8 | int64(o.Flags)}
	name := symbol{kind: localSymbol, and: s.variable(kind, 1)}
	name.n[0] = s.count(side, identity{bits: name.and})
	v := s.leaf(name, sort{width: 64, pointer: true})
	if o.Aux <= largestAlignment {
		v.bits = s.aligned(name, int(o.Aux))
	}
	s.locals[v.origin] = true
	return v
}

// initialValue returns what a load of a constant variable gives, or no value.
func (s *simulation) initialValue(bytes span, kind sort) value {
	id, _ := s.Value(bytes.origin) // 0 is no variable
	g := s.programs[earlier].ByID[uint32(id)]
	if g == nil || !g.ReadOnly || g.IsInput() || g.Approx != 0 || g.FoldsAddresses || bytes.base != s.addressOf(g) {
		return value{}
	}
	s.Work += len(g.Initial) / 16
	overlaps := func(i sem.Initializer) bool {
		return i.Offset < bytes.from+bytes.size && bytes.from < i.Offset+int64(i.Scalar.Bytes())
	}
	at := slices.IndexFunc(g.Initial, overlaps)
	switch {
	case bytes.from < 0 || bytes.from > g.Size-bytes.size || slices.ContainsFunc(g.Initial[at+1:], overlaps):
		return value{}
	case at < 0 && len(g.Initial) == 0 && g.Fill == sem.Zeroed:
		return defined(s.Const(kind.width, 0))
	case at < 0:
		return value{}
	}
	initial := g.Initial[at]
	v, shift := s.valueOf(earlier, initial.Cell, initial.Scalar.Bits), 8*int(bytes.from-initial.Offset)
	switch {
	case shift == 0 && anyOf(initial.Scalar) == kind:
		return v
	case shift >= 0 && shift+kind.width <= initial.Scalar.Bits && kind.width%8 == 0 &&
		v == defined(v.bits) && !kind.pointer:
		return defined(s.Extract(v.bits, shift, kind.width))
	}
	return value{}
}

// isUsable returns what must hold of an address at which there is an object.
func (s *simulation) isUsable(side int, address value) smt.Term {
	if side == earlier && s.nullIsNoObject {
		return s.And(s.isDefined(address), s.Not(s.IsZero(address.bits)))
	}
	return s.isDefined(address)
}

func (s *simulation) spanAt(address value, offset, size int64, op sem.Op) span {
	base, constant := s.Split(address.bits)
	from, _ := s.Value(constant) // an address has 64 bits
	return span{base: base, origin: s.originOf(address), from: int64(from) + offset, size: size, op: op}
}

func (x span) covers(y span) bool {
	inside := y.size <= x.size && uint64(y.from-x.from) <= uint64(x.size-y.size)
	return x.base == y.base && x.origin == y.origin && inside
}

func (s *simulation) areApart(x, y span) bool {
	if x.base == y.base {
		return uint64(y.from-x.from) >= uint64(x.size) && uint64(x.from-y.from) >= uint64(y.size)
	}
	switch none := s.Const(originWidth, 0); {
	case x.origin == y.origin || x.origin == none || y.origin == none:
		return false
	case s.locals[x.origin]: // which is newer than any variable or argument
		return s.locals[y.origin] || !s.IsLocal(y.origin)
	case s.locals[y.origin]:
		return !s.IsLocal(x.origin)
	}
	return s.IsConst(x.origin) && s.IsConst(y.origin)
}

// canonical returns the earlier program's way to write a span of the later, if it has one.
func (s *simulation) canonical(y span) span {
	const tries = 4
	sameBase := func(x span) bool { return x.base == y.base && x.origin == y.origin }
	if y.base == smt.None || slices.ContainsFunc(s.touched, sameBase) {
		return y
	}
	start := func(x span) smt.Term { return s.Add(x.base, s.Const(64, uint64(x.from))) }
	for _, x := range s.touched[:min(len(s.touched), tries)] {
		isAlike := x.base != smt.None && x.size == y.size
		if isAlike && s.holds(s.And(s.Eq(x.origin, y.origin), s.Eq(start(x), start(y)))) {
			y.base, y.origin = x.base, x.origin
			y.from = x.from
			break
		}
	}
	return y
}

// touch notes the earlier program's span, or reports whether the later may have one.
func (s *simulation) touch(side int, y span) bool {
	if side == earlier {
		s.touched = append(s.touched, y)
		return true
	}
	s.Work += len(s.touched) / 16
	return slices.ContainsFunc(s.touched, func(x span) bool {
		switch {
		case !x.covers(y):
			return false
		case y.op == sem.OpReaches:
			return x.op == sem.OpReaches && y.need&^x.need == 0
		case y.op == sem.OpLoad && x.op == sem.OpReaches:
			return y.class == nil && !s.restrictsReads
		}
		return x.op == y.op && (y.class == nil || s.classes.match(x.class, y.class))
	})
}

func (s *simulation) reaches(side int, o *operation) bool {
	address, size := s.get(side, o.A), s.get(side, o.B)
	if n, ok := s.Value(size.bits); ok && size == defined(size.bits) && 0 < n && n < 1<<32 {
		bytes := s.spanAt(address, 0, int64(n), o.Op)
		bytes.need = sem.Need(o.Flags)
		return s.require(side, s.isUsable(side, address)) && s.touch(side, bytes)
	}
	sized := s.variable(symbol{kind: existsSymbol, of: size.identity}, 1)
	exists := symbol{kind: existsSymbol, n: [2]int64{int64(s.epoch), int64(o.Flags)}, of: address.identity, and: sized}
	return s.require(side, s.variable(exists, 1))
}

// access runs a load or a store.
func (s *simulation) access(side int, o *operation) bool {
	address := s.get(side, o.A)
	bytes := s.spanAt(address, int64(o.Aux), int64(o.Scalar().Bytes()), o.Op)
	bytes.class = s.bodies[side].Classes[o.C]
	if side == later && !s.careful {
		bytes = s.canonical(bytes)
	}
	s.assumes |= OneThread
	valid := s.And(s.isUsable(side, address), s.isAligned(address.bits, int(o.Flags)))
	if !s.touch(side, bytes) || !s.require(side, valid) {
		return false
	}
	p, kind := &s.sides[side], anyOf(o.Scalar())
	p.work = append(p.work, work{o.Op, bytes.base})
	if o.Op == sem.OpLoad {
		v := s.initialValue(bytes, kind)
		if v.bits == smt.None {
			v = s.load(p.stores, bytes, kind)
		}
		s.set(side, o.Dst, v)
		return true
	}
	v := s.get(side, o.B)
	name := symbol{kind: memorySymbol, of: v.identity, and: s.place(s.memoryAfter(p.stores), bytes, kind)}
	p.stores = append(p.stores, store{bytes, v, kind, s.variable(name, 1), v == s.load(p.stores, bytes, kind)})
	return true
}

func (s *simulation) memoryAfter(stores []store) smt.Term {
	if len(stores) > 0 {
		return stores[len(stores)-1].after
	}
	return s.variable(symbol{kind: memorySymbol, n: [2]int64{int64(s.epoch)}}, 1)
}

func placeSymbol(memory smt.Term, bytes span, kind sort) symbol {
	place := symbol{kind: loadSymbol, n: [2]int64{bytes.from}, and: memory}
	place.of = identity{bits: bytes.base, origin: bytes.origin}
	if kind.pointer {
		place.n[1] = 1
	}
	return place
}

// place returns a variable that names a scalar in some memory.
func (s *simulation) place(memory smt.Term, bytes span, kind sort) smt.Term {
	return s.variable(placeSymbol(memory, bytes, kind), kind.width)
}

func (s *simulation) load(stores []store, bytes span, kind sort) value {
	for range min(len(stores), lookBack) {
		last := &stores[len(stores)-1]
		if last.covers(bytes) && last.kind == kind {
			return last.value
		}
		if !s.areApart(last.span, bytes) {
			break
		}
		stores = stores[:len(stores)-1]
	}
	return s.leaf(placeSymbol(s.memoryAfter(stores), bytes, kind), kind)
}

// storesAgree reports whether the later program's stores leave memory as good as the earlier's do.
// If the function returns, its locals do not count.
func (s *simulation) storesAgree(returns bool) bool {
	without := func(stores []store, idle bool) []store {
		isMoot := func(x store) bool { return returns && s.locals[x.origin] || idle && x.idle }
		return slices.DeleteFunc(slices.Clone(stores), isMoot)
	}
	xs, ys := s.sides[earlier].stores, without(s.sides[later].stores, false)
	hasIdle := slices.ContainsFunc(xs, func(x store) bool { return x.idle })
	return s.haveOneEffect(without(xs, false), ys) || hasIdle && s.haveOneEffect(without(xs, true), ys)
}

func (s *simulation) haveOneEffect(xs, ys []store) bool {
	samePlace := func(x, y store) bool { return x.covers(y.span) && x.kind == y.kind }
	if max(len(xs), len(ys)) <= lookBack {
		xs, ys = lasting(xs), lasting(ys)
	}
	if len(xs) != len(ys) {
		return false
	}
	for _, y := range ys {
		i := slices.IndexFunc(xs, func(x store) bool { return !s.areApart(x.span, y.span) })
		if i < 0 || !samePlace(xs[i], y) || !s.holds(s.refines(xs[i].value, y.value)) {
			return false
		}
		s.Work += i
		if i == 0 {
			xs = xs[1:]
		} else {
			xs = slices.Concat(xs[:i], xs[i+1:])
		}
	}
	return true
}

// lasting returns the stores that no later one overwrites.
func lasting(stores []store) (kept []store) {
	for i, x := range stores {
		if !slices.ContainsFunc(stores[i+1:], func(y store) bool { return y.covers(x.span) }) {
			kept = append(kept, x)
		}
	}
	return kept
}

// forgetMemory starts a new epoch.
func (s *simulation) forgetMemory() {
	s.epoch++
	s.touched = nil
	for side := range s.sides {
		s.sides[side].stores = nil
	}
}
