package smt

import (
	"fmt"
	"slices"
	"strings"
)

// A Claim says that two terms are equal wherever some Booleans hold.
//
// A Context makes one for each operation that it simplifies, with that operation
// as it was asked for, and one for each answer that rests on facts or on the
// solver. If all are true, then so is each answer about the terms as they were
// written, before any simplification.
type Claim struct {
	c     *Context
	given []Term
	x, y  Term
}

// Record makes c add all its claims from now on to a list.
func (c *Context) Record(claims *[]Claim) { c.claims = claims }

func (c *Context) claim(given []Term, x, y Term) {
	*c.claims = append(*c.claims, Claim{c, slices.Clone(given), x, y})
}

// String returns commands of SMT-LIB, to which a solver answers unsat if the claim is true.
func (claim Claim) String() string {
	c := claim.c
	var text strings.Builder
	declared := map[int32]bool{}
	for _, t := range c.below(append([]Term{claim.x, claim.y}, claim.given...)...) {
		n := c.nodes[t]
		if n.op == opApply && !declared[n.aux] {
			declared[n.aux] = true
			fmt.Fprintf(&text, "(declare-fun f%d (%s %s) %s)\n", n.aux, c.sort(n.a), c.sort(n.b), c.sort(t))
		}
		if n.op == opVar {
			fmt.Fprintf(&text, "(declare-const t%d %s)\n", t, c.sort(t))
		} else {
			fmt.Fprintf(&text, "(define-fun t%d () %s %s)\n", t, c.sort(t), c.expression(t))
		}
	}
	for _, t := range claim.given {
		fmt.Fprintf(&text, "(assert (= t%d #b1))\n", t)
	}
	fmt.Fprintf(&text, "(assert (distinct t%d t%d))\n(check-sat)\n", claim.x, claim.y)
	return text.String()
}

func (c *Context) sort(t Term) string {
	if t == None {
		return ""
	}
	return fmt.Sprintf("(_ BitVec %d)", c.Width(t))
}

var opNames = [...]string{
	opNot: "bvnot", opAnd: "bvand", opXor: "bvxor", opAdd: "bvadd", opMul: "bvmul", opUDiv: "bvudiv", opURem: "bvurem",
	opShl: "bvshl", opLShr: "bvlshr", opAShr: "bvashr", opConcat: "concat", opEq: "=", opLess: "bvult",
}

func (c *Context) expression(t Term) string {
	n := c.nodes[t]
	operands := fmt.Sprint("t", n.a)
	if n.b != None {
		operands += fmt.Sprint(" t", n.b)
	}
	switch n.op {
	case opConst:
		return fmt.Sprintf("(_ bv%v %d)", c.number(t), n.width)
	case opApply:
		return fmt.Sprintf("(f%d %s)", n.aux, operands)
	case opExtract:
		return fmt.Sprintf("((_ extract %d %d) %s)", n.aux+n.width-1, n.aux, operands)
	case opEq, opLess:
		return fmt.Sprintf("(ite (%s %s) #b1 #b0)", opNames[n.op], operands)
	case opIte:
		return fmt.Sprintf("(ite (= t%d #b1) t%d t%d)", n.a, n.b, n.c)
	}
	return fmt.Sprintf("(%s %s)", opNames[n.op], operands)
}
