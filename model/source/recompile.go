package source

// Source code that cfgstep compiles is read without debug information, so that
// its ids and what is written of it are those of a plain build. For lines it is
// compiled once more, and a block takes them from its counterpart there, provided
// that the two have the same opcodes.

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/timeline"
)

func recompiled(plain *ir.Module, c *timeline.Compilation) func(name string) []ir.Position {
	debug, err := c.WithLines()
	if err != nil {
		return locatorOf(nil)
	}
	locate := locatorOf(debug)
	plainFuncs, debugFuncs := funcsByName(plain), funcsByName(debug)
	return func(name string) []ir.Position {
		f, known := plainFuncs[name], locate(name)
		if f == nil || known == nil {
			return nil
		}
		positions := make([]ir.Position, f.Instrs)
		for b, other := range counterparts(f, debugFuncs[name]) {
			ours, theirs := code(b), code(other)
			if !slices.EqualFunc(ours, theirs, sameOpcode) {
				continue
			}
			for i, in := range ours {
				at := known[theirs[i].ID]
				if at.File != nil && (at.File.Name == "stdin" || at.File.Name == "<stdin>") {
					at.File = &c.Code
				}
				positions[in.ID] = at
			}
		}
		return positions
	}
}

// counterparts pairs blocks by their order if there are equally many, and else by name.
func counterparts(f, other *ir.Func) map[*ir.Block]*ir.Block {
	ours, theirs := slices.Collect(f.Blocks()), slices.Collect(other.Blocks())
	named := map[string]*ir.Block{}
	for _, b := range theirs {
		named[other.Labels[b.ID].Name] = b
	}
	pairs := map[*ir.Block]*ir.Block{}
	for i, b := range ours {
		if name := f.Labels[b.ID].Name; len(ours) == len(theirs) {
			pairs[b] = theirs[i]
		} else if name != "" && named[name] != nil {
			pairs[b] = named[name]
		}
	}
	return pairs
}

func code(b *ir.Block) []*ir.Instr {
	return slices.DeleteFunc(slices.Clone(b.Instrs), func(in *ir.Instr) bool { return in.Effect == ir.Debug })
}

func sameOpcode(a, b *ir.Instr) bool {
	return a.Kind == b.Kind && (a.Kind != ir.Plain || a.Op.String() == b.Op.String())
}
