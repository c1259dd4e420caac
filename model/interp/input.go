package interp

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// An Input is what a run starts from: words in named regions, and a seed for
// all the rest. A word is drawn from the seed when it is first read, to suit
// the type that reads it, and is then kept. So every program that runs on an
// Input sees the same words. With seed 0 they are zeros.
type Input struct {
	Seed    uint64
	Lanes   int // how many of the workgroup run; 0 for all
	Words   map[Place]InputWord
	lengths map[string]int // in bytes, of the regions that the user wrote out
	given   int            // how many words the user wrote
}

// A Place is a word of a region.
type Place struct {
	Region string
	Word   int64
}

// An InputWord is what an input has at a Place.
type InputWord struct {
	Bits  uint32
	Float bool // it is shown as one
}

// Seeded returns the input that takes everything from a seed.
func Seeded(seed uint64) *Input { return &Input{Seed: seed, Words: map[Place]InputWord{}} }

// Clone returns a copy that can be changed apart from in.
func (in *Input) Clone() *Input {
	c := *in
	c.Words = maps.Clone(in.Words)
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
}

// Get returns the bits of a scalar. What no run has drawn yet is zero.
func (in *Input) Get(src Source) (bits uint64) {
	for i := range int64(src.Scalar.Bytes()) {
		at := src.Offset + i
		bits |= uint64(byte(in.Words[Place{src.Region, at >> 2}].Bits>>(at&3*8))) << (8 * i)
	}
	return bits
}

// Set replaces the bits of a scalar.
func (in *Input) Set(src Source, bits uint64) {
	bits &= sem.Mask(src.Scalar.Bits)
	for i := range int64(src.Scalar.Bytes()) {
		at, shift := Place{src.Region, (src.Offset + i) >> 2}, (src.Offset+i)&3*8
		in.Words[at] = InputWord{in.Words[at].Bits&^(0xFF<<shift) | uint32(byte(bits>>(8*i)))<<shift, src.Scalar == sem.F32}
	}
}

// Peek implements host.Input.
func (in *Input) Peek(name string, offset int64, s sem.Scalar) uint64 {
	return in.Get(Source{name, offset, s})
}

// Offer implements host.Input.
func (in *Input) Offer(name string, s sem.Scalar, pick func(seed uint64) uint64) {
	if _, has := in.Words[Place{name, 0}]; !has && in.Seed != 0 {
		in.Set(Source{name, 0, s}, pick(in.Seed))
	}
}

// Written implements host.Input.
func (in *Input) Written(name string) ([]byte, bool) {
	n, ok := in.lengths[name]
	data := make([]byte, min(n, 4*len(in.Words)))
	for i := range data {
		data[i] = byte(in.Get(Source{name, int64(i), sem.I8}))
	}
	return data, ok
}

// draw gives the input the words that an access needs, and numbers what it
// reads. One seed in four replaces preset values.
func (run *Run) draw(name string, fill sem.Fill, offset int64, s sem.Scalar) sem.SourceID {
	in, region := run.Input, sem.HashText(name)
	first, last := offset>>2, (offset+int64(s.Bytes())-1)>>2
	for i := first; i <= last; i++ {
		w, ok := in.Words[Place{name, i}]
		if !ok && (fill == sem.Given || in.Seed%4 == 3) {
			bits := run.drawBits(s, sem.Mix(sem.Mix(in.Seed, region), uint64(first)))
			w = InputWord{uint32(bits >> (32 * (i - first))), s == sem.F32}
			in.Words[Place{name, i}] = w
		}
		run.Signature += sem.Mix(sem.Mix(region, uint64(i)), uint64(w.Bits))
	}
	if len(run.Sources) == math.MaxUint16 {
		return 0
	}
	run.Sources = append(run.Sources, Source{name, offset, s})
	return sem.SourceID(len(run.Sources))
}

// drawBits returns a scalar, or as many as fill a word.
func (run *Run) drawBits(s sem.Scalar, h uint64) (bits uint64) {
	if run.Input.Seed == 0 {
		if s.Kind == sem.Pointer {
			return invent(s, h)
		}
		return 0
	}
	for shift := 0; shift < 32; shift += 8 * int(s.Bytes()) {
		h = sem.Mix(h, 1)
		bits |= run.drawScalar(s, h) & sem.Mask(s.Bits) << shift
	}
	return bits
}

// Seeds take the styles in turn. With the first few, the first number that a
// run reads counts up from 0, since many programs read little else.
const (
	Styles        = 11
	CountingSeeds = 32
)

// drawScalar returns a value in the style of the seed. Most styles keep to
// small numbers, which make valid indices and short loops.
func (run *Run) drawScalar(s sem.Scalar, h uint64) uint64 {
	style, die, h := run.Input.Seed%Styles, h%8, h>>3
	switch {
	case s.Kind == sem.Int && s.Bits >= 32 && len(run.Sources) == 0 && run.Input.Seed <= CountingSeeds:
		return run.Input.Seed - 1
	case s.Kind == sem.Pointer && die < 2, s.Kind == sem.Choice && die < 4:
		return 0
	case s.Kind == sem.Pointer:
		return invent(s, h)
	case s.Kind == sem.Choice:
		return 1 + h%4
	case s.IsFloat():
		return s.Encode(drawFloat(style, h))
	}
	constants := run.Program.Constants
	switch {
	case style == 4 && die < 4 && len(constants) > 0:
		return constants[h/3%uint64(len(constants))] + h%3 - 1
	case style == 6 && die < 3:
		sign := uint64(1) << (s.Bits - 1)
		return []uint64{math.MaxUint64, math.MaxUint64 - 1, -(h >> 3 % 100), sign, sign - 1}[h%5]
	case style == 8 && die < 4, style == 10:
		return sem.Mix(h, 0)
	}
	return h % [...]uint64{2, 8, 4, 16, 4, 256, 8, 3, 8, 64}[style]
}

// drawFloat favours short binary fractions, with which arithmetic is often exact.
func drawFloat(style, h uint64) float64 {
	switch style {
	case 0, 7:
		return float64(h % 3)
	case 1, 4:
		return float64(1+h%16) / 16
	case 2, 3, 6:
		return float64(h%33)/4 - 4
	case 5:
		return float64(h%4001)/4 - 500
	case 8:
		return float64(h%20001)/1000 - 10
	}
	return float64(1+h%1000) / 1000
}

const lengthSuffix = ".bytes"

// length returns the size of a region, which is an input of its own.
func (run *Run) length(region string) sem.Cell {
	in, src := run.Input, Source{region + lengthSuffix, 0, sem.I32}
	if _, ok := in.Words[Place{src.Region, 0}]; !ok {
		n, given := in.lengths[region]
		if !given && in.Seed != 0 {
			n = 16 << (sem.Mix(in.Seed, sem.HashText(region)) % 7)
		}
		in.Set(src, uint64(n))
	}
	return sem.Cell{Bits: in.Get(src), Taint: sem.Taint{Source: run.draw(src.Region, sem.Given, 0, sem.I32)}}
}
