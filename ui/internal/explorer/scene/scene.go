// Package scene works out everything that the explorer shows of one moment of
// a timeline: the function before and after, its problems, what changed, and
// the graph or listing. This is the slow part of a key press, and runs off the
// interface's loop. Drawing a finished Scene costs a screenful.
package scene

import (
	"context"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/align"
	"github.com/cfgstep/cfgstep/passes/cost"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/parallel"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A View is what the main pane shows.
type View uint8

// The views, and their number.
const (
	Graph View = iota
	Code
	Diff
	Dominators
	Trace
	Source // offered only where there are source lines
	Views
)

// String returns the name on the view's tab.
func (v View) String() string {
	return [Views]string{"Graph", "Code", "Diff", "Dominators", "Trace", "Source"}[v]
}

// A Point is one step of a timeline. The zero Point is none.
type Point struct {
	Steps *timeline.Timeline
	Step  int
}

// A Moment is the effect of the steps First to Last on one function.
type Moment struct {
	Steps       *timeline.Timeline
	First, Last int
	Base        Point  // what Last is compared with; by default the step before First
	Against     bool   // Base is a step of another pipeline
	Func        string // if the program lacks it, Build picks another
}

// A Request says what a scene shows.
type Request struct {
	Moment
	Follow bool // leave Func for a function that the steps changed, if they left it alone
	View   View
	Width  int // of the main pane
	Height int // what a graph may count on of it

	Flip          bool // show Before where there is room for one side
	Native, Debug bool
	Pseudo        bool // the Code view nests its constructs
	Detail        graph.Detail
	OnlyChanges   bool                // of its code, a box shows the lines that differ, and the test that ends it
	Folds         map[ir.BlockID]bool // by the ids of the last scene's Main side
	Focus         Focus
	Overview      bool // the Graph view has a row for each block
	Rules         rules.Options
}

// A Scene is the answer to a request. It is immutable.
type Scene struct {
	Request // with the function that was picked, and the folds by the ids of Main

	// Sides are the program before and after. Before is Base, or else the last
	// readable step up to the base of First; it is empty for the input, or if After is unreadable.
	Sides  [2]*Side
	Change *diff.Func       // nil unless both sides are readable
	Others []string         // the other functions that changed
	Lines  *listing.Listing // in the Diff view
	Edits  []Edit           // the changes behind a problem that the steps brought in
	Lead   []theme.Line     // lists them above a focus, if there is room

	Relation align.Relation // with Against, of the function's two versions
	Costs    *[2]cost.Cost  // with Against, if a pass of ours made either

	// Carry takes a selection from the last scene that showed a function to
	// this one, each on its Main side. It is nil if they show different functions.
	Carry func(listing.Row) listing.Row

	topic    *topic // nil without a focus
	fit      fit
	terse    bool
	compared *diff.Module
	held     *Side // Main, or for a scene without a function, that of the scene before
}

// Build makes the scene that follows prev, which may be nil, and reuses its
// work. It fails only if ctx ends: an unreadable step is a scene too.
func Build(ctx context.Context, req Request, prev *Scene) (*Scene, error) {
	if prev == nil {
		prev = &Scene{Sides: [2]*Side{{}, {}}, held: &Side{}}
	}
	s := &Scene{Request: req}
	for _, stage := range []func(){
		func() { s.load(ctx, prev) },
		func() { parallel.Do(func() { s.audit(ctx, prev) }, func() { s.compare(prev) }) },
		s.pickFunc,
		s.open,
		s.weigh,
		func() { s.locate(prev) },
		func() { s.carryFrom(prev.held) },
		s.markChanges,
		s.findTopic,
		s.findEdits,
		s.draw,
	} {
		stage()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return s, nil
}

// Main returns the side that the panes show and the selection belongs to:
// After, unless it is flipped or only Before has the function's body.
func (s *Scene) Main() diff.Side {
	if (s.Flip || s.Sides[diff.After].Func == nil) && s.Sides[diff.Before].Func != nil {
		return diff.Before
	}
	return diff.After
}

// Side returns the Main side.
func (s *Scene) Side() *Side { return s.Sides[s.Main()] }

// Across returns the block of one side that stands for a block of another.
func (s *Scene) Across(from, to diff.Side, b ir.BlockID) ir.BlockID {
	switch {
	case from == to || b == ir.NoBlock:
		return b
	case !s.Paired():
		return ir.NoBlock
	}
	return s.Change.Nearest(from, b)
}

// isOneStep reports whether the sides differ by just the last step.
func (s *Scene) isOneStep() bool { return s.First == s.Last && s.Base == Point{} }

// Paired reports whether both sides have the function's body.
func (s *Scene) Paired() bool {
	return s.Sides[diff.Before].Func != nil && s.Sides[diff.After].Func != nil
}

// Differs reports whether there are two sides, and anything differs between them.
func (s *Scene) Differs() bool { return s.compared != nil && s.compared.Changed() }

// Words returns what changed, in the function and then outside.
func (s *Scene) Words() []diff.Change {
	switch {
	case s.compared == nil:
		return nil
	case s.Change == nil:
		return s.compared.Changes()
	}
	return slices.Concat(s.Change.Changes(), s.compared.Changes())
}

// Step returns the last of the scene's steps.
func (s *Scene) Step() *timeline.Step { return s.Steps.Step(s.Last) }

func (s *Scene) load(ctx context.Context, prev *Scene) {
	before, after := &Side{}, &Side{}
	s.Sides = [2]*Side{before, after}
	read := func(side *Side, at Point) {
		side.Point, side.origin = at, at.Steps.Step(at.Steps.Origin(at.Step)).Source
		for _, old := range prev.Sides {
			if old.Point == at && old.Module != nil {
				side.Module, side.Err = old.Module, nil
				return
			}
		}
		side.Module, side.Err = at.Steps.At(at.Step)
		if side.Err != nil {
			side.Module = nil
		}
	}
	read(after, Point{s.Steps, s.Last})
	if after.Err != nil {
		return
	}
	if s.Base != (Point{}) {
		read(before, s.Base)
	}
	for n := s.Steps.Base(s.First); n >= 0 && before.Module == nil && !s.Against && ctx.Err() == nil; n-- {
		read(before, Point{s.Steps, n})
	}
}

func (s *Scene) audit(ctx context.Context, prev *Scene) {
	known := []audit{prev.Sides[diff.Before].audit, prev.Sides[diff.After].audit}
	for _, side := range s.Sides {
		if side.Module != nil {
			side.audit = check(ctx, side.Module, s.Rules, known...)
			known = append(known, side.audit)
		}
	}
}

func (s *Scene) compare(prev *Scene) {
	before, after := s.Sides[diff.Before], s.Sides[diff.After]
	if before.Module == nil {
		return
	}
	opt := diff.Options{SameIDs: sameIDs(before, after), Debug: s.Debug}
	if d := prev.compared; d != nil && d.Modules == [2]*ir.Module{before.Module, after.Module} && d.Options == opt {
		s.compared = d
	} else {
		s.compared = diff.Compare(before.Module, after.Module, opt)
	}
	s.compared.Changed() // matches the two now, beside the audit
}

// pickFunc settles which function is shown.
func (s *Scene) pickFunc() {
	var changed []string
	if s.compared != nil {
		for _, f := range s.compared.Funcs {
			if f.Changed() && slices.ContainsFunc(f.Funcs[:], hasBody) {
				changed = append(changed, f.Name)
			}
		}
	}
	has := func(name string) bool { return s.Sides[diff.After].body(name) != nil || slices.Contains(changed, name) }
	switch own := s.Step().Func; {
	case s.Sides[diff.After].Module == nil:
	case s.Follow && s.First == s.Last && has(own):
		s.Func = own
	case s.Follow && len(changed) > 0 && !slices.Contains(changed, s.Func):
		s.Func = changed[0]
	case !has(s.Func):
		s.Func = s.Sides[diff.After].likeliestFunc()
	}
	s.Follow = false
	s.Others = slices.DeleteFunc(changed, func(name string) bool { return name == s.Func })
}

func hasBody(f *ir.Func) bool { return f != nil && f.Entry() != ir.NoBlock }

func (s *Scene) open() {
	funcs := [2]*ir.Func{diff.After: s.Sides[diff.After].body(s.Func)}
	if s.compared != nil {
		s.Change = s.compared.Func(diff.After, s.Func)
		if s.Change == nil {
			s.Change = s.compared.Func(diff.Before, s.Func)
		}
		if s.Change != nil {
			funcs = s.Change.Funcs
		}
		if !s.isOneStep() || s.Step().Source != nil { // one of our steps says it better itself
			s.Words()
		}
	}
	for i, side := range s.Sides {
		side.open(funcs[i])
	}
}
