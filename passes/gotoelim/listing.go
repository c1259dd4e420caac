package gotoelim

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A printer lists one version as pseudo-code.
type printer struct {
	wording
	texts   []string // by instruction of the input
	at      *layout
	step    *step
	targets map[ir.BlockID]bool // the blocks that a goto names, and that lack a label so far
	lines   []timeline.Note
	indent  int
}

// notes returns a version as indented text, under its count of gotos.
func (v *viewer) notes(n version) timeline.Notes {
	v.stocked.Do(v.stock)
	p := &printer{wording: wording{v.lowering, v.module, v.module.Funcs[v.fn]}, texts: v.texts,
		at: v.layOut(n, exits(v.input)), step: &v.steps[n], targets: map[ir.BlockID]bool{}}
	p.lines = make([]timeline.Note, 0, len(v.texts)+len(v.stmts))
	for s := range v.at(n) {
		switch s.kind {
		case jumpStmt:
			p.targets[s.to.block] = true
		case gotoStmt:
			p.targets[s.flag.label.block] = true
		}
	}
	for _, f := range v.flagsAt(n) {
		p.instr(v.head, v.prologue[f][1], p.flagName(f)+" = false")
	}
	for s := range v.at(n) {
		p.statement(s)
	}
	return timeline.Notes{Title: gotosLeft(p.step.left), Listing: p.lines}
}

func (p *printer) statement(s *stmt) {
	switch s.kind {
	case codeStmt:
		p.code(s)
	case labelStmt:
		text := p.flagName(s.flag) + " = false"
		if p.targets[s.block] {
			text = p.input.Label(s.block) + ": " + text
			delete(p.targets, s.block)
		}
		p.line(s, text)
	case jumpStmt:
		p.line(s, p.when(s)+"goto "+p.input.Label(s.to.block))
	case gotoStmt:
		p.line(s, p.when(s)+"goto "+p.input.Label(s.flag.label.block))
	case setStmt:
		p.line(s, p.flagName(s.flag)+" = "+p.condText(s.cond))
	case breakStmt:
		p.line(s, p.when(s)+"break")
	case ifStmt:
		p.line(s, p.when(s)+"{")
		p.indent++
	case doStmt:
		p.line(s, "do {")
		p.indent++
	case elseStmt:
		p.indent--
		p.line(s, "} else {")
		p.indent++
	case endIf:
		p.indent--
		p.line(s, "}")
	case whileStmt:
		p.indent--
		p.line(s, "} while ("+p.condText(s.cond)+")")
	}
}

// when returns the test that stands before a statement, if it has one.
func (p *printer) when(s *stmt) string {
	if s.cond == always && s.kind != ifStmt {
		return ""
	}
	terms := []string{p.condText(s.cond)}
	for _, w := range s.widenings(p.at.version) {
		terms = append(terms, p.flagName(w.flag))
	}
	return "if (" + strings.Join(terms, " || ") + ") "
}

// code lists a block. Its name stands beside its first line.
func (p *printer) code(s *stmt) {
	name, b := p.input.Label(s.block), p.input.Block(s.block)
	if p.targets[s.block] {
		p.lines = append(p.lines, timeline.Note{Text: name + ":", Key: 1 + int(s.key), Indent: p.indent, Placed: true, Block: s.block, Instr: -1})
	}
	first := len(p.lines)
	for _, in := range b.Instrs {
		if len(in.Targets) == 0 && in.Effect != ir.Variable && p.texts[in.ID] != "" {
			p.instr(s, in, p.texts[in.ID])
		}
	}
	if first == len(p.lines) {
		p.instr(s, b.Term(), "")
	}
	p.lines[first].Aside = name
}

func (p *printer) instr(s *stmt, in *ir.Instr, text string) {
	p.lines = append(p.lines, timeline.Note{Text: text, Key: -1 - int(in.ID), Indent: p.indent, Placed: true, Block: s.block, Instr: in.ID})
}

// line lists a statement, as the instruction that does most of its work.
func (p *printer) line(s *stmt, text string) {
	n := timeline.Note{Text: text, Key: 1 + int(s.key), Indent: p.indent}
	n.Leads = s == p.step.marks[0]
	n.Marked = n.Leads || s == p.step.marks[1] || s.kind == labelStmt && s.flag == p.step.flag && p.step.what <= closedAgain
	if r, own := p.at.of[s.id], &p.parts[s.id]; r != nil {
		block := &p.parts[r.owner.id]
		switch n.Placed, n.Block, n.Instr = true, block.block, block.term.ID; s.kind {
		case labelStmt, setStmt:
			n.Instr = own.code[len(own.code)-1].ID
		case doStmt:
			n.Instr = own.decl.ID
		case endIf:
			n.Instr = -1
		}
	}
	p.lines = append(p.lines, n)
}
