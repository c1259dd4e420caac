// Package splitnodes makes a graph reducible by copying blocks. It adds no test
// and no flag, so every run passes the same code in the same order as before.
//
// A cycle with several entries keeps one of them as its header. Whatever the
// other entries reach before they come to that header is copied, and the edges
// from outside go to the copies, which are then no part of the cycle:
//
//	 entry             entry
//	 /   \             /   \
//	a <-> b    =>     |    b'
//	                  |   /
//	                  a <-> b
//
// Smaller cycles, among the originals and among the copies, may still have
// several entries, and get their turn in the next round. Some graphs have no
// reducible form short of exponential size, so growth has a limit.
package splitnodes

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// Growth is how many times its blocks a function may grow to, unless the user says otherwise.
const Growth = 10

// Phases explains each phase of the pass to a student.
var Phases = map[string]string{
	"prepare": "A block that no path reaches never runs, and is deleted so that it counts as no way into a cycle.",
	"split": "A cycle with several entries keeps one as its header. Whatever the other entries reach before that " +
		"header is copied, and the edges from outside go to the copies. No test is added, but the code grows. " +
		"A value that a copied block hands to another block first moves into a variable, which both versions set.",
	"order": "SPIR-V wants each block to stand after those that dominate it, and the copies have changed which do.",
}

// Pass returns the pass that may let a function grow to some times its blocks.
func Pass(growth int) timeline.Pass {
	return func(r *timeline.Recorder) error { return run(r, growth) }
}

func run(r *timeline.Recorder, growth int) error {
	x := flow.Analyze(r.Func())
	if !slices.ContainsFunc(x.Loops().All, (*flow.Loop).Irreducible) {
		if len(x.Loops().All) > 0 {
			r.Step("Each cycle of " + phrase.Mark(x.Func.Name) + " has one entry already, so nothing is copied.")
		}
		return nil
	}
	w, err := rewire.New(r)
	if err != nil {
		return err
	}
	if err := w.CheckEdges(x.Graph()); err != nil {
		return err
	}
	w.Phase("prepare")
	w.Prune(x.Graph())
	w.Phase("split")
	s := &splitter{Rewirer: w, growth: growth, start: len(x.Graph().RPO), stems: map[ir.BlockID]string{}}
	s.convergent = map[ir.Global]bool{}
	for done := false; !done; {
		done, err = s.round()
		if err != nil {
			return err
		}
	}
	if w.Module().Dialect.Profile(w.Module(), w.Func()).Ordered {
		s.order()
	}
	return nil
}

// A splitter carries out the pass on one function.
type splitter struct {
	*rewire.Rewirer
	growth int
	start  int                   // how many blocks the input has
	stems  map[ir.BlockID]string // of each copy: the start of its name, which copies of it share

	convergent map[ir.Global]bool // the answers of functionConverges

	// These belong to one round. The facts are those from before its copies.
	x      *flow.Facts
	copyOf map[ir.BlockID]ir.BlockID
}

// round gives one entry to each outermost cycle that has several, and reports
// whether there was none.
func (s *splitter) round() (done bool, err error) {
	s.x, s.copyOf = flow.Analyze(s.Func()), map[ir.BlockID]ir.BlockID{}
	var plans []plan
	copied := map[ir.BlockID]bool{}
	for _, l := range s.x.Loops().All {
		isInner := len(plans) > 0 && s.x.Loops().Contains(plans[len(plans)-1].cycle, l.Header)
		if !l.Irreducible() || isInner {
			continue
		}
		p := s.cheapest(l)
		if p.convergent != ir.NoBlock {
			return false, s.refuseConvergent(p)
		}
		plans = append(plans, p)
		for _, b := range p.blocks {
			copied[b] = true
		}
	}
	if plans == nil {
		return true, nil
	}
	if size := len(s.x.Graph().RPO) + len(copied); (size-1)/s.start >= s.growth {
		return false, rewire.Refuse("Copying would take %s from %d blocks to at least %d, and the limit is %d "+
			"times its size. Raise N in split-nodes=N, or run structurize, which copies nothing.",
			phrase.Mark(s.Func().Name), s.start, size, s.growth)
	}
	if err := s.ConfineValues(s.x, copied); err != nil {
		return false, err
	}
	for _, p := range plans {
		s.announce(p)
		s.split(p)
	}
	return false, nil
}

func (s *splitter) refuseConvergent(p plan) error {
	return rewire.RefuseAt(p.convergent, "%s would have to be copied, but it holds an operation that depends on "+
		"which lanes run it together, and a copy would part them. Try structurize, which copies nothing.",
		s.Marked(p.convergent))
}

func (s *splitter) announce(p plan) {
	notes := map[ir.BlockID]timeline.Note{p.header: {Text: "stays an entry", Group: 1, Marked: true}}
	for _, b := range p.blocks {
		notes[b] = timeline.Note{Text: "to be copied", Group: 3, Marked: true}
	}
	s.Emit(timeline.Step{
		Reason: fmt.Sprintf("A loop has one way in, but this cycle is entered at %s. Keeping %s as its header "+
			"costs %s, of %s, which is the cheapest way found.",
			s.AllMarked(p.cycle.Entries), s.Marked(p.header), copies(len(p.blocks)), s.AllMarked(p.blocks)),
		Blocks: append([]ir.BlockID{p.header}, p.blocks...),
		Notes:  func() timeline.Notes { return timeline.Notes{Blocks: notes, OnGraph: true} },
	})
}

func copies(n int) string {
	if n == 1 {
		return "1 copy"
	}
	return fmt.Sprint(n, " copies")
}

func (s *splitter) order() {
	x := flow.Analyze(s.Func())
	place := rewire.Places(x.Func, x.Graph().Blocks)
	tooEarly := func(b ir.BlockID) bool { return place[b] < place[x.Dom().Idom(b)] }
	if slices.ContainsFunc(x.Graph().RPO[1:], tooEarly) {
		s.Phase("order")
		s.Step("The blocks are put in order: each comes after those that dominate it.", s.OrderBlocks()...)
	}
}
