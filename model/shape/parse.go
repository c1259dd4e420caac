package shape

import (
	"bytes"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The limits on DOT. The parser recurses on subgraphs and on chains of edges.
const (
	maxSize    = 64 << 20 // bytes
	maxNesting = 100      // of subgraphs
	maxEdges   = 1 << 20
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

// commentLen returns the length of the comment that text starts with, or 0.
func commentLen(text []byte) int {
	var end string
	switch {
	case bytes.HasPrefix(text, []byte("/*")):
		end = "*/"
	case bytes.HasPrefix(text, []byte("//")), bytes.HasPrefix(text, []byte("#")):
		end = "\n"
	default:
		return 0
	}
	_, rest, _ := bytes.Cut(text[1:], []byte(end))
	return len(text) - len(rest)
}

// stringLen returns the length of the quoted or HTML string that text starts with.
func stringLen(text []byte) int {
	depth := 0
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case text[0] == '"' && c == '\\':
			i++
		case text[0] == '"' && c == '"', text[0] == '<' && c == '>' && depth == 0:
			return i + 1
		case c == '<':
			depth++
		case c == '>':
			depth--
		}
	}
	return len(text)
}

// prepare checks the limits, and returns a copy of data for the parser. In it,
// comments are blank, and so are the commas of {a, b}, which Graphviz allows
// and its grammar does not.
func prepare(data []byte, firstLine int) ([]byte, error) {
	if len(data) > maxSize {
		return nil, &ir.ReadError{Msg: fmt.Sprintf("DOT of more than %d MiB is not read", maxSize>>20)}
	}
	text := bytes.Clone(data)
	depth, edges, inList := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"', '<':
			i += stringLen(text[i:]) - 1
		case '/', '#':
			for j := range commentLen(text[i:]) {
				if text[i+j] != '\n' {
					text[i+j] = ' '
				}
			}
		case '{':
			depth++
			inList = depth > 1 && isList(text[i+1:])
		case '}':
			depth, inList = depth-1, false
		case '-':
			edges++
		case ',':
			if inList {
				text[i] = ' '
			}
		}
		if depth > maxNesting || edges > maxEdges {
			return nil, &ir.ReadError{Line: firstLine + 1 + bytes.Count(text[:i], []byte("\n")),
				Msg: fmt.Sprintf("a graph may have at most %d edges, and subgraphs %d deep", maxEdges, maxNesting)}
		}
	}
	return text, nil
}

// isList reports whether the subgraph that goes on with text has only nodes.
func isList(text []byte) bool {
	end := bytes.IndexAny(text, "{}>")
	return end >= 0 && text[end] == '}'
}

// parse returns the graphs in prepared text.
func parse(text []byte, firstLine int) ([]*ast.Graph, error) {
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
	e.Msg = fmt.Sprintf("in DOT: %.200s", strings.ReplaceAll(e.Msg, "graphx", "graph"))
	return nil, e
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
