package yul

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/cfgstep/cfgstep/model/ir"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word                // a name or a keyword
	number
	quoted // a string, which may have the prefix hex
	punctuation
	stray // a character that starts no token
)

type token struct {
	text     string
	at, line int32
	kind     tokenKind
}

// String returns the token as a message names it.
func (t token) String() string {
	if t.kind == endOfText {
		return "the end of the input"
	}
	return fmt.Sprintf("%.40q", t.text)
}

// A lexer gives tokens one at a time. It never fails: what is malformed is a
// stray token, which no rule of the parser accepts.
type lexer struct {
	src  string
	at   int
	line int32
}

// fail unwinds Read with an error at a token.
func (l *lexer) fail(t token, format string, args ...any) {
	start := strings.LastIndexByte(l.src[:t.at], '\n') + 1
	panic(&ir.ReadError{Line: int(t.line), Col: utf8.RuneCountInString(l.src[start:t.at]) + 1,
		Msg: fmt.Sprintf(format, args...)})
}

func (l *lexer) advance(n int) {
	l.line += int32(strings.Count(l.src[l.at:l.at+n], "\n"))
	l.at += n
}

// restOfLine returns the text up to the next line break.
func (l *lexer) restOfLine() string {
	line, _, _ := strings.Cut(l.src[l.at:], "\n")
	return line
}

// skipSpace passes white space and comments. It stops at a comment that has no end.
func (l *lexer) skipSpace() {
	for l.at < len(l.src) {
		switch rest := l.src[l.at:]; {
		case rest[0] == '\n':
			l.at, l.line = l.at+1, l.line+1
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			l.at++
		case strings.HasPrefix(rest, "//"):
			l.at += len(l.restOfLine())
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			l.advance(strings.Index(rest[2:], "*/") + len("/**/"))
		default:
			return
		}
	}
}

func (l *lexer) scan() token {
	l.skipSpace()
	kind, n := measure(l.src[l.at:])
	t := token{l.src[l.at : l.at+n], int32(l.at), l.line, kind}
	l.advance(n)
	return t
}

// measure returns the kind and the length of the token that text starts with.
func measure(text string) (tokenKind, int) {
	if text == "" {
		return endOfText, 0
	}
	n := 0
	for n < len(text) && (isLetter(text[n]) || isDigit(text[n]) || n > 0 && text[n] == '.') {
		n++
	}
	switch {
	case n > 0 && isDigit(text[0]):
		return number, n
	case (n == 0 || text[:n] == "hex") && n < len(text) && (text[n] == '"' || text[n] == '\''):
		return measureString(text, n)
	case n > 0:
		return word, n
	case strings.HasPrefix(text, ":="), strings.HasPrefix(text, "->"):
		return punctuation, 2
	case strings.IndexByte("{}(),", text[0]) >= 0:
		return punctuation, 1
	case strings.HasPrefix(text, "/*"):
		return stray, 2
	}
	_, n = utf8.DecodeRuneInString(text)
	return stray, n
}

func measureString(text string, quote int) (tokenKind, int) {
	for i := quote + 1; i < len(text) && text[i] != '\n'; i++ {
		switch {
		case text[i] == text[quote]:
			return quoted, i + 1
		case strings.HasPrefix(text[i:], "\\\r\n"):
			i += 2
		case text[i] == '\\':
			i++
		}
	}
	return stray, quote + 1
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isKeyword(text string) bool {
	switch text {
	case "function", "let", "if", "switch", "case", "default", "for", "break", "continue", "leave", "true", "false":
		return true
	}
	return false
}

func (t token) isName() bool { return t.kind == word && !isKeyword(t.text) }

func (t token) isLiteral() bool {
	return t.kind == number || t.kind == quoted || t.text == "true" || t.text == "false"
}
