package fission

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// An attempt tries to split one loop, and records its steps. Its lists only
// grow, so a step's notes keep just their lengths.
type attempt struct {
	*splitter
	body  *body
	cut   int          // how many groups go to the first loop
	tried map[int]bool // the cuts

	rows        []timeline.Note
	explained   int // how many rows the last step had
	annotations []annotation
}

// An annotation stands beside some instructions.
type annotation struct {
	note   timeline.Note
	instrs []ir.InstrID
}

// row adds a line to the table, in the colour of a group if that is not 0.
func (t *attempt) row(group int, format string, args ...any) {
	t.rows = append(t.rows, timeline.Note{Text: fmt.Sprintf(format, args...), Group: group})
}

func (t *attempt) emit(s timeline.Step) {
	rows := t.rows
	fresh := t.explained
	annotations := t.annotations
	title := "Loop at " + t.Name(t.body.header)
	t.explained = len(rows)
	s.Notes = func() timeline.Notes {
		notes := timeline.Notes{Title: title, Table: slices.Clone(rows), Instrs: map[ir.InstrID]timeline.Note{}}
		for i := fresh; i < len(rows); i++ {
			notes.Table[i].Marked = true
		}
		for _, r := range annotations {
			for _, id := range r.instrs {
				notes.Instrs[id] = r.note
			}
		}
		return notes
	}
	if len(s.Blocks) == 0 {
		s.Blocks = []ir.BlockID{t.body.header}
	}
	t.Emit(s)
}

func (t *attempt) say(reason string, about ...ir.InstrID) { t.emit(t.About(reason, about...)) }

func (t *attempt) sayAt(reason string, blocks ...ir.BlockID) {
	t.emit(timeline.Step{Reason: reason, Blocks: blocks})
}

// refuse ends the attempt, for a reason that is a clause. It returns false.
func (t *attempt) refuse(why string, about ...ir.InstrID) bool {
	s := t.About(fmt.Sprintf("The loop at %s is not split: %s.", t.Marked(t.body.header), why), about...)
	s.Kind = timeline.Refusal
	for _, in := range t.body.instrs {
		if a, _ := t.locals.Touches(in); a.Var != nil && a.Var.Whole() {
			s.Needs = "mem2reg,dce"
			s.Reason += fmt.Sprintf(" It keeps %s in memory, so run mem2reg and dce first.", a.Var.Name)
			break
		}
	}
	t.emit(s)
	return false
}

// letter names a group: A to Z, then A2 and so on. A group keeps its letter
// through further splits.
func (t *attempt) letter(group int) string {
	n := t.body.letter + group
	if name := string(rune('A' + n%26)); n >= 26 {
		return fmt.Sprint(name, n/26+1)
	}
	return string(rune('A' + n))
}

// letters names the groups from one to before another.
func (t *attempt) letters(from, to int) string {
	switch to - from {
	case 1:
		return t.letter(from)
	case 2:
		return t.letter(from) + " and " + t.letter(from+1)
	}
	return t.letter(from) + " to " + t.letter(to-1)
}

func (t *attempt) colour(group int) int { return t.body.letter + group + 1 }

var controlNote = timeline.Note{Text: "control"}

func (t *attempt) groupNote(group int) timeline.Note {
	return timeline.Note{Text: "group " + t.letter(group), Group: t.colour(group)}
}
