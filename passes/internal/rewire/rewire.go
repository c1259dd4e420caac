// Package rewire holds the edits that passes share: moving edges without
// changing what a program computes, and moving values into variables when the
// edges that carried them have moved.
package rewire

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A Rewirer edits the open function of a recorder. Its methods end no step
// unless they say so.
type Rewirer struct {
	*timeline.Recorder
	variables ir.BlockID // the entry block that nextVar is an index of
	nextVar   int
	loads     map[ir.Global]ir.Instr // by type
}

// On returns a rewirer that may lack a Builder or a whole function.
func On(r *timeline.Recorder) *Rewirer {
	return &Rewirer{Recorder: r, variables: ir.NoBlock, loads: map[ir.Global]ir.Instr{}}
}

// New returns a rewirer, or refuses a function that cannot be edited at all.
func New(r *timeline.Recorder) (*Rewirer, error) {
	if r.Build() == nil {
		return nil, Refuse("%s can be viewed, but passes cannot edit it.", r.Module().Dialect.Name())
	}
	if r.Func().Partial {
		return nil, Refuse("Only a fragment of %s is known, and a pass needs the whole function.", r.Func().Name)
	}
	return On(r), nil
}

// Refuse returns the error by which a pass declines a function.
func Refuse(format string, args ...any) *timeline.Refused {
	return &timeline.Refused{Reason: fmt.Sprintf(format, args...)}
}

// RefuseAt is Refuse with a block to look at.
func RefuseAt(b ir.BlockID, format string, args ...any) error {
	refusal := Refuse(format, args...)
	refusal.Blocks = []ir.BlockID{b}
	return refusal
}

// Name returns the name of a block.
func (w *Rewirer) Name(b ir.BlockID) string { return w.Func().Label(b) }

// ValueName returns the name of a value.
func (w *Rewirer) ValueName(v ir.Value) string { return w.Func().Values[v].String() }

// Names lists blocks in words, and counts those past the first few.
func (w *Rewirer) Names(blocks []ir.BlockID) string {
	const most = 4
	return phrase.Series(blocks, most, w.Name)
}

// Marked returns the name of a block as a sentence marks it.
func (w *Rewirer) Marked(b ir.BlockID) string { return phrase.Mark(w.Name(b)) }

// MarkedValue returns the name of a value as a sentence marks it.
func (w *Rewirer) MarkedValue(v ir.Value) string { return phrase.Mark(w.ValueName(v)) }

// AllMarked is Names with each name marked.
func (w *Rewirer) AllMarked(blocks []ir.BlockID) string {
	const most = 5
	return phrase.Series(blocks, most, w.Marked)
}

// Places returns, by block of f, its index in an order.
func Places(f *ir.Func, order []ir.BlockID) []int {
	place := make([]int, len(f.Labels))
	for i, b := range order {
		place[b] = i
	}
	return place
}

// NewBefore adds an empty block just before another in the file.
func (w *Rewirer) NewBefore(name string, next ir.BlockID) ir.BlockID {
	return w.NewBlock(name, w.Func().Prev(next))
}

// NewVariable adds a variable to the entry block, and returns its address. It is for
// scalars; a value of any type goes through a Slot.
func (w *Rewirer) NewVariable(name string, t ir.Global) ir.Value {
	return w.addVariable(w.Build().Variable(name, t))
}

func (w *Rewirer) addVariable(variable ir.Instr) ir.Value {
	if entry := w.Func().Entry(); w.variables != entry {
		w.variables, w.nextVar = entry, w.Block(entry).BodyStart()
	}
	w.Insert(w.variables, w.nextVar, variable)
	w.nextVar++
	return variable.Results[0]
}

// AtEnd adds an instruction to the end of b's body.
func (w *Rewirer) AtEnd(b ir.BlockID, in ir.Instr) *ir.Instr {
	return w.Insert(b, w.Block(b).BodyEnd(), in)
}

// Compute is AtEnd for an instruction with a result, which it returns.
func (w *Rewirer) Compute(b ir.BlockID, in ir.Instr) ir.Operand {
	return w.AtEnd(b, in).Results[0].Operand()
}

// Jump returns a terminator that goes to a block.
func Jump(to ir.BlockID) ir.Instr { return ir.Instr{Kind: ir.Jump, Targets: []ir.BlockID{to}} }

// SetTerm rewrites the terminator of b.
func (w *Rewirer) SetTerm(b ir.BlockID, term ir.Instr) {
	w.Replace(b, len(w.Block(b).Instrs)-1, term)
}

// IndexOf returns the index of an instruction in b. It searches from the end.
func (w *Rewirer) IndexOf(b ir.BlockID, id ir.InstrID) int {
	instrs := w.Block(b).Instrs
	at := len(instrs) - 1
	for instrs[at].ID != id {
		at--
	}
	return at
}
