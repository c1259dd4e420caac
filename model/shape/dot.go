package shape

import (
	"bytes"
	"cmp"
	"fmt"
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
	if startsWithEdge(text) {
		text = fmt.Appendf(nil, "digraph { %s\n}\n", bytes.TrimRight(text, "\r\n"))
	}
	graphs, fault := parse(text, firstLine)
	if fault != nil {
		if len(text) != len(data) { // the parser's columns are not the file's
			fault.Col = 0
		}
		return nil, fault
	}
	file := &dotFile{text: text}
	file.m = newModule(dotDialect{file: file})
	r := dotReader{m: file.m, funcNames: map[string]int{}, constants: map[constant]ir.Global{}}
	for _, g := range graphs {
		if len(g.nodes) == 0 {
			return nil, &ir.ReadError{Line: int(g.line), Msg: "the graph has no nodes"}
		}
		r.source = &graphSource{graph: g}
		r.graph(g)
		file.graphs = append(file.graphs, r.source)
	}
	return r.m, nil
}

// A dotFile is what the writer needs to keep a file as its user wrote it.
type dotFile struct {
	text   []byte
	m      *ir.Module // as read
	graphs []*graphSource
}

// A graphSource is a graph with the functions that were read from it.
type graphSource struct {
	*graph
	author author
	funcs  []funcSource // one, unless spirv-cfg wrote the graph
}

type funcSource struct {
	f      *ir.Func       // as read
	blocks []*blockSource // by BlockID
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
	source    *graphSource

	f           *ir.Func
	blockOfNode map[*node]ir.BlockID
	blockOfName map[string]ir.BlockID
	values      map[string]ir.Value
}

func (r *dotReader) graph(g *graph) {
	nodes := slices.Clone(g.nodes)
	if len(g.declared) == len(nodes) {
		copy(nodes, g.declared)
	}
	if g.byID["legend_merge_src"] != nil {
		r.source.author = bySPIRVCFG
		r.spirvFunctions(slices.DeleteFunc(nodes, func(n *node) bool { return strings.HasPrefix(n.id, "legend_") }))
		return
	}
	entry := g.byID[g.root.value]
	name, fromOpt := strings.CutPrefix(g.name, "CFG for '")
	if fromOpt {
		r.source.author = byOpt
		name = strings.TrimSuffix(name, "' function")
		entry = cmp.Or(entry, nodes[0])
	} else {
		name = unescapeID(name)
		entry = cmp.Or(entry, entryOf(nodes))
	}
	others := slices.DeleteFunc(nodes, func(n *node) bool { return n == entry })
	r.function(name, slices.Insert(others, 0, entry))
}

// spirvFunctions cuts the nodes before each that is labelled as an entry.
func (r *dotReader) spirvFunctions(nodes []*node) {
	for len(nodes) > 0 {
		end := 1
		for end < len(nodes) && !strings.Contains(nodes[end].label.value, "\nFn ") {
			end++
		}
		title, name, _ := strings.Cut(nodes[0].label.value, "\nFn ")
		nodes[0].label.value = title
		r.function(strings.TrimSuffix(name, " entry"), nodes[:end])
		nodes = nodes[end:]
	}
}

// entryOf guesses where control starts. It takes the first node that has an
// edge out, unless a node that no edge enters leads there.
func entryOf(nodes []*node) *node {
	var first *node
	preds := map[*node][]*node{}
	for _, n := range nodes {
		for _, e := range n.out {
			if !e.hasStyle("invis") {
				first = cmp.Or(first, n)
				preds[e.to.node] = append(preds[e.to.node], n)
			}
		}
	}
	first = cmp.Or(first, nodes[0])
	leadsToFirst := map[*node]bool{first: true}
	for work := []*node{first}; len(work) > 0; work = work[1:] {
		for _, p := range preds[work[0]] {
			if !leadsToFirst[p] {
				leadsToFirst[p] = true
				work = append(work, p)
			}
		}
	}
	for _, n := range nodes {
		if leadsToFirst[n] && len(preds[n]) == 0 {
			return n
		}
	}
	return first
}

// function adds the function whose entry is the first node.
func (r *dotReader) function(name string, nodes []*node) {
	r.f = &ir.Func{Name: uniqueName(r.funcNames, cmp.Or(name, "main"))}
	r.m.Funcs = append(r.m.Funcs, r.f)
	r.blockOfNode = make(map[*node]ir.BlockID, len(nodes))
	r.blockOfName = make(map[string]ir.BlockID, len(nodes))
	r.values = map[string]ir.Value{}

	blocks := make([]*blockSource, len(nodes))
	for i, n := range nodes {
		l := r.label(n)
		blocks[i] = &blockSource{node: n, ports: l.ports, title: l.lines[0], code: l.lines[1:]}
	}
	nameBlocks(blocks)
	sortAsListed(blocks[1:], parseLabel(r.source.order.value, "", false).lines)
	for _, b := range blocks {
		r.blockOfNode[b.node] = r.blockNamed(b.name)
	}
	for _, b := range blocks {
		r.block(b)
	}
	r.source.funcs = append(r.source.funcs, funcSource{r.f, blocks})
}

// sortAsListed puts the blocks that have one of some names first, in that order.
func sortAsListed(blocks []*blockSource, names []string) {
	if len(names) == 0 {
		return
	}
	rank := map[string]int{}
	for i, name := range names {
		rank[name] = i - len(names)
	}
	slices.SortStableFunc(blocks, func(a, b *blockSource) int { return rank[a.name] - rank[b.name] })
}

// label returns a node's label, whose first line is a title and the rest code.
func (r *dotReader) label(n *node) label {
	l := parseLabel(n.label.text(), n.id, n.isRecord)
	if n.own.value != "" {
		l.lines = parseLabel(n.own.value, n.id, false).lines
	} else if r.source.author == byOpt && len(l.lines) > 0 {
		l.lines[0] = strings.TrimSuffix(l.lines[0], ":")
		l.lines = withoutBranch(l.lines)
	}
	if len(l.lines) == 0 {
		l.lines = []string{n.plainID()}
	}
	return l
}

// A blockReader adds the instructions of one block.
type blockReader struct {
	*ir.Block
	f         *ir.Func
	condition []ir.Operand // the one that a line has named, if any
}

func (b *blockReader) emit(in ir.Instr) {
	in.Line = cmp.Or(in.Line, b.Line)
	emit(b.f, b.Block, in)
}

func (b *blockReader) choose(v ir.Value, node string) {
	b.emit(ir.Instr{Op: choice{node}, Effect: ir.Other, Results: []ir.Value{v}})
}

func (r *dotReader) block(source *blockSource) {
	source.block = &ir.Block{ID: r.blockOfNode[source.node], Line: source.line}
	r.f.Append(source.block)
	b := &blockReader{Block: source.block, f: r.f}

	merges, arms := r.sortEdges(source)
	term, arms := r.terminator(arms, merges)
	code := source.code
	if term.Kind == ir.Return && code[len(code)-1] == "unreachable" {
		term.Kind = ir.Unreachable
		code = code[:len(code)-1]
	}
	for _, line := range code {
		r.readLine(b, line)
	}
	if len(term.Args) > 0 && b.condition == nil {
		v := r.value(choiceName(source.name))
		b.choose(v, source.title)
		b.condition = []ir.Operand{v.Operand()}
	}
	copy(term.Args, b.condition)

	for _, merge := range merges {
		b.emit(r.mergeInstr(merge))
		source.exits = append(source.exits, merge...)
	}
	b.emit(term)
	for _, a := range arms {
		source.exits = append(source.exits, a.edge)
	}
}

// target returns the block of a node. That of another function is undefined.
func (r *dotReader) target(n *node) ir.BlockID {
	if _, ok := r.blockOfNode[n]; !ok {
		r.blockOfNode[n] = r.f.AddLabel(newSymbol(r.m, n.id, ir.NoGlobal))
	}
	return r.blockOfNode[n]
}

func (r *dotReader) blockNamed(name string) ir.BlockID {
	if _, ok := r.blockOfName[name]; !ok {
		r.blockOfName[name] = r.f.AddLabel(newSymbol(r.m, name, ir.NoGlobal))
	}
	return r.blockOfName[name]
}

func (r *dotReader) value(name string) ir.Value {
	if _, ok := r.values[name]; !ok {
		r.values[name] = ir.Value(len(r.f.Values))
		r.f.Values = append(r.f.Values, newSymbol(r.m, name, anyType))
	}
	return r.values[name]
}

func (r *dotReader) constant(c constant) ir.Operand {
	if r.constants[c] == ir.NoGlobal {
		r.constants[c] = ir.Global(len(r.m.Globals))
		r.m.Globals = append(r.m.Globals, ir.GlobalDef{Symbol: newSymbol(r.m, "", anyType), Def: &ir.Instr{Op: c}})
	}
	return r.constants[c].Operand()
}

type dotDialect struct {
	untyped
	file *dotFile
}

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
