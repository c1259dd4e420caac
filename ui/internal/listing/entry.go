package listing

import (
	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

const divider = " │ "

// leftWidth returns the width of the left half if both halves of every line
// fit, and else 0. So does a part too long to measure, or with only one side.
func leftWidth(entries []entry, width int) int {
	const longest = 1000
	if len(entries) > longest || width == 0 {
		return 0
	}
	var widest [2]int
	differ := false
	for i := range entries {
		if e := &entries[i]; e.hides == 0 && len(e.blocks) == 0 {
			differ = differ || e.State != diff.Same
			for s, half := range e.halves() {
				widest[s] = max(widest[s], half.Width())
			}
		}
	}
	if !differ || widest[1] == 0 || widest[0]+theme.Width(divider)+widest[1] > width {
		return 0
	}
	return widest[0]
}

func (e *entry) isCode() bool { return e.notes == [2]*timeline.Note{} }

func (e *entry) isLabel() bool { return e.isCode() && e.At[e.side()].Instr == nil }

// side returns After, unless only Before has the line.
func (e *entry) side() diff.Side {
	if e.State == diff.Removed {
		return diff.Before
	}
	return diff.After
}

func (e *entry) has(s diff.Side) bool { return e.State != [2]diff.State{diff.Added, diff.Removed}[s] }

func (e *entry) note(s diff.Side) timeline.Note {
	if e.isCode() {
		return e.sources[s].note(e.At[s])
	}
	return *e.notes[s]
}

func (e *entry) inFocus() bool {
	if e.State == diff.Removed {
		return false
	}
	return e.note(diff.After).Marked || e.isCode() && e.sources[diff.After].inFocus(e.At[diff.After])
}

func (e *entry) line() theme.Line {
	halves := e.halves()
	if e.left == 0 {
		return halves[e.half]
	}
	if len(halves[diff.After]) == 0 {
		return halves[diff.Before].Pad(e.left).Add(divider[:len(divider)-1], theme.Dim)
	}
	return join(halves[diff.Before].Pad(e.left).Add(divider, theme.Dim), halves[diff.After])
}

var (
	marks      = [2]string{"- ", "+ "}
	lineStyles = [2]theme.Style{theme.Removed, theme.Added}
	wordStyles = [2]theme.Style{theme.RemovedWord, theme.AddedWord}
)

// halves returns each side's line with its mark, or nil for a side without it.
func (e *entry) halves() [2]theme.Line {
	var code, notes, out [2]theme.Line
	for _, s := range []diff.Side{diff.Before, diff.After} {
		switch {
		case !e.has(s):
		case e.isCode():
			code[s] = e.sources[s].code(e.At[s])
			notes[s] = theme.Text(e.note(s).Text, noteStyle(e.note(s), theme.Dim))
		default:
			code[s] = theme.Text(noteText(e.note(s)), noteStyle(e.note(s), theme.Plain))
			notes[s] = theme.Text(e.note(s).Aside, theme.Dim)
		}
	}
	if e.State == diff.Changed {
		code = highlight(code, e.symbolIDs())
		notes = highlight(notes, [2]symbolIDs{})
	}
	for _, s := range []diff.Side{diff.Before, diff.After} {
		if !e.has(s) {
			continue
		}
		mark := theme.Text(marks[s], lineStyles[s])
		switch {
		case e.State == diff.Same:
			mark = gutter(s == diff.After && e.inFocus())
		case e.State != diff.Changed:
			code[s] = code[s].Styled(lineStyles[s])
		case e.left > 0 || e.moved:
			mark = theme.Text("~ ", theme.Changed)
		}
		out[s] = join(mark, beside(code[s], notes[s]), e.moveNote(s))
	}
	return out
}

// moveNote says where a moved line went to or came from.
func (e *entry) moveNote(s diff.Side) theme.Line {
	switch other := s.Other(); {
	case e.moved && s == diff.After, e.Moved && e.isLabel():
		return theme.Text("  (moved)", theme.Dim)
	case !e.Moved:
		return nil
	case e.f.Block(s, e.At[s].Block) == e.At[other].Block:
		return theme.Text("  (reordered)", theme.Dim)
	default:
		way := [2]string{"to ", "from "}[s]
		return theme.Text("  ("+way+e.sources[other].f.Label(e.At[other].Block)+")", theme.Dim)
	}
}
