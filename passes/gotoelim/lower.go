package gotoelim

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// A loweredStmt is the instructions of one statement. It is made once and serves every
// version, which is why ids stay the same from step to step.
type loweredStmt struct {
	compiled bool
	code     []*ir.Instr
	tests    []test    // of a statement that branches: as it was born, then after each widening
	decl     *ir.Instr // of a header

	// If the statement owns a block in some version, these are that block's.
	block ir.BlockID
	term  *ir.Instr
}

// A test is a condition as a value, and how much of its statement's code computes it.
type test struct {
	value   ir.Operand
	negated bool
	code    int
}

// A lowering turns statements into instructions.
type lowering struct {
	*tree
	input    *ir.Func                // the blocks that the code statements stand for
	stems    []string                // by block of input
	condVars map[ir.BlockID]ir.Value // the variables that hold some branch conditions
	lowered  []loweredStmt           // by statement
	prologue map[*flag][2]*ir.Instr  // a flag's variable, and the store that clears it on entry
}

// exits tells whether a block of f ends the function.
func exits(f *ir.Func) func(ir.BlockID) bool {
	return func(b ir.BlockID) bool { return len(f.Block(b).Targets()) == 0 }
}

// A compiler builds the code of one statement, and hands each instruction to put.
type compiler struct {
	*lowering
	*loweredStmt
	build ir.Builder
	put   func(ir.Instr) *ir.Instr
}

func (l *lowering) compile(s *stmt, build ir.Builder, put func(ir.Instr) *ir.Instr) {
	c := compiler{l, &l.lowered[s.id], build, put}
	c.compiled = true
	switch s.kind {
	case labelStmt:
		c.add(clearing(build, s.flag))
	case setStmt:
		c.add(build.Store(s.flag.address(), c.positive(c.condition(s.cond))))
	case jumpStmt, gotoStmt, breakStmt, whileStmt:
		if s.cond != always {
			c.tests = []test{c.condition(s.cond)}
		}
	case ifStmt:
		c.tests = []test{c.condition(s.cond)}
		for i, w := range s.widened {
			wider := c.condition(cond{flag: w.flag})
			if i > 0 || s.cond != always.not() {
				wider.value = c.value(build.Or("enter", c.positive(c.tests[i]), wider.value))
				wider.code = len(c.code)
			}
			c.tests = append(c.tests, wider)
		}
	}
}

func (f *flag) address() ir.Operand { return f.variable.Results[0].Operand() }

func clearing(build ir.Builder, f *flag) ir.Instr {
	return build.Store(f.address(), build.Const(build.BoolType(), 0))
}

func (c compiler) add(in ir.Instr) { c.code = append(c.code, c.put(in)) }

func (c compiler) value(in ir.Instr) ir.Operand {
	c.add(in)
	return in.Results[0].Operand()
}

func (c compiler) condition(x cond) test {
	t := test{negated: x.negated}
	switch {
	case x.flag != nil:
		t.value = c.value(c.build.Load("taken", c.build.BoolType(), x.flag.address()))
	case x == always:
		t.value = c.build.Const(c.build.BoolType(), 1)
	case x.constant():
		t = test{value: c.build.Const(c.build.BoolType(), 0)}
	default:
		t.value = c.input.Block(x.branch.block).Term().Args[0]
		if v, ok := c.condVars[x.branch.block]; ok {
			t.value = c.value(c.build.Load("test", c.build.BoolType(), v.Operand()))
		}
	}
	t.code = len(c.code)
	return t
}

func (c compiler) positive(t test) ir.Operand {
	if t.negated {
		return c.value(c.build.Not("not", t.value))
	}
	return t.value
}

// widenings returns those that an if has in a version.
func (s *stmt) widenings(v version) []widening {
	n := len(s.widened)
	for n > 0 && s.widened[n-1].born > v {
		n--
	}
	return s.widened[:n]
}

// blockName returns the name of a block that begins with s.
func (l *lowering) blockName(s *stmt) string {
	own := [...]string{jumpStmt: "from_", labelStmt: "at_", setStmt: "from_", gotoStmt: "jump_", breakStmt: "break_",
		ifStmt: "if_", elseStmt: "else_", endIf: "end_if_",
		doStmt: "do_", whileStmt: "while_", endDo: "end_do_", endFunc: "past_"}
	switch {
	case s.flag == nil || s.kind == setStmt:
		return own[s.kind] + l.stems[s.block]
	case s.kind == ifStmt:
		return "skip_to_" + l.stems[s.flag.label.block]
	case s.kind == endIf:
		return "near_" + l.stems[s.flag.label.block]
	}
	return own[s.kind] + l.stems[s.flag.label.block]
}

// ids returns a function that gives the block which holds a statement.
func (l *lowering) ids(at *layout) func(*stmt) ir.BlockID {
	return func(s *stmt) ir.BlockID { return l.lowered[at.of[s.id].owner.id].block }
}

// declaration returns the merge declaration of a block that has a header.
func (l *lowering) declaration(at *layout, r *basicBlock) ir.Instr {
	if r.header.kind == doStmt {
		return ir.Instr{Kind: ir.LoopMerge, Targets: blocksOf(r.declares, l.ids(at))}
	}
	return ir.Instr{Kind: ir.SelectionMerge, Targets: blocksOf(r.declares, l.ids(at))}
}

// terminator returns the instruction that ends a block.
func (l *lowering) terminator(at *layout, r *basicBlock) ir.Instr {
	s, to := r.tail(), blocksOf(r.to, l.ids(at))
	switch {
	case len(to) == 1:
		return rewire.Jump(to[0])
	case len(to) == 2:
		t := l.lowered[s.id].tests[len(s.widenings(at.version))]
		if t.negated {
			slices.Reverse(to)
		}
		return ir.Instr{Kind: ir.Branch, Args: []ir.Operand{t.value}, Targets: to}
	case s.kind == codeStmt:
		return *l.input.Block(s.block).Term()
	}
	return ir.Instr{Kind: ir.Unreachable}
}

// apply edits the function into a layout of the newest version.
func (l *lowering) apply(w *rewire.Rewirer, at *layout) {
	last := ir.NoBlock
	for _, r := range at.blocks {
		p := &l.lowered[r.owner.id]
		p.block = r.owner.block
		if r.owner.kind != codeStmt {
			p.block = w.NewBlock(l.blockName(r.owner), last)
		} else if w.Func().Prev(p.block) != last {
			w.MoveBlock(p.block, last)
		}
		last = p.block
	}
	for _, r := range at.blocks {
		l.fill(w, at, r)
	}
	flags := l.flagsAt(at.version)
	entry := l.head.block
	start := w.Block(entry).BodyStart()
	for i, f := range flags {
		l.prologue[f] = [2]*ir.Instr{w.Insert(entry, start+i, f.variable)}
	}
	for i, f := range flags {
		l.prologue[f] = [2]*ir.Instr{l.prologue[f][0], w.Insert(entry, start+len(flags)+i, clearing(w.Build(), f))}
	}
}

func (l *lowering) fill(w *rewire.Rewirer, at *layout, r *basicBlock) {
	p, next := &l.lowered[r.owner.id], 0
	put := func(in ir.Instr) *ir.Instr {
		next++
		return w.Insert(p.block, next-1, in)
	}
	for _, s := range r.stmts {
		l.compile(s, w.Build(), put)
		if s.kind == codeStmt {
			next = len(w.Block(p.block).Instrs) - 1
		}
	}
	if r.header != nil {
		l.lowered[r.header.id].decl = put(l.declaration(at, r))
	}
	switch {
	case r.owner.kind != codeStmt:
		p.term = put(l.terminator(at, r))
	case len(r.to) > 0 || r.tail().kind != codeStmt:
		p.term = w.Replace(p.block, next, l.terminator(at, r))
	default:
		p.term = w.Block(p.block).Term()
	}
}

// flagsAt returns the flags that a version has.
func (t *tree) flagsAt(v version) []*flag {
	return slices.DeleteFunc(slices.Clone(t.flags), func(f *flag) bool { return v < f.label.born || f.label.died <= v })
}
