package structurize

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// maxRounds is how deep cycles with several entries may nest. A deeper one gets
// a single header for all the cycles in it, which bounds both time and nesting.
const maxRounds = 32

// makeReducible gives every cycle one entry, and returns the facts of the
// result. Each round takes the outermost cycles that have several, since
// rerouting those changes which cycles lie inside them.
func makeReducible(w *rewire.Rewirer, input *flow.Facts) (*flow.Facts, error) {
	w.Phase("single entries")
	for round, x := 1, input; ; round++ {
		if w.Func() != input.Func { // the first edit makes a copy
			x = flow.Analyze(w.Func())
		}
		var last *flow.Loop
		for i, l := range x.Loops().All {
			if l.Irreducible() && (last == nil || !x.Loops().Contains(last, l.Header)) {
				entries := l.Entries
				last = l
				if round >= maxRounds {
					entries = withInnerHeaders(x.Loops().All[i:])
				}
				if err := funnelEntries(w, x.Graph(), entries); err != nil {
					return nil, err
				}
			}
		}
		if last == nil {
			return x, nil
		}
	}
}

// withInnerHeaders returns the entries of the first loop, and the headers of
// those that follow inside it. No cycle in it avoids them all.
func withInnerHeaders(loops []*flow.Loop) []ir.BlockID {
	blocks := slices.Clone(loops[0].Entries)
	for _, l := range loops[1:] {
		if l.Depth <= loops[0].Depth {
			break
		}
		blocks = append(blocks, l.Header)
	}
	slices.Sort(blocks)
	return slices.Compact(blocks)
}

// funnelEntries sends all edges into a cycle's entries, from inside and
// outside, through one new header.
//
//	a     b           a   b
//	|     |            \ /
//	p <-> q    =>    header <-.   goes where the selector says
//	                   / \    |
//	                  p   q --'
//	                  '-------'
func funnelEntries(w *rewire.Rewirer, g *flow.Graph, entries []ir.BlockID) error {
	var sources []ir.BlockID
	targets, number := map[ir.BlockID][]ir.BlockID{}, map[ir.BlockID]int{}
	for n, entry := range entries {
		number[entry] = n
		why := w.Marked(entry) + " is one of several entries of a cycle, and its edges are about to move"
		if err := w.DemotePhis(entry, why); err != nil {
			return err
		}
		for _, p := range g.Preds(entry) {
			if targets[p] == nil {
				sources = append(sources, p)
			}
			targets[p] = append(targets[p], entry)
		}
	}
	selector := w.NewSelector("enter")
	header := w.NewBefore(w.Stem(entries[0])+"_cycle", entries[0])
	selector.Dispatch(header, entries)
	for _, p := range sources {
		direct := targets[p]
		if w.Block(p).Term().Kind == ir.Switch && len(direct) > 1 {
			for i, stub := range w.Stubs(p, direct[1:]) {
				selector.Send(stub, direct[1+i], number[direct[1+i]], header)
			}
			direct = direct[:1]
		}
		for _, entry := range direct {
			selector.Send(p, entry, number[entry], header)
		}
	}
	w.Step(fmt.Sprintf("A loop has one way in, but this cycle is entered at %s. "+
		"Every edge to one of them now stores its target in the variable %s, and goes to the new header %s, "+
		"which tests it.",
		w.AllMarked(entries), phrase.Mark(selector.Name), w.Marked(header)),
		slices.Concat([]ir.BlockID{header}, entries, sources)...)
	return nil
}
