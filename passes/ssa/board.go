package ssa

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/locals"
)

// A board is the log of what mem2reg has done to each variable. A step keeps
// only its length, and draws its notes from that.
type board struct {
	vars   []*locals.Var
	events []event
}

type event struct {
	kind  eventKind
	index int
	instr ir.InstrID
}

type eventKind uint8

const (
	phiPlaced eventKind = iota
	loadReplaced
	removed
)

func (b *board) log(kind eventKind, v *locals.Var, instr ir.InstrID) {
	b.events = append(b.events, event{kind, v.Index, instr})
}

func (b *board) notes(about *locals.Var) func() timeline.Notes {
	known := len(b.events)
	return func() timeline.Notes {
		notes := timeline.Notes{Title: "Variables", Instrs: map[ir.InstrID]timeline.Note{}}
		tallies := make([][removed + 1]int, len(b.vars))
		for _, e := range b.events[:known] {
			tallies[e.index][e.kind]++
			if e.kind == phiPlaced {
				notes.Instrs[e.instr] = timeline.Note{Text: "for " + b.vars[e.index].Name, Group: e.index + 1}
			}
		}
		for i, v := range b.vars {
			row := timeline.Note{Text: v.Name + ": stays in memory", Key: i + 1, Marked: v == about}
			switch n := tallies[i]; {
			case n[removed] > 0:
				row.Text, row.Group = fmt.Sprintf("%s: gone, %s", v.Name, phrase.Count(n[phiPlaced], "phi")), i+1
			case v.Whole():
				stores := phrase.Count(len(v.Stores), "store")
				loads := phrase.Count(len(v.Loads)-n[loadReplaced], "load")
				row.Text = fmt.Sprintf("%s: %s, %s, %s", v.Name, stores, loads, phrase.Count(n[phiPlaced], "phi"))
				row.Group = i + 1
			}
			notes.Table = append(notes.Table, row)
		}
		return notes
	}
}
