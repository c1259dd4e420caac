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
	}
	size := len(v.texts)
	for s := range v.at(n) {
		size++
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
	for s := range v.at(n) {
		l.statement(s)
	}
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
		if len(in.Targets) == 0 && in.Effect != ir.Variable && l.texts[in.ID] != "" {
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
	if in := line.Instr; in != nil {
		n.Key = -1 - int(in.ID)
		if line.Kind == pseudo.InstrStmt {
			n.Text = l.texts[in.ID]
		}
		if line.Starts {
			n.Aside = l.input.Label(line.Block)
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
