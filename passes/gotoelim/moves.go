package gotoelim

import (
	"slices"

	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// The limits on growth. Each move adds a few statements, and jumps that cross
// can need a number of moves that is quadratic in the size of the function.
const (
	freeMoves    = 10_000
	movesPerJump = 20
	mostMoves    = 500_000
	mostWork     = 30_000_000 // statements that all moves together may pass over
)

// longestChain is how many guards on one flag may end together. Further ones
// stand before them rather than round them, so that a long else-if ladder or
// switch does not nest as deep as it is long.
const longestChain = 16

// eliminate moves each goto to its label, last goto first.
func (t *tree) eliminate(w *rewire.Rewirer) error {
	jumps, gotos := int(t.newest()), t.gotos()
	allowed := min(freeMoves+movesPerJump*jumps, mostMoves)
	for i, g := range gotos {
		for g != nil {
			s := step{from: g.block, to: g.flag.label.block, flag: g.flag, left: len(gotos) - i}
			g = t.move(g, &s)
			if g == nil {
				s.left--
			} else {
				s.marks[0] = g
			}
			t.steps = append(t.steps, s)
			switch {
			case s.captures:
				return rewire.RefuseAt(s.from, "The loop for the jump from %s to %s would capture a break of the "+
					"loop around it.", w.Name(s.from), w.Name(s.to))
			case int(t.newest())-jumps > allowed:
				return rewire.RefuseAt(s.from, "The jumps of %s cross so often that %d moves leave %d of its %d "+
					"gotos, and that is the limit on growth for goto-elim. Try structurize.",
					w.Func().Name, allowed, s.left, len(gotos))
			case t.work > mostWork:
				return rewire.RefuseAt(s.from, "The gotos of %s would have to pass over more than %d statements, "+
					"and that is the limit on growth for goto-elim. Try structurize.",
					w.Func().Name, mostWork)
			}
		}
	}
	return nil
}

// move takes a goto one level nearer its label, and says in s what it did. It
// returns the goto in its new place, or nil if it is gone.
func (t *tree) move(g *stmt, s *step) *stmt {
	t.remove(g)
	var after *stmt
	switch label := g.flag.label; {
	case g.parent != nil && !g.parent.contains(label):
		after = t.moveOut(g, s)
	case g.labels < label.labels:
		after = t.moveForward(g, s)
	default:
		after = t.moveBack(g, s)
	}
	if after == nil {
		return nil
	}
	return t.insert(after, stmt{kind: gotoStmt, block: g.block, flag: g.flag, cond: g.cond})
}

// moveOut leaves the if or loop around g. Like the other moves, it returns the
// line after which the goto now belongs.
//
//	if (c) { A; goto L; B }   =>   if (c) { A; if (!f) { B } }; goto L
//	do { A; goto L; B }       =>   do { A; if (f) break; B }; goto L
func (t *tree) moveOut(g *stmt, s *step) *stmt {
	s.about = g.parent
	if g.parent.kind == ifStmt {
		s.kind = leftIf
		s.guard = t.guard(g, g.parent.partner.prev)
		return g.parent.partner
	}
	s.kind = leftLoop
	if g.next.kind != breakStmt || g.next.flag != g.flag {
		t.insert(g.prev, stmt{kind: breakStmt, block: g.block, flag: g.flag, cond: g.cond})
	}
	return g.parent.partner
}

// moveForward goes to a later label of the same sequence, or into the
// statement that holds it. A guard lets the goto in as it is, because its own
// flag is false while another is set.
//
//	goto L; A; L:               =>   if (!f) { A }; L:
//	goto L; A; if (c) { L: }    =>   if (!f) { A }; if (c || f) { goto L; L: }
func (t *tree) moveForward(g *stmt, s *step) *stmt {
	to := g.next
	for ; !to.contains(g.flag.label); to = to.last().next {
		t.work++
	}
	s.about = to
	s.guard = t.guard(g, to.prev)
	switch {
	case to.kind == labelStmt:
		s.kind, s.marks[0] = closedForward, s.guard
		return nil
	case to.kind == doStmt:
		s.kind = enteredLoop
	case to.cond.flag != nil || slices.ContainsFunc(to.widened, func(w widening) bool { return w.flag == g.flag }):
		s.kind = enteredOpenIf
	default:
		s.kind = enteredIf
		to.widened = append(to.widened, widening{g.flag, t.now()})
	}
	t.work += len(to.widened)
	return to
}

// moveBack wraps a loop round all from the earlier statement that holds the
// label. If an earlier move has made that loop, it only skips to its end.
//
//	L: A; goto L                =>   do { L: A } while (f)
//	if (c) { L: }; A; goto L    =>   do { goto L; if (c) { L: }; A } while (f)
func (t *tree) moveBack(g *stmt, s *step) *stmt {
	if loop := g.parent; loop != nil && loop.kind == doStmt && loop.flag == g.flag {
		while := loop.partner.prev
		s.kind = closedAgain
		s.guard = t.guard(g, while.prev)
		s.marks[0] = while
		return nil
	}
	from := g.prev.first()
	for !from.contains(g.flag.label) {
		from = from.prev.first()
	}
	loop := t.wrap(from.prev, g.prev, stmt{kind: doStmt, block: g.block, flag: g.flag, cond: g.cond})
	s.captures, loop.breaks = loop.breaks, false
	s.about = from
	if from.kind == labelStmt {
		s.kind, s.marks[0] = closedBack, loop.partner.prev
		return nil
	}
	s.kind = lifted
	return loop
}

// guard makes the statements from where g stood up to the line last run only
// while its flag is false. It returns the first guard, or nil if none is needed.
func (t *tree) guard(g, last *stmt) *stmt {
	if last == g.prev {
		return nil
	}
	chain := func() int32 {
		if last.kind == endIf && last.partner.isGuard(g.flag) {
			return last.partner.guards
		}
		return 0
	}
	for ; last != g.prev && chain() == longestChain; last = last.partner.prev {
		t.work++
	}
	if last == g.prev || g.next.isGuard(g.flag) && g.next.partner == last {
		return g.next
	}
	skip := stmt{kind: ifStmt, block: g.block, flag: g.flag, cond: g.cond.not(), guards: chain() + 1}
	return t.wrap(g.prev, last, skip)
}
