package viewer

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
)

// A Selection is the one place that every pane points at, by the ids of the
// scene's main side.
type Selection struct {
	At listing.Row

	// Pinned is set once the user has chosen a place. It then stays put across
	// steps; until then the selection goes to whatever each step is about.
	Pinned bool

	Subject *scene.Subject // what the details describe; nil for the step
	Anchor  *listing.Row   // the block whose dominance is in question

	jumps []Place // where each jump started
}

// A Place is somewhere to go or come back to.
type Place struct {
	Func string
	At   listing.Row
}

// Unpin lets the selection and the details follow the steps again.
func (sel *Selection) Unpin() {
	sel.Subject = nil
	sel.Pinned = false
}

// CanGoBack reports whether there is a jump to go back from.
func (sel *Selection) CanGoBack() bool { return len(sel.jumps) > 0 }

// ToggleAnchor makes the selected block the anchor, or drops it if it is.
func (sel *Selection) ToggleAnchor() {
	if sel.Anchor != nil && sel.Anchor.Block == sel.At.Block {
		sel.Anchor = nil
	} else {
		sel.Anchor = new(scene.LabelOf(sel.At.Block))
	}
}

// carryTo takes the selection, the anchor and the jumps over to a new scene.
func (sel *Selection) carryTo(s *scene.Scene) {
	if s.Side().Func == nil {
		return
	}
	if s.Carry == nil { // another function
		sel.At = scene.LabelOf(ir.NoBlock)
		sel.Anchor = nil
		sel.Pinned = false
		return
	}
	sel.At = s.Carry(sel.At)
	if sel.Anchor != nil {
		sel.Anchor = new(s.Carry(*sel.Anchor))
	}
	for i, from := range sel.jumps {
		if from.Func == s.Func {
			sel.jumps[i].At = s.Carry(from.At)
		}
	}
}

// Highlight returns what the graph and the details single out, or nil.
func (v *Viewer) Highlight() *scene.Subject {
	side := v.Side()
	if side != nil && v.Anchor != nil && side.Func.Block(v.Anchor.Block) != nil {
		return new(side.Dominance(v.Anchor.Block, v.At.Block))
	}
	return v.Subject
}

// MoveTo moves the selection, and has every pane bring it into view.
func (v *Viewer) MoveTo(at listing.Row) {
	from := v.At
	v.At = at
	v.Panes.Follow(from)
}

// Select is MoveTo on the user's behalf: it pins and describes the place.
func (v *Viewer) Select(at listing.Row) {
	if v.Side().Func.Block(at.Block) == nil {
		return
	}
	v.Pinned = true
	v.Subject = new(v.Side().Describe(at))
	v.MoveTo(at)
}

// Visit selects a place that may be folded away or in another function.
func (v *Viewer) Visit(to Place) {
	if to.Func != v.Scene.Func {
		v.ShowFunc(to.Func, func() {
			if v.Scene.Func == to.Func {
				v.Visit(to)
			}
		})
	} else if v.Side() != nil {
		v.Select(to.At)
		v.UnfoldSelection()
	}
}

// jump is Visit, and remembers the way back.
func (v *Viewer) jump(to Place) {
	v.jumps = append(v.jumps, Place{v.Scene.Func, v.At})
	v.Visit(to)
}

// GoBack returns to where the last jump started.
func (v *Viewer) GoBack() {
	if !v.CanGoBack() {
		v.Console.Say("There is no jump to go back from.")
		return
	}
	top := len(v.jumps) - 1
	to := v.jumps[top]
	v.jumps = v.jumps[:top]
	v.Visit(to)
}

// NextChange selects the next of the blocks that the steps on screen changed,
// and lets the selection follow the steps again.
func (v *Viewer) NextChange() {
	changed := v.Side().Changed
	if len(changed) == 0 {
		v.Console.Say("This step changes no block of " + v.Scene.Func + ".")
		return
	}
	next := (slices.Index(changed, v.At.Block) + 1) % len(changed)
	v.Unpin()
	v.MoveTo(scene.LabelOf(changed[next]))
	v.UnfoldSelection()
}
