// Package pseudo lists a function as indented pseudo-code: if, else, loop,
// switch, break and continue, by the constructs that it declares.
//
// It accepts any function, and the text always has the function's own edges.
// The declarations only decide where a block is written. Each edge is then
// written as whatever leads to its target from there, and as a goto if nothing
// else does.
//
//	loop { A } continuing { B }   runs A and B for ever; continue goes to B
//	break                         leaves the innermost loop or switch
//	break loop                    leaves the innermost loop, from inside a switch
//	fallthrough                   goes on to the next case, which nothing else does
package pseudo

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// Kind says what a line is.
type Kind uint8

// The kinds of line.
const (
	Code    Kind = iota // an instruction that stands as it is; the caller spells it
	Control             // a statement that stands for edges, or a brace
	Label               // what a goto names
	Comment             // a remark; empty if the line is only there to show a block
)

// A Line is one line of pseudo-code.
type Line struct {
	Kind   Kind
	Starts bool // it is the first of its block's own lines, of which each block has one
	Indent int  // levels
	Text   string
	Block  ir.BlockID
	Instr  *ir.Instr // that it stands for, if any
}

// A piece is a line, or else a sequence that is still to be listed.
type piece struct {
	Line
	nested *sequence
}

type printer struct {
	*flow.Facts
	m      *ir.Module
	debug  bool
	places []place
	out    []piece // of the sequence at hand
}

// Lines lists a function of m, with its debug instructions or without, in
// linear time.
func Lines(m *ir.Module, x *flow.Facts, debug bool) []Line {
	top, places := arrange(x)
	p := &printer{Facts: x, m: m, debug: debug, places: places}
	lines := make([]Line, 0, int(x.Func.Instrs)+len(places))
	for work := []piece{{nested: top}}; len(work) > 0; {
		next := work[len(work)-1]
		if work = work[:len(work)-1]; next.nested == nil {
			lines = append(lines, next.Line)
			continue
		}
		p.out = p.out[:0]
		p.sequence(next.nested)
		slices.Reverse(p.out)
		work = append(work, p.out...)
	}
	return slices.DeleteFunc(lines, func(l Line) bool { return l.Kind == Label && !places[l.Block].labelled })
}

func (p *printer) sequence(seq *sequence) {
	for i, it := range seq.items {
		s, b := seq.scope, p.Func.Block(it.block)
		if i+1 < len(seq.items) {
			s.follow = seq.items[i+1].block
		}
		if it.loop || p.places[b.ID].loop == nil {
			p.add(Label, s, b, nil, p.Func.Label(b.ID)+":")
		}
		if it.loop {
			p.loop(b, s)
		} else {
			p.block(b, s)
		}
	}
}

func (p *printer) add(k Kind, s scope, b *ir.Block, in *ir.Instr, text string) {
	p.out = append(p.out, piece{Line: Line{Kind: k, Indent: s.indent, Text: text, Block: b.ID, Instr: in}})
}

func (p *printer) nest(seq *sequence, s scope) {
	seq.scope, p.out = s, append(p.out, piece{nested: seq})
}

func (s scope) deeper() scope {
	s.indent, s.nextCase = s.indent+1, ir.NoBlock
	return s
}

func (p *printer) loop(b *ir.Block, s scope) {
	at, inner := p.places[b.ID], s.deeper()
	inner.breaks, inner.breakLoop, inner.follow = s.follow, s.follow, b.ID
	if at.continuing != nil {
		inner.follow = at.continuing.items[0].block
	}
	inner.continues = inner.follow
	p.add(Control, s, b, at.loop, "loop {")
	p.nest(at.in, inner)
	if at.continuing != nil {
		inner.follow, inner.continues = b.ID, ir.NoBlock
		p.add(Control, s, b, at.loop, "} continuing {")
		p.nest(at.continuing, inner)
	}
	p.add(Control, s, b, at.loop, "}")
}

func (p *printer) block(b *ir.Block, s scope) {
	first, at := len(p.out), p.places[b.ID]
	for _, in := range b.Instrs {
		switch {
		case in.Effect == ir.Debug && !p.debug, p.m.Nested(p.Func, in), in == at.loop, in == at.choice:
		case in.Kind.IsMerge():
			p.add(Comment, s, b, in, p.m.Brief(p.Func, in))
		case in.Kind == ir.Jump:
			if text := p.transfer(in.Targets[0], s); text != "" {
				p.add(Control, s, b, in, text)
			}
		case in.Kind == ir.Branch:
			p.selection(b, s)
		case in.Kind == ir.Switch:
			p.cases(b, s)
		default:
			p.add(Code, s, b, in, "")
			for _, to := range in.Targets {
				p.places[to].labelled = p.places[to].labelled || in.Kind == ir.Indirect
			}
		}
	}
	if b.Term() == nil {
		p.add(Comment, s, b, nil, "no terminator, so it is not known what runs next")
	}
	for _, in := range b.Stray {
		p.add(Comment, s, b, in, "in no block: "+strings.TrimSpace(p.m.Dialect.Text(p.m, p.Func, in)))
	}
	if first == len(p.out) {
		p.add(Comment, s, b, b.Term(), "")
	}
	p.out[first].Starts = true
}

// transfer returns the statement that leads to a block. It is empty if control
// gets there by itself.
func (p *printer) transfer(to ir.BlockID, s scope) string {
	switch to {
	case s.follow:
		return ""
	case s.breaks:
		return "break"
	case s.breakLoop:
		return "break loop"
	case s.continues:
		return "continue"
	case s.nextCase:
		return "fallthrough"
	}
	p.places[to].labelled = true
	return "goto " + p.Func.Label(to)
}

// sides returns the condition of b's branch and its two targets. It is negated
// if the true side is the one that control takes by itself.
func (p *printer) sides(b *ir.Block, s scope) (cond string, yes, no ir.BlockID) {
	term := b.Term()
	cond, yes, no = p.m.OperandText(p.Func, term.Args[0]), term.Targets[0], term.Targets[1]
	if yes == s.follow && yes != no {
		return "!" + cond, no, yes
	}
	return cond, yes, no
}

// branch lists a two-way branch that has no arms of its own.
func (p *printer) branch(b *ir.Block, s scope) {
	cond, yes, no := p.sides(b, s)
	then := "{}"
	if yes != no {
		then = p.transfer(yes, s)
	}
	p.add(Control, s, b, b.Term(), "if ("+cond+") "+then)
	if text := p.transfer(no, s); text != "" {
		p.add(Control, s, b, b.Term(), text)
	}
}

func (p *printer) selection(b *ir.Block, s scope) {
	cond, yes, no := p.sides(b, s)
	if p.armOf(b.ID, yes) == nil && p.armOf(b.ID, no) == nil {
		p.branch(b, s)
		return
	}
	p.add(Control, s, b, b.Term(), "if ("+cond+") {")
	p.arm(b, yes, s.deeper())
	if no != s.follow {
		p.add(Control, s, b, b.Term(), "} else {")
		p.arm(b, no, s.deeper())
	}
	p.add(Control, s, b, b.Term(), "}")
}

func (p *printer) arm(b *ir.Block, to ir.BlockID, s scope) {
	if body := p.armOf(b.ID, to); body != nil {
		p.nest(body, s)
	} else {
		p.add(Control, s, b, b.Term(), p.transfer(to, s))
	}
}

func (p *printer) cases(b *ir.Block, s scope) {
	term, inner := b.Term(), s.deeper()
	if inner.follow, inner.breaks = ir.NoBlock, ir.NoBlock; p.places[b.ID].choice != nil {
		inner.breaks = s.follow // without a merge, what follows may well be a case
	}
	p.add(Control, s, b, term, "switch ("+p.m.OperandText(p.Func, term.Args[0])+") {")
	clauses := p.clauses(b)
	for i, c := range clauses {
		if c.to == inner.breaks && slices.Equal(c.indices, []int{0}) {
			continue
		}
		var values, heads []string
		for _, n := range c.indices {
			if n > 0 {
				values = append(values, p.m.OperandText(p.Func, term.Args[n]))
			}
		}
		if values != nil {
			heads = append(heads, "case "+strings.Join(values, ", ")+":")
		}
		if len(values) < len(c.indices) {
			heads = append(heads, "default:")
		}
		p.add(Control, s, b, term, strings.Join(heads, " "))
		if inner.nextCase = ir.NoBlock; c.body != nil && i+1 < len(clauses) && clauses[i+1].body != nil {
			inner.nextCase = clauses[i+1].to
		}
		p.arm(b, c.to, inner)
	}
	p.add(Control, s, b, term, "}")
}
