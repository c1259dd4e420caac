package generate

import "slices"

// A chooser returns a number below n. It decides the graph and nothing else, so
// that small graphs can be listed by trying each of its answers.
type chooser func(n int) int

// A nester builds nested constructs, and uses up exactly the blocks that it is given.
type nester struct {
	*builder
	choose chooser
	breaks *block // the merge of the innermost switch, unless a loop is further in
}

func (b *builder) structured(choose chooser, blocks int) {
	b.isStructured = true
	b.begin(new(block))
	nester{builder: b, choose: choose}.sequence(blocks - 1)
	b.ret()
	b.finish()
}

// open places a block, gives it work, and follows it with some more.
func (n nester) open(first *block, more int) {
	n.place(first)
	n.work()
	n.sequence(more)
}

// plainLoop is the number of blocks in a for loop without branches, as glslang writes it.
const plainLoop = 5

// sequence adds constructs, one after the other. Each counts its merge block, but not the block that it starts in.
func (n nester) sequence(blocks int) {
	for blocks > 0 {
		size := 1
		if blocks > 1 {
			size = 2 + n.choose(blocks-1)
		}
		if n.isKernel && blocks >= plainLoop && n.oneIn(2) {
			size = plainLoop
		}
		blocks -= size
		merge := new(block)
		n.construct(size-1, merge)
		n.open(merge, 0)
		if n.varied && !n.isKernel && n.mayLoop() && n.used[counter+variable(len(n.loops))] && n.oneIn(2) {
			n.mix(hash, n.get(counter+variable(len(n.loops)))) // what the last loop left in it
		}
	}
}

func (n nester) construct(inside int, merge *block) {
	if inside == 0 {
		n.leave(nil, merge)
		return
	}
	switch kind := n.choose(5); {
	case (kind < 2 || n.isKernel && inside >= 3 || n.isTame && len(n.loops) == 0 && n.oneIn(2)) && n.mayLoop():
		n.loop(inside, merge)
	case kind == 2 && inside >= 2:
		n.switchOf(inside, merge)
	default:
		n.ifOf(inside, merge)
	}
}

func (n nester) mayLoop() bool {
	if n.isHelper { // its caller may be in loops too
		return len(n.loops) == 0
	}
	return len(n.loops) < mostLoopDepth
}

// exit ends an arm by going on to next, or with a return, a break or a continue.
func (n nester) exit(next *block) {
	targets := []*block{next, next, next, nil}
	if len(n.loops) > 0 {
		l := n.loops[len(n.loops)-1]
		targets = append(targets, l.header.merge, l.header.latch)
	}
	if n.breaks != nil {
		targets = append(targets, n.breaks)
	}
	target := targets[n.choose(len(targets))]
	switch {
	case n.isTame:
		n.leave(nil, next)
	case target == nil:
		n.ret()
	default:
		n.leave(nil, target)
	}
}

func (n nester) ifOf(inside int, merge *block) {
	inElse := n.choose(2) * n.choose(inside)
	then, otherwise := new(block), merge
	if inElse > 0 {
		otherwise = new(block)
	}
	succs := []*block{then, otherwise}
	if n.oneIn(3) {
		slices.Reverse(succs)
	}
	n.at.merge = merge
	n.leave(n.condition(), succs...)
	n.open(then, inside-inElse-1)
	n.exit(merge)
	if inElse > 0 {
		n.open(otherwise, inElse-1)
		n.leave(nil, merge)
	}
}

// switchOf builds a switch whose arms may fall through, and may have two labels.
func (n nester) switchOf(inside int, merge *block) {
	const mostArms = 4
	arms := make([]*block, 2+n.choose(min(inside, mostArms)-1))
	var succs []*block
	for i := range arms {
		arms[i] = new(block)
		succs = append(succs, arms[i])
		if n.varied && n.oneIn(5) && i < len(arms)-1 {
			succs = append(succs, arms[i])
		}
	}
	if n.choose(2) == 0 {
		succs = append(succs, merge)
	}
	n.at.merge = merge
	n.leaveBySwitch(n.selector(), succs)
	n.breaks = merge
	extra := inside - len(arms)
	for i, arm := range arms[:len(arms)-1] {
		share := n.choose(extra + 1)
		extra -= share
		n.open(arm, share)
		if n.choose(4) == 0 {
			n.leave(nil, arms[i+1])
		} else {
			n.exit(merge)
		}
	}
	n.open(arms[len(arms)-1], extra)
	n.leave(nil, merge)
}

// loop builds a counted loop. It tests in its header, in the block after that as
// glslang's do, or in its latch. The smallest is one block.
func (n nester) loop(inside int, merge *block) {
	header := &block{merge: merge, unroll: n.isTame || n.oneIn(2)}
	header.latch = header
	if inside > 1 {
		header.latch = new(block)
	}
	const inLatch, inHeader, afterHeader = 0, 1, 2
	test := n.choose(min(max(inside-1, 1), 3))
	if n.isTame && inside >= 3 && (n.isKernel || n.oneIn(2)) {
		test = afterHeader
	}
	l := n.newLoop(header, test == inLatch)
	n.leave(nil, header)
	n.place(header)
	n.loops = append(n.loops, l)
	n.breaks = nil
	body := inside - 2
	if test == afterHeader {
		next := new(block)
		n.leave(nil, next)
		n.place(next)
		body--
	}
	first := header.latch
	if body > 0 {
		first = new(block)
	}
	if test != inLatch {
		if !n.isKernel && n.oneIn(4) {
			n.work()
		}
		n.test(l, first)
	} else if first != header {
		n.work()
		n.leave(nil, first)
	}
	if body > 0 {
		n.open(first, body-1)
		n.leave(nil, header.latch)
	}
	if header.latch != header {
		n.place(header.latch)
	}
	if body <= 0 || !n.isKernel && n.oneIn(2) {
		n.work()
	}
	if test == inLatch {
		n.test(l, header)
	} else {
		if l.stepping == inTheLatch {
			n.step(l)
		}
		n.leave(nil, header)
	}
	n.loops = n.loops[:len(n.loops)-1]
}
