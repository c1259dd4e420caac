package smt

import (
	"math/big"
	"math/bits"
	"slices"
)

// A blaster turns terms into a circuit, with a wire for each bit, the lowest first.
type blaster struct {
	circuit
	c     *Context
	wires map[Term][]wire
	calls map[int32][]Term // the uses of each uninterpreted function
	root  wire             // what must hold
}

func (b *blaster) or(x, y wire) wire { return b.and(x.Not(), y.Not()).Not() }

func (b *blaster) xor(x, y wire) wire { return b.and(b.or(x, y), b.and(x, y).Not()) }

func (b *blaster) pick(cond, yes, no wire) wire {
	if yes == no {
		return yes
	}
	return b.or(b.and(cond, yes), b.and(cond.Not(), no))
}

func each(width int, bit func(i int) wire) []wire {
	out := make([]wire, width)
	for i := range out {
		out[i] = bit(i)
	}
	return out
}

// estimate returns about how many gates an operation needs.
func (b *blaster) estimate(n node) int {
	const adder = 7
	width := int(n.width)
	switch n.op {
	case opMul:
		if factor := b.c.number(n.b); factor != nil {
			return adder * width * len(digitsOf(factor, width))
		}
		return adder * width * width / 2
	case opUDiv, opURem:
		return adder * width * width
	case opShl, opLShr, opAShr:
		return 3 * width * bits.Len(uint(width))
	case opApply:
		return 4 * len(b.calls[n.aux]) * (width + b.c.Width(n.a) + b.c.Width(n.b))
	}
	return width
}

func (b *blaster) blast(t Term) []wire {
	n := b.c.nodes[t]
	x, y, width := b.wires[n.a], b.wires[n.b], int(n.width)
	switch n.op {
	case opConst:
		return each(width, func(i int) wire { return b.constant(b.c.number(t).Bit(i) != 0) })
	case opVar:
		return each(width, func(int) wire { return b.input() })
	case opApply:
		return b.apply(t)
	case opNot:
		return invert(x)
	case opAnd:
		return each(width, func(i int) wire { return b.and(x[i], y[i]) })
	case opXor:
		return each(width, func(i int) wire { return b.xor(x[i], y[i]) })
	case opAdd:
		return b.add(x, y, false)[:width]
	case opMul:
		if factor := b.c.number(n.b); factor != nil {
			return b.scale(x, factor)
		}
		return b.multiply(x, y)
	case opUDiv:
		quotient, _ := b.divide(x, y)
		return quotient
	case opURem:
		_, remainder := b.divide(x, y)
		return remainder
	case opShl:
		return b.shift(x, y, -1, b.constant(false))
	case opLShr:
		return b.shift(x, y, 1, b.constant(false))
	case opAShr:
		return b.shift(x, y, 1, x[width-1])
	case opConcat:
		return slices.Concat(y, x)
	case opExtract:
		return x[n.aux:][:width]
	case opEq:
		return []wire{b.equal(x, y)}
	case opLess:
		return []wire{b.less(x, y)}
	}
	return each(width, func(i int) wire { return b.pick(x[0], y[i], b.wires[n.c][i]) })
}

// apply gives a use of a function new inputs, which equal those of each earlier use with equal arguments.
func (b *blaster) apply(t Term) []wire {
	n := b.c.nodes[t]
	out := each(int(n.width), func(int) wire { return b.input() })
	for _, other := range b.calls[n.aux] {
		m := b.c.nodes[other]
		alike := b.and(b.equal(b.wires[n.a], b.wires[m.a]), b.equal(b.wires[n.b], b.wires[m.b]))
		b.root = b.and(b.root, b.or(alike.Not(), b.equal(out, b.wires[other])))
	}
	b.calls[n.aux] = append(b.calls[n.aux], t)
	return out
}

func invert(x []wire) []wire { return each(len(x), func(i int) wire { return x[i].Not() }) }

func (b *blaster) zeros(width int) []wire {
	return slices.Repeat([]wire{b.constant(false)}, width)
}

func (b *blaster) equal(x, y []wire) wire {
	all := b.constant(true)
	for i := range x {
		all = b.and(all, b.xor(x[i], y[i]).Not())
	}
	return all
}

func (b *blaster) less(x, y []wire) wire {
	less := b.constant(false)
	for i := range x {
		less = b.or(b.and(x[i].Not(), y[i]), b.and(less, b.or(x[i].Not(), y[i])))
	}
	return less
}

// add returns the sum or the difference, and above it the carry.
func (b *blaster) add(x, y []wire, subtract bool) []wire {
	if subtract {
		y = invert(y)
	}
	sum, carry := make([]wire, 0, len(x)+1), b.constant(subtract)
	for i := range x {
		half := b.xor(x[i], y[i])
		sum = append(sum, b.xor(half, carry))
		carry = b.or(b.and(x[i], y[i]), b.and(half, carry))
	}
	return append(sum, carry)
}

// A digit is plus or minus a power of two.
type digit struct {
	place    int
	negative bool
}

// digitsOf writes a factor with as few digits as can be: a run of ones takes two.
func digitsOf(factor *big.Int, width int) (digits []digit) {
	var carry uint
	for i := range width {
		here := factor.Bit(i) + carry
		carry = here / 2
		if here == 1 {
			carry = factor.Bit(i + 1)
			digits = append(digits, digit{i, carry == 1})
		}
	}
	return digits
}

func (b *blaster) scale(x []wire, factor *big.Int) []wire {
	sum := b.zeros(len(x))
	for _, d := range digitsOf(factor, len(x)) {
		copy(sum[d.place:], b.add(sum[d.place:], x[:len(x)-d.place], d.negative))
	}
	return sum
}

func (b *blaster) multiply(x, y []wire) []wire {
	sum := b.zeros(len(x))
	for place := range y {
		row := each(len(x)-place, func(i int) wire { return b.and(x[i], y[place]) })
		copy(sum[place:], b.add(sum[place:], row, false))
	}
	return sum
}

// divide does long division. The remainder has one bit more while it is compared.
func (b *blaster) divide(x, y []wire) (quotient, remainder []wire) {
	width := len(x)
	divisor := slices.Concat(y, b.zeros(1))
	quotient, remainder = make([]wire, width), b.zeros(width)
	for place := width - 1; place >= 0; place-- {
		rest := slices.Concat(x[place:place+1], remainder)
		difference := b.add(rest, divisor, true)
		quotient[place] = difference[width+1]
		remainder = each(width, func(i int) wire { return b.pick(quotient[place], difference[i], rest[i]) })
	}
	return quotient, remainder
}

// shift moves bits down if the direction is 1, and up if it is -1.
func (b *blaster) shift(x, by []wire, direction int, fill wire) []wire {
	width, tooFar := len(x), b.constant(false)
	for stage, set := range by {
		if stage >= bits.Len(uint(width)) {
			tooFar = b.or(tooFar, set)
			continue
		}
		x = each(width, func(i int) wire {
			if from := i + direction<<stage; 0 <= from && from < width {
				return b.pick(set, x[from], x[i])
			}
			return b.pick(set, fill, x[i])
		})
	}
	return each(width, func(i int) wire { return b.pick(tooFar, fill, x[i]) })
}
