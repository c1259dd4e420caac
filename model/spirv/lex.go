package spirv

import (
	"bytes"
	"strings"

	"github.com/cfgstep/cfgstep/model/internal/comments"
)

// A token is a run of text between blanks. It is empty at the end.
type token struct {
	text     string
	at, line int
}

// A lexer yields tokens with one of lookahead, which tells an operand %a from
// the start of %a = OpNext.
type lexer struct {
	src         string
	at, line    int
	token, peek token
	comments    []comments.Comment // all so far
}

func newLexer(src string, firstLine int) lexer {
	l := lexer{src: src, line: firstLine + 1}
	l.advance()
	l.advance()
	return l
}

var endsToken = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, ';': true, '(': true, ')': true, ',': true}

// advance returns the current token and moves on.
func (l *lexer) advance() token {
	l.skipBlanks()
	src := l.src
	at := l.at
	line := l.line
	end := at
	for end < len(src) && !endsToken[src[end]] {
		end++
		if src[end-1] == '"' {
			end = stringEnd(src, end)
			l.line = line + strings.Count(src[at:end], "\n")
			break
		}
	}
	if end == at && at < len(src) { // punctuation, which only OpUnknown has
		end++
	}
	t := l.token
	l.token = l.peek
	l.peek = token{src[at:end], at, line}
	l.at = end
	return t
}

func (l *lexer) skipBlanks() {
	for ; l.at < len(l.src); l.at++ {
		switch l.src[l.at] {
		case ' ', '\t', '\r':
		case '\n':
			l.line++
		case ';':
			comment, _, _ := strings.Cut(l.src[l.at:], "\n")
			l.comments = append(l.comments, comments.At(l.src, l.at, l.at+len(comment), int32(l.line)))
			l.at += len(comment) - 1
		default:
			return
		}
	}
}

// stringEnd returns the offset after the closing quote, or the end of src.
func stringEnd(src string, at int) int {
	for ; at < len(src); at++ {
		switch src[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(src)
}

// unquote returns the value of a string token. A backslash stands for the
// character after it, so \n is the letter n.
func unquote(text string) (string, bool) {
	if text[0] != '"' {
		return "", false
	}
	value := make([]byte, 0, len(text))
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return string(value), true
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		value = append(value, text[i])
	}
	return "", false
}

// atBoundary reports whether the current token cannot be an operand.
func (l *lexer) atBoundary() bool {
	text := l.token.text
	return text == "" || isMnemonic(text) || text[0] == '%' && l.peek.text == "="
}

func isMnemonic(text string) bool {
	return len(text) > 2 && text[:2] == "Op" && 'A' <= text[2] && text[2] <= 'Z'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool { return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsText reports whether data, after blanks and comments, starts like SPIR-V assembly.
func IsText(data []byte) bool {
	for {
		data = bytes.TrimLeft(data, " \t\r\n")
		if !bytes.HasPrefix(data, []byte(";")) {
			break
		}
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	const enough = 4096
	l := newLexer(string(data[:min(len(data), enough)]), 0)
	first := l.advance().text
	switch {
	case strings.HasPrefix(first, "%"):
		return l.token.text == "=" && isMnemonic(l.peek.text)
	case strings.HasPrefix(first, "!"):
		word, err := parseInt(first[1:], uint32Type)
		return err == nil && word>>16 != 0 && l.token.text != "="
	}
	return isMnemonic(first)
}
