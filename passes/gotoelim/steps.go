package gotoelim

import (
	"fmt"
	"strconv"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// A stepKind is what one step did to the tree.
type stepKind uint8

// The kinds of step, in the order of their phases.
const (
	listed stepKind = iota
	becameIf
	becameLoop
	stayedGoto

	leftIf
	leftLoop
	lifted
	enteredIf
	enteredOpenIf
	enteredLoop
	closedForward
	closedBack
	closedAgain

	inlinedFlag
	recoveredElse
	sankBreak
	droppedFlag
	droppedEmpty
	invertedIf
)

// A step is what is needed to explain one version.
type step struct {
	kind     stepKind
	captures bool       // a new loop took in a break, which would then leave the wrong loop
	from, to ir.BlockID // the ends of the edge that it is about
	left     int        // gotos after it
	flag     *flag
	about    *stmt // the if or loop that a goto left, entered or was lifted over
	guard    *stmt // that skips what the goto passed
	marks    [2]*stmt
}

func (s *step) phase() string {
	switch {
	case s.kind <= stayedGoto:
		return firstTree
	case s.kind <= closedAgain:
		return moveGotos
	}
	return "tidy"
}

func gotosLeft(n int) string {
	switch n {
	case 0:
		return "no goto left"
	case 1:
		return "1 goto left"
	}
	return fmt.Sprint(n, " gotos left")
}

// A namer names things in a module that has the flags.
type namer struct {
	*lowering
	m *ir.Module
	f *ir.Func
}

func (w namer) flagName(f *flag) string {
	return w.m.OperandText(w.f, f.address())
}

func (w namer) condText(c cond) string {
	var text string
	switch {
	case c.constant():
		return strconv.FormatBool(!c.negated)
	case c.flag != nil:
		text = w.flagName(c.flag)
	default:
		// Only the input has the condition nested in its branch.
		f, value := w.input, w.input.Block(c.branch.block).Term().Args[0]
		if v, ok := w.condVars[c.branch.block]; ok {
			f = w.f
			value = v.Operand()
		}
		text = w.m.OperandText(f, value)
	}
	if c.negated {
		return "!" + text
	}
	return text
}

// describe names an if or a loop.
func (w namer) describe(s *stmt) string {
	switch {
	case s.kind == ifStmt:
		return phrase.Mark("if (" + w.condText(s.cond) + ")")
	case s.flag != nil:
		return "the loop back to " + phrase.Mark(w.input.Label(s.flag.label.block))
	}
	return "the loop at " + phrase.Mark(w.input.Label(s.block))
}

// reason says why, with the count of gotos while there are any to count.
func (s *step) reason(w namer) string {
	from := phrase.Mark(w.input.Label(s.from))
	to := phrase.Mark(w.input.Label(s.to))
	flag := ""
	if s.flag != nil {
		flag = phrase.Mark(w.flagName(s.flag))
	}
	switch s.phase() {
	case firstTree:
		return s.buildReason(from, to, flag) + " (" + gotosLeft(s.left) + ")."
	case moveGotos:
		return s.moveReason(w, to, flag) + " (" + gotosLeft(s.left) + ")."
	}
	switch s.kind {
	case inlinedFlag:
		return flag + " is only ever tested right after it is set, so its value is tested directly and the flag goes."
	case recoveredElse:
		return flag + " is set exactly when " + w.describe(s.about) +
			" runs to its end, so what the flag skips becomes an else."
	case sankBreak:
		return flag + " is set exactly when " + w.describe(s.about) +
			" runs to its end, so the break moves in there and needs no test."
	case droppedFlag:
		return "Nothing tests " + flag + " any more, so the flag goes."
	case invertedIf:
		return "Only the else of " + w.describe(s.about) + " has anything left in it, " +
			"so it becomes one if on the opposite condition."
	}
	return "An arm of " + w.describe(s.about) + " has nothing left in it, so it goes."
}

func (s *step) buildReason(from, to, flag string) string {
	switch s.kind {
	case becameIf:
		return "The jump from " + from + " to " + to + " skips whole statements, so it becomes an if around them, " +
			"on the opposite condition"
	case becameLoop:
		return "The jump from " + from + " back to " + to + " repeats whole statements, " +
			"so it becomes a do … while around them"
	case stayedGoto:
		return "The jump from " + from + " to " + to + " can be neither an if nor a loop here, so it stays a goto, " +
			"and the flag " + flag + " says whether it is taken"
	}
	return "The blocks are written one under another, and each edge that does not lead to the next one is a goto"
}

func (s *step) moveReason(w namer, to, flag string) string {
	skipping := func(what string) string {
		if s.guard == nil {
			return ""
		}
		return ", and " + what + " runs only if " + flag + " is false"
	}
	switch s.kind {
	case leftIf:
		return "Out: " + to + " is outside " + w.describe(s.about) +
			", so the goto moves to just after it" + skipping("the rest of its body")
	case leftLoop:
		return "Out: " + to + " is outside " + w.describe(s.about) +
			", so the goto leaves a break in its place and moves to just after the loop"
	case lifted:
		return "Lift: " + to + " is above the goto, inside " + w.describe(s.about) +
			", so a new loop repeats while " + flag + " is set, and the goto moves to its top"
	case enteredIf:
		return "In: " + to + " is inside " + w.describe(s.about) + ", so that if is now also entered when " + flag +
			" is set, and the goto moves in" + skipping("what it passed")
	case enteredOpenIf:
		return "In: " + to + " is inside " + w.describe(s.about) + ", whose test already passes while " + flag +
			" is set, so the goto moves in" + skipping("what it passed")
	case enteredLoop:
		return "In: " + to + " is inside " + w.describe(s.about) +
			", so the goto moves to the top of its body" + skipping("what it passed")
	case closedBack:
		return "Close: " + to + " is further up at the same level, so the goto becomes a loop that " +
			"repeats while " + flag + " is set"
	case closedAgain:
		return "Close: the loop around the goto already goes back to " + to + " while " + flag +
			" is set, so the goto is deleted" + skipping("the rest of the body")
	}
	if s.guard == nil {
		return "Close: the goto now stands just before " + to + ", so it is deleted"
	}
	return "Close: " + to + " is further down at the same level, so the goto is deleted" + skipping("what lies between")
}
