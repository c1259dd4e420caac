package stacklayout

import "slices"

// emit finds the shuffle to each place, and notes those that cannot be done.
// It takes blocks in file order, since each starts from its own entry layout.
func (l *layouter) emit() {
	l.phase(emitPhase)
	l.reach(&l.blocks[0].entry, l.arguments, l.blocks[0].entry.final())
	for _, b := range l.blocks {
		now := b.entry.final()
		for _, op := range b.ops {
			l.reach(&op.place, now, op.final())
			now = op.after(op.final())
		}
		if b.kind != ends && b.kind != terminates {
			l.reach(&b.exit, now, b.goal())
		}
	}
}

// goal returns the stack with which a block is left. That of a jump is the
// entry layout of its target, which stitching may have changed.
func (b *block) goal() stack {
	if b.kind == jumps {
		return b.succs[0].entry.final()
	}
	return b.exit.final()
}

// after returns what an operation makes of its entry layout. An assignment
// renames the top slots, and older copies of its variables become junk.
func (op *operation) after(entry stack) stack {
	s := slices.Concat(entry[:len(entry)-len(op.in)], op.out)
	for i, x := range s[:len(s)-len(op.out)] {
		if op.out.has(x) {
			s[i] = junk
		}
	}
	return s
}

func (l *layouter) reach(p *place, from, to stack) {
	l.at = p
	moves, settled := l.shuffle(from, to)
	p.start = from
	p.moves = slices.Clone(moves)
	p.emitted = l.steps + 1
	p.fault = l.findFault(p, to, settled)
	if p.fault != nil {
		l.faults = append(l.faults, p.fault)
		l.explainFault(p.fault)
	} else if len(moves) > 0 {
		l.explainShuffle(p, to)
	}
}
