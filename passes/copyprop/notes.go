package copyprop

import (
	"cmp"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// maxRows limits the table that is shown to the facts learned last.
const maxRows = 200

// names holds the function as the pass leaves it, which has every name that
// a step can need.
type names struct {
	m *ir.Module
	f *ir.Func
}

// notes returns the table that ends with a fact. It marks the rows that decide
// a place, and those that were forgotten at a block.
func (n *names) notes(newest *fact, about *place, join ir.BlockID) func() timeline.Notes {
	return func() timeline.Notes {
		facts, more := standing(newest)
		marked := deciding(facts, about)
		slices.SortFunc(facts, func(a, b *fact) int { return cmp.Or(a.place.v.Index-b.place.v.Index, a.time-b.time) })
		notes := timeline.Notes{Title: "Known values"}
		for _, f := range facts {
			notes.Table = append(notes.Table, timeline.Note{
				Text: f.place.spell(n.m) + " = " + n.valueText(f), Key: f.place.key,
				Marked: slices.Contains(marked, f) || f.kind == killed && f.join == join,
			})
		}
		if more {
			notes.Table = append(notes.Table, timeline.Note{Text: "… and older facts"})
		} else if newest == nil {
			notes.Table = []timeline.Note{{Text: "nothing yet"}}
		}
		return notes
	}
}

// deciding returns the facts, of some that are newest first, that a load of a
// place would depend on. The place may be nil.
func deciding(facts []*fact, at *place) (found []*fact) {
	for _, f := range facts {
		if at != nil && f.place.overlaps(at) {
			found = append(found, f)
			if f.place.covers(at) {
				break
			}
		}
	}
	return found
}

func (n *names) valueText(f *fact) string {
	switch {
	case f.kind == stored:
		return n.m.OperandText(n.f, f.value)
	case f.kind == loaded:
		return n.m.OperandText(n.f, f.value) + " (as loaded)"
	case f.kind == clobbered:
		return "? (variable index)"
	case f.loop:
		return "? (loop at " + n.f.Label(f.join) + ")"
	}
	return "? (forgotten at " + n.f.Label(f.join) + ")"
}

// standing returns the facts that no later one overrides, newest first, and
// whether it stopped short.
func standing(newest *fact) (shown []*fact, more bool) {
	seen := map[int][]*fact{} // by variable: those shown, and the writes that only a load hides
	for f := newest; f != nil; f = f.prev {
		newer := seen[f.place.v.Index]
		if slices.ContainsFunc(newer, func(g *fact) bool {
			return g.kind != loaded && (g.place.covers(f.place) || f.kind == loaded && g.place.overlaps(f.place))
		}) {
			continue
		}
		if len(shown) == maxRows {
			return shown, true
		}
		seen[f.place.v.Index] = append(newer, f)
		if !slices.ContainsFunc(newer, func(g *fact) bool { return g.place == f.place }) {
			shown = append(shown, f)
		}
	}
	return shown, false
}
