// Package find lists places in a program: those that match a search, those
// that a validator's message names, and those related to a selection.
package find

import (
	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/ui/internal/listing"
	"github.com/cfgstep/cfgstep/ui/internal/theme"
)

// A Hit is a place, with a name and some detail to list it by.
type Hit struct {
	Name   string
	Detail theme.Line

	Func string // empty if the hit is a step
	At   listing.Row
	Step int
}

// A location is a label, or with an Instr a line, of a function.
type location struct {
	f  *ir.Func
	b  ir.BlockID
	in *ir.Instr
}

func (s location) hit(name string, detail theme.Line) Hit {
	at := listing.Row{Block: s.b, Instr: listing.NoInstr, Side: diff.After}
	if s.in != nil {
		at.Instr = s.in.ID
	}
	return Hit{Name: name, Detail: detail, Func: s.f.Name, At: at}
}

// listed returns the hit of a location under its block's name, and that of its
// function too unless that is the current one.
func (s location) listed(m *ir.Module, current string) Hit {
	name, detail := s.f.Label(s.b), theme.Text("block", theme.Dim)
	if s.f.Name != current {
		name = s.f.Name + " › " + name
	}
	if s.in != nil {
		detail = theme.Text(Text(m, s.f, s.in), theme.Plain)
	}
	return s.hit(name, detail)
}

// Text returns the short form of an instruction, or if it has none, its native text.
func Text(m *ir.Module, f *ir.Func, in *ir.Instr) string {
	if text := m.Brief(f, in); text != "" {
		return text
	}
	return m.Dialect.Text(m, f, in)
}

// definitions calls visit for each label and result of f, with the
// location that defines it.
func definitions(f *ir.Func, visit func(ir.Symbol, location)) {
	for b := range f.Blocks() {
		visit(f.Labels[b.ID], location{f, b.ID, nil})
		for _, in := range b.Instrs {
			for _, v := range in.Results {
				visit(f.Values[v], location{f, b.ID, in})
			}
		}
	}
}
