package flow

import "github.com/cfgstep/cfgstep/model/ir"

// Liveness finds where values or variables are still needed, one at a time, by
// walking back from their uses. Each answer costs the size of its live range,
// whatever the size of the function. It is not safe for concurrent use.
type Liveness struct {
	preds func(ir.BlockID) []ir.BlockID
	seen  []int // by block: the last question whose answer held it
	asked int
	live  []ir.BlockID
}

// NewLiveness returns an analysis of the graph that has these edges.
func NewLiveness(preds func(ir.BlockID) []ir.BlockID) *Liveness { return &Liveness{preds: preds} }

// LiveIn returns the blocks from whose start some path reads a thing before
// writing it, given the blocks that do so themselves. The next call reuses the
// result's memory.
func (l *Liveness) LiveIn(reads []ir.BlockID, writes func(ir.BlockID) bool) []ir.BlockID {
	l.asked++
	l.live = l.live[:0]
	for _, b := range reads {
		l.add(b)
	}
	for done := 0; done < len(l.live); {
		b := l.live[done]
		done++
		for _, p := range l.preds(b) {
			if !writes(p) {
				l.add(p)
			}
		}
	}
	return l.live
}

// Has reports whether the last result of LiveIn holds b.
func (l *Liveness) Has(b ir.BlockID) bool { return int(b) < len(l.seen) && l.seen[b] == l.asked }

func (l *Liveness) add(b ir.BlockID) {
	if short := int(b) + 1 - len(l.seen); short > 0 {
		l.seen = append(l.seen, make([]int, short)...)
	}
	if l.seen[b] != l.asked {
		l.seen[b] = l.asked
		l.live = append(l.live, b)
	}
}
