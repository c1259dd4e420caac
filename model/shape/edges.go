package shape

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// An arm is an edge along which control flows.
type arm struct {
	to   ir.BlockID
	when string // its label, in lower case
	line int32
}

// sortEdges tells a node's merge declarations from its branches. People draw
// dashes and write continue on real edges, so a declaration needs both.
func (r *dotReader) sortEdges(n *node, l label) (merges []ir.Instr, arms []arm) {
	var continues []ir.BlockID // that wait for their merge
	for _, e := range n.out {
		to, when := r.target(e.to), strings.ToLower(strings.TrimSpace(cmp.Or(e.label, l.ports[e.port])))
		switch {
		case strings.Contains(e.style, "dashed") && (when == "merge" || r.author == bySPIRVCFG):
			merges = append(merges, ir.Instr{Kind: ir.SelectionMerge, Targets: []ir.BlockID{to}, Line: e.line})
		case strings.Contains(e.style, "dotted") && (when == "continue" || r.author == bySPIRVCFG):
			continues = append(continues, to)
		default:
			arms = append(arms, arm{to, when, e.line})
		}
		if last := len(merges) - 1; last >= 0 && len(continues) > 0 && merges[last].Kind == ir.SelectionMerge {
			merges[last].Kind, merges[last].Targets = ir.LoopMerge, append(merges[last].Targets, continues[0])
			continues = continues[1:]
		}
	}
	for _, to := range continues { // without a merge it declares nothing
		arms = append(arms, arm{to: to})
	}
	return merges, arms
}

// terminator returns the instruction that takes one of the arms. The caller
// fills in its first argument, if it has any.
func (r *dotReader) terminator(arms []arm, merges []ir.Instr) ir.Instr {
	if len(arms) == 0 {
		return ir.Instr{Kind: ir.Return}
	}
	in := ir.Instr{Line: arms[0].line}
	fallback := slices.IndexFunc(arms, func(a arm) bool { return a.when == "default" || a.when == "def" })
	selects := len(merges) > 0 && merges[len(merges)-1].Kind == ir.SelectionMerge
	switch {
	case len(arms) == 1 && fallback < 0 && (!selects || r.author != bySPIRVCFG):
		in.Kind = ir.Jump
	case len(arms) == 2 && fallback < 0:
		in.Kind, in.Args = ir.Branch, make([]ir.Operand, 1)
		if slices.Contains([]string{"f", "false", "no", "n", "else"}, arms[0].when) || slices.Contains([]string{"t", "true", "yes", "y", "then"}, arms[1].when) {
			slices.Reverse(arms)
		}
	default:
		if fallback < 0 {
			fallback = max(0, slices.IndexFunc(arms, func(a arm) bool { return a.when == "" }))
		}
		arms = slices.Concat(arms[fallback:fallback+1], arms[:fallback], arms[fallback+1:])
		in.Kind, in.Args = ir.Switch, make([]ir.Operand, 1, len(arms))
		for _, c := range caseValues(arms[1:]) {
			in.Args = append(in.Args, r.constant(c))
		}
	}
	for _, a := range arms {
		in.Targets = append(in.Targets, a.to)
	}
	return in
}

// caseValues returns the arms' labels if all are numbers, and else 1, 2 and so on.
func caseValues(arms []arm) []constant {
	values, numbered := make([]constant, len(arms)), true
	for i, a := range arms {
		n, err := strconv.ParseInt(strings.TrimPrefix(a.when, "case "), 10, 64)
		values[i], numbered = constant(n), numbered && err == nil
	}
	if !numbered {
		for i := range values {
			values[i] = constant(i + 1)
		}
	}
	return values
}
