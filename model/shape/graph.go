package shape

import (
	"slices"
	"strings"
)

// A graph is a digraph with its subgraphs, chains and defaults spelled out.
type graph struct {
	span
	name   string
	root   attr // names the entry
	order  attr // ownAttr: lists the names of the blocks in their order
	line   int32
	strict span // of that keyword, if the graph has it

	top        *subgraph
	statements []*statement // of nodes and edges
	nodes      []*node      // in the order of first mention
	declared   []*node      // those with a statement of their own, in that order

	byID  map[string]*node
	byKey map[edgeKey]*edge // the edges that a later statement can name again
	work  int               // edges made, and members of subgraphs visited to make them
}

// A subgraph keeps its nodes and its defaults when it is opened again by name.
type subgraph struct {
	parent                     *subgraph
	named                      map[string]*subgraph
	members                    []operand // nodes and subgraphs in the order of mention, with repeats
	nodeDefaults, edgeDefaults attrs     // never changed in place, since edges share them
}

// A statement is a chain of edges such as a -> {b c} -> d, or with one link, of nodes.
type statement struct {
	span
	in    *subgraph
	line  int32
	links [][]operand
	attrs attrs
	edges []*edge // that it was the first to name
}

// An operand is one mention of a node or of a subgraph.
type operand struct {
	span     // empty for a node that is reached through a subgraph
	node     *node
	port     string
	subgraph *subgraph
}

type node struct {
	id           string
	line         int32
	firstMention int // its offset in the text
	declared     bool
	out          []*edge

	// The attributes that mean something to control flow. Their spans are
	// empty unless they were written for this node alone.
	label, own attr
	isRecord   bool
}

type edge struct {
	from, to      *operand
	own, defaults attrs
	in            *statement
	repeats       []*statement // that name it again
}

type edgeKey struct {
	from, to *node
	key      string
}

// An attr is one attribute, with the span of its key=value.
type attr struct {
	span
	key, value string
	html       bool
}

// ownAttr is the attribute in which cfgstep writes what labels cannot say of a
// node, an edge or the graph. Graphviz ignores it.
const ownAttr = "cfgstep"

// attrs have each key once.
type attrs []attr

func (list attrs) get(key string) (attr, bool) {
	i := slices.IndexFunc(list, func(a attr) bool { return a.key == key })
	if i < 0 {
		return attr{}, false
	}
	return list[i], true
}

func (list *attrs) set(a attr) {
	i := slices.IndexFunc(*list, func(old attr) bool { return old.key == a.key })
	if i < 0 {
		*list = append(*list, a)
	} else {
		(*list)[i] = a
	}
}

// with returns list with more applied, and changes neither.
func (list attrs) with(more attrs) attrs {
	if len(list) == 0 {
		return more
	}
	if len(more) > 0 {
		list = slices.Clone(list)
	}
	for _, a := range more {
		list.set(a)
	}
	return list
}

// value returns the text of an attribute of e, or the empty string.
func (e *edge) value(key string) string {
	a, ok := e.own.get(key)
	if !ok {
		a, _ = e.defaults.get(key)
	}
	return a.text()
}

// text returns the value as a plain string.
func (a attr) text() string {
	if a.html {
		return fromHTML(a.value)
	}
	return a.value
}

func (e *edge) hasStyle(style string) bool { return strings.Contains(e.value("style"), style) }

func newGraph() *graph {
	return &graph{top: &subgraph{}, byID: map[string]*node{}, byKey: map[edgeKey]*edge{}}
}

// child returns the subgraph of s with this name. One without a name is always new.
func (s *subgraph) child(name string) *subgraph {
	if s.named[name] != nil {
		return s.named[name]
	}
	child := &subgraph{parent: s}
	s.members = append(s.members, operand{subgraph: child})
	if name != "" {
		if s.named == nil {
			s.named = map[string]*subgraph{}
		}
		s.named[name] = child
	}
	return child
}

// allEdgeDefaults returns the defaults of s together with those that it inherits.
func (s *subgraph) allEdgeDefaults() attrs {
	if s == nil {
		return nil
	}
	return s.parent.allEdgeDefaults().with(s.edgeDefaults)
}

func (s *subgraph) applyNodeDefaults(n *node) {
	if s != nil {
		s.parent.applyNodeDefaults(n)
		n.apply(s.nodeDefaults, false)
	}
}

// apply sets attributes, which may have been written for n alone.
func (n *node) apply(list attrs, alone bool) {
	for _, a := range list {
		if !alone {
			a.span = span{}
		}
		switch a.key {
		case "label":
			n.label = a
		case ownAttr:
			n.own = a
		case "shape":
			n.isRecord = strings.HasSuffix(strings.ToLower(a.value), "record")
		}
	}
}

func (g *graph) setAttrs(s *subgraph, list attrs) {
	for _, a := range list {
		switch {
		case s != g.top:
		case a.key == "root":
			g.root = a
		case a.key == ownAttr:
			g.order = a
		}
	}
}

// mention returns the node with an id, which becomes a member of s.
func (g *graph) mention(s *subgraph, id string, line int32, offset int) *node {
	n := g.byID[id]
	if n == nil {
		n = &node{id: id, line: line, firstMention: offset}
		s.applyNodeDefaults(n)
		g.byID[id] = n
		g.nodes = append(g.nodes, n)
	}
	if s != g.top {
		s.members = append(s.members, operand{node: n})
	}
	return n
}

// add does what a statement says.
func (g *graph) add(stmt *statement) {
	g.statements = append(g.statements, stmt)
	if len(stmt.links) == 1 {
		g.declare(stmt.links[0], stmt.attrs)
		return
	}
	defaults := stmt.in.allEdgeDefaults()
	tails := g.nodesOf(stmt.links[0])
	for _, link := range stmt.links[1:] {
		heads := g.nodesOf(link)
		g.work += len(tails) * len(heads)
		if g.work > maxEdges {
			return
		}
		for from := range tails {
			for to := range heads {
				g.connect(&edge{from: &tails[from], to: &heads[to], own: stmt.attrs, defaults: defaults, in: stmt})
			}
		}
		tails = heads
	}
}

func (g *graph) declare(link []operand, list attrs) {
	for _, o := range link {
		if o.node == nil {
			continue
		}
		o.node.apply(list, len(link) == 1)
		if !o.node.declared {
			o.node.declared = true
			g.declared = append(g.declared, o.node)
		}
	}
}

// nodesOf returns the nodes of a list, or each node of a subgraph once.
func (g *graph) nodesOf(link []operand) []operand {
	if link[0].subgraph == nil {
		return link
	}
	var nodes []operand
	seen := map[*node]bool{}
	visited := 0
	var collect func(*subgraph)
	collect = func(s *subgraph) {
		visited += len(s.members)
		for _, member := range s.members {
			if member.subgraph != nil {
				collect(member.subgraph)
			} else if !seen[member.node] {
				seen[member.node] = true
				nodes = append(nodes, member)
			}
		}
	}
	collect(link[0].subgraph)
	const visitsPerEdge = 16 // take about as long as making one
	g.work += visited / visitsPerEdge
	return nodes
}

// connect adds an edge. In a strict graph, or if the edge has a key, it may
// instead be one that exists, which then gets its attributes.
func (g *graph) connect(e *edge) {
	key := edgeKey{from: e.from.node, to: e.to.node}
	if g.strict == (span{}) {
		given, _ := e.own.get("key")
		key.key = given.value
	}
	if old := g.byKey[key]; old != nil {
		old.own = old.own.with(e.own)
		old.repeats = append(old.repeats, e.in)
		return
	}
	if key.key != "" || g.strict != (span{}) {
		g.byKey[key] = e
	}
	e.in.edges = append(e.in.edges, e)
	e.from.node.out = append(e.from.node.out, e)
}
