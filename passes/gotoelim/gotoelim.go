// Package gotoelim turns any control-flow graph into a tree of if, else and
// do … while. It adds Boolean flags and copies no code.
//
// It follows Erosa and Hendren, "Taming Control Flow" (1994), in the variant of
// Ryujinx: each goto moves out of ifs and loops, is lifted above its label, and
// moves in, until it stands beside its label and an if or a loop can replace it.
//
// The goto L below stands for if (f) goto L, where f is the flag of L:
//
//	if (c) {                if (c) {                   if (c) {
//	  f = d                   f = d                      f = d
//	  goto L       out        if (!f) { A }    close     if (!f) { A }
//	  A            ──►      }                   ──►    }
//	}                       goto L                     if (!f) { B }
//	B                       B                          f = false
//	L: f = false            L: f = false
//
// The invariant is that a flag is true exactly while control is on its way from
// a taken jump to the label, and that no block's code runs meanwhile. Each move
// keeps it, so every version computes what the input does.
//
// The moves are made first, on a tree that keeps all its versions, so the pass
// knows what it must refuse and which values need variables before it edits
// much. Each version is then a step, lowered to blocks when someone asks for
// it. The last step lowers the last version through the editor.
package gotoelim

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// Run eliminates the gotos of the open function. Every step keeps what each
// invocation computes; the structure rules hold after the last.
func Run(r *timeline.Recorder) error {
	w, err := rewire.New(r)
	if err != nil {
		return err
	}
	if f := w.Func(); len(f.Labels) == 1 && len(f.Block(f.Entry()).Targets()) == 0 {
		return w.CheckEdges(flow.New(f))
	}
	if err := prepare(w); err != nil {
		return err
	}
	x := flow.Analyze(w.Func())
	order := orderBlocks(w.Module(), x)
	t := newTree(x.Func, order)
	t.reordered = !slices.Equal(order, x.Graph().Blocks)
	if t.newest() == 0 && !t.reordered && len(x.Constructs().All) == 0 {
		w.Step("Each block of " + x.Func.Name + " leads straight to the next, so there is no goto to eliminate.")
		return nil
	}
	if err := t.eliminate(w); err != nil {
		return err
	}
	moved := t.newest()
	t.tidy()
	final := t.layOut(t.newest(), exits(x.Func))
	if s := final.deepest; s != nil {
		return rewire.RefuseAt(s.block, "The tree would nest more than %d deep near %s, "+
			"which is the limit on structured control flow. Try structurize.", deepestNest, w.Name(s.block))
	}
	w.Phase("keep values")
	condVars, err := demoteValues(w, t, moved, x)
	if err != nil {
		return err
	}
	l := &lowering{
		tree:     t,
		condVars: condVars,
		lowered:  make([]loweredStmt, len(t.stmts)),
		prologue: map[*flag][2]*ir.Instr{},
	}
	record(w, l, final)
	return checkTokens(w, flow.Analyze(w.Func()))
}

// prepare leaves reachable blocks without phis, each of which jumps, branches
// two ways or ends the function.
func prepare(w *rewire.Rewirer) error {
	g := flow.New(w.Func())
	if err := w.CheckEdges(g); err != nil {
		return err
	}
	w.Phase("prepare")
	w.Prune(g)
	w.FreeEntry(g)
	w.Phase("remove phis")
	for _, b := range g.RPO {
		if len(w.Phis(b)) == 0 {
			continue
		}
		if err := w.DemotePhis(b, "In a tree "+w.Marked(b)+" cannot tell which edge led to it"); err != nil {
			return err
		}
	}
	w.Phase("switches")
	lowerSwitches(w, flow.Analyze(w.Func()))
	w.Prune(flow.New(w.Func())) // what only a repeated case led to
	return nil
}

// record makes a step of each version, and then lowers the last.
func record(w *rewire.Rewirer, l *lowering, final *layout) {
	l.input = freeze(w)
	l.stems = make([]string, len(l.input.Labels))
	for b := range l.input.Blocks() {
		l.stems[b.ID] = w.Stem(b.ID)
	}
	for _, f := range l.flags {
		boolean := w.Build().BoolType()
		f.variable = w.Build().Variable("goto_"+l.stems[f.label.block], boolean)
		w.Build().Const(boolean, 0)
		w.Build().Const(boolean, 1)
	}
	v := &viewer{lowering: l}
	for i := range l.steps {
		s, n := &l.steps[i], version(i)
		step := timeline.Step{
			Reason: s.reason(namer{l, w.Module(), w.Func()}), Changed: s.kind != listed || l.reordered,
			Notes: func() timeline.Notes { return v.notes(n) },
			Load:  func() (*ir.Module, error) { return v.program(n), nil },
		}
		if s.kind != listed {
			step.Blocks = slices.Compact([]ir.BlockID{s.from, s.to})
		}
		w.Phase(s.phase())
		w.Emit(step)
	}
	w.Phase("lower")
	l.apply(w, final)
	w.CountFlags(len(l.flagsAt(l.newest())))
	w.Step(summary(l, final))
	last, result := w.Checkpoint()
	v.firstStep = last - len(l.steps)
	v.result = result
}

// freeze drops the merge declarations, and returns a copy of the function that
// later edits leave alone.
func freeze(w *rewire.Rewirer) *ir.Func {
	live := w.Func()
	f := &ir.Func{Name: live.Name, Values: slices.Clip(live.Values), Instrs: live.Instrs}
	for _, label := range live.Labels {
		f.AddLabel(label)
	}
	for b := range live.Blocks() {
		for at, in := range slices.Backward(b.Instrs) {
			if in.Kind.IsMerge() {
				w.Remove(b.ID, at)
			}
		}
		own := *w.Block(b.ID)
		own.Instrs = slices.Clone(own.Instrs)
		f.Append(&own)
	}
	return f
}

func summary(l *lowering, final *layout) string {
	text := fmt.Sprintf("The tree is written back as %d blocks, in which each if and each loop declares its merge.",
		len(final.blocks))
	if len(final.blocks) == 1 {
		text = "The tree is written back as one block."
	}
	if b := convergentBlock(l.input); b != ir.NoBlock && len(l.flags) > 0 {
		text += " Moving gotos can change which lanes run together, which matters to " + l.input.Label(b) + "."
	}
	return text
}
