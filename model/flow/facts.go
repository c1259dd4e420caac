package flow

import (
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
)

// Facts are the analyses of one function of one snapshot. Each is computed on
// its first call, and all are safe for concurrent use.
type Facts struct {
	Func *ir.Func

	Graph, Structural func() *Graph

	Dom, PostDom                     func() *DomTree
	StructuralDom, StructuralPostDom func() *DomTree

	Loops      func() *Forest
	Constructs func() *Nest
}

// Analyze returns the facts of f, which must not change afterwards.
func Analyze(f *ir.Func) *Facts {
	x := &Facts{Func: f}
	x.Graph = sync.OnceValue(func() *Graph { return New(f) })
	x.Structural = sync.OnceValue(func() *Graph { return newStructural(f) })
	x.Dom = sync.OnceValue(func() *DomTree { return Dominators(x.Graph()) })
	x.PostDom = sync.OnceValue(func() *DomTree { return postDominators(x.Graph()) })
	x.StructuralDom = sync.OnceValue(func() *DomTree { return Dominators(x.Structural()) })
	x.StructuralPostDom = sync.OnceValue(func() *DomTree { return postDominators(x.Structural()) })
	x.Loops = sync.OnceValue(func() *Forest { return Loops(x.Graph()) })
	x.Constructs = sync.OnceValue(func() *Nest { return constructs(f, x.StructuralDom()) })
	return x
}
