package graph

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// NotesOf returns what a step knows of f, for Options.Notes.
func NotesOf(step *timeline.Step, f *ir.Func) timeline.Notes {
	if step.Notes == nil || step.Func != f.Name {
		return timeline.Notes{}
	}
	return step.Notes()
}

// noteLines returns the note of b. One that is empty still takes a row, so
// that the graph stays where it is while notes come and go.
func (o *Options) noteLines(b ir.BlockID) []theme.Line {
	note := o.Notes.Blocks[b]
	style := theme.Group(note.Group)
	if note.Marked && note.Group == 0 {
		style = theme.Changed
	}
	width := o.widestCode()
	if o.Width > 0 { // so that the two sides of a branch fit beside each other
		const wires, narrowest = 6, 20
		width = min(width, max((o.Width-wires)/2, narrowest))
	}
	return wrap([]theme.Line{theme.Text(note.Text, style)}, width-textMargins, true)
}

// addRegions adds a box for each region of the notes, and for each block that is in none.
func (d *describer) addRegions() {
	g := d.x.Graph()
	d.nodes = slices.Repeat([]int{noNode}, g.Len())
	d.members = map[int][]ir.BlockID{}
	for _, b := range g.Blocks {
		head, ok := d.o.Notes.Regions.Head[b]
		if !ok {
			head = b
		}
		if d.nodes[head] == noNode {
			d.addBox(head).Lines = d.o.noteLines(head)
		}
		n := d.nodes[head]
		d.nodes[b] = n
		d.members[n] = append(d.members[n], b)
		d.Boxes[n].Fold = len(d.members[n]) > 1
		if !ok {
			d.Boxes[n].Style = theme.Dim
		}
	}
}

// showsLoop reports whether an edge from a box to one of its own blocks is drawn.
func (d *describer) showsLoop(n int, to ir.BlockID) bool {
	if regions := d.o.Notes.Regions; regions != nil && d.o.Focus == nil {
		return regions.Looping[to]
	}
	return !d.Boxes[n].Fold
}
