package graph

import (
	"fmt"
	"iter"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A Diagram is the boxes and edges of a function with their text, not yet placed.
type Diagram struct {
	Name  string // of the function
	Boxes []Box  // in file order, then the stubs
	Edges []Edge // by source, in the order of its terminator

	nodes []int // by BlockID: the box that shows it, or noNode
	first []int // by box, and one more: where its edges start
}

const noNode = -1

// A Box is a block, a fold or a stub.
type Box struct {
	Block ir.BlockID // of a fold, its head
	Title string     // the name, after any marks
	Badge string     // its declared roles, such as merge, if
	Lines []theme.Line
	Style theme.Style
	Fold  bool
	Stub  bool // a label that has no block

	Elided bool // a fold of blocks that a focus hides; it is one row high

	nextRound boxSet // the blocks of a focus that it leads to without a wire
	blamed    bool   // its title has the sign of a problem
	widest    int    // how wide its code may make it, if that is more than usual
	lazyRows  int    // before Lines, for code that is made only when it is painted
}

// An Edge stands for every branch from one box to another.
type Edge struct {
	From, To int    // indices of boxes
	Mark     string // T, F or case values
	Note     string // such as break, or what is wrong with it
	Style    theme.Style
	Elided   bool // it stands for paths through blocks that a focus hides
	Pointed  bool // see Layout.Pointing
}

// Label returns all the text of e.
func (e *Edge) Label() string { return join(" ", e.Mark, e.Note) }

// Text longer than this many cells is clipped.
const (
	widestName  = 40
	widestMark  = 16
	widestNote  = 32
	widestLabel = widestMark + widestNote + 2
)

// Describe returns the diagram of the function of x, which has the given problems.
func Describe(m *ir.Module, x *flow.Facts, problems []rules.Problem, o Options) *Diagram {
	return describe(m, x, problems, &o, false)
}

func describe(m *ir.Module, x *flow.Facts, problems []rules.Problem, o *Options, lazy bool) *Diagram {
	d := describer{Diagram: &Diagram{Name: x.Func.Name}, m: m, x: x, f: x.Func, o: o, lazy: lazy}
	switch {
	case o.Focus != nil:
		d.addFocusBoxes()
	case o.Notes.Regions != nil:
		d.addRegions()
	default:
		d.addBoxes()
	}
	d.addEdges()
	d.nameNextRounds()
	d.addBadges()
	d.addMarks()
	d.addProblems(problems)
	return d.Diagram
}

// BoxOf returns the box that shows b: its own, or that of the fold around it.
// It returns nil if there is none.
func (d *Diagram) BoxOf(b ir.BlockID) *Box {
	if n := d.node(b); n != noNode {
		return &d.Boxes[n]
	}
	return nil
}

func (d *Diagram) node(b ir.BlockID) int {
	if b < 0 || int(b) >= len(d.nodes) {
		return noNode
	}
	return d.nodes[b]
}

// edgesFrom yields the indices of the edges from a box, which may be noNode.
func (d *Diagram) edgesFrom(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if n == noNode {
			return
		}
		for e := d.first[n]; e < d.first[n+1]; e++ {
			if !yield(e) {
				return
			}
		}
	}
}

type describer struct {
	*Diagram
	m       *ir.Module
	x       *flow.Facts
	f       *ir.Func
	o       *Options
	lazy    bool
	members map[int][]ir.BlockID // of each fold
	elision
}

func (d *describer) addBoxes() {
	g := d.x.Graph()
	owners, kinds := fold(d.x, d.o.Folded)
	d.nodes = slices.Repeat([]int{noNode}, g.Len())
	d.Boxes = make([]Box, 0, len(g.Blocks))
	d.members = map[int][]ir.BlockID{}
	for _, b := range g.Blocks {
		head := owners.of(b)
		if d.nodes[head] == noNode {
			box := d.addBox(head)
			box.Fold = kinds[head] != ""
			if !box.Fold {
				d.o.fill(box, d.m, d.f, d.lazy)
			}
			if !g.Reachable(head) {
				box.Style = theme.Dim
			}
		}
		d.nodes[b] = d.nodes[head]
		if d.Boxes[d.nodes[b]].Fold {
			d.members[d.nodes[b]] = append(d.members[d.nodes[b]], b)
		}
	}
	for n, blocks := range d.members {
		box, count := &d.Boxes[n], fmt.Sprintf("%d blocks", len(blocks))
		if len(blocks) == 1 {
			count = "1 block"
		}
		box.Title, box.Badge = "▸ "+box.Title, kinds[box.Block]
		box.Lines = []theme.Line{theme.Text(count, theme.Strong)}
	}
}

func (d *describer) addBox(b ir.BlockID) *Box {
	d.nodes[b] = len(d.Boxes)
	widest := max(widestName, min(d.o.Width-2*textMargins, 2*widestName))
	d.Boxes = append(d.Boxes, Box{Block: b, Title: clip(d.f.Label(b), widest)})
	return &d.Boxes[d.nodes[b]]
}

func (d *describer) addStub(b ir.BlockID) {
	box := d.addBox(b)
	box.Stub = true
	box.Badge = "undefined"
	box.Style = theme.Error
	if d.f.Partial {
		box.Badge, box.Style = "not shown", theme.Dim
	}
}

// addMarks shows what differs. A fold with any mark inside has changed.
func (d *describer) addMarks() {
	marks := map[int]Mark{}
	for b, mark := range d.o.Marks {
		if n := d.node(b); n != noNode && mark != Unmarked && !d.Boxes[n].Elided {
			marks[n] = mark
			if d.Boxes[n].Fold {
				marks[n] = Changed
			}
		}
	}
	for n, mark := range marks {
		box := &d.Boxes[n]
		box.Title = [...]string{Added: "+ ", Removed: "- ", Changed: "~ "}[mark] + box.Title
		box.Style = [...]theme.Style{Added: theme.Added, Removed: theme.Removed, Changed: theme.Changed}[mark]
	}
}

// clip returns s inert, and no wider than width.
func clip(s string, width int) string {
	if theme.Width(s) <= width {
		return theme.Inert(s)
	}
	return theme.Text(s, theme.Plain).Clip(width).String()
}

// join puts a separator between the parts that are not empty.
func join(separator string, parts ...string) string {
	var all string
	for _, part := range parts {
		if all != "" && part != "" {
			all += separator
		}
		all += part
	}
	return all
}
