package interp

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// An Input is what a run starts from: words in named regions, and a seed for
// all the rest. A word is drawn from the seed when it is first read, to suit
// the type that reads it, and is then kept. So every program that runs on an
// Input sees the same words. With seed 0 they are zeros.
type Input struct {
	Seed   uint64
	Lanes  int // how many of the workgroup run; 0 for all
	Words  map[Place]InputWord
	Shapes map[string]Shape // of objects that the caller passes; one without is writable and unlimited
	Calls  []string         // if not nil, the entries that are called in turn
	// Specialized holds the constants of a shader that are not at their defaults. It is never changed in place.
	Specialized map[string]uint64
	lengths     map[string]int // in bytes, of the regions that the user wrote out
	given       int            // how many words the user wrote
}

// A Place is a word of a region.
type Place struct {
	Region string
	Word   int64
}

// An InputWord is what an input has at a Place.
type InputWord struct {
	Bits  uint32
	Kind  WordKind
	Flags sem.Flags // Poison, or Unstable for undef
}

// WordKind says how a word is shown.
type WordKind uint8

// The kinds of word.
const (
	IntWord WordKind = iota
	FloatWord
	PointerWord // either half of one
)

func kindOf(s sem.Scalar) WordKind {
	switch s {
	case sem.F32:
		return FloatWord
	case sem.Ptr:
		return PointerWord
	}
	return IntWord
}

// IsZero reports whether the word is a plain number, and zero.
func (w InputWord) IsZero() bool { return w.Bits == 0 && w.Flags == 0 && w.Kind != PointerWord }

func (w InputWord) cell() sem.Cell {
	if w.Flags&sem.Unstable != 0 {
		return sem.UndefinedCell(32)
	}
	return sem.Cell{Bits: uint64(w.Bits), Taint: sem.Taint{Flags: w.Flags}}
}

// A Shape limits an object that the caller passes.
type Shape struct {
	Size     int64 // in bytes, if it is Sized
	Sized    bool
	Constant bool
}

// Seeded returns the input that takes everything from a seed.
func Seeded(seed uint64) *Input { return &Input{Seed: seed, Words: map[Place]InputWord{}} }

// Clone returns a copy that can be changed apart from in.
func (in *Input) Clone() *Input {
	c := *in
	c.Words = maps.Clone(in.Words)
	c.Shapes = maps.Clone(in.Shapes)
	return &c
}

// Places returns the words of the input in order.
func (in *Input) Places() []Place {
	return slices.SortedFunc(maps.Keys(in.Words), func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.Region, b.Region), cmp.Compare(a.Word, b.Word))
	})
}

// A Source is a scalar that a run read from its input.
type Source struct {
	Region string
	Offset int64
	Scalar sem.Scalar
	Role   Role
}

// Role says what a part of the input is to the program.
type Role uint8

// The roles.
const (
	MemoryRole Role = iota
	ArgumentRole
	ResultRole    // of an outside call
	BehaviourRole // likewise
	FailureRole   // which allocation fails, or which volatile load finds a change
)

func (run *Run) roleOf(region string) Role {
	if run.arguments[region] != nil {
		return ArgumentRole
	}
	return MemoryRole
}

// Get returns the bits of a scalar. What no run has drawn yet is zero.
func (in *Input) Get(src Source) (bits uint64) {
	for i := range int64(src.Scalar.Bytes()) {
		at := src.Offset + i
		bits |= uint64(byte(in.Words[Place{src.Region, at >> 2}].Bits>>(at&3*8))) << (8 * i)
	}
	return bits
}

// Set replaces a scalar by some bits.
func (in *Input) Set(src Source, bits uint64) {
	bits &= sem.Mask(src.Scalar.Bits)
	for i := range int64(src.Scalar.Bytes()) {
		at, shift := Place{src.Region, (src.Offset + i) >> 2}, (src.Offset+i)&3*8
		word := in.Words[at].Bits&^(0xFF<<shift) | uint32(byte(bits>>(8*i)))<<shift
		in.Words[at] = InputWord{Bits: word, Kind: kindOf(src.Scalar)}
	}
}

// Spoil replaces a scalar by poison, or by undef for sem.Unstable.
func (in *Input) Spoil(src Source, flags sem.Flags) {
	for at := src.Offset; at < src.Offset+int64(src.Scalar.Bytes()); at += 4 {
		in.Words[Place{src.Region, at >> 2}] = InputWord{Kind: kindOf(src.Scalar), Flags: flags}
	}
}

// IsSpoilt reports whether some of the input is poison or undef.
func (in *Input) IsSpoilt() bool {
	for _, w := range in.Words {
		if w.Flags != 0 {
			return true
		}
	}
	return false
}

// SetShape limits an object that the caller passes.
func (in *Input) SetShape(name string, s Shape) {
	if in.Shapes == nil {
		in.Shapes = map[string]Shape{}
	}
	in.Shapes[name] = s
}

// cell returns a scalar of the input, as a run gets it.
func (in *Input) cell(src Source) sem.Cell {
	c := in.Words[Place{src.Region, src.Offset >> 2}].cell()
	if c.Undef != 0 {
		return sem.UndefinedCell(src.Scalar.Bits)
	}
	c.Bits = in.Get(src) & sem.Mask(src.Scalar.Bits)
	return c
}

// Peek implements host.Input.
func (in *Input) Peek(name string, offset int64, s sem.Scalar) uint64 {
	return in.Get(Source{name, offset, s, MemoryRole})
}

// Offer implements host.Input.
func (in *Input) Offer(name string, s sem.Scalar, pick func(seed uint64) []uint64) {
	if _, has := in.Words[Place{name, 0}]; has || in.Seed == 0 {
		return
	}
	for i, bits := range pick(in.Seed) {
		in.Set(Source{name, int64(i) * int64(s.Bytes()), s, MemoryRole}, bits)
	}
}

// Written implements host.Input.
func (in *Input) Written(name string) ([]byte, bool) {
	n, ok := in.lengths[name]
	data := make([]byte, min(n, 4*len(in.Words)))
	for i := range data {
		data[i] = byte(in.Get(Source{name, int64(i), sem.I8, MemoryRole}))
	}
	return data, ok
}
