package proof

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A body is a function in blocks, whose locals that do not escape have become registers.
type body struct {
	*sem.Func
	program *sem.Program
	blocks  []block
	blockAt map[int32]int32     // by pc
	cells   []sem.Cell          // by register, what it holds at the start
	scalars []sem.Scalar        // by register
	written []bool              // by register: it is no constant
	locals  map[sem.Reg]sem.Reg // the address of the local that a register stands for a part of
	finite  map[ir.BlockID]bool // see finiteBlocks
}

type block struct {
	id       ir.BlockID
	code     []operation // without a last transfer or end, it runs into the next block
	preds    []int32
	isHeader bool      // an edge from itself or a later block leads to it, so each cycle has one
	live     []sem.Reg // at its start, after its phis are set
}

func (b *block) isJoin() bool { return len(b.preds) > 1 || b.isHeader }

// newBody prepares a function. If ordered is set, each of its accesses to memory is an event.
func newBody(p *sem.Program, fn *sem.Func, ordered bool) *body {
	b := &body{Func: fn, program: p, cells: slices.Clip(fn.Template), scalars: slices.Clip(fn.Scalars)}
	b.split()
	b.markWritten()
	b.promote()
	b.markWritten()
	for o := range b.operations {
		if ordered && o.role == access {
			o.role = event
		}
		if _, fixed := b.number(o.A); o.Op == sem.OpAlloca && fixed {
			o.role = pure
		}
	}
	b.connect()
	return b
}

func (b *body) operations(yield func(*operation) bool) {
	for i := range b.blocks {
		for j := range b.blocks[i].code {
			if !yield(&b.blocks[i].code[j]) {
				return
			}
		}
	}
}

func (b *body) split() {
	starts := []int32{0}
	for i := range b.Edges {
		starts = append(starts, b.Edges[i].PC)
	}
	slices.Sort(starts)
	starts = append(slices.Compact(starts), int32(len(b.Code)))
	begins := make([]bool, len(b.Code)+1)
	for _, position := range b.Positions {
		begins[position.PC] = true
	}
	marks, replaced := b.remarks()
	b.blocks = make([]block, len(starts)-1)
	b.blockAt = make(map[int32]int32, len(b.blocks))
	for i := range b.blocks {
		next := block{id: b.blockOf(starts[i]), code: make([]operation, 0, starts[i+1]-starts[i])}
		for pc := starts[i]; pc < starts[i+1] && b.runsOn(&next); pc++ {
			o := operationAt(b.program, b.Func, pc)
			o.continues = !begins[pc]
			next.code = append(next.code, marks[pc]...)
			if !replaced[pc] {
				next.code = append(next.code, o)
			}
		}
		b.noteInputs(next.code)
		b.blocks[i] = next
		b.blockAt[starts[i]] = int32(i)
	}
}

// blockOf returns the block of the program's text that an operation came from.
func (b *body) blockOf(pc int32) ir.BlockID {
	if !b.HasBlocks() {
		return ir.NoBlock
	}
	return b.PositionAt(pc).Block
}

// runsOn reports whether control can go past the last operation of a block.
func (b *body) runsOn(block *block) bool {
	if len(block.code) == 0 {
		return true
	}
	o := &block.code[len(block.code)-1]
	return o.remark != "" || !o.ends() && !isEnd(b.Func, &b.Code[o.pc])
}

func (b *body) markWritten() {
	b.written = make([]bool, len(b.cells))
	mark := func(regs []sem.Reg) {
		for _, r := range regs {
			b.written[r] = true
		}
	}
	mark(b.Params)
	for i := range b.Edges {
		mark(b.Edges[i].Dst)
	}
	for o := range b.operations {
		mark(o.writes)
	}
}

// number returns what a register holds, if that is a defined constant.
func (b *body) number(r sem.Reg) (bits uint64, ok bool) {
	return b.cells[r].Bits, !b.written[r] && b.Settable[r] == "" && b.cells[r] == sem.Cell{Bits: b.cells[r].Bits}
}

// edgesOf returns the indices in Func.Edges of those that an operation may take.
func (b *body) edgesOf(o *operation) (edges []int32) {
	switch o.Op {
	case sem.OpJump:
		return []int32{o.Aux}
	case sem.OpBranch:
		return []int32{int32(o.B), int32(o.C)}
	case sem.OpSwitch:
		table := &b.Switches[o.Aux]
		for _, value := range table.Values {
			edges = append(edges, table.Edges[value])
		}
		return append(edges, table.Fallback)
	}
	if !o.mayThrow() {
		return nil
	}
	if h := b.HandlerAt(o.pc); h != nil && h.Edge != sem.NoEdge {
		return []int32{h.Edge}
	}
	return nil
}

func (b *body) connect() {
	link := func(from, to int32) {
		target := &b.blocks[to]
		if len(target.preds) == 0 || target.preds[len(target.preds)-1] != from {
			target.preds = append(target.preds, from)
		}
		target.isHeader = target.isHeader || to <= from
	}
	for i := range int32(len(b.blocks)) {
		for j := range b.blocks[i].code {
			for _, e := range b.edgesOf(&b.blocks[i].code[j]) {
				link(i, b.blockAt[b.Edges[e].PC])
			}
		}
		if b.runsOn(&b.blocks[i]) && int(i+1) < len(b.blocks) {
			link(i, i+1)
		}
	}
}

// findLive walks back from the uses of each register to where it is set. It gives
// up, and reports false, once more than limit registers are live in all blocks together.
func (b *body) findLive(limit int) bool {
	uses, sets := b.usesAndSets()
	phiAt := slices.Repeat([]int32{-1}, len(b.cells))
	for i := range b.Edges {
		for _, r := range b.Edges[i].Dst {
			phiAt[r] = b.blockAt[b.Edges[i].PC]
		}
	}
	seen := slices.Repeat([]sem.Reg{-1}, len(b.blocks))
	setIn := slices.Clone(seen)
	for r := range sem.Reg(len(b.cells)) {
		for _, i := range sets[r] {
			setIn[i] = r
		}
		for work := uses[r]; len(work) > 0; {
			i := work[len(work)-1]
			work = work[:len(work)-1]
			if seen[i] == r {
				continue
			}
			seen[i] = r
			b.blocks[i].live = append(b.blocks[i].live, r)
			limit--
			for _, pred := range b.blocks[i].preds {
				if phiAt[r] != i && setIn[pred] != r {
					work = append(work, pred)
				}
			}
		}
		if limit < 0 {
			return false
		}
	}
	return true
}

// usesAndSets returns, by register, the blocks that read it before they set it, and those that set it.
func (b *body) usesAndSets() (uses, sets [][]int32) {
	uses, sets = make([][]int32, len(b.cells)), make([][]int32, len(b.cells))
	for i := range int32(len(b.blocks)) {
		isSet := func(r sem.Reg) bool { return len(sets[r]) > 0 && sets[r][len(sets[r])-1] == i }
		use := func(regs []sem.Reg) {
			for _, r := range regs {
				if b.written[r] && !isSet(r) {
					uses[r] = append(uses[r], i)
				}
			}
		}
		for j := range b.blocks[i].code {
			o := &b.blocks[i].code[j]
			use(o.reads)
			for _, e := range b.edgesOf(o) {
				use(b.Edges[e].Src)
			}
			for _, r := range o.writes {
				if !isSet(r) {
					sets[r] = append(sets[r], i)
				}
			}
		}
	}
	return uses, sets
}

// nameOf returns what the program's text calls the value in a register, or nothing.
func (b *body) nameOf(r sem.Reg) string {
	if address, ok := b.locals[r]; ok {
		r = address
	}
	for v, regs := range b.Values {
		if slices.Contains(b.Cells(regs), r) {
			return b.Source.Values[v].String()
		}
	}
	return ""
}
