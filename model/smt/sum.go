package smt

import (
	"cmp"
	"math/big"
	"slices"
)

// Sums are kept in one form, since a SAT solver cannot reassociate six terms in
// any useful time: multiples of distinct terms in the order of their numbers,
// and then a constant.
//
//	(y + 3) - 2*(x - y)   becomes   ((x * -2) + (y * 3)) + 3

// longestSum is how many terms a sum may have and still be put in that form.
const longestSum = 16

// A multiple is a term times a factor. With None, it is the factor alone.
type multiple struct {
	term   Term
	factor *big.Int
}

// gather adds the parts of factor times t to a list. It stops once that is too long.
func (c *Context) gather(list []multiple, t Term, factor *big.Int) []multiple {
	switch n := c.nodes[t]; {
	case len(list) > 2*longestSum:
		return list
	case n.op == opConst:
		return append(list, multiple{None, new(big.Int).Mul(factor, c.number(t))})
	case n.op == opAdd:
		return c.gather(c.gather(list, n.b, factor), n.a, factor)
	case n.op == opMul && c.IsConst(n.b):
		return c.gather(list, n.a, new(big.Int).Mul(factor, c.number(n.b)))
	case n.op == opNot:
		negated := new(big.Int).Neg(factor)
		return c.gather(append(list, multiple{None, negated}), n.a, negated)
	}
	return append(list, multiple{t, factor})
}

func (c *Context) simplifySum(n node) Term {
	var list []multiple
	switch {
	case n.width == 1 && n.op == opAdd:
		return c.Xor(n.a, n.b)
	case n.width == 1:
		return c.And(n.a, n.b)
	case n.op == opAdd && c.isZero(n.b):
		return n.a
	case n.op == opAdd:
		list = c.gather(c.gather(nil, n.a, one), n.b, one)
	case c.IsConst(n.b):
		list = c.gather(nil, n.a, c.number(n.b))
	}
	if len(list) == 0 || len(list) > 2*longestSum {
		return None
	}
	c.Work += len(list)
	slices.SortFunc(list, func(x, y multiple) int { return cmp.Compare(uint32(x.term-1), uint32(y.term-1)) })
	sum := None
	for len(list) > 0 {
		term, factor := list[0].term, new(big.Int)
		for ; len(list) > 0 && list[0].term == term; list = list[1:] {
			factor.Add(factor, list[0].factor)
		}
		sum = c.extend(sum, term, c.Big(int(n.width), factor))
	}
	return cmp.Or(sum, c.Const(int(n.width), 0))
}

// extend adds a multiple to a sum, which may be None.
func (c *Context) extend(sum, term, factor Term) Term {
	width := c.nodes[factor].width
	switch {
	case c.isZero(factor):
		return sum
	case term == None:
		term = factor
	case c.number(factor).Cmp(one) != 0:
		term = c.keep(node{op: opMul, width: width, a: term, b: factor})
	}
	if sum == None {
		return term
	}
	return c.keep(node{op: opAdd, width: width, a: sum, b: term})
}

// Split returns t as a base plus a constant. The base of a constant is None.
func (c *Context) Split(t Term) (base, offset Term) {
	switch n := c.nodes[t]; {
	case n.op == opConst:
		return None, t
	case n.op == opAdd && c.IsConst(n.b):
		return n.a, n.b
	}
	return t, c.Const(c.Width(t), 0)
}
