package listing

import (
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
	add := func(p diff.Place) {
		r := rowOf(p, diff.After)
		// An instruction takes the focus from a label, since it tells more.
		mayFocus := l.focus == 0 || p.Instr != nil && l.rows[l.focus].Instr == NoInstr
		if mayFocus && src.inFocus(p) {
			l.focus = l.Len()
		}
		l.addItem(r, len(places))
		places = append(places, p)
		l.addProblems(r, problems[r], opt.Width)
	}
	for b := range f.Blocks() {
		add(diff.Place{Block: b.ID})
		for _, in := range diff.Shown(b, opt.Debug) {
			if !m.Nested(f, in) {
				add(diff.Place{Block: b.ID, Instr: in})
			}
		}
	}
	l.draw = func(i int) theme.Line {
		p := places[i]
		note := src.note(p)
		return join(gutter(src.inFocus(p)), beside(src.code(p), theme.Text(note.Text, noteStyle(note, theme.Dim))))
	}
	return l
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
