package shape

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The limits on DOT. The parser recurses on subgraphs and on chains of edges.
const (
	maxSize    = 64 << 20 // bytes
	maxNesting = 100      // of subgraphs
	maxEdges   = 500_000
	maxNames   = 250_000 // different ones, outside lists of attributes
)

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

// prepare checks the limits, and returns a copy of data for the parser, with the
// same lines. In it, comments are blank, and so are the commas of {a, b}, which
// Graphviz allows and its grammar does not. Names such as if.then, %5 and 1a are
// quoted, since the grammar would refuse them or cut them in two.
func prepare(data []byte, firstLine int) ([]byte, error) {
	if len(data) > maxSize {
		return nil, &ir.ReadError{Msg: fmt.Sprintf("DOT of more than %d MiB is not read", maxSize>>20)}
	}
	text, names := make([]byte, 0, len(data)), map[string]bool{}
	depth, edges, inList, inAttrs := 0, 0, false, false
	for rest := data; len(rest) > 0; {
		token := rest[:tokenLen(rest)]
		rest = rest[len(token):]
		switch c := token[0]; {
		case commentLen(token) > 0, c == ',' && inList:
			token = bytes.Map(blank, token)
		case c == '{':
			depth++
			inList = depth > 1 && isList(rest)
		case c == '}':
			depth, inList = depth-1, false
		case c == '[', c == ']':
			inAttrs = c == '['
		case arrowLen(token) > 0:
			if edges++; len(token) > len("->") {
				token = []byte("->")
			}
		case c == '"', c == '<', !isPunctuation(c):
			if !inAttrs && !names[string(token)] {
				names[string(token)] = true
			}
			if c != '"' && c != '<' && needsQuotes(token) {
				token = fmt.Appendf(nil, `"%s"`, token)
			}
		}
		if depth > maxNesting || edges > maxEdges || len(names) > maxNames {
			return nil, &ir.ReadError{Line: firstLine + 1 + bytes.Count(text, []byte("\n")),
				Msg: fmt.Sprintf("DOT may have at most %d names, %d edges, and subgraphs %d deep", maxNames, maxEdges, maxNesting)}
		}
		text = append(text, token...)
	}
	return text, nil
}

func blank(r rune) rune {
	if r == '\n' {
		return r
	}
	return ' '
}

func isPunctuation(c byte) bool { return c <= ' ' || strings.IndexByte(`{}[];,=:"<>\+`, c) >= 0 }

// arrowLen returns the length of the edge that text starts with, or 0.
func arrowLen(text []byte) int {
	for _, arrow := range []string{"-->", "->", "--", "→"} {
		if bytes.HasPrefix(text, []byte(arrow)) {
			return len(arrow)
		}
	}
	return 0
}

// tokenLen returns the length of the string, comment, arrow, mark or word that text starts with.
func tokenLen(text []byte) int {
	if text[0] == '"' || text[0] == '<' {
		return stringLen(text)
	}
	for i, c := range text {
		if isWordAt(text, i) && c != "→"[0] {
			continue
		}
		n := max(commentLen(text[i:]), arrowLen(text[i:]))
		switch {
		case n == 0 && !isPunctuation(c):
		case i > 0:
			return i
		default:
			return max(n, 1)
		}
	}
	return len(text)
}

// needsQuotes reports whether a word has a letter or a digit, but is neither an
// identifier nor a whole number.
func needsQuotes(word []byte) bool {
	letters, digits := 0, 0
	for i, c := range word {
		if '0' <= c && c <= '9' {
			digits++
		} else if isWordAt(word, i) {
			letters++
		}
	}
	return letters+digits > 0 && (letters+digits < len(word) || letters > 0 && word[0] <= '9')
}

// isList reports whether the subgraph that goes on with text has only nodes.
func isList(text []byte) bool {
	end := bytes.IndexAny(text, "{}>→")
	return end >= 0 && text[end] == '}'
}
