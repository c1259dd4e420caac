package listing

import (
	"maps"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

const indent = "  "

// A source is one function at one step, with what the step says of it.
type source struct {
	m      *ir.Module
	f      *ir.Func
	native bool
	notes  timeline.Notes
	blocks map[ir.BlockID]bool // in focus
	instrs map[ir.InstrID]bool
}

func newSource(m *ir.Module, f *ir.Func, step *timeline.Step, native bool) *source {
	s := &source{m: m, f: f, native: native}
	if f == nil || step == nil || step.Func != f.Name {
		return s
	}
	s.blocks = setOf(step.Blocks)
	s.instrs = setOf(step.Instrs)
	if step.Notes != nil {
		s.notes = step.Notes()
	}
	if _, nests := m.Dialect.(ir.Nester); nests && len(s.notes.Listing) == 0 {
		s.liftNested()
	}
	return s
}

// liftNested gives the focus and the note of a nested instruction to its line.
func (s *source) liftNested() {
	s.notes.Instrs = maps.Clone(s.notes.Instrs)
	for b := range s.f.Blocks() {
		for i, in := range b.Instrs[:max(len(b.Instrs)-1, 0)] {
			if !s.m.Nested(s.f, in) || in.Effect == ir.Variable {
				continue
			}
			next := b.Instrs[i+1].ID
			if s.instrs[in.ID] {
				s.instrs[next] = true
			}
			if note, ok := s.notes.Instrs[in.ID]; ok && s.notes.Instrs[next].Text == "" {
				s.notes.Instrs[next] = note
			}
		}
	}
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// text returns a label or an instruction. What has no short form is native.
func (s *source) text(p diff.Place) string {
	if p.Instr == nil {
		return s.f.Label(p.Block) + ":"
	}
	if !s.native {
		if text := s.m.Brief(s.f, p.Instr); text != "" {
			return indent + text
		}
	}
	return indent + strings.TrimSpace(s.m.Dialect.Text(s.m, s.f, p.Instr))
}

// code returns text in the styles of an unchanged line.
func (s *source) code(p diff.Place) theme.Line {
	switch text := s.text(p); {
	case p.Instr == nil:
		return theme.Text(text, theme.Strong)
	case p.Instr.Effect == ir.Debug:
		return theme.Text(text, theme.Dim)
	case p.Instr.Kind.IsTerminator() || p.Instr.Kind.IsMerge():
		end := len(indent) + strings.IndexByte(text[len(indent):]+" ", ' ')
		return theme.Text(text[:end], theme.Keyword).Add(text[end:], theme.Plain)
	default:
		return theme.Text(text, theme.Plain)
	}
}

func (s *source) note(p diff.Place) timeline.Note {
	if p.Instr == nil {
		return s.notes.Blocks[p.Block]
	}
	return s.notes.Instrs[p.Instr.ID]
}

func (s *source) inFocus(p diff.Place) bool {
	if p.Instr == nil {
		return s.blocks[p.Block] || s.note(p).Marked
	}
	return s.instrs[p.Instr.ID] || s.note(p).Marked
}

// heading returns the function's name and parameters.
func (s *source) heading() theme.Line {
	params := make([]string, len(s.f.Params))
	for i, v := range s.f.Params {
		params[i] = s.f.Values[v].String()
	}
	line := theme.Text("function ", theme.Keyword).Add(s.f.Name, theme.Title).
		Add("("+strings.Join(params, ", ")+")", theme.Plain)
	if len(s.notes.Listing) > 0 && len(s.notes.Table) == 0 && s.notes.Title != "" {
		return line.Add("  ; ", theme.Dim).Add(s.notes.Title, theme.Strong)
	}
	if s.f.Partial {
		return line.Add("  ; a fragment", theme.Dim)
	}
	return line
}

// beside returns code with a note after it. Notes start in one column where
// the code is short enough.
func beside(code, note theme.Line) theme.Line {
	const column = 26
	if note.Width() == 0 {
		return code
	}
	return join(code.Pad(column).Add("  ; ", theme.Dim), note)
}

// noteText returns a note that is a line of its own.
func noteText(n timeline.Note) string {
	const deepest = 32
	if n.Indent > deepest {
		return strings.Repeat(indent, deepest) + "… " + n.Text
	}
	return strings.Repeat(indent, max(n.Indent, 0)) + n.Text
}

// noteStyle returns the style of a note, given that of a note without a group.
func noteStyle(n timeline.Note, otherwise theme.Style) theme.Style {
	switch {
	case n.Group != 0:
		return theme.Group(n.Group)
	case n.Marked:
		return theme.Strong
	}
	return otherwise
}

// gutter returns the two cells before a line.
func gutter(inFocus bool) theme.Line {
	if inFocus {
		return theme.Text("▸ ", theme.Focus)
	}
	return theme.Text("  ", theme.Plain)
}
