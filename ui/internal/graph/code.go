package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

const (
	summaryLines = 4
	wrappedLines = 4   // the most that one instruction takes in full detail
	lazyBlock    = 200 // a block of more instructions is too slow to make at every paint
	lazyMarks    = 500 // with more marked blocks, even their lines are made as they are painted
	textMargins  = 4   // the borders of a box, and a space inside each
)

// Text returns an instruction as a box shows it, or "" if it is left out. The
// short form omits what the picture shows: merge declarations and targets.
func (o *Options) Text(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	switch {
	case o.hides(m, f, in):
		return ""
	case o.Native:
		return m.Dialect.Text(m, f, in)
	case in.Kind == ir.Branch:
		return "if " + m.OperandText(f, in.Args[0])
	case in.Kind == ir.Switch:
		return "switch " + m.OperandText(f, in.Args[0])
	}
	return m.Brief(f, in)
}

func (o *Options) hides(m *ir.Module, f *ir.Func, in *ir.Instr) bool {
	return in.Effect == ir.Debug && o.HideDebug ||
		!o.Native && (in.Kind.IsMerge() || in.Kind == ir.Jump) ||
		m.Nested(f, in)
}

// widestCode returns the width beyond which code does not widen a box. Two
// summaries nearly fit side by side in the pane, or one box of full code.
func (o *Options) widestCode() int {
	switch {
	case o.Detail == Summary && o.Focus == nil:
		return min(max(o.Width*3/5, 24), 44)
	case o.Width == 0:
		return 100
	}
	if o.Detail == Summary {
		return min(max(o.Width-8, 24), 64)
	}
	return max(o.Width-4, 24)
}

// fill gives a box the text of its block. If lazy, it only keeps rows for the
// code, which is then made as it is painted, and clipped rather than wrapped.
func (o *Options) fill(box *Box, m *ir.Module, f *ir.Func, lazy bool) {
	if o.Notes.OnGraph {
		box.Lines = o.noteLines(box.Block)
		return
	}
	if o.Detail == Names {
		return
	}
	if o.Lines != nil && (!lazy || len(o.Marks) <= lazyMarks) {
		box.Lines = o.Lines(box.Block)
	}
	code := f.Block(box.Block).Instrs
	most := len(code)
	if o.Detail == Summary {
		box.Lines = summarize(box.Lines, summaryLines)
		most = summaryLines
	}
	switch {
	case box.Lines != nil:
	case lazy && len(code) <= lazyBlock:
		for i := 0; i < len(code) && box.lazyRows < most; i++ {
			// Languages leave out little but debug information.
			if in := code[i]; !o.hides(m, f, in) && (in.Effect != ir.Debug || o.Text(m, f, in) != "") {
				box.lazyRows++
			}
		}
		if o.Marks[box.Block] != Unmarked { // for a declaration and a jump, which show if they differ
			box.lazyRows = min(box.lazyRows+2, max(most, summaryLines))
		}
	default:
		box.Lines = o.tail(m, f, code, most)
	}
	box.widest = o.widthForWords(box.Lines)
	box.Lines = wrap(box.Lines, box.widest-textMargins, o.Detail == Full)
}

// widthForWords returns widestCode, or more if the pane has the room and a marked line would break inside a name.
func (o *Options) widthForWords(lines []theme.Line) int {
	width := o.widestCode()
	for _, line := range lines {
		if !isMarked(line) {
			continue
		}
		for word := range strings.FieldsSeq(line.String()) {
			if needed := theme.Width(word) + len(runOver) + textMargins; needed <= o.Width {
				width = max(width, needed)
			}
		}
	}
	return width
}

// tail returns at most n lines for some code: its end, after a line that
// counts the rest. It asks for no more text than it needs.
func (o *Options) tail(m *ir.Module, f *ir.Func, code []*ir.Instr, n int) []theme.Line {
	n = min(n, len(code))
	lines, spans := make([]theme.Line, 0, n), make(theme.Line, 0, n+1)
	for i, in := range slices.Backward(code) {
		text := o.Text(m, f, in)
		if text == "" {
			continue
		}
		if len(lines) == n {
			rest := 1
			for _, in := range code[:i+1] {
				if !o.hides(m, f, in) {
					rest++
				}
			}
			lines[n-1] = more(rest)
			break
		}
		first := len(spans)
		if in.Kind.IsTerminator() && !o.Native {
			word, _, _ := strings.Cut(text, " ")
			spans = append(spans, theme.Span{Text: word, Style: theme.Keyword})
			text = text[len(word):]
		}
		spans = append(spans, theme.Span{Text: text})
		lines = append(lines, slices.Clip(spans[first:]))
	}
	slices.Reverse(lines)
	return lines
}

func more(n int) theme.Line { return theme.Text(fmt.Sprintf("… %d more", n), theme.Dim) }

// lazyLines returns the text of a box that has only kept some rows for it.
func (o *Options) lazyLines(m *ir.Module, f *ir.Func, b ir.BlockID, rows int) []theme.Line {
	if o.Lines != nil && o.Marks[b] != Unmarked {
		return summarize(o.Lines(b), rows)
	}
	return o.tail(m, f, f.Block(b).Instrs, rows)
}

// summarize keeps at most some lines: the marked ones, and then the last.
func summarize(lines []theme.Line, most int) []theme.Line {
	if len(lines) <= most {
		return lines
	}
	var marked, others []int
	for i, line := range slices.Backward(lines) {
		if isMarked(line) {
			marked = append(marked, i)
		} else {
			others = append(others, i)
		}
	}
	kept := append(marked, others...)[:most-1]
	slices.Sort(kept)
	short := []theme.Line{more(len(lines) - len(kept))}
	for _, i := range kept {
		short = append(short, lines[i])
	}
	return short
}

// isMarked reports whether a line starts in a colour of its own, as in a diff.
func isMarked(line theme.Line) bool {
	return len(line) > 0 && !slices.Contains([]theme.Style{theme.Plain, theme.Dim, theme.Keyword}, line[0].Style)
}

const runOver = "  "

// wrap breaks the marked lines, or all, that are wider than width, and indents
// what runs over.
func wrap(lines []theme.Line, width int, all bool) []theme.Line {
	breaks := func(l theme.Line) bool { return (all || isMarked(l)) && l.Width() > width }
	if !slices.ContainsFunc(lines, breaks) {
		return lines
	}
	var wrapped []theme.Line
	for _, line := range lines {
		if !breaks(line) {
			wrapped = append(wrapped, line)
			continue
		}
		room := width - len(runOver)
		parts := line.Clip(wrappedLines * room).Wrap(room)
		wrapped = append(wrapped, parts[0])
		for _, part := range parts[1:] {
			wrapped = append(wrapped, append(theme.Text(runOver, theme.Plain), part...))
		}
	}
	return wrapped
}
