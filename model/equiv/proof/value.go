package proof

import (
	"cmp"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
)

// Because of undef, a register holds a set of values, and each use of it picks
// one anew. A value's terms describe the case in which all uses of a leaf (an
// argument, a loaded value, undef itself) pick alike. The earlier program is free
// to do that. The later may do more, but only where one leaf that really varies
// reaches a value along two ways:
//
//	y = x + 1      is what its terms say, even if x is undef
//	z = x + x      is mixed: its terms say that it is even, and it need not be
//
// So a later value is as good as an earlier one if its terms are, and it is not
// mixed; or else if both were computed in the very same way.

// A value is what a cell holds.
type value struct {
	identity
	varies smt.Term // it is a set of several values
	mixed  smt.Term // and its terms do not describe them all
	leaves uint64   // a hash set of the leaves that may vary
}

// An identity tells sets apart: two values with the same one are the same set.
type identity struct {
	bits, poison smt.Term
	origin       smt.Term // of a pointer, which object it may reach; otherwise None
	shape        smt.Term // if it may be mixed, a variable for how it was computed; it holds if the value varies
}

const originWidth = 32

func defined(bits smt.Term) value {
	return value{identity: identity{bits: bits, poison: smt.False}, varies: smt.False, mixed: smt.False}
}

// A symbol names a variable. Equal symbols give the same one, in both programs.
type symbol struct {
	kind  symbolKind
	width int32
	n     [2]int64
	of    identity
	and   smt.Term
}

type symbolKind uint8

// The kinds of symbol. From firstLocal on, they mean something only between two cuts.
const (
	parameterSymbol symbolKind = iota
	undefSymbol
	addressSymbol
	laneSymbol
	poisonSymbol
	originSymbol
	variesSymbol
	shapeSymbol
	classSymbol
	resultSymbol
	memorySymbol
	loadSymbol
	choiceSymbol
	existsSymbol
	localSymbol

	firstLocal = classSymbol
)

// An algebra makes values.
type algebra struct {
	*smt.Context
	symbols map[symbol]smt.Term
	locals  map[smt.Term]bool // the origins of the locals that are made on a path
	assumes Assumptions
	// picksOnce says that the operation at hand is a part of one instruction, such as
	// a minimum, whose operands have no leaf in common. That picks from each only once.
	picksOnce bool
}

func newAlgebra() *algebra {
	return &algebra{Context: smt.New(), symbols: map[symbol]smt.Term{}, locals: map[smt.Term]bool{}}
}

func (a *algebra) variable(s symbol, width int) smt.Term {
	a.Work++
	s.width = int32(width)
	t, ok := a.symbols[s]
	if !ok {
		t = a.Var(width, s.kind >= firstLocal || a.hasLocal(s.of) || a.IsLocal(s.and))
		a.symbols[s] = t
	}
	return t
}

func (a *algebra) hasLocal(id identity) bool {
	return a.IsLocal(id.bits) || a.IsLocal(id.poison) || a.IsLocal(id.origin) || a.IsLocal(id.shape)
}

// A sort says what an unknown value may be.
type sort struct {
	width                   int
	poison, varies, pointer bool
}

func anyOf(s sem.Scalar) sort { return sort{min(s.Bits, 64), true, true, s.Kind == sem.Pointer} }

// leaf returns an unknown value.
func (a *algebra) leaf(s symbol, kind sort) value {
	v := defined(a.variable(s, kind.width))
	if kind.poison {
		v.poison = a.variable(symbol{kind: poisonSymbol, and: v.bits}, 1)
	}
	if kind.pointer {
		v.origin = a.variable(symbol{kind: originSymbol, and: v.bits}, originWidth)
	}
	if kind.varies {
		v.varies = a.termsVary(v.identity)
		v.leaves = 1 << (sem.Mix(uint64(v.bits), 1) % 64)
	}
	return v
}

func (a *algebra) undef(width int) value {
	v := a.leaf(symbol{kind: undefSymbol}, sort{width: width, varies: true})
	v.varies = smt.True
	return v
}

func (a *algebra) poison(width int) value {
	v := defined(a.Const(width, 0))
	v.poison = smt.True
	return v
}

// termsVary returns whether a value's terms depend on what its leaves pick.
func (a *algebra) termsVary(id identity) smt.Term {
	if a.IsConst(id.bits) && a.IsConst(id.poison) && id.origin == smt.None {
		return smt.False
	}
	bits, _ := a.Positive(id.bits)
	return a.variable(symbol{kind: variesSymbol, of: identity{bits: bits, poison: id.poison, origin: id.origin}}, 1)
}

// derive returns the value with some terms that an operation, which how numbers, makes of its operands.
func (a *algebra) derive(how [2]int64, id identity, operands ...value) value {
	v := value{identity: id, varies: smt.False, mixed: smt.False}
	for _, x := range operands {
		v.mixed = a.Or(v.mixed, x.mixed)
		if v.leaves&x.leaves != 0 && !a.picksOnce {
			v.mixed = a.Or(v.mixed, a.And(v.varies, x.varies))
		}
		v.varies = a.Or(v.varies, x.varies)
		v.leaves |= x.leaves
	}
	if v.varies != smt.False {
		v.varies = a.And(v.varies, a.termsVary(id))
	}
	if v.mixed != smt.False {
		for _, x := range operands {
			v.shape = a.variable(symbol{kind: shapeSymbol, n: how, of: x.identity, and: v.shape}, 1)
		}
		v.mixed = a.And(v.mixed, v.shape)
		v.varies = a.Or(v.varies, v.mixed)
	}
	if v.varies == smt.False {
		v.leaves = 0
	}
	return v
}

func (a *algebra) negated(v value) value {
	v.bits = a.Not(v.bits)
	return v
}

// isDefined returns whether v is one value, and no poison.
func (a *algebra) isDefined(v value) smt.Term { return a.Not(a.Or(v.poison, v.varies)) }

func (a *algebra) originOf(v value) smt.Term { return cmp.Or(v.origin, a.Const(originWidth, 0)) }

// refines returns a condition under which a later program may have y where an earlier has x.
func (a *algebra) refines(x, y value) smt.Term {
	if x.identity == y.identity {
		return smt.True
	}
	if a.Width(x.bits) != a.Width(y.bits) {
		return smt.False
	}
	sameOrigin := a.Eq(a.originOf(x), a.originOf(y))
	good := a.Not(y.poison)
	if x != a.undef(a.Width(x.bits)) {
		good = a.And(a.And(good, a.Not(y.mixed)), a.And(a.Eq(x.bits, y.bits), sameOrigin))
	}
	good = a.Or(x.poison, good)
	if y.origin != smt.None { // not even poison may become a pointer that was promised not to escape
		good = a.And(good, sameOrigin)
	}
	return good
}

// reduced returns v in the simplest form that some facts allow.
func reduced(facts *smt.Facts, v value) value {
	v.bits = facts.Reduce(v.bits)
	v.poison = facts.Reduce(v.poison)
	v.origin = facts.Reduce(v.origin)
	v.varies = facts.Reduce(v.varies)
	v.mixed = facts.Reduce(v.mixed)
	if v.varies == smt.False {
		v.mixed, v.leaves = smt.False, 0
	}
	if v.mixed == smt.False {
		v.shape = smt.None
	}
	return v
}
