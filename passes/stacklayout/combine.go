package stacklayout

import "slices"

// outOfReach is the price of a move that the machine cannot make.
const outOfReach = 1000

// combine returns a layout from which both sides of a branch get theirs.
// It keeps the bottom that they share. Of the other slots it tries as many orders as
// there are slots, one swap apart, and takes the one that both sides reach most cheaply.
func (l *layouter) combine(zero, other stack) stack {
	n := 0
	for n < min(len(zero), len(other)) && zero[n] == other[n] {
		n++
	}
	common := zero[:n]
	zero = zero[n:]
	other = other[n:]
	if len(zero) == 0 || len(other) == 0 {
		return slices.Concat(common, l.shrink(slices.Concat(zero, other)))
	}
	var order stack
	for _, x := range slices.Concat(zero, other) {
		if !l.rematerializable(x) && !order.has(x) {
			order = append(order, x)
		}
	}
	cost := func() int { return l.swaps(order, zero) + l.swaps(order, other) }
	best, least := slices.Clone(order), cost()
	for i := 1; i < len(order); i++ {
		order[0], order[i] = order[i], order[0]
		if p := cost(); p < least {
			best = append(best[:0], order...)
			least = p
		}
	}
	return slices.Concat(common, best)
}

// shrink takes out of s, in place, the slots that can be pushed or copied again.
func (l *layouter) shrink(s stack) stack {
	for i := len(s) - 1; i >= 0; i-- {
		lowest := min(max(len(s)-1-(swapReach+1), 0), i)
		l.spend(1)
		if l.rematerializable(s[i]) || s[lowest:i].has(s[i]) {
			s[i] = s.top()
			s = s[:len(s)-1]
			i = len(s)
		}
	}
	return s
}

// swaps prices a shuffle by its swaps, and by what it cannot reach.
func (l *layouter) swaps(from, to stack) int {
	return l.cost(from, to, func(m move) int {
		cost := 0
		if m.kind == swap {
			cost++
		}
		if l.excess(m) > 0 {
			cost += outOfReach
		}
		return cost
	})
}

// cost sums the prices of a shuffle's moves. One that does not settle costs
// more than any that does.
func (l *layouter) cost(from, to stack, of func(move) int) (sum int) {
	moves, settled := l.shuffle(from, to)
	if !settled {
		return 2 * maxMoves * outOfReach
	}
	for _, m := range moves {
		sum += of(m)
	}
	return sum
}
