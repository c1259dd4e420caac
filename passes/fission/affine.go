package fission

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// An affine is start + stride×k + the terms, in iteration k, counted from 0.
type affine struct {
	start, stride int64
	terms         []term // sorted
}

// A term is a multiple of a value that is not looked into.
type term struct {
	value  ir.Operand
	times  int64
	varies bool // from one iteration to the next
}

// Arithmetic is followed only within these limits. It is taken not to wrap
// round, which narrow types and large factors would make too likely.
const (
	minBits   = 32
	maxFactor = 1 << 16
	maxStart  = 1 << 30
	maxTerms  = 8
	maxDepth  = 32 // of an expression
)

func (a affine) constant() bool { return a.stride == 0 && len(a.terms) == 0 }

func abs(n int64) int64 { return max(n, -n) }

func (a affine) modest() bool {
	return abs(a.start) <= maxStart && abs(a.stride) <= maxFactor && len(a.terms) <= maxTerms &&
		!slices.ContainsFunc(a.terms, func(t term) bool { return abs(t.times) > maxFactor })
}

// plus returns a + n×b.
func (a affine) plus(n int64, b affine) affine {
	sum := affine{a.start + n*b.start, a.stride + n*b.stride, slices.Clone(a.terms)}
	for _, t := range b.terms {
		at, found := slices.BinarySearchFunc(sum.terms, t, func(x, y term) int {
			return cmp.Or(cmp.Compare(x.value.Kind, y.value.Kind), cmp.Compare(x.value.N, y.value.N))
		})
		if !found {
			sum.terms = slices.Insert(sum.terms, at, term{t.value, 0, t.varies})
		}
		sum.terms[at].times += n * t.times
	}
	sum.terms = slices.DeleteFunc(sum.terms, func(t term) bool { return t.times == 0 })
	return sum
}

// An evolution writes the integers of one loop as affines.
type evolution struct {
	*splitter
	loop  *loop
	known map[ir.Operand]affine
}

func (v *evolution) of(o ir.Operand, depth int) affine {
	a, ok := v.known[o]
	if ok {
		return a
	}
	if a, ok = v.expand(o, depth); !ok || !a.modest() {
		a = affine{terms: []term{{o, 1, v.defines(v.loop, o)}}}
	}
	v.known[o] = a
	return a
}

func (v *evolution) wide(o ir.Operand) bool {
	t := v.Describe(v.TypeOf(o))
	return t.Class == ir.IntType && minBits <= t.Bits && t.Bits <= 64
}

// intOp returns what in computes, which may be nil.
func (s *splitter) intOp(in *ir.Instr) sem.IntOp {
	if in == nil || in.Kind != ir.Plain || len(in.Results) != 1 {
		return sem.IntOp{}
	}
	return s.integers.IntOp(s.Module(), s.Func(), in)
}

func (v *evolution) expand(o ir.Operand, depth int) (affine, bool) {
	if n, ok := v.Int(o); ok {
		return affine{start: n}, -maxStart <= n && n <= maxStart
	}
	def := v.Def(o)
	if def == nil || depth == maxDepth || !v.wide(o) {
		return affine{}, false
	}
	if def.Kind == ir.Phi && v.Home(def.ID) == v.loop.header {
		return v.counter(def, depth)
	}
	op := v.intOp(def).Op
	if op == sem.NoOp || !v.wide(def.Args[0]) {
		return affine{}, false
	}
	x, y := v.of(def.Args[0], depth+1), v.of(def.Args[len(def.Args)-1], depth+1)
	switch {
	case op == sem.Add:
		return x.plus(1, y), true
	case op == sem.Sub:
		return x.plus(-1, y), true
	case op == sem.Neg:
		return affine{}.plus(-1, x), true
	case op == sem.Mul && x.constant():
		return affine{}.plus(x.start, y), true
	case op == sem.Mul && y.constant():
		return affine{}.plus(y.start, x), true
	case op == sem.Shl && y.constant() && 0 <= y.start && y.start <= 16:
		return affine{}.plus(1<<y.start, x), true
	case op == sem.OpZeroExtend:
		return x, x.start >= 0 || len(x.terms) > 0
	}
	return x, op == sem.OpSignExtend
}

// counter expands a phi of the header to which each iteration adds one constant.
func (v *evolution) counter(phi *ir.Instr, depth int) (affine, bool) {
	var first, next []ir.Operand
	for i, from := range phi.Targets {
		if v.loop.has(from) {
			next = append(next, phi.Args[i])
		} else {
			first = append(first, phi.Args[i])
		}
	}
	self := phi.Results[0].Operand()
	first, next = slices.Compact(first), slices.Compact(next)
	if len(next) != 1 {
		return affine{}, false
	}
	a := affine{terms: []term{{self, 1, false}}} // whatever it starts as
	if len(first) == 1 {
		a = v.of(first[0], depth+1)
	}
	stride, ok := v.increment(next[0], self)
	return a.plus(stride, affine{stride: 1}), ok
}

// increment returns the constant that o adds to base.
func (v *evolution) increment(o, base ir.Operand) (sum int64, ok bool) {
	for range maxDepth {
		if o == base {
			return sum, true
		}
		def := v.Def(o)
		op := v.intOp(def).Op
		if op != sem.Add && op != sem.Sub {
			break
		}
		n, known := v.Int(def.Args[1])
		o = def.Args[0]
		if !known && op == sem.Add {
			n, known = v.Int(def.Args[0])
			o = def.Args[1]
		}
		if !known || n < -maxFactor || n > maxFactor {
			break
		}
		if op == sem.Sub {
			n = -n
		}
		sum += n
	}
	return 0, false
}

// lastIteration returns an iteration by which the loop's exit is sure to be
// taken. It evaluates the test itself near where the two sides cross.
func (v *evolution) lastIteration() (int64, bool) {
	l := v.loop
	for _, b := range l.blocks[:l.order[l.exiting]] {
		if slices.ContainsFunc(v.Block(b).Targets(),
			func(to ir.BlockID) bool { return to == l.header || l.order[to] > l.order[l.exiting] }) {
			return 0, false // an iteration can skip the test
		}
	}
	branch := v.Block(l.exiting).Term()
	test := v.Def(branch.Args[0])
	op := v.intOp(test)
	if op.Op != sem.OpCompare || !v.wide(test.Args[0]) {
		return 0, false
	}
	x, y := v.of(test.Args[0], 0), v.of(test.Args[1], 0)
	if len(x.terms)+len(y.terms) > 0 || x.stride == y.stride {
		return 0, false
	}
	cross := (y.start - x.start) / (x.stride - y.stride)
	for _, k := range []int64{0, cross, cross + 1} {
		holds, _ := op.Fold(uint64(x.start+k*x.stride), uint64(y.start+k*y.stride),
			v.Describe(v.TypeOf(test.Args[0])).Bits)
		if k >= 0 && !l.has(branch.Targets[1-holds]) {
			return k, true
		}
	}
	return 0, false
}
