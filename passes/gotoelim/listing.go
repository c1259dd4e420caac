package gotoelim

import (
	"slices"
	"strings"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/pseudo"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A listing turns one version into the statements of package pseudo, and the
// lines that those print as into notes. A line that stands for an instruction
// has that as its origin. Any other has the id of its stmt as its key.
type listing struct {
	namer
	texts   []string // by instruction of the input
	at      *layout
	step    *step
	targets map[ir.BlockID]bool // the blocks that a goto names, and that lack a label so far

	folded *pseudo.Code  // the input, with its values folded into expressions
	tests  map[*stmt]int // by the code of a block: how many statements test its condition

	out []pseudo.Stmt
}

// trees holds the memory of finished listings' statements, which is as large as that of their notes.
var trees = sync.Pool{New: func() any { return new([]pseudo.Stmt) }}

// notes returns a version as indented text, under its count of gotos.
func (v *viewer) notes(n version) timeline.Notes {
	v.restLowered.Do(v.lowerRest)
	l := &listing{
		namer:   namer{v.lowering, v.module, v.module.Funcs[v.fn]},
		texts:   v.texts,
		at:      v.layOut(n, exits(v.input)),
		step:    &v.steps[n],
		targets: map[ir.BlockID]bool{},
		folded:  v.folded,
		tests:   map[*stmt]int{},
	}
	size := len(v.texts)
	for s := range v.at(n) {
		size++
		if s.cond.branch != nil {
			l.tests[s.cond.branch]++
		}
		if s.kind == jumpStmt || s.kind == gotoStmt {
			l.targets[s.target()] = true
		}
	}
	tree := trees.Get().(*[]pseudo.Stmt)
	defer trees.Put(tree)
	l.out = slices.Grow((*tree)[:0], size)
	for _, f := range v.flagsAt(n) {
		l.add(l.assign(pseudo.Origin{Block: v.head.block, Instr: v.prologue[f][1]}, f, always.not()))
	}
	l.statements(slices.Collect(v.at(n)))
	*tree = l.out
	lines := pseudo.Layout(l.out)
	notes := make([]timeline.Note, len(lines))
	for i := range lines {
		notes[i] = l.note(&lines[i])
	}
	return timeline.Notes{Title: gotosLeft(l.step.left), Listing: notes}
}

// target returns the block that a jumpStmt or a gotoStmt goes to.
func (s *stmt) target() ir.BlockID {
	if s.kind == jumpStmt {
		return s.to.block
	}
	return s.flag.label.block
}

// statements adds a whole version. So that an else and an if can share a line,
// it folds the code between them, and leaves out an empty block between their ends.
func (l *listing) statements(all []*stmt) {
	var folded []bool // for each open if: elseIf added it
	for i := 0; i < len(all); i++ {
		l.statement(all[i])
		switch rest := all[i+1:]; all[i].kind {
		case ifStmt:
			folded = append(folded, false)
		case elseStmt:
			if l.foldsInto(rest) {
				l.elseIf(rest[1])
				folded = append(folded, true)
				i += 2
			}
		case endIf:
			last := len(folded) - 1
			if folded[last] && len(rest) > 1 && l.isEmpty(rest[0]) && rest[1].kind == endIf {
				i++
			}
			folded = folded[:last]
		}
	}
}

// isEmpty reports whether s is the code of a block with no line of its own, which no goto names.
func (l *listing) isEmpty(s *stmt) bool {
	return s.kind == codeStmt && !l.targets[s.block] && !slices.ContainsFunc(l.input.Block(s.block).Instrs, l.shows)
}

func (l *listing) shows(in *ir.Instr) bool {
	return len(in.Targets) == 0 && in.Effect != ir.Variable && l.texts[in.ID] != ""
}

func (l *listing) statement(s *stmt) {
	origin := pseudo.Origin{Block: s.block, Key: s.id}
	switch s.kind {
	case codeStmt:
		l.code(s, origin)
	case labelStmt:
		reset := l.assign(origin, s.flag, always.not())
		if l.targets[s.block] {
			reset.Label = l.input.Label(s.block)
			delete(l.targets, s.block)
		}
		l.add(reset)
	case setStmt:
		l.add(l.assign(origin, s.flag, s.cond))
	case jumpStmt, gotoStmt:
		l.add(pseudo.Stmt{Kind: pseudo.Goto, Origin: origin, Expr: l.test(s), Name: l.input.Label(s.target())})
	case breakStmt:
		l.add(pseudo.Stmt{Kind: pseudo.Break, Origin: origin, Expr: l.test(s)})
	case ifStmt:
		l.add(pseudo.Stmt{Kind: pseudo.If, Origin: origin, Expr: l.test(s)})
	case doStmt:
		l.add(pseudo.Stmt{Kind: pseudo.Do, Origin: origin})
	case elseStmt:
		l.add(pseudo.Stmt{Kind: pseudo.Else, Origin: origin})
	case endIf:
		l.add(pseudo.Stmt{Kind: pseudo.End, Origin: origin})
	case whileStmt:
		l.add(pseudo.Stmt{Kind: pseudo.While, Origin: origin, Expr: l.condText(s.cond)})
	}
}

// foldsInto reports whether some statements start with the code of a block, and an if
// whose condition is all that the code computes. Nothing else may need that code's line.
func (l *listing) foldsInto(next []*stmt) bool {
	if len(next) < 2 || next[0].kind != codeStmt || next[1].kind != ifStmt {
		return false
	}
	code, test := next[0], next[1]
	if test.cond.branch != code || l.tests[code] > 1 || l.targets[code.block] || len(test.widenings(l.at.version)) > 0 {
		return false
	}
	b := l.input.Block(code.block)
	return !slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool {
		return l.shows(in) && l.folded.Host(in.ID) != b.Term().ID
	})
}

// elseIf adds an if that foldsInto has accepted, whose line also stands for the code before it.
func (l *listing) elseIf(s *stmt) {
	b := s.cond.branch.block
	cond := l.folded.Condition(l.input.Block(b).Term(), s.cond.negated)
	l.add(pseudo.Stmt{Kind: pseudo.If, Origin: pseudo.Origin{Block: b, Key: s.id, Starts: true}, Expr: cond})
}

func (l *listing) add(s pseudo.Stmt) { l.out = append(l.out, s) }

func (l *listing) assign(origin pseudo.Origin, f *flag, value cond) pseudo.Stmt {
	return pseudo.Stmt{Kind: pseudo.Assign, Origin: origin, Name: l.flagName(f), Expr: l.condText(value)}
}

// test returns the condition of an if or a jump, or nothing for a jump that has none.
func (l *listing) test(s *stmt) string {
	if s.cond == always && s.kind != ifStmt {
		return ""
	}
	terms := append(make([]string, 0, 8), l.condText(s.cond))
	for _, w := range s.widenings(l.at.version) {
		terms = append(terms, l.flagName(w.flag))
	}
	return strings.Join(terms, " || ")
}

// code adds the instructions of a block, or an empty line if none shows.
func (l *listing) code(s *stmt, origin pseudo.Origin) {
	if l.targets[s.block] {
		l.add(pseudo.Stmt{Kind: pseudo.LabelStmt, Origin: origin, Name: l.input.Label(s.block)})
	}
	b := l.input.Block(s.block)
	next := pseudo.Origin{Block: s.block, Starts: true}
	for _, in := range b.Instrs {
		if l.shows(in) {
			next.Instr = in
			l.add(pseudo.Stmt{Kind: pseudo.InstrStmt, Origin: next})
			next.Starts = false
		}
	}
	if next.Starts {
		next.Instr = b.Term()
		l.add(pseudo.Stmt{Kind: pseudo.CommentStmt, Origin: next})
	}
}

// note ties a line to the blocks of its version, and marks it if the step is about it.
func (l *listing) note(line *pseudo.Stmt) timeline.Note {
	n := timeline.Note{Text: line.Text(), Indent: int(line.Indent)}
	if line.Starts {
		n.Aside = l.input.Label(line.Block)
	}
	if in := line.Instr; in != nil {
		n.Key = -1 - int(in.ID)
		if line.Kind == pseudo.InstrStmt {
			n.Text = l.texts[in.ID]
		}
		return placed(n, line.Block, in.ID)
	}
	s := l.stmts[line.Key]
	n.Key = 1 + int(s.key)
	if s.kind == codeStmt { // the line is its label
		return placed(n, s.block, noInstr)
	}
	isMovingLabel := s.kind == labelStmt && s.flag == l.step.flag && l.step.kind <= closedAgain
	n.Leads = s == l.step.marks[0]
	n.Marked = n.Leads || s == l.step.marks[1] || isMovingLabel
	r := l.at.of[s.id]
	if r == nil {
		return n
	}
	block := &l.lowered[r.owner.id]
	return placed(n, block.block, l.mainInstr(s, block.term))
}

const noInstr ir.InstrID = -1

func placed(n timeline.Note, b ir.BlockID, in ir.InstrID) timeline.Note {
	n.Placed = true
	n.Block, n.Instr = b, in
	return n
}

// mainInstr returns the instruction that does most of the work of s, given the
// terminator of its block.
func (l *listing) mainInstr(s *stmt, term *ir.Instr) ir.InstrID {
	own := &l.lowered[s.id]
	switch s.kind {
	case labelStmt, setStmt:
		return own.code[len(own.code)-1].ID
	case doStmt:
		return own.decl.ID
	case endIf:
		return noInstr
	}
	return term.ID
}
