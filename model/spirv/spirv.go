// Package spirv reads and writes SPIR-V, as a binary or as assembly, and is the
// ir.Dialect of the modules that it reads.
//
// Both forms first become a stream of words, which is lifted into the IR. An
// instruction's Args are its words after the result id, one operand a word,
// except where ir.Kind lays them out otherwise. The result type is the Type of
// the symbol that it defines.
//
// A broken module is represented as follows. Each definition of a repeated id
// is a symbol of its own with the same Num, and uses go to the first. An id
// that is undefined, or is local to another function, is a Global without a
// Def; as a target it is a label without a block. Blocks outside every function
// form a Func whose Global is ir.NoGlobal. A malformed control instruction, or
// one outside a function, is Plain.
//
// The limits are the specification's: an id bound of 4,194,303, and 65,535 words
// in an instruction. Input past either is refused.
package spirv

import (
	"encoding/binary"
	"fmt"

	"github.com/cfgstep/cfgstep/model/internal/comments"
	"github.com/cfgstep/cfgstep/model/ir"
)

const (
	magic       = 0x07230203
	headerWords = 5
	maxBound    = 1<<22 - 1 // the specification's universal limit on ids
	maxWords    = 1<<16 - 1 // in one instruction
)

// Options apply to assembly. A binary says all of this itself.
type Options struct {
	TargetEnv string // as spirv-as names it; sets the version
	FirstLine int    // added to line numbers, for text that is part of a larger file

	earlier earlierIDs
}

// Read returns the module in a binary or in assembly. An invalid module is
// read like any other; input that cannot be read gives an *ir.ReadError.
func Read(data []byte, opt Options) (*ir.Module, error) {
	if err := CheckTargetEnv(opt.TargetEnv); err != nil {
		return nil, err
	}
	read := assemble
	if IsBinary(data) {
		read = decode
	}
	s, err := read(data, opt)
	if err != nil {
		return nil, err
	}
	return lift(s)
}

// IsBinary reports whether data starts with the magic number, in either byte order.
func IsBinary(data []byte) bool {
	return len(data) >= 4 && (binary.LittleEndian.Uint32(data) == magic || binary.BigEndian.Uint32(data) == magic)
}

// A header holds what a binary has before its instructions.
type header struct {
	bigEndian                bool
	version                  version // 0 in text that does not state it
	generator, bound, schema uint32
}

// A stream is a module as words, with what else its text said.
type stream struct {
	header
	words []uint32           // without the header
	sets  map[uint32]*extSet // by the id of the import

	text       bool
	statements []statement
	comments   []comments.Comment
	spelled    idTable[string]       // the ids that were written as names
	rawIDs     idSet                 // offsets of ids among words that the grammar does not explain
	needs      map[*requirement]bool // of the opcodes and enumerants used
}

// A statement places a run of words in the text.
type statement struct{ at, line int32 }

func decode(data []byte, _ Options) (*stream, error) {
	if len(data) <= 4*headerWords || len(data)%4 != 0 {
		return nil, &ir.ReadError{Msg: fmt.Sprintf("byte %d: the SPIR-V binary is cut short %s", len(data),
			cutPlace(len(data)))}
	}
	big := binary.BigEndian.Uint32(data) == magic
	words := make([]uint32, len(data)/4)
	for i := range words {
		if big {
			words[i] = binary.BigEndian.Uint32(data[4*i:])
		} else {
			words[i] = binary.LittleEndian.Uint32(data[4*i:])
		}
	}
	h := header{big, version(words[1]), words[2], words[3], words[4]}
	if h.bound > maxBound {
		return nil, &ir.ReadError{Msg: fmt.Sprintf("byte 12: the id bound %d is past the limit of %d", h.bound,
			maxBound)}
	}
	return &stream{header: h, words: words[headerWords:], sets: map[uint32]*extSet{}}, nil
}

func cutPlace(size int) string {
	if size <= 4*headerWords {
		return "before its first instruction"
	}
	return "in the middle of a word"
}
