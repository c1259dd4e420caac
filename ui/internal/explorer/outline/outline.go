// Package outline arranges a timeline's steps as a tree that folds: pass,
// function, phase, step. Every node stands for a run of steps, so looking at a
// pass or a phase is the same thing as looking at one step.
package outline

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/timeline"
)

// Kind says what a node stands for.
type Kind uint8

// The kinds of node.
const (
	Pass     Kind = iota // a span; a leaf if it has one step
	Func                 // a pass's steps in one of several functions
	Phase                // the steps of one phase
	Step                 // one step of several
	Idle                 // passes in a row that changed nothing
	Epilogue             // what a log says after its last step
)

// A Node is the steps First to Last.
type Node struct {
	Kind        Kind
	First, Last int
	Depth       int
	Parent      int // -1 at the top

	end int // it and its descendants are the nodes up to here
}

// A Tree is the nodes of one timeline in preorder, and which of them are open.
type Tree struct {
	Nodes []Node

	steps *timeline.Timeline
	only  string
	leaf  []int // by step
	open  []int // sorted
	rows  []int // the nodes on show, in order
}

// New returns the tree of t, with every node closed. If only names a function,
// dumps of other functions count as idle.
func New(t *timeline.Timeline, only string) *Tree {
	tree := &Tree{steps: t, only: only, leaf: make([]int, t.Len())}
	for spans := t.Spans(); len(spans) > 0; {
		n := 0
		for n < len(spans) && tree.IsIdle(spans[n].First) {
			n++
		}
		if n < 2 {
			tree.addSpan(-1, spans[0])
			spans = spans[1:]
			continue
		}
		run := tree.add(-1, Idle, spans[0].First, spans[n-1].Last)
		for _, s := range spans[:n] {
			tree.addSpan(run, s)
		}
		spans = spans[n:]
	}
	if t.Epilogue != "" {
		tree.add(-1, Epilogue, t.Len()-1, t.Len()-1)
	}
	tree.list()
	return tree
}

// IsIdle reports whether step n was read and shows nothing new.
func (t *Tree) IsIdle(n int) bool {
	s := t.steps.Step(n)
	return n > 0 && s.Source != nil && (!s.Changed || t.isElsewhere(n))
}

func (t *Tree) isElsewhere(n int) bool {
	f := t.steps.Step(n).Func
	return t.only != "" && f != "" && f != t.only
}

func (t *Tree) add(parent int, kind Kind, first, last int) int {
	node := Node{Kind: kind, First: first, Last: last, Parent: parent}
	if parent >= 0 {
		node.Depth = t.Nodes[parent].Depth + 1
	}
	t.Nodes = append(t.Nodes, node)
	for n := len(t.Nodes) - 1; n >= 0; n = t.Nodes[n].Parent {
		t.Nodes[n].end = len(t.Nodes)
	}
	return len(t.Nodes) - 1
}

func (t *Tree) addSpan(parent int, span timeline.Span) {
	pass := t.add(parent, Pass, span.First, span.Last)
	if span.First == span.Last {
		t.leaf[span.First] = pass
		return
	}
	function := func(s *timeline.Step) string { return s.Func }
	if t.runEnd(span.First, span.Last, function) == span.Last {
		t.addPhases(pass)
		return
	}
	for first := span.First; first <= span.Last; {
		last := t.runEnd(first, span.Last, function)
		t.addPhases(t.add(pass, Func, first, last))
		first = last + 1
	}
}

func (t *Tree) addPhases(parent int) {
	phase := func(s *timeline.Step) string { return s.Phase }
	for n := t.Nodes[parent].First; n <= t.Nodes[parent].Last; {
		under, last := parent, t.runEnd(n, t.Nodes[parent].Last, phase)
		if t.steps.Step(n).Phase != "" {
			under = t.add(parent, Phase, n, last)
		}
		for ; n <= last; n++ {
			t.leaf[n] = t.add(under, Step, n, n)
		}
	}
}

// runEnd returns the last step, up to limit, of the run that has first's key.
func (t *Tree) runEnd(first, limit int, key func(*timeline.Step) string) int {
	last := first
	for last < limit && key(t.steps.Step(last+1)) == key(t.steps.Step(first)) {
		last++
	}
	return last
}

func (t *Tree) list() {
	t.rows = t.rows[:0]
	for n := 0; n < len(t.Nodes); {
		t.rows = append(t.rows, n)
		if t.IsOpen(n) {
			n++
		} else {
			n = t.Nodes[n].end
		}
	}
}

// Rows returns the nodes that are not inside a closed one.
func (t *Tree) Rows() []int { return t.rows }

// RowOf returns the row of a node, or of the closed node that hides it.
func (t *Tree) RowOf(node int) int {
	after, _ := slices.BinarySearch(t.rows, node+1)
	return after - 1
}

// Leaf returns the node of a single step.
func (t *Tree) Leaf(step int) int { return t.leaf[step] }

// PassOf returns the node of the pass that holds a step.
func (t *Tree) PassOf(step int) int {
	n := t.leaf[step]
	for t.Nodes[n].Kind != Pass {
		n = t.Nodes[n].Parent
	}
	return n
}

// IsLeaf reports whether a node has no children.
func (t *Tree) IsLeaf(node int) bool { return t.Nodes[node].end == node+1 }

// IsOpen reports whether a node shows its children.
func (t *Tree) IsOpen(node int) bool {
	_, open := slices.BinarySearch(t.open, node)
	return open
}

// SetOpen opens or closes a node.
func (t *Tree) SetOpen(node int, open bool) {
	switch at, was := slices.BinarySearch(t.open, node); {
	case open && !was && !t.IsLeaf(node):
		t.open = slices.Insert(t.open, at, node)
	case !open && was:
		t.open = slices.Delete(t.open, at, at+1)
	}
	t.list()
}

// Reveal opens the nodes above one, and closes all others.
func (t *Tree) Reveal(node int) {
	var above []int
	for n := t.Nodes[node].Parent; n >= 0; n = t.Nodes[n].Parent {
		above = slices.Insert(above, 0, n)
	}
	if !slices.Equal(above, t.open) {
		t.open = above
		t.list()
	}
}

// NextStep returns the nearest step after from, or before it if dir is -1,
// that is neither idle nor about another function, if there is one.
func (t *Tree) NextStep(from, dir int) (int, bool) {
	n := from + dir
	for 0 < n && n < len(t.leaf) && (t.IsIdle(n) || t.isElsewhere(n)) {
		n += dir
	}
	return n, 0 <= n && n < len(t.leaf)
}

// NextPass returns the node of the nearest pass that ends after a step, or
// before it if dir is -1, and is not idle, if there is one.
func (t *Tree) NextPass(from, dir int) (int, bool) {
	if pass := t.Nodes[t.PassOf(from)]; dir < 0 {
		from = pass.First
	} else if from < pass.Last {
		return t.PassOf(from), true
	}
	if n, ok := t.NextStep(from, dir); ok {
		return t.PassOf(n), true
	}
	return 0, false
}

// Find returns the innermost node of the steps first to last, or else the
// node of the last alone. It takes a step past the end for the last one.
func (t *Tree) Find(first, last int) int {
	leaf := t.leaf[min(last, len(t.leaf)-1)]
	for n := leaf; n >= 0; n = t.Nodes[n].Parent {
		if t.Nodes[n].First == first && t.Nodes[n].Last == last {
			return n
		}
	}
	return leaf
}
