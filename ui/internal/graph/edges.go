package graph

import (
	"iter"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// addEdges adds the edges of every box, and a stub for each label without a
// block. A fold has the edges that leave it.
func (d *describer) addEdges() {
	d.Edges = make([]Edge, 0, 2*len(d.Boxes))
	latest := slices.Repeat([]int{-1}, len(d.nodes)) // by box: the last edge to it
	for len(d.first) < len(d.Boxes) {                // stubs are added on the way
		n := len(d.first)
		d.first = append(d.first, len(d.Edges))
		switch box := d.Boxes[n]; {
		case box.Elided:
			d.addElidedEdges(n, d.stubs[n], "", latest)
		case box.Fold:
			for _, b := range d.members[n] {
				d.addBranches(b, latest)
			}
		case !box.Stub:
			d.addBranches(box.Block, latest)
		}
	}
	d.first = append(d.first, len(d.Edges))
}

func (d *describer) addBranches(from ir.BlockID, latest []int) {
	term, n := d.f.Block(from).Term(), d.nodes[from]
	folded := d.Boxes[n].Fold
	for i := range d.f.Block(from).Targets() {
		if term.Kind == ir.Switch {
			i = (i + 1) % len(term.Targets) // the default goes last
		}
		to := term.Targets[i]
		if d.isBypassed(to) {
			continue
		}
		if d.nodes[to] == noNode {
			d.addStub(to)
		}
		target := d.nodes[to]
		if target == n && !d.showsLoop(n, to) {
			continue
		}
		if latest[target] < d.first[n] {
			latest[target] = len(d.Edges)
			d.Edges = append(d.Edges, Edge{From: n, To: target})
		}
		e := &d.Edges[latest[target]]
		if !folded {
			e.Mark = clip(join(",", e.Mark, d.exitMark(term, i)), widestMark)
		}
		d.classify(e, from, to)
	}
	for i, to := range d.f.Block(from).Targets() {
		if d.isBypassed(to) {
			d.addElidedEdges(n, d.leads[to], d.exitMark(term, i), latest)
		}
	}
}

// exitMark says when a terminator takes its ith target.
func (d *describer) exitMark(term *ir.Instr, i int) string {
	switch {
	case term.Kind == ir.Branch:
		return "TF"[i : i+1]
	case term.Kind != ir.Switch:
		return ""
	case i == 0:
		return "default"
	}
	return d.m.OperandText(d.f, term.Args[i])
}

// classify gives e the note and style of a branch that it stands for.
func (d *describer) classify(e *Edge, from, to ir.BlockID) {
	kind := rules.Classify(d.x, from, to)
	if kind == rules.SwitchBreak {
		kind = rules.Break
	}
	if kind != rules.Plain && kind != rules.Irregular && d.o.Detail != Names && !d.o.Notes.OnGraph {
		e.Note = kind.String()
		if kind == rules.BackEdge && !d.x.StructuralDom().Dominates(to, from) { // no back edge in a textbook's sense
			e.Note = "retreating"
		}
	}
	switch {
	case !d.x.Graph().Reachable(from):
		e.Style = theme.Dim
	case kind == rules.BackEdge:
		e.Style = theme.BackEdge
	case e.Mark == "T":
		e.Style = theme.TrueEdge
	case e.Mark == "F":
		e.Style = theme.FalseEdge
	default:
		e.Style = theme.Plain
	}
}

// addProblems puts each problem on its edges, or else in the box of its first
// block. An edge or box shows its first error, or else its first warning.
func (d *describer) addProblems(problems []rules.Problem) {
	if len(problems) == 0 {
		return
	}
	edgeOf, blamed := d.edgeFinder(), map[*Box]bool{}
	for p := range errorsFirst(problems) {
		sign, style := signOf(p)
		onEdge := false
		for _, guilty := range p.Edges {
			if e := edgeOf(d.node(guilty.From), d.node(guilty.To)); e != nil && !e.Elided {
				onEdge = true
				if e.Style != theme.Error && e.Style != theme.Warning {
					e.Note = clip(sign+p.Brief, widestNote)
					e.Style = style
				}
			}
		}
		if onEdge || len(p.Blocks) == 0 {
			continue
		}
		if box := d.BoxOf(p.Blocks[0]); box != nil && box.Elided {
			box.blame(p)
		} else if box != nil && !blamed[box] {
			brief := []theme.Line{theme.Text(sign+p.Brief, style)}
			box.Lines = slices.Concat(box.Lines, wrap(brief, d.o.widestCode()-textMargins, true))
			box.Style, blamed[box] = style, true
		}
	}
}

func signOf(p *rules.Problem) (string, theme.Style) {
	if p.Severity == rules.Warning {
		return "! ", theme.Warning
	}
	return "✗ ", theme.Error
}

// blame marks the title of a box that has no room for a problem's words, once.
func (b *Box) blame(p *rules.Problem) {
	if !b.blamed {
		sign, style := signOf(p)
		b.Title = sign + b.Title
		b.Style, b.blamed = style, true
	}
}

func errorsFirst(problems []rules.Problem) iter.Seq[*rules.Problem] {
	return func(yield func(*rules.Problem) bool) {
		for _, severity := range []rules.Severity{rules.Error, rules.Warning} {
			for i := range problems {
				if problems[i].Severity == severity && !yield(&problems[i]) {
					return
				}
			}
		}
	}
}

// edgeFinder returns a function that gives the edge between two boxes, or nil.
// It indexes only the sources that it is asked about.
func (d *Diagram) edgeFinder() func(from, to int) *Edge {
	edges, indexed := map[int]*Edge{}, make([]bool, len(d.Boxes))
	return func(from, to int) *Edge {
		if from == noNode || to == noNode {
			return nil
		}
		if !indexed[from] {
			indexed[from] = true
			for e := range d.edgesFrom(from) {
				edges[from*len(d.Boxes)+d.Edges[e].To] = &d.Edges[e]
			}
		}
		return edges[from*len(d.Boxes)+to]
	}
}
