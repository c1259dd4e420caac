package gotoelim

import (
	"iter"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A kind says which line of pseudo-code a statement is.
type kind uint8

const (
	codeStmt  kind = iota // the instructions of a block, with its return if it has one
	jumpStmt              // if (cond) goto to: an edge of the input that has no flag yet
	labelStmt             // label: flag = false
	setStmt               // flag = cond
	gotoStmt              // if (flag) goto label
	breakStmt             // if (cond) break
	ifStmt                // if (cond || flags) {
	elseStmt              // } else {
	endIf                 // }
	doStmt                // do {
	whileStmt             // } while (cond)
	endDo                 // the place after a loop
	endFunc               // the place after the last statement, which nothing reaches
)

// A version counts the steps that have changed the tree.
type version int32

const never version = 1<<31 - 1

// A cond is a block's branch condition, a flag, or with neither, true.
type cond struct {
	branch  *stmt // a codeStmt
	flag    *flag
	negated bool
}

func (c cond) not() cond {
	c.negated = !c.negated
	return c
}

func (c cond) constant() bool { return c.branch == nil && c.flag == nil }

// always is the condition of a plain jump.
var always cond

// A flag is true exactly while control is on its way to the flag's label. So
// at most one is true at a time, and none while a block's code runs.
type flag struct {
	label    *stmt
	born     version
	variable ir.Instr
}

// A widening lets the goto of a flag into an if.
type widening struct {
	flag *flag
	born version
}

// A stmt is one line of the tree. An if and a loop are brackets round their
// bodies, so wrapping some statements inserts lines and moves none.
type stmt struct {
	kind       kind
	id         int32
	key        int32      // the id of the line that it replaced, or its own
	born, died version    // it is part of the versions from born to before died
	later      *stmt      // among the statements of all versions
	block      ir.BlockID // of the input: its own, or the one whose edge it stands for
	cond       cond
	flag       *flag      // that it clears, sets or follows, or for which it was made
	to         *stmt      // the code that a jumpStmt goes to
	widened    []widening // of an ifStmt

	// The rest describes the newest version only.
	prev, next *stmt
	parent     *stmt // the ifStmt or doStmt around it; nil at the top
	partner    *stmt // links an ifStmt with its endIf, and a doStmt with its endDo
	labels     int32 // how many labels stand at or before it
	guards     int32 // of a guard: it and the like guards that end where it does
	breaks     bool  // it is a break, or an if that holds one
	hasElse    bool
}

func (s *stmt) opens() bool { return s.kind == ifStmt || s.kind == doStmt }

// last returns the last line of the statement that s begins.
func (s *stmt) last() *stmt {
	if s.opens() {
		return s.partner
	}
	return s
}

// first returns the first line of the statement that s ends.
func (s *stmt) first() *stmt {
	if s.kind == endIf || s.kind == endDo {
		return s.partner
	}
	return s
}

// contains reports whether s is a label, or has it inside at any depth.
func (s *stmt) contains(label *stmt) bool {
	return s == label || s.opens() && s.labels < label.labels && label.labels <= s.partner.labels
}

// isGuard reports whether s is an if that skips its body while f is set.
func (s *stmt) isGuard(f *flag) bool { return s.kind == ifStmt && s.cond == cond{flag: f}.not() }

// A tree is the statements of a function in all their versions. Statements
// never change places, so one list holds every version: a step only adds some
// statements to it, and marks others as gone.
type tree struct {
	head      *stmt   // the code of the entry block
	stmts     []*stmt // by id
	flags     []*flag
	steps     []step // by version
	reordered bool   // the blocks are not in the order of the file
	work      int    // statements that moves have looked at
}

// now returns the version that is being made. Recording its step completes it.
func (t *tree) now() version { return version(len(t.steps)) }

// newest returns the last complete version.
func (t *tree) newest() version { return t.now() - 1 }

// at yields the statements of a version in order.
func (t *tree) at(v version) iter.Seq[*stmt] {
	return func(yield func(*stmt) bool) {
		for s := t.head; s != nil; s = s.later {
			if s.born <= v && v < s.died && !yield(s) {
				return
			}
		}
	}
}

// insert adds a statement after another, or as the only one after nil.
func (t *tree) insert(after *stmt, model stmt) *stmt {
	s := &model
	s.id = int32(len(t.stmts))
	s.born = t.now()
	s.died = never
	s.key, s.breaks = s.id, s.kind == breakStmt
	t.stmts = append(t.stmts, s)
	if after == nil {
		t.head = s
		return s
	}
	s.later = after.later
	after.later = s
	s.prev, s.next = after, after.next
	after.next = s
	if s.next != nil {
		s.next.prev = s
	}
	s.parent = after.first().parent
	s.labels = after.labels
	if after.opens() {
		s.parent = after
	}
	if s.kind == labelStmt {
		s.labels++
	}
	return s
}

// remove takes s out of the newest version. Its own links stay as they were.
func (t *tree) remove(s *stmt) {
	s.died = t.now()
	s.prev.next = s.next
	if s.next != nil {
		s.next.prev = s.prev
	}
}

// replaceCond replaces s by the same line with another condition. It leaves the
// parent links inside an if, which only moves need.
func (t *tree) replaceCond(s *stmt, c cond) *stmt {
	n := t.insert(s, stmt{kind: s.kind, block: s.block, cond: c, flag: s.flag, partner: s.partner})
	n.key = s.key
	if s.kind == ifStmt {
		n.partner.partner = n
	}
	t.remove(s)
	return n
}

// wrap brackets the statements that follow after, up to the line last. model
// is an ifStmt, or a doStmt with the condition of its while.
func (t *tree) wrap(after, last *stmt, model stmt) *stmt {
	open := t.insert(after, model)
	for s := open.next; ; s = s.last().next {
		s.parent, open.breaks = open, open.breaks || s.breaks
		t.work++
		if s.last() == last {
			break
		}
	}
	t.close(open, last)
	return open
}

// close ends an if or a loop after the line last.
func (t *tree) close(open, last *stmt) {
	end := stmt{kind: endIf, block: open.block, flag: open.flag, partner: open}
	if open.kind == doStmt {
		last = t.insert(last, stmt{kind: whileStmt, block: open.block, flag: open.flag, cond: open.cond})
		end.kind, open.cond = endDo, always
	}
	open.partner = t.insert(last, end)
}
