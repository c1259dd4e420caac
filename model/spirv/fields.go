package spirv

import (
	"encoding/binary"
	"slices"
	"strings"
)

// A pattern yields the operands that an instruction still expects. They depend
// on earlier ones: an enumerant brings its parameters.
type pattern struct {
	rest  []operand
	outer [][]operand
	parts []*enumerant // of the last enum
}

func (p *pattern) reset(operands []operand) { p.rest, p.outer = operands, p.outer[:0] }

func (p *pattern) push(operands []operand) {
	if len(operands) > 0 {
		p.rest, p.outer = operands, append(p.outer, p.rest)
	}
}

// next returns the next operand, which is never a pair. Unless its count is
// once, the instruction may end before it.
func (p *pattern) next() (operand, bool) {
	for len(p.rest) == 0 {
		last := len(p.outer) - 1
		if last < 0 {
			return operand{}, false
		}
		p.rest, p.outer = p.outer[last], p.outer[:last]
	}
	o := p.rest[0]
	if o.count != repeated {
		p.rest = p.rest[1:]
	}
	if kindCaseAndID <= o.kind && o.kind < firstEnum {
		p.push(pairs[o.kind][1:])
		o.kind = pairs[o.kind][0].kind
	}
	return o, true
}

// choose expects the parameters of an enum's value, and reports whether the
// grammar knows the value.
func (p *pattern) choose(e *enum, value uint32) (known bool) {
	p.parts, known = e.parts(p.parts[:0], value)
	for _, part := range slices.Backward(p.parts) {
		p.push(part.params)
	}
	return known
}

// A field is a run of words that form one operand.
type field struct {
	kind    kind
	at, end int
}

// A splitter divides instructions into fields.
type splitter struct {
	pattern
	sets   map[uint32]*extSet // by the id of the import
	fields []field
}

// split divides the words that follow op's result. The fields cover them all,
// and last until the next call. It reports whether the words are neither too
// few nor too many; after a value that the grammar lacks, any number will do.
func (s *splitter) split(op *opInfo, words []uint32, caseWords int) (fields []field, fits bool) {
	s.fields = s.fields[:0]
	s.reset(op.operands)
	for at := 0; ; {
		o, expected := s.next()
		if at == len(words) {
			return s.fields, !expected || o.count != once
		}
		size := 0
		if expected {
			size = s.measure(o.kind, words, at, caseWords)
		}
		if size <= 0 || at+size > len(words) {
			s.fields = append(s.fields, field{kindRaw, at, len(words)})
			return s.fields, size == unknownValue
		}
		s.fields = append(s.fields, field{o.kind, at, at + size})
		at += size
	}
}

const unknownValue = -1

// measure returns the size of the operand at words[at]: 0 if it is malformed,
// or unknownValue. It adjusts the pattern to the operand's value.
func (s *splitter) measure(k kind, words []uint32, at, caseWords int) int {
	switch w := words[at]; k {
	case kindID, kindWord, kindFloat:
	case kindString:
		return stringWords(words[at:])
	case kindNumber:
		return len(words) - at
	case kindCase:
		return caseWords
	case kindExtInst:
		set := s.sets[words[0]]
		if inst := set.numbered(w); inst != nil {
			s.reset(inst.operands)
		} else if !set.isNonSemantic() {
			return unknownValue
		}
	case kindOpcode:
		inner := specConstantOp(lookupOp(w))
		if inner == nil {
			return unknownValue
		}
		s.reset(inner.operands)
	default:
		if !s.choose(k.enum(), w) {
			return unknownValue
		}
	}
	return 1
}

// specConstantOp returns op if OpSpecConstantOp can hold it, or else nil.
func specConstantOp(op *opInfo) *opInfo {
	if op == nil || !op.typed || op.class == classConstantCreation || op.class == classExtension {
		return nil
	}
	return op
}

// stringWords returns the size of the string that starts words, or 0 unless
// it is ended and padded with zeros.
func stringWords(words []uint32) int {
	for i, w := range words {
		for shift := 0; shift < 32; shift += 8 {
			if w>>shift == 0 {
				return i + 1
			}
			if w>>shift&0xff == 0 {
				return 0
			}
		}
	}
	return 0
}

// decodeString returns the string that starts words.
func decodeString(words []uint32) string {
	b := make([]byte, 0, 64)
	for _, w := range words {
		b = binary.LittleEndian.AppendUint32(b, w)
		if w>>24 == 0 {
			break
		}
	}
	s, _, _ := strings.Cut(string(b), "\x00")
	return s
}

func appendString(words []uint32, s string) []uint32 {
	for at := 0; at <= len(s); at += 4 {
		var b [4]byte
		copy(b[:], s[at:])
		words = append(words, binary.LittleEndian.Uint32(b[:]))
	}
	return words
}
