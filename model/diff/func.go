package diff

import (
	"slices"
	"sync"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A Func is the comparison of one function's two versions.
type Func struct {
	Module *Module
	Name   string      // in After, or else in Before
	Funcs  [2]*ir.Func // nil on a side that lacks it

	matched func() *matching
	changes func() []Change
}

// A Place is an instruction in its block, or with no Instr the block's label.
type Place struct {
	Block ir.BlockID
	Instr *ir.Instr
}

var nowhere = Place{Block: ir.NoBlock}

const noValue ir.Value = -1

// A matching holds, for each side, the counterparts on the other.
type matching struct {
	mod   *Module
	funcs [2]*ir.Func // empty where a side lacks the function
	facts [2]*flow.Facts

	blocks [2][]ir.BlockID
	values [2][]ir.Value
	instrs [2][]Place // by InstrID; blocks that both sides share are left out

	// Blocks that are one block on the other side form a chain; see chains.go.
	// leaders gives each unmatched member of a chain the matched one.
	leaders [2][]ir.BlockID

	sections []Section
	states   [2][]State
}

func newFunc(d *Module, funcs [2]*ir.Func) *Func {
	f := &Func{Module: d, Funcs: funcs}
	for _, own := range funcs {
		if own != nil {
			f.Name = own.Name
		}
	}
	f.matched = sync.OnceValue(func() *matching { return match(d, funcs) })
	f.changes = sync.OnceValue(func() []Change {
		if f.State() == Same || f.State() == NotShown {
			return nil
		}
		return narrator{d, f.matched()}.changes(classify(f.matched(), f.State()))
	})
	return f
}

func match(d *Module, funcs [2]*ir.Func) *matching {
	m := &matching{mod: d, funcs: funcs}
	for s, f := range funcs {
		if f == nil {
			m.funcs[s] = &ir.Func{Partial: d.fragment[s]}
		}
		m.facts[s] = flow.Analyze(m.funcs[s])
	}
	m.reset()
	if d.Options.SameIDs {
		m.matchByID()
	} else {
		m.matchByContent()
	}
	m.arrange()
	return m
}

func (m *matching) reset() {
	for s, f := range m.funcs {
		m.blocks[s] = filled(len(f.Labels), ir.NoBlock)
		m.leaders[s] = filled(len(f.Labels), ir.NoBlock)
		m.values[s] = filled(len(f.Values), noValue)
		m.instrs[s] = make([]Place, f.Instrs)
	}
}

func filled[T ~int32 | ~int](n int, v T) []T { return slices.Repeat([]T{v}, n) }

func (m *matching) pairBlocks(a, b ir.BlockID) { m.blocks[Before][a], m.blocks[After][b] = b, a }

func (m *matching) pairValues(a, b ir.Value) { m.values[Before][a], m.values[After][b] = b, a }

func (m *matching) pairInstrs(a, b Place) {
	m.instrs[Before][a.Instr.ID], m.instrs[After][b.Instr.ID] = b, a
}

// shown returns the instructions of a block that count.
func (m *matching) shown(s Side, b ir.BlockID) []*ir.Instr {
	if block := m.funcs[s].Block(b); block != nil {
		return Shown(block, m.mod.Options.Debug)
	}
	return nil
}

// complete reports whether both sides show all their blocks, and so all their loops.
func (m *matching) complete() bool { return !m.funcs[Before].Partial && !m.funcs[After].Partial }

// shares reports whether both sides hold the very same block under this id.
func (m *matching) shares(b ir.BlockID) bool {
	return m.mod.Options.SameIDs && m.funcs[Before].Block(b) == m.funcs[After].Block(b)
}

// State returns what became of the function.
func (f *Func) State() State {
	for _, s := range sides {
		if f.Funcs[s] == nil {
			if f.Module.fragment[s] {
				return NotShown
			}
			return onlyOn[s.Other()]
		}
	}
	if f.Funcs[Before] == f.Funcs[After] {
		return Same
	}
	m := f.matched()
	if !m.sameSignature() || slices.ContainsFunc(m.sections, func(s Section) bool { return s.State.differs() }) {
		return Changed
	}
	return Same
}

func (s State) differs() bool { return s != Same && s != NotShown }

// Changed reports whether the function was changed, added or removed.
func (f *Func) Changed() bool { return f.State().differs() }

// Changes returns the changes in words, most telling first. However big the
// difference, there are a few of each kind, and then one that counts the rest.
func (f *Func) Changes() []Change { return f.changes() }

// Block returns the counterpart of a block of one side, or NoBlock.
func (f *Func) Block(from Side, b ir.BlockID) ir.BlockID {
	m := f.matched()
	if m.funcs[from].Block(b) == nil || m.funcs[from.Other()].Block(m.blocks[from][b]) == nil {
		return ir.NoBlock
	}
	return m.blocks[from][b]
}

// Nearest returns where a selection of b goes on the other side: to its
// counterpart, the block that absorbed it, its nearest dominator that has
// either, or the entry. It is NoBlock only if the other side has no block.
func (f *Func) Nearest(from Side, b ir.BlockID) ir.BlockID {
	m := f.matched()
	for ; m.funcs[from].Block(b) != nil; b = m.facts[from].Dom().Idom(b) {
		if to := f.Block(from, m.leaderOf(from, b)); to != ir.NoBlock {
			return to
		}
	}
	return m.funcs[from.Other()].Entry()
}

// BlockState returns what became of a block of one side.
func (f *Func) BlockState(s Side, b ir.BlockID) State {
	m := f.matched()
	if m.funcs[s].Block(b) == nil {
		return NotShown
	}
	return m.states[s][b]
}

// Instr returns the counterpart of an instruction in block b of one side, if
// it has one.
func (f *Func) Instr(from Side, b ir.BlockID, id ir.InstrID) (Place, bool) {
	m := f.matched()
	if m.shares(b) {
		for _, in := range m.shown(from, b) {
			if in.ID == id {
				return Place{b, in}, true
			}
		}
	} else if instrs := m.instrs[from]; 0 <= id && int(id) < len(instrs) && instrs[id].Instr != nil {
		return instrs[id], true
	}
	return nowhere, false
}

// SameOperand reports whether an operand of Before and one of After mean the same.
func (f *Func) SameOperand(before, after ir.Operand) bool {
	return f.matched().sameOperand(before, after)
}
