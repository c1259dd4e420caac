package smt

import (
	"math/big"
	"time"
)

// An Answer says whether some Booleans can all hold.
type Answer uint8

// The answers.
const (
	TooHard Answer = iota // the budget did not allow an answer
	Satisfiable
	Unsatisfiable
)

// A Budget bounds a series of queries, and Solve takes from it. Size is the
// first bound, so that answers seldom depend on how busy the machine is.
type Budget struct {
	Gates  int           // for all queries
	Time   time.Duration // likewise
	RanOut bool          // some query was too hard
}

// NewBudget returns a budget of some gates, and of several times as long as a query of that size usually takes.
func NewBudget(gates int) *Budget {
	const timePerGate = 10 * time.Microsecond
	return &Budget{Gates: gates, Time: time.Duration(gates) * timePerGate}
}

// IsSpent reports whether no query is left.
func (b *Budget) IsSpent() bool { return b.Gates < queryCost || b.Time <= 0 }

// A Model gives the variables values under which a query holds.
type Model map[Term]*big.Int

// queryCost is about how many gates take as long as starting the solver does.
const queryCost = 100

// Solve reports whether some Booleans can all hold, and if so, for which values.
func (c *Context) Solve(query []Term, budget *Budget) (Answer, Model) {
	answer, model := c.solve(query, budget)
	budget.RanOut = budget.RanOut || answer == TooHard
	if answer == Unsatisfiable && c.claims != nil {
		c.claim(query, True, False)
	}
	return answer, model
}

func (c *Context) solve(query []Term, budget *Budget) (Answer, Model) {
	if budget.IsSpent() {
		return TooHard, nil
	}
	terms, limit := c.below(query...), budget.Gates/2 // one hard query leaves room for others
	b := &blaster{circuit: newCircuit(), c: c, wires: make(map[Term][]wire, len(terms)), calls: map[int32][]Term{}}
	b.root = b.constant(true)
	defer func() { budget.Gates -= queryCost + b.size() }()
	for _, t := range terms {
		if b.size()+b.estimate(c.nodes[t]) > limit {
			return TooHard, nil
		}
		b.wires[t] = b.blast(t)
	}
	for _, t := range query {
		b.root = b.and(b.root, b.wires[t][0])
	}
	start := time.Now()
	answer, isSet := b.satisfy(b.root, budget.Time/2+1)
	budget.Time -= time.Since(start)
	if answer == TooHard {
		budget.Gates -= limit
	}
	if answer != Satisfiable {
		return answer, nil
	}
	model := Model{}
	for _, t := range terms {
		if c.nodes[t].op != opVar {
			continue
		}
		model[t] = new(big.Int)
		for i, w := range b.wires[t] {
			if isSet(w) {
				model[t].SetBit(model[t], i, 1)
			}
		}
	}
	return answer, model
}
