package listing

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/pseudo"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Pseudo is Code in the form of indented pseudo-code, with each block's name
// beside its first line. A step's own listing stands in its place too.
func Pseudo(m *ir.Module, x *flow.Facts, opt Options) *Listing {
	src := newSource(m, x.Func, opt.Step, opt.Native)
	if len(src.notes.Listing) > 0 {
		return ofNotes(src.heading(), src.notes.Listing, opt.Width)
	}
	code := pseudo.Build(m, x, pseudo.Options{Debug: opt.Debug, Fold: !opt.Native, Keep: src.singlesOut(opt.Problems)})
	lines := code.Lines
	l := &Listing{rows: make([]row, 0, len(lines)+1), host: code.Host, hidden: map[Row]int{}}
	l.draw = func(i int) theme.Line { return src.pseudoLine(lines[i], code.Text(i)) }
	l.addLine(noRow, src.heading())
	problems := problemsByLine(lines, opt.Problems)
	l.addProblems(noRow, problems[-1], opt.Width)
	for i, line := range lines {
		r := rowOf(diff.Place{Block: line.Block, Instr: line.Instr}, diff.After)
		if l.focus == 0 && src.marks(line) {
			l.focus = l.Len()
		}
		if line.HasVia {
			l.hidden[Row{line.Via, NoInstr, diff.After}] = l.Len()
		}
		l.addItem(r, i)
		l.addProblems(r, problems[i], opt.Width)
	}
	return l
}

// singlesOut returns the test for an instruction that has a mark, a note or a problem.
func (s *source) singlesOut(problems []Problem) func(*ir.Instr) bool {
	faulty := map[ir.InstrID]bool{}
	for _, p := range problems {
		faulty[p.Instr] = true
	}
	return func(in *ir.Instr) bool {
		_, noted := s.notes.Instrs[in.ID]
		return noted || s.instrs[in.ID] || faulty[in.ID]
	}
}

// problemsByLine lists each problem under the first line of its instruction,
// or else of its block, or else under -1.
func problemsByLine(lines []pseudo.Stmt, problems []Problem) map[int][]Problem {
	first, at := map[Row]int{}, map[int][]Problem{} // first counts from 1
	for _, p := range problems {
		first[Row{p.Block, p.Instr, diff.After}], first[Row{p.Block, NoInstr, diff.After}] = 0, 0
	}
	note := func(r Row, i int) {
		if n, wanted := first[r]; wanted && n == 0 {
			first[r] = i + 1
		}
	}
	for i, line := range lines {
		if line.Starts {
			note(Row{line.Block, NoInstr, diff.After}, i)
		}
		if line.HasVia {
			note(Row{line.Via, NoInstr, diff.After}, i)
		}
		if line.Instr != nil {
			note(Row{line.Block, line.Instr.ID, diff.After}, i)
		}
	}
	for _, p := range problems {
		i := cmp.Or(first[Row{p.Block, p.Instr, diff.After}], first[Row{p.Block, NoInstr, diff.After}]) - 1
		at[i] = append(at[i], p)
	}
	return at
}

// marks reports whether the step is about a line, or the block that it starts.
func (s *source) marks(line pseudo.Stmt) bool {
	return line.Starts && s.inFocus(diff.Place{Block: line.Block}) ||
		line.HasVia && s.inFocus(diff.Place{Block: line.Via}) ||
		line.Instr != nil && s.inFocus(diff.Place{Block: line.Block, Instr: line.Instr})
}

func (s *source) pseudoLine(line pseudo.Stmt, text string) theme.Line {
	code := theme.Text(noteText(timeline.Note{Indent: int(line.Indent)}), theme.Plain)
	var remarks []string
	if line.Starts {
		remarks = append(remarks, s.f.Label(line.Block), s.notes.Blocks[line.Block].Text)
	}
	if line.HasVia {
		way := "via "
		if line.Kind == pseudo.If {
			way = "else via "
		}
		remarks = append(remarks, way+s.f.Label(line.Via), s.notes.Blocks[line.Via].Text)
	}
	switch line.Kind {
	case pseudo.InstrStmt:
		style := theme.Plain
		if line.Instr.Effect == ir.Debug {
			style = theme.Dim
		} else if line.Instr.Kind.IsTerminator() {
			style = theme.Keyword
		}
		if s.native || text == "" {
			text = strings.TrimSpace(s.m.Dialect.Text(s.m, s.f, line.Instr))
		}
		code = code.Add(text, style)
		remarks = append(remarks, s.notes.Instrs[line.Instr.ID].Text)
	case pseudo.LabelStmt:
		code = code.Add(text, theme.Strong)
	case pseudo.CommentStmt:
		remarks = append(remarks, text)
	default:
		code = join(code, controlLine(text, line.Tests()))
	}
	remarks = slices.DeleteFunc(remarks, func(text string) bool { return text == "" })
	return join(gutter(s.marks(line)), beside(code, theme.Text(strings.Join(remarks, "; "), theme.Dim)))
}

// controlLine styles a statement as keywords, but for the condition in its brackets if it has one.
func controlLine(text string, tests bool) theme.Line {
	if !tests {
		return theme.Text(text, theme.Keyword)
	}
	from, to := strings.IndexByte(text, '('), strings.LastIndexByte(text, ')')+1
	return theme.Text(text[:from], theme.Keyword).Add(text[from:to], theme.Plain).Add(text[to:], theme.Keyword)
}
