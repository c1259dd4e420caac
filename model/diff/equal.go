package diff

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A keyedOp can say everything about itself, operands aside, that affects
// meaning. Of any other Op, the mnemonic says it all.
type keyedOp interface{ Key() string }

func opKey(in *ir.Instr) string {
	if op, ok := in.Op.(keyedOp); ok {
		return op.Key()
	}
	return mnemonic(in)
}

func mnemonic(in *ir.Instr) string {
	if in.Op == nil {
		return ""
	}
	return in.Op.String()
}

// sameOp ignores a missing Op, which control flow that a pass made has.
func sameOp(a, b *ir.Instr) bool {
	return a.Kind == b.Kind && (a.Op == nil || b.Op == nil || opKey(a) == opKey(b))
}

// argsOf returns the operands of in, without a merge control that says nothing.
func argsOf(in *ir.Instr) []ir.Operand {
	if in.Kind.IsMerge() && len(in.Args) == 1 && in.Args[0] == (ir.Operand{}) {
		return nil
	}
	return in.Args
}

func (m *matching) sameOperand(a, b ir.Operand) bool {
	switch {
	case a.Kind != b.Kind:
		return false
	case a.Kind == ir.GlobalRef:
		return m.mod.sameGlobal(ir.Global(a.N), ir.Global(b.N))
	case a.Kind == ir.Literal || m.mod.Options.SameIDs:
		return a.N == b.N
	case a.Kind == ir.LabelRef:
		return m.sameLabel(ir.BlockID(a.N), ir.BlockID(b.N))
	}
	return m.values[Before][a.N] == ir.Value(b.N)
}

func (m *matching) sameLabel(a, b ir.BlockID) bool {
	return m.blocks[Before][a] == b || m.mod.Options.SameIDs && a == b
}

// sameSymbol compares types and decorations, and names if they count.
func (m *matching) sameSymbol(a, b ir.Symbol) bool {
	_, was := m.mod.globals.localAnnotations(Before, a)
	_, now := m.mod.globals.localAnnotations(After, b)
	return was == now && m.mod.sameGlobal(a.Type, b.Type) && (!m.mod.Options.Debug || a.Name == b.Name)
}

func (m *matching) sameResult(a, b ir.Value) bool {
	return m.sameOperand(a.Operand(), b.Operand()) &&
		m.sameSymbol(m.funcs[Before].Values[a], m.funcs[After].Values[b])
}

// sameInstr reports whether two instructions mean the same under the matching.
func (m *matching) sameInstr(a, b *ir.Instr) bool {
	if a == b && m.mod.Options.SameIDs {
		return true
	}
	if !sameOp(a, b) || !slices.EqualFunc(a.Results, b.Results, m.sameResult) {
		return false
	}
	if slices.EqualFunc(argsOf(a), argsOf(b), m.sameOperand) && slices.EqualFunc(a.Targets, b.Targets, m.sameLabel) {
		return true
	}
	return a.Kind == ir.Phi && m.sameIncoming(a, b)
}

// sameIncoming compares phis whatever the order of their predecessors.
func (m *matching) sameIncoming(a, b *ir.Instr) bool {
	if len(a.Targets) != len(b.Targets) {
		return false
	}
	from := make(map[ir.BlockID][]ir.Operand, len(b.Targets))
	for i, pred := range b.Targets {
		from[pred] = append(from[pred], b.Args[i])
	}
	for i, pred := range a.Targets {
		pred = m.blocks[Before][pred]
		if len(from[pred]) == 0 || !m.sameOperand(a.Args[i], from[pred][0]) {
			return false
		}
		from[pred] = from[pred][1:]
	}
	return true
}

// sameBlock reports whether two matched blocks hold the same code in the same order.
func (m *matching) sameBlock(a, b ir.BlockID) bool {
	return m.shares(a) || m.sameSymbol(m.funcs[Before].Labels[a], m.funcs[After].Labels[b]) &&
		slices.EqualFunc(m.shown(Before, a), m.shown(After, b), func(x, y *ir.Instr) bool {
			return m.instrs[Before][x.ID].Instr == y && m.sameInstr(x, y)
		})
}

// sameSignature compares what stands before the first block. A fragment may
// not show it.
func (m *matching) sameSignature() bool {
	a, b := m.funcs[Before], m.funcs[After]
	if a.Partial || b.Partial {
		return true
	}
	head := func(f *ir.Func) []*ir.Instr { return slices.DeleteFunc(slices.Clone(f.Head), isDebug) }
	return m.mod.sameGlobal(a.Result, b.Result) && slices.EqualFunc(a.Params, b.Params, m.sameResult) &&
		slices.EqualFunc(head(a), head(b), m.sameInstr)
}
