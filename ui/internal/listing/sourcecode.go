package listing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	sources "github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

const (
	sourceContext = 3   // lines before and after those that have code
	longestGap    = 24  // lines without code that are shown between two that have some
	longestLine   = 400 // bytes of a line that are shown
)

// A SourceLine is a line of source code with what it was compiled to.
type SourceLine struct {
	sources.Line
	At     Row          // its first instruction
	Blocks []ir.BlockID // that have code of it

	problems []Problem
}

// SourceLines returns the lines that f has code of. Files come in the order of their first use.
func SourceLines(m *ir.Module, f *ir.Func, lines sources.Lines) []*SourceLine {
	if lines == nil {
		return nil
	}
	used := map[sources.Line]*SourceLine{}
	order := map[*sources.File]int{}
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			line := lines.Of(in.ID)
			if line.File == nil || in.Effect == ir.Debug || in.Effect == ir.Variable {
				continue
			}
			if _, ok := order[line.File]; !ok {
				order[line.File] = len(order)
			}
			u := used[line]
			if u == nil {
				u = &SourceLine{Line: line, At: Row{b.ID, shownInstr(m, f, b, in), diff.After}}
				used[line] = u
			}
			if len(u.Blocks) == 0 || u.Blocks[len(u.Blocks)-1] != b.ID {
				u.Blocks = append(u.Blocks, b.ID)
			}
		}
	}
	return slices.SortedFunc(maps.Values(used), func(a, b *SourceLine) int {
		return cmp.Or(order[a.File]-order[b.File], a.Number-b.Number)
	})
}

// shownInstr returns the instruction whose line of the Code view holds in.
func shownInstr(m *ir.Module, f *ir.Func, b *ir.Block, in *ir.Instr) ir.InstrID {
	if !m.Nested(f, in) {
		return in.ID
	}
	for _, next := range b.Instrs[slices.Index(b.Instrs, in):] {
		if !m.Nested(f, next) {
			return next.ID
		}
	}
	return NoInstr
}

// SourceText returns a line of source code without its tabs, and cut to a length that is quick to draw.
func SourceText(text string) string {
	if len(text) > longestLine {
		text = strings.ToValidUTF8(text[:longestLine], "") + "…"
	}
	return strings.ReplaceAll(text, "\t", "    ")
}

// A sourceListing is a listing of source code that is being made.
type sourceListing struct {
	*Listing
	f     *ir.Func
	width int
	items []*SourceLine
	rowOf map[sources.Line]int
}

// SourceCode lists the source code of a function, with the blocks that each line became and with its problems.
func SourceCode(m *ir.Module, f *ir.Func, all *sources.Map, problems []rules.Problem, width int) *Listing {
	lines := all.Func(f)
	used := SourceLines(m, f, lines)
	if len(used) == 0 {
		return Prose(width, theme.Dim, "There are no source lines for "+f.Name+".", "",
			"Compile with -g. A log of LLVM also needs -print-module-scope.")
	}
	l := &sourceListing{Listing: &Listing{}, f: f, width: width, rowOf: map[sources.Line]int{}}
	byLine := map[sources.Line][]Problem{}
	ofProblem := map[Row]sources.Line{} // a selected problem leads to its own line
	for i, p := range Problems(problems) {
		line := all.Problem(f, problems[i])
		p.Message = problems[i].Rule + ": " + cmp.Or(problems[i].Brief, p.Message) // all of it would bury the code
		at := Row{p.Block, p.Instr, diff.After}
		ofProblem[at] = cmp.Or(ofProblem[at], line)
		byLine[line] = append(byLine[line], p)
	}
	digits := 0
	for _, u := range used {
		u.problems = byLine[u.Line]
		digits = max(digits, len(strconv.Itoa(u.Number+sourceContext)))
	}
	var missing [][]*SourceLine
	for len(used) > 0 {
		n := 1
		for n < len(used) && used[n].File == used[0].File {
			n++
		}
		if used[0].File.Err() == nil {
			l.addFile(used[:n])
		} else {
			missing = append(missing, used[:n])
		}
		used = used[n:]
	}
	for _, file := range missing {
		l.addFile(file)
	}
	column := l.blocksColumn(digits)
	l.draw = func(i int) theme.Line { return l.line(l.items[i], digits, column) }
	l.locate = func(r Row) int {
		row, ok := l.rowOf[cmp.Or(ofProblem[r], lines.Of(r.Instr))]
		if !ok {
			row, ok = l.rowOf[lines.OfBlock(f.Block(r.Block))]
		}
		if !ok {
			return -1
		}
		return row
	}
	return l.Listing
}

// addFile adds the lines of one file that have code, and the text around them.
func (l *sourceListing) addFile(used []*SourceLine) {
	file := used[0].File
	l.addGap()
	l.addLine(noRow, theme.Text(file.Name, theme.Title))
	err := file.Err()
	if used[0].Number == 0 { // an offset did not lead to a line
		err, used = cmp.Or(err, sources.ErrChanged), used[1:]
	}
	if err != nil {
		l.addSentence(noRow, nil, theme.Text(fmt.Sprintf("This file %v.", err), theme.Warning), l.width)
	}
	addText := func(first, last int) {
		for n := max(first, 1); n <= last; n++ {
			if _, ok := file.Line(n); ok {
				l.add(&SourceLine{Line: sources.Line{File: file, Number: n}, At: noRow})
			}
		}
	}
	last := 0
	for _, u := range used {
		switch {
		case last == 0:
			addText(u.Number-sourceContext, u.Number-1)
		case u.Number-last > longestGap && err != nil:
		case u.Number-last > longestGap:
			addText(last+1, last+sourceContext)
			l.addLine(noRow, theme.Text(indent+"⋯", theme.Dim))
			addText(u.Number-sourceContext, u.Number-1)
		default:
			addText(last+1, u.Number-1)
		}
		l.focus = cmp.Or(l.focus, l.Len())
		l.rowOf[u.Line] = l.Len()
		l.add(u)
		l.addProblems(u.At, u.problems, l.width)
		last = u.Number
	}
	if last > 0 {
		addText(last+1, last+sourceContext)
	}
}

func (l *sourceListing) add(u *SourceLine) {
	l.addItem(u.At, len(l.items))
	l.items = append(l.items, u)
}

// blocksColumn returns where the names of blocks start: beside the code, but not out of sight.
func (l *sourceListing) blocksColumn(digits int) int {
	const widest, forNames = 100, 12
	column := 0
	for _, u := range l.items {
		if u.Blocks != nil {
			column = max(column, digits+len(" │ ")+len(SourceText(u.Text())))
		}
	}
	if l.width > 0 {
		column = min(column, l.width-forNames)
	}
	return min(column, widest)
}

func (l *sourceListing) line(u *SourceLine, digits, column int) theme.Line {
	const mostNames = 4
	line := theme.Text(fmt.Sprintf(" %*d │ ", digits, u.Number), theme.Dim)
	if u.Blocks == nil {
		return line.Add(SourceText(u.Text()), theme.Dim)
	}
	names := strings.Join(phrase.SomeOf(u.Blocks, mostNames, l.f.Label), ", ")
	return line.Add(SourceText(u.Text()), theme.Plain).Pad(column).Add("  "+names, theme.Keyword)
}
