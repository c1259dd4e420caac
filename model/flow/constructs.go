package flow

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// ConstructKind is one of the five kinds of construct that SPIR-V defines, or the second side of a branch on AMDGPU.
type ConstructKind uint8

// The kinds of construct.
const (
	SelectionConstruct ConstructKind = iota
	SwitchConstruct
	CaseConstruct
	LoopConstruct
	ContinueConstruct
	ElseConstruct
)

func (k ConstructKind) String() string {
	return [...]string{"if", "switch", "case", "loop", "continue", "else"}[k]
}

// A Construct is a region that a merge instruction declares. A case is a child
// of its switch, and a continue construct a child of its loop.
type Construct struct {
	Kind     ConstructKind
	Head     ir.BlockID // the header, case target or continue target
	Merge    ir.BlockID // as declared, so perhaps undefined; a child has its parent's
	Continue ir.BlockID // of a loop or its continue construct; else NoBlock
	Parent   *Construct
	Children []*Construct
	Loop     *Construct // the nearest loop or continue construct, perhaps itself
	Switch   *Construct // the nearest switch with no loop in between, perhaps itself
	Depth    int        // 1 for an outermost construct
	Size     int        // its blocks, with those of the constructs inside

	first, end int // it and its descendants, as a run of Nest.All
}

// Within reports whether c is outer or lies inside it. A nil c is in nothing.
func (c *Construct) Within(outer *Construct) bool {
	return c != nil && outer.first <= c.first && c.first < outer.end
}

// A Nest is the tree of a function's declared constructs. It is a tree even if
// the declarations are wrong: a construct holds what its head structurally
// dominates, up to its merge. A structurally unreachable block is in no
// construct and heads none. Of several declarations before a switch, the last
// is the switch's.
type Nest struct {
	All []*Construct // in preorder

	innermost []*Construct
}

// Of returns the innermost construct that holds b, or nil. A header is in the
// construct that it declares.
func (n *Nest) Of(b ir.BlockID) *Construct { return n.innermost[b] }

// Around returns the innermost construct that holds b and that b does not
// declare, or nil. It is where an edge to b arrives.
func (n *Nest) Around(b ir.BlockID) *Construct {
	c := n.innermost[b]
	for c.declaredBy(b) {
		c = c.Parent
	}
	return c
}

// constructs returns the constructs of f, given its structural dominators.
func constructs(f *ir.Func, dom *DomTree) *Nest {
	n := &Nest{innermost: make([]*Construct, len(f.Labels))}
	switchOf := filled(len(f.Labels), ir.NoBlock)
	var made []*Construct
	for _, b := range dom.Preorder {
		var c *Construct
		open := func(kind ConstructKind, merge, cont ir.BlockID) {
			c = c.child(kind, b, merge, cont)
			made = append(made, c)
		}
		if h := dom.Idom(b); h != ir.NoBlock {
			c = n.innermost[h].outside(h, b)
			if l := c.loopContinuingAt(h, b); l != nil {
				c = l
				open(ContinueConstruct, l.Merge, b)
			} else if c != nil && c.Kind == SwitchConstruct && c.Head == h && switchOf[b] == h {
				open(CaseConstruct, c.Merge, ir.NoBlock)
			}
		}
		block := f.Block(b)
		for i, decl := range block.Merges() {
			switch term := block.Term(); {
			case decl.Kind == ir.LoopMerge:
				open(LoopConstruct, decl.Targets[0], decl.Targets[1])
			case term != nil && term.Kind == ir.Switch && !slices.ContainsFunc(block.Instrs[i+1:], isMerge):
				open(SwitchConstruct, decl.Targets[0], ir.NoBlock)
				for _, t := range term.Targets {
					if f.Block(t) != nil && dom.Idom(t) == b {
						switchOf[t] = b
					}
				}
			default:
				open(SelectionConstruct, decl.Targets[0], ir.NoBlock)
			}
		}
		n.innermost[b] = c
		if c != nil {
			c.Size++
		}
	}
	n.arrange(made)
	return n
}

// NestOf returns the tree of constructs that something else than merge instructions marks. Only the
// Kind, Head, Merge and Continue of each are read. Of those with one head, the outermost comes first.
func NestOf(x *Facts, marked []Construct) *Nest {
	n := &Nest{innermost: make([]*Construct, len(x.Func.Labels))}
	headed, ending := map[ir.BlockID][]Construct{}, map[ir.BlockID][]*Construct{}
	for _, c := range marked {
		headed[c.Head] = append(headed[c.Head], c)
	}
	var made []*Construct
	for _, b := range x.Dom().Preorder {
		var c *Construct
		if h := x.Dom().Idom(b); h != ir.NoBlock {
			c = n.innermost[h]
		}
		for _, k := range slices.Backward(ending[b]) {
			if x.Dom().Dominates(k.Head, b) {
				c = k.Parent
			}
		}
		for _, k := range headed[b] {
			c = c.child(k.Kind, b, k.Merge, k.Continue)
			made = append(made, c)
			ending[k.Merge] = append(ending[k.Merge], c)
		}
		n.innermost[b] = c
		if c != nil {
			c.Size++
		}
	}
	n.arrange(made)
	return n
}

func isMerge(in *ir.Instr) bool { return in.Kind.IsMerge() }

// child makes a construct inside c, which may be nil.
func (c *Construct) child(kind ConstructKind, head, merge, cont ir.BlockID) *Construct {
	k := &Construct{Kind: kind, Head: head, Merge: merge, Continue: cont, Parent: c}
	if c != nil {
		k.Loop, k.Switch = c.Loop, c.Switch
	}
	switch kind {
	case LoopConstruct, ContinueConstruct:
		k.Loop, k.Switch = k, nil
	case SwitchConstruct:
		k.Switch = k
	}
	return k
}

// declaredBy reports whether a merge instruction of h made c.
func (c *Construct) declaredBy(h ir.BlockID) bool {
	return c != nil && c.Head == h && c.Kind != CaseConstruct && c.Kind != ContinueConstruct
}

// outside returns c without the constructs of header h that end at merge.
func (c *Construct) outside(h, merge ir.BlockID) *Construct {
	for k := c; k.declaredBy(h); k = k.Parent {
		if k.Merge == merge {
			c = k.Parent
		}
	}
	return c
}

func (c *Construct) loopContinuingAt(h, target ir.BlockID) *Construct {
	for ; c.declaredBy(h); c = c.Parent {
		if c.Continue == target {
			return c
		}
	}
	return nil
}

// arrange links and numbers constructs, which are given parents first.
func (n *Nest) arrange(made []*Construct) {
	for _, c := range slices.Backward(made) {
		c.end++
		if c.Parent != nil { // end counts descendants for now
			c.Parent.end += c.end
			c.Parent.Size += c.Size
		}
	}
	n.All = make([]*Construct, len(made))
	freeAtTop := 0
	for _, c := range made {
		if p := c.Parent; p == nil {
			c.first, c.Depth = freeAtTop, 1
			freeAtTop += c.end
		} else {
			c.first, c.Depth = p.first+1, p.Depth+1
			if len(p.Children) > 0 {
				c.first = p.Children[len(p.Children)-1].end
			}
			p.Children = append(p.Children, c)
		}
		c.end += c.first
		n.All[c.first] = c
	}
}
