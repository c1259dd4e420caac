package smt

import "math/big"

func (c *Context) binary(o op, x, y Term) Term {
	width := c.nodes[x].width
	if width != c.nodes[y].width {
		panic("smt: operands differ in width")
	}
	if o == opEq || o == opLess {
		width = 1
	}
	return c.make(node{op: o, width: width, a: x, b: y})
}

// commuting is binary for an operation whose operands may be swapped. A constant goes last.
func (c *Context) commuting(o op, x, y Term) Term {
	if c.IsConst(x) || !c.IsConst(y) && y < x {
		x, y = y, x
	}
	return c.binary(o, x, y)
}

// Not inverts each bit.
func (c *Context) Not(x Term) Term {
	if x == False || x == True {
		return False + True - x
	}
	if c.inverse[x] == None {
		inverse := c.make(node{op: opNot, width: c.nodes[x].width, a: x})
		c.inverse[x] = inverse
	}
	return c.inverse[x]
}

// And returns the bits that both have.
func (c *Context) And(x, y Term) Term {
	switch {
	case x == False || y == True:
		return x
	case y == False || x == True:
		return y
	}
	return c.commuting(opAnd, x, y)
}

// Or returns the bits that either has.
func (c *Context) Or(x, y Term) Term {
	switch {
	case x == True || y == False:
		return x
	case y == True || x == False:
		return y
	}
	return c.Not(c.And(c.Not(x), c.Not(y)))
}

// Xor returns the bits in which x and y differ.
func (c *Context) Xor(x, y Term) Term { return c.commuting(opXor, x, y) }

// Add returns the sum, which wraps.
func (c *Context) Add(x, y Term) Term { return c.commuting(opAdd, x, y) }

// Neg returns minus x.
func (c *Context) Neg(x Term) Term { return c.Mul(x, c.Ones(c.Width(x))) }

// Sub returns the difference, which wraps.
func (c *Context) Sub(x, y Term) Term { return c.Add(x, c.Neg(y)) }

// Mul returns the product, which wraps.
func (c *Context) Mul(x, y Term) Term { return c.commuting(opMul, x, y) }

// UDiv returns the unsigned quotient, which has every bit set if y is zero.
func (c *Context) UDiv(x, y Term) Term { return c.binary(opUDiv, x, y) }

// URem returns the unsigned remainder, which is x if y is zero.
func (c *Context) URem(x, y Term) Term { return c.binary(opURem, x, y) }

// Sign returns the highest bit.
func (c *Context) Sign(x Term) Term { return c.Extract(x, c.Width(x)-1, 1) }

func (c *Context) negateIf(cond, x Term) Term { return c.Ite(cond, c.Neg(x), x) }

func (c *Context) magnitude(x Term) Term { return c.negateIf(c.Sign(x), x) }

// SDiv returns the signed quotient, rounded towards zero.
func (c *Context) SDiv(x, y Term) Term {
	return c.negateIf(c.Xor(c.Sign(x), c.Sign(y)), c.UDiv(c.magnitude(x), c.magnitude(y)))
}

// SRem returns the remainder of SDiv.
func (c *Context) SRem(x, y Term) Term {
	return c.negateIf(c.Sign(x), c.URem(c.magnitude(x), c.magnitude(y)))
}

// Shl shifts left. As with the other shifts, a long one moves every bit out.
func (c *Context) Shl(x, y Term) Term { return c.binary(opShl, x, y) }

// LShr shifts right, and fills with zeros.
func (c *Context) LShr(x, y Term) Term { return c.binary(opLShr, x, y) }

// AShr shifts right, and fills with the sign.
func (c *Context) AShr(x, y Term) Term { return c.binary(opAShr, x, y) }

// Concat returns the bits of high above those of low.
func (c *Context) Concat(high, low Term) Term {
	return c.make(node{op: opConcat, width: c.nodes[high].width + c.nodes[low].width, a: high, b: low})
}

// Extract returns width bits of x, of which the lowest is bit from.
func (c *Context) Extract(x Term, from, width int) Term {
	if width == c.Width(x) {
		return x
	}
	return c.make(node{op: opExtract, width: int32(width), a: x, aux: int32(from)})
}

// Resize cuts x to a width, or extends it with zeros or with its sign.
func (c *Context) Resize(x Term, width int, signed bool) Term {
	more := width - c.Width(x)
	switch {
	case more <= 0:
		return c.Extract(x, 0, width)
	case signed:
		return c.Concat(c.Ite(c.Sign(x), c.Ones(more), c.Const(more, 0)), x)
	}
	return c.Concat(c.Const(more, 0), x)
}

// Eq reports whether x and y are equal.
func (c *Context) Eq(x, y Term) Term { return c.commuting(opEq, x, y) }

// IsZero reports whether x has no bit set.
func (c *Context) IsZero(x Term) Term { return c.Eq(x, c.Const(c.Width(x), 0)) }

// Less reports whether x is less than y.
func (c *Context) Less(x, y Term, signed bool) Term {
	if signed {
		sign := c.Big(c.Width(x), new(big.Int).Lsh(one, uint(c.Width(x)-1)))
		x, y = c.Xor(x, sign), c.Xor(y, sign)
	}
	return c.binary(opLess, x, y)
}

// Ite returns yes if cond holds, or else no.
func (c *Context) Ite(cond, yes, no Term) Term {
	if c.Width(cond) != 1 || c.Width(yes) != c.Width(no) {
		panic("smt: operands differ in width")
	}
	return c.make(node{op: opIte, width: c.nodes[yes].width, a: cond, b: yes, c: no})
}

// remake returns the operation of n on other operands.
func (c *Context) remake(n node) Term {
	switch n.op {
	case opAnd, opXor, opAdd, opMul, opEq:
		return c.commuting(n.op, n.a, n.b)
	}
	return c.make(n)
}

// fold computes an operation on constants. The caller cuts the result to the width.
func (c *Context) fold(n node, x, y *big.Int) *big.Int {
	z := new(big.Int)
	switch n.op {
	case opNot:
		return z.Not(x)
	case opAnd:
		return z.And(x, y)
	case opXor:
		return z.Xor(x, y)
	case opAdd:
		return z.Add(x, y)
	case opMul:
		return z.Mul(x, y)
	case opUDiv:
		if y.Sign() == 0 {
			return minusOne
		}
		return z.Quo(x, y)
	case opURem:
		if y.Sign() == 0 {
			return x
		}
		return z.Rem(x, y)
	case opShl:
		return z.Lsh(x, distance(y, n.width))
	case opLShr:
		return z.Rsh(x, distance(y, n.width))
	case opAShr:
		z.SetBit(z, int(n.width), x.Bit(int(n.width)-1))
		return z.Rsh(z.Sub(x, z), distance(y, n.width))
	case opConcat:
		return z.Or(z.Lsh(x, uint(c.Width(n.b))), y)
	case opExtract:
		return z.Rsh(x, uint(n.aux))
	}
	if order := x.Cmp(y); n.op == opEq && order == 0 || n.op == opLess && order < 0 {
		return one
	}
	return z
}

// distance returns how far a shift moves bits, which is at most the width.
func distance(y *big.Int, width int32) uint {
	if !y.IsUint64() {
		return uint(width)
	}
	return uint(min(y.Uint64(), uint64(width)))
}
