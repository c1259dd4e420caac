package stacklayout

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A Line is a label, an operation, an opcode or an exit, with the stack after it.
type Line struct {
	Block  string
	Source int      // its line in the file
	Kind   string   // start, label, operation, opcode, exit or error; shuffle for opcodes that are not known yet
	Text   string   // without the stack
	Stack  []string // bottom first; nil if it is not known, or nothing follows
	Shown  string   // all of it, as a listing has it
}

// Lines lays out a function, and returns its code with every opcode of its
// shuffles. Where the stack is too deep, or the function cannot be laid out at
// all, a line of kind error says so. It fails only for another language.
func Lines(m *ir.Module, f *ir.Func) ([]Line, error) {
	if _, err := programOf(m); err != nil {
		return nil, err
	}
	l, err := layOut(m, f)
	if err != nil {
		return []Line{{Kind: "error", Text: err.Error(), Shown: "✗ " + err.Error()}}, nil
	}
	var lines []Line
	v := view{graph: l.graph, step: lastStep}
	for _, p := range l.places {
		for _, r := range v.rows(p) {
			line := Line{Block: p.block.name, Source: int(p.line), Kind: r.kind, Text: r.text, Shown: v.rowText(r)}
			if r.known {
				line.Stack = l.names(r.stack)
			}
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// A view is the function as it was at one step.
type view struct {
	*graph
	step int
	at   *place   // in focus
	also []*block // in focus too
}

// A row is a line of a view.
type row struct {
	kind, text string
	stack      stack
	known      bool
}

// window lists the places around the focus, so that a step of a huge function
// costs no more than one of a large function.
func (v view) window() (notes []timeline.Note) {
	const half, keys = 256, 2 * maxMoves
	if b := v.at.block; v.at == &b.exit && b.kind == terminates { // its last call stands for its exit
		v.at = v.places[v.at.index-1]
	}
	from := max((v.at.index/half-1)*half, 0)
	to := min(from+3*half, len(v.places))
	if from > 0 {
		notes = append(notes, timeline.Note{Text: fmt.Sprint("… code before line ", v.places[from].line)})
	}
	for _, p := range v.places[from:to] {
		marked, rows := p == v.at || p.isLabel() && slices.Contains(v.also, p.block), v.rows(p)
		for i, r := range rows {
			note := timeline.Note{Text: v.rowText(r), Key: p.index*keys + len(rows) - i, Marked: marked,
				Placed: true, Block: p.block.source, Instr: -1}
			if p.instr != nil {
				note.Instr = p.instr.ID
			}
			if r.known { // the top of the stack matters most
				note.Slack = len(note.Text) - len(v.text(r.stack)) + len("[")
			}
			notes = append(notes, note)
		}
	}
	if to < len(v.places) {
		notes = append(notes, timeline.Note{Text: fmt.Sprint("… code from line ", v.places[to].line, " on")})
	}
	return notes
}

func (v view) rowText(r row) string {
	const column = 22
	text := r.text
	switch r.kind {
	case "label":
		text += ":"
	case "operation", "exit":
		text = "  " + text
	case "opcode", "shuffle":
		text = "    " + text
	case "error":
		text = "    ✗ " + text
	}
	if !r.known {
		return text
	}
	return text + strings.Repeat(" ", max(column-utf8.RuneCountInString(text), 1)) + v.text(r.stack)
}

// layoutOf returns the layout that a place had at the step, if it had one.
func (v view) layoutOf(p *place) (stack, bool) {
	if v.step == lastStep {
		return p.final(), true
	}
	i := sort.Search(len(p.past), func(i int) bool { return p.past[i].step > v.step })
	if i == 0 {
		return nil, false
	}
	return p.past[i-1].layout.onJunk(p.pileAt().heightAt(v.step)), true
}

// left returns the stack that the line of a label or an operation leaves.
func (v view) left(p *place) (stack, bool) {
	s, known := v.layoutOf(p)
	if known && p.op != nil {
		s = p.op.after(s)
	}
	return s, known
}

// rows returns the line of a place, after those of the shuffle to it.
func (v view) rows(p *place) []row {
	b, rows := p.block, v.shuffleRows(p)
	s, known := v.left(p)
	switch {
	case p.isLabel():
		return append(rows, row{"label", b.name, s, known})
	case p.op != nil:
		return append(rows, row{"operation", v.operationText(p.op), s, known})
	case b.kind == terminates:
		return nil
	}
	return append(rows, row{kind: "exit", text: v.exitText(b)})
}

// shuffleRows returns the opcodes that lead to a place. Until they are known,
// one row stands for them, if any will be needed.
func (v view) shuffleRows(p *place) (rows []row) {
	if p.index == 0 && len(v.arguments) > 0 {
		rows = append(rows, row{"start", "called with", v.arguments, true})
	}
	if p.emitted > 0 && p.emitted <= v.step {
		s := p.start
		for i, m := range p.moves {
			s = m.apply(slices.Clone(s))
			rows = append(rows, row{"opcode", v.mnemonic(m), s, true})
			if p.fault != nil && i == p.fault.worst {
				rows = append(rows, row{kind: "error", text: p.fault.what})
			}
		}
		if p.fault != nil && p.fault.worst < 0 {
			rows = append(rows, row{kind: "error", text: p.fault.what})
		}
		return rows
	}
	if p.isLabel() || p.op == nil && (p.block.kind == ends || p.block.kind == terminates) {
		return rows
	}
	goal, known := v.layoutOf(p)
	if have, had := v.left(v.places[p.index-1]); known && (!had || !slices.Equal(have, goal)) {
		rows = append(rows, row{"shuffle", "…", goal, true})
	}
	return rows
}
