package shape

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A graph is a digraph with its subgraphs, chains and defaults spelled out.
type graph struct {
	name, root string
	nodes      []*node // in the order of first mention
	declared   []*node // those with a statement of their own, in that order

	byID   map[string]*node
	strict map[[2]*node]bool // the edges so far; nil unless repeats are dropped
	edges  int
	at     *cursor
}

type node struct {
	id string
	attrs
	line     int32
	declared bool
	out      []edge
}

type edge struct {
	to   *node
	port string // by which it leaves
	attrs
	line int32
}

// attrs are the attributes that mean something to control flow.
type attrs struct{ label, shape, style string }

// defaults are what the statements node [...] and edge [...] have set.
type defaults struct{ node, edge attrs }

// An end is one end of an edge.
type end struct {
	*node
	port string
}

func newGraph(g *ast.Graph, at *cursor) (*graph, error) {
	if !g.Directed {
		return nil, &ir.ReadError{Line: int(at.pass("{")), Msg: "control flow needs directions: write digraph for graph, and -> for --"}
	}
	out := &graph{name: unquote(g.ID), byID: map[string]*node{}, at: at}
	if g.Strict {
		out.strict = map[[2]*node]bool{}
	}
	line := at.pass("{")
	out.walk(g.Stmts, defaults{})
	switch {
	case out.edges > maxEdges:
		return nil, &ir.ReadError{Line: int(at.line), Msg: fmt.Sprintf("a graph may have at most %d edges", maxEdges)}
	case len(out.nodes) == 0:
		return nil, &ir.ReadError{Line: int(line), Msg: "the graph has no nodes"}
	}
	return out, nil
}

// walk adds what some statements say, and returns the nodes that they mention.
func (g *graph) walk(stmts []ast.Stmt, d defaults) (mentioned []end) {
	for _, stmt := range stmts {
		switch s := stmt.(type) {
		case *ast.NodeStmt:
			n := g.vertex(s.Node, d)[0]
			if n.attrs = g.with(n.attrs, s.Attrs); !n.declared {
				n.declared, g.declared = true, append(g.declared, n.node)
			}
			mentioned = append(mentioned, n)
		case *ast.EdgeStmt:
			mentioned = append(mentioned, g.chain(s, d)...)
		case *ast.Subgraph:
			mentioned = append(mentioned, g.walk(s.Stmts, d)...)
		case *ast.Attr:
			g.graphAttrs(s)
		case *ast.AttrStmt:
			switch s.Kind {
			case ast.NodeKind:
				d.node = g.with(d.node, s.Attrs)
			case ast.EdgeKind:
				d.edge = g.with(d.edge, s.Attrs)
			case ast.GraphKind:
				g.graphAttrs(s.Attrs...)
			}
		}
	}
	return mentioned
}

func (g *graph) graphAttrs(list ...*ast.Attr) {
	for _, a := range list {
		if g.at.pass(a.Val); unquote(a.Key) == "root" {
			g.root = unquote(a.Val)
		}
	}
}

func (g *graph) with(old attrs, list []*ast.Attr) attrs {
	for _, a := range list {
		g.at.pass(a.Val)
		switch value := unquote(a.Val); unquote(a.Key) {
		case "label":
			old.label = value
			if a.Val[0] == '<' {
				old.label = fromHTML(value)
			}
		case "shape":
			old.shape = strings.ToLower(value)
		case "style":
			old.style = value
		}
	}
	return old
}

// vertex returns a node, or each node of a subgraph once.
func (g *graph) vertex(v ast.Vertex, d defaults) []end {
	if sub, ok := v.(*ast.Subgraph); ok {
		seen := map[*node]bool{}
		return slices.DeleteFunc(g.walk(sub.Stmts, d), func(e end) bool {
			repeated := seen[e.node]
			seen[e.node] = true
			return repeated
		})
	}
	named := v.(*ast.Node)
	id, line := unquote(named.ID), g.at.pass(named.ID)
	if g.byID[id] == nil {
		g.byID[id] = &node{id: id, attrs: d.node, line: line}
		g.nodes = append(g.nodes, g.byID[id])
	}
	if named.Port != nil {
		return []end{{g.byID[id], unquote(named.Port.ID)}}
	}
	return []end{{node: g.byID[id]}}
}

// chain adds the edges of a -> b -> c, and returns the nodes that it mentions.
func (g *graph) chain(s *ast.EdgeStmt, d defaults) []end {
	links := [][]end{g.vertex(s.From, d)}
	line := g.at.line
	for e := s.To; e != nil; e = e.To {
		links = append(links, g.vertex(e.Vertex, d))
	}
	a := g.with(d.edge, s.Attrs)
	for i, heads := range links[1:] {
		if g.edges += len(links[i]) * len(heads); g.edges > maxEdges {
			break
		}
		for _, from := range links[i] {
			for _, to := range heads {
				g.connect(from.node, edge{to.node, from.port, a, line})
			}
		}
	}
	return slices.Concat(links...)
}

func (g *graph) connect(from *node, e edge) {
	pair := [2]*node{from, e.to}
	if strings.Contains(e.style, "invis") || g.strict[pair] {
		return
	}
	if g.strict != nil {
		g.strict[pair] = true
	}
	from.out = append(from.out, e)
}
