package yul

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/holiman/uint256"
)

const wordSize = 32

// literal returns the word that a token stands for. A string is aligned left.
func (l *lexer) literal(t token) *Literal {
	c := &Literal{text: t.text}
	switch {
	case t.kind == quoted:
		data := l.bytesOf(t)
		if len(data) > wordSize {
			l.fail(t, "this string has %d bytes, and a word holds %d", len(data), wordSize)
		}
		c.Value.SetBytes(append(data, make([]byte, wordSize-len(data))...))
	case t.kind == number:
		c.Value = l.number(t)
	case t.text == "true":
		c.Value.SetOne()
	}
	return c
}

func (l *lexer) number(t token) (n uint256.Int) {
	digits, isHex := strings.CutPrefix(t.text, "0x")
	var err error
	switch {
	case isHex && digits != "" && strings.Trim(digits, "0123456789abcdefABCDEF") == "":
		digits = strings.TrimLeft(digits, "0")
		if digits != "" {
			err = n.SetFromHex("0x" + digits)
		}
	case !isHex && strings.Trim(digits, "0123456789") == "" && (digits[0] != '0' || digits == "0"):
		err = n.SetFromDecimal(digits)
	default:
		l.fail(t, "%s is not a number: write decimal digits without a leading zero, or 0x and hexadecimal ones", t)
	}
	if err != nil {
		l.fail(t, "this number does not fit in 256 bits")
	}
	return n
}

// bytesOf returns the contents of a string.
func (l *lexer) bytesOf(t token) []byte {
	text, isHex := strings.CutPrefix(t.text, "hex")
	text = text[1 : len(text)-1]
	if isHex {
		data, err := hex.DecodeString(strings.ReplaceAll(text, "_", ""))
		if err != nil {
			l.fail(t, "a hex string holds pairs of hexadecimal digits")
		}
		return data
	}
	var data []byte
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		data = append(data, plain...)
		if !escaped {
			return data
		}
		data, text, escaped = unescape(data, rest)
		if !escaped {
			l.fail(t, `this string has an escape other than \\, \", \', \n, \r, \t, \xNN and \uNNNN`)
		}
	}
}

// unescape appends what the text after a backslash stands for.
func unescape(data []byte, text string) (more []byte, rest string, ok bool) {
	if i := strings.IndexByte(`\"'nrt`, text[0]); i >= 0 {
		return append(data, "\\\"'\n\r\t"[i]), text[1:], true
	}
	if rest, ok := strings.CutPrefix(strings.TrimPrefix(text, "\r"), "\n"); ok {
		return data, rest, true
	}
	end := 1 + 2*(strings.IndexByte("xu", text[0])+1)
	if end > len(text) {
		return nil, "", false
	}
	n, err := strconv.ParseUint(text[1:end], 16, 16)
	if text[0] == 'x' {
		return append(data, byte(n)), text[end:], err == nil
	}
	return utf8.AppendRune(data, rune(n)), text[end:], err == nil
}
