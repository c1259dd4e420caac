package llvm

import "strings"

// A tokenKind is one of these, or else the punctuation mark itself.
type tokenKind byte

const (
	tEnd    tokenKind = 0
	tBad    tokenKind = '?' // a stray byte, or a string or comment that is not closed
	tWord   tokenKind = 'w'
	tNumber tokenKind = '0'
	tLabel  tokenKind = 'L' // name:
	tString tokenKind = '"'
	tLocal  tokenKind = '%'
	tGlobal tokenKind = '@'
	tMeta   tokenKind = '!' // !name, !7, or the ! before a string or a brace
	tHash   tokenKind = '#' // #7 or #dbg_value
	tCaret  tokenKind = '^' // an entry of a summary
)

// oldLabel starts the comment that stands for a numbered label before LLVM 9.
const oldLabel = "; <label>:"

// What LLVM prints for an operand that has left its function, or is missing.
var lostOperands = [...]string{"<badref>", "<null operand!>"}

type token struct {
	text      string // as written, with sigil, quotes or colon
	pos, line int32
	kind      tokenKind
	spaced    bool // white space or a comment precedes it
	first     bool // on its line
}

// A lexer is a position in a text. Copy it to look ahead.
type lexer struct {
	src       string
	pos       int
	line      int32
	labelLine int32 // of an oldLabel comment just before tok, or 0
	tok       token
}

var nameBytes = func() (set [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._" {
		set[c] = true
	}
	return set
}()

func isDigit(c byte) bool { return c-'0' <= 9 }

// next moves to the next token and returns its kind.
func (l *lexer) next() tokenKind {
	from, line := l.pos, l.line
	start := l.skipSpace()
	t := &l.tok
	t.pos = int32(start)
	t.line = l.line
	t.spaced = start > from
	t.first = l.line > line || from == 0
	t.kind, l.pos = l.scan(start)
	t.text = l.src[start:l.pos]
	return t.kind
}

// skipSpace returns the position after white space and comments.
func (l *lexer) skipSpace() int {
	s, i := l.src, l.pos
	l.labelLine = 0
	for ; i < len(s); i++ {
		switch s[i] {
		case ' ', '\t', '\r':
		case '\n':
			l.line++
		case ';':
			if strings.HasPrefix(s[i:], oldLabel) {
				l.labelLine = l.line
			}
			n := strings.IndexByte(s[i:], '\n')
			if n < 0 {
				return len(s)
			}
			i += n - 1
		case '/':
			if !strings.HasPrefix(s[i:], "/*") {
				return i
			}
			n := strings.Index(s[i+2:], "*/")
			if n < 0 {
				return i
			}
			l.line += int32(strings.Count(s[i:i+2+n], "\n"))
			i += n + 3
		default:
			return i
		}
	}
	return i
}

// scan returns the kind and the end of the token that starts at i.
func (l *lexer) scan(i int) (tokenKind, int) {
	if i == len(l.src) {
		return tEnd, i
	}
	c := l.src[i]
	if nameBytes[c] || c == '+' {
		return l.scanWord(i)
	}
	switch c {
	case ',', '=', '(', ')', '[', ']', '{', '}', '>', '*', '|', ':':
		return tokenKind(c), i + 1
	case '%', '@':
		if l.at(i+1) == '"' {
			return l.scanString(tokenKind(c), i+1)
		}
		if end := l.nameEnd(i + 1); end > i+1 {
			return tokenKind(c), end
		}
	case '!', '#', '^':
		end := l.nameEnd(i + 1)
		for l.at(end) == '\\' {
			end = l.nameEnd(end + 1)
		}
		return tokenKind(c), end
	case '"':
		kind, end := l.scanString(tString, i)
		if kind == tString && l.at(end) == ':' {
			return tLabel, end + 1
		}
		return kind, end
	case '<':
		for _, lost := range lostOperands {
			if strings.HasPrefix(l.src[i:], lost) {
				return tLocal, i + len(lost)
			}
		}
		return '<', i + 1
	}
	return tBad, i + 1
}

func (l *lexer) scanWord(i int) (tokenKind, int) {
	c, end := l.src[i], l.nameEnd(i+1)
	switch {
	case l.at(end) == ':':
		return tLabel, end + 1
	case !isDigit(c) && (c != '-' && c != '+' || !isDigit(l.at(i+1))):
		return tWord, end
	case l.at(end) == '+' && l.src[end-1]|0x20 == 'e':
		end = l.nameEnd(end + 1)
	}
	return tNumber, end
}

func (l *lexer) scanString(kind tokenKind, quote int) (tokenKind, int) {
	n := strings.IndexByte(l.src[quote+1:], '"')
	if n < 0 {
		return tBad, quote + 1
	}
	l.line += int32(strings.Count(l.src[quote+1:quote+1+n], "\n"))
	return kind, quote + n + 2
}

func (l *lexer) nameEnd(i int) int {
	s := l.src
	for i < len(s) && nameBytes[s[i]] {
		i++
	}
	return i
}

// at returns the byte at i, or 0 past the end.
func (l *lexer) at(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}
