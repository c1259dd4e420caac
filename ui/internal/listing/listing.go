// Package listing makes the text views: a function's code, a pass's notes, and
// the difference between two steps. A listing knows what each of its rows
// shows, and makes a row's text only when asked for it.
package listing

import (
	"math"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// Options say what a listing shows.
type Options struct {
	Native bool // the language's own syntax, not the short form
	Debug  bool // debug instructions too; a diff follows its own Options
	Whole  bool // a diff collapses nothing

	// Width is where sentences wrap, and what two halves must fit in. Code is
	// never cut. With 0, nothing wraps and a diff is unified.
	Width int
	// Height, if not 0, is how many rows a diff may fill with context.
	Height int

	// Step gives the notes and the focus, and Base the notes that a diff
	// starts from. Each may be nil, and counts only in its own function.
	Step, Base *timeline.Step

	Problems []Problem // of the function that Code lists

	// Change, if set, has that function as its After. Code then marks what differs, and shows what was removed.
	Change *diff.Func
}

// A Problem is a message that stands under an instruction. If Block does not
// show the instruction, it stands under the label.
type Problem struct {
	Block   ir.BlockID
	Instr   ir.InstrID
	Message string
	Warning bool
}

// NoInstr stands for a block's label, or for no instruction at all.
const NoInstr ir.InstrID = -1

// A Row says what one line is about.
type Row struct {
	Block ir.BlockID // or NoBlock
	Instr ir.InstrID // or NoInstr
	Side  diff.Side  // whose ids those are: After, unless only Before has the line
}

var noRow = Row{ir.NoBlock, NoInstr, diff.After}

// A Listing is a list of lines. It is immutable.
type Listing struct {
	rows   []row
	fixed  []theme.Line
	draw   func(item int) theme.Line
	hidden map[Row]int   // the row that stands for a collapsed block
	locate func(Row) int // stands in for Find where one row shows several instructions
	focus  int
	marked []int // the other rows that the step is about

	host func(ir.InstrID) ir.InstrID // if not nil, the instruction whose row shows one
}

// A row's line is draw(item), or for a negative item, fixed[^item].
type row struct {
	Row
	item int32
}

// Prose returns a listing of paragraphs, wrapped to a width.
func Prose(width int, style theme.Style, paragraphs ...string) *Listing {
	l := &Listing{}
	for _, p := range paragraphs {
		p = strings.ReplaceAll(strings.TrimRight(p, "\r"), "\t", "    ")
		l.addSentence(noRow, nil, theme.Text(p, style), width)
	}
	return l
}

// Len returns the number of rows.
func (l *Listing) Len() int { return len(l.rows) }

// Row returns what row i is about.
func (l *Listing) Row(i int) Row { return l.rows[i].Row }

// Line returns the text of row i.
func (l *Listing) Line(i int) theme.Line {
	item := int(l.rows[i].item)
	if item < 0 {
		return l.fixed[^item]
	}
	return l.draw(item)
}

// Lines returns the text of the rows from one up to another, as far as they exist.
func (l *Listing) Lines(from, to int) []theme.Line {
	var lines []theme.Line
	for i := max(from, 0); i < min(to, l.Len()); i++ {
		lines = append(lines, l.Line(i))
	}
	return lines
}

// All returns the text of every row.
func (l *Listing) All() []theme.Line { return l.Lines(0, l.Len()) }

// Find returns the row of code that shows r, or else the first row of its
// block, or the one that the block is collapsed into, or -1.
func (l *Listing) Find(r Row) int {
	if l.host != nil {
		r.Instr = l.host(r.Instr)
	}
	if l.locate != nil {
		return l.locate(r)
	}
	label, found := Row{r.Block, NoInstr, r.Side}, -1
	if i, ok := l.hidden[label]; ok {
		found = i
	}
	for i, at := range l.rows {
		if at.item >= 0 && at.Row == r {
			return i
		} else if at.item >= 0 && at.Block == r.Block && at.Side == r.Side && found < 0 {
			found = i
		}
	}
	return found
}

// Shown returns the instructions that a row of f shows: its own, and those inside its expression.
func (l *Listing) Shown(m *ir.Module, f *ir.Func, r Row) (shown []*ir.Instr) {
	next := NoInstr // the nearest that has a line, at or after the one at hand
	for _, in := range slices.Backward(f.Block(r.Block).Instrs) {
		if !m.Nested(f, in) {
			next = in.ID
		}
		if next == r.Instr || l.host != nil && l.host(next) == r.Instr {
			shown = append(shown, in)
		}
	}
	return shown
}

// Focus returns the first row that the step is about, or 0.
func (l *Listing) Focus() int { return l.focus }

// Around returns the first and last of as many rows that the step is about as fit in a height, with the focus.
func (l *Listing) Around(height int) (first, last int) {
	first, last = l.focus, l.focus
	for _, i := range l.marked {
		if max(last, i)-min(first, i) < height {
			first, last = min(first, i), max(last, i)
		}
	}
	return first, last
}

func (l *Listing) addItem(r Row, item int) { l.rows = append(l.rows, row{r, int32(item)}) }

func (l *Listing) addLine(r Row, line theme.Line) {
	l.rows = append(l.rows, row{r, ^int32(len(l.fixed))})
	l.fixed = append(l.fixed, line)
}

// addSentence wraps text to a width, beside a lead that only the first line shows.
func (l *Listing) addSentence(r Row, lead, text theme.Line, width int) {
	const narrowest = 20
	room := max(width-lead.Width(), narrowest)
	if width == 0 {
		room = math.MaxInt
	}
	for _, line := range text.Wrap(room) {
		l.addLine(r, join(lead, line))
		lead = theme.Line{}.Pad(lead.Width())
	}
}

// addGap adds an empty line, unless it would be the first.
func (l *Listing) addGap() {
	if l.Len() > 0 {
		l.addLine(noRow, nil)
	}
}

func join(lines ...theme.Line) theme.Line {
	var out theme.Line
	for _, l := range lines {
		out = append(out, l...)
	}
	return out
}

func rowOf(p diff.Place, s diff.Side) Row {
	if p.Instr == nil {
		return Row{p.Block, NoInstr, s}
	}
	return Row{p.Block, p.Instr.ID, s}
}

// Problems returns the checker's problems, each at the first block and
// instruction that it names.
func Problems(found []rules.Problem) []Problem {
	all := make([]Problem, len(found))
	for i, p := range found {
		all[i] = Problem{ir.NoBlock, NoInstr, p.Message, p.Severity == rules.Warning}
		if len(p.Blocks) > 0 {
			all[i].Block = p.Blocks[0]
		}
		if len(p.Instrs) > 0 {
			all[i].Instr = p.Instrs[0]
		}
	}
	return all
}
