package shape

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// ReadDOT makes a function of each digraph, or of each function in what
// spirv-cfg writes. firstLine is added to line numbers.
func ReadDOT(data []byte, firstLine int) (*ir.Module, error) {
	text, err := prepare(data, firstLine)
	if err != nil {
		return nil, err
	}
	graphs, fault := parse(text, firstLine)
	if fault != nil {
		if len(text) != len(data) { // the parser's columns are not the file's
			fault.Col = 0
		}
		return nil, fault
	}
	r := dotReader{m: newModule(dotDialect{}), funcNames: map[string]int{}, constants: map[constant]ir.Global{}}
	at := &cursor{text, int32(firstLine + 1)}
	for _, parsed := range graphs {
		g, err := newGraph(parsed, at)
		if err != nil {
			return nil, err
		}
		r.graph(g)
	}
	return r.m, nil
}

// An author is what wrote a graph. Tools have conventions of their own.
type author uint8

const (
	byHand author = iota
	byOpt
	bySPIRVCFG
)

type dotReader struct {
	m         *ir.Module
	funcNames map[string]int
	constants map[constant]ir.Global

	author author
	f      *ir.Func
	blocks map[*node]ir.BlockID
}

func (r *dotReader) graph(g *graph) {
	nodes := g.nodes
	if len(g.declared) == len(nodes) {
		nodes = g.declared
	}
	name, fromOpt := strings.CutPrefix(g.name, "CFG for '")
	switch {
	case g.byID["legend_merge_src"] != nil:
		r.author = bySPIRVCFG
		r.spirvFunctions(slices.DeleteFunc(nodes, func(n *node) bool { return strings.HasPrefix(n.id, "legend_") }))
	case fromOpt:
		r.author = byOpt
		r.function(strings.TrimSuffix(name, "' function"), nodes)
	default:
		r.author = byHand
		entry := cmp.Or(g.byID[g.root], entryOf(nodes))
		r.function(unescapeID(g.name), slices.Insert(slices.DeleteFunc(nodes, func(n *node) bool { return n == entry }), 0, entry))
	}
}

// spirvFunctions cuts the nodes before each that is labelled as an entry.
func (r *dotReader) spirvFunctions(nodes []*node) {
	for len(nodes) > 0 {
		end := 1
		for end < len(nodes) && !strings.Contains(nodes[end].label, "\nFn ") {
			end++
		}
		var name string
		nodes[0].label, name, _ = strings.Cut(nodes[0].label, "\nFn ")
		r.function(strings.TrimSuffix(name, " entry"), nodes[:end])
		nodes = nodes[end:]
	}
}

// entryOf guesses where control starts. It takes the first node that has an
// edge out, unless a node that no edge enters leads there.
func entryOf(nodes []*node) *node {
	first := nodes[max(0, slices.IndexFunc(nodes, func(n *node) bool { return len(n.out) > 0 }))]
	preds := map[*node][]*node{}
	for _, n := range nodes {
		for _, e := range n.out {
			preds[e.to] = append(preds[e.to], n)
		}
	}
	leads := map[*node]bool{first: true}
	for work := []*node{first}; len(work) > 0; work = work[1:] {
		for _, p := range preds[work[0]] {
			if !leads[p] {
				leads[p], work = true, append(work, p)
			}
		}
	}
	for _, n := range nodes {
		if leads[n] && len(preds[n]) == 0 {
			return n
		}
	}
	return first
}

// function adds the function whose entry is the first node.
func (r *dotReader) function(name string, nodes []*node) {
	r.f = &ir.Func{Name: uniqueName(r.funcNames, cmp.Or(name, "main"))}
	r.m.Funcs = append(r.m.Funcs, r.f)
	r.blocks = make(map[*node]ir.BlockID, len(nodes))
	labels, titles := make([]label, len(nodes)), map[string]int{}
	for i, n := range nodes {
		labels[i] = r.label(n)
		titles[labels[i].lines[0]]++
	}
	names := map[string]int{}
	for i, n := range nodes {
		l := &labels[i]
		if id := cmp.Or(unescapeID(n.id), "_"); titles[l.lines[0]] > 1 && l.lines[0] != id {
			l.lines = slices.Insert(l.lines, 0, id) // a shared title is no name
		}
		r.blocks[n] = r.f.AddLabel(newSymbol(r.m, uniqueName(names, l.lines[0]), ir.NoGlobal))
	}
	for i, n := range nodes {
		r.block(n, labels[i])
	}
}

// label returns a node's label, whose first line is a title and the rest code.
func (r *dotReader) label(n *node) label {
	l := parseLabel(n)
	if r.author == byOpt && len(l.lines) > 0 {
		l.lines[0] = strings.TrimSuffix(l.lines[0], ":")
		l.lines = withoutBranch(l.lines)
	}
	if len(l.lines) == 0 {
		l.lines = []string{cmp.Or(unescapeID(n.id), "_")}
	}
	return l
}

func unescapeID(id string) string { return strings.ReplaceAll(id, `\\`, `\`) }

func (r *dotReader) block(n *node, l label) {
	b := &ir.Block{ID: r.blocks[n], Line: n.line}
	r.f.Append(b)
	name, code := r.f.Label(b.ID), l.lines[1:]
	if len(code) == 0 {
		code = []string{defaultAction(name)}
	}
	for _, line := range code {
		emit(r.f, b, ir.Instr{Op: opaque{"action", line}, Effect: ir.Other, Line: n.line})
	}
	merges, arms := r.sortEdges(n, l)
	end := r.terminator(arms, merges)
	if end.Kind == ir.Return && code[len(code)-1] == "unreachable" {
		b.Instrs, end.Kind = b.Instrs[:len(b.Instrs)-1], ir.Unreachable
	}
	if end.Line == 0 {
		end.Line = n.line
	}
	if len(end.Args) > 0 {
		v := ir.Value(len(r.f.Values))
		r.f.Values = append(r.f.Values, newSymbol(r.m, name+"?", anyType))
		emit(r.f, b, ir.Instr{Op: choice{name}, Effect: ir.Other, Results: []ir.Value{v}, Line: n.line})
		end.Args[0] = v.Operand()
	}
	for _, in := range append(merges, end) {
		emit(r.f, b, in)
	}
}

func defaultAction(block string) string { return "do " + block }

// target returns the block of a node. That of another function is undefined.
func (r *dotReader) target(n *node) ir.BlockID {
	if _, ok := r.blocks[n]; !ok {
		r.blocks[n] = r.f.AddLabel(newSymbol(r.m, n.id, ir.NoGlobal))
	}
	return r.blocks[n]
}

func (r *dotReader) constant(c constant) ir.Operand {
	if r.constants[c] == ir.NoGlobal {
		r.constants[c] = ir.Global(len(r.m.Globals))
		r.m.Globals = append(r.m.Globals, ir.GlobalDef{Symbol: newSymbol(r.m, "", anyType), Def: &ir.Instr{Op: c}})
	}
	return r.constants[c].Operand()
}

type dotDialect struct{ untyped }

func (dotDialect) Name() string    { return "DOT" }
func (dotDialect) Forms() []string { return []string{".dot"} }

func (dotDialect) Profile(_ *ir.Module, f *ir.Func) ir.Profile {
	p := ir.Profile{FreeEntry: true}
	for b := range f.Blocks() {
		for range b.Merges() {
			p.Structured = true
			return p
		}
	}
	return p
}
