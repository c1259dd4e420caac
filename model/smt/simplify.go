package smt

import "math/big"

// simplify returns a simpler term for an operation whose operands are simple, or None.
func (c *Context) simplify(n node) Term {
	x, y := c.number(n.a), c.number(n.b)
	switch {
	case n.op == opApply:
		return None
	case n.op == opIte:
		return c.simplifyIte(n)
	case x != nil && (y != nil || n.b == None):
		return c.Big(int(n.width), c.fold(n, x, y))
	case (y != nil || n.b == None) && c.isChoice(n.a):
		return c.spread(n, func(n *node) *Term { return &n.a })
	case x != nil && c.isChoice(n.b):
		return c.spread(n, func(n *node) *Term { return &n.b })
	}
	switch n.op {
	case opNot:
		if inner := c.nodes[n.a]; inner.op == opNot {
			return inner.a
		}
	case opAnd:
		return c.simplifyAnd(n)
	case opXor:
		return c.simplifyXor(n)
	case opAdd, opMul:
		return c.simplifySum(n)
	case opUDiv, opURem, opShl, opLShr, opAShr:
		if y != nil {
			return c.simplifyByConstant(n, y)
		}
	case opConcat:
		return c.simplifyConcat(n)
	case opExtract:
		return c.simplifyExtract(n)
	case opEq:
		return c.simplifyEq(n)
	case opLess:
		return c.simplifyLess(n)
	}
	return None
}

// isChoice reports whether t picks one of two constants.
func (c *Context) isChoice(t Term) bool {
	n := c.nodes[t]
	return n.op == opIte && c.IsConst(n.b) && c.IsConst(n.c)
}

// spread applies an operation to both constants between which one of its operands picks.
func (c *Context) spread(n node, operand func(*node) *Term) Term {
	choice := c.nodes[*operand(&n)]
	*operand(&n) = choice.b
	yes := c.make(n)
	*operand(&n) = choice.c
	return c.Ite(choice.a, yes, c.make(n))
}

func (c *Context) isZero(t Term) bool { return c.IsConst(t) && c.number(t).Sign() == 0 }

func (c *Context) isOnes(t Term) bool { return c.IsConst(t) && t == c.Ones(c.Width(t)) }

func (c *Context) areOpposite(x, y Term) bool {
	m, n := c.nodes[x], c.nodes[y]
	return m.op == opNot && m.a == y || n.op == opNot && n.a == x
}

func (c *Context) simplifyAnd(n node) Term {
	switch {
	case n.a == n.b || c.isOnes(n.b):
		return n.a
	case c.isZero(n.b) || c.areOpposite(n.a, n.b):
		return c.Const(int(n.width), 0)
	}
	for _, pair := range [2][2]Term{{n.a, n.b}, {n.b, n.a}} {
		switch inner, other := c.nodes[pair[0]], pair[1]; {
		case inner.op != opAnd:
		case inner.a == other || inner.b == other:
			return pair[0]
		case c.IsConst(inner.b) && c.IsConst(other):
			return c.And(inner.a, c.And(inner.b, other))
		}
	}
	return None
}

func (c *Context) simplifyXor(n node) Term {
	left, right := c.nodes[n.a], c.nodes[n.b]
	switch {
	case n.a == n.b:
		return c.Const(int(n.width), 0)
	case c.isZero(n.b):
		return n.a
	case c.isOnes(n.b):
		return c.Not(n.a)
	case left.op == opNot && c.IsConst(n.b):
		return c.Xor(left.a, c.Not(n.b))
	case left.op == opNot:
		return c.Not(c.Xor(left.a, n.b))
	case right.op == opNot:
		return c.Not(c.Xor(n.a, right.a))
	case left.op == opXor && c.IsConst(left.b) && c.IsConst(n.b):
		return c.Xor(left.a, c.Xor(left.b, n.b))
	}
	return None
}

// simplifyByConstant turns a division by a power of two, and a shift, into moves of bits.
func (c *Context) simplifyByConstant(n node, y *big.Int) Term {
	width, by := int(n.width), int(distance(y, n.width))
	if n.op == opUDiv || n.op == opURem {
		by = y.BitLen() - 1
		if by != int(y.TrailingZeroBits()) {
			return None
		}
	}
	switch {
	case n.op == opShl:
		return c.Mul(n.a, c.Big(width, new(big.Int).Lsh(one, uint(by))))
	case n.op == opURem:
		return c.And(n.a, c.Big(width, new(big.Int).Sub(y, one)))
	case n.op == opAShr:
		by = min(by, width-1)
	case by == width:
		return c.Const(width, 0)
	}
	return c.Resize(c.Extract(n.a, by, width-by), width, n.op == opAShr)
}

func (c *Context) simplifyConcat(n node) Term {
	high, low := c.nodes[n.a], c.nodes[n.b]
	switch {
	case high.op == opExtract && low.op == opExtract && high.a == low.a && high.aux == low.aux+low.width:
		return c.Extract(low.a, int(low.aux), int(n.width))
	case high.op == opConst && low.op == opConcat && c.IsConst(low.a):
		return c.Concat(c.Concat(n.a, low.a), low.b)
	case high.op == opConst && low.width == 1:
		return c.Ite(n.b, c.Concat(n.a, True), c.Concat(n.a, False))
	case high.op == opIte && low.op == opIte && high.a == low.a:
		return c.Ite(high.a, c.Concat(high.b, low.b), c.Concat(high.c, low.c))
	}
	return None
}

func (c *Context) simplifyExtract(n node) Term {
	inner, from, width := c.nodes[n.a], int(n.aux), int(n.width)
	switch low := c.Width(inner.b); {
	case inner.op == opExtract:
		return c.Extract(inner.a, from+int(inner.aux), width)
	case inner.op == opConcat && from >= low:
		return c.Extract(inner.a, from-low, width)
	case inner.op == opConcat && from+width <= low:
		return c.Extract(inner.b, from, width)
	case inner.op == opConcat:
		return c.Concat(c.Extract(inner.a, 0, from+width-low), c.Extract(inner.b, from, low-from))
	case inner.op == opAdd && from == 0 && width < 8 && c.IsConst(inner.b): // as in a test of alignment
		return c.Add(c.Extract(inner.a, 0, width), c.Extract(inner.b, 0, width))
	}
	return None
}

func (c *Context) simplifyEq(n node) Term {
	left := c.nodes[n.a]
	switch {
	case n.a == n.b:
		return True
	case left.width == 1:
		return c.Not(c.Xor(n.a, n.b))
	case !c.IsConst(n.b):
		x, i := c.Split(n.a)
		y, j := c.Split(n.b)
		if x == y {
			return c.Eq(i, j)
		}
	case left.op == opNot:
		return c.Eq(left.a, c.Not(n.b))
	case left.op == opXor && c.IsConst(left.b):
		return c.Eq(left.a, c.Xor(left.b, n.b))
	case left.op == opAdd && c.IsConst(left.b):
		return c.Eq(left.a, c.Sub(n.b, left.b))
	case left.op == opConcat && c.IsConst(left.a):
		low := c.Width(left.b)
		return c.And(c.Eq(left.a, c.Extract(n.b, low, c.Width(left.a))), c.Eq(left.b, c.Extract(n.b, 0, low)))
	}
	return None
}

// simplifyLess leaves a constant only on the right.
func (c *Context) simplifyLess(n node) Term {
	width := c.Width(n.a)
	switch {
	case n.a == n.b || c.isZero(n.b) || c.isOnes(n.a):
		return False
	case c.IsConst(n.a):
		return c.Not(c.Less(n.b, c.Add(n.a, c.Const(width, 1)), false))
	case n.b == c.Const(width, 1):
		return c.IsZero(n.a)
	}
	return None
}

func (c *Context) simplifyIte(n node) Term {
	cond, yes, no := c.nodes[n.a], c.nodes[n.b], c.nodes[n.c]
	switch {
	case n.a == True || n.b == n.c:
		return n.b
	case n.a == False:
		return n.c
	case cond.op == opNot:
		return c.Ite(cond.a, n.c, n.b)
	case yes.op == opIte && yes.a == n.a:
		return c.Ite(n.a, yes.b, n.c)
	case no.op == opIte && no.a == n.a:
		return c.Ite(n.a, n.b, no.c)
	case n.width == 1 && (yes.op == opConst || no.op == opConst):
		return c.Or(c.And(n.a, n.b), c.And(c.Not(n.a), n.c))
	}
	return None
}
