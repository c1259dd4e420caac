package stacklayout

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
)

// TooDeep is the rule that Check applies.
var TooDeep = rules.Rule{
	ID: "stack-too-deep", Scope: "Yul",
	Summary: "Every value is within the reach of SWAP16 or DUP16 when it is needed.",
	Explanation: "The EVM keeps variables on its stack, but can copy only the top 16 slots, and swap with the top " +
		"17. " +
		"With too many values live at once, one that is needed lies deeper. Use a value soon after computing it, " +
		"keep some in " +
		"memory, or split the function. The layout is greedy, as solc's is, so another order of the same " +
		"statements may fit.",
}

// A fault is a place whose layout the machine cannot reach.
type fault struct {
	*place
	brief string
	what  string // a clause
	live  stack  // the variables that are needed there
	stack stack  // at the moment of the fault
	worst int    // the index in moves of the one furthest out of reach, or -1
}

// findFault judges the shuffle that has been found to a place.
func (l *layouter) findFault(p *place, target stack, settled bool) *fault {
	worst, excess := -1, 0
	for i, m := range p.moves {
		if l.excess(m) > excess {
			worst, excess = i, l.excess(m)
		}
	}
	if worst < 0 && settled {
		return nil
	}
	f := &fault{place: p, worst: worst, stack: slices.Clone(p.start), live: l.variablesOf(target)}
	if worst < 0 {
		f.brief = "shuffle does not settle"
		f.what = fmt.Sprintf("the shuffle of %d slots has not settled after %d moves", len(p.start), maxMoves)
		return f
	}
	for _, m := range p.moves[:worst] {
		f.stack = m.apply(f.stack)
	}
	m, opcode := p.moves[worst], "DUP16"
	if m.kind == swap {
		opcode = "SWAP16"
	}
	name, subject := l.slotTable[m.slot].name, l.subject(m.slot)
	if m.slot == junk {
		name = l.slotTable[f.stack.top()].name
		subject = "the place for " + l.subject(f.stack.top())
	}
	f.brief = fmt.Sprintf("%s too deep by %d", name, excess)
	f.what = fmt.Sprintf("%s is %s too deep for %s", subject, phrase.Count(excess, "slot"), opcode)
	return f
}

// variablesOf returns the variables in s, once each, bottom first.
func (t slotTable) variablesOf(s stack) (live stack) {
	for _, x := range s {
		if t[x].kind == variable && !live.has(x) {
			live = append(live, x)
		}
	}
	return live
}

// describe names a slot in a sentence.
func (t slotTable) describe(x slot) string {
	switch name := t[x].name; {
	case x == junk:
		return "an unused slot"
	case x == returnAddress:
		return "the return address"
	case t[x].kind == computed:
		return "the value " + name
	case t[x].kind == returnLabel:
		return "the return label " + name
	default:
		return name
	}
}

// Check returns each place at which a Yul function's stack is too deep. It says
// nothing of a function that is never called, since no compiler emits that, nor
// of one that a pass has rewritten.
func Check(m *ir.Module, x *flow.Facts) (problems []rules.Problem) {
	l, err := newLayouter(m, x.Func)
	if err != nil || !l.Called {
		return nil
	}
	err = l.run()
	problem := func(p *place, severity rules.Severity, brief, message string) rules.Problem {
		found := rules.Problem{Rule: TooDeep.ID, Severity: severity, Func: x.Func.Name, Line: int(p.line),
			Blocks: []ir.BlockID{p.block.source}, Brief: brief, Message: message}
		if p.instr != nil {
			found.Instrs = []ir.InstrID{p.instr.ID}
			found.Source = l.program.Position(l.Function, p.part.ID)
		}
		return found
	}
	if len(l.faults) > 0 {
		faults, severity, advice := l.judge()
		for _, f := range faults {
			problems = append(problems, problem(f.place, severity, f.brief, l.message(f)+advice))
		}
	}
	if l.aborted == overflow {
		problems = append(problems, problem(l.at, rules.Error, "stack overflows", err.Error()))
	} else if err != nil {
		problems = append(problems, problem(l.at, rules.Warning, "not laid out", err.Error()))
	}
	return problems
}

// judge returns the faults to report, how grave they are, and the sentences to add to each.
// Code that solc has yet to optimize is not what it lays out, so one warning stands for all its faults.
func (l *layouter) judge() (faults []*fault, severity rules.Severity, advice string) {
	if !l.fromSolidity() {
		return l.faults, rules.Error, ""
	}
	if !l.Object.HasMemoryGuard() {
		advice = noMemoryGuard
	}
	if l.Object.Grouped {
		return l.faults, rules.Error, advice
	}
	if len(l.faults) > 1 {
		advice = fmt.Sprintf(" In all, %d places in the function are too deep.%s", len(l.faults), advice)
	}
	return l.faults[:1], rules.Warning, advice + notOptimized
}
