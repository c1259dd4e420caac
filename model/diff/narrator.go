package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// A narrator turns findings into sentences, in the files' own names. What both
// sides have goes by its name in After.
type narrator struct {
	mod *Module
	m   *matching // nil for findings outside the bodies of functions
}

// changes words a report. Where a kind has more findings than were kept, the
// last of its sentences counts the rest.
func (n narrator) changes(r *report) []Change {
	var all []Change
	for k := range kinds {
		for _, entry := range r.kept[k] {
			all = append(all, Change{k, entry.finding.sentence(n) + ".", withoutNoBlock(entry.about)})
		}
		if more := r.total[k] - len(r.kept[k]); more > 0 {
			all[len(all)-1].Text = fmt.Sprintf("And %d more %ss %s.", more+1, kindNames[k][0], kindNames[k][1])
		}
	}
	return all
}

func withoutNoBlock(about subject) subject {
	for s := range about {
		about[s] = slices.DeleteFunc(slices.Clone(about[s]), func(b ir.BlockID) bool { return b == ir.NoBlock })
	}
	return about
}

func (n narrator) label(s Side, b ir.BlockID) string {
	if s == After {
		return n.m.funcs[After].Label(b)
	}
	if mate := n.m.blocks[Before][b]; mate != ir.NoBlock {
		return n.label(After, mate)
	}
	return n.removedSymbol(n.m.funcs[Before].Labels[b])
}

func (n narrator) labels(s Side, blocks []ir.BlockID) string {
	return series(blocks, func(b ir.BlockID) string { return n.label(s, b) })
}

// removedSymbol names something that only Before has. Its name may now mean another thing.
func (n narrator) removedSymbol(s ir.Symbol) string {
	if n.mod.Options.SameIDs {
		return s.String()
	}
	after := n.m.funcs[After]
	namesake := func(other ir.Symbol) bool { return other.Name == s.Name && (s.Name != "" || other.Num == s.Num) }
	if slices.ContainsFunc(after.Labels, namesake) || slices.ContainsFunc(after.Values, namesake) {
		return "old " + s.String()
	}
	return s.String()
}

func (n narrator) operand(s Side, o ir.Operand) string {
	if v, ok := o.Value(); ok && s == Before {
		if mate := n.m.values[Before][v]; mate != noValue {
			return n.operand(After, mate.Operand())
		}
		return n.removedSymbol(n.m.funcs[Before].Values[v])
	}
	return n.mod.Modules[s].OperandText(n.m.funcs[s], o)
}

// isDangling reports whether an operand of After names something that nothing there defines.
func (n narrator) isDangling(o ir.Operand) bool {
	m, f := n.mod.Modules[After], n.m.funcs[After]
	if f.Partial || n.mod.fragment[After] {
		return false
	}
	if g, ok := o.Global(); ok {
		return m.Globals[g].Def == nil && !slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return f.Global == g })
	}
	v, ok := o.Value()
	for b := range f.Blocks() {
		if slices.ContainsFunc(b.Instrs, func(in *ir.Instr) bool { return slices.Contains(in.Results, v) }) {
			return false
		}
	}
	return ok && !slices.Contains(f.Params, v)
}

// code quotes an instruction in short form, or if it has none, natively.
func (n narrator) code(s Side, in *ir.Instr) string {
	if text := n.mod.Modules[s].Brief(n.m.funcs[s], in); text != "" {
		return quoted(text)
	}
	return n.native(s, in)
}

func (n narrator) native(s Side, in *ir.Instr) string {
	m := n.mod.Modules[s]
	return quoted(strings.TrimSpace(m.Dialect.Text(m, n.m.funcs[s], in)))
}

func (n narrator) decl(s Side, in *ir.Instr) string {
	m := n.mod.Modules[s]
	return quoted(strings.TrimSpace(m.Dialect.Text(m, nil, in)))
}

// byImportance orders effects by how much they tell of a run of instructions.
var byImportance = []ir.Effect{ir.Debug, ir.Variable, ir.Pure, ir.Load, ir.Other, ir.Store, ir.Call, ir.Convergent}

// instrs names a few instructions, or else counts them and names the one that does most.
func (n narrator) instrs(s Side, places []Place) string {
	if !slices.ContainsFunc(places, func(p Place) bool { return p.Instr.Kind != ir.Phi }) {
		name := func(p Place) string { return n.m.funcs[s].Values[p.Instr.Results[0]].String() }
		return phrase.Noun(len(places), "phi") + " " + series(places, name)
	}
	if len(places) <= 2 {
		return series(places, func(p Place) string { return n.code(s, p.Instr) })
	}
	most := slices.MaxFunc(places, func(p, q Place) int {
		return slices.Index(byImportance, p.Instr.Effect) - slices.Index(byImportance, q.Instr.Effect)
	})
	return fmt.Sprintf("%s and %d more instructions", n.code(s, most.Instr), len(places)-1)
}

func (n narrator) phi(p Place) string {
	return n.operand(After, p.Instr.Results[0].Operand()) + " in " + n.label(After, p.Block)
}

// incoming words one operand of a phi of After.
func (n narrator) incoming(phi *ir.Instr, slot int) string {
	return n.operand(After, phi.Args[slot]) + " from " + n.label(After, phi.Targets[slot])
}

// condition says when a terminator of After takes one of its edges.
func (n narrator) condition(in *ir.Instr, slot int) string {
	switch {
	case in.Kind == ir.Branch:
		return " when " + n.operand(After, in.Args[0]) + [2]string{" is true", " is false"}[slot]
	case in.Kind == ir.Switch && slot == 0:
		return " by default"
	case in.Kind == ir.Switch:
		return " in case " + n.operand(After, in.Args[slot])
	}
	return ""
}

func (n narrator) crossing(c loopCrossing) string {
	switch {
	case c.entered == ir.NoBlock:
		return "left the loop at " + n.label(Before, c.left)
	case c.left == ir.NoBlock:
		return "entered the loop at " + n.label(After, c.entered)
	}
	return "left the loop at " + n.label(Before, c.left) + " for that at " + n.label(After, c.entered)
}

// series names the first few items, and counts the rest.
func series[T any](items []T, name func(T) string) string { return phrase.Series(items, 4, name) }

// capital starts a sentence with words of ours, never with a name.
func capital(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

// quoted sets code off from the words around it, and cuts it if it is long.
func quoted(code string) string {
	const longest = 72
	if runes := []rune(code); len(runes) > longest {
		code = string(runes[:longest-1]) + "…"
	}
	return "`" + code + "`"
}
