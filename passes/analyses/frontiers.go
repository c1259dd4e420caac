package analyses

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// An edge is a branch from one block to another.
type edge struct{ from, to ir.BlockID }

// frontiers takes each edge into a join, as Cooper, Harvey and Kennedy (2001)
// do. The join is in the frontier of the edge's source, and of that block's
// ancestors in the tree, up to but not including the join's own parent.
func (d *dominance) frontiers() {
	d.Phase("frontiers")
	var log []edge
	latest := map[ir.BlockID]ir.BlockID{}
	for _, join := range d.g.RPO {
		for _, pred := range d.preds(join) {
			gainers := d.climb(edge{pred, join}, latest)
			if len(gainers) == 0 {
				continue
			}
			log = append(log, edge{pred, join})
			d.showFrontiers(d.explainFrontier(gainers, join), log, blocks(pred, join))
		}
	}
	reason := "Every join has been visited. A block's frontier, DF, is where its dominance ends, " +
		"so a variable that is set in the block may need a phi there."
	if log == nil {
		reason = "No two paths join, so every dominance frontier is empty."
	}
	d.showFrontiers(reason, log, nil)
}

// climb returns the blocks whose frontier gains the target of an edge. latest
// holds the last block that each frontier has gained.
func (d *dominance) climb(e edge, latest map[ir.BlockID]ir.BlockID) (gainers []ir.BlockID) {
	for b := e.from; b != d.idom(e.to); b = d.idom(b) {
		if last, ok := latest[b]; ok && last == e.to {
			break
		}
		latest[b] = e.to
		gainers = append(gainers, b)
	}
	return gainers
}

func (d *dominance) explainFrontier(gainers []ir.BlockID, join ir.BlockID) string {
	pred, above := gainers[0], gainers[1:]
	reason := fmt.Sprintf("%s branches to %s, which can also be reached without it.", d.name(pred), d.name(join))
	if pred == join {
		reason = fmt.Sprintf("%s branches to itself, so one path into it has passed it before, and one has not.",
			d.name(pred))
	}
	reason += fmt.Sprintf(" So %s is in the dominance frontier, DF, of %s.", d.name(join), d.name(pred))
	if len(above) > 0 {
		reason += fmt.Sprintf(" It is also in that of %s, further up the tree", d.names(above))
		if idom := d.idom(join); idom != ir.NoBlock {
			reason += fmt.Sprintf(" but still below %s, the idom of %s", d.name(idom), d.name(join))
		}
		reason += "."
	}
	return reason
}

func (d *dominance) showFrontiers(reason string, log []edge, focus []ir.BlockID) {
	d.say(reason, focus, func(b *board) {
		frontiers, latest := make([][]ir.BlockID, d.g.Len()), map[ir.BlockID]ir.BlockID{}
		var gainers []ir.BlockID
		for _, e := range log {
			gainers = d.climb(e, latest)
			for _, block := range gainers {
				frontiers[block] = append(frontiers[block], e.to)
			}
		}
		for _, block := range d.g.RPO {
			b.write(block, 0, "DF "+d.braces(frontiers[block]))
		}
		b.Title, b.Table = treeTitle, d.domTree(ir.NoBlock)
		if focus != nil {
			b.point(focus[0], focus[1])
			for _, block := range gainers {
				b.Blocks[block] = timeline.Note{Text: b.Blocks[block].Text, Marked: true}
			}
		}
	})
}
