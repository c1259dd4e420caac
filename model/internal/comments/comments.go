// Package comments carries the comments of a text through edits of its program.
//
// Comments are no part of the IR. A reader lists them with their line numbers,
// and instructions and labels remember the lines that they were read from. A
// writer ties each comment to a statement that still exists, so a comment moves
// with its statement and outlives it:
//
//	; CHECK: add        a comment on its own line goes before the next statement
//	%a = add ... ; why  one that follows code goes after the previous statement
package comments

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Comment is the text of one comment, with its delimiter.
type Comment struct {
	Text     string
	Indent   string // of a comment that starts its line
	Line     int32
	Trailing bool // code precedes it on its line
}

// At returns the comment src[start:end], which starts on the given line.
func At(src string, start, end int, line int32) Comment {
	before := strings.TrimRight(src[:start], " \t")
	text := strings.ReplaceAll(strings.TrimRight(src[start:end], "\r"), "\r\n", "\n")
	if before != "" && !strings.HasSuffix(before, "\n") {
		return Comment{Text: text, Line: line, Trailing: true}
	}
	return Comment{Text: text, Indent: src[len(before):start], Line: line}
}

// Lines returns the lines from which the statements of f were read, and 0 for
// each statement that a pass made.
func Lines(f *ir.Func) []int32 {
	var lines []int32
	add := func(instrs []*ir.Instr) {
		for _, in := range instrs {
			lines = append(lines, in.Line)
		}
	}
	add(f.Head)
	for b := range f.Blocks() {
		lines = append(lines, b.Line)
		add(b.Instrs)
		add(b.Stray)
	}
	add(f.Tail)
	return lines
}

// A Placement holds comments by the line of the statement that they go with.
// It yields each comment once, even if a pass copied the statement. The zero
// Placement has no comments.
type Placement struct{ before, after map[int32][]Comment }

// Place ties comments to the statements that were read from the given lines.
func Place(list []Comment, lines []int32) Placement {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line int32) bool { return line == 0 })
	slices.Sort(lines)
	if len(lines) == 0 {
		return Placement{}
	}
	p := Placement{before: map[int32][]Comment{}, after: map[int32][]Comment{}}
	byLine := func(a, b Comment) int { return cmp.Compare(a.Line, b.Line) }
	for _, c := range slices.SortedStableFunc(slices.Values(list), byLine) {
		next, _ := slices.BinarySearch(lines, c.Line+1)
		if next == len(lines) || c.Trailing && next > 0 {
			p.after[lines[next-1]] = append(p.after[lines[next-1]], c)
		} else {
			p.before[lines[next]] = append(p.before[lines[next]], c)
		}
	}
	return p
}

// StartLine appends the comments that precede the statement of a line.
func (p Placement) StartLine(out []byte, line int32) []byte {
	for _, c := range p.before[line] {
		out = append(out, c.Indent+c.Text+"\n"...)
	}
	delete(p.before, line)
	return out
}

// Follows reports whether a comment follows the statement of a line.
func (p Placement) Follows(line int32) bool { return len(p.after[line]) > 0 }

// EndLine appends the comments that follow the statement of a line, and a newline.
func (p Placement) EndLine(out []byte, line int32) []byte {
	for _, c := range p.after[line] {
		if c.Line == line {
			out = append(out, " "+c.Text...)
		} else {
			out = append(out, "\n"+c.Indent+c.Text...)
		}
	}
	delete(p.after, line)
	return append(out, '\n')
}
