package viewer

import (
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/find"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
)

// ShowStep puts the session's cursor on one step.
func (v *Viewer) ShowStep(n int) { v.showNode(v.Session.Outline().Leaf(n)) }

func (v *Viewer) showNode(node int) {
	v.Session.Reveal(node)
	v.Sync()
}

// FollowEdge goes to the selected block's true target, or its false one if
// which is -1. Any other choice of targets is put to the user.
func (v *Viewer) FollowEdge(which int) {
	term := v.Side().Func.Block(v.At.Block).Term()
	switch {
	case term == nil || term.Kind != ir.Branch:
		v.pickEdgeOr(nil)
	case which > 0:
		v.goToTarget(term.Targets[0])
	default:
		v.goToTarget(term.Targets[1])
	}
}

// PickEdge follows an edge or a call from the selected block, and asks which if there are several.
func (v *Viewer) PickEdge() {
	side := v.Side()
	v.pickEdgeOr(find.Callees(side.Module, side.Func.Block(v.At.Block).Instrs))
}

func (v *Viewer) pickEdgeOr(callees []find.Hit) {
	side := v.Side()
	label := side.Func.Label(v.At.Block)
	exits := find.Exits(side.Module, side.Func, v.At.Block)
	switch {
	case len(callees) > 0:
		title := "Follow an edge or a call from " + label
		v.Console.Dialog = widget.NewPicker(title, v.itemsOf(append(exits, callees...)))
	case len(exits) == 0:
		v.Console.Say("No edge leaves " + label + ".")
	case len(exits) == 1:
		v.goToTarget(exits[0].At.Block)
	default:
		v.Console.Dialog = widget.NewPicker("Follow an edge from "+label, v.itemsOf(exits))
	}
}

func (v *Viewer) goToTarget(b ir.BlockID) {
	if f := v.Side().Func; f.Block(b) == nil {
		v.Console.Say("There is no block " + f.Label(b) + " here.")
	} else {
		v.jump(Place{v.Scene.Func, scene.LabelOf(b)})
	}
}

// OpenCallee goes to the function that the selected row of a listing calls, and
// asks which if there are several. It reports whether there is any.
func (v *Viewer) OpenCallee(text *listing.Listing) bool {
	side := v.Side()
	if v.At.Instr == listing.NoInstr {
		return false
	}
	callees := find.Callees(side.Module, text.Shown(side.Module, side.Func, v.At))
	if len(callees) == 1 {
		v.goToHit(callees[0])
	} else if len(callees) > 1 {
		v.Console.Dialog = widget.NewPicker("Open a callee", v.itemsOf(callees))
	}
	return len(callees) > 0
}

// Inspect lists what is related to the selection.
func (v *Viewer) Inspect() {
	side := v.Side()
	title := side.Func.Label(v.At.Block)
	if in := find.Instr(side.Func, v.At); in != nil {
		title += ": " + find.Text(side.Module, side.Func, in)
	}
	related := find.Related(side.Module, side.Facts, v.At)
	v.Console.Dialog = &widget.Dialog{Title: title, Items: v.itemsOf(related), Empty: "Nothing is related to it."}
}

func (v *Viewer) itemsOf(hits []find.Hit) []widget.Item {
	items := make([]widget.Item, len(hits))
	for i, h := range hits {
		items[i] = widget.Item{Name: h.Name, Detail: h.Detail, Do: func() { v.goToHit(h) }}
	}
	return items
}

func (v *Viewer) goToHit(h find.Hit) {
	if h.Func == "" {
		v.ShowStep(min(h.Step, v.Session.Steps().Len()-1))
	} else {
		v.jump(Place{h.Func, h.At})
	}
}
