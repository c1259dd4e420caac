package structurize

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// buildStubs builds the stubs of each switch in one step. The plan lists them
// together.
func (b *builder) buildStubs() {
	stubs := slices.DeleteFunc(slices.Clone(b.synthetics), func(s *synthetic) bool { return s.kind != stub })
	for end := len(stubs); end > 0; {
		header, start := stubs[end-1].in[0].from, end
		for start > 0 && stubs[start-1].in[0].from == header {
			start--
		}
		var targets []ir.BlockID
		for _, s := range stubs[start:end] {
			targets = append(targets, b.entryOf[s.out.dest])
		}
		blocks := b.Stubs(header, targets)
		for i, block := range blocks {
			stubs[start+i].block = block
		}
		b.Step(fmt.Sprintf("A switch goes only to its own cases and its merge, so %s now reaches %s through %s.",
			b.Marked(header), b.AllMarked(targets), b.AllMarked(blocks)), append([]ir.BlockID{header}, blocks...)...)
		end = start
	}
}

// buildForwarder gives a construct a merge block of its own.
func (b *builder) buildForwarder(s *synthetic) {
	header := b.headerOf(s.ends)
	to := b.target(s.out)
	from := sources(s.in)
	s.block = b.NewBefore(b.Stem(s.ends.header)+"_merge", to)
	b.Funnel(from, s.block, to)
	b.setMerge(s.ends, s.block)
	verb := "go"
	if len(from) == 1 {
		verb = "goes"
	}
	b.Step(fmt.Sprintf("%s needs a merge block of its own, and %s belongs to a construct further out. "+
		"%s now %s there through %s.",
		b.Marked(header), b.Marked(to), b.AllMarked(from), verb, b.Marked(s.block)),
		append([]ir.BlockID{s.block, header}, from...)...)
}
