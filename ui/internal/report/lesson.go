package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// What a slide can show and still be read.
const (
	mostSlides  = 500
	mostBlocks  = 12 // of a larger function, a slide shows the part that changed
	mostInstrs  = 60 // of a larger function, a box shows its last lines
	mostRows    = 32 // of a listing; a taller graph shows only the code that changed
	mostChanges = 3
	panelWidth  = 64
	tableWidth  = 48
)

// A Lesson is a timeline to be shown as slides.
type Lesson struct {
	Steps         *timeline.Timeline
	Title, Intro  string // Intro may be empty
	Func          string // if set, steps of other functions have no slide
	Native, Debug bool
}

// A slide shows one step.
type slide struct {
	step       int
	place      string // its pass, function and phase
	subject    string // its pass and function
	reason     string
	background string // what its phase is for, if it is the first of that phase
	panels     []panel
}

// A panel is the graph of a side, or else some lines.
type panel struct {
	caption string
	side    *scene.Side
	lines   []theme.Line
}

// Slides returns a document with a slide for each step. Passes of a log that changed nothing have none.
func Slides(ctx context.Context, l Lesson, format Format) ([]byte, error) {
	steps := l.shownSteps()
	if len(steps) > mostSlides {
		return nil, fmt.Errorf("that would be %d slides, and the limit is %d; pick one function with --func, or fewer passes",
			len(steps), mostSlides)
	}
	var deck deck = &markdownDeck{}
	if format == HTML {
		deck = &htmlDeck{}
	}
	var shown *scene.Scene
	explained := map[string]bool{}
	for _, n := range steps {
		var err error
		if shown, err = l.scene(ctx, n, shown); err != nil {
			return nil, err
		}
		s := l.slide(shown)
		if pass, ok := passes.Lookup(shown.Step().Pass); ok && shown.Step().Source == nil {
			if text := pass.Explain(shown.Step().Phase); !explained[text] {
				s.background, explained[text] = text, true
			}
		}
		deck.add(s)
	}
	return deck.finish(l.Title)
}

func (l Lesson) shownSteps() (steps []int) {
	for n := range l.Steps.Len() {
		s := l.Steps.Step(n)
		isIdle := s.Source != nil && s.Kind == timeline.Edit && !s.Changed && !s.Failed
		isElsewhere := l.Func != "" && s.Func != "" && s.Func != l.Func
		if n == 0 || !isIdle && !isElsewhere {
			steps = append(steps, n)
		}
	}
	return steps
}

// scene lays out step n, or for a large function, the part that it concerns.
func (l Lesson) scene(ctx context.Context, n int, prev *scene.Scene) (*scene.Scene, error) {
	request := scene.Request{
		Moment: scene.Moment{Steps: l.Steps, First: n, Last: n, Func: l.Func},
		Follow: l.Func == "", Width: 2 * panelWidth, Height: scene.Unbounded,
		Native: l.Native, Debug: l.Debug, Detail: graph.Full,
	}
	if prev != nil {
		request.Func = cmp.Or(l.Func, prev.Func)
	} else if l.Steps.Len() > 1 {
		request.Func = cmp.Or(l.Func, l.Steps.Step(1).Func)
	}
	s, err := scene.Build(ctx, request, prev)
	if err != nil || s.Side().Func == nil {
		return s, err
	}
	request = s.Request
	switch side := s.Side(); {
	case len(side.Facts.Graph().Blocks) > mostBlocks:
		request.Focus = scene.Focus{Reach: scene.Near}
	case n > 0 && side.Layout.Size().Y > mostRows && s.Paired() && s.Change.Changed():
		request.OnlyChanges = true
	case side.Func.Instrs > mostInstrs:
		request.Detail = graph.Summary
	default:
		return s, nil
	}
	return scene.Build(ctx, request, s)
}

func (l Lesson) slide(s *scene.Scene) slide {
	step := s.Step()
	out := slide{step: s.Last, reason: step.Reason, subject: step.Pass + " " + s.Func}
	parts := slices.DeleteFunc([]string{step.Pass, s.Func, step.Phase}, func(part string) bool { return part == "" })
	out.place = strings.Join(parts, " › ")
	switch err := s.Sides[diff.After].Err; {
	case err != nil:
		out.reason += " It cannot be read: " + err.Error() + "."
	case s.Last == 0:
		out.reason = cmp.Or(l.Intro, step.Reason)
	case step.Failed && step.Source == nil:
		out.reason = step.Pass + " cannot handle " + step.Func + ": " + step.Reason
	case step.Source != nil:
		changes := phrase.SomeOf(s.Words(), mostChanges, func(c diff.Change) string { return c.Text })
		out.reason = strings.Join(slices.Concat([]string{step.Reason, step.Source.Caveat}, changes), " ")
	}
	if s.Side().Func != nil {
		out.panels = l.panels(s)
	}
	return out
}

// panels picks what shows a step best: the pass's own listing if it works on
// one, the code if the step only annotates it, and otherwise the graph.
func (l Lesson) panels(s *scene.Scene) (panels []panel) {
	before, after := s.Sides[diff.Before], s.Side()
	notes := graph.NotesOf(s.Step(), after.Func)
	changed := s.Paired() && s.Change.Changed()
	switch {
	case len(notes.Listing) > 0 && notes.OnGraph:
		panels = []panel{{caption: "Graph", side: after}, l.code("So far", after)}
	case len(notes.Listing) > 0 && s.Paired():
		panels = []panel{l.earlier(before), l.code("After", after)}
	case changed:
		panels = []panel{l.earlier(before), {caption: "After", side: after}}
	case notes.OnGraph && s.Paired():
		panels = []panel{{caption: "Before", side: before}, {caption: "After", side: after}}
	case len(notes.Instrs)+len(notes.Blocks)+len(notes.Table) > 0:
		panels = []panel{l.code("Code", after)}
	default:
		panels = []panel{{caption: "Graph", side: after}}
	}
	if table := listing.Table(s.Step()); table.Len() > 0 && s.Step().Func == s.Func {
		panels = append(panels, panel{caption: "Working state", lines: excerpt(table, tableWidth)})
	}
	return panels
}

// earlier shows the side before as its own slide did, if that was as a listing.
func (l Lesson) earlier(side *scene.Side) panel {
	if notes := graph.NotesOf(side.Steps.Step(side.Step), side.Func); len(notes.Listing) > 0 && !notes.OnGraph {
		return l.code("Before", side)
	}
	return panel{caption: "Before", side: side}
}

func (l Lesson) code(caption string, side *scene.Side) panel {
	opt := listing.Options{Native: l.Native, Debug: l.Debug, Width: width, Step: side.Steps.Step(side.Step)}
	return panel{caption: caption, lines: excerpt(listing.Code(side.Module, side.Func, opt), width)}
}

// excerpt returns the rows round a listing's focus, and says how many it leaves out.
func excerpt(l *listing.Listing, width int) (lines []theme.Line) {
	from := max(min(l.Focus()-mostRows/2, l.Len()-mostRows), 0)
	to := min(from+mostRows, l.Len())
	omit := func(n int) {
		if n > 0 {
			lines = append(lines, theme.Text("… "+phrase.Count(n, "more line"), theme.Dim))
		}
	}
	omit(from)
	for _, line := range l.Lines(from, to) {
		lines = append(lines, line.Trimmed().Wrap(width)...)
	}
	omit(l.Len() - to)
	return lines
}
