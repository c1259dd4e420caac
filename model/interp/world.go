package interp

import (
	"fmt"
	"slices"
	"strings"
)

// This file serves a language that keeps a world of its own in Go, as Yul does
// for the EVM's memory and storage. Runs of a Program never overlap, so its
// Semantics may hold that world, and reset it in Start.

// An Origin says what a value depends on. One that depends on several has the
// greatest of their origins. A world keeps it beside each value.
type Origin uint32

// Origin returns that of all that the operation has taken so far.
func (c *Context) Origin() Origin { return Origin(c.taken.mark) }

// SetOrigin replaces it.
func (c *Context) SetOrigin(o Origin) { c.taken.mark = mark(o) }

// Doubt notes that what the operation gives is made up. what names it.
func (c *Context) Doubt(what string) { c.take(cell{mark: c.l.program.doubt(what)}) }

// Spend uses up fuel, and accounts for bytes of the host's memory. It does not
// return if either is used up.
func (c *Context) Spend(ops, bytes int) {
	c.l.hold(bytes)
	c.l.spend(ops)
}

// Finish ends the lane once the operation is done.
func (c *Context) Finish() {
	c.l.traceOpenBlock()
	c.l.state = done
}

// Number declares an input that is written as one number of any width.
func (b *Builder) Number(name string, s Scalar) {
	b.Address(Variable{Name: name, Fill: Given})
	b.routine.arguments[name] = Type{s}
}

// Read takes a scalar of up to 64 bits from an input that has been declared.
func (c *Context) Read(name string, offset int64, s Scalar) uint64 {
	x := c.l.load(&cell{bits: addressOf(c.l.program.variables[name].id)}, offset, s)
	c.take(x)
	return x.bits
}

// Input returns the input of the run.
func (c *Context) Input() *Input { return c.l.input }

// Peek returns a scalar of up to 64 bits. What no run has drawn yet is zero.
func (in *Input) Peek(name string, offset int64, s Scalar) uint64 {
	return in.get(source{name, offset, s})
}

// Offer gives a seeded input a likely scalar, which pick makes of the seed,
// unless it has one already.
func (in *Input) Offer(name string, s Scalar, pick func(seed uint64) uint64) {
	if _, has := in.words[place{name, 0}]; !has && in.seed != 0 {
		in.set(source{name, 0, s}, pick(in.seed))
	}
}

// Written returns the bytes of an input, if the user wrote it out.
func (in *Input) Written(name string) ([]byte, bool) {
	n, ok := in.lengths[name]
	data := make([]byte, min(n, 4*len(in.words)))
	for i := range data {
		data[i] = byte(in.get(source{name, int64(i), byteScalar}))
	}
	return data, ok
}

// A Speller is Semantics that writes some of an input in a form of its own,
// from which Parse makes an input of the same meaning.
type Speller interface {
	Spell(in *Input, settings []Setting) []Setting
}

// A Report is a result that a language words itself. Those of two runs are
// compared by Kind and Key.
type Report struct{ Kind, Key, Text string }

// Name returns what is reported, such as storage 0x1.
func (r Report) Name() string { return strings.TrimSpace(r.Kind + " " + r.Key) }

type report struct {
	Report
	mark mark
}

// Report adds a result.
func (c *Context) Report(r Report, from Origin) {
	c.Spend(len(r.Text)/8, len(r.Text))
	c.l.reports = append(c.l.reports, report{r, mark(from)})
}

// Reports returns those of a run, in the order in which they were made.
func (run *Run) Reports() (all []Report) {
	for _, r := range run.reports {
		all = append(all, r.Report)
	}
	return all
}

func (run *Run) report(name string) report {
	if i := slices.IndexFunc(run.reports, func(r report) bool { return r.Name() == name }); i >= 0 {
		return run.reports[i]
	}
	return report{Report: Report{Text: "absent"}}
}

func (c *comparison) reports() {
	var names []string
	pairs := map[string][2]report{}
	for side, run := range c.runs {
		for _, r := range run.reports {
			pair, seen := pairs[r.Name()]
			if !seen {
				names = append(names, r.Name())
			}
			pair[side] = r
			pairs[r.Name()] = pair
		}
	}
	for _, name := range names {
		if pair := pairs[name]; pair[0].Report != pair[1].Report {
			c.add(fact{kind: reportFact, region: name}, pair[0].mark, pair[1].mark)
		}
	}
}

// excerpt returns a text, or if it is long, the part where it departs from another.
func excerpt(text, other string) string {
	const longest, lead = 160, 64
	same := 0
	for same < min(len(text), len(other)) && text[same] == other[same] {
		same++
	}
	if same > longest-lead {
		text = fmt.Sprintf("%.16s…%s", text, text[same-lead:])
	}
	if len(text) > longest {
		return text[:longest] + "…"
	}
	return text
}
