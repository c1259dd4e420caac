package proof

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds the little for which a proof looks at the instructions that operations came from.

// instructionAt returns the instruction at a position, if it is a plain one.
func instructionAt(fn *sem.Func, at sem.Position) *ir.Instr {
	if !fn.HasBlocks() {
		return nil
	}
	instrs := fn.Source.Block(at.Block).Instrs
	if int(at.Index) >= len(instrs) || instrs[at.Index].Kind != ir.Plain {
		return nil
	}
	return instrs[at.Index]
}

// textAt returns the start of the instruction that an operation came from, or nothing.
func textAt(p *sem.Program, fn *sem.Func, pc int32) string {
	if !fn.HasBlocks() {
		return ""
	}
	in := instructionAt(fn, fn.PositionAt(pc))
	if in == nil {
		return ""
	}
	return fmt.Sprintf("%.80s", strings.TrimSpace(p.Module.Dialect.Text(p.Module, fn.Source, in)))
}

// operandsOf returns the cells of each operand of an instruction, which may be nil.
func operandsOf(fn *sem.Func, in *ir.Instr) (cells []sem.Reg) {
	if in == nil {
		return nil
	}
	for _, o := range in.Args {
		if v, ok := o.Value(); ok {
			cells = append(cells, fn.Cells(fn.Values[v])...)
		} else if g, ok := o.Global(); ok && fn.Unfolded[g] != nil {
			cells = append(cells, fn.Cells(fn.Unfolded[g])...)
		} else if ok {
			cells = append(cells, fn.Cells(fn.Constants[g])...)
		}
	}
	return cells
}

// markAt returns the event that stands for the remark on the nth position, which has no text if there is none.
// For an instruction whose meaning is made up, that takes its operands and gives its results.
func markAt(p *sem.Program, fn *sem.Func, n int) (mark operation, kind sem.RemarkKind) {
	in := instructionAt(fn, fn.Positions[n])
	isPrologue := n == 0 // which has the position of the first instruction
	if in == nil || isPrologue {
		return mark, kind
	}
	remark := p.Remark(fn.Source, in)
	mark = operation{role: event, pc: fn.Positions[n].PC, remark: remark.Text, converges: in.Effect == ir.Convergent}
	if remark.Text == "" || remark.Kind == sem.Ordered {
		return mark, remark.Kind
	}
	for _, v := range in.Results {
		mark.writes = append(mark.writes, fn.Cells(fn.Values[v])...)
	}
	if remark.Kind == sem.Variant {
		return mark, remark.Kind
	}
	mark.reads = operandsOf(fn, in)
	for _, o := range in.Args {
		if g, ok := o.Global(); ok && fn.Constants[g] == nil {
			mark.remark += " " + p.Module.Dialect.GlobalText(p.Module, g)
		}
	}
	return mark, remark.Kind
}

// remarks returns what goes before the operation at each pc, and the operations that are replaced:
//
//	made up     one event stands for all its operations
//	variant     each result then goes through an unknown function
//	ordered     it stands between two events, so that no access can move past it
//
// One that cannot be treated as it asks is taken to be ordered.
func (b *body) remarks() (marks map[int32][]operation, replaced []bool) {
	marks, replaced = map[int32][]operation{}, make([]bool, len(b.Code))
	for n := range len(b.Positions) - 1 {
		mark, kind := markAt(b.program, b.Func, n)
		if mark.remark == "" {
			continue
		}
		end := b.Positions[n+1].PC
		isRefusal := func(in sem.Instr) bool { return in.Op == sem.OpUnsupported }
		switch {
		case kind == sem.MadeUp && !slices.ContainsFunc(b.Code[mark.pc:end], isRefusal):
			marks[mark.pc] = append(marks[mark.pc], mark)
			for pc := mark.pc; pc < end; pc++ {
				replaced[pc] = true
			}
		case kind == sem.Variant && b.setsAll(mark.pc, end, mark.writes):
			for _, r := range mark.writes {
				marks[end] = append(marks[end], b.varied(r, &mark))
			}
		default:
			mark.writes = nil
			marks[mark.pc] = append(marks[mark.pc], mark)
			marks[end] = append(marks[end], mark)
		}
	}
	return marks, replaced
}

// setsAll reports whether the operations from one pc up to another set each of some registers.
func (b *body) setsAll(from, to int32, regs []sem.Reg) bool {
	set := map[sem.Reg]bool{}
	for pc := from; pc < to; pc++ {
		for _, r := range operationAt(b.program, b.Func, pc).writes {
			set[r] = true
		}
	}
	return !slices.ContainsFunc(regs, func(r sem.Reg) bool { return !set[r] })
}

// varied returns an operation that puts a register through the function that a remark names.
func (b *body) varied(r sem.Reg, mark *operation) operation {
	o := operation{role: pure, pc: mark.pc, reads: []sem.Reg{r}, writes: []sem.Reg{r}}
	o.Instr = sem.Instr{Op: sem.OpApproximate, Width: uint16(min(b.scalars[r].Bits, 64)), Dst: r, A: r}
	o.approximation = sem.Approximation{Kind: sem.Unmodelled, Subject: mark.remark}
	return o
}

// noteInputs finds the instructions that take several operations, and only compute from their operands.
func (b *body) noteInputs(code []operation) {
	const most = 16
	for len(code) > 0 && b.HasBlocks() {
		n := 1
		for n < len(code) && code[n].continues {
			n++
		}
		group := code[:n]
		code = code[n:]
		doesMore := func(o operation) bool { return o.role != pure || o.Op == sem.OpUndefIf }
		if n == 1 || slices.ContainsFunc(group, doesMore) {
			continue
		}
		inputs := operandsOf(b.Func, instructionAt(b.Func, b.PositionAt(group[0].pc)))
		known := slices.Clone(inputs)
		isKnown := func(r sem.Reg) bool { return b.cells[r].Undef == 0 || slices.Contains(known, r) }
		closed := len(inputs) <= most
		for i := 0; closed && i < n; i++ {
			closed = !slices.ContainsFunc(group[i].reads, func(r sem.Reg) bool { return !isKnown(r) })
			known = append(known, group[i].writes...)
		}
		for i := 0; closed && i < n; i++ {
			group[i].inputs = inputs
		}
	}
}
