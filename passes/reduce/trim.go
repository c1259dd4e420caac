package reduce

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// trim takes away what the dialect offers, and reports whether anything went.
// Most of it can go at once, so it halves only the parts that cannot.
func (r *reducer) trim() bool {
	wins := r.wins
	trimmer, ok := r.best.Dialect.(ir.Trimmer)
	for kind := 0; ok && kind < len(trimmer.Trimmings()); kind++ {
		trimmer = r.best.Dialect.(ir.Trimmer) // each module that is read has its own
		trimming := trimmer.Trimmings()[kind](r.best)
		var gone []int
		var drop func(from, to int)
		drop = func(from, to int) {
			if from == to || r.err != nil {
				return
			}
			more := slices.Clone(gone)
			for i := from; i < to; i++ {
				more = append(more, i)
			}
			if r.tryTrimmed(trimming.Without(more)) {
				gone = more
			} else if middle := (from + to) / 2; middle > from {
				drop(middle, to)
				drop(from, middle)
			}
		}
		drop(0, trimming.Count)
	}
	return r.wins > wins
}

// tryTrimmed makes a candidate the best, if its text is shorter and it still has the fault.
func (r *reducer) tryTrimmed(m *ir.Module) bool {
	r.err = r.ctx.Err()
	if r.err != nil || m == nil || length(m) >= length(r.best) {
		return false
	}
	return r.test(m, r.fault.withoutBlocks())
}

func length(m *ir.Module) int {
	text, _ := m.Dialect.Write(m, m.Dialect.Forms()[0]) // what cannot be written has nothing to trim
	return len(text)
}
