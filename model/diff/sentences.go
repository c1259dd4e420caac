package diff

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
)

// This file has the sentence of each finding, in the order of findings.go.

func (f funcOnlyOn) sentence(n narrator) string {
	return fmt.Sprintf("Function %s %s", n.m.funcs[f.side].Name, onlyOn[f.side])
}

func (signatureChanged) sentence(n narrator) string {
	return fmt.Sprintf("The signature or attributes of %s changed", n.m.funcs[After].Name)
}

func (f blocksOnlyOn) sentence(n narrator) string {
	return fmt.Sprintf("%s %s %s", phrase.Noun(len(f.blocks), "Block"), n.labels(f.side, f.blocks), onlyOn[f.side])
}

func (f forwarderOnlyOn) sentence(n narrator) string {
	return fmt.Sprintf("Empty block %s %s on the way from %s to %s",
		n.label(f.side, f.block), onlyOn[f.side], n.labels(f.side, f.from), n.label(f.side, f.to))
}

func (f blocksMerged) sentence(n narrator) string {
	return fmt.Sprintf("%s %s merged into %s",
		phrase.Noun(len(f.absorbed), "Block"), n.labels(Before, f.absorbed), n.label(After, f.into))
}

func (f blockSplit) sentence(n narrator) string {
	return fmt.Sprintf("Block %s split into %s", n.label(Before, f.block), n.labels(After, f.into))
}

func (f blockMoved) sentence(n narrator) string {
	place := "first"
	if prev := n.m.funcs[After].Prev(f.block); prev != ir.NoBlock {
		place = "after " + n.label(After, prev)
	}
	return fmt.Sprintf("Block %s now comes %s in the file", n.label(After, f.block), place)
}

func (f codeOnlyOn) sentence(n narrator) string {
	return fmt.Sprintf("In %s, %s %s", n.label(f.side, f.block), n.instrs(f.side, f.code), onlyOn[f.side])
}

func (f instrRewritten) sentence(n narrator) string {
	x, y := f.before.Instr, f.after.Instr
	block := n.label(After, f.after.Block)
	was, now := n.code(Before, x), n.code(After, y)
	for _, i := range f.operands {
		if n.isDangling(y.Args[i]) {
			return fmt.Sprintf("In %s, %s uses %s, which is not defined", block, now, n.operand(After, y.Args[i]))
		}
	}
	if len(f.operands) == 1 && x.Args[f.operands[0]].Kind != ir.Literal {
		oldArg := n.operand(Before, x.Args[f.operands[0]])
		newArg := n.operand(After, y.Args[f.operands[0]])
		if oldArg != newArg {
			return fmt.Sprintf("In %s, %s uses %s in place of %s", block, now, newArg, oldArg)
		}
	}
	if was == now { // the short form hides the difference
		was = n.native(Before, x)
		now = n.native(After, y)
	}
	switch {
	case was == now && len(f.operands) > 0:
		return fmt.Sprintf("In %s, the operand %s of %s has another definition",
			block, n.operand(After, y.Args[f.operands[0]]), n.code(After, y))
	case was == now:
		return fmt.Sprintf("In %s, a type or other declaration that %s refers to changed", block, n.code(After, y))
	}
	return fmt.Sprintf("In %s, %s became %s", block, was, now)
}

func (f codeReordered) sentence(n narrator) string {
	return fmt.Sprintf("In %s, %s moved past other code", n.label(After, f.block), n.instrs(After, f.code))
}

func (f codeMoved) sentence(n narrator) string {
	text := fmt.Sprintf("%s moved from %s to %s",
		capital(n.instrs(After, f.code)), n.label(Before, f.from), n.label(After, f.to))
	if f.crossing != noCrossing {
		text += " and " + n.crossing(f.crossing)
	}
	return text
}

func (f localRenamed) sentence(narrator) string {
	return quoted(f.was.String()) + " renamed " + quoted(f.now.String())
}

func (f terminatorReplaced) sentence(n narrator) string {
	return fmt.Sprintf("Block %s now ends in %s, not %s",
		n.label(After, f.after.Block), n.code(After, f.after.Instr), n.code(Before, f.before.Instr))
}

func (f targetsSwapped) sentence(n narrator) string {
	how := "swapped"
	if !f.sameCondition {
		how += ", with another condition"
	}
	return fmt.Sprintf("The targets of "+
		"%s are %s: %s", n.label(After, f.branch.Block), how, n.code(After, f.branch.Instr))
}

func (f casesChanged) sentence(n narrator) string {
	how := "in another order"
	if f.added+f.removed > 0 {
		how = fmt.Sprintf("changed, %d added and %d removed", f.added, f.removed)
	}
	return fmt.Sprintf("The cases of %s are %s: %s", n.label(After, f.at.Block), how, n.code(After, f.at.Instr))
}

func (f edgeRetargeted) sentence(n narrator) string {
	term := f.from.Instr
	text := fmt.Sprintf("%s now goes to %s%s, not to %s", n.label(After, f.from.Block),
		n.label(After, term.Targets[f.slot]), n.condition(term, f.slot), n.label(Before, f.was))
	if f.classes[Before] == f.classes[After] {
		return "Block " + text
	}
	return fmt.Sprintf("%s became %s: %s", capital(f.classes[Before].String()), f.classes[After], text)
}

func (f edgeMoved) sentence(n narrator) string {
	term := f.after.Instr
	return fmt.Sprintf("The edge from %s to %s became one from the new block %s to %s%s",
		n.label(Before, f.before.Block), n.label(Before, f.was), n.label(After, f.after.Block),
		n.label(After, term.Targets[f.slot]), n.condition(term, f.slot))
}

func (c edgeClass) String() string {
	switch {
	case c.loopExit:
		return "loop exit"
	case c.kind == rules.Plain:
		return "plain edge"
	case c.kind == rules.Irregular:
		return "unstructured jump"
	}
	return c.kind.String()
}

func (f edgesToNewBlock) sentence(n narrator) string {
	verb := "goes"
	if len(f.from) > 1 {
		verb = "go"
	}
	return fmt.Sprintf("%s %s now %s to the new block %s",
		phrase.Noun(len(f.from), "Block"), n.labels(After, f.from), verb, n.label(After, f.to))
}

func (f constructOnlyOn) sentence(n narrator) string {
	heads := [2]string{Before: "no longer heads", After: "now heads"}[f.side]
	header, targets := n.label(f.side, f.decl.Block), f.decl.Instr.Targets
	if f.decl.Instr.Kind == ir.LoopMerge {
		return fmt.Sprintf("Block %s %s a loop that merges at %s and continues at %s",
			header, heads, n.label(f.side, targets[0]), n.label(f.side, targets[1]))
	}
	return fmt.Sprintf("Block %s %s a selection that merges at %s", header, heads, n.label(f.side, targets[0]))
}

func (f mergeRetargeted) sentence(n narrator) string {
	role := [2]string{"merge block", "continue target"}[f.slot]
	return fmt.Sprintf("The %s of %s is now %s, not %s", role, n.label(After, f.after.Block),
		n.label(After, f.after.Instr.Targets[f.slot]), n.label(Before, f.before.Instr.Targets[f.slot]))
}

func (f mergeControlChanged) sentence(n narrator) string {
	return fmt.Sprintf("In %s, %s became %s",
		n.label(After, f.after.Block), n.native(Before, f.before.Instr), n.native(After, f.after.Instr))
}

func (f phiOperandsChanged) sentence(n narrator) string {
	takes := func(slots [2]int) string { return n.incoming(f.after.Instr, slots[After]) }
	if f.crossed {
		return fmt.Sprintf("The operands of phi %s are crossed: it now takes %s",
			n.phi(f.after), series(f.changed, takes))
	}
	takesInstead := func(slots [2]int) string {
		return fmt.Sprintf("%s (was %s)", takes(slots), n.operand(Before, f.before.Instr.Args[slots[Before]]))
	}
	return fmt.Sprintf("Phi %s now takes %s", n.phi(f.after), series(f.changed, takesInstead))
}

func (f phiPredsChanged) sentence(n narrator) string {
	return fmt.Sprintf("In %s, %s became %s",
		n.label(After, f.after.Block), n.code(Before, f.before.Instr), n.code(After, f.after.Instr))
}

func (f phisBypassed) sentence(n narrator) string {
	return fmt.Sprintf("The phis of %s moved to %s, but the edge from %s still goes straight to %[1]s",
		n.label(After, f.block), n.label(After, f.movedTo), n.labels(After, f.preds))
}

func (f phiMissesStore) sentence(n narrator) string {
	return fmt.Sprintf("The new phi %s stands for %s and takes %s, but that block stored %s last",
		n.phi(f.phi), n.operand(Before, f.variable), n.incoming(f.phi.Instr, f.slot), n.operand(Before, f.stored))
}

func (f loopAdded) sentence(n narrator) string { return "Loop added: " + n.labels(After, f.blocks) }

func (f loopRemoved) sentence(n narrator) string {
	return fmt.Sprintf("The loop at %s is gone", n.label(Before, f.header))
}

func (f loopEntriesChanged) sentence(n narrator) string {
	return fmt.Sprintf("The loop entered at %s is now entered at %s",
		n.labels(Before, f.entries[Before]), n.labels(After, f.entries[After]))
}

func (f convergentCrossed) sentence(n narrator) string {
	return fmt.Sprintf("%s in %s %s", n.code(After, f.at.Instr), n.label(After, f.at.Block), n.crossing(f.crossing))
}

func (languageChanged) sentence(n narrator) string {
	modules := n.mod.Modules
	return fmt.Sprintf("The program is now %s, not %s", modules[After].Dialect.Name(), modules[Before].Dialect.Name())
}

func (f prototypesOnlyOn) sentence(narrator) string {
	names := series(f.names, func(name string) string { return name })
	return fmt.Sprintf("%s of %s %s", phrase.Noun(len(f.names), "Declaration"), names, onlyOn[f.side])
}

func (f declOnlyOn) sentence(n narrator) string {
	return fmt.Sprintf("%s %s", n.decl(f.side, f.decl), onlyOn[f.side])
}

func (f declChanged) sentence(n narrator) string {
	return n.decl(Before, f.was) + " became " + n.decl(After, f.now)
}

func (f globalRenamed) sentence(narrator) string {
	return fmt.Sprintf("Global %s renamed %s", f.was, f.now)
}

func (f globalRetyped) sentence(narrator) string {
	return fmt.Sprintf("The type of %s changed", f.global)
}

func (f globalRedecorated) sentence(narrator) string {
	return fmt.Sprintf("The type of %s is decorated differently", f.global)
}
