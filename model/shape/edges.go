package shape

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A role says when control takes an edge, or what the edge declares. It is one
// of the constants, or the number of a case. They are spelled as the writer does.
type role string

const (
	noRole       role = ""
	whenTrue     role = "T"
	whenFalse    role = "F"
	byDefault    role = "default"
	mergeRole    role = "merge"
	continueRole role = "continue"
)

// roleOf returns what the text on an edge says of it.
func roleOf(text string) role {
	text = strings.ToLower(strings.TrimSpace(text))
	switch text {
	case "t", "true", "yes", "y", "then":
		return whenTrue
	case "f", "false", "no", "n", "else":
		return whenFalse
	case "default", "def":
		return byDefault
	case "merge", "continue":
		return role(text)
	}
	if n, err := strconv.ParseInt(strings.TrimPrefix(text, "case "), 10, 64); err == nil {
		return role(constant(n).String())
	}
	return noRole
}

// text returns what is written on an edge of b.
func (b *blockSource) text(e *edge) string {
	return cmp.Or(e.value(ownAttr), e.value("label"), b.ports[e.from.port])
}

// An arm is an edge along which control flows.
type arm struct {
	*edge
	role       role
	unlabelled bool
}

// A merge is the edges of one declaration: to the merge block, and for a loop
// to the continue target.
type merge []*edge

// sortEdges tells a node's merge declarations from its branches. People draw
// dashes and write continue on real edges, so a declaration needs both.
func (r *dotReader) sortEdges(b *blockSource) (merges []merge, arms []arm) {
	styleSuffices := r.source.author == bySPIRVCFG
	var continues []*edge // that wait for their merge
	for _, e := range b.out {
		text := b.text(e)
		switch {
		case e.hasStyle("invis"):
		case e.hasStyle("dashed") && (roleOf(text) == mergeRole || styleSuffices):
			merges = append(merges, merge{e})
		case e.hasStyle("dotted") && (roleOf(text) == continueRole || styleSuffices):
			continues = append(continues, e)
		case e.value(ownAttr) != "": // a picture has one edge for all cases with one target
			for part := range strings.SplitSeq(text, ",") {
				arms = append(arms, arm{edge: e, role: roleOf(part)})
			}
		default:
			arms = append(arms, arm{edge: e, role: roleOf(text), unlabelled: strings.TrimSpace(text) == ""})
		}
		last := len(merges) - 1
		if last >= 0 && len(continues) > 0 && len(merges[last]) == 1 {
			merges[last] = append(merges[last], continues[0])
			continues = continues[1:]
		}
	}
	for _, e := range continues { // without a merge it declares nothing
		arms = append(arms, arm{edge: e, unlabelled: true})
	}
	return merges, arms
}

func (r *dotReader) mergeInstr(m merge) ir.Instr {
	in := ir.Instr{Kind: ir.SelectionMerge, Line: m[0].in.line}
	if len(m) > 1 {
		in.Kind = ir.LoopMerge
	}
	for _, e := range m {
		in.Targets = append(in.Targets, r.target(e.to.node))
	}
	return in
}

// terminator returns the instruction that takes one of the arms, and the arms
// in the order of its targets. The caller fills in its first argument, if it has any.
func (r *dotReader) terminator(arms []arm, merges []merge) (ir.Instr, []arm) {
	if len(arms) == 0 {
		return ir.Instr{Kind: ir.Return}, nil
	}
	in := ir.Instr{Line: arms[0].in.line}
	fallback := slices.IndexFunc(arms, func(a arm) bool { return a.role == byDefault })
	selects := len(merges) > 0 && len(merges[len(merges)-1]) == 1
	switch {
	case len(arms) == 1 && fallback < 0 && (!selects || r.source.author != bySPIRVCFG):
		in.Kind = ir.Jump
	case len(arms) == 2 && fallback < 0:
		in.Kind = ir.Branch
		in.Args = make([]ir.Operand, 1)
		if arms[0].role == whenFalse || arms[1].role == whenTrue {
			slices.Reverse(arms)
		}
	default:
		if fallback < 0 {
			fallback = max(0, slices.IndexFunc(arms, func(a arm) bool { return a.unlabelled }))
		}
		arms = slices.Concat(arms[fallback:fallback+1], arms[:fallback], arms[fallback+1:])
		in.Kind = ir.Switch
		in.Args = make([]ir.Operand, 1, len(arms))
		for _, c := range caseValues(arms[1:]) {
			in.Args = append(in.Args, r.constant(c))
		}
	}
	for _, a := range arms {
		in.Targets = append(in.Targets, r.target(a.to.node))
	}
	return in, arms
}

// caseValues returns the arms' labels if all are numbers, and else 1, 2 and so on.
func caseValues(arms []arm) []constant {
	values := make([]constant, len(arms))
	numbered := true
	for i, a := range arms {
		n, err := strconv.ParseInt(string(a.role), 10, 64)
		values[i] = constant(n)
		numbered = numbered && err == nil
	}
	if !numbered {
		for i := range values {
			values[i] = constant(i + 1)
		}
	}
	return values
}

// An exit is one target of a block's merge declarations or of its terminator.
type exit struct {
	role role
	to   ir.BlockID
}

func (x exit) declares() bool { return x.role == mergeRole || x.role == continueRole }

// exitsOf returns the exits of b, in the order of its instructions.
func exitsOf(m *ir.Module, f *ir.Func, b *ir.Block) []exit {
	var exits []exit
	for _, in := range b.Instrs {
		if in.Kind == ir.Phi {
			continue
		}
		for i, to := range in.Targets {
			x := exit{to: to}
			switch {
			case in.Kind.IsMerge():
				x.role = [...]role{mergeRole, continueRole}[i]
			case in.Kind == ir.Branch:
				x.role = [...]role{whenTrue, whenFalse}[i]
			case in.Kind == ir.Switch && i == 0:
				x.role = byDefault
			case in.Kind == ir.Switch:
				x.role = role(m.OperandText(f, in.Args[i]))
			}
			exits = append(exits, x)
		}
	}
	return exits
}
