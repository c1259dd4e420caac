package shape

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A rewriter patches the text of a graph so that it reads as a changed function.
//
// What did not change is not touched. A node whose code changed gets a new
// label. An edge whose ends are the same stays in its statement, with its role
// spelled out. An edge with a new end moves to the end of the graph and takes
// its attributes along, since inside a cluster it would pull that end in. New
// nodes and edges go there too.
//
//	a -> b -> c [color=red]      a -> b [color=red];
//	                         ⇒   ⋮
//	                             "new" [label=…]; b -> "new" [color=red]; "new" -> c;
type rewriter struct {
	file *dotFile
	g    *graph
	old  funcSource
	m    *ir.Module
	f    *ir.Func

	ids     map[ir.BlockID]string // of each block's node, as a token
	removed map[*node]bool
	dropped map[*edge]bool  // from their statements
	updated map[*edge]attrs // that stay, with the attributes that they now have
	dirty   map[*statement]bool

	patches  []patch
	appended []string // statements for the end of the graph
}

func newRewriter(file *dotFile, g *graph, old funcSource, m *ir.Module, f *ir.Func) *rewriter {
	return &rewriter{
		file: file, g: g, old: old, m: m, f: f,
		ids: map[ir.BlockID]string{}, removed: map[*node]bool{},
		dropped: map[*edge]bool{}, updated: map[*edge]attrs{}, dirty: map[*statement]bool{},
	}
}

func (w *rewriter) rewrite() []patch {
	for _, b := range w.old.blocks {
		w.removed[b.node] = w.f.Block(b.block.ID) == nil
	}
	w.rewriteNodes()
	w.rewriteEdges()
	w.rewriteOrder()
	if w.g.strict != (span{}) { // a merge declaration may run beside a branch
		w.patches = append(w.patches, patch{span: w.g.strict})
	}
	w.rewriteStatements()
	w.appendStatements()
	return w.patches
}

// source returns the node that a block was read from, or nil.
func (w *rewriter) source(b ir.BlockID) *blockSource {
	if b < 0 || int(b) >= len(w.old.blocks) {
		return nil
	}
	return w.old.blocks[b]
}

// id returns the token for a block's node. A new one gets an id that is free.
func (w *rewriter) id(b ir.BlockID) string {
	if w.ids[b] != "" {
		return w.ids[b]
	}
	if source := w.source(b); source != nil {
		w.ids[b] = quoteID(source.id)
		return w.ids[b]
	}
	id := escapeID(w.f.Label(b))
	for w.g.byID[id] != nil {
		id += "'" // which no pass puts in a name
	}
	w.ids[b] = quoteID(id)
	return w.ids[b]
}

func (w *rewriter) rewriteNodes() {
	var defaults node // that a new node gets
	w.g.top.applyNodeDefaults(&defaults)
	for b := range w.f.Blocks() {
		source := w.source(b.ID)
		if source == nil {
			list := "label=" + nodeText(w.m, w.f, b)
			if defaults.isRecord {
				list += ", shape=box"
			}
			w.appended = append(w.appended, w.id(b.ID)+" ["+list+"]")
			continue
		}
		changed := !slices.Equal(codeLines(w.m, w.f, b), codeLines(w.file.m, w.old.f, source.block))
		isPlain := !source.isRecord && !source.label.html && source.own.value == ""
		switch {
		case changed && isPlain:
			w.setAttr(b, "label", source.label)
		case changed || source.sharesName:
			w.setAttr(b, ownAttr, source.own)
		}
	}
}

// setAttr puts the text of b in an attribute, in place of old if only this node has that.
func (w *rewriter) setAttr(b *ir.Block, key string, old attr) {
	text := key + "=" + nodeText(w.m, w.f, b)
	if old.span == (span{}) {
		w.appended = append(w.appended, w.id(b.ID)+" ["+text+"]")
	} else {
		w.patches = append(w.patches, patch{old.span, text})
	}
}

// rewriteOrder names the entry and lists the blocks, since the order of the
// statements no longer tells either.
func (w *rewriter) rewriteOrder() {
	var names []string
	for b := range w.f.Blocks() {
		names = append(names, w.f.Label(b.ID))
	}
	if len(names) > 0 {
		w.setGraphAttr("root="+w.id(w.f.Entry()), w.g.root)
		w.setGraphAttr(ownAttr+"="+quoteLines(names), w.g.order)
	}
}

func (w *rewriter) setGraphAttr(text string, old attr) {
	if old.span == (span{}) {
		w.appended = append(w.appended, text)
	} else {
		w.patches = append(w.patches, patch{old.span, text})
	}
}

// rewriteStatements rewrites those that have changed. That may change the order
// of the nodes in a subgraph, so edges to or from it are spelled out too.
func (w *rewriter) rewriteStatements() {
	reordered := map[*subgraph]bool{}
	for _, stmt := range w.g.statements {
		if stmt.hasOperand(func(o operand) bool { return w.removed[o.node] }) {
			w.dirty[stmt] = true
		}
		for s := stmt.in; w.dirty[stmt] && s != nil && !reordered[s]; s = s.parent {
			reordered[s] = true
		}
	}
	for _, stmt := range w.g.statements {
		hasEdges := len(stmt.links) > 1
		if w.dirty[stmt] || hasEdges && stmt.hasOperand(func(o operand) bool { return reordered[o.subgraph] }) {
			w.rewriteStatement(stmt)
		}
	}
}

func (stmt *statement) hasOperand(fits func(operand) bool) bool {
	return slices.ContainsFunc(stmt.links, func(link []operand) bool { return slices.ContainsFunc(link, fits) })
}

// rewriteStatement replaces a statement by one for each node and edge that it
// still has. Its subgraphs stay where they are, and so do its comments.
func (w *rewriter) rewriteStatement(stmt *statement) {
	start := stmt.start
	mentioned := map[*node]bool{}
	var newNodes []operand // must stay before a subgraph, whose defaults they would else get
	for _, o := range slices.Concat(stmt.links...) {
		switch {
		case o.subgraph != nil:
			gap := span{start, o.start}
			texts := []string{w.commentsIn(gap)}
			for _, n := range newNodes {
				texts = append(texts, w.operand(n)+"; ")
				mentioned[n.node] = true
			}
			if gap.start < gap.end {
				w.patches = append(w.patches, patch{gap, cmp.Or(strings.Join(texts, ""), " ")})
			}
			newNodes = nil
			start = o.end
		case o.node.firstMention == o.start && !w.removed[o.node]:
			newNodes = append(newNodes, o)
		}
	}
	rest := span{start, stmt.end}
	text := w.commentsIn(rest) + strings.Join(w.remainsOf(stmt, mentioned), " ")
	if start > stmt.start && text != "" {
		text = " " + text
	}
	if start == stmt.start && text == "" {
		rest = w.withBlankLine(rest)
	}
	w.patches = append(w.patches, patch{rest, text})
}

// remainsOf returns the statements for what is left of one. Nodes that are
// mentioned already need no more.
func (w *rewriter) remainsOf(stmt *statement, mentioned map[*node]bool) []string {
	var nodes, edges []string
	for _, e := range stmt.edges {
		if w.dropped[e] || w.removed[e.from.node] || w.removed[e.to.node] {
			continue
		}
		list, ok := w.updated[e]
		if !ok {
			list = e.own
		}
		edges = append(edges, w.operand(*e.from)+" -> "+w.operand(*e.to)+w.attrList(list)+";")
		mentioned[e.from.node] = true
		mentioned[e.to.node] = true
	}
	for _, o := range slices.Concat(stmt.links...) {
		switch {
		case o.node == nil || w.removed[o.node] || mentioned[o.node]:
		case len(stmt.links) == 1:
			nodes = append(nodes, w.operand(o)+w.attrList(stmt.attrs)+";")
		case stmt.in != w.g.top || o.node.firstMention == o.start: // which gave it its cluster or its defaults
			nodes = append(nodes, w.operand(o)+";")
		}
	}
	return append(nodes, edges...)
}

// operand returns a node with its port, as the file has them.
func (w *rewriter) operand(o operand) string {
	if o.span == (span{}) {
		return quoteID(o.node.id)
	}
	return string(w.file.text[o.start:o.end])
}

// attrList returns some attributes in brackets. One without a span is new, and its value a token.
func (w *rewriter) attrList(list attrs) string {
	if len(list) == 0 {
		return ""
	}
	texts := make([]string, len(list))
	for i, a := range list {
		texts[i] = string(w.file.text[a.start:a.end])
		if a.span == (span{}) {
			texts[i] = a.key + "=" + cmp.Or(a.value, `""`)
		}
	}
	return " [" + strings.Join(texts, ", ") + "]"
}

// commentsIn returns the comments in a span, ready to stand before a statement.
func (w *rewriter) commentsIn(s span) string {
	var comments strings.Builder
	for rest := w.file.text[s.start:s.end]; len(rest) > 0; {
		token := rest[:tokenLen(rest)]
		rest = rest[len(token):]
		if commentLen(token) > 0 {
			comments.Write(token)
			comments.WriteByte(' ')
		}
	}
	return comments.String()
}

// withBlankLine widens a span to the spaces after it, and to its whole lines if
// nothing else stands on them.
func (w *rewriter) withBlankLine(s span) span {
	before := bytes.TrimRight(w.file.text[:s.start], " \t")
	after := bytes.TrimLeft(w.file.text[s.end:], " \t")
	s.end = len(w.file.text) - len(after)
	after, endsLine := bytes.CutPrefix(bytes.TrimPrefix(after, []byte("\r")), []byte("\n"))
	if endsLine && bytes.HasSuffix(before, []byte("\n")) {
		return span{len(before), len(w.file.text) - len(after)}
	}
	return s
}

// appendStatements puts the new statements before the graph's closing brace.
func (w *rewriter) appendStatements() {
	brace := w.g.end - 1
	newline := "\n"
	if bytes.Contains(w.file.text[w.g.start:brace], []byte("\r\n")) {
		newline = "\r\n"
	}
	var text strings.Builder
	if w.file.text[brace-1] != '\n' && len(w.appended) > 0 {
		text.WriteString(newline)
	}
	for _, stmt := range w.appended {
		text.WriteString("  " + stmt + ";" + newline)
	}
	w.patches = append(w.patches, patch{span{brace, brace}, text.String()})
}
