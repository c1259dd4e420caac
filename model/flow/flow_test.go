package flow_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
)

// A node is a block to build: its successors, and its merge declarations. One
// with two targets declares a loop.
type node struct {
	succs  []ir.BlockID
	merges [][]ir.BlockID
}

// build makes a function of nodes. One more label is left undefined.
func build(nodes []node) *ir.Func {
	f := &ir.Func{}
	for i := range len(nodes) + 1 {
		f.AddLabel(ir.Symbol{Num: uint32(i)})
	}
	for i, n := range nodes {
		b := &ir.Block{ID: ir.BlockID(i)}
		for _, targets := range n.merges {
			kind := []ir.Kind{ir.SelectionMerge, ir.LoopMerge}[len(targets)-1]
			b.Instrs = append(b.Instrs, &ir.Instr{Kind: kind, Targets: targets})
		}
		kind := []ir.Kind{ir.Return, ir.Jump, ir.Branch, ir.Switch}[min(len(n.succs), 3)]
		b.Instrs = append(b.Instrs, &ir.Instr{Kind: kind, Targets: n.succs})
		f.Append(b)
	}
	return f
}

// onRandomGraphs checks functions with self loops, repeated and undefined
// targets, unreachable blocks, irreducible cycles and wild declarations.
func onRandomGraphs(t *testing.T, check func(t *testing.T, x *flow.Facts)) {
	for seed := range peertest.Scale(1500, 50_000) {
		rng := rand.New(rand.NewPCG(uint64(seed), 1))
		nodes := make([]node, 1+rng.IntN(14))
		some := func(from, count int) (blocks []ir.BlockID) {
			for range count {
				to := rng.IntN(len(nodes) + 1)
				if rng.IntN(2) == 0 {
					to = min(from+1+rng.IntN(3), len(nodes))
				}
				blocks = append(blocks, ir.BlockID(to))
			}
			return blocks
		}
		for i := range nodes {
			nodes[i].succs = some(i, []int{0, 1, 1, 1, 2, 2, 2, 4}[rng.IntN(8)])
			for rng.IntN(4) == 0 {
				nodes[i].merges = append(nodes[i].merges, some(i, 1+rng.IntN(2)))
			}
		}
		if check(t, flow.Analyze(build(nodes))); t.Failed() {
			t.Fatalf("seed %d: %v", seed, nodes)
		}
	}
}

// distances maps each block that from reaches through allowed blocks to its distance.
func distances(g *flow.Graph, from ir.BlockID, allowed func(ir.BlockID) bool) map[ir.BlockID]int {
	if !allowed(from) {
		return nil
	}
	found := map[ir.BlockID]int{from: 0}
	for queue := []ir.BlockID{from}; len(queue) > 0; queue = queue[1:] {
		for _, s := range g.Succs(queue[0]) {
			if _, seen := found[s]; !seen && allowed(s) {
				found[s], queue = found[queue[0]]+1, append(queue, s)
			}
		}
	}
	return found
}

func except(avoid ir.BlockID) func(ir.BlockID) bool {
	return func(b ir.BlockID) bool { return b != avoid }
}

func reaches(g *flow.Graph, from, to ir.BlockID, allowed func(ir.BlockID) bool) bool {
	_, ok := distances(g, from, allowed)[to]
	return ok
}

func those(blocks []ir.BlockID, keep func(ir.BlockID) bool) []ir.BlockID {
	return slices.DeleteFunc(slices.Clone(blocks), func(b ir.BlockID) bool { return !keep(b) })
}

func same(t *testing.T, what string, got, want []ir.BlockID) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func sorted(blocks []ir.BlockID) []ir.BlockID { return slices.Sorted(slices.Values(blocks)) }

// search is the recursive depth-first search.
func search(g *flow.Graph) (preorder, rpo []ir.BlockID, back map[[2]ir.BlockID]bool) {
	back = map[[2]ir.BlockID]bool{}
	var visit func(b ir.BlockID)
	visit = func(b ir.BlockID) {
		preorder = append(preorder, b)
		for _, s := range g.Succs(b) {
			if !slices.Contains(preorder, s) {
				visit(s)
			} else if !slices.Contains(rpo, s) {
				back[[2]ir.BlockID{b, s}] = true
			}
		}
		rpo = slices.Insert(rpo, 0, b)
	}
	visit(0)
	return preorder, rpo, back
}

func TestEdges(t *testing.T) {
	onRandomGraphs(t, func(t *testing.T, x *flow.Facts) {
		distinct := func(targets []ir.BlockID) (succs []ir.BlockID) {
			for _, to := range targets {
				if x.Func.Block(to) != nil && !slices.Contains(succs, to) {
					succs = append(succs, to)
				}
			}
			return succs
		}
		for b := range x.Func.Blocks() {
			var declared []ir.BlockID
			for _, decl := range b.Merges() {
				declared = append(declared, decl.Targets...)
			}
			same(t, "successors", x.Graph().Succs(b.ID), distinct(b.Targets()))
			same(t, "structured successors", x.Structural().Succs(b.ID), distinct(append(declared, b.Targets()...)))
			g := x.Graph()
			same(t, "predecessors", g.Preds(b.ID), those(g.Blocks, func(p ir.BlockID) bool { return slices.Contains(g.Succs(p), b.ID) }))
		}
	})
}

func TestSearch(t *testing.T) {
	onRandomGraphs(t, func(t *testing.T, x *flow.Facts) {
		g := x.Graph()
		_, rpo, back := search(g)
		same(t, "RPO", g.RPO, rpo)
		for _, b := range g.Blocks {
			if i := slices.Index(rpo, b); g.Index(b) != i || g.Reachable(b) != (i >= 0) {
				t.Errorf("block %d has index %d, want %d", b, g.Index(b), i)
			}
			for _, s := range g.Succs(b) {
				if g.IsBack(b, s) != back[[2]ir.BlockID{b, s}] {
					t.Errorf("IsBack(%d, %d) = %v", b, s, g.IsBack(b, s))
				}
			}
		}
	})
}

func TestPath(t *testing.T) {
	onRandomGraphs(t, func(t *testing.T, x *flow.Facts) {
		g := x.Graph()
		for _, to := range g.Blocks {
			from, avoid := to/3, to/2-1
			path := g.Path(from, to, avoid)
			length, ok := distances(g, from, except(avoid))[to]
			if ok != (path != nil) || ok && (len(path) != length+1 || path[0] != from || path[length] != to) {
				t.Errorf("Path(%d, %d, %d) = %v", from, to, avoid, path)
			}
			for i := 1; i < len(path); i++ {
				if path[i] == avoid || !slices.Contains(g.Succs(path[i-1]), path[i]) {
					t.Errorf("%v is no path round %d", path, avoid)
				}
			}
		}
	})
}

// checkTree compares every query on a tree with the relation that it stands for.
func checkTree(t *testing.T, g *flow.Graph, tree *flow.DomTree, dominates func(a, b ir.BlockID) bool) {
	for _, a := range g.Blocks {
		under := those(g.Blocks, func(b ir.BlockID) bool { return dominates(a, b) })
		same(t, fmt.Sprint("dominated by ", a), those(g.Blocks, func(b ir.BlockID) bool { return tree.Dominates(a, b) }), under)
		same(t, "subtree", sorted(tree.Subtree(a)), under)
		same(t, "children", sorted(tree.Children(a)), those(g.Blocks, func(b ir.BlockID) bool { return tree.Idom(b) == a }))
		idom := ir.NoBlock
		for _, d := range g.Blocks {
			if d != a && dominates(d, a) && (idom == ir.NoBlock || dominates(idom, d)) {
				idom = d
			}
		}
		if tree.Idom(a) != idom || tree.Size(a) != len(under) {
			t.Errorf("block %d has parent %d and size %d, want %d and %d", a, tree.Idom(a), tree.Size(a), idom, len(under))
		}
	}
}

func TestDominators(t *testing.T) {
	onRandomGraphs(t, func(t *testing.T, x *flow.Facts) {
		g := x.Graph()
		checkTree(t, g, x.Dom(), func(a, b ir.BlockID) bool { return g.Reachable(b) && !reaches(g, 0, b, except(a)) })
	})
}

func TestPostDominators(t *testing.T) {
	onRandomGraphs(t, func(t *testing.T, x *flow.Facts) {
		g := x.Structural()
		ends := func(from, avoid ir.BlockID) bool {
			for b := range distances(g, from, except(avoid)) {
				if len(g.Succs(b)) == 0 {
					return true
				}
			}
			return false
		}
		checkTree(t, g, x.StructuralPostDom(), func(a, b ir.BlockID) bool { return ends(b, ir.NoBlock) && !ends(b, a) })
	})
}

func TestFrontiers(t *testing.T) {
	onRandomGraphs(t, func(t *testing.T, x *flow.Facts) {
		g, dom := x.Graph(), x.Dom()
		frontiers := flow.Frontiers(g, dom)
		for _, a := range g.Blocks {
			same(t, fmt.Sprint("frontier of ", a), frontiers[a], those(g.RPO, func(b ir.BlockID) bool {
				return (a == b || !dom.Dominates(a, b)) && slices.ContainsFunc(g.Preds(b), func(p ir.BlockID) bool { return dom.Dominates(a, p) })
			}))
		}
	})
}

// checkLoops compares the loops inside parent with the strongly connected
// components of some blocks, given in preorder. It returns how many it met.
func checkLoops(t *testing.T, x *flow.Facts, parent *flow.Loop, blocks []ir.BlockID) (count int) {
	g, forest := x.Graph(), x.Loops()
	among := func(b ir.BlockID) bool { return slices.Contains(blocks, b) }
	for _, h := range blocks {
		members := those(blocks, func(b ir.BlockID) bool { return reaches(g, h, b, among) && reaches(g, b, h, among) })
		inside := func(b ir.BlockID) bool { return slices.Contains(members, b) }
		latches, l := those(g.Preds(h), inside), forest.Of(h)
		if len(latches) == 0 && l != parent {
			t.Errorf("block %d is in the wrong loop", h)
		}
		if len(latches) == 0 || members[0] != h {
			continue
		}
		if l == nil || l.Header != h || l.Blocks[0] != h || l.Parent != parent ||
			parent != nil && (l.Depth != parent.Depth+1 || !slices.Contains(parent.Children, l)) {
			t.Errorf("loop of %d is %+v", h, l)
			return count
		}
		same(t, "blocks", sorted(l.Blocks), sorted(members))
		same(t, "contents", those(g.Blocks, func(b ir.BlockID) bool { return forest.Contains(l, b) }), sorted(members))
		same(t, "latches", l.Latches, latches)
		same(t, "entries", l.Entries, those(l.Blocks, func(b ir.BlockID) bool {
			return b == h || slices.ContainsFunc(g.Preds(b), func(p ir.BlockID) bool { return g.Reachable(p) && !inside(p) })
		}))
		count += 1 + checkLoops(t, x, l, members[1:])
	}
	return count
}

func TestLoops(t *testing.T) {
	onRandomGraphs(t, func(t *testing.T, x *flow.Facts) {
		preorder, _, _ := search(x.Graph())
		if want := checkLoops(t, x, nil, preorder); len(x.Loops().All) != want {
			t.Errorf("%d loops, want %d", len(x.Loops().All), want)
		}
	})
}

func TestConstructs(t *testing.T) {
	onRandomGraphs(t, func(t *testing.T, x *flow.Facts) {
		nest, dom, blocks := x.Constructs(), x.StructuralDom(), x.Graph().Blocks
		for i, c := range nest.All {
			// A merge ends the constructs that its header declares later, too.
			var ends []ir.BlockID
			for k := c; k != nil && k.Head == c.Head; k = k.Parent {
				ends = append(ends, k.Merge, k.Continue)
			}
			held := those(blocks, func(b ir.BlockID) bool { return nest.Of(b).Within(c) })
			for _, b := range blocks {
				past := func(end ir.BlockID) bool {
					return x.Func.Block(end) != nil && dom.Idom(end) == c.Head && dom.Dominates(end, b)
				}
				in, below := slices.Contains(held, b), dom.Dominates(c.Head, b)
				if in && (!below || past(c.Merge) && c.Kind != flow.CaseConstruct && c.Kind != flow.ContinueConstruct) ||
					!in && below && !slices.ContainsFunc(ends, past) {
					t.Errorf("%v at %d: holds %d is %v", c.Kind, c.Head, b, in)
				}
			}
			for j, k := range nest.All {
				up := k
				for up != nil && up != c {
					up = up.Parent
				}
				if k.Within(c) != (up == c) || up == c && j < i {
					t.Errorf("constructs %d and %d are wrongly nested", i, j)
				}
			}
			if c.Size != len(held) {
				t.Errorf("%v at %d has size %d and holds %v", c.Kind, c.Head, c.Size, held)
			}
		}
	})
}

func TestKindsOfConstruct(t *testing.T) {
	type ids = []ir.BlockID
	nest := flow.Analyze(build([]node{
		0: {ids{1}, []ids{{7, 6}}},
		1: {ids{5, 2, 4}, []ids{{5}}},
		2: {ids{7, 3}, []ids{{3}}},
		3: {ids{4}, nil},
		4: {ids{5}, nil},
		5: {ids{6}, nil},
		6: {ids{0}, nil},
		7: {},
	})).Constructs()
	var got []string
	for _, c := range nest.All {
		got = append(got, fmt.Sprint(c.Depth, c.Kind, c.Head, c.Size, c.Loop.Head, c.Switch != nil))
	}
	want := []string{"1 loop 0 7 0 false", "2 switch 1 4 0 true", "3 case 2 2 0 true",
		"4 if 2 1 0 true", "3 case 4 1 0 true", "2 continue 6 1 6 false"}
	if !slices.Equal(got, want) || nest.Around(2) != nest.All[2] || nest.Around(0) != nil {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFunctionWithoutBlocks(t *testing.T) {
	x := flow.Analyze(&ir.Func{})
	if n := len(x.Dom().Preorder) + len(x.PostDom().Preorder) + len(x.Loops().All) + len(x.Constructs().All); n != 0 {
		t.Errorf("found %d things", n)
	}
}

func BenchmarkAnalyze(b *testing.B) {
	const n = 10_000
	rng := rand.New(rand.NewPCG(1, 1))
	type ids = []ir.BlockID
	for _, shape := range []struct {
		name string
		node func(i ir.BlockID) node
	}{
		{"chain", func(i ir.BlockID) node { return node{succs: ids{i + 1}} }},
		{"diamonds", func(i ir.BlockID) node {
			if i%3 == 0 {
				return node{ids{i + 1, i + 2}, []ids{{i + 3}}}
			}
			return node{succs: ids{i - i%3 + 3}}
		}},
		{"nest", func(i ir.BlockID) node {
			if i < n/2 {
				return node{ids{i + 1}, []ids{{n - i, n - 1 - i}}}
			}
			return node{succs: ids{n - 1 - i, i + 1}}
		}},
		{"random", func(i ir.BlockID) node { return node{succs: ids{i + 1, ir.BlockID(rng.IntN(n))}} }},
	} {
		nodes := make([]node, n)
		for i := range nodes {
			nodes[i] = shape.node(ir.BlockID(i))
		}
		f := build(nodes)
		b.Run(shape.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				x := flow.Analyze(f)
				x.Dom()
				x.PostDom()
				x.Loops()
				x.Constructs()
			}
		})
	}
}
