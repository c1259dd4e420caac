package generate

const (
	mostLoopDepth = 3
	mostTrips     = 5
	boundMask     = 3 // of the part of a bound that is not constant
)

// A loop steps a counter until a comparison fails.
type loop struct {
	header  *block
	counter variable

	start, stride, limit int32
	predicate            int
	stepping             stepping
	isSwapped            bool // the bound is on the left
	leavesIfTrue         bool
	isDynamic            bool // the input adds to the limit

	bound           *value
	lowest, highest int32 // that the counter ever is
}

// A stepping says when the counter moves.
type stepping uint8

const (
	beforeTheTest stepping = iota // ++i < n
	afterTheTest                  // i++ < n
	inTheLatch                    // for (; i < n; i++)
)

// newLoop draws loops until one is seen to end soon, and sets its counter.
func (b *builder) newLoop(header *block, testsLast bool) *loop {
	for {
		l := &loop{
			header: header, counter: counter + variable(len(b.loops)),
			start: b.rng.Int32N(9) - 2, limit: b.rng.Int32N(11) - 2,
			stride:    []int32{1, 1, 1, 2, 3, -1, -1, -2}[b.rng.IntN(8)],
			predicate: b.rng.IntN(len(predicates)), stepping: stepping(b.rng.IntN(2)),
			isSwapped: b.oneIn(6), leavesIfTrue: b.oneIn(5), isDynamic: b.oneIn(4),
		}
		if b.isTame && !b.oneIn(4) {
			l.isSwapped, l.leavesIfTrue = false, false
			l.isDynamic = false
		}
		if !testsLast && (b.isKernel || !b.oneIn(4)) {
			l.stepping = inTheLatch
		}
		if b.isKernel && b.lastLoop != nil && !b.oneIn(4) {
			l.start, l.stride, l.limit = b.lastLoop.start, b.lastLoop.stride, b.lastLoop.limit
			l.predicate = b.lastLoop.predicate
		}
		trips, ends := l.simulate()
		idleOdds := 100
		if l.leavesIfTrue { // a pass that takes the test for one to stay sees several trips
			idleOdds = 2
		}
		isIdle := trips == 0 && !b.oneIn(idleOdds) || trips == 1 && !b.oneIn(4)
		if !ends || isIdle || trips > mostTrips-len(b.loops) {
			continue
		}
		l.bound = constant(uint32(l.limit))
		if l.isDynamic {
			l.bound = b.emit(opAdd, b.emit(opAnd, b.inputs[1], constant(boundMask)), l.bound)
		}
		b.set(l.counter, constant(uint32(l.start)))
		b.lastLoop = l
		return l
	}
}

// simulate runs the loop with each bound that it may have. It returns the most
// tests that pass, and whether the counter's range fits the cells.
func (l *loop) simulate() (longest int, ends bool) {
	l.lowest, l.highest = l.start, l.start
	last := l.limit
	if l.isDynamic {
		last += boundMask
	}
	for bound := l.limit; bound <= last; bound++ {
		for i, trips := l.start, 0; ; trips++ {
			tested := i
			i += l.stride
			if l.stepping == beforeTheTest {
				tested = i
			}
			l.lowest, l.highest = min(l.lowest, i), max(l.highest, i)
			longest = max(longest, trips)
			if l.highest-l.lowest >= cellCount {
				return 0, false
			}
			if !l.goesOn(uint32(tested), uint32(bound)) {
				break
			}
		}
	}
	return longest, true
}

func (l *loop) goesOn(x, y uint32) bool {
	if l.isSwapped {
		x, y = y, x
	}
	return predicates[l.predicate].holds(x, y) != l.leavesIfTrue
}

// step moves the counter, and returns its old and its new value.
func (b *builder) step(l *loop) (old, next *value) {
	old = b.get(l.counter)
	if l.stride < 0 && b.oneIn(2) {
		next = b.emit(opSub, old, constant(uint32(-l.stride)))
	} else {
		next = b.emit(opAdd, old, constant(uint32(l.stride)))
	}
	b.set(l.counter, next)
	return old, next
}

// test ends the block with the branch that stays in the loop or leaves it.
func (b *builder) test(l *loop, stay *block) {
	var x *value
	switch l.stepping {
	case beforeTheTest:
		_, x = b.step(l)
	case afterTheTest:
		x, _ = b.step(l)
	case inTheLatch:
		x = b.get(l.counter)
	}
	y := l.bound
	if l.isSwapped {
		x, y = y, x
	}
	holds := b.compare(l.predicate, x, y)
	if l.leavesIfTrue {
		b.leave(holds, l.header.merge, stay)
	} else {
		b.leave(holds, stay, l.header.merge)
	}
}
