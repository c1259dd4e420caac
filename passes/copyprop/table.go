package copyprop

// The table says what each part of each variable holds at the current point of the
// walk. A variable is a tree of places, such as s, s.p and s.p.x. Each place points
// to the latest write of itself and to the latest write below it, so the last write
// that may touch a place is found along one path from the root. Every such pointer is
// set through an undo log. Leaving a subtree of the dominator tree unwinds the log,
// as a scoped hash table does in value numbering.

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/locals"
)

// A place is a variable or a part of one. The places that code names form a
// tree, so a large array costs only the elements that are used.
type place struct {
	v        *locals.Var
	path     []int
	exact    bool // no index is locals.Any
	key      int
	parent   *place
	children map[int]*place

	write *fact // the latest write of just this place
	below *fact // the latest of any place inside it
	read  *fact // the latest load of it that was kept
}

// covers reports whether a write of p may hit all of q.
func (p *place) covers(q *place) bool {
	return len(p.path) <= len(q.path) && p.v == q.v &&
		slices.EqualFunc(p.path, q.path[:len(p.path)], func(i, j int) bool { return i == j || i == locals.Any })
}

// overlaps reports whether p and q may share a component.
func (p *place) overlaps(q *place) bool {
	n := min(len(p.path), len(q.path))
	return p.v == q.v && slices.EqualFunc(p.path[:n], q.path[:n], func(i, j int) bool {
		return i == j || i == locals.Any || j == locals.Any
	})
}

func (p *place) spell(m *ir.Module) string {
	text, t := p.v.Name, p.v.Type
	for _, i := range p.path {
		var part string
		t, part = m.Dialect.(ir.Composites).Member(m, t, max(i, 0))
		if i == locals.Any {
			part = "[?]"
		}
		text += part
	}
	return text
}

// A fact is one entry of the table. Facts never change, and each links to the
// one before it, so a step keeps the whole table by keeping the newest.
type fact struct {
	kind  factKind
	loop  bool       // join heads a loop that holds instr
	instr ir.InstrID // the store, or the load
	join  ir.BlockID // where it was forgotten
	value ir.Operand
	place *place
	time  int
	prev  *fact
}

type factKind uint8

const (
	stored    factKind = iota // place holds value
	loaded                    // likewise, since a load that was kept says so
	clobbered                 // a store with a variable index may have hit place
	killed                    // a store on some path to join may have
)

func later(a, b *fact) *fact {
	if a == nil || b != nil && b.time > a.time {
		return b
	}
	return a
}

// A table holds what is known at one point of a walk down the dominator tree.
type table struct {
	roots   []*place // by variable
	places  int
	newest  *fact
	clock   int
	undoLog []undoEntry
	scopes  []scope // the dominators of the current block
}

type undoEntry struct {
	slot **fact
	old  *fact
}

// A scope is the table as it was before a block.
type scope struct {
	block   ir.BlockID
	undoLog int
}

func newTable(vars int) *table { return &table{roots: make([]*place, vars)} }

func (t *table) place(v *locals.Var, path []int) *place {
	if t.roots[v.Index] == nil {
		t.places++
		t.roots[v.Index] = &place{v: v, exact: true, key: t.places}
	}
	p := t.roots[v.Index]
	for _, i := range path {
		p = t.child(p, i)
	}
	return p
}

func (t *table) child(p *place, i int) *place {
	if p.children == nil {
		p.children = map[int]*place{}
	}
	if p.children[i] == nil {
		t.places++
		p.children[i] = &place{v: p.v, path: append(slices.Clip(p.path), i), exact: p.exact &&
			i != locals.Any, key: t.places, parent: p}
	}
	return p.children[i]
}

// enter goes back to the end of idom and opens a scope for b. It reports
// whether that took back any fact.
func (t *table) enter(b, idom ir.BlockID) (backedUp bool) {
	keep := len(t.undoLog)
	for n := len(t.scopes) - 1; n >= 0 && t.scopes[n].block != idom; n-- {
		keep, t.scopes = t.scopes[n].undoLog, t.scopes[:n]
	}
	backedUp = keep < len(t.undoLog)
	for _, o := range slices.Backward(t.undoLog[keep:]) {
		*o.slot = o.old
	}
	t.undoLog = t.undoLog[:keep]
	t.scopes = append(t.scopes, scope{b, keep})
	return backedUp
}

func (t *table) add(f fact) *fact {
	t.clock++
	f.time, f.prev = t.clock, t.newest
	set := func(slot **fact) {
		t.undoLog = append(t.undoLog, undoEntry{slot, *slot})
		*slot = &f
	}
	set(&t.newest)
	if f.kind == loaded {
		set(&f.place.read)
		return &f
	}
	set(&f.place.write)
	for p := f.place.parent; p != nil; p = p.parent {
		set(&p.below)
	}
	return &f
}

// lastWrite returns the latest write that may have touched an exact place, or nil.
func (t *table) lastWrite(p *place) *fact { return t.roots[p.v.Index].lastWriteAt(p.path) }

// lastWriteAt recurses no deeper than a path is long, which locals limits.
func (p *place) lastWriteAt(path []int) *fact {
	switch {
	case p == nil:
		return nil
	case len(path) == 0:
		return later(p.write, p.below)
	}
	return later(p.write,
		later(p.children[path[0]].lastWriteAt(path[1:]), p.children[locals.Any].lastWriteAt(path[1:])))
}

// lookup returns a fact that gives the value of all of an exact place, or nil,
// and the last write that may have touched it.
func (t *table) lookup(p *place) (holder, write *fact) {
	write = t.lastWrite(p)
	if write != nil && write.kind == stored && write.place.covers(p) {
		return write, write
	}
	for q := p; q != nil; q = q.parent {
		if q.read != nil && later(write, q.read) == q.read {
			return q.read, write
		}
	}
	return nil, write
}

// part returns the part of f's value that a place inside f's own holds.
func (f *fact) part(p *place) ir.Part { return ir.Part{Of: f.value, Path: p.path[len(f.place.path):]} }

// block returns the block that the walk is in.
func (t *table) block() ir.BlockID { return t.scopes[len(t.scopes)-1].block }
