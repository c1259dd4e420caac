package viewer

import (
	"fmt"

	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
)

// ShowFunc shows another function, and then does something there.
func (v *Viewer) ShowFunc(name string, then func()) {
	v.want.Func = name
	v.redrawThen(then)
}

// KeepTo shows a function and has stepping keep to it. The empty name lifts that.
func (v *Viewer) KeepTo(name string) {
	if name != "" {
		v.want.Func = name
	}
	v.Session.KeepTo(name)
	v.Sync()
}

// SetView picks what the main pane shows.
func (v *Viewer) SetView(view scene.View) {
	v.want.View = view
	v.redraw()
}

// CycleView goes to the next view, or if dir is -1, the previous.
func (v *Viewer) CycleView(dir int) {
	tabs := v.Scene.Tabs()
	v.SetView((v.want.View + tabs + scene.View(dir)) % tabs)
}

// Flip changes between before and after, where there is room for one side.
func (v *Viewer) Flip() {
	if !v.Scene.Paired() {
		v.Console.Say("There is no earlier version of this function to show.")
		return
	}
	v.want.Flip = !v.want.Flip
	v.redraw()
}

// ToggleNative changes between the language's own syntax and the short form.
func (v *Viewer) ToggleNative() {
	v.want.Native = !v.want.Native
	v.redraw()
}

// TogglePseudo changes between nested code and blocks.
func (v *Viewer) TogglePseudo() {
	v.want.Pseudo = !v.want.Pseudo || v.want.View != scene.Code
	v.SetView(scene.Code)
}

// ToggleDebug shows or hides debug information.
func (v *Viewer) ToggleDebug() {
	v.want.Debug = !v.want.Debug
	if v.want.Debug {
		v.Console.Say("Debug information and names are shown, and count as changes.")
	} else {
		v.Console.Say("Debug information is hidden.")
	}
	v.redraw()
}

// Base returns the step that the cursor's is compared with, or zero for the one before it.
func (v *Viewer) Base() scene.Point { return v.want.Base }

// ToggleBase has every step compared with the cursor's, or ends that.
func (v *Viewer) ToggleBase() {
	v.leaveOtherSide()
	here := v.Session.Point()
	v.baseMarked = v.want.Base != here
	if v.baseMarked {
		v.want.Base = here
		v.Console.Say(fmt.Sprintf(
			"Every step is now compared with step %d. To undo that, press m here again, or esc.", here.Step))
	} else {
		v.want.Base = scene.Point{}
	}
	v.redraw()
}

// ResetComparison drops the base and the flip, if there is either.
func (v *Viewer) ResetComparison() {
	if v.want.Base == (scene.Point{}) && !v.want.Flip {
		return
	}
	if v.want.Against {
		v.leaveOtherSide()
		v.Console.Say("Each step is compared with the one before it. = brings the other side back.")
	}
	v.want.Base = scene.Point{}
	v.want.Flip = false
	v.baseMarked = false
	v.redraw()
}
