package analyses

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A loopFinder grows natural loops, inner ones first. An outer loop then takes
// an inner one whole, so each block joins once, however deep the nest.
type loopFinder struct {
	analysis
	backEdges []edge
	joined    []edge       // from each block, or header of an inner loop, to the header of the loop that it joined
	outermost []ir.BlockID // union-find: towards the header of the outermost loop found round a block
	size      []int        // by header
}

// Loops finds the back edges, and then grows the natural loop of each header.
func Loops(r *timeline.Recorder) error {
	a, err := begin(r, "back edges")
	if err != nil {
		return err
	}
	l := &loopFinder{analysis: a, outermost: make([]ir.BlockID, a.g.Len()), size: make([]int, a.g.Len())}
	for b := range l.outermost {
		l.outermost[b], l.size[b] = ir.BlockID(b), 1
	}
	latches := l.findBackEdges()
	r.Phase("natural loops")
	for _, header := range slices.Backward(a.g.RPO) {
		if latches[header] != nil {
			l.grow(header, latches[header])
		}
	}
	return nil
}

// findBackEdges judges each edge that closes a cycle, and returns the latches by header.
func (l *loopFinder) findBackEdges() map[ir.BlockID][]ir.BlockID {
	latches, cycles := map[ir.BlockID][]ir.BlockID{}, 0
	for _, to := range l.g.RPO {
		for _, from := range l.preds(to) {
			if !l.g.IsBack(from, to) {
				continue
			}
			cycles++
			reason := fmt.Sprintf("The edge from %s to %s closes a cycle, but %[1]s can be reached without passing "+
				"%[2]s. So the cycle has a second entry and is no natural loop: the graph is irreducible.",
				l.name(from), l.name(to))
			if l.x.Dom().Dominates(to, from) {
				latches[to] = append(latches[to], from)
				l.backEdges = append(l.backEdges, edge{from, to})
				reason = l.explainBackEdge(from, to)
			}
			l.show(reason, blocks(from, to), edge{from, to})
		}
	}
	if cycles == 0 {
		l.show("No edge leads back to a block on the way to it, so there is no cycle, and no loop.", nil)
	}
	return latches
}

func (l *loopFinder) explainBackEdge(from, to ir.BlockID) string {
	if from == to {
		return l.name(from) + " branches to itself. That is a back edge, and the block is the header of a loop."
	}
	return fmt.Sprintf("%s branches to %s, which dominates it: every path to %[1]s has passed %[2]s. "+
		"So this is a back edge, %[2]s is the header of a loop, and %[1]s is a latch.", l.name(from), l.name(to))
}

func (l *loopFinder) find(b ir.BlockID) ir.BlockID {
	for ; l.outermost[b] != b; b = l.outermost[b] {
		l.outermost[b] = l.outermost[l.outermost[b]]
	}
	return b
}

// grow walks backwards from the latches, and stops at the header.
func (l *loopFinder) grow(header ir.BlockID, latches []ir.BlockID) {
	var work []edge // into blocks of the loop
	for _, latch := range latches {
		work = append(work, edge{latch, header})
	}
	l.joined = append(l.joined, edge{header, header})
	l.show(fmt.Sprintf("The loop of %s starts as its header alone. It grows backwards from %s, and the header "+
		"stops the walk.", l.name(header), l.names(latches)), blocks(header))
	for ; len(work) > 0; work = work[1:] {
		e := work[0]
		b := l.find(e.from)
		if b == header {
			continue
		}
		l.outermost[b] = header
		l.size[header] += l.size[b]
		l.joined = append(l.joined, edge{b, header})
		l.show(l.explainJoin(e, b, header), blocks(e.from, e.to), e)
		for _, p := range l.preds(b) {
			work = append(work, edge{p, b})
		}
	}
	l.show(fmt.Sprintf("No block outside branches into the loop, except to its header. So the loop of %s is "+
		"complete, with %s.", l.name(header), phrase.Count(l.size[header], "block")), blocks(header))
}

// explainJoin says why the source of e joins a loop, along with the inner loop of b if b heads one.
func (l *loopFinder) explainJoin(e edge, b, header ir.BlockID) string {
	reason := fmt.Sprintf("%s branches to %s, which is in the loop, so it joins too.", l.name(e.from), l.name(e.to))
	if e.to == header {
		reason = fmt.Sprintf("%s has a back edge to %s, so it joins the loop.", l.name(e.from), l.name(header))
	}
	if l.size[b] > 1 {
		reason += fmt.Sprintf(" It brings along the whole inner loop of %s, which has %d blocks.", l.name(b), l.size[b])
	}
	return reason
}

func (l *loopFinder) show(reason string, focus []ir.BlockID, about ...edge) {
	backEdges, joined := l.backEdges, l.joined
	l.say(reason, focus, func(b *board) {
		for _, e := range backEdges {
			b.write(e.from, 0, "latch")
		}
		for _, e := range backEdges {
			b.write(e.to, 0, "header")
		}
		l.drawLoops(b, joined)
		for _, e := range about {
			b.point(e.from, e.to)
		}
	})
}

// drawLoops gives each loop a colour and a row. A block names its innermost loop and the next.
func (l *loopFinder) drawLoops(b *board, joined []edge) {
	group, parent := map[ir.BlockID]int{}, map[ir.BlockID]ir.BlockID{}
	members := map[ir.BlockID][]ir.BlockID{} // by header
	var headers []ir.BlockID
	for _, e := range joined {
		if e.from == e.to {
			headers = append(headers, e.to)
			group[e.to] = len(headers)
		} else {
			parent[e.from] = e.to
		}
		members[e.to] = append(members[e.to], e.from)
	}
	for _, header := range headers {
		text := "loop " + l.label(header)
		if outer, ok := parent[header]; ok {
			text += ", in " + l.label(outer)
		}
		own := slices.DeleteFunc(members[header], func(m ir.BlockID) bool { return m != header && group[m] != 0 })
		for _, member := range own {
			b.write(member, group[header], text)
		}
		row := timeline.Note{Text: text + ": " + l.braces(own), Key: int(header) + 1, Group: group[header]}
		b.Title, b.Table = "Loops, without their inner loops", append(b.Table, row)
	}
}
