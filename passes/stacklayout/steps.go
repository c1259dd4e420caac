package stacklayout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// An explanation is what one step says.
type explanation struct {
	timeline.Step
	at    *place   // the line that it is about, if any
	also  []*block // whose labels it is about
	title string
	table func() []timeline.Note
}

func (l *layouter) phase(name string) {
	if l.recorder != nil {
		l.recorder.Phase(name)
	}
}

// explain records a step, if anybody listens. Its notes are made on demand, from
// the versions of the layouts.
func (l *layouter) explain(compose func() explanation) {
	l.steps++
	if l.recorder == nil {
		return
	}
	t := compose()
	if t.at != nil {
		t.Blocks = []ir.BlockID{t.at.block.source}
		if t.at.instr != nil {
			t.Instrs = []ir.InstrID{t.at.instr.ID}
		}
	}
	for _, b := range t.also {
		if t.at == nil || b.source != t.Blocks[0] {
			t.Blocks = append(t.Blocks, b.source)
		}
	}
	v := view{l.graph, l.steps, t.at, t.also}
	title := t.title
	table := t.table
	t.Notes = func() timeline.Notes {
		notes := timeline.Notes{Title: title, Listing: v.window()}
		if table != nil {
			notes.Table = table()
		}
		return notes
	}
	l.recorder.Emit(t.Step)
}

// marked returns the name of b as a sentence has it.
func (b *block) marked() string { return phrase.Mark(b.name) }

func say(at *place, format string, args ...any) explanation {
	return explanation{Step: timeline.Step{Reason: fmt.Sprintf(format, args...)}, at: at}
}

func (l *layouter) explainGraph() {
	l.phase(graphPhase)
	l.explain(func() explanation {
		return say(l.places[0], "%s has %s in %s, and starts with the stack %s.", phrase.Mark(l.Func.Name),
			phrase.Count(len(l.places)-2*len(l.blocks), "operation"), phrase.Count(len(l.blocks),
				"block"), l.brief(l.arguments))
	})
}

func (l *layouter) explainExit(b *block) {
	l.explain(func() explanation {
		exit := l.brief(b.exit.layout)
		switch {
		case b.kind == returns:
			return say(&b.exit, "%s returns, so it must leave %s: any results, under the return address.", b.marked(), exit)
		case b.kind == branches:
			zero, other := b.succs[0], b.succs[1]
			t := say(&b.exit, "%s needs %s and %s needs %s, so %s serves both with %s, the condition on top.",
				other.marked(), l.brief(other.entry.layout), zero.marked(), l.brief(zero.entry.layout), b.marked(), exit)
			t.also = b.succs
			return t
		case b.kind != jumps:
			return say(&b.exit, "Nothing runs after %s, so it may leave the stack empty.", b.marked())
		case !b.jumpsBack():
			return say(&b.exit, "%s goes on to %s, so it must leave what that needs: %s.", b.marked(), b.succs[0].marked(),
				exit)
		case len(b.succs[0].entry.past) == 0:
			return say(&b.exit, "%s jumps back to %s, whose needs are not known yet, so for now it leaves nothing.",
				b.marked(), b.succs[0].marked())
		}
		return say(&b.exit, "%s jumps back to %s, which is now known to need %s.", b.marked(), b.succs[0].marked(), exit)
	})
}

func (l *layouter) explainCrossing(op *operation, before, wanted stack) {
	l.explain(func() explanation {
		made := ""
		if len(before) < len(op.layout) {
			made = ", which can be made from " + l.brief(before)
		}
		return say(&op.place, "To leave %s on the stack, %s needs %s%s.", l.brief(wanted),
			phrase.Mark(l.operationText(op)), l.brief(op.layout), made)
	})
}

func (l *layouter) explainTight(op *operation) {
	l.explain(func() explanation {
		return say(&op.place,
			"A shuffle around %s would reach too deep, so %s is done again, keeping no literal or label for later.",
			phrase.Mark(l.operationText(op)), op.block.marked())
	})
}

func (l *layouter) explainRevisit(latch *block, missing stack, reopened []*block) {
	l.explain(func() explanation {
		const most = 6
		slices.SortFunc(reopened, func(a, b *block) int { return a.index - b.index })
		t := say(&latch.exit, "%s needs %s, which the jump back from %s does not supply, so %s are reopened.",
			latch.succs[0].marked(), phrase.Series(missing, most, func(x slot) string { return phrase.Mark(l.slotTable[x].name) }),
			latch.marked(), phrase.Series(reopened, most, func(b *block) string { return b.marked() }))
		t.also = reopened
		return t
	})
}

func (l *layouter) explainSettled(latches []*block) {
	l.explain(func() explanation {
		t := say(&latches[0].exit,
			"Every backward jump supplies all that its target needs, so the layouts have settled.")
		t.also = latches[1:]
		return t
	})
}

func (l *layouter) explainStitch(b *block) {
	l.explain(func() explanation {
		zero, other := b.succs[0], b.succs[1]
		t := say(&b.exit, "Both sides start with what %s leaves, which is %s to %s and %s to %s.",
			b.marked(), l.brief(other.entry.layout), other.marked(), l.brief(zero.entry.layout), zero.marked())
		t.also = b.succs
		return t
	})
}

func (l *layouter) explainJunk(at *place, n, plain, least int) {
	l.explain(func() explanation {
		gain := fmt.Sprintf("cuts its first shuffle from %d gas to %d", plain, least)
		if plain >= outOfReach {
			gain = "leaves less of its first shuffle out of reach"
		}
		return say(at, "No code from %s on needs a tidy stack, so it keeps %s of junk, which %s.", at.block.marked(),
			phrase.Count(n, "slot"), gain)
	})
}

func (l *layouter) explainShuffle(p *place, target stack) {
	l.explain(func() explanation {
		const most = 6
		var opcodes []string
		for _, m := range p.moves[:min(len(p.moves), most)] {
			opcodes = append(opcodes, l.mnemonic(m))
		}
		if len(p.moves) > most {
			opcodes = append(opcodes, "…")
		}
		where, g := l.where(p), l.graph
		t := say(p, "%s, %s turns %s into %s.", strings.ToUpper(where[:1])+where[1:], strings.Join(opcodes, " "),
			l.brief(p.start), l.brief(target))
		t.title, t.table = "Why each opcode", func() []timeline.Note { return g.causes(p) }
		return t
	})
}

func (l *layouter) explainFault(f *fault) {
	l.explain(func() explanation {
		t, g := say(f.place, "%s", l.message(f)), l.graph
		t.Kind, t.Failed = timeline.Refusal, l.Called
		t.title, t.table = "The stack, top first", func() []timeline.Note { return g.depths(f) }
		return t
	})
}

func (l *layouter) explainResult() {
	l.explain(func() explanation {
		moves, unused := 0, ""
		for _, p := range l.places {
			moves += len(p.moves)
		}
		if !l.Called {
			unused = "; nothing calls it, so no code is written for it"
		}
		if len(l.faults) > 0 {
			return say(l.faults[0].place, "%s is too deep in %s%s.", phrase.Mark(l.Func.Name), phrase.Count(len(l.faults), "place"),
				unused)
		}
		return say(l.places[0], "%s is laid out, with %s%s.", phrase.Mark(l.Func.Name), phrase.Count(moves, "stack opcode"), unused)
	})
}
