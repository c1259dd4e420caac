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

	// Alone marks a function that LLVM printed without its module. Its numbers of
	// metadata and attribute groups mean nothing in the other pieces.
	Alone bool
	// Group is the attribute group, such as #2, that the other pieces know such a
	// function by. It stands in for the number that the function was printed with.
	Group string
	// Lines, if set, holds the number of each line of a text that defines Func, for its blocks and instructions.
	Lines []int32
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
