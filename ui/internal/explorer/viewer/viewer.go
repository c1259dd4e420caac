// Package viewer puts a session on screen. A Viewer holds what the user has
// asked to see, the scene that answers it, and the selection within that scene.
// Panes read all three, and change them only through the Viewer, which then
// tells every pane.
//
// A scene is built off the loop, so it lags behind the request. Whatever needs
// the new scene goes through WhenDrawn.
package viewer

import (
	"context"
	"fmt"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/job"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/session"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
)

// Panes are what shows a viewer's scenes.
type Panes interface {
	// Reset is called before the first scene of a session arrives.
	Reset()
	// Arrive is called when the scene has changed, with the selection carried over.
	Arrive()
	// Follow is called when the selection has moved.
	Follow(from listing.Row)
	// SelectProblem points out the ith problem of the scene's function.
	SelectProblem(i int)
}

// A Viewer may be used only on the loop.
type Viewer struct {
	Console *console.Console
	Panes   Panes

	Session *session.Session // nil until something is open
	Scene   *scene.Scene     // what is on screen; nil until the first is drawn
	Drawing job.Slot
	Selection

	want       scene.Request // what the user has asked to see
	baseMarked bool          // the user chose want.Base, so stepping keeps it
	fresh      bool          // the next scene is the session's first
	stepped    bool          // the next scene shows other steps
	onArrival  []func()      // run once the next scene is on screen
}

// New returns a viewer with no session. The caller sets its Panes.
func New(c *console.Console, opt rules.Options) *Viewer {
	return &Viewer{Console: c, want: scene.Request{Rules: opt}}
}

// Show replaces the session. The old scene stays until the new one is drawn.
func (v *Viewer) Show(s *session.Session) {
	if v.Session != nil {
		v.Session.Close()
	}
	old := v.want
	*v = Viewer{Console: v.Console, Panes: v.Panes, Session: s, Scene: v.Scene, Drawing: v.Drawing, fresh: true}
	v.want = scene.Request{Width: old.Width, Height: old.Height, Native: old.Native, Debug: old.Debug, Rules: old.Rules}
	v.want.Func = s.Only()
	v.want.Against = s.Alignment() != nil
	if s.Sample.AsCode {
		v.want.View = scene.Code
	}
	v.Sync()
	if len(s.Calls()) == 0 && !v.want.Against {
		v.setFocus(scene.Focus{Reach: scene.Near, OnProblem: true})
	}
}

// Sync asks for the scene of the session's cursor. Call it after any change of
// the session's timeline or cursor.
func (v *Viewer) Sync() {
	s := v.Session
	if v.want.Steps != s.Steps() {
		v.carryBase()
		v.stepped = v.stepped || s.Last() > 0
	}
	v.stepped = v.stepped || v.want.First != s.First() || v.want.Last != s.Last()
	v.stepped = v.stepped || v.want.Against && v.want.Base != s.Beside()
	if v.want.View == scene.Graph && v.entersListing() {
		v.want.View = scene.Code
	}
	if v.stepped {
		v.want.Follow = s.Only() == ""
		v.want.Flip = false
		if v.want.Focus.OnProblem {
			v.want.Focus = scene.Focus{}
		}
		v.want.Focus.Of, v.want.Focus.Opened = nil, nil
		if !v.baseMarked {
			v.want.Base = scene.Point{}
		}
	}
	if v.want.Against {
		v.syncOtherSide()
	}
	v.want.Steps = s.Steps()
	v.want.First, v.want.Last = s.First(), s.Last()
	v.redraw()
}

// SyncAgainst is Sync for files that were read again. It compares the cursor's
// step with what that was.
func (v *Viewer) SyncAgainst(was scene.Point) {
	v.baseMarked = false
	v.Sync()
	if v.want.Against {
		return
	}
	v.want.Base = was
	v.stepped = true
	v.redraw()
}

// carryBase takes a marked base over to the session's new timeline, if that is long enough.
func (v *Viewer) carryBase() {
	t := v.Session.Steps()
	v.baseMarked = v.baseMarked && v.want.Base.Step < t.Len()
	if v.baseMarked {
		v.want.Base.Steps = t
	} else {
		v.want.Base = scene.Point{}
	}
}

// entersListing reports whether the cursor has entered a pass that changes no
// graph, and shows its work in a listing of its own.
func (v *Viewer) entersListing() bool {
	t, n := v.Session.Steps(), v.Session.Last()
	step, span := t.Step(n), t.Spans()[t.SpanOf(n)]
	wasInside := v.want.Steps == t && span.First <= v.want.Last && v.want.Last <= span.Last
	return !wasInside && !span.Changed && step.Notes != nil && len(step.Notes().Listing) > 0
}

// SetRoom says how wide the main pane is and how many rows a graph may count on,
// and redraws if either has changed.
func (v *Viewer) SetRoom(width, height int) {
	matters := width != v.want.Width || height != v.want.Height
	v.want.Width, v.want.Height = width, height
	if matters && v.Session != nil {
		v.redraw()
	}
}

// redraw asks for the scene of v.want.
func (v *Viewer) redraw() {
	want, prev := v.want, v.Scene
	if v.fresh {
		prev = nil
	}
	build := func(ctx context.Context, _ func(string)) (*scene.Scene, error) { return scene.Build(ctx, want, prev) }
	console.Start(v.Console, &v.Drawing, fmt.Sprint("drawing step ", want.Last), build, v.arrive)
}

// arrive puts a finished scene on screen.
func (v *Viewer) arrive(s *scene.Scene) {
	if !v.isRedrawn(s) {
		v.Subject = nil
	}
	v.Scene = s
	v.want = s.Request
	v.carryTo(s)
	if v.fresh {
		v.Panes.Reset()
	}
	v.Panes.Arrive()
	side := s.Side()
	switch {
	case side.Func == nil:
	case v.fresh && len(side.Problems) > 0 && len(v.Session.Calls()) == 0 && !s.Against:
		v.Panes.SelectProblem(0)
		v.Pinned = false
	case len(side.Changed) > 0 && (s.Carry == nil || v.FollowsStep()):
		v.MoveTo(side.FocusRow())
	case side.Func.Block(v.At.Block) == nil:
		v.MoveTo(scene.LabelOf(side.Func.Entry()))
	}
	v.fresh, v.stepped = false, false
	v.Session.Review().Judge(s)
	v.runArrivals()
}

// isRedrawn reports whether a scene only shows the blocks on screen in another
// size or form, so that the details still apply. Trace has details of its own.
func (v *Viewer) isRedrawn(s *scene.Scene) bool {
	old := v.Scene
	if old == nil || v.fresh || v.stepped || s.View == scene.Trace {
		return false
	}
	sameSteps := s.Side().Point == old.Side().Point && s.Base == old.Base
	return sameSteps && s.Func == old.Func && len(s.Folds) == len(old.Folds)
}

// Stepped reports whether the scene that is arriving shows other steps than the last.
func (v *Viewer) Stepped() bool { return v.stepped }

// FollowsStep reports whether the selection is to go to what the arriving step is about.
func (v *Viewer) FollowsStep() bool { return v.stepped && !v.Pinned }

// WhenDrawn does something once the scene that was last asked for is on screen.
func (v *Viewer) WhenDrawn(do func()) {
	v.onArrival = append(v.onArrival, do)
	v.runArrivals()
}

// IsMidCommand reports whether a command waits for a scene before it can finish.
func (v *Viewer) IsMidCommand() bool { return len(v.onArrival) > 0 && v.Drawing.Busy() }

func (v *Viewer) redrawThen(do func()) {
	v.redraw()
	v.WhenDrawn(do)
}

func (v *Viewer) runArrivals() {
	for len(v.onArrival) > 0 && !v.Drawing.Busy() {
		do, rest := v.onArrival[0], v.onArrival[1:]
		v.onArrival = nil
		do()
		v.onArrival = append(v.onArrival, rest...) // after whatever do itself waits for
	}
}

// Side returns the main side of the scene, or nil if it shows no function.
func (v *Viewer) Side() *scene.Side {
	if v.Scene == nil || v.Scene.Side().Func == nil {
		return nil
	}
	return v.Scene.Side()
}

// SideName returns a caption for one side of the scene.
func (v *Viewer) SideName(i diff.Side) string {
	if v.ShowsOtherSide() {
		return fmt.Sprint(v.Session.SideNames()[i], ": step ", v.Scene.Sides[i].Step)
	}
	name := v.PointName(v.Scene.Sides[i].Point)
	if v.Scene.Sides[diff.Before].Module == nil {
		return name
	}
	return [2]string{diff.Before: "before: ", diff.After: "after: "}[i] + name
}

// PointName returns what the user knows a step as.
func (v *Viewer) PointName(at scene.Point) string {
	switch {
	case at.Steps != v.Scene.Steps && v.ShowsOtherSide():
		return v.SideName(diff.Before)
	case at.Steps != v.Scene.Steps:
		return "the last version"
	case at.Step == 0:
		return "the input"
	}
	return fmt.Sprint("step ", at.Step)
}
