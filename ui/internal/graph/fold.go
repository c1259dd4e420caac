package graph

import (
	"maps"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
)

// FoldHead returns the head to put in Options.Folded in order to fold what
// most closely holds b: a declared construct, or else a loop. It returns
// NoBlock if b is in neither.
func FoldHead(x *flow.Facts, b ir.BlockID) ir.BlockID {
	if x.Func.Block(b) == nil {
		return ir.NoBlock
	}
	c, loop := x.Constructs().Of(b), x.Loops().Of(b)
	for c != nil && c.Size == 1 {
		c = c.Parent
	}
	switch {
	case loop != nil && !heads(x, loop.Header) && (c == nil || !x.Loops().Contains(loop, c.Head)):
		return loop.Header
	case c != nil:
		return c.Head
	}
	return ir.NoBlock
}

// Unfold returns folded without the heads whose folds hide b or show it as a fold.
func Unfold(x *flow.Facts, folded map[ir.BlockID]bool, b ir.BlockID) map[ir.BlockID]bool {
	rest := maps.Clone(folded)
	for c := x.Constructs().Of(b); c != nil; c = c.Parent {
		delete(rest, c.Head)
	}
	for loop := x.Loops().Of(b); loop != nil; loop = loop.Parent {
		if !heads(x, loop.Header) {
			delete(rest, loop.Header)
		}
	}
	return rest
}

// heads reports whether b is the head of a declared construct.
func heads(x *flow.Facts, b ir.BlockID) bool {
	c := x.Constructs().Of(b)
	return c != nil && c.Head == b
}

// OuterFolds returns the heads of the outermost constructs and loops.
func OuterFolds(x *flow.Facts) map[ir.BlockID]bool {
	folds := map[ir.BlockID]bool{}
	for _, c := range x.Constructs().All {
		if c.Depth == 1 && c.Size > 1 {
			folds[c.Head] = true
		}
	}
	for _, loop := range x.Loops().All {
		if loop.Depth == 1 && x.Constructs().Of(loop.Header) == nil {
			folds[loop.Header] = true
		}
	}
	return folds
}

// InnerFolds returns the heads of the constructs and loops one level inside the fold at head.
func InnerFolds(x *flow.Facts, head ir.BlockID) map[ir.BlockID]bool {
	folds := map[ir.BlockID]bool{}
	if !heads(x, head) {
		if loop := x.Loops().Of(head); loop != nil {
			for _, inner := range loop.Children {
				folds[inner.Header] = true
			}
		}
		return folds
	}
	for work := []*flow.Construct{x.Constructs().Of(head)}; len(work) > 0; work = work[1:] {
		for _, c := range work[0].Children {
			if c.Head == head {
				work = append(work, c)
			} else if c.Size > 1 {
				folds[c.Head] = true
			}
		}
	}
	return folds
}

// A picture is too wide to be of use beyond these.
const (
	mostCases   = 64
	deepestNest = 32
)

// WideFolds returns the heads with which to open a function folded: those of
// huge switches and of very deep constructs and loops.
func WideFolds(x *flow.Facts) map[ir.BlockID]bool {
	folds := map[ir.BlockID]bool{}
	for _, c := range x.Constructs().All {
		if c.Kind == flow.SwitchConstruct && len(c.Children) > mostCases || c.Depth%deepestNest == 0 {
			folds[c.Head] = true
		}
	}
	for _, loop := range x.Loops().All {
		if loop.Depth%deepestNest == 0 {
			folds[loop.Header] = true
		}
	}
	return folds
}

// owners is a union-find forest. The root of a block is the head of the
// outermost fold that holds it, or else the block itself.
type owners []ir.BlockID

func (o owners) of(b ir.BlockID) ir.BlockID {
	for ; o[b] != b; b = o[b] {
		o[b] = o[o[b]]
	}
	return b
}

// fold returns the owner of each block, and by head what kind each fold is.
// A head stands for the outermost construct that it heads, or else its loop.
func fold(x *flow.Facts, folded map[ir.BlockID]bool) (owners, map[ir.BlockID]string) {
	own, kinds := make(owners, len(x.Func.Labels)), map[ir.BlockID]string{}
	for b := range own {
		own[b] = ir.BlockID(b)
	}
	if len(folded) == 0 {
		return own, kinds
	}
	nest, inside := x.Constructs(), map[*flow.Construct]ir.BlockID{}
	for _, c := range nest.All {
		if head, ok := inside[c.Parent]; ok {
			inside[c] = head
		} else if folded[c.Head] {
			inside[c] = c.Head
			kinds[c.Head] = c.Kind.String()
		}
	}
	for _, b := range x.Graph().Blocks {
		if head, ok := inside[nest.Of(b)]; ok {
			own[b] = head
		}
	}
	for _, loop := range x.Loops().All {
		if h := loop.Header; folded[h] && own[h] == h && kinds[h] == "" {
			kinds[h] = "loop"
			for _, b := range loop.Blocks {
				own[own.of(b)] = h
			}
		}
	}
	return own, kinds
}
