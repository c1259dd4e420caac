// Package smt holds terms over bit vectors, their simplifier, and the SAT solver
// behind them. It knows no program.
//
// Terms are hash-consed and simplified as they are made, so that most equal
// terms are the same Term. A Boolean has one bit. The operations mean what they
// do in SMT-LIB, in which a Context can write all that it has claimed, for
// another solver to check.
package smt

import (
	"fmt"
	"math/big"
)

// A Term is an expression of one Context.
type Term int32

// The terms that every Context has.
const (
	None Term = iota // no term
	False
	True
)

// An op is as wide as the other fields of a node, so that a map hashes one as a whole.
type op int32

const (
	opConst op = iota // aux indexes Context.numbers
	opVar             // aux tells it from the others
	opApply           // the function Context.names[aux] of a and b
	opNot
	opAnd
	opXor
	opAdd
	opMul
	opUDiv
	opURem
	opShl
	opLShr
	opAShr
	opConcat  // a above b
	opExtract // from bit aux of a
	opEq
	opLess // unsigned
	opIte  // b if a holds, or else c
)

type node struct {
	op      op
	width   int32
	a, b, c Term
	aux     int32
}

type numberKey struct {
	width int
	small uint64
	large string
}

// A Context makes terms. It is not safe for concurrent use.
type Context struct {
	// Work counts the operations on terms so far, by which a caller can bound its effort.
	Work int

	nodes   []node
	local   []bool
	inverse []Term        // by term, its Not if that has been made
	made    map[node]Term // what each operation was simplified to
	numbers []*big.Int
	consts  map[numberKey]Term
	names   []string
	nameIDs map[string]int32
	claims  *[]Claim
}

// New returns an empty Context.
func New() *Context {
	c := &Context{
		nodes: []node{{op: opVar}}, local: []bool{false}, inverse: []Term{None},
		made: map[node]Term{}, consts: map[numberKey]Term{}, nameIDs: map[string]int32{},
	}
	c.Const(1, 0)
	c.Const(1, 1)
	return c
}

func (c *Context) add(n node) Term {
	c.nodes = append(c.nodes, n)
	c.inverse = append(c.inverse, None)
	c.local = append(c.local, c.local[n.a] || c.local[n.b] || c.local[n.c])
	return Term(len(c.nodes) - 1)
}

// make returns the simplest known term for an operation.
func (c *Context) make(n node) Term {
	c.Work++
	if t, ok := c.made[n]; ok {
		return t
	}
	t := c.simplify(n)
	if t == None {
		return c.keep(n)
	}
	c.made[n] = t
	if c.claims != nil && c.nodes[t] != n {
		c.claim(nil, c.add(n), t)
	}
	return t
}

// keep returns the term for an operation that is in its simplest form.
func (c *Context) keep(n node) Term {
	t, ok := c.made[n]
	if !ok {
		t = c.add(n)
		c.made[n] = t
	}
	return t
}

// Width returns how many bits t has.
func (c *Context) Width(t Term) int { return int(c.nodes[t].width) }

// Var returns a new variable. A local one marks each term that has it.
func (c *Context) Var(width int, local bool) Term {
	t := c.add(node{op: opVar, width: int32(width), aux: int32(len(c.nodes))})
	c.local[t] = local
	return t
}

// IsLocal reports whether t has a local variable.
func (c *Context) IsLocal(t Term) bool { return c.local[t] }

// Variables returns the variables of t.
func (c *Context) Variables(t Term) (vars []Term) {
	for _, u := range c.below(t) {
		if c.nodes[u].op == opVar {
			vars = append(vars, u)
		}
	}
	return vars
}

// below returns some terms and all their parts, each after its operands.
func (c *Context) below(roots ...Term) (order []Term) {
	seen := map[Term]bool{None: true}
	var visit func(Term)
	visit = func(t Term) {
		if seen[t] {
			return
		}
		seen[t] = true
		n := c.nodes[t]
		visit(n.a)
		visit(n.b)
		visit(n.c)
		order = append(order, t)
	}
	for _, t := range roots {
		visit(t)
	}
	c.Work += len(order)
	return order
}

// Const returns a constant, cut to a width.
func (c *Context) Const(width int, bits uint64) Term {
	if width < 64 {
		bits &= 1<<width - 1
	}
	if t, ok := c.consts[numberKey{width: width, small: bits}]; ok {
		return t
	}
	return c.Big(width, new(big.Int).SetUint64(bits))
}

// Big returns a constant of any size or sign, cut to a width.
func (c *Context) Big(width int, n *big.Int) Term {
	n = cut(n, width)
	key := numberKey{width: width, small: n.Uint64()}
	if !n.IsUint64() {
		key.large = string(n.Bytes())
	}
	t, ok := c.consts[key]
	if !ok {
		t = c.add(node{op: opConst, width: int32(width), aux: int32(len(c.numbers))})
		c.numbers = append(c.numbers, n)
		c.consts[key] = t
	}
	return t
}

var one, minusOne = big.NewInt(1), big.NewInt(-1)

func cut(n *big.Int, width int) *big.Int {
	if n.Sign() >= 0 && n.BitLen() <= width {
		return n
	}
	mask := new(big.Int).Lsh(one, uint(width))
	return mask.And(n, mask.Sub(mask, one))
}

// Ones returns the constant that has every bit set.
func (c *Context) Ones(width int) Term {
	if width <= 64 {
		return c.Const(width, ^uint64(0))
	}
	return c.Big(width, minusOne)
}

// number returns the value of a constant, which must not be changed, or nil for another term.
func (c *Context) number(t Term) *big.Int {
	if n := &c.nodes[t]; n.op == opConst {
		return c.numbers[n.aux]
	}
	return nil
}

// Value returns the value of t, if it is a constant below 2 to the 64.
func (c *Context) Value(t Term) (bits uint64, ok bool) {
	if n := c.number(t); n != nil && n.IsUint64() {
		return n.Uint64(), true
	}
	return 0, false
}

// IsConst reports whether t is a constant.
func (c *Context) IsConst(t Term) bool { return c.nodes[t].op == opConst }

// Positive returns t without a Not around it, and whether it had one. False counts as positive.
func (c *Context) Positive(t Term) (positive Term, negated bool) {
	switch n := &c.nodes[t]; {
	case t == True:
		return False, true
	case n.op == opNot:
		return n.a, true
	}
	return t, false
}

// Apply returns an uninterpreted function of one or more arguments: all that is
// known of it is that equal arguments give equal results.
func (c *Context) Apply(name string, width int, args ...Term) Term {
	first, rest := args[0], None
	for _, arg := range args[1:] {
		name += fmt.Sprint(" ", c.Width(arg))
		if rest == None {
			rest = arg
		} else {
			rest = c.Concat(rest, arg)
		}
	}
	name += fmt.Sprint(" ", c.Width(first), " ", width)
	id, ok := c.nameIDs[name]
	if !ok {
		id = int32(len(c.names))
		c.names = append(c.names, name)
		c.nameIDs[name] = id
	}
	return c.make(node{op: opApply, width: int32(width), a: first, b: rest, aux: id})
}
