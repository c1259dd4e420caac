package pane

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/passes/triage"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/runs"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/viewer"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A tracePane shows the runs before and after on one input: the blocks that
// they visit, the values under the cursor, and if there is room, the graph.
type tracePane struct {
	v     *viewer.Viewer
	input []interp.Setting // the user's; nil for the witness, or else any

	of      scene.Pair // what table or err is about
	asked   string     // the function that was on screen then
	table   *runs.Table
	err     error
	running job.Slot

	list  widget.List
	size  image.Point // of the runs, with their heading and values
	graph graphPane
	wide  bool // there is room for the graph
	shown bool // the main pane is on this view
}

func newTracePane(v *viewer.Viewer) *tracePane {
	p := &tracePane{v: v}
	p.graph = graphPane{v: v, trace: p}
	return p
}

const (
	traceHeading = 2   // rows: the input, and the names of the steps
	graphBeside  = 100 // the least width that has room for the graph
)

func (p *tracePane) rows() int {
	if p.table == nil {
		return 0
	}
	return p.table.Len()
}

// arrive runs the steps on screen, unless it has, and through this function.
func (p *tracePane) arrive() {
	p.graph.arrive()
	s := p.v.Scene
	missesFunc := p.table != nil && !p.table.Visits(s.Func) && p.asked != s.Func
	if p.of != s.Pair() || missesFunc {
		p.run()
	}
}

func (p *tracePane) run() {
	pair, function := p.v.Scene.Pair(), p.v.Scene.Func
	input := p.input
	known := p.v.Session.Review().Verdict(pair)
	p.of, p.asked = pair, function
	p.table, p.err = nil, nil
	trace := func(ctx context.Context, _ func(string)) (*runs.Table, error) {
		t, before, after := pair.Timeline()
		if known == nil && input == nil && before != after {
			known, _ = triage.Pair(ctx, t, before, after, triage.Options{}) // the trace reports what is wrong
		}
		if known != nil && known.Witness != nil && input == nil {
			return runs.New(ctx, t, known.Before, after, known.Function, known.Witness.Input)
		}
		return runs.New(ctx, t, before, after, function, input)
	}
	job.Start(p.v.Console.Loop, &p.running, "running "+function, trace, func(table *runs.Table, err error) {
		p.table, p.err = table, err
		if table != nil {
			p.list = widget.List{Cursor: max(table.Part, 0), Top: table.Part - p.listRows()*2/3}
			p.selectVisit()
		}
	})
}

// isCurrent reports whether there are runs of the steps on screen.
func (p *tracePane) isCurrent() bool { return p.table != nil && p.of == p.v.Scene.Pair() }

// path returns the edges that one side's run has taken so far.
func (p *tracePane) path(side diff.Side) []rules.Edge {
	if f := p.v.Scene.Sides[side].Func; !f.Partial { // a fragment is not what ran
		return p.table.Path(p.list.Cursor, side, f.Name)
	}
	return nil
}

// selectVisit selects the block that the main side's run is in at the cursor.
func (p *tracePane) selectVisit() {
	v := p.v
	if !p.shown || !p.isCurrent() {
		return
	}
	for row := p.list.Cursor; row >= 0; row-- {
		if visit := p.table.Visit(row, v.Scene.Main()); visit != nil {
			pinned := v.Pinned
			v.Visit(viewer.Place{Func: visit.Func.Name, At: scene.LabelOf(visit.Block)})
			v.WhenDrawn(func() { v.Subject, v.Pinned = nil, pinned })
			return
		}
	}
}

func (p *tracePane) follow(from listing.Row) { p.graph.follow(from) }

func (p *tracePane) listRows() int { return max((p.size.Y-traceHeading-1)/2, 1) }

func (p *tracePane) settle(size image.Point) {
	p.size = size
	p.wide = size.X >= graphBeside
	if p.wide {
		p.size.X = size.X * 11 / 20
		p.graph.settle(image.Pt(size.X-p.size.X-1, size.Y))
	}
	p.list.Scroll(p.rows(), p.listRows())
}

func (p *tracePane) move(rows int) {
	if p.rows() > 0 {
		p.list.Move(rows, p.rows())
		p.selectVisit()
	}
}

func (p *tracePane) sideways(int)          {}
func (p *tracePane) scroll(by image.Point) { p.move(by.Y) }

func (p *tracePane) click(at image.Point) {
	switch row := at.Y - traceHeading; {
	case at.X > p.size.X:
		p.graph.click(at.Sub(image.Pt(p.size.X+1, 0)))
	case at.Y == 0:
		p.enter()
	case 0 <= row && row < p.listRows():
		p.move(p.list.Top + row - p.list.Cursor)
	}
}

func (p *tracePane) inputText() string {
	settings := p.input
	if p.table != nil {
		settings = p.table.Input
	}
	var parts []string
	for _, s := range settings {
		parts = append(parts, s.Name+" = "+s.Value)
	}
	return strings.Join(parts, "; ")
}

const inputHelp = "Give name = value, with ; between them. " +
	"A value is a list with commas, in which @N goes on at word N. " +
	"What is left out is zero, or is drawn from seed = N. With nothing at all, cfgstep chooses."

// enter asks for another input.
func (p *tracePane) enter() {
	p.v.Console.Dialog = &widget.Dialog{
		Title: "Input", Field: widget.NewField(p.inputText()), Wide: true,
		Text: []theme.Line{theme.Text(inputHelp, theme.Dim)},
		Submit: func(text string) {
			p.input = parseInput(text)
			p.run()
		},
	}
}

func parseInput(text string) (input []interp.Setting) {
	for part := range strings.SplitSeq(text, ";") {
		if strings.TrimSpace(part) == "" {
			continue
		}
		name, value, _ := strings.Cut(part, "=")
		input = append(input, interp.Setting{Name: strings.TrimSpace(name), Value: strings.ReplaceAll(value, " ", "")})
	}
	return input
}

// details says what came of the two runs.
func (p *tracePane) details() theme.Line {
	switch t := p.table; {
	case t == nil:
		return nil
	case p.isAlone():
		return theme.Text("One run, block by block. Enter changes the input.", theme.Plain)
	case t.Verdict == triage.Same:
		return theme.Text("On this input both runs give the same results. Enter changes it.", theme.Plain)
	default:
		verdict := theme.Text(fmt.Sprintf("%s: %s. ", t.Verdict, t.Detail), verdictLooks[t.Verdict].Style)
		return verdict.Add(t.Divergence, theme.Plain)
	}
}

func (p *tracePane) isAlone() bool { return p.of[diff.Before] == p.of[diff.After] }

func (p *tracePane) view(bool) widget.Panel {
	panel := widget.Panel{Lines: widget.Fill(p.runLines(), p.size.X, p.size.Y)}
	if p.wide {
		graph := widget.Fill(p.graph.paint(p.v.Scene.Main()), p.graph.size.X, p.size.Y)
		panel.Lines = widget.Beside(panel.Lines, widget.Rule(p.size.Y), graph)
	}
	if p.table != nil {
		panel.Foot = theme.Text(fmt.Sprintf("%d of %d", p.list.Cursor+1, p.rows()), theme.Dim)
	}
	return panel
}

func (p *tracePane) runLines() []theme.Line {
	input := theme.Text(" input ", theme.Dim).Add(p.inputText(), theme.Plain)
	input = widget.Spread(input, widget.Hint("enter", "edit "), p.size.X)
	switch {
	case p.err != nil:
		why := theme.Text("This cannot be run: "+p.err.Error(), theme.Warning)
		return append([]theme.Line{input, nil}, why.Wrap(p.size.X)...)
	case p.table == nil && p.running.Busy():
		return []theme.Line{theme.Text(" Running…", theme.Dim)}
	case p.table == nil:
		return []theme.Line{input}
	}
	names := p.columns(func(i diff.Side) theme.Line { return theme.Text("  "+p.v.SideName(i), theme.Strong) })
	lines := []theme.Line{input, names}
	lines = append(lines, widget.Fill(p.list.Lines(p.rows(), p.listRows(), p.rowLine), p.size.X, p.listRows())...)
	lines = append(lines, theme.Text(strings.Repeat("╌", p.size.X), theme.Dim))
	room := p.size.Y - len(lines)
	values := [2][]theme.Line{
		diff.Before: fitValues(p.table.Values(p.list.Cursor, diff.Before), room),
		diff.After:  fitValues(p.table.Values(p.list.Cursor, diff.After), room),
	}
	for i := range max(room, 0) {
		lines = append(lines, p.columns(func(side diff.Side) theme.Line { return values[side][i] }))
	}
	return lines
}

// fitValues returns exactly some rows of values: the last, unless that hides
// the first one that differs.
func fitValues(lines []theme.Line, rows int) []theme.Line {
	if len(lines) > rows && rows > 1 {
		top := len(lines) - rows + 1
		if first := slices.IndexFunc(lines, func(l theme.Line) bool { return l[0].Style == theme.Error }); first >= 0 {
			top = min(top, first)
		}
		count := theme.Text(fmt.Sprintf("  … %d of %d", rows-1, len(lines)), theme.Dim)
		lines = append([]theme.Line{count}, lines[top:]...)
	}
	return append(lines, make([]theme.Line, max(rows-len(lines), 0))...)
}

func (p *tracePane) rowLine(row int) theme.Line {
	line := p.columns(func(side diff.Side) theme.Line {
		return slices.Concat(marker(row == p.table.Part), p.table.Name(row, side))
	})
	if row == p.list.Cursor {
		return widget.Cursor(line, p.size.X)
	}
	return line
}

func marker(diverges bool) theme.Line {
	if diverges {
		return theme.Text("≠ ", theme.Error)
	}
	return theme.Text("  ", theme.Plain)
}

// columns returns a line with a cell for each run.
func (p *tracePane) columns(cell func(diff.Side) theme.Line) theme.Line {
	if p.isAlone() {
		return cell(diff.After)
	}
	half := max(p.size.X-1, 0) / 2
	return slices.Concat(cell(diff.Before).Fit(half).Add("│", theme.Dim), cell(diff.After))
}

func (p *tracePane) allLines() []theme.Line { return nil }
