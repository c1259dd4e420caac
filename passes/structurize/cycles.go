package structurize

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// makeReducible gives every cycle one entry, and returns the facts of the
// result. Each round takes the outermost cycles that have several, since
// rerouting those changes which cycles lie inside them.
func makeReducible(w *rewire.Rewirer, input *flow.Facts) (*flow.Facts, error) {
	w.Phase("single entries")
	for x := input; ; {
		if w.Func() != input.Func { // the first edit makes a copy
			x = flow.Analyze(w.Func())
		}
		var last *flow.Loop
		for _, l := range x.Loops().All {
			if l.Irreducible() && (last == nil || !x.Loops().Contains(last, l.Header)) {
				last = l
				if err := funnelEntries(w, x.Graph(), l.Entries); err != nil {
					return nil, err
				}
			}
		}
		if last == nil {
			return x, nil
		}
	}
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
		if err := w.DemotePhis(entry, w.Name(entry)+" is one of several entries of a cycle, and its edges are about to move"); err != nil {
			return err
		}
		for _, p := range g.Preds(entry) {
			if targets[p] == nil {
				sources = append(sources, p)
			}
			targets[p] = append(targets[p], entry)
		}
	}
	selector, header := w.NewSelector("enter"), w.NewBefore(w.Stem(entries[0])+"_cycle", entries[0])
	selector.Dispatch(header, slices.Clone(entries))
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
	w.Step(fmt.Sprintf("A loop has one way in, but this cycle is entered at %s. Every edge to one of them now stores its target in the variable %s, and goes to the new header %s, which tests it.",
		w.Names(entries), selector.Name, w.Name(header)), slices.Concat([]ir.BlockID{header}, entries, sources)...)
	return nil
}
