package interp

import (
	"context"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// maxRecords is how many visits of single lanes a trace holds.
const maxRecords = 200_000

// A Trace is a run with the blocks that it visited.
type Trace struct {
	*Run
	Visits []Visit
	Cut    bool // the run went on after the last visit
}

// A Visit is some lanes running a block together. A call ends a visit, and the
// rest of the block is another.
type Visit struct {
	Func    *ir.Func
	Block   ir.BlockID
	Depth   int  // of calls; 0 in the entry
	Resumed bool // after a call
	Lanes   []int

	records []*record // for each of Lanes
}

// A record is one lane's part in a visit.
type record struct {
	program *Program
	fn      *sem.Func
	block   ir.BlockID
	instrs  []*ir.Instr
	depth   int
	resumed bool
	key     []int32
	cells   []sem.Cell
}

// A Datum is the result of an instruction, or what it stored or returned.
type Datum struct {
	Instr *ir.Instr

	program *Program
	t       sem.Type
	cells   []sem.Cell
}

// String returns the value as text.
func (d Datum) String() string { return d.program.ValueText(d.t, d.cells) }

// RefinedBy reports whether a later program may have e in place of d. The
// addresses of locals cannot be compared, and so always may.
func (d Datum) RefinedBy(e Datum) bool {
	return len(d.cells) != len(e.cells) || slices.EqualFunc(d.cells, e.cells, func(x, y sem.Cell) bool {
		return x.RefinedBy(y) || x.Approx == sem.AddressApprox || y.Approx == sem.AddressApprox
	})
}

// Data returns the values of the visit for its lane Lanes[i].
func (v *Visit) Data(i int) (data []Datum) {
	r := v.records[i]
	cells := r.cells
	for _, in := range r.instrs {
		if value := shown(r.fn, in); len(value) > 0 {
			n := len(r.fn.Cells(value))
			data, cells = append(data, Datum{in, r.program, r.fn.TypeOf(value), cells[:n]}), cells[n:]
		}
	}
	return data
}

// shown returns the registers that a trace shows for an instruction.
func shown(fn *sem.Func, in *ir.Instr) (v sem.Value) {
	const most = 64
	var operands []ir.Operand
	switch {
	case in.Kind == ir.Return:
		operands = in.Args
	case in.Kind == ir.Branch || in.Kind == ir.Switch:
		operands = in.Args[:1]
	case in.Kind == ir.Plain && in.Effect == ir.Store:
		operands = in.Args[1:2]
	case in.Effect != ir.Variable:
		for _, result := range in.Results {
			v = append(v, fn.Values[result]...)
		}
	}
	for _, o := range operands {
		if local, ok := o.Value(); ok {
			v = append(v, fn.Values[local]...)
		} else if g, ok := o.Global(); ok {
			v = append(v, fn.Constants[g]...)
		}
	}
	return v[:min(len(v), most)]
}

// traceOpenBlock records what the lane has run of its block since it entered
// it or came back from a call.
func (l *lane) traceOpenBlock() {
	if !l.tracing || len(l.frames) == 0 || !l.top().fn.HasBlocks() {
		return
	}
	if l.recorded++; l.recorded > maxRecords {
		return
	}
	f := l.top()
	fn, at := f.fn, f.fn.PositionAt(max(f.pc-1, 0))
	instrs, start := fn.Source.Block(at.Block).Instrs, fn.Starts[at.Block]
	if int(at.Index) < len(instrs) && (!instrs[at.Index].Kind.IsTerminator() ||
		fn.Code[max(f.pc-1, 0)].Op == sem.OpCall) {
		instrs = instrs[:at.Index]
	}
	if f.resumed > 0 {
		instrs, start = instrs[min(int(fn.PositionAt(f.resumed-1).Index), len(instrs)):], f.resumed
	}
	r := record{
		program: l.Program, fn: fn, block: at.Block, instrs: instrs, depth: len(l.frames) - 2, resumed: f.resumed > 0,
	}
	for _, in := range instrs {
		r.cells = append(r.cells, gather(f.regs, fn.Cells(shown(fn, in)))...)
	}
	if l.ordered {
		r.key = l.position(start, false)
	}
	l.recorded += (len(r.cells) + len(r.key)) / 32
	l.log = append(l.log, r)
}

// Trace is Run, and records each block that is visited.
func (r *Routine) Trace(ctx context.Context, in *Input, fuel int) (*Trace, error) {
	r = r.For(in)
	run := r.Execute(ctx, in, Options{Fuel: fuel, Audit: shownAudit, tracing: true})
	t := &Trace{Run: run, Cut: run.recorded > maxRecords}
	for lanes := range slices.Chunk(r.lanes[:len(run.Lanes)], sem.SubgroupSize) {
		for v := nextVisit(lanes); v.Lanes != nil; v = nextVisit(lanes) {
			t.Visits = append(t.Visits, v)
		}
	}
	return t, ctx.Err()
}

// nextVisit takes the hindmost records from the logs of a subgroup.
func nextVisit(lanes []*lane) (v Visit) {
	var first *record
	for _, l := range lanes {
		if len(l.log) > 0 && (first == nil || slices.Compare(l.log[0].key, first.key) < 0) {
			first = &l.log[0]
		}
	}
	if first == nil {
		return v
	}
	v = Visit{Func: first.fn.Source, Block: first.block, Depth: first.depth, Resumed: first.resumed}
	for _, l := range lanes {
		if len(l.log) > 0 && l.log[0].fn == first.fn && slices.Equal(l.log[0].key, first.key) {
			v.Lanes, v.records, l.log = append(v.Lanes, l.index), append(v.records, &l.log[0]), l.log[1:]
		}
	}
	return v
}
