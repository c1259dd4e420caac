package stacklayout

import "slices"

// throughBlock takes the operations of a block from last to first. If a shuffle
// would reach too deep, it starts again in tight mode.
func (l *layouter) throughBlock(b *block, tight bool) {
	wanted := b.exit.layout
	for i, op := range slices.Backward(b.ops) {
		l.spend(stepCost)
		l.set(&op.place, append(l.liveThrough(op, wanted, tight || op.recursive), op.in...))
		before := l.trim(op.layout)
		if i == 0 {
			l.set(&b.entry, before)
		}
		l.explainCrossing(op, before, wanted)
		if !tight && l.tooDeep(before, wanted) {
			l.explainTight(op)
			l.throughBlock(b, true)
			return
		}
		wanted = before
	}
}

// liveThrough returns what must lie under the inputs of an operation, in the
// order from which the wanted stack is reached with the least shuffling. It
// puts placeholders under the outputs, shuffles, and sees where each one lands.
// In tight mode what can be pushed again does not survive, but is pushed afterwards.
func (l *layouter) liveThrough(op *operation, wanted stack, tight bool) stack {
	target, kept := slices.Clone(wanted), make(stack, 0, len(wanted)+len(op.in))
	for i, x := range wanted {
		if !op.out.has(x) && (!tight || !l.rematerializable(x)) {
			target[i] = placeholder
			kept = append(kept, x)
		}
	}
	moves, settled := l.shuffle(append(slices.Repeat(stack{placeholder}, len(kept)), op.out...), target)
	if !settled {
		return kept
	}
	// A placeholder is followed by its negative starting place, which no slot is.
	origins := make(stack, len(kept), len(kept)+len(op.out))
	for i := range origins {
		origins[i] = ^slot(i)
	}
	origins = append(origins, op.out...)
	for _, m := range moves {
		origins = m.apply(origins)
	}
	for i, origin := range origins {
		if origin < 0 {
			kept[^origin] = wanted[i]
		}
	}
	return kept
}

// trim drops slots from the top while they can be pushed or copied again.
func (l *layouter) trim(s stack) stack {
	for len(s) > 0 {
		rest := s[:len(s)-1]
		if near := rest[max(len(rest)-(dupReach-1), 0):]; !l.rematerializable(s.top()) && !near.has(s.top()) {
			break
		}
		s = rest
	}
	return s
}
