package smt

import (
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/logic"
	"github.com/go-air/gini/z"
)

// This is the only file that knows which SAT solver there is.

// A wire is an input or a gate of a circuit, or its negation.
type wire = z.Lit

// A circuit is a graph of and-gates, in which equal gates are shared.
type circuit struct{ gates *logic.C }

func newCircuit() circuit { return circuit{logic.NewC()} }

func (c circuit) size() int          { return c.gates.Len() }
func (c circuit) input() wire        { return c.gates.Lit() }
func (c circuit) and(x, y wire) wire { return c.gates.And(x, y) }

func (c circuit) constant(set bool) wire {
	if set {
		return c.gates.T
	}
	return c.gates.F
}

// satisfy looks for inputs that set a wire. If it finds some, it returns the value of each wire.
func (c circuit) satisfy(root wire, limit time.Duration) (Answer, func(wire) bool) {
	if root == c.gates.F {
		return Unsatisfiable, nil
	}
	solver := gini.NewVc(c.size()+1, 3*c.size())
	c.gates.ToCnfFrom(solver, root)
	solver.Add(root)
	solver.Add(z.LitNull)
	switch solver.Try(limit) {
	case 1:
		return Satisfiable, func(w wire) bool { return w.Var() <= solver.MaxVar() && solver.Value(w) }
	case -1:
		return Unsatisfiable, nil
	}
	return TooHard, nil
}
