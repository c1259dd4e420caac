package stacklayout

// The shuffler finds the opcodes that turn one stack into another. It is greedy:
// it counts how many copies of each slot the target lacks or has too many of, makes
// the first move that applies, and counts again. The moves, in order of preference:
//
//	pop     the top, if the target has no use for it
//	swap    the top down to a position that wants it
//	supply  by DUP or PUSH the slot that belongs where a surplus one lies
//	swap    up the slot that belongs on top
//	supply  the next slot, if the stack is too short
//	swap    any two slots that are out of order
//
// Before the stack grows, a slot that would sink out of DUP16's reach is dealt with
// first. A move may still be out of reach; the caller prices or reports it.

import "slices"

// The limits of the machine, and of one shuffle.
const (
	swapReach = 16   // the depth that SWAP16 exchanges with the top
	dupReach  = 15   // the depth that DUP16 copies
	maxHeight = 1024 // of the EVM's stack
	maxMoves  = 1000
)

type moveKind uint8

const (
	swap moveKind = iota
	pop
	supply // a DUP or a PUSH
)

// A move is one opcode of a shuffle.
type move struct {
	kind  moveKind
	why   cause
	slot  slot // that it brings to the top, or pops
	depth int  // of that slot; for supply, of its highest copy, or -1
}

// A cause is the case of the shuffler that made a move.
type cause uint8

const (
	isNext cause = iota
	isSpare
	goesHome
	makesRoom
	replacesSpare
	belongsOnTop
	reorders
	dropsJunk
	rescues
	beyondReach
)

// excess returns by how much a move is out of reach, or 0.
func (t slotTable) excess(m move) int {
	switch {
	case m.kind == swap:
		return max(m.depth-swapReach, 0)
	case m.kind == supply && !t.rematerializable(m.slot):
		return max(m.depth-dupReach, 0)
	}
	return 0
}

// A shuffler turns one stack into another, greedily. Its buffers serve one
// shuffle after another.
type shuffler struct {
	now, target stack
	deficit     []int32 // by slot: how many more copies the target needs
	moves       []move
	queue       []int // of positions to supply
	queued      []bool
	budget      int // how many more positions it may look at
}

func newShuffler(t slotTable, budget int) *shuffler {
	return &shuffler{deficit: make([]int32, len(t)), budget: budget}
}

func (s *shuffler) spend(work int) {
	s.budget -= work
	if s.budget < 0 {
		panic(outOfBudget)
	}
}

// shuffle returns the moves from one stack to another, which are valid until
// the next call, and whether they get there. Some may be out of reach.
func (s *shuffler) shuffle(from, to stack) (moves []move, settled bool) {
	for len(from) > 1 && len(to) > 1 && from[1] == junk && to[1] == junk && from[0] == junk && to[0] == junk {
		from, to = from[1:], to[1:] // junk at the bottom of both takes no part
	}
	s.now = append(s.now[:0], from...)
	s.target = to
	s.moves = s.moves[:0]
	for len(s.moves) < maxMoves {
		s.count()
		if !s.nextMove() {
			return s.moves, true
		}
	}
	return s.moves, false
}

// count fills in deficit for the slots of both stacks. A position whose target is
// junk needs whatever sits there.
func (s *shuffler) count() {
	s.spend(len(s.now) + len(s.target))
	for _, x := range s.target {
		s.deficit[x] = 0
	}
	for _, x := range s.now {
		s.deficit[x] = 0
	}
	for _, x := range s.now {
		s.deficit[x]--
	}
	for i, x := range s.target {
		if x == junk && i < len(s.now) {
			x = s.now[i]
		}
		s.deficit[x]++
	}
}

// compatible reports whether the slot at one position may end at another.
func (s *shuffler) compatible(from, to int) bool {
	return to < len(s.target) && (s.target[to] == junk || s.target[to] == s.now[from])
}

func (s *shuffler) misplaced(i int) bool  { return !s.compatible(i, i) }
func (s *shuffler) surplus(i int) bool    { return s.deficit[s.now[i]] < 0 }
func (s *shuffler) takesJunk(i int) bool  { return i < len(s.target) && s.target[i] == junk }
func (s *shuffler) disposable(i int) bool { return s.takesJunk(i) && s.deficit[s.now[i]] <= 0 }

// find returns the lowest position from one up that passes a test, or -1.
func (s *shuffler) find(from int, test func(int) bool) int {
	for i := max(from, 0); i < len(s.now); i++ {
		if test(i) {
			return i
		}
	}
	return -1
}

// nextMove applies the first case that fits, and reports whether there was one.
func (s *shuffler) nextMove() bool {
	top, short := len(s.now)-1, len(s.now) < len(s.target)
	if s.find(0, s.misplaced) < 0 {
		return short && s.provide(len(s.now), isNext)
	}
	if s.surplus(top) && !s.takesJunk(top) {
		return s.pop(isSpare)
	}
	if s.misplaced(top) || s.takesJunk(top) {
		if i := s.find(0,
			func(i int) bool { return s.misplaced(i) && s.now[i] != s.now[top] && s.compatible(top, i) }); i >= 0 {
			return s.sendDown(i)
		}
	}
	if i := s.find(0, func(i int) bool { return i < len(s.target) && s.misplaced(i) && s.surplus(i) }); i >= 0 {
		return s.provide(i, replacesSpare)
	}
	if i := s.find(0, func(i int) bool { return s.misplaced(i) && s.compatible(i, top) }); i >= 0 && s.misplaced(top) {
		return s.swap(i, belongsOnTop)
	}
	if short {
		return s.provide(len(s.now), isNext)
	}
	return s.reorder()
}

// sendDown swaps the top to its position, or if that is too deep, shortens the way.
func (s *shuffler) sendDown(to int) bool {
	top := len(s.now) - 1
	if top-to > swapReach {
		if i := s.find(top-swapReach, s.surplus); i >= 0 && i < top {
			s.swap(i, makesRoom)
			return !s.takesJunk(top) || s.pop(makesRoom)
		}
	}
	return s.swap(to, goesHome)
}

// reorder handles a stack that has the right slots in the wrong order.
func (s *shuffler) reorder() bool {
	top := len(s.now) - 1
	partner := func(from int) int {
		if i := s.find(from, func(i int) bool { return s.misplaced(i) && s.compatible(top, i) }); i >= 0 {
			return i
		}
		return s.find(from, func(i int) bool { return s.misplaced(i) && s.now[i] != s.now[top] })
	}
	if i := partner(top - swapReach); i >= 0 {
		return s.swap(i, reorders)
	}
	if s.disposable(top) {
		return s.pop(dropsJunk)
	}
	if i := s.find(top-swapReach, s.disposable); i >= 0 {
		return s.swap(i, dropsJunk) && s.pop(dropsJunk)
	}
	return s.swap(partner(0), beyondReach)
}

// provide supplies a position, unless a deep slot must be rescued first.
func (s *shuffler) provide(to int, why cause) bool {
	if s.rescue() || s.supply(to, why) {
		return true
	}
	panic("the shuffler finds nothing to supply")
}

// supply adds the slot that a position needs, if that is short. If it is not,
// a copy sits at some wrong position, and supplying that one frees it.
func (s *shuffler) supply(to int, why cause) bool {
	s.queue = append(s.queue[:0], to)
	s.queued = append(s.queued[:0], make([]bool, len(s.target))...)
	s.queued[to] = true
	for next := 0; next < len(s.queue); next++ {
		to = s.queue[next]
		if x := s.target[to]; s.deficit[x] > 0 {
			return s.push(x, why)
		}
		s.spend(len(s.now))
		for i := range min(len(s.now), len(s.target)) {
			if s.compatible(i, to) && s.misplaced(i) && !s.queued[i] {
				s.queue = append(s.queue, i)
				s.queued[i] = true
			}
		}
	}
	return false
}

// rescue helps the first slot that one more on the stack would put out of reach.
func (s *shuffler) rescue() bool {
	top := len(s.now) - 1
	for i := 0; top-i >= dupReach; i++ {
		x := s.now[i]
		switch {
		case !s.misplaced(i):
			if s.deficit[x] > 0 && x != junk && !s.now[i+1:].has(x) && s.target.has(x) {
				return s.push(x, rescues)
			}
		case i >= len(s.target):
		case s.compatible(top, i):
			return s.swap(i, rescues)
		case s.supply(i, rescues):
			return true
		default:
			if j := s.find(i+1, func(j int) bool { return s.compatible(j, i) }); j >= 0 {
				return s.swap(j, rescues)
			}
		}
	}
	return false
}

// The three moves return true, so that a case can end in one.

func (s *shuffler) swap(i int, why cause) bool {
	top := len(s.now) - 1
	s.moves = append(s.moves, move{swap, why, s.now[i], top - i})
	s.now[i], s.now[top] = s.now[top], s.now[i]
	return true
}

func (s *shuffler) pop(why cause) bool {
	s.moves = append(s.moves, move{pop, why, s.now.top(), 0})
	s.now = s.now[:len(s.now)-1]
	return true
}

func (s *shuffler) push(x slot, why cause) bool {
	s.moves = append(s.moves, move{supply, why, x, s.now.depth(x)})
	s.now = append(s.now, x)
	return true
}

// apply returns what a move makes of s, which it may overwrite.
func (m move) apply(s stack) stack {
	top := len(s) - 1
	switch m.kind {
	case swap:
		s[top], s[top-m.depth] = s[top-m.depth], s[top]
		return s
	case pop:
		return s[:top]
	}
	return append(s, m.slot)
}

// tooDeep reports whether a shuffle fails, or has a move that is out of reach.
func (l *layouter) tooDeep(from, to stack) bool {
	moves, settled := l.shuffle(from, to)
	return !settled || slices.ContainsFunc(moves, func(m move) bool { return l.excess(m) > 0 })
}
