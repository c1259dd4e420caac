package explorer

import (
	"maps"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/explorer/scene"
	"github.com/cfgstep/cfgstep/ui/internal/graph"
)

// inGraph reports whether a graph is on screen, and if not says that it must be.
func (m *model) inGraph() bool {
	if m.side() == nil || m.side().Layout == nil {
		m.say("That key is for the Graph view; v goes there.")
		return false
	}
	return true
}

func (m *model) cycleDetail() {
	if m.inGraph() {
		m.want.Detail = (m.want.Detail + 1) % (graph.Names + 1)
		m.say([...]string{
			graph.Summary: "Boxes show the end of their code.", graph.Full: "Boxes show all their code.", graph.Names: "Boxes show only their names.",
		}[m.want.Detail])
		m.redraw()
	}
}

func (m *model) toggleFold() {
	if !m.inGraph() {
		return
	}
	side, folds := m.side(), map[ir.BlockID]bool{}
	maps.Copy(folds, m.want.Folds)
	box := side.Layout.BoxOf(m.at.Block)
	head := box.Block
	if box.Fold {
		delete(folds, head)
	} else if head = graph.FoldHead(side.Facts, head); head != ir.NoBlock {
		folds[head] = true
	} else {
		m.say(side.Func.Label(box.Block) + " is in no construct or loop.")
		return
	}
	m.setFolds(folds)
}

func (m *model) toggleAllFolds() {
	switch {
	case !m.inGraph():
	case len(m.want.Folds) > 0:
		m.setFolds(nil)
	default:
		m.setFolds(graph.OuterFolds(m.side().Facts))
	}
}

// setFolds redraws with other folds. A selection that they hide goes to its fold's head.
func (m *model) setFolds(folds map[ir.BlockID]bool) {
	m.want.Folds = folds
	m.redrawThen(func() {
		if side := m.side(); side != nil && side.Layout != nil {
			m.choose(scene.LabelOf(side.Layout.BoxOf(m.at.Block).Block))
		}
	})
}
