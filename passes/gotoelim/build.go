package gotoelim

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// A jump is an edge that does not lead to the next block.
type jump struct {
	from, to int  // places in the order
	plain    bool // it is always taken, once reached
	negated  bool // it is the false side of the branch
}

// jumpsOf returns the jumps of the blocks, in order. Of two in one block, the
// one that is tested is the one that goes back, or else the shorter.
func jumpsOf(f *ir.Func, order []ir.BlockID) []jump {
	place := rewire.Places(f, order)
	var jumps []jump
	for i, b := range order {
		rank := func(to ir.BlockID) int {
			switch at := place[to]; {
			case at <= i:
				return i - at
			case at > i+1:
				return at
			}
			return len(order)
		}
		targets := f.Block(b).Targets()
		if len(targets) == 2 {
			side := 0
			if rank(targets[1]) < rank(targets[0]) {
				side = 1
			}
			jumps = append(jumps, jump{from: i, to: place[targets[side]], negated: side == 1})
			targets = targets[1-side:][:1]
		}
		if len(targets) == 1 && place[targets[0]] != i+1 {
			jumps = append(jumps, jump{from: i, to: place[targets[0]], plain: true})
		}
	}
	return jumps
}

// A builder makes the first tree. Version 0 has every jump as it is, and
// version n+1 is the first in which jump n is an if, a loop or a flagged goto.
type builder struct {
	*tree
	jumps  []jump
	code   []*stmt // by place
	flags  []*flag // by place
	raw    []*stmt // by jump
	tail   *stmt
	scopes []scope
}

// A scope is an open if or loop, and the jump that it stands for.
type scope struct {
	open *stmt
	jump int
}

// newTree returns the statements of the blocks in an order, entry first.
func newTree(f *ir.Func, order []ir.BlockID) *tree {
	jumps := jumpsOf(f, order)
	b := &builder{tree: &tree{}, jumps: jumps, code: make([]*stmt, len(order)), flags: make([]*flag, len(order))}
	back := make([][]int, len(order)) // by place: the jumps back to it
	for n, j := range jumps {
		if j.to <= j.from {
			back[j.to] = append(back[j.to], n)
		}
	}
	b.steps = make([]step, 1+len(jumps))
	b.steps[0].kind = listed
	next := 0
	for at, block := range order {
		b.enter(at, block, back[at])
		for ; next < len(jumps) && jumps[next].from == at; next++ {
			b.place(next)
		}
	}
	b.add(0, stmt{kind: endFunc, block: order[len(order)-1]})
	left := len(jumps)
	b.steps[0].left = left
	for n, j := range jumps {
		s, raw := &b.steps[n+1], b.raw[n]
		b.remove(raw)
		raw.to = b.code[j.to]
		raw.died = version(n + 1)
		if s.kind != stayedGoto {
			left--
		}
		s.from = order[j.from]
		s.to = order[j.to]
		s.left = left
	}
	return b.tree
}

func (b *builder) add(born int, model stmt) *stmt {
	b.tail = b.insert(b.tail, model)
	b.tail.born = version(born)
	return b.tail
}

// enter adds a block, after closing the ifs that end before it, and with its
// label and its loop if it needs them.
func (b *builder) enter(at int, block ir.BlockID, back []int) {
	for len(b.scopes) > 0 && b.top().open.kind == ifStmt && b.jumps[b.top().jump].to == at {
		b.pop()
	}
	b.label(at, block)
	if n := len(back) - 1; n >= 0 && b.containsJump(back[n]) {
		b.scopes = append(b.scopes, scope{b.add(back[n]+1, stmt{kind: doStmt, block: block}), back[n]})
		back = back[:n]
	}
	if len(back) > 0 {
		b.flagOf(at, back[0])
		b.label(at, block)
	}
	b.code[at] = b.add(0, stmt{kind: codeStmt, block: block})
}

func (b *builder) top() scope { return b.scopes[len(b.scopes)-1] }

func (b *builder) pop() {
	s := b.top()
	b.scopes = b.scopes[:len(b.scopes)-1]
	b.close(s.open, b.tail)
	for b.tail.next != nil {
		b.tail = b.tail.next
		b.tail.born = s.open.born
	}
}

// containsJump reports whether a later jump stands inside the innermost scope.
func (b *builder) containsJump(n int) bool {
	switch {
	case len(b.scopes) == 0:
		return true
	case b.top().open.kind == doStmt:
		return n < b.top().jump
	}
	return b.jumps[n].from < b.jumps[b.top().jump].to
}

// containsPlace reports whether an if may reach up to a later block.
func (b *builder) containsPlace(at int) bool {
	switch {
	case len(b.scopes) == 0:
		return true
	case b.top().open.kind == doStmt:
		return at <= b.jumps[b.top().jump].from
	}
	return at <= b.jumps[b.top().jump].to
}

// flagOf returns the flag of a block. Jump n is the first that may need it.
func (b *builder) flagOf(at, n int) *flag {
	if b.flags[at] == nil {
		b.flags[at] = &flag{born: version(n + 1)}
	}
	return b.flags[at]
}

// label places the label of a block, if it has a flag and no label yet.
func (b *builder) label(at int, block ir.BlockID) {
	if f := b.flags[at]; f != nil && f.label == nil {
		f.label = b.add(int(f.born), stmt{kind: labelStmt, block: block, flag: f})
		b.tree.flags = append(b.tree.flags, f)
	}
}

// place adds jump n, and what it becomes.
func (b *builder) place(n int) {
	j, s := b.jumps[n], &b.steps[n+1]
	source, taken := b.code[j.from], always
	if !j.plain {
		taken = cond{branch: source, negated: j.negated}
	}
	b.raw = append(b.raw, b.add(0, stmt{kind: jumpStmt, block: source.block, cond: taken}))
	switch {
	case len(b.scopes) > 0 && b.top().jump == n:
		loop := b.top().open
		loop.cond = taken
		b.pop()
		loop.partner.prev.block = source.block
		s.kind, s.marks = becameLoop, [2]*stmt{loop, loop.partner.prev}
	case j.to > j.from && b.containsPlace(j.to):
		open := b.add(n+1, stmt{kind: ifStmt, block: source.block, cond: taken.not()})
		b.scopes = append(b.scopes, scope{open, n})
		s.kind, s.marks[0] = becameIf, open
	default:
		s.kind = stayedGoto
		s.flag = b.flagOf(j.to, n)
		b.add(n+1, stmt{kind: setStmt, block: source.block, flag: s.flag, cond: taken})
		s.marks[0] = b.add(n+1, stmt{kind: gotoStmt, block: source.block, flag: s.flag, cond: cond{flag: s.flag}})
	}
}

// gotos returns the gotos of the newest version, last first.
func (t *tree) gotos() []*stmt {
	all := slices.DeleteFunc(slices.Collect(t.at(t.newest())), func(s *stmt) bool { return s.kind != gotoStmt })
	slices.Reverse(all)
	return all
}
