package stacklayout

// Layouts are found by a backward dataflow analysis. A block is visited once its
// forward successors are finished. Its exit layout is what they need, and crossing
// its operations from last to first gives its entry layout. A backward jump at first
// sees an empty layout at the loop's header. So after each round, a loop whose latch
// lacks a slot that the header needs is reopened and visited again, until none does.

import "slices"

// A queue holds blocks, and takes them at either end.
type queue struct {
	front []*block // the foremost last
	back  []*block
}

func (q *queue) empty() bool { return len(q.front)+len(q.back) == 0 }

func (q *queue) take() (b *block) {
	if n := len(q.front); n > 0 {
		b, q.front = q.front[n-1], q.front[:n-1]
	} else {
		b, q.back = q.back[0], q.back[1:]
	}
	return b
}

// propagate gives each block layouts that serve its successors, and goes round
// loops until every backward jump supplies what its target needs.
func (l *layouter) propagate() {
	latches := slices.DeleteFunc(slices.Clone(l.breadthFirst), func(b *block) bool { return !b.jumpsBack() })
	l.phase(propagatePhase)
	for q := (&queue{front: []*block{l.blocks[0]}}); !q.empty(); {
		for !q.empty() {
			if b := q.take(); !b.finished && l.ready(b, q) {
				l.visit(b)
				q.back = append(q.back, b.preds...)
			}
		}
		l.phase(revisitPhase)
		for _, latch := range latches {
			if missing := l.missing(latch); len(missing) > 0 {
				q.front = append(q.front, latch)
				l.explainRevisit(latch, missing, l.reopen(latch))
			}
		}
	}
	if len(latches) > 0 {
		l.explainSettled(latches)
	}
}

// ready reports whether the forward targets of b are finished. It puts those
// that are not at the front, the non-zero side foremost.
func (l *layouter) ready(b *block, q *queue) bool {
	waiting := len(q.front)
	for _, to := range b.succs {
		if !to.finished && !b.jumpsBack() {
			q.front = append(q.front, to)
		}
	}
	return len(q.front) == waiting
}

func (l *layouter) visit(b *block) {
	l.spend(stepCost)
	l.at, b.finished = &b.exit, true
	var exit stack
	switch b.kind {
	case returns:
		exit = slices.Concat(l.results, stack{returnAddress})
	case jumps:
		exit = b.succs[0].entry.layout
	case branches:
		exit = append(l.combine(b.succs[0].entry.layout, b.succs[1].entry.layout), b.cond)
	}
	l.set(&b.exit, exit)
	if len(b.ops) == 0 {
		l.set(&b.entry, exit)
	}
	l.explainExit(b)
	l.throughBlock(b, false)
}

// missing returns what the target of a backward jump needs and does not get.
func (l *layouter) missing(latch *block) (lacking stack) {
	l.spend(len(latch.exit.layout) + 1)
	for _, x := range latch.succs[0].entry.layout {
		if !latch.exit.layout.has(x) && !lacking.has(x) {
			lacking = append(lacking, x)
		}
	}
	return lacking
}

// reopen marks as unfinished the blocks from a backward jump up to its target,
// and the predecessors of that. It returns them.
func (l *layouter) reopen(latch *block) []*block {
	header := latch.succs[0]
	reopened := search(latch, func(b *block) []*block {
		if b == header {
			return nil
		}
		return b.preds
	})
	for _, b := range header.preds {
		if !b.jumpsBack() || b.succs[0] != header {
			reopened = append(reopened, b)
		}
	}
	l.spend(len(reopened) * searchCost)
	for _, b := range reopened {
		b.finished = false
	}
	return reopened
}

// stitch gives both targets of each branch the stack that it leaves, since no
// code can run on an edge. What a target did not ask for is junk to it.
func (l *layouter) stitch() {
	l.phase(stitchPhase)
	for _, b := range l.breadthFirst {
		if b.kind != branches {
			continue
		}
		for _, to := range b.succs {
			entry := slices.Clone(b.exit.layout[:len(b.exit.layout)-1])
			for i, x := range entry {
				if !to.entry.layout.has(x) {
					entry[i] = junk
				}
			}
			l.set(&to.entry, entry)
		}
		l.explainStitch(b)
	}
}
