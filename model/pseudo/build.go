package pseudo

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A builder makes the statements of one function.
type builder struct {
	*flow.Facts
	m      *ir.Module
	debug  bool
	places []place
	bodies []body // in the order in which they were found
	out    []Stmt // of the body at hand
}

// A body is a clause whose statements are those of a sequence.
type body struct {
	clause *Clause
	seq    *sequence
	scope  scope
}

// Lines lists a function of m, with its debug instructions or without.
func Lines(m *ir.Module, x *flow.Facts, debug bool) []Line { return Print(Build(m, x, debug)) }

// Build returns the statements of a function of m, in linear time.
//
// It accepts any function, and the statements always have the function's own
// edges. The declarations only decide where a block stands. Each edge then
// becomes whatever leads to its target from there, and a goto if nothing else does.
func Build(m *ir.Module, x *flow.Facts, debug bool) []Stmt {
	top, places := arrange(x)
	p := &builder{Facts: x, m: m, debug: debug, places: places}
	root := p.nest(Origin{}, top, scope{ir.NoBlock, ir.NoBlock, ir.NoBlock, ir.NoBlock, ir.NoBlock})
	for done := 0; done != len(p.bodies); done++ { // each may add more
		next := p.bodies[done]
		p.out = make([]Stmt, 0, p.estimate(next.seq))
		p.sequence(next.seq, next.scope)
		next.clause.Body = p.out
	}
	unused := func(s Stmt) bool { return s.Kind == LabelStmt && !places[s.Block].labelled }
	for _, b := range p.bodies {
		b.clause.Body = slices.DeleteFunc(b.clause.Body, unused)
	}
	return root.Body
}

// estimate returns about how many statements a sequence has, labels included.
func (p *builder) estimate(seq *sequence) int {
	count := 0
	for _, it := range seq.items {
		if it.loop {
			count += 2
		} else {
			count += 1 + len(p.Func.Block(it.block).Instrs)
		}
	}
	return count
}

// nest returns a clause that will be filled with the statements of seq.
func (p *builder) nest(at Origin, seq *sequence, s scope) *Clause {
	c := &Clause{Origin: at}
	p.bodies = append(p.bodies, body{c, seq, s})
	return c
}

func (p *builder) add(s Stmt) { p.out = append(p.out, s) }

func (p *builder) comment(b *ir.Block, in *ir.Instr, text string) {
	p.add(Stmt{Kind: CommentStmt, Origin: Origin{Block: b.ID, Instr: in}, Name: text})
}

func terminatorOf(b *ir.Block) Origin { return Origin{Block: b.ID, Instr: b.Term()} }

func (p *builder) operand(o ir.Operand) *Expr { return Atom(p.m.OperandText(p.Func, o)) }

func (p *builder) sequence(seq *sequence, outer scope) {
	for i, it := range seq.items {
		s, b := outer, p.Func.Block(it.block)
		if i+1 < len(seq.items) {
			s.follow = seq.items[i+1].block
		}
		if it.loop || p.places[b.ID].loop == nil {
			p.add(Stmt{Kind: LabelStmt, Origin: Origin{Block: b.ID}, Name: p.Func.Label(b.ID)})
		}
		if it.loop {
			p.loop(b, s)
		} else {
			p.block(b, s)
		}
	}
}

// nested returns the scope inside a statement, where nothing can fall through.
func (s scope) nested() scope {
	s.nextCase = ir.NoBlock
	return s
}

func (p *builder) loop(b *ir.Block, s scope) {
	at := p.places[b.ID]
	origin := Origin{Block: b.ID, Instr: at.loop}
	inner := scope{follow: b.ID, breaks: s.follow, breakLoop: s.follow, nextCase: ir.NoBlock}
	if at.continuing != nil {
		inner.follow = at.continuing.items[0].block
	}
	inner.continues = inner.follow
	clauses := []*Clause{p.nest(origin, at.in, inner)}
	if at.continuing != nil {
		inner.follow, inner.continues = b.ID, ir.NoBlock
		clauses = append(clauses, p.nest(origin, at.continuing, inner))
	}
	p.add(Stmt{Kind: Loop, Origin: origin, Clauses: clauses, End: origin})
}

func (p *builder) block(b *ir.Block, s scope) {
	first, at := len(p.out), p.places[b.ID]
	for _, in := range b.Instrs {
		switch {
		case in.Effect == ir.Debug && !p.debug, p.m.Nested(p.Func, in), in == at.loop, in == at.selection:
		case in.Kind.IsMerge():
			p.comment(b, in, p.m.Brief(p.Func, in))
		case in.Kind == ir.Jump:
			p.jump(b, in.Targets[0], s)
		case in.Kind == ir.Branch:
			p.branch(b, s)
		case in.Kind == ir.Switch:
			p.cases(b, s)
		default:
			p.add(Stmt{Kind: InstrStmt, Origin: Origin{Block: b.ID, Instr: in}})
			if in.Kind == ir.Indirect {
				for _, to := range in.Targets {
					p.places[to].labelled = true
				}
			}
		}
	}
	if b.Term() == nil {
		p.comment(b, nil, "no terminator, so it is not known what runs next")
	}
	for _, in := range b.Stray {
		p.comment(b, in, "in no block: "+strings.TrimSpace(p.m.Dialect.Text(p.m, p.Func, in)))
	}
	if first == len(p.out) {
		p.comment(b, b.Term(), "")
	}
	p.out[first].Starts = true
}

// jump adds the statement that leads from the end of b to a block, if it needs one.
func (p *builder) jump(b *ir.Block, to ir.BlockID, s scope) {
	if to != s.follow {
		p.add(p.transfer(b, to, s))
	}
}

// transfer returns the statement that leads from the end of b to a block. It
// is Empty if control gets there by itself.
func (p *builder) transfer(b *ir.Block, to ir.BlockID, s scope) Stmt {
	stmt := Stmt{Origin: terminatorOf(b)}
	switch to {
	case s.follow:
		stmt.Kind = Empty
	case s.breaks:
		stmt.Kind = Break
	case s.breakLoop:
		stmt.Kind = BreakLoop
	case s.continues:
		stmt.Kind = Continue
	case s.nextCase:
		stmt.Kind = Fallthrough
	default:
		stmt.Kind, stmt.Name = Goto, p.Func.Label(to)
		p.places[to].labelled = true
	}
	return stmt
}

// branch adds the two-way branch that ends b. Its condition is negated if the
// true side is the one that control takes by itself.
func (p *builder) branch(b *ir.Block, s scope) {
	origin, term := terminatorOf(b), b.Term()
	cond := p.operand(term.Args[0])
	yes, no := term.Targets[0], term.Targets[1]
	if yes == s.follow && yes != no {
		cond = Not(cond)
		yes, no = no, yes
	}
	if p.armOf(b.ID, yes) == nil && p.armOf(b.ID, no) == nil {
		then := Stmt{Kind: Empty, Origin: origin}
		if yes != no {
			then = p.transfer(b, yes, s)
		}
		then.Expr = cond
		p.add(then)
		p.jump(b, no, s)
		return
	}
	clauses := []*Clause{p.arm(b, yes, s.nested())}
	if no != s.follow {
		clauses = append(clauses, p.arm(b, no, s.nested()))
	}
	p.add(Stmt{Kind: If, Origin: origin, Expr: cond, Clauses: clauses, End: origin})
}

// arm returns the clause for one target of the branch or switch that ends b.
func (p *builder) arm(b *ir.Block, to ir.BlockID, s scope) *Clause {
	if seq := p.armOf(b.ID, to); seq != nil {
		return p.nest(terminatorOf(b), seq, s)
	}
	return &Clause{Origin: terminatorOf(b), Body: []Stmt{p.transfer(b, to, s)}}
}

func (p *builder) cases(b *ir.Block, s scope) {
	origin, term := terminatorOf(b), b.Term()
	inner := s
	inner.follow, inner.breaks = ir.NoBlock, ir.NoBlock
	if p.places[b.ID].selection != nil { // without a merge, what follows may well be a case
		inner.breaks = s.follow
	}
	stmt := Stmt{Kind: Switch, Origin: origin, Expr: p.operand(term.Args[0]), End: origin}
	targets := p.switchTargets(b)
	for i, t := range targets {
		if t.to == inner.breaks && slices.Equal(t.indices, []int{0}) {
			continue
		}
		inner.nextCase = ir.NoBlock
		if t.body != nil && i+1 < len(targets) && targets[i+1].body != nil {
			inner.nextCase = targets[i+1].to
		}
		c := p.arm(b, t.to, inner)
		for _, n := range t.indices {
			if n == 0 {
				c.Default = true
			} else {
				c.Values = append(c.Values, p.operand(term.Args[n]))
			}
		}
		stmt.Clauses = append(stmt.Clauses, c)
	}
	p.add(stmt)
}
