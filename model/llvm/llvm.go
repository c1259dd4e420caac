// Package llvm reads and writes LLVM IR text as a dialect of package ir.
//
// The reader parses the structure of each statement, and as it goes copies
// the statement's text with a hole for every operand. That template is what
// the writer fills in, so attributes, metadata and instructions that this
// package does not know pass through.
//
// Every ir.Op of this dialect also has a method Key() string. It returns all
// that affects the Op's meaning besides its operands, and leaves out the
// numbers of metadata and attribute groups, which differ between dumps.
package llvm

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// The limits on input.
const (
	maxSize    = 512 << 20 // bytes of a piece
	maxNesting = 256       // of types, constants and metadata operands
	maxAlias   = 512       // bytes in the spelling of a type that has an alias
)

// Options control Read.
type Options struct {
	FirstLine int // added to line numbers
}

// A Piece is a module, some functions, or blocks without their define.
type Piece struct {
	Text      []byte
	FirstLine int    // added to line numbers
	Func      string // the Name of the function that bare blocks belong to
}

// Read parses LLVM IR text. Code that LLVM's verifier would reject is read;
// text that is not IR gives an *ir.ReadError.
func Read(data []byte, opt Options) (*ir.Module, error) {
	return ReadPieces([]Piece{{Text: data, FirstLine: opt.FirstLine}})
}

// ReadPieces makes one module of several texts. A function replaces the one
// of the same name from an earlier piece. Bare blocks, as a loop pass prints
// them, become a function that is Partial.
func ReadPieces(pieces []Piece) (*ir.Module, error) {
	return readWith(pieces, func(texts []string) *reader { return newReader(hasTypedPointers(texts)) })
}

// CanReplace reports whether Replace may be given m. The address of a block,
// once it has left its function, ties the two together.
func CanReplace(m *ir.Module) bool {
	d, ok := m.Dialect.(*dialect)
	return ok && !d.addresses
}

// Replace returns a module that was read, with the functions of some pieces in
// place of their namesakes. The two modules share all other functions.
func Replace(m *ir.Module, pieces []Piece) (*ir.Module, error) {
	return readWith(pieces, func([]string) *reader { return resume(m) })
}

func readWith(pieces []Piece, start func(texts []string) *reader) (m *ir.Module, err error) {
	for _, p := range pieces {
		if len(p.Text) > maxSize {
			return nil, &ir.ReadError{Msg: fmt.Sprintf("LLVM IR of more than %d MiB is not read", maxSize>>20)}
		}
	}
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *ir.ReadError:
			m, err = nil, p
		default:
			panic(p)
		}
	}()
	texts := make([]string, len(pieces))
	for i, p := range pieces {
		texts[i] = string(p.Text)
	}
	r := start(texts)
	for i, p := range pieces {
		r.readPiece(texts[i], p)
	}
	return r.finish(), nil
}

// hasTypedPointers reports whether the first pointer type is written as i8*
// rather than ptr. An alloca needs the answer before any pointer is spelled.
func hasTypedPointers(texts []string) bool {
	old := false
	for _, text := range texts {
		old = old || strings.Contains(text, oldLabel)
		if !strings.Contains(text, "*") && !strings.Contains(text, "ptr") {
			continue
		}
		for l := (lexer{src: text}); l.next() != tEnd && l.tok.kind != tBad; {
			if l.tok.kind == '*' || l.tok.text == "ptr" {
				return l.tok.kind == '*'
			}
		}
	}
	return old
}

// IsBitcode reports whether data is LLVM bitcode, bare or in its wrapper.
func IsBitcode(data []byte) bool {
	return bytes.HasPrefix(data, []byte("BC\xc0\xde")) || bytes.HasPrefix(data, []byte("\xde\xc0\x17\x0b"))
}

// IsText reports whether data, after any comments, starts as LLVM IR does.
func IsText(data []byte) bool {
	const window = 1 << 20
	l := lexer{src: string(data[:min(len(data), window)])}
	var t [3]token
	for i := range t {
		l.next()
		t[i] = l.tok
	}
	switch first := t[0]; first.kind {
	case tEnd:
		return strings.HasPrefix(l.src, "; ModuleID = ")
	case tGlobal, tMeta:
		return t[1].kind == '='
	case tLocal:
		return t[1].kind == '=' && (t[2].text == "type" || opcodes[t[2].text] != unknownOp)
	case tLabel:
		return t[1].kind == tLocal && t[2].kind == '=' || startsInstr(t[1], t[2])
	case tWord:
		switch first.text {
		case "define", "declare":
			line, _, named := strings.Cut(l.src[first.pos:], "@") // an attribute such as range(...) may come first
			return named && strings.Count(line, "(") == strings.Count(line, ")") && strings.Count(line, "\n") < 3
		case "target", "module":
			return t[1].text == "triple" || t[1].text == "datalayout" || t[1].text == "asm"
		case "attributes":
			return t[1].kind == tHash
		case "source_filename":
			return t[1].kind == '='
		}
		return t[2].text == "comdat" || startsInstr(first, t[1])
	}
	return false
}

// startsInstr tells an instruction from prose that starts with store or call.
func startsInstr(op, after token) bool {
	return opcodes[op.text] != unknownOp && after.kind == tWord && isTypeWord(after.text)
}
