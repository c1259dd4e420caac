package gotoelim

import "slices"

// A usage lists the statements that touch one flag.
type usage struct{ sets, tests []*stmt }

// tidy rewrites a tree without gotos into what a person would have written.
// No rewrite adds a path, so values still reach their uses.
func (t *tree) tidy() {
	uses := map[*flag]*usage{}
	for _, f := range t.flags {
		uses[f] = &usage{}
	}
	for s := range t.at(t.newest()) {
		switch {
		case s.kind == setStmt:
			uses[s.flag].sets = append(uses[s.flag].sets, s)
		case s.cond.flag != nil:
			uses[s.cond.flag].tests = append(uses[s.cond.flag].tests, s)
		}
		for _, w := range s.widened {
			uses[w.flag].tests = append(uses[w.flag].tests, s)
		}
	}
	for _, f := range t.flags {
		t.inline(f, uses[f])
	}
	for _, f := range t.flags {
		for _, test := range uses[f].tests {
			if test.died == never && test.cond.flag == f {
				t.mergeIntoIf(test, len(uses[f].sets) == 1)
			}
		}
		if f.label.died == never && !slices.ContainsFunc(uses[f].tests, func(s *stmt) bool { return s.died == never }) {
			t.drop(f, uses[f], step{kind: droppedFlag, from: f.label.block, to: f.label.block})
		}
	}
	for s := t.head; s != nil; s = s.next {
		s = t.dropEmpty(s)
	}
}

// inline deletes a flag whose every test comes straight after it is set.
//
//	f = c; if (f) break    =>   if (c) break
func (t *tree) inline(f *flag, u *usage) {
	if len(u.tests) == 0 || slices.ContainsFunc(u.tests, func(s *stmt) bool {
		return s.cond.flag != f || s.prev.kind != setStmt || s.prev.flag != f
	}) {
		return
	}
	s := step{kind: inlinedFlag, from: u.tests[0].block, to: f.label.block}
	for _, test := range slices.Backward(u.tests) {
		c := test.prev.cond
		if test.cond.negated {
			c = c.not()
		}
		s.marks[0] = t.replaceCond(test, c)
	}
	t.drop(f, u, s)
}

// drop deletes a flag, and so completes a step.
func (t *tree) drop(f *flag, u *usage, s step) {
	for _, set := range u.sets {
		t.remove(set)
	}
	t.remove(f.label)
	s.flag = f
	t.steps = append(t.steps, s)
}

// mergeIntoIf moves a test of a flag into the if before it, where that if alone
// decides it: the flag is false before the if, and its body ends by setting it.
//
//	if (c) { A; f = true }; if (!f) { B }    =>   if (c) { A; f = true } else { B }
//	if (c) { A; f = true }; if (f) break     =>   if (c) { A; f = true; break }
func (t *tree) mergeIntoIf(test *stmt, setOnce bool) {
	end, f := test.prev, test.cond.flag
	if end.kind != endIf || test.kind == whileStmt {
		return
	}
	open, set := end.partner, end.prev
	endsBySetting := set.kind == setStmt && set.flag == f && set.cond == always
	falseBefore := setOnce || open.prev.kind == codeStmt
	if !endsBySetting || !falseBefore || open.hasElse || test.hasElse {
		return
	}
	s := step{from: set.block, to: f.label.block, flag: f, about: open}
	if test.kind == breakStmt {
		s.kind = sankBreak
		s.marks[0] = t.insert(set, stmt{kind: breakStmt, block: set.block, flag: f})
	} else {
		s.kind = recoveredElse
		s.marks[0] = t.insert(set, stmt{kind: elseStmt, block: open.block})
		open.partner = test.partner
		open.partner.partner = open
		open.hasElse = true
		t.remove(end)
	}
	t.remove(test)
	t.steps = append(t.steps, s)
}

// dropEmpty deletes the if or the arm that s ends, if nothing is left in it.
// It returns the line to go on from.
func (t *tree) dropEmpty(s *stmt) *stmt {
	start := s.prev
	if s.kind != endIf && s.kind != elseStmt || start.kind != ifStmt && start.kind != elseStmt {
		return s
	}
	done := step{kind: droppedEmpty, from: start.block, to: start.block, about: start}
	switch {
	case start.kind == elseStmt:
		t.remove(start)
		done.about = s.partner
	case s.kind == endIf:
		t.remove(start)
		t.remove(s)
		s = start.prev
	case len(start.widened) > 0:
		return s
	default:
		t.remove(s)
		s = t.replaceCond(start, start.cond.not())
		done.kind, done.marks[0] = invertedIf, s
	}
	t.steps = append(t.steps, done)
	return s
}
