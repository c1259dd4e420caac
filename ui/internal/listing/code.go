package listing

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Code lists a function in file order, with the step's notes and focus and
// with its problems. A step's own listing stands in place of the code.
func Code(m *ir.Module, f *ir.Func, opt Options) *Listing {
	src := newSource(m, f, opt.Step, opt.Native)
	if len(src.notes.Listing) > 0 {
		return ofNotes(src.heading(), src.notes.Listing, opt.Width)
	}
	size := len(f.Labels) + int(f.Instrs) + 1
	places := make([]diff.Place, 0, size)
	l := &Listing{rows: make([]row, 0, size)}
	l.addLine(noRow, src.heading())
	problems := placeProblems(m, f, opt)
	l.addProblems(noRow, problems[noRow], opt.Width)
	edits := editsOf(opt.Change, opt.Native)
	var edited, instrs, labels []int // the rows that the step is about, from the most telling kind to the least
	add := func(p diff.Place) {
		r := rowOf(p, diff.After)
		switch {
		case edits.states[r] != diff.Same:
			edited = append(edited, l.Len())
		case src.inFocus(p) && p.Instr != nil:
			instrs = append(instrs, l.Len())
		case src.inFocus(p):
			labels = append(labels, l.Len())
		}
		l.addItem(r, len(places))
		places = append(places, p)
		l.addProblems(r, problems[r], opt.Width)
		for _, line := range edits.removedAfter[r] {
			edited = append(edited, l.Len())
			l.addLine(Row{p.Block, NoInstr, diff.After}, line)
		}
	}
	for b := range f.Blocks() {
		add(diff.Place{Block: b.ID})
		for _, in := range diff.Shown(b, opt.Debug) {
			if !m.Nested(f, in) {
				add(diff.Place{Block: b.ID, Instr: in})
			}
		}
	}
	l.marked = slices.Concat(edited, instrs, labels)
	if len(l.marked) > 0 {
		l.focus = l.marked[0]
	}
	l.draw = func(i int) theme.Line {
		p := places[i]
		lead, code, note := gutter(src.inFocus(p)), src.code(p), src.note(p)
		if mark, ok := editMarks[edits.states[rowOf(p, diff.After)]]; ok {
			lead, code = theme.Line{mark}, code.Styled(mark.Style)
		}
		return join(lead, beside(code, theme.Text(note.Text, noteStyle(note, theme.Dim))))
	}
	return l
}

// edits are the differences that a listing of the code shows.
type edits struct {
	states       map[Row]diff.State
	removedAfter map[Row][]theme.Line
}

var editMarks = map[diff.State]theme.Span{
	diff.Changed: {Text: "~ ", Style: theme.Changed},
	diff.Added:   {Text: "+ ", Style: theme.Added},
}

// editsOf returns the edits of a change, which may be nil. Blocks that are gone as a whole have no lines.
func editsOf(change *diff.Func, native bool) edits {
	e := edits{map[Row]diff.State{}, map[Row][]theme.Line{}}
	if change == nil || !change.Changed() {
		return e
	}
	before := newSource(change.Module.Modules[diff.Before], change.Funcs[diff.Before], nil, native)
	for _, sec := range change.Sections() {
		if sec.State != diff.Changed && sec.State != diff.Added {
			continue
		}
		last := Row{sec.Blocks[diff.After][0], NoInstr, diff.After}
		for _, row := range change.Lines(sec) {
			if row.State != diff.Removed {
				last = rowOf(row.At[diff.After], diff.After)
				e.states[last] = row.State
			} else if !row.Moved {
				line := theme.Text("- "+before.text(row.At[diff.Before]), theme.Removed)
				e.removedAfter[last] = append(e.removedAfter[last], line)
			}
		}
	}
	return e
}

// placeProblems lists the problems under the rows that they follow.
func placeProblems(m *ir.Module, f *ir.Func, opt Options) map[Row][]Problem {
	at := map[Row][]Problem{}
	shown := map[Row]bool{}
	for _, p := range opt.Problems {
		b, label := f.Block(p.Block), Row{p.Block, NoInstr, diff.After}
		if b != nil && !shown[label] {
			shown[label] = true
			for _, in := range diff.Shown(b, opt.Debug) {
				shown[Row{p.Block, in.ID, diff.After}] = !m.Nested(f, in)
			}
		}
		for _, r := range []Row{{p.Block, p.Instr, diff.After}, label, noRow} {
			if shown[r] || r == noRow {
				at[r] = append(at[r], p)
				break
			}
		}
	}
	return at
}

func (l *Listing) addProblems(r Row, problems []Problem, width int) {
	for _, p := range problems {
		mark, style := "✗ ", theme.Error
		if p.Warning {
			mark, style = "⚠ ", theme.Warning
		}
		l.addSentence(r, theme.Text(indent+indent+mark, style), theme.Text(p.Message, style), width)
	}
}

// Table lists the table of a step's notes, under its title. It has no rows if
// the step, which may be nil, has no table.
func Table(step *timeline.Step) *Listing {
	if step != nil && step.Notes != nil {
		if notes := step.Notes(); len(notes.Table) > 0 {
			return ofNotes(tableTitle(notes), notes.Table, 0)
		}
	}
	return &Listing{}
}

func tableTitle(notes timeline.Notes) theme.Line {
	if notes.Title == "" {
		return theme.Text("Notes", theme.Title)
	}
	return theme.Text(notes.Title, theme.Title)
}

func ofNotes(heading theme.Line, notes []timeline.Note, width int) *Listing {
	l := &Listing{draw: func(i int) theme.Line {
		n := fit(notes[i], width-len(indent))
		code := theme.Text(noteText(n), noteStyle(n, theme.Plain))
		return join(gutter(n.Marked), beside(code, theme.Text(n.Aside, theme.Dim)))
	}}
	l.addLine(noRow, heading)
	for i, n := range notes {
		if l.focus == 0 && n.Marked || n.Leads {
			l.focus = l.Len()
		}
		l.addItem(noteRow(n, diff.After), i)
	}
	return l
}

// noteRow returns what a note that is a line of its own is about.
func noteRow(n timeline.Note, s diff.Side) Row {
	if !n.Placed {
		return noRow
	}
	return Row{n.Block, max(n.Instr, NoInstr), s}
}

// fit drops words of a note's slack until it fits a width, or only one is left.
func fit(n timeline.Note, width int) timeline.Note {
	excess := theme.Width(noteText(n)) - width
	if n.Slack == 0 || width <= 0 || excess <= 0 {
		return n
	}
	if words := strings.Split(n.Text[n.Slack:], " "); len(words) > 1 {
		for excess += theme.Width("… "); excess > 0 && len(words) > 1; words = words[1:] {
			excess -= theme.Width(words[0]) + 1
		}
		n.Text = n.Text[:n.Slack] + "… " + strings.Join(words, " ")
	}
	return n
}
