package yul

import (
	"strconv"

	"github.com/cfgstep/cfgstep/model/ir"
)

// numbered returns the name of the next construct of a kind, such as for2.
func (l *lowerer) numbered(kind string) string {
	l.counts[kind]++
	return kind + strconv.Itoa(l.counts[kind])
}

func (l *lowerer) label(name string) ir.BlockID {
	l.targeted = append(l.targeted, false)
	return l.Func.AddLabel(l.symbol(name, ir.NoGlobal))
}

func (l *lowerer) open(b ir.BlockID, line int32) {
	l.block = &ir.Block{ID: b, Line: line}
	l.Func.Append(l.block)
}

// resume opens a block only if something goes there, so that no empty block is dead.
func (l *lowerer) resume(b ir.BlockID, line int32) {
	if l.targeted[b] {
		l.open(b, line)
	}
}

// fall ends the open block, if there is one, with a jump.
func (l *lowerer) fall(to ir.BlockID, line int32) {
	if l.block != nil {
		l.emit(ir.Instr{Kind: ir.Jump, Targets: []ir.BlockID{to}}, line)
	}
}

func (l *lowerer) test(cond *expr, yes, no ir.BlockID) {
	l.emit(ir.Instr{Kind: ir.Branch, Args: []ir.Operand{l.operand(cond)}, Targets: []ir.BlockID{yes, no}}, cond.line)
}

func (l *lowerer) branch(s *stmt) {
	name := l.numbered("if")
	then, end := l.label(name+".then"), l.label(name+".end")
	l.test(s.value, then, end)
	l.open(then, s.line)
	l.statements(s.body)
	l.fall(end, s.end)
	l.open(end, s.end)
}

func (l *lowerer) choose(s *stmt) {
	name := l.numbered("switch")
	end := l.label(name + ".end")
	in := ir.Instr{Kind: ir.Switch, Args: []ir.Operand{l.operand(s.value)}, Targets: []ir.BlockID{end}}
	if only := s.body[0]; only.value == nil {
		l.emit(ir.Instr{Op: Discard, Effect: ir.Other, Args: in.Args}, s.line)
		l.statements(only.body)
		l.fall(end, s.end)
		l.resume(end, s.end)
		return
	}
	blocks := make([]ir.BlockID, len(s.body))
	for i, c := range s.body {
		blocks[i] = l.label(name + "." + caseName(c, i))
		if c.value == nil {
			in.Targets[0] = blocks[i]
		} else {
			in.Args = append(in.Args, l.operand(c.value))
			in.Targets = append(in.Targets, blocks[i])
		}
	}
	l.emit(in, s.line)
	for i, c := range s.body {
		l.open(blocks[i], c.line)
		l.statements(c.body)
		l.fall(end, c.end)
	}
	l.resume(end, s.end)
}

// caseName names a case by its value if that is short, and else by its position.
func caseName(c *stmt, i int) string {
	switch {
	case c.value == nil:
		return "default"
	case c.value.kind != quoted && len(c.value.text) <= len("0x12345678"):
		return "case_" + c.value.text
	}
	return "case#" + strconv.Itoa(i+1)
}

// repeat lowers a for loop. One whose condition is a literal has no block for it.
func (l *lowerer) repeat(s *stmt) {
	name, outer := l.numbered("for"), l.loop
	l.statements(s.init)
	body := l.label(name + ".body")
	post := l.label(name + ".post")
	end := l.label(name + ".end")
	head := body
	switch known := s.value.literal; {
	case known == nil:
		head = l.label(name + ".cond")
		l.fall(head, s.line)
		l.open(head, s.value.line)
		l.test(s.value, body, end)
	case known.Value.IsZero():
		l.fall(end, s.line)
	default:
		l.fall(body, s.line)
	}
	l.loop.post, l.loop.end = post, end
	l.open(body, lineOf(s.body, s.line))
	l.statements(s.body)
	l.fall(post, s.end)
	l.resume(post, lineOf(s.post, s.line))
	l.statements(s.post)
	l.fall(head, lineOf(s.post, s.line))
	l.resume(end, s.end)
	l.loop = outer
}

func lineOf(body []*stmt, otherwise int32) int32 {
	if len(body) == 0 {
		return otherwise
	}
	return body[0].line
}
