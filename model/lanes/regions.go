package lanes

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// A Mark is an instruction that handles a mask of lanes.
type Mark struct {
	*ir.Instr
	Op    ir.MaskOp
	Block ir.BlockID
}

// A Region is where some lanes are switched off: from a mark that ends a block to the one that takes its mask.
type Region struct {
	Mark
	// Rejoin is where the lanes that were switched off wait, and Start where the
	// others go on. Both are NoBlock if the block does not branch on the mark's flag.
	Rejoin, Start ir.BlockID
	Closers       []Mark // there should be one, in Rejoin
}

// Regions returns the regions of the reachable blocks of a function, in reverse
// post-order, and the marks that take a mask which no region gave.
func Regions(m *ir.Module, x *flow.Facts) (regions []*Region, strays []Mark) {
	language, ok := m.Dialect.(ir.Masks)
	if !ok || !hasMarks(m, x.Func, language) {
		return nil, nil
	}
	t := tracer{m: m, f: x.Func, language: language, defs: map[ir.Value]*ir.Instr{}}
	var marks []Mark
	for _, b := range x.Graph().RPO {
		for _, in := range x.Func.Block(b).Instrs {
			for _, v := range in.Results {
				t.defs[v] = in
			}
			if op, _ := language.MaskOp(m, x.Func, in); op != ir.NoMask {
				marks = append(marks, Mark{in, op, b})
			}
		}
	}
	byMask := map[*ir.Instr]*Region{}
	for _, mark := range marks {
		switch mark.Op {
		case ir.MaskIf, ir.MaskElse:
			regions = append(regions, t.open(mark))
			byMask[mark.Instr] = regions[len(regions)-1]
		case ir.MaskLoop:
			regions = append(regions, t.open(mark))
			byMask[t.maskOf(mark)] = regions[len(regions)-1]
		}
	}
	delete(byMask, nil)
	for _, mark := range marks {
		if mark.Op != ir.MaskElse && mark.Op != ir.MaskEnd {
			continue
		}
		if r := byMask[t.maskOf(mark)]; r != nil && (mark.Op == ir.MaskEnd || r.Op != ir.MaskLoop) {
			r.Closers = append(r.Closers, mark)
		} else {
			strays = append(strays, mark)
		}
	}
	return regions, strays
}

func hasMarks(m *ir.Module, f *ir.Func, language ir.Masks) bool {
	for b := range f.Blocks() {
		for _, in := range b.Instrs {
			if op, _ := language.MaskOp(m, f, in); op != ir.NoMask && op < ir.MaskFlag {
				return true
			}
		}
	}
	return false
}

// A tracer follows flags and masks back to the marks that gave them.
type tracer struct {
	m        *ir.Module
	f        *ir.Func
	language ir.Masks
	defs     map[ir.Value]*ir.Instr
}

// source returns the instruction that defines an operand, looking through phis of
// one value, which stand at the exits of loops. It is nil for a constant.
func (t tracer) source(o ir.Operand) *ir.Instr {
	for range len(t.defs) {
		v, ok := o.Value()
		in := t.defs[v]
		if !ok || in == nil {
			break
		}
		if in.Kind != ir.Phi || len(in.Args) == 0 || len(slices.Compact(slices.Clone(in.Args))) > 1 {
			return in
		}
		o = in.Args[0]
	}
	return nil
}

// origin returns the mark from which an operand comes, as a part of its pair or else whole. It may return nil.
func (t tracer) origin(o ir.Operand, part, whole ir.MaskOp) *ir.Instr {
	in := t.source(o)
	if in == nil {
		return nil
	}
	switch op, pair := t.language.MaskOp(t.m, t.f, in); op {
	case part:
		return t.source(pair)
	case whole:
		return in
	}
	return nil
}

func (t tracer) maskOf(mark Mark) *ir.Instr {
	_, mask := t.language.MaskOp(t.m, t.f, mark.Instr)
	return t.origin(mask, ir.MaskSaved, ir.MaskBreak)
}

func (t tracer) open(mark Mark) *Region {
	r := &Region{Mark: mark, Rejoin: ir.NoBlock, Start: ir.NoBlock}
	term := t.f.Block(mark.Block).Term()
	if term == nil || term.Kind != ir.Branch || t.origin(term.Args[0], ir.MaskFlag, ir.MaskLoop) != mark.Instr {
		return r
	}
	r.Start, r.Rejoin = term.Targets[0], term.Targets[1]
	if mark.Op == ir.MaskLoop {
		r.Start, r.Rejoin = r.Rejoin, r.Start
	}
	return r
}

// Constructs returns the regions of a function as constructs, or if it has none, those that it declares.
func Constructs(m *ir.Module, x *flow.Facts) *flow.Nest {
	regions, _ := Regions(m, x)
	var loops, branches []flow.Construct
	for _, r := range regions {
		c := flow.Construct{Kind: flow.SelectionConstruct, Head: r.Block, Merge: r.Rejoin, Continue: ir.NoBlock}
		switch {
		case r.Rejoin == ir.NoBlock:
		case r.Op == ir.MaskLoop:
			c.Kind, c.Head, c.Continue = flow.LoopConstruct, r.Start, r.Block
			loops = append(loops, c)
		case r.Op == ir.MaskElse:
			c.Kind = flow.ElseConstruct
			fallthrough
		default:
			branches = append(branches, c)
		}
	}
	if len(loops)+len(branches) == 0 {
		return x.Constructs()
	}
	slices.Reverse(loops) // of two with one header, the later latch has the outer
	return flow.NestOf(x, append(loops, branches...))
}
