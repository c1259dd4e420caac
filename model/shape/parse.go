package shape

import (
	"bytes"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/cfgstep/cfgstep/model/ir"
)

// IsDOT reports whether data, after any comments, starts as a graph in DOT does.
func IsDOT(data []byte) bool {
	for {
		data = bytes.TrimSpace(data)
		n := commentLen(data)
		if n == 0 {
			break
		}
		data = data[n:]
	}
	const window = 4096
	head, _, opens := strings.Cut(strings.ToLower(string(data[:min(len(data), window)])), "{")
	head, _, quoted := strings.Cut(head, `"`)
	words := strings.Fields(head)
	if len(words) > 0 && words[0] == "strict" {
		words = words[1:]
	}
	return len(words) > 0 && (words[0] == "digraph" || words[0] == "graph" && opens && (len(words) == 1 || len(words) == 2 && !quoted))
}

// parse returns the graphs in prepared text.
func parse(text []byte, firstLine int) ([]*ast.Graph, *ir.ReadError) {
	file, err := dot.ParseBytes(text)
	if err == nil {
		return file.Graphs, nil
	}
	// The parser's error type is internal, so the place is taken from its text.
	e := &ir.ReadError{}
	e.Msg, _, _ = strings.Cut(err.Error(), "\n")
	if _, err := fmt.Sscanf(e.Msg, "%d:%d:", &e.Line, &e.Col); err == nil {
		_, e.Msg, _ = strings.Cut(e.Msg, "error: ")
		e.Line += firstLine
	}
	if _, got, ok := strings.Cut(e.Msg, "; got: "); ok {
		e.Msg = unexpected(strings.TrimPrefix(got, "unknown/invalid token "))
	}
	e.Msg = fmt.Sprintf("in DOT: %.200s", e.Msg)
	return nil, e
}

// unexpected says what is wrong where the parser stopped at a token.
func unexpected(token string) string {
	switch strings.ToLower(token) {
	case "end-of-file":
		return "the text ends before the graph's closing }"
	case `","`:
		return `"," cannot stand here; write ; between edges, and {a b} for several nodes`
	case `"node"`, `"edge"`, `"graph"`, `"digraph"`, `"subgraph"`, `"strict"`:
		return token + " is a keyword; as a name it needs quotes"
	}
	return token + " cannot stand here"
}

// unquote returns an identifier without its quotes. Escapes other than \" stay,
// since their meaning depends on the attribute.
func unquote(id string) string {
	if len(id) >= 2 && id[0] == '"' {
		return strings.ReplaceAll(id[1:len(id)-1], `\"`, `"`)
	}
	return id
}

// A cursor finds the lines of identifiers, which the parser does not keep. It
// must be given them in the order of the text.
type cursor struct {
	rest []byte
	line int32
}

// pass moves beyond the next occurrence of id, and returns its line.
func (c *cursor) pass(id string) int32 {
	id, _, _ = strings.Cut(id, "\n")
	for from := 0; ; from++ {
		i := bytes.Index(c.rest[from:], []byte(id))
		if i < 0 { // it was continued over lines, so from here on the place is lost
			c.rest = nil
			return c.line
		}
		from += i
		end := from + len(id)
		if isWordAt(c.rest, from-1) && isWordAt(c.rest, from) || isWordAt(c.rest, end) && isWordAt(c.rest, end-1) {
			from = end - 1
			continue
		}
		c.line += int32(bytes.Count(c.rest[:from], []byte("\n")))
		c.rest = c.rest[end:]
		return c.line
	}
}

func isWordAt(text []byte, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	c := text[i]
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
