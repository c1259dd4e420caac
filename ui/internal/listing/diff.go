package listing

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// context is how many unchanged lines are always kept on each side of a change.
const context = 2

// Diff lists what differs: the changes outside functions, and then for each
// function its changes in words, its lines and the step's table. It takes the
// function named only, or if that is empty, all that changed or that the step
// is about. It has no rows if there is nothing to show.
func Diff(d *diff.Module, only string, opt Options) *Listing {
	l := diffWith(d, only, opt, 0)
	if l.Len() == 0 || l.Len() >= opt.Height {
		return l
	}
	tooLong := func(extra int) bool { return diffWith(d, only, opt, extra+1).Len() > opt.Height }
	return diffWith(d, only, opt, sort.Search(opt.Height, tooLong))
}

// diffWith is Diff with some more lines of context.
func diffWith(d *diff.Module, only string, opt Options, extra int) *Listing {
	b := &builder{Listing: &Listing{hidden: map[Row]int{}}, opt: opt, extra: extra}
	b.addChanges(d.Changes())
	for _, f := range d.Funcs {
		if only == "" || f.Name == only {
			b.addFunc(f)
		}
	}
	b.draw = func(i int) theme.Line { return b.entries[i].line() }
	return b.Listing
}

// A builder makes the listing of a diff.
type builder struct {
	*Listing
	opt     Options
	extra   int // lines of context
	entries []entry
}

// A part is some lines that share a layout: a function's code, or notes.
type part struct {
	f       *diff.Func
	sources [2]*source
	left    int // the width of the left half; 0 if unified
}

// An entry is a line of both sides, or of one. It shows code or else a note.
type entry struct {
	*part
	diff.Row
	notes [2]*timeline.Note
	half  diff.Side // the one that a unified line shows

	moved  bool           // it is the label of a block that moved in the file
	hides  int            // if not 0, it only stands for this many lines
	blocks []diff.Section // if any, it only stands for these
}

func (b *builder) addChanges(changes []diff.Change) {
	for _, c := range changes {
		r := noRow
		for s, blocks := range c.Blocks {
			if len(blocks) > 0 {
				r = Row{blocks[0], NoInstr, diff.Side(s)}
			}
		}
		b.addSentence(r, theme.Text("• ", theme.Changed), theme.Text(c.Text, theme.Plain), b.opt.Width)
	}
}

func (b *builder) addFunc(f *diff.Func) {
	p := part{f: f}
	for s, step := range [2]*timeline.Step{b.opt.Base, b.opt.Step} {
		p.sources[s] = newSource(f.Module.Modules[s], f.Funcs[s], step, b.opt.Native)
	}
	before, after := p.sources[diff.Before], p.sources[diff.After]
	if len(after.notes.Blocks)+len(after.notes.Instrs) == 0 { // notes that ended with their pass are no change
		before.notes.Blocks, before.notes.Instrs = nil, nil
	}
	var code, table []entry
	switch {
	case len(after.notes.Listing) > 0 && len(before.notes.Listing) > 0:
		code = b.collapse(p.noteEntries(before.notes.Listing, after.notes.Listing))
	case len(after.notes.Listing) > 0:
		code = p.noteEntries(after.notes.Listing, after.notes.Listing)
	case f.Changed() || after.blocks != nil || b.opt.Whole && f.State() == diff.Same:
		code = b.codeEntries(p)
	}
	if len(after.notes.Table) > 0 {
		table = b.collapse(p.noteEntries(before.notes.Table, after.notes.Table))
	}
	var changes []diff.Change
	if len(after.notes.Listing) == 0 { // they are about blocks, which a listing does not show
		changes = f.Changes()
	}
	if len(changes)+len(code) > 0 {
		b.addGap()
		if after.f == nil {
			after = before
		}
		b.addLine(noRow, after.heading())
		b.addChanges(changes)
		if len(changes) > 0 && len(code) > 0 {
			b.addGap()
		}
		b.addEntries(code)
	}
	if len(table) > 0 {
		b.addGap()
		b.addLine(noRow, tableTitle(after.notes))
		b.addEntries(table)
	}
}

// codeEntries returns the lines of a function, or none if nothing stands out.
// It does not look into a block that is unchanged and has no focus or note.
func (b *builder) codeEntries(p part) []entry {
	var entries []entry
	sections, quiet := p.f.Sections(), 0
	skip := func(upTo int) {
		for quiet < upTo {
			n := 1
			for quiet+n < upTo && sections[quiet+n].State == sections[quiet].State {
				n++
			}
			entries = append(entries, entry{part: &p, blocks: sections[quiet : quiet+n]})
			quiet += n
		}
	}
	near := p.nearChanges(sections, b.extra)
	for i, sec := range sections {
		if sec.State == diff.NotShown || sec.State == diff.Same && !b.opt.Whole && !near[i] && !p.annotates(sec) {
			continue
		}
		var lines []entry
		for _, r := range p.f.Lines(sec) {
			e := entry{part: &p, Row: r, moved: sec.Moved && len(lines) == 0}
			if r.State == diff.Same && (e.moved || e.note(diff.Before).Text != e.note(diff.After).Text) {
				e.State = diff.Changed
			}
			lines = append(lines, e)
		}
		if !near[i] {
			lines = b.collapse(lines)
		}
		if len(lines) > 0 {
			skip(i)
			entries = append(entries, lines...)
			quiet = i + 1
		}
	}
	if len(entries) > 0 {
		skip(len(sections))
	}
	return entries
}

// nearChanges returns the unchanged sections that lie wholly within some lines of a changed one.
func (p *part) nearChanges(sections []diff.Section, lines int) map[int]bool {
	near := map[int]bool{}
	for i := range sections {
		if state := sections[i].State; lines == 0 || state == diff.Same || state == diff.NotShown {
			continue
		}
		for _, way := range [2]int{-1, 1} {
			room := lines
			for j := i + way; 0 <= j && j < len(sections) && sections[j].State == diff.Same; j += way {
				room -= len(p.f.Lines(sections[j]))
				if room < 0 {
					break
				}
				near[j] = true
			}
		}
	}
	return near
}

// annotates reports whether a step says anything of an unchanged section.
func (p *part) annotates(sec diff.Section) bool {
	for s, src := range p.sources {
		id := sec.Blocks[s][0]
		if _, noted := src.notes.Blocks[id]; noted || src.blocks[id] {
			return true
		}
		annotated := func(in *ir.Instr) bool {
			_, noted := src.notes.Instrs[in.ID]
			return noted || src.instrs[in.ID]
		}
		if len(src.instrs)+len(src.notes.Instrs) > 0 && slices.ContainsFunc(src.f.Block(id).Instrs, annotated) {
			return true
		}
	}
	return false
}

// noteEntries aligns two lists of notes, by their keys or else their text.
func (p part) noteEntries(before, after []timeline.Note) []entry {
	notes := [2][]timeline.Note{before, after}
	var keys [2][]timeline.Note
	for s := range notes {
		for _, n := range notes[s] {
			if n.Key != 0 {
				n.Text = ""
			}
			keys[s] = append(keys[s], timeline.Note{Key: n.Key, Text: n.Text})
		}
	}
	var entries []entry
	var next [2]int
	for _, pair := range append(diff.Align(keys[0], keys[1]), [2]int{len(before), len(after)}) {
		for s, state := range [2]diff.State{diff.Removed, diff.Added} {
			for i := next[s]; i < pair[s]; i++ {
				e := entry{part: &p, Row: diff.Row{State: state}}
				e.notes[s] = &notes[s][i]
				entries = append(entries, e)
			}
			next[s] = pair[s] + 1
		}
		if pair[0] < len(before) {
			e := entry{part: &p, notes: [2]*timeline.Note{&before[pair[0]], &after[pair[1]]}}
			if e.notes[0].Text != e.notes[1].Text { // a line that is only wrapped in others stays the same
				e.State = diff.Changed
			}
			entries = append(entries, e)
		}
	}
	return entries
}

// collapse keeps the lines that stand out, their context, and labels. It
// returns nothing if no line stands out.
func (b *builder) collapse(lines []entry) []entry {
	if b.opt.Whole {
		return lines
	}
	keep, shows := make([]bool, len(lines)), false
	for i := range lines {
		e := &lines[i]
		keep[i] = keep[i] || e.isLabel()
		if e.State != diff.Same || e.inFocus() {
			shows = true
			for j := max(i-context-b.extra, 0); j <= min(i+context+b.extra, len(lines)-1); j++ {
				keep[j] = true
			}
		}
	}
	if !shows {
		return nil
	}
	var kept []entry
	for i := 0; i < len(lines); i++ {
		n := slices.Index(keep[i:], true)
		if n < 0 {
			n = len(lines) - i
		}
		if n > context {
			kept = append(kept, entry{part: lines[i].part, Row: lines[i].Row, notes: lines[i].notes, hides: n})
			i += n - 1
		} else {
			kept = append(kept, lines[i])
		}
	}
	return kept
}

// addEntries lays out one part. In a unified run of changes, the old lines
// come before the new.
func (b *builder) addEntries(entries []entry) {
	if len(entries) == 0 {
		return
	}
	p := entries[0].part
	p.left = leftWidth(entries, b.opt.Width)
	var added []entry
	flush := func() {
		for _, e := range added {
			b.addEntry(e, diff.After)
		}
		added = added[:0]
	}
	for _, e := range entries {
		switch {
		case p.left > 0 || e.State == diff.Same || e.moved || e.isLabel() && e.State != diff.Changed:
			flush()
			b.addEntry(e, e.side())
		case e.State == diff.Added:
			added = append(added, e)
		case e.State == diff.Changed:
			added = append(added, e)
			fallthrough
		default:
			b.addEntry(e, diff.Before)
		}
	}
	flush()
}

func (b *builder) addEntry(e entry, half diff.Side) {
	var r Row
	if e.isCode() {
		r = rowOf(e.At[e.side()], e.side())
	} else {
		r = noteRow(e.note(e.side()), e.side())
	}
	switch {
	case len(e.blocks) > 0:
		b.addCollapsed(e)
	case e.hides > 0:
		r.Instr = NoInstr
		b.addLine(r, theme.Text(fmt.Sprintf("%s… %d unchanged lines", indent+indent, e.hides), theme.Dim))
	default:
		if b.focus == 0 && (e.State != diff.Same || e.inFocus()) || e.has(diff.After) && e.note(diff.After).Leads {
			b.focus = b.Len()
		}
		e.half = half
		b.addItem(r, len(b.entries))
		b.entries = append(b.entries, e)
	}
}

func (b *builder) addCollapsed(e entry) {
	const named = 4
	var first Row
	var names []string
	for i, sec := range e.blocks {
		s := diff.After
		if len(sec.Blocks[s]) == 0 {
			s = diff.Before
		}
		r := Row{sec.Blocks[s][0], NoInstr, s}
		b.hidden[r] = b.Len()
		if i == 0 {
			first = r
		}
		if len(e.blocks) <= named {
			names = append(names, e.sources[s].f.Label(r.Block))
		}
	}
	what, state := strings.Join(names, ", "), "unchanged"
	if names == nil {
		what = fmt.Sprint(len(e.blocks), " blocks")
	}
	if e.blocks[0].State == diff.NotShown {
		state = "not shown in the fragment"
	}
	line := theme.Text(indent+"… "+what+" "+state, theme.Dim)
	if b.opt.Width > 0 {
		line = line.Clip(b.opt.Width)
	}
	b.addLine(first, line)
}
