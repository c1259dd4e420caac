package stacklayout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/yul"
)

func (g *graph) message(f *fault) string {
	return fmt.Sprintf("In %s, %s on line %d, %s; %s. %s", g.Func.Name, g.where(f.place), f.line, f.what,
		g.liveText(f.live), g.census(f.stack))
}

func (g *graph) fromSolidity() bool { return g.program.FromSolidity(g.Object) }

// solidityName returns the name of the variable of Solidity that a slot holds, if it holds one.
func (g *graph) solidityName(x slot) (string, bool) {
	if g.slotTable[x].kind != variable || !g.fromSolidity() {
		return "", false
	}
	return yul.SolidityName(g.slotTable[x].name)
}

// subject names a slot as both languages know it.
func (g *graph) subject(x slot) string {
	if name, ok := g.solidityName(x); ok {
		return name + " (" + g.describe(x) + ")"
	}
	return g.describe(x)
}

// liveText lists some variables, those of Solidity under their own names.
func (g *graph) liveText(live stack) string {
	const most = 64
	var own, others []string
	for _, x := range live {
		if name, ok := g.solidityName(x); ok {
			own = append(own, name)
		} else {
			others = append(others, g.slotTable[x].name)
		}
	}
	list := func(names []string) string {
		text := strings.Join(names[:min(len(names), most)], ", ")
		if len(names) > most {
			text += fmt.Sprintf(" and %d more", len(names)-most)
		}
		return text
	}
	names := list(slices.Concat(own, others))
	if len(own) > 0 && len(others) > 0 {
		names = list(own) + ", and solc's own " + list(others)
	}
	switch len(live) {
	case 0:
		return "no variable is live there"
	case 1:
		return names + " is live there"
	}
	return fmt.Sprintf("%d variables are live there: %s", len(live), names)
}

// census accounts for every slot of a stack.
func (t slotTable) census(s stack) string {
	var variables, copies, addresses, literals, results, unused int
	for i, x := range s {
		switch kind := t[x].kind; {
		case x == junk:
			unused++
		case x == returnAddress || kind == returnLabel:
			addresses++
		case kind == literal:
			literals++
		case kind != variable:
			results++
		case s[:i].has(x):
			copies++
		default:
			variables++
		}
	}
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", what))
		}
	}
	add(variables, "for variables")
	add(copies, "for copies of them")
	add(addresses, "for return addresses")
	add(literals, "for constants")
	add(results, "for intermediate results")
	add(unused, "unused")
	return fmt.Sprintf("The stack has %s: %s.", phrase.Count(len(s), "slot"), strings.Join(parts, ", "))
}

const (
	noMemoryGuard = " The contract has no memoryguard, so solc cannot move variables to memory. " +
		`If its inline assembly is memory-safe, mark it: assembly ("memory-safe") { ... }.`
	notOptimized = " This is solc's --ir output, and its optimizer may yet make room: " +
		"check the output of --ir-optimized."
)
