package pseudo

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// Options say what nested code shows.
type Options struct {
	Debug bool // debug instructions too
	Fold  bool // a value that is used once stands where it is used, and an empty block shares a line

	// Addresses keeps the name of a variable for its address, as in code that is not folded.
	Addresses bool

	// Keep, if not nil, names the instructions that must have a line of their own.
	Keep func(*ir.Instr) bool
}

// Code is a function as nested statements. It is immutable.
type Code struct {
	Lines []Stmt
	folds *folding
}

// Build returns the nested code of a function of m, in nearly linear time.
//
// It accepts any function, and the statements always have the function's own
// edges. They nest as the function declares, unless its graph alone gives a
// nesting with fewer gotos, or else with fewer labelled jumps. So only an
// irreducible cycle or an unreachable block needs a goto.
func Build(m *ir.Module, x *flow.Facts, opt Options) *Code {
	folds := fold(m, x.Func, opt)
	folds.sinkVariables(x)
	var best *writer
	if len(x.Constructs().All) > 0 {
		best = write(x, asDeclared(x), folds)
	}
	if best == nil || best.gotos+best.labelledJumps > 0 {
		w := write(x, reloop(x), folds)
		if best == nil || slices.Compare(w.cost(), best.cost()) < 0 {
			best = w
		}
	}
	return &Code{Layout(best.tree()), folds}
}

// Text returns line i in short form, without its indentation. It is empty for
// an instruction that has no short form.
func (c *Code) Text(i int) string {
	s := c.Lines[i]
	switch {
	case s.Kind == InstrStmt:
		return c.folds.statement(s.Instr)
	case s.test != noTest:
		s.Expr = c.Condition(s.Instr, s.test == negated)
	}
	return s.Text()
}

// Condition returns what a two-way branch tests, or its negation, with the values that are folded into it.
func (c *Code) Condition(branch *ir.Instr, negate bool) string {
	cond := c.folds.spell(branch.Args[0])
	if negate {
		cond = cond.Not()
	}
	return cond.Text
}

// Host returns the instruction whose line shows in: itself, unless it was folded.
func (c *Code) Host(in ir.InstrID) ir.InstrID {
	for 0 <= in && int(in) < len(c.folds.into) && c.folds.into[in] != nil {
		in = c.folds.into[in].ID
	}
	return in
}
