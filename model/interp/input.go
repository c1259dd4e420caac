package interp

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// An Input is what a run starts from: words in named regions, and a seed for
// all the rest. A word is drawn from the seed when it is first read, to suit
// the type that reads it, and is then kept. So every program that runs on an
// Input sees the same words. With seed 0 they are zeros.
type Input struct {
	seed    uint64
	lanes   int // how many of the workgroup run; 0 for all
	words   map[place]word
	lengths map[string]int // in bytes, of the regions that the user wrote out
	given   int            // how many words the user wrote
}

type place struct {
	region string
	word   int64
}

type word struct {
	bits  uint32
	float bool // it is shown as one
}

// Seeded returns the input that takes everything from a seed.
func Seeded(seed uint64) *Input { return &Input{seed: seed, words: map[place]word{}} }

func (in *Input) clone() *Input {
	c := *in
	c.words = maps.Clone(in.words)
	return &c
}

// places returns the words of the input in order.
func (in *Input) places() []place {
	return slices.SortedFunc(maps.Keys(in.words), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.region, b.region), cmp.Compare(a.word, b.word))
	})
}

// wordsOf returns how many words a scalar takes as an argument.
func wordsOf(s Scalar) int {
	if s.Bits <= 32 {
		return 1
	}
	return 2 * s.limbs()
}

// A source is a scalar that a run read from its input.
type source struct {
	region string
	offset int64
	s      Scalar
}

func (in *Input) get(src source) (bits uint64) {
	for i := range int64(bytesOf(src.s)) {
		at := src.offset + i
		bits |= uint64(byte(in.words[place{src.region, at >> 2}].bits>>(at&3*8))) << (8 * i)
	}
	return bits
}

func (in *Input) set(src source, bits uint64) {
	bits &= ones(src.s.Bits)
	for i := range int64(bytesOf(src.s)) {
		at, shift := place{src.region, (src.offset + i) >> 2}, (src.offset+i)&3*8
		in.words[at] = word{in.words[at].bits&^(0xFF<<shift) | uint32(byte(bits>>(8*i)))<<shift, src.s == Scalar{Float, 32}}
	}
}

// draw gives the input the words that an access needs, and returns the mark of
// what it reads. One seed in four replaces preset values.
func (run *Run) draw(o *object, offset int64, s Scalar) mark {
	in, region := run.input, hashText(o.name)
	first, last := offset>>2, (offset+int64(bytesOf(s))-1)>>2
	for i := first; i <= last; i++ {
		w, ok := in.words[place{o.name, i}]
		if !ok && (o.v.Fill == Given || in.seed%4 == 3) {
			w = word{uint32(run.drawBits(s, mix(mix(in.seed, region), uint64(first))) >> (32 * (i - first))), s == Scalar{Float, 32}}
			in.words[place{o.name, i}] = w
		}
		run.signature += mix(mix(region, uint64(i)), uint64(w.bits))
	}
	if len(run.sources) == int(firstDoubt)-1 {
		return 0
	}
	run.sources = append(run.sources, source{o.name, offset, s})
	return mark(len(run.sources))
}

// drawBits returns a scalar, or as many as fill a word.
func (run *Run) drawBits(s Scalar, h uint64) (bits uint64) {
	if run.input.seed == 0 {
		if s.Kind == Pointer {
			return invent(s, h)
		}
		return 0
	}
	for shift := 0; shift < 32; shift += 8 * int(bytesOf(s)) {
		h = mix(h, 1)
		bits |= run.drawScalar(s, h) & ones(s.Bits) << shift
	}
	return bits
}

// Seeds take the styles in turn. With the first few, the first number that a
// run reads counts up from 0, since many programs read little else.
const (
	styles        = 11
	countingSeeds = 32
)

// drawScalar returns a value in the style of the seed. Most styles keep to
// small numbers, which make valid indices and short loops.
func (run *Run) drawScalar(s Scalar, h uint64) uint64 {
	style, die, h := run.input.seed%styles, h%8, h>>3
	switch {
	case s.Kind == Int && s.Bits >= 32 && len(run.sources) == 0 && run.input.seed <= countingSeeds:
		return run.input.seed - 1
	case s.Kind == Pointer && die < 2, s.Kind == Choice && die < 4:
		return 0
	case s.Kind == Pointer:
		return invent(s, h)
	case s.Kind == Choice:
		return 1 + h%4
	case s.IsFloat():
		return s.encode(drawFloat(style, h))
	}
	constants := run.program.constants
	switch {
	case style == 4 && die < 4 && len(constants) > 0:
		return constants[h/3%uint64(len(constants))] + h%3 - 1
	case style == 6 && die < 3:
		sign := uint64(1) << (s.Bits - 1)
		return []uint64{math.MaxUint64, math.MaxUint64 - 1, -(h >> 3 % 100), sign, sign - 1}[h%5]
	case style == 8 && die < 4, style == 10:
		return mix(h, 0)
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
func (run *Run) length(region string) cell {
	in, src := run.input, source{region + lengthSuffix, 0, I32}
	if _, ok := in.words[place{src.region, 0}]; !ok {
		n, given := in.lengths[region]
		if !given && in.seed != 0 {
			n = 16 << (mix(in.seed, hashText(region)) % 7)
		}
		in.set(src, uint64(n))
	}
	v := variable{Variable: Variable{Fill: Given}}
	return cell{bits: in.get(src), mark: run.draw(v.instance(src.region), 0, I32)}
}
