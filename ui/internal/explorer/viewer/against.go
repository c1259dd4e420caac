package viewer

import (
	"context"
	"fmt"

	"github.com/cfgstep/cfgstep/passes/align"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/console"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

// ShowsOtherSide reports whether the scene compares the session's two pipelines.
func (v *Viewer) ShowsOtherSide() bool {
	return v.Scene != nil && v.Scene.Against && v.Session.Alignment() != nil
}

// syncOtherSide has the scene compare the cursor's step with the other pipeline's, in the function of their row.
func (v *Viewer) syncOtherSide() {
	s := v.Session
	v.want.Base = s.Beside()
	if name := s.Alignment().Rows[s.Row()].Func; name != "" && v.stepped && s.Only() == "" {
		v.want.Func, v.want.Follow = name, false
	}
}

// leaveOtherSide goes back to comparing each step with the one before.
func (v *Viewer) leaveOtherSide() {
	if v.want.Against {
		v.want.Against = false
		v.want.Base = scene.Point{}
	}
}

func (v *Viewer) showRow(row int) {
	v.Session.MoveToRow(row)
	v.Sync()
}

// stepRow goes to the next row in which either side changes something, or if
// dir is -1, the previous, and reports whether there is one. With into, it
// stops at the near end of a pass of several steps.
func (st *Stepper) stepRow(dir int, into bool) bool {
	s := st.v.Session
	rows := s.Alignment().Rows
	for n := s.Row() + dir; 0 <= n && n < len(rows); n += dir {
		own := rows[n].Spans[align.Own]
		hasSteps := rows[n].Ran[align.Own] && s.Steps().Step(own.Last).Source == nil
		switch {
		case hasSteps && into && dir > 0:
			st.v.ShowStep(own.First)
		case hasSteps && into:
			st.v.ShowStep(own.Last)
		case hasSteps || n == 0 || rows[n].Changed():
			st.v.showRow(n)
		default:
			continue
		}
		return true
	}
	st.pastEnd(dir)
	return false
}

// leavesRow reports whether a step from the cursor ends in another row than the cursor's.
func (st *Stepper) leavesRow(dir int) bool {
	s := st.v.Session
	row := s.Alignment().Rows[s.Row()]
	own := row.Spans[align.Own]
	return !row.Ran[align.Own] || dir > 0 && s.Last() == own.Last || dir < 0 && s.Last() == own.First
}

// GoToFirstDifference goes to the first row after which the two pipelines differ.
func (st *Stepper) GoToFirstDifference() {
	st.goToParting(0, "No difference shows between the two sides after any pass.")
}

// GoToNextDifference brings the other pipeline back if it was put away, and
// otherwise goes to the next row in which the two grow further apart.
func (st *Stepper) GoToNextDifference() {
	v := st.v
	switch {
	case v.Session.Alignment() == nil:
		v.Console.Say("There is no other side. Start with --against or --against-passes.")
	case !v.want.Against:
		v.want.Against, v.baseMarked = true, false
		v.Sync()
	default:
		st.goToParting(v.Session.Row()+1, "The two sides are seen to part nowhere after this.")
	}
}

func (st *Stepper) goToParting(from int, otherwise string) {
	v, a := st.v, st.v.Session.Alignment()
	search := func(ctx context.Context, report func(string)) (align.Outcome, error) {
		for o := range a.Compare(ctx, from) {
			report(fmt.Sprintf("comparing %d/%d", o.Row, len(a.Rows)-1))
			if len(o.Partings) > 0 {
				return o, nil
			}
		}
		return align.Outcome{}, ctx.Err()
	}
	console.Start(v.Console, &v.Console.Foreground, "comparing", search, func(o align.Outcome) {
		switch {
		case a != v.Session.Alignment():
		case len(o.Partings) == 0:
			v.Console.Say(otherwise)
		default:
			v.Pinned = false
			v.showRow(o.Row)
			if name := o.Partings[0].Func; name != "" {
				v.want.Func, v.want.Follow = name, false
				v.redraw()
			}
		}
	})
}
