package cli

import (
	"context"
	"image"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/export"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// pageWidth is the width of a picture that does not go to a terminal.
const pageWidth = 160

// mostFocuses bounds the pictures of one function, since each costs its whole size.
const mostFocuses = 20

func (a *app) pictureWidth() int {
	if width := a.width(); width > 0 {
		return width
	}
	return pageWidth
}

// export writes a diagram in a format other than text.
func (a *app) export(s subject, x *flow.Facts, d *graph.Diagram) error {
	if s.format == "dot" {
		return export.DOT(a.out, s.m, x.Func, d, d.Clusters(x))
	}
	size, err := export.Mermaid(a.out, d, d.Clusters(x))
	if len(d.Edges) > export.MermaidEdges || size > export.MermaidText {
		a.warn("%s has %d edges in %d characters, and by default Mermaid draws at most %d in %d; "+
			"use --view focus or --format dot, or raise Mermaid's maxEdges and maxTextSize",
			x.Func.Name, len(d.Edges), size, export.MermaidEdges, export.MermaidText)
	}
	return err
}

// exportStep writes the whole graph with what its step changed marked.
func (a *app) exportStep(s subject) error {
	request := scene.Request{
		Moment: scene.Moment{Steps: s.at.Steps, First: s.at.Step, Last: s.at.Step, Func: s.Func.Name},
		Width:  scene.Gutter, Detail: graph.Full,
		Native: s.native, Debug: s.debug, Rules: rules.Options{Structured: a.structured},
	}
	shown, err := scene.Build(s.ctx, request, nil)
	if err != nil {
		return err
	}
	side := shown.Side()
	return a.export(s, side.Facts, side.Layout.Pointing(side.Edges).Diagram)
}

// concerned returns those of some functions that have a focus: a problem, or a change in this step.
func (a *app) concerned(ctx context.Context, at scene.Point, funcs []*ir.Func) ([]*ir.Func, error) {
	moment := scene.Moment{Steps: at.Steps, First: at.Step, Last: at.Step}
	request := scene.Request{Moment: moment, Rules: rules.Options{Structured: a.structured}}
	s, err := scene.Build(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	hasFocus := map[string]bool{s.Func: s.Change != nil && s.Change.Changed()}
	for _, name := range s.Others {
		hasFocus[name] = true
	}
	for _, f := range s.Sides[diff.After].Functions() {
		hasFocus[f.Name] = hasFocus[f.Name] || f.Count != scene.Count{}
	}
	funcs = slices.DeleteFunc(funcs, func(f *ir.Func) bool { return !hasFocus[f.Name] })
	if len(funcs) == 0 {
		a.warn("step %d has no problem and no change to focus on", at.Step)
	}
	return funcs, nil
}

// showFocus draws what each problem concerns, or if there is none, what the
// step changed. DOT and Mermaid take the first picture.
func (a *app) showFocus(s subject) error {
	request := scene.Request{
		Moment: scene.Moment{Steps: s.at.Steps, First: s.at.Step, Last: s.at.Step, Func: s.Func.Name},
		Width:  a.pictureWidth(), Height: scene.Unbounded,
		Native: s.native, Debug: s.debug, Rules: rules.Options{Structured: a.structured},
	}
	problems := a.problems(s)
	var shown *scene.Scene
	for i := range min(max(len(problems), 1), mostFocuses) {
		request.Focus = scene.Focus{Reach: scene.Near, OnProblem: len(problems) > 0, Problem: i}
		var err error
		if shown, err = scene.Build(s.ctx, request, shown); err != nil {
			return err
		}
		switch side := shown.Side(); {
		case !shown.Focused():
		case s.format != "text":
			return a.export(s, side.Facts, side.Layout.Pointing(side.Edges).Diagram)
		case len(problems) == 0:
			a.printFocus(shown, scene.Subject{Holds: side.InFocus, Edges: side.Edges})
		default:
			about := side.Tables[scene.Problems].Subject(i)
			a.print(about.Text.Wrap(request.Width)...)
			a.printFocus(shown, about)
		}
	}
	if len(problems) > mostFocuses {
		a.warn("these are the first %d of %d problems; check lists all", mostFocuses, len(problems))
	}
	return nil
}

func (a *app) printFocus(s *scene.Scene, about scene.Subject) {
	if !s.Focused() {
		return
	}
	a.print(nil)
	a.print(s.Lead...)
	picture := func(side diff.Side, view graph.View) {
		l := s.Sides[side].Layout
		view.Area, view.Selected = image.Rect(-1, 0, l.Size().X+1, l.Size().Y), ir.NoBlock
		a.printTrimmed(l.Paint(view))
		a.print(nil)
	}
	if s.Half() > 0 {
		a.print(theme.Text("before", theme.Strong))
		picture(diff.Before, graph.View{})
		a.print(theme.Text("after", theme.Strong))
	}
	picture(s.Main(), graph.View{Focus: about.Holds, Edges: about.Edges, Extent: about.Extent})
}

func (a *app) showOverview(s subject) error {
	const rows = 48
	overview := graph.NewOverview(s.m, s.Facts, a.problems(s), nil)
	for row := 0; row < overview.Len(); {
		if row > 0 {
			a.print(nil)
		}
		page := overview.PageOf(row, image.Pt(a.pictureWidth(), rows))
		a.printTrimmed(overview.Paint(page, ir.NoBlock, nil, nil))
		row += page.Rows * page.Columns
	}
	return nil
}

func (a *app) printTrimmed(lines []theme.Line) {
	for _, line := range lines {
		a.print(line.Trimmed())
	}
}
