package scene

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// The tables of a side, and their number.
const (
	Blocks = iota
	Loops
	Constructs
	Problems
	Tables
)

// A Table is the rows of a side pane. It makes a row only when asked for it.
type Table struct {
	Len     int
	Row     func(i int) (text, tag theme.Line)
	Subject func(i int) Subject

	rowOf []int32 // by block
}

// RowOf returns the row that stands for a block, or -1.
func (t *Table) RowOf(b ir.BlockID) int {
	if b < 0 || int(b) >= len(t.rowOf) {
		return -1
	}
	return int(t.rowOf[b])
}

// A Subject is what one row is about.
type Subject struct {
	At     listing.Row           // what the row selects; its Block may be NoBlock
	Func   string                // if set, the row only leads to this other function
	Holds  func(ir.BlockID) bool // the blocks to point out; may be nil
	Extent func(ir.BlockID) bool // the blocks of the construct or loop that it is about; may be nil
	Edges  []rules.Edge          // the edges to point out, the main one first
	Path   []ir.BlockID          // a path to point out
	Rule   string                // the rule that it breaks, if it is a problem
	Text   theme.Line            // says all about it
}

// LabelOf returns the selection of a whole block.
func LabelOf(b ir.BlockID) listing.Row {
	return listing.Row{Block: b, Instr: listing.NoInstr, Side: diff.After}
}

// indexRows lists, by block, the row that row gives for it.
func (s *Side) indexRows(row func(ir.BlockID) int) []int32 {
	rows := slices.Repeat([]int32{-1}, len(s.Func.Labels))
	for _, b := range s.Facts.Graph().Blocks {
		rows[b] = int32(row(b))
	}
	return rows
}

// finder returns a function that gives the index of an item, or -1.
func finder[T comparable](items []T) func(T) int {
	places := make(map[T]int, len(items))
	for i, item := range items {
		places[item] = i + 1
	}
	return func(item T) int { return places[item] - 1 }
}

func (s *Side) names(blocks []ir.BlockID) string {
	return strings.Join(phrase.SomeOf(blocks, 5, s.Func.Label), ", ")
}

// indented starts the row of a nested thing. Past a few levels it gives the
// depth as a number.
func indented(depth int) theme.Line {
	const deepest = 6
	if depth > deepest {
		return theme.Text(fmt.Sprintf("%*d ", deepest-1, depth), theme.Dim)
	}
	return theme.Text(strings.Repeat(" ", depth-1), theme.Plain)
}

var markTags = map[graph.Mark]theme.Span{
	graph.Changed: lineMarks[diff.Changed], graph.Added: lineMarks[diff.Added], graph.Removed: lineMarks[diff.Removed],
}

func newBlocks(s *Side) Table {
	g := s.Facts.Graph()
	s.Facts.Dom() // here, rather than at the first description of a block
	return Table{
		Len:   len(g.Blocks),
		rowOf: s.indexRows(finder(g.Blocks)),
		Row: func(i int) (text, tag theme.Line) {
			b, style := g.Blocks[i], theme.Plain
			if !g.Reachable(b) {
				style = theme.Dim
			}
			text = theme.Text(s.Func.Label(b), style)
			if len(g.Succs(b)) > 0 {
				text = text.Add(" → "+s.names(g.Succs(b)), theme.Dim)
			}
			if mark, ok := markTags[s.marks[b]]; ok {
				tag = theme.Text(strings.TrimSpace(mark.Text), mark.Style)
			}
			if row := s.Tables[Problems].RowOf(b); row >= 0 {
				tag = append(tag, severityMark(s.Problems[row])...)
			}
			return text, tag
		},
		Subject: func(i int) Subject { return Subject{At: LabelOf(g.Blocks[i]), Text: s.describeBlock(g.Blocks[i])} },
	}
}

func newLoops(s *Side) Table {
	forest := s.Facts.Loops()
	find := finder(forest.All)
	return Table{
		Len:   len(forest.All),
		rowOf: s.indexRows(func(b ir.BlockID) int { return find(forest.Of(b)) }),
		Row: func(i int) (text, tag theme.Line) {
			l := forest.All[i]
			text = indented(l.Depth)
			if l.Irreducible() {
				text = text.Add("irreducible ", theme.Warning)
			}
			return text.Add(s.names(l.Entries), theme.Plain), theme.Text(fmt.Sprint(len(l.Blocks)), theme.Dim)
		},
		Subject: func(i int) Subject { return s.describeLoop(forest.All[i]) },
	}
}

func (s *Side) describeLoop(l *flow.Loop) Subject {
	about := Subject{At: LabelOf(l.Header), Extent: func(b ir.BlockID) bool { return s.Facts.Loops().Contains(l, b) }}
	about.Holds = about.Extent
	for _, latch := range l.Latches[:min(len(l.Latches), mostEdges)] {
		about.Edges = append(about.Edges, rules.Edge{From: latch, To: l.Header})
	}
	kind, entry := "A natural loop", "its header"
	if l.Irreducible() {
		kind, entry = "An irreducible cycle", phrase.Count(len(l.Entries), "block")
	}
	text := fmt.Sprintf(" of %s at depth %d.", phrase.Count(len(l.Blocks), "block"), l.Depth)
	text += fmt.Sprintf(" It is entered at %s: %s.", entry, s.names(l.Entries))
	text += fmt.Sprintf(" It returns to %s from %s.", s.Func.Label(l.Header), s.names(l.Latches))
	about.Text = theme.Text(kind, theme.Strong).Add(text, theme.Plain)
	return about
}

func newConstructs(s *Side) Table {
	nest := s.roles.Nest
	find, tags := finder(nest.All), s.roles.Tags
	return Table{
		Len:   len(nest.All),
		rowOf: s.indexRows(func(b ir.BlockID) int { return find(nest.Of(b)) }),
		Row: func(i int) (text, tag theme.Line) {
			c := nest.All[i]
			text = indented(c.Depth).Add(c.Kind.String()+" ", theme.Keyword).Add(s.Func.Label(c.Head), theme.Plain)
			if c.Kind != flow.CaseConstruct && c.Kind != flow.ContinueConstruct {
				text = text.Add(" → "+s.Func.Label(c.Merge), theme.Dim)
				tag = theme.Text(tags[c.Head], theme.Keyword)
			}
			return text, tag
		},
		Subject: func(i int) Subject { return s.describeConstruct(nest.All[i]) },
	}
}

func (s *Side) describeConstruct(c *flow.Construct) Subject {
	text := fmt.Sprintf(" A construct of %s at depth %d.", phrase.Count(c.Size, "block"), c.Depth)
	switch c.Kind {
	case flow.CaseConstruct, flow.ContinueConstruct:
		text += fmt.Sprintf(" It belongs to the %s at %s.", c.Parent.Kind, s.Func.Label(c.Parent.Head))
	case flow.LoopConstruct:
		text += fmt.Sprintf(" Its merge block is %s, and its continue target %s.",
			s.Func.Label(c.Merge), s.Func.Label(c.Continue))
	default:
		text += fmt.Sprintf(" Its merge block is %s.", s.Func.Label(c.Merge))
	}
	return Subject{
		At:     LabelOf(c.Head),
		Holds:  s.extentOf(c),
		Extent: s.extentOf(c),
		Text:   theme.Text(fmt.Sprintf("%s %s:", c.Kind, s.Func.Label(c.Head)), theme.Strong).Add(text, theme.Plain),
	}
}

func (s *Side) extentOf(c *flow.Construct) func(ir.BlockID) bool {
	return func(b ir.BlockID) bool { return s.roles.Nest.Of(b).Within(c) }
}

// extentAt returns the extent of the construct that b heads, or nil.
func (s *Side) extentAt(b ir.BlockID) func(ir.BlockID) bool {
	if s.Declared(b) == nil {
		return nil
	}
	if c := s.roles.Nest.Of(b); c != nil && c.Head == b {
		return s.extentOf(c)
	}
	return nil
}
