package shape

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The limits on DOT. The parser recurses on subgraphs.
const (
	maxSize     = 64 << 20  // bytes
	maxNesting  = 100       // of subgraphs
	maxAttrs    = 256       // different ones, on one node, edge or list of defaults
	maxMentions = 2_000_000 // of names and subgraphs, outside lists of attributes
	maxEdges    = 500_000
	maxNames    = 250_000 // different ones, outside lists of attributes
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
	_, rest, _ := bytes.Cut(text[len(end):], []byte(end))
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

// prepare checks the limits, and returns a copy of data that Graphviz would read
// as its author meant it, with the same lines. Names such as if.then, %5 and 1a
// are quoted, since the grammar would refuse them or cut them in two. Other
// arrows become ->, and no-break spaces between tokens become plain ones.
func prepare(data []byte, firstLine int) ([]byte, error) {
	if len(data) > maxSize {
		return nil, &ir.ReadError{Msg: fmt.Sprintf("DOT of more than %d MiB is not read", maxSize>>20)}
	}
	text := make([]byte, 0, len(data))
	names := map[string]bool{}
	var depth, edges, mentions int
	inAttrs := false
	for rest := data; len(rest) > 0; {
		token := rest[:tokenLen(rest)]
		rest = rest[len(token):]
		switch c := token[0]; {
		case commentLen(token) > 0:
		case unusualSpaceLen(token) > 0:
			token = []byte(" ")
		case c == '{':
			depth++
			mentions++
		case c == '}':
			depth--
		case c == '[', c == ']':
			inAttrs = c == '['
		case arrowLen(token) > 0:
			edges++
			token = []byte("->")
		case c == '"', c == '<', !isPunctuation(c):
			if !inAttrs {
				mentions++
			}
			if !inAttrs && !names[string(token)] {
				names[string(token)] = true
			}
			if c != '"' && c != '<' && needsQuotes(token) {
				token = fmt.Appendf(nil, `"%s"`, token)
			}
		}
		if depth > maxNesting || edges > maxEdges || len(names) > maxNames || mentions > maxMentions {
			return nil, &ir.ReadError{
				Line: firstLine + 1 + bytes.Count(text, []byte("\n")),
				Msg: fmt.Sprintf("DOT may have at most %d names, %d edges, %d mentions of names, and subgraphs %d deep",
					maxNames, maxEdges, maxMentions, maxNesting),
			}
		}
		text = append(text, token...)
	}
	return text, nil
}

// unusualSpaceLen returns the length of the space outside ASCII that text starts with, or 0.
func unusualSpaceLen(text []byte) int {
	r, size := utf8.DecodeRune(text)
	if size > 1 && (unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff') {
		return size
	}
	return 0
}

func isWordAt(text []byte, i int) bool {
	c := text[i]
	return c == '_' || c >= utf8.RuneSelf || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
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
		if isWordAt(text, i) && c < utf8.RuneSelf {
			continue
		}
		n := max(commentLen(text[i:]), arrowLen(text[i:]), unusualSpaceLen(text[i:]))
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
// identifier nor a numeral.
func needsQuotes(word []byte) bool {
	letters, digits := 0, 0
	for i, c := range word {
		if '0' <= c && c <= '9' {
			digits++
		} else if isWordAt(word, i) {
			letters++
		}
	}
	isIdentifier := letters+digits == len(word) && word[0] > '9'
	return letters+digits > 0 && !isIdentifier && !isNumeral(word)
}

// isNumeral reports whether a word is a number, such as 7, -1 or .5.
func isNumeral(word []byte) bool {
	digits := bytes.Replace(bytes.TrimPrefix(word, []byte("-")), []byte("."), nil, 1)
	return len(digits) > 0 && len(bytes.Trim(digits, "0123456789")) == 0
}
