package lanes

// To find where the ways from a branch first meet, each successor is labelled with
// itself, and labels flow forward in reverse post-order. A block that gets two is a
// join, and passes on its own.
//
//	     B            labels:  p has p, and q has q
//	    / \                    j gets both, so it is a join
//	   p   q                   k gets only j
//	    \ /
//	     j ── k
//
// A loop around the branch is finished before anything outside it. Lanes that go
// round again may later leave by any exit, so the label that came back to the header
// goes to all exits. If another label had left already, lanes part in time.

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// The searches of one function visit at most so many blocks. After that, every branch is taken to be divergent.
const (
	leastBudget    = 1 << 18
	budgetPerBlock = 32
)

// A search follows the labels from one branch.
type search struct {
	*analysis
	from    ir.BlockID
	labels  map[ir.BlockID]ir.BlockID
	pending []ir.BlockID // labelled and not yet visited, the last in reverse post-order first
	visited []ir.BlockID
	met     []ir.BlockID // the joins
}

func (a *analysis) findJoins(from ir.BlockID) {
	if a.budget < 0 {
		return
	}
	s := &search{analysis: a, from: from, labels: map[ir.BlockID]ir.BlockID{}}
	for _, to := range a.g.Succs(from) {
		s.reach(to, to)
	}
	for l := a.x.Loops().Of(from); ; l = l.Parent {
		s.advanceIn(l)
		if l == nil || len(s.pending) < 2 {
			break
		}
		s.goRound(l)
	}
	a.joinVariables(s.visited, s.met)
	if a.budget < 0 {
		a.tangle(a.g.RPO)
	}
}

// reach brings a label to a block.
func (s *search) reach(b, label ir.BlockID) {
	old, labelled := s.labels[b]
	switch {
	case !labelled:
		s.labels[b] = label
		at, _ := slices.BinarySearchFunc(s.pending, b, func(p, b ir.BlockID) int { return s.g.Index(b) - s.g.Index(p) })
		s.pending = slices.Insert(s.pending, at, b)
	case old != label:
		s.labels[b] = b
		s.met = append(s.met, b)
		s.join(b)
	}
}

// advanceIn visits the pending blocks of a loop but for its header, or if l is nil, all
// of them. It stops when one is left, since all lanes are together there.
func (s *search) advanceIn(l *flow.Loop) {
	loops := s.x.Loops()
	for i := len(s.pending) - 1; i >= 0 && len(s.pending) > 1 && s.budget >= 0; i-- {
		b := s.pending[i]
		s.budget--
		if l != nil && (b == l.Header || !loops.Contains(l, b)) {
			continue
		}
		s.pending = slices.Delete(s.pending, i, i+1)
		s.visit(b)
		i = len(s.pending)
	}
}

func (s *search) visit(b ir.BlockID) {
	loops := s.x.Loops()
	s.visited = append(s.visited, b)
	for l := loops.Of(b); l != nil; l = l.Parent {
		if l.Irreducible() {
			s.enterTangle(l)
		}
	}
	for _, to := range s.g.Succs(b) {
		if l := loops.Of(to); !s.g.IsBack(b, to) || l != nil && loops.Contains(l, s.from) {
			s.reach(to, s.labels[b])
		}
	}
}

// enterTangle gives up on an irreducible cycle: lanes may leave it anywhere, and at any time.
func (s *search) enterTangle(l *flow.Loop) {
	if s.tangled[l] {
		return
	}
	s.tangled[l] = true
	s.tangle(l.Blocks)
	for _, exit := range s.exitsOf(l) {
		s.reach(exit, l.Header)
	}
}

// goRound takes the lanes that have come back to the header of a loop to its exits.
func (s *search) goRound(l *flow.Loop) {
	if l.Irreducible() {
		s.enterTangle(l)
	}
	i := slices.Index(s.pending, l.Header)
	if i < 0 {
		return
	}
	s.pending = slices.Delete(s.pending, i, i+1)
	label, exits := s.labels[l.Header], s.exitsOf(l)
	if slices.ContainsFunc(s.pending, func(b ir.BlockID) bool { return s.labels[b] != label }) {
		s.part(l, exits)
	}
	s.visited = append(s.visited, l.Blocks...)
	for _, exit := range exits {
		s.reach(exit, label)
	}
}

func (s *search) exitsOf(l *flow.Loop) (exits []ir.BlockID) {
	s.budget -= len(l.Blocks)
	for _, b := range l.Blocks {
		for _, to := range s.g.Succs(b) {
			if !s.x.Loops().Contains(l, to) {
				exits = append(exits, to)
			}
		}
	}
	return exits
}
