package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A node is a global, a block or an instruction, numbered in file order.
type node = int32

const noNode node = -1

// A graph is things of one sort on one side, and how they refer to each other.
type graph struct {
	labels  []hash // what each node says on its own
	symbols []ir.Symbol
	refs    []ref

	start []int32 // where the links of each node begin
	links []link
	views [3][]hash // labels with their surroundings, the widest first
}

// A ref says that one node refers to another in some role: as its second
// operand, as its true target, as the target of case 7.
type ref struct {
	from, to node
	role     uint16
}

// A link is a ref as one of its ends sees it.
type link struct {
	peer     node
	role     uint16
	incoming bool
}

func (g *graph) add(label hash, s ir.Symbol) node {
	g.labels = append(g.labels, label)
	g.symbols = append(g.symbols, s)
	return node(len(g.labels) - 1)
}

func (g *graph) refer(from, to node, role uint16) {
	if to != noNode {
		g.refs = append(g.refs, ref{from, to, role})
	}
}

func (g *graph) len() node { return node(len(g.labels)) }

// linksOf returns the links of n, sorted by peer.
func (g *graph) linksOf(n node) []link { return g.links[g.start[n]:g.start[n+1]] }

// finish makes the links and the views, once all nodes and refs are there.
func (g *graph) finish() {
	g.start = make([]int32, g.len()+2)
	for _, r := range g.refs {
		g.start[r.from+2]++
		g.start[r.to+2]++
	}
	for i := 2; i < len(g.start); i++ {
		g.start[i] += g.start[i-1]
	}
	g.links = make([]link, 2*len(g.refs))
	put := func(n node, l link) {
		g.links[g.start[n+1]] = l
		g.start[n+1]++
	}
	for _, r := range g.refs {
		put(r.from, link{r.to, r.role, false})
		put(r.to, link{r.from, r.role, true})
	}
	for n := range g.len() {
		slices.SortStableFunc(g.linksOf(n), func(a, b link) int { return cmp.Compare(a.peer, b.peer) })
	}
	near := g.widen(g.labels)
	g.views = [3][]hash{g.widen(near), near, g.sources()}
}

func (l link) tag() hash {
	if l.incoming {
		return ^hash(l.role)
	}
	return hash(l.role)
}

// widen is one round of Weisfeiler and Leman's refinement.
func (g *graph) widen(inner []hash) []hash {
	outer := make([]hash, len(inner))
	for n := range g.len() {
		var around hash
		for _, l := range g.linksOf(n) {
			around += l.tag().mix(inner[l.peer])
		}
		outer[n] = inner[n].mix(around)
	}
	return outer
}

// sources hashes each node with all that it refers to, however indirectly. Of
// a node later in the file, only the label counts.
func (g *graph) sources() []hash {
	deep := slices.Clone(g.labels)
	for n := range g.len() {
		var below hash
		for _, l := range g.linksOf(n) {
			if !l.incoming {
				below += l.tag().mix(deep[l.peer])
			}
		}
		deep[n] = deep[n].mix(below)
	}
	return deep
}

// stem returns a name without a suffix such as _0. Disassemblers add one to
// repeated names in order of appearance, so it shifts when a namesake goes.
func stem(name string) string {
	cut, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "_")
	if ok && cut != "" && len(cut)+1 < len(name) {
		return cut
	}
	return name
}
