package stacklayout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/timeline"
)

// operationText returns an operation as Yul, with slots for its arguments.
func (g *graph) operationText(op *operation) string {
	args := g.names(op.in)
	if op.builtin == nil && op.callee == nil {
		return strings.Join(g.names(op.out), ", ") + " := " + strings.Join(args, ", ")
	}
	if op.callee != nil && op.callee.CanReturn {
		args = args[1:]
	}
	slices.Reverse(args)
	if op.builtin != nil {
		return op.builtin.Spell(args)
	}
	return op.name + "(" + strings.Join(args, ", ") + ")"
}

// exitText returns how a block ends, or nothing if its last operation says so.
func (g *graph) exitText(b *block) string {
	switch b.kind {
	case ends:
		return "stop()"
	case returns:
		return "leave"
	case jumps:
		return "goto " + b.succs[0].name
	case branches:
		return fmt.Sprintf("if %s goto %s else %s", g.slotTable[b.cond].name, b.succs[1].name, b.succs[0].name)
	}
	return ""
}

// where says where the shuffle to a place runs.
func (g *graph) where(p *place) string {
	switch b := p.block; {
	case p.op != nil:
		return "before " + g.operationText(p.op)
	case p.isLabel():
		return "at the start"
	case b.kind == returns:
		return "before the return"
	case b.kind == jumps:
		return "before the jump to " + b.succs[0].name
	}
	return "before the branch on " + g.slotTable[p.block.cond].name
}

// copies reports whether a move is a DUP, which is preferred even for a literal.
func (t slotTable) copies(m move) bool {
	return m.kind == supply && m.depth >= 0 && (m.depth <= dupReach || !t.rematerializable(m.slot))
}

// mnemonic returns a move as an opcode, which may be one that the EVM lacks.
func (t slotTable) mnemonic(m move) string {
	switch {
	case m.kind == swap:
		return fmt.Sprint("SWAP", m.depth)
	case m.kind == pop:
		return "POP"
	case t.copies(m):
		return fmt.Sprint("DUP", m.depth+1)
	case m.slot == junk || !t.rematerializable(m.slot):
		return "PUSH 0"
	}
	return "PUSH " + t[m.slot].name
}

// causeTexts have a place for the slot that was on top, and the one that moves.
var causeTexts = [...]string{
	isNext:        "supplies {slot}",
	isSpare:       "{slot} is not needed",
	goesHome:      "puts {top} in its place",
	makesRoom:     "a spare {slot} is in the way",
	replacesSpare: "{slot} will oust a spare slot",
	belongsOnTop:  "{slot} belongs on top",
	reorders:      "{slot} is out of order",
	dropsJunk:     "{slot} only stands for junk",
	rescues:       "last chance to reach a deep slot",
	beyondReach:   "nothing in reach helps",
}

// causes lists the moves to a place, each with the case that made it.
func (g *graph) causes(p *place) (notes []timeline.Note) {
	s := slices.Clone(p.start)
	for _, m := range p.moves {
		top := ""
		if len(s) > 0 {
			top = g.slotTable[s.top()].name
		}
		why := strings.NewReplacer("{top}", top, "{slot}", g.slotTable[m.slot].name).Replace(causeTexts[m.why])
		if m.kind == supply && m.depth < 0 && !g.rematerializable(m.slot) {
			why = g.slotTable[m.slot].name + " starts as 0"
		}
		notes = append(notes, timeline.Note{Text: fmt.Sprintf("%-7s  %s", g.mnemonic(m), why)})
		s = m.apply(s)
	}
	return notes
}

// depths lists the stack at a fault, and rules off what is out of reach.
func (g *graph) depths(f *fault) (notes []timeline.Note) {
	reach := swapReach
	rule := "── SWAP16 reaches no further"
	needed := -1
	if f.worst >= 0 {
		needed = f.moves[f.worst].depth
		if f.moves[f.worst].kind == supply {
			reach, rule = dupReach, "── DUP16 reaches no further"
		}
	}
	for depth := range len(f.stack) {
		name := g.slotTable[f.stack[len(f.stack)-1-depth]].name
		notes = append(notes, timeline.Note{Text: fmt.Sprintf("%2d %s", depth, name), Marked: depth == needed})
		if depth == reach {
			notes = append(notes, timeline.Note{Text: rule})
		}
	}
	return notes
}
