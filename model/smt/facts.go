package smt

// Facts is a stack of Booleans that are taken to hold, as along a path.
type Facts struct {
	c       *Context
	list    []Term
	values  map[Term]Term // the constant that the facts give a term
	keys    []Term        // of values, in the order in which they were added
	starts  []int         // by fact, how many keys there were before it
	reduced []reduction   // by term
	version int32         // changes with the facts
}

type reduction struct {
	version int32
	to      Term
}

// NewFacts returns an empty stack.
func (c *Context) NewFacts() *Facts { return &Facts{c: c, values: map[Term]Term{}, version: 1} }

// List returns the facts, oldest first. Conjunctions have been taken apart.
func (f *Facts) List() []Term { return f.list }

// Assume adds a fact.
func (f *Facts) Assume(t Term) {
	n := f.c.nodes[t]
	positive, negated := f.c.Positive(t)
	truth := True
	if negated {
		truth = False
	}
	if t == True || f.values[positive] == truth {
		return
	}
	f.version++
	f.list = append(f.list, t)
	f.starts = append(f.starts, len(f.keys))
	f.set(positive, truth)
	switch {
	case n.op == opAnd:
		f.Assume(n.a)
		f.Assume(n.b)
	case n.op == opEq && f.c.IsConst(n.b):
		f.set(n.a, n.b)
	}
}

func (f *Facts) set(t, constant Term) {
	if f.values[t] == None {
		f.values[t] = constant
		f.keys = append(f.keys, t)
	}
}

// Truncate keeps only the first n facts.
func (f *Facts) Truncate(n int) {
	if n == len(f.list) {
		return
	}
	f.version++
	for _, t := range f.keys[f.starts[n]:] {
		delete(f.values, t)
	}
	f.keys = f.keys[:f.starts[n]]
	f.list, f.starts = f.list[:n], f.starts[:n]
}

// Reduce returns a term that equals t where the facts hold. It puts constants in
// place of the parts of t whose value is a fact, and asks no solver.
func (f *Facts) Reduce(t Term) Term {
	r := f.reduce(t)
	if r != t && f.c.claims != nil {
		f.c.claim(f.list, t, r)
	}
	return r
}

func (f *Facts) reduce(t Term) Term {
	c := f.c
	if t == None || c.IsConst(t) {
		return t
	}
	if int(t) >= len(f.reduced) {
		f.reduced = append(f.reduced, make([]reduction, len(c.nodes)-len(f.reduced))...)
	}
	if f.reduced[t].version == f.version {
		return f.reduced[t].to
	}
	c.Work++
	r := f.values[t]
	if r == None {
		r = f.reduceOperands(t)
	}
	f.reduced[t] = reduction{f.version, r}
	return r
}

func (f *Facts) reduceOperands(t Term) Term {
	n := f.c.nodes[t]
	n.a = f.reduce(n.a)
	n.b = f.reduce(n.b)
	n.c = f.reduce(n.c)
	if n == f.c.nodes[t] {
		return t
	}
	r := f.c.remake(n)
	if known := f.values[r]; known != None {
		return known
	}
	return r
}

// Imply reports whether the facts were shown to imply a Boolean.
func (f *Facts) Imply(t Term, budget *Budget) bool {
	goal := f.Reduce(t)
	if goal == True {
		return true
	}
	answer, _ := f.Solve(f.c.Not(goal), budget)
	return answer == Unsatisfiable
}

// Solve is Context.Solve for a Boolean and the facts that bear on it. A model has only their variables.
func (f *Facts) Solve(t Term, budget *Budget) (Answer, Model) {
	if budget.IsSpent() {
		budget.RanOut = true
		return TooHard, nil
	}
	return f.c.Solve(append(f.related(t), t), budget)
}

// related returns the facts that share variables with t, directly or through
// other facts. For a constant it returns all, since only a contradiction can help.
func (f *Facts) related(t Term) (facts []Term) {
	c := f.c
	if c.IsConst(t) {
		return append(facts, f.list...)
	}
	leader := map[Term]Term{}
	find := func(t Term) Term {
		for leader[t] != t {
			leader[t] = leader[leader[t]]
			t = leader[t]
		}
		return t
	}
	for _, u := range c.below(append([]Term{t}, f.list...)...) {
		leader[u] = u
		n := c.nodes[u]
		for _, operand := range [3]Term{n.a, n.b, n.c} {
			if operand != None && !c.IsConst(operand) {
				leader[find(operand)] = find(u)
			}
		}
	}
	for _, fact := range f.list {
		if find(fact) == find(t) {
			facts = append(facts, fact)
		}
	}
	return facts
}
