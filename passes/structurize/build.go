package structurize

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/passes/internal/rewire"
)

// A builder carries out a plan, in steps that each keep behaviour. It first
// declares every construct on the blocks that exist, which shows what is
// illegal, and then adds the blocks that repair it.
type builder struct {
	*rewire.Rewirer
	*plan
	entryOf []ir.BlockID // where edges to a block arrive: itself, or the loop header put before it
}

func (b *builder) build() error {
	b.entryOf = make([]ir.BlockID, len(b.nodes))
	for i := range b.entryOf {
		b.entryOf[i] = ir.BlockID(i)
	}
	b.each("old merges", b.dropStale)
	b.each("split headers", b.splitHeader)
	b.each("loop merges", b.declareLoop)
	b.each("selection merges", b.declareSelection)
	b.Phase("separate cases")
	b.buildStubs()
	if err := b.buildGuards(); err != nil {
		return err
	}
	b.Phase("merge blocks")
	for _, s := range b.synthetics {
		if s.kind == forwarder {
			b.buildForwarder(s)
		}
	}
	b.each("order", func(s ir.BlockID) {
		if b.isSwitch(s) {
			b.orderCases(s)
		}
	})
	return nil
}

func (b *builder) each(phase string, do func(ir.BlockID)) {
	b.Phase(phase)
	for _, block := range b.order {
		do(block)
	}
}

// source returns the block that an exit starts from, which must be built.
func source(e *exit) ir.BlockID {
	if e.source != nil {
		return e.source.block
	}
	return e.from
}

func sources(exits []*exit) []ir.BlockID {
	blocks := make([]ir.BlockID, len(exits))
	for i, e := range exits {
		blocks[i] = source(e)
	}
	slices.Sort(blocks)
	return slices.Compact(blocks)
}

// target returns where an exit goes once the guards are built, but not yet
// the forwarders.
func (b *builder) target(e *exit) ir.BlockID {
	last := e
	for last.via != nil && last.via.kind == forwarder {
		last = last.via.out
	}
	if last.via != nil {
		return last.via.block
	}
	return b.entryOf[last.dest]
}
