package pseudo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A writer turns a plan into statements. Each edge becomes whatever leads to its
// target from where it stands, and a goto if nothing else does. The writer keeps
// its own stack, since the input decides how deep statements nest.
type writer struct {
	*plan
	f       *ir.Func
	g       *flow.Graph
	folds   *folding
	targets []target // by block

	out  []Stmt
	late []insertion // the lines that later ones turned out to need
	todo []task      // the next is last

	gotos, labelledJumps int // that can run
}

// A target is what the writer knows of a block that edges lead to.
type target struct {
	body     *sequence // of the loop in which continue leads here
	loop     int32     // the index of that loop's statement
	start    int32     // the index of its first statement
	breaks   int32     // the index of the first statement that holds a break to it
	begun    bool
	broken   bool // there is such a break
	labelled bool // a goto names it
}

// A scope says where control goes from a sequence without a label. Each is
// NoBlock if there is no such place.
type scope struct {
	follow    ir.BlockID // past the end
	breaks    ir.BlockID // by break
	breakLoop ir.BlockID // by break loop, from inside a switch
	continues ir.BlockID // by continue
	nextCase  ir.BlockID // by fallthrough
}

// A task is the rest of a sequence, or if it has none, one statement.
type task struct {
	seq   *sequence
	next  int32
	scope scope
	stmt  Stmt
}

// An insertion is a statement that belongs before the one with some index.
type insertion struct {
	at    int
	block ir.BlockID
	kind  Kind // LabelStmt or Before
}

// A span is the indices of the first and last statements of a before-statement.
type span struct{ first, last int }

func write(x *flow.Facts, p *plan, folds *folding) *writer {
	g := x.Graph()
	w := &writer{plan: p, f: x.Func, g: g, folds: folds, targets: make([]target, g.Len())}
	w.out = make([]Stmt, 0, folds.lines+len(g.Blocks))
	w.nest(p.top, scope{ir.NoBlock, ir.NoBlock, ir.NoBlock, ir.NoBlock, ir.NoBlock})
	for len(w.todo) > 0 {
		last := len(w.todo) - 1
		switch t := &w.todo[last]; {
		case t.seq == nil:
			w.add(t.stmt)
			w.todo = w.todo[:last]
		case int(t.next) == len(t.seq.items):
			t.seq.open = false
			w.todo = w.todo[:last]
		default:
			t.next++
			w.item(t.seq, int(t.next-1), t.scope)
			slices.Reverse(w.todo[last+1:])
		}
	}
	return w
}

func (w *writer) cost() []int { return []int{w.gotos, w.labelledJumps} }

// tree returns the statements with their labels and before-statements.
func (w *writer) tree() []Stmt {
	for _, b := range w.g.Blocks {
		if t := &w.targets[b]; t.labelled && t.begun {
			w.late = append(w.late, insertion{int(t.start), b, LabelStmt})
		}
	}
	// Of several insertions at one index, the latest is outermost.
	slices.SortStableFunc(w.late, func(a, b insertion) int { return cmp.Compare(b.at, a.at) })
	end := len(w.out)
	tree := slices.Grow(w.out, len(w.late))[:end+len(w.late)]
	for i, in := range w.late {
		shift := len(w.late) - i
		copy(tree[in.at+shift:], tree[in.at:end])
		end = in.at
		origin := Origin{Block: in.block}
		tree[in.at+shift-1] = Stmt{Kind: in.kind, Origin: origin, Name: w.f.Label(in.block)}
	}
	return tree
}

func (w *writer) add(s Stmt) { w.out = append(w.out, s) }

// nest and then queue what comes after the statement that was added last, in order.
func (w *writer) nest(seq *sequence, s scope) { w.todo = append(w.todo, task{seq: seq, scope: s}) }
func (w *writer) then(s Stmt)                 { w.todo = append(w.todo, task{stmt: s}) }

func (w *writer) comment(b *ir.Block, in *ir.Instr, text string) {
	w.add(Stmt{Kind: CommentStmt, Origin: Origin{Block: b.ID, Instr: in}, Name: text})
}

func terminatorOf(b *ir.Block) Origin { return Origin{Block: b.ID, Instr: b.Term()} }

func (w *writer) item(seq *sequence, i int, s scope) {
	it := seq.items[i]
	seq.open = true
	if i+1 < len(seq.items) {
		s.follow = seq.items[i+1].block
	}
	if t := &w.targets[it.block]; !t.begun {
		if t.broken {
			w.endBefore(seq, it.block)
		}
		t.begun, t.start = true, int32(len(w.out))
	}
	if it.loop {
		seq.control = len(w.out)
		w.loop(it.block, s)
	} else {
		w.block(seq, w.f.Block(it.block), s)
	}
}

// endsBefore is the Key of the End of a before-statement.
const endsBefore = 1

// endBefore wraps the breaks to b in a statement that ends here. It starts as
// late as it can without crossing another.
func (w *writer) endBefore(seq *sequence, b ir.BlockID) {
	first := int(w.targets[b].breaks)
	for n := len(seq.spans); n > 0 && first <= seq.spans[n-1].last; n-- {
		first = min(first, seq.spans[n-1].first)
		seq.spans = seq.spans[:n-1]
	}
	seq.spans = append(seq.spans, span{first, len(w.out)})
	w.late = append(w.late, insertion{first, b, Before})
	w.add(Stmt{Kind: End, Origin: Origin{Block: b, Key: endsBefore}})
}

func (w *writer) loop(b ir.BlockID, s scope) {
	at := &w.places[b]
	origin := Origin{Block: b, Instr: at.loop}
	inner := scope{follow: b, breaks: s.follow, breakLoop: s.follow, nextCase: ir.NoBlock}
	if at.continuing != nil {
		inner.follow = at.continuing.items[0].block
	}
	inner.continues = inner.follow
	again := &w.targets[inner.continues]
	again.body, again.loop = at.in, int32(len(w.out))
	w.add(Stmt{Kind: Loop, Origin: origin})
	w.nest(at.in, inner)
	if at.continuing != nil {
		inner.follow, inner.continues = b, ir.NoBlock
		w.then(Stmt{Kind: Continuing, Origin: origin})
		w.nest(at.continuing, inner)
	}
	w.then(Stmt{Kind: End, Origin: origin})
}

func (w *writer) block(seq *sequence, b *ir.Block, s scope) {
	first, at := len(w.out), &w.places[b.ID]
	for _, in := range b.Instrs {
		seq.control = len(w.out)
		switch {
		case in == at.loop, in == at.selection, w.folds.hides(in):
		case in.Kind.IsMerge():
			w.comment(b, in, w.folds.m.Brief(w.f, in))
		case in.Kind == ir.Jump:
			w.jump(b, in.Targets[0], s)
		case in.Kind == ir.Branch:
			w.branch(b, s)
		case in.Kind == ir.Switch:
			w.cases(b, s)
		default:
			w.add(Stmt{Kind: InstrStmt, Origin: Origin{Block: b.ID, Instr: in}})
			if in.Kind == ir.Indirect {
				for _, to := range in.Targets {
					w.targets[to].labelled = true
				}
			}
		}
	}
	if b.Term() == nil {
		w.comment(b, nil, "no terminator, so it is not known what runs next")
	}
	for _, in := range b.Stray {
		text := "in no block: " + strings.TrimSpace(w.folds.m.Dialect.Text(w.folds.m, w.f, in))
		w.then(Stmt{Kind: CommentStmt, Origin: Origin{Block: b.ID, Instr: in}, Name: text})
	}
	if first == len(w.out) {
		w.emptyBlock(b)
	} else {
		w.out[first].Starts = true
	}
}

// emptyBlock shows a block that has no statement: beside the brace before it
// if that is free, or else on a line of its own.
func (w *writer) emptyBlock(b *ir.Block) {
	origin := Origin{Block: b.ID, Instr: b.Term(), Starts: true}
	if len(w.out) > 0 && w.folds.opt.Fold && w.g.Reachable(b.ID) {
		switch last := &w.out[len(w.out)-1]; {
		case last.Starts:
		case last.Kind == Loop:
			last.Starts = true
			return
		case last.Kind == End:
			last.Origin = origin
			return
		}
	}
	w.add(Stmt{Kind: CommentStmt, Origin: origin})
}

// onlyJumps returns the target of an arm that is one block with just a jump, or NoBlock.
func (w *writer) onlyJumps(arm *sequence) ir.BlockID {
	if arm == nil || !w.folds.opt.Fold || len(arm.items) > 1 || arm.items[0].loop {
		return ir.NoBlock
	}
	b := w.f.Block(arm.items[0].block)
	first := slices.IndexFunc(b.Instrs, func(in *ir.Instr) bool { return !w.folds.hides(in) })
	if first < 0 || b.Instrs[first].Kind != ir.Jump || len(b.Stray) > 0 || len(w.g.Preds(b.ID)) > 1 {
		return ir.NoBlock
	}
	return b.Targets()[0]
}

// jump adds the statement that leads from the end of b to a block, if it needs one.
func (w *writer) jump(b *ir.Block, to ir.BlockID, s scope) {
	if to != s.follow {
		w.add(w.transfer(b, to, s))
	}
}

// transfer returns the statement that leads from the end of b to a block. It
// is Empty if control gets there by itself.
func (w *writer) transfer(b *ir.Block, to ir.BlockID, s scope) Stmt {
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
		stmt.Kind, stmt.Name = w.farJump(to)
		if w.g.Reachable(b.ID) && stmt.Kind == Goto {
			w.gotos++
		} else if w.g.Reachable(b.ID) {
			w.labelledJumps++
		}
	}
	return stmt
}

// farJump returns a jump to a block that needs a label, and sees that it gets one.
func (w *writer) farJump(to ir.BlockID) (Kind, string) {
	t, around := &w.targets[to], w.places[to].around
	switch {
	case t.body != nil && t.body.open:
		loop := &w.out[t.loop]
		loop.Label = w.f.Label(loop.Block)
		return Continue, loop.Label
	case around != nil && around.open && !t.begun:
		if !t.broken {
			t.broken, t.breaks = true, int32(around.control)
		}
		return Break, w.f.Label(to)
	}
	t.labelled = true
	return Goto, w.f.Label(to)
}

// branch adds the two-way branch that ends b. Its condition is negated if the
// true side is the one that control takes by itself.
func (w *writer) branch(b *ir.Block, s scope) {
	origin, cond := terminatorOf(b), asItIs
	yes, no := b.Targets()[0], b.Targets()[1]
	if w.isDetour(b, yes, no, s) {
		origin.Via, origin.HasVia = yes, true
		yes = s.follow
	} else if w.isDetour(b, no, yes, s) {
		origin.Via, origin.HasVia = no, true
		no = s.follow
	}
	if yes == s.follow && yes != no {
		cond = negated
		yes, no = no, yes
	}
	if w.armOf(b.ID, yes) == nil && w.armOf(b.ID, no) == nil {
		guarded := Stmt{Kind: Empty, Origin: origin}
		if yes != no {
			guarded = w.transfer(b, yes, s)
		}
		guarded.test = cond
		w.add(guarded)
		w.jump(b, no, s)
		return
	}
	s.nextCase = ir.NoBlock // nothing falls through from inside a statement
	if to := w.onlyJumps(w.armOf(b.ID, yes)); to != ir.NoBlock && to != s.follow && no == s.follow &&
		!origin.HasVia {
		guarded := w.transfer(b, to, s)
		guarded.test = cond
		guarded.Via, guarded.HasVia = yes, true
		w.add(guarded)
		return
	}
	w.add(Stmt{Kind: If, Origin: origin, test: cond})
	origin = terminatorOf(b)
	w.arm(b, yes, s)
	if no != s.follow {
		w.then(Stmt{Kind: Else, Origin: origin})
		w.arm(b, no, s)
	}
	w.then(Stmt{Kind: End, Origin: origin})
}

// isDetour reports whether one side of b's branch is an empty block on the way
// to what follows, while the other is an arm. Such a side needs no clause.
func (w *writer) isDetour(b *ir.Block, side, other ir.BlockID, s scope) bool {
	return s.follow != ir.NoBlock && w.armOf(b.ID, other) != nil && w.onlyJumps(w.armOf(b.ID, side)) == s.follow
}

// arm queues the statements for one target of the branch or switch that ends b.
func (w *writer) arm(b *ir.Block, to ir.BlockID, s scope) {
	if seq := w.armOf(b.ID, to); seq != nil {
		w.nest(seq, s)
	} else {
		w.then(w.transfer(b, to, s))
	}
}

func (w *writer) cases(b *ir.Block, s scope) {
	origin, inner := terminatorOf(b), s
	inner.follow, inner.breaks = ir.NoBlock, s.follow
	w.add(Stmt{Kind: Switch, Origin: origin, test: asItIs})
	targets := w.switchTargets(w.g, b)
	for i, t := range targets {
		if t.to == inner.breaks && slices.Equal(t.indices, []int{0}) {
			continue
		}
		inner.nextCase = ir.NoBlock
		if t.body != nil && i+1 < len(targets) && targets[i+1].body != nil {
			inner.nextCase = targets[i+1].to
		}
		w.then(Stmt{Kind: Case, Origin: origin, Name: w.caseHeading(b.Term(), t.indices)})
		w.arm(b, t.to, inner)
	}
	w.then(Stmt{Kind: End, Origin: origin})
}

// caseHeading lists some operands of a switch. Index 0, if it is there, is last.
func (w *writer) caseHeading(term *ir.Instr, indices []int) string {
	var values []string
	for _, n := range indices {
		if n != 0 {
			values = append(values, w.folds.m.OperandText(w.f, term.Args[n]))
		}
	}
	switch len(values) {
	case 0:
		return "default:"
	case len(indices):
		return "case " + strings.Join(values, ", ") + ":"
	}
	return "case " + strings.Join(values, ", ") + ": default:"
}
