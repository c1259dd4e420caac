package shape

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/cfgstep/cfgstep/model/ir"
)

// window is how much of a text is looked at to tell whether it is a graph.
const window = 4096

// skipBlank returns data without the space and comments at its start.
func skipBlank(data []byte) []byte {
	for {
		data = bytes.TrimLeftFunc(data, unicode.IsSpace)
		n := commentLen(data)
		if n == 0 {
			return data
		}
		data = data[n:]
	}
}

// startsWithEdge reports whether data starts as a -> b does, with no digraph around it.
func startsWithEdge(data []byte) bool {
	data = skipBlank(data)
	if len(data) == 0 || data[0] != '"' && isPunctuation(data[0]) {
		return false
	}
	rest := skipBlank(data[tokenLen(data):])
	return len(rest) > 0 && arrowLen(rest) > 0
}

// isEdgeList tells a list of edges from a title such as "O0 -> O2" above
// something else: no line of it has two names in a row, but in attributes and in braces.
func isEdgeList(data []byte) bool {
	if !startsWithEdge(data) {
		return false
	}
	for line := range bytes.Lines(data[:min(len(data), window)]) {
		if i := bytes.IndexAny(line, "[{"); i >= 0 {
			line = line[:i]
		}
		afterName := false
		for line = skipBlank(line); len(line) > 0; line = skipBlank(line[tokenLen(line):]) {
			isName := arrowLen(line) == 0 && (line[0] == '"' || !isPunctuation(line[0]))
			if isName && afterName {
				return false
			}
			afterName = isName
		}
	}
	return true
}

// IsDOT reports whether data, after any comments, starts as a graph in DOT does, or is a list of edges.
func IsDOT(data []byte) bool {
	if isEdgeList(data) {
		return true
	}
	data = skipBlank(data)
	head, _, opens := strings.Cut(strings.ToLower(string(data[:min(len(data), window)])), "{")
	head, _, quoted := strings.Cut(head, `"`)
	words := strings.Fields(head)
	if len(words) > 0 && words[0] == "strict" {
		words = words[1:]
	}
	if len(words) == 0 {
		return false
	}
	isUndirected := words[0] == "graph" && opens && (len(words) == 1 || len(words) == 2 && !quoted)
	return words[0] == "digraph" || isUndirected
}

// A span is the place of some text in a file.
type span struct{ start, end int }

// A parser reads prepared text by recursive descent, and builds each graph as
// it goes, as Graphviz does. It records where everything stands, so that the
// writer can change a statement and leave the rest of the file alone.
type parser struct {
	text    []byte
	token   string // the next one; empty at the end of the text
	at      span   // of token
	line    int32  // of token
	lastEnd int    // of the token before
	err     *ir.ReadError

	g *graph
}

// parse returns the graphs in prepared text. firstLine is added to line numbers.
func parse(text []byte, firstLine int) ([]*graph, *ir.ReadError) {
	p := &parser{text: text, line: int32(firstLine + 1)}
	p.advance()
	var graphs []*graph
	for len(graphs) == 0 || p.token != "" {
		graphs = append(graphs, p.graph())
	}
	return graphs, p.err
}

// advance moves to the next token that is neither space nor comment.
func (p *parser) advance() {
	p.lastEnd = p.at.end
	start := p.at.end
	for start < len(p.text) && (p.text[start] <= ' ' || commentLen(p.text[start:]) > 0) {
		start += max(commentLen(p.text[start:]), 1)
	}
	p.token = ""
	if start == len(p.text) || p.err != nil {
		return
	}
	p.line += int32(bytes.Count(p.text[p.at.start:start], []byte("\n")))
	p.at = span{start, start + tokenLen(p.text[start:])}
	p.token = string(p.text[p.at.start:p.at.end])
}

// fail records the first error, and makes it seem that the text ends here.
func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		at := p.at.start
		if p.token == "" {
			at = p.at.end
		}
		column := at - bytes.LastIndexByte(p.text[:at], '\n')
		p.err = &ir.ReadError{Line: int(p.line), Col: column, Msg: "in DOT: " + fmt.Sprintf(format, args...)}
	}
	p.token = ""
}

func (p *parser) failAtToken() {
	switch {
	case p.token == "":
		p.fail("the text ends before the graph's closing }")
	case p.isKeyword():
		p.fail("%q is a keyword; as a name it needs quotes", p.token)
	default:
		p.fail("%.100q cannot stand here", p.token)
	}
}

func (p *parser) is(token string) bool { return strings.EqualFold(p.token, token) }

func (p *parser) isKeyword() bool {
	return slices.ContainsFunc([]string{"node", "edge", "graph", "digraph", "subgraph", "strict"}, p.is)
}

func (p *parser) accept(token string) bool {
	if !p.is(token) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.failAtToken()
	}
}

// id reads an identifier, and returns it without its quotes or angle brackets.
// Escapes other than \" stay, since their meaning depends on the attribute.
func (p *parser) id() string {
	token := p.token
	switch {
	case token == "" || p.isKeyword():
	case token[0] == '"' || token[0] == '<':
		return p.strings()
	case isWordAt(p.text, p.at.start) || isNumeral([]byte(token)):
		p.advance()
		return token
	}
	p.failAtToken()
	return ""
}

var unquote = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, "\\\n", "", "\\\r\n", "").Replace

// strings reads a string, or several that + joins.
func (p *parser) strings() string {
	var joined strings.Builder
	for more := true; more; more = p.accept("+") {
		switch token := p.token; {
		case token == "" || token[0] != '"' && token[0] != '<':
			p.failAtToken()
		case p.at.end == len(p.text):
			p.fail("this string runs to the end of the text")
		case token[0] == '"':
			joined.WriteString(unquote(token[1 : len(token)-1]))
		default:
			joined.WriteString(token[1 : len(token)-1])
		}
		p.advance()
	}
	return joined.String()
}

func (p *parser) graph() *graph {
	g := newGraph()
	p.g = g
	g.start = p.at.start
	g.line = p.line
	if p.accept("strict") {
		g.strict = span{g.start, p.at.start}
	}
	if p.is("graph") {
		p.fail("control flow needs directions: write digraph for graph, and -> for --")
	}
	p.expect("digraph")
	if !p.is("{") {
		g.name = p.id()
	}
	p.body(g.top)
	g.end = p.lastEnd
	p.accept(";")
	return g
}

// body reads the braces of a graph or subgraph, and the statements between them.
func (p *parser) body(s *subgraph) {
	p.expect("{")
	for p.token != "" && !p.is("}") {
		switch {
		case p.accept(";"):
		case p.is("node"):
			s.nodeDefaults = p.defaults(s.nodeDefaults)
		case p.is("edge"):
			s.edgeDefaults = p.defaults(s.edgeDefaults)
		case p.is("graph"):
			p.g.setAttrs(s, p.defaults(nil))
		case p.startsAssignment():
			p.g.setAttrs(s, attrs{p.attr()})
		default:
			p.statement(s)
		}
	}
	p.expect("}")
}

func (p *parser) startsAssignment() bool {
	ahead := *p
	ahead.advance()
	return ahead.is("=")
}

// defaults reads a statement such as node [shape=box], and returns old with it applied.
func (p *parser) defaults(old attrs) attrs {
	keyword := *p
	p.advance()
	if !p.is("[") {
		*p = keyword
		p.failAtToken()
	}
	return p.attrLists(slices.Clone(old))
}

// attrLists reads any lists of attributes, and sets them in list.
func (p *parser) attrLists(list attrs) attrs {
	for p.accept("[") {
		for p.token != "" && !p.is("]") {
			list.set(p.attr())
			if len(list) > maxAttrs {
				p.fail("there may be at most %d attributes on one thing", maxAttrs)
			}
			if !p.accept(",") {
				p.accept(";")
			}
		}
		p.expect("]")
	}
	return list
}

func (p *parser) attr() attr {
	start := p.at.start
	a := attr{key: p.id()}
	p.expect("=")
	a.html = strings.HasPrefix(p.token, "<")
	a.value = p.id()
	a.span = span{start, p.lastEnd}
	return a
}

// statement reads nodes or subgraphs, any edges between them, and their attributes.
func (p *parser) statement(s *subgraph) {
	stmt := &statement{in: s, line: p.line}
	stmt.start = p.at.start
	for more := true; more; more = p.accept("->") {
		link := p.link(s)
		if len(stmt.links) > 0 && len(link) > 1 && p.is("->") {
			p.fail(`write ; between edges: to Graphviz, "a -> b, c -> d" means a -> {b c} -> d`)
		}
		stmt.links = append(stmt.links, link)
	}
	stmt.attrs = p.attrLists(nil)
	p.accept(";")
	stmt.end = p.lastEnd
	if p.err != nil {
		return
	}
	p.g.add(stmt)
	if p.g.work > maxEdges {
		p.err = &ir.ReadError{Line: int(stmt.line), Msg: fmt.Sprintf("a graph may have at most %d edges", maxEdges)}
		p.token = ""
	}
}

// link reads what stands at one end of an edge: a subgraph, or a list of nodes.
func (p *parser) link(s *subgraph) []operand {
	start := p.at.start
	if p.is("{") || p.is("subgraph") {
		var name string
		if p.accept("subgraph") && !p.is("{") {
			name = p.id()
		}
		child := s.child(name)
		p.body(child)
		return []operand{{span: span{start, p.lastEnd}, subgraph: child}}
	}
	var nodes []operand
	for more := true; more; more = p.accept(",") {
		start, line := p.at.start, p.line
		o := operand{node: p.g.mention(s, p.id(), line, start)}
		if p.accept(":") {
			o.port = p.id()
		}
		if p.accept(":") {
			p.id() // a compass point
		}
		o.span = span{start, p.lastEnd}
		nodes = append(nodes, o)
	}
	return nodes
}
