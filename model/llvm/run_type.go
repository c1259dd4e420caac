package llvm

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A shape says how a type lies in registers and in memory.
type shape struct {
	scalars     sem.Type // nil until asked for
	count       int64    // of scalars, or more than any value has
	size, align int64
	offsets     []int64 // of fields
}

const maxTypeSize = 1 << 61

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

func (s *semantics) shape(t *typ) *shape {
	sh, seen := s.shapes[t]
	if sh != nil {
		return sh
	}
	if t == nil || seen || t.kind == unseenType || t.kind == opaqueType || t.scalable {
		sem.Refuse("the size of a type is not known")
	}
	s.shapes[t], sh = nil, &shape{align: 1}
	switch t.kind {
	case voidType, metadataType, funcType:
	case structType:
		for _, field := range t.elems {
			part := s.shape(field)
			if !t.packed {
				sh.size, sh.align = roundUp(sh.size, part.align), max(sh.align, part.align)
			}
			sh.offsets = append(sh.offsets, sh.size)
			sh.size = min(sh.size+part.size, maxTypeSize)
			sh.count += part.count
		}
	case arrayType, vectorType:
		part, n := s.shape(t.elems[0]), int64(min(t.n, math.MaxInt32))
		sh.size = int64(min(t.n, uint64(maxTypeSize/max(part.size, 1)))) * part.size
		sh.align = part.align
		sh.count = n * part.count
		if width := n * int64(s.stored(t.elems[0]).Bits); t.kind == vectorType {
			sh.size, sh.align = (width+7)/8, s.target.alignment("v", width)
		}
	default:
		width, letter := int64(s.stored(t).Bits), "i"
		if t.kind != intType {
			letter = "f"
		}
		sh.scalars, sh.count = sem.Type{scalarOf(t)}, 1
		sh.size, sh.align = (width+7)/8, s.target.alignment(letter, width)
		if t.kind == pointerType {
			sh.size, sh.align = int64(s.target.pointerBits(t.n)+7)/8, s.target.pointer(t.n).align
		}
	}
	sh.size, sh.count = roundUp(sh.size, sh.align), min(sh.count, sem.MaxScalars+1)
	s.shapes[t] = sh
	return sh
}

// preferredAlign returns the alignment of a variable that states none.
func (s *semantics) preferredAlign(t *typ) int64 {
	const most = 8
	sh := s.shape(t)
	if t.kind == structType {
		return max(sh.align, most)
	}
	return max(sh.align, min(sh.size&-sh.size, most))
}

// scalarOf returns the register for a type without parts. Floats of more than
// 64 bits are only moved, so they are held as integers.
func scalarOf(t *typ) sem.Scalar {
	switch {
	case t.kind == pointerType:
		return sem.Ptr
	case t.text == "bfloat":
		return sem.Scalar{Kind: sem.BFloat, Bits: 16}
	case t.kind == floatType && t.n <= 64:
		return sem.Scalar{Kind: sem.Float, Bits: int(t.n)}
	case t.kind == intType || t.kind == floatType:
		return sem.Scalar{Bits: int(t.n)}
	}
	return sem.I64
}

// stored returns how a type without parts is held in memory.
func (s *semantics) stored(t *typ) sem.Scalar {
	if t.kind == pointerType && s.target.pointerBits(t.n) < 64 {
		return sem.I32
	}
	return scalarOf(t)
}

func (s *semantics) Type(g ir.Global) sem.Type { return s.scalars(typeOf(s.m, g)) }

func (s *semantics) scalars(t *typ) sem.Type {
	sh := s.shape(t)
	if sh.count > sem.MaxScalars {
		sem.Refuse("a value may have at most %d scalars", sem.MaxScalars)
	}
	if sh.scalars == nil && sh.count > 0 {
		for _, part := range t.elems {
			sh.scalars = append(sh.scalars, s.scalars(part)...)
		}
		if t.kind != structType {
			sh.scalars = slices.Repeat(sh.scalars, int(t.n))
		}
	}
	return sh.scalars
}

// offset returns where a field or an element lies.
func (s *semantics) offset(t *typ, i uint64) int64 {
	if t.kind == structType {
		return s.shape(t).offsets[i]
	}
	if t.kind == vectorType {
		return int64(i) * int64(s.stored(t.elems[0]).Bytes())
	}
	return int64(i) * s.shape(t.elems[0]).size
}

// A slot is where memory holds one scalar of a value, and as what.
type slot struct {
	sem.Scalar
	offset int64
}

func (s *semantics) slots(t *typ) (all []slot) {
	switch {
	case len(s.scalars(t)) == 0:
		return nil
	case t.kind != structType && t.kind != arrayType && t.kind != vectorType:
		if t.kind == pointerType && s.shape(t).size < 4 {
			sem.Refuse("pointers of fewer than 32 bits cannot be held in memory")
		}
		return []slot{{Scalar: s.stored(t)}}
	}
	n := t.n
	if t.kind == structType {
		n = uint64(len(t.elems))
	}
	for i := range n {
		for _, part := range s.slots(t.elem(i)) {
			all = append(all, slot{part.Scalar, part.offset + s.offset(t, i)})
		}
	}
	return all
}

// packed returns the integer as which memory holds a vector whose elements do
// not fill their bytes, such as <8 x i1>.
func (s *semantics) packed(t *typ) (sem.Type, bool) {
	if t.is(vectorType) && t.elems[0].kind == intType && int64(t.elems[0].n) != 8*s.shape(t.elems[0]).size {
		return sem.Type{{Bits: int(t.n * t.elems[0].n)}}, true
	}
	return nil, false
}
