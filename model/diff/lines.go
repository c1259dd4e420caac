package diff

import "github.com/cfgstep/cfgstep/model/ir"

// Lines returns the labels and instructions of a section that have a line of
// their own, aligned, with removed rows before added ones. Where a language
// nests expressions, a line has changed if it reads differently.
func (f *Func) Lines(sec Section) []Row {
	rows, modules := f.matched().rows(sec), f.Module.Modules
	if _, nests := modules[After].Dialect.(ir.Nester); !nests {
		return rows
	}
	var lines []Row
	for _, r := range rows {
		var shown [2]bool
		for s, absent := range [2]State{Added, Removed} {
			shown[s] = r.State != absent && (r.At[s].Instr == nil || !modules[s].Nested(f.Funcs[s], r.At[s].Instr))
		}
		text := func(s Side) string { return modules[s].Brief(f.Funcs[s], r.At[s].Instr) }
		switch {
		case !shown[Before] && !shown[After]:
			continue
		case !shown[Before]:
			r.State = Added
		case !shown[After]:
			r.State = Removed
		case r.State == Same && r.At[After].Instr != nil && text(Before) != text(After):
			r.State = Changed
		}
		lines = append(lines, r)
	}
	return lines
}
