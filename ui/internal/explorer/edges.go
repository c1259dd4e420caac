package explorer

import (
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/widget"
	"github.com/cfgstep/cfgstep/ui/internal/find"
)

// followEdge goes to the selected block's true target, or its false one if
// which is -1. Any other choice of targets is put to the user.
func (m *model) followEdge(which int) {
	if term := m.side().Func.Block(m.at.Block).Term(); term != nil && term.Kind == ir.Branch {
		m.goToTarget(term.Targets[(1-which)/2])
	} else {
		m.pickEdge()
	}
}

func (m *model) goToTarget(b ir.BlockID) {
	if f := m.side().Func; f.Block(b) == nil {
		m.say("There is no block " + f.Label(b) + " here.")
	} else {
		m.jump(place{m.scene.Func, scene.LabelOf(b)})
	}
}

func (m *model) pickEdge() {
	side := m.side()
	switch exits := find.Exits(side.Module, side.Func, m.at.Block); len(exits) {
	case 0:
		m.say("No edge leaves " + side.Func.Label(m.at.Block) + ".")
	case 1:
		m.goToTarget(exits[0].At.Block)
	default:
		m.dialog = widget.NewPicker("Follow an edge from "+side.Func.Label(m.at.Block), m.itemsOf(exits))
	}
}
