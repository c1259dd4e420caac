package reduce

// The cuts that put something simpler in place of a value.

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// indexOf returns the index in b of an instruction, or -1 if a cut has removed it.
func indexOf(b *ir.Block, id ir.InstrID) int {
	return slices.IndexFunc(b.Instrs, func(in *ir.Instr) bool { return in.ID == id })
}

// valueAt returns the index in b of an instruction, if it is there and has one result.
func valueAt(b *ir.Block, id ir.InstrID) (int, bool) {
	i := indexOf(b, id)
	return i, i >= 0 && len(b.Instrs[i].Results) == 1
}

// replace deletes the instruction at i, and has an operand stand for its result.
func (c *cutter) replace(b *ir.Block, i int, with ir.Operand) {
	c.same[b.Instrs[i].Results[0]] = with
	c.Remove(b.ID, i)
}

// forward returns the cut that puts the nth source of a value in its place.
func forward(n int) cut {
	return cut{perInstr: true, apply: func(c *cutter, b *ir.Block, id ir.InstrID) {
		i, ok := valueAt(b, id)
		if !ok {
			return
		}
		if sources := c.sources(b, i); n < len(sources) {
			c.replace(b, i, sources[n])
		}
	}}
}

// sources returns the operands of its own type from which a block computes the
// value at i, the nearest first. It looks a little way back, so that a chain of casts can go.
func (c *cutter) sources(b *ir.Block, i int) (sources []ir.Operand) {
	const reach = 4 // instructions
	result := b.Instrs[i].Results[0].Operand()
	operands := slices.Clone(b.Instrs[i].Args)
	for _, earlier := range slices.Backward(b.Instrs[max(i-reach, 0):i]) {
		isUsed := len(earlier.Results) == 1 && slices.Contains(operands, earlier.Results[0].Operand())
		if earlier.Kind == ir.Plain && isUsed {
			operands = append(operands, earlier.Args...)
		}
	}
	m, f := c.Module(), c.Func()
	for _, o := range operands {
		if o != result && m.TypeOf(f, o) == m.TypeOf(f, result) && !slices.Contains(sources, o) {
			sources = append(sources, o)
		}
	}
	return sources
}

// returnLast makes a block return the last value of the right type that it
// computes. A wrong value then stays in sight without the code that carried it to the end.
func (c *cutter) returnLast(b *ir.Block) {
	f := c.Func()
	if len(b.Targets()) == 0 || c.returnsNothing() {
		return
	}
	for _, in := range slices.Backward(b.Instrs[:b.BodyEnd()]) {
		if len(in.Results) == 1 && f.Values[in.Results[0]].Type == f.Result {
			c.end(b, ir.Instr{Kind: ir.Return, Args: []ir.Operand{in.Results[0].Operand()}})
			return
		}
	}
}

// makeOne puts one or true in place of a value. Deleting it would give zero or false.
func (c *cutter) makeOne(b *ir.Block, id ir.InstrID) {
	i, ok := valueAt(b, id)
	if !ok {
		return
	}
	t := c.Func().Values[b.Instrs[i].Results[0]].Type
	if hasZero(c.Module().Dialect.Type(c.Module(), t)) {
		c.replace(b, i, c.Build().Const(t, 1))
	}
}

// dropParameterUses gives an instruction zero in place of the parameters that are integers, so that they can go.
func (c *cutter) dropParameterUses(b *ir.Block, id ir.InstrID) {
	i := indexOf(b, id)
	if i < 0 {
		return
	}
	changed := b.Instrs[i].Copy()
	for j, arg := range changed.Args {
		v, ok := arg.Value()
		if !ok || !slices.Contains(c.Func().Params, v) {
			continue
		}
		if t := c.Func().Values[v].Type; hasZero(c.Module().Dialect.Type(c.Module(), t)) {
			changed.Args[j] = c.Build().Const(t, 0)
		}
	}
	if !slices.Equal(changed.Args, b.Instrs[i].Args) {
		c.Replace(b.ID, i, changed)
	}
}
