// Package analyses holds the passes that change nothing. Each works out a fact
// about the graph as a textbook does, one finding a step, and shows what it
// knows so far. Package flow has the fast versions, which the rest of cfgstep uses.
//
// A pass logs its findings. A step keeps only how long the log then was, and
// replays that much when somebody looks at it. Blocks that no path reaches take no part.
package analyses

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// An analysis is what all these passes start from.
type analysis struct {
	*timeline.Recorder
	x *flow.Facts
	g *flow.Graph
}

// begin opens a pass in its first phase. It refuses a fragment, whose missing blocks may hold any path.
func begin(r *timeline.Recorder, phase string) (analysis, error) {
	if r.Func().Partial {
		return analysis{}, rewire.Refuse("Only a fragment of %s is known, and an analysis needs the whole function.",
			phrase.Mark(r.Func().Name))
	}
	x := flow.Analyze(r.Func())
	a := analysis{r, x, x.Graph()}
	r.Phase(phase)
	if dead := slices.DeleteFunc(slices.Clone(a.g.Blocks), a.g.Reachable); len(dead) > 0 {
		r.Step(fmt.Sprintf("The analysis leaves out %s, which no path from the entry reaches.", a.names(dead)), dead...)
	}
	return a, nil
}

// A board is the notes of one step. Every reachable block has a note, though it may be empty.
type board struct{ timeline.Notes }

func (b *board) write(block ir.BlockID, group int, text string) {
	b.Blocks[block] = timeline.Note{Text: text, Group: group}
}

func (b *board) point(from, to ir.BlockID) { b.Edges = append(b.Edges, [2]ir.BlockID{from, to}) }

// say ends a step. draw fills in its notes, and may be called at any later time.
func (a analysis) say(reason string, focus []ir.BlockID, draw func(*board)) {
	notes := func() timeline.Notes {
		b := &board{timeline.Notes{OnGraph: true, Blocks: make(map[ir.BlockID]timeline.Note, len(a.g.RPO))}}
		draw(b)
		if len(focus) > 0 && b.Blocks[focus[0]].Text != "" {
			note := b.Blocks[focus[0]]
			note.Marked = true
			b.Blocks[focus[0]] = note
		}
		return b.Notes
	}
	a.Emit(timeline.Step{Reason: reason, Blocks: focus, Notes: notes})
}

func blocks(list ...ir.BlockID) []ir.BlockID { return list }

func (a analysis) label(b ir.BlockID) string { return a.x.Func.Label(b) }

// name returns the name of a block as a sentence marks it.
func (a analysis) name(b ir.BlockID) string { return phrase.Mark(a.label(b)) }

// mostNamed is how many blocks a sentence or a set lists before it counts the rest.
const mostNamed = 6

func (a analysis) names(list []ir.BlockID) string { return phrase.Series(list, mostNamed, a.name) }

// braces writes some blocks as a set.
func (a analysis) braces(list []ir.BlockID) string {
	return "{" + strings.Join(phrase.SomeOf(list, mostNamed, a.label), ", ") + "}"
}

// preds returns the predecessors of b that can run.
func (a analysis) preds(b ir.BlockID) []ir.BlockID {
	return slices.DeleteFunc(slices.Clone(a.g.Preds(b)), func(p ir.BlockID) bool { return !a.g.Reachable(p) })
}

// domTree returns the dominator tree as the rows of a table, with one block marked.
func (a analysis) domTree(marked ir.BlockID) []timeline.Note {
	const deepest = 24
	dom := a.x.Dom()
	depth, rows := make([]int, a.g.Len()), make([]timeline.Note, len(dom.Preorder))
	for i, b := range dom.Preorder {
		if i > 0 {
			depth[b] = min(depth[dom.Idom(b)]+1, deepest)
		}
		rows[i] = timeline.Note{Text: a.label(b), Key: int(b) + 1, Indent: depth[b], Marked: b == marked}
	}
	return rows
}
