package interp

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// draw gives the input the words that a scalar needs, and numbers it. One seed
// in four replaces preset values, unless the run is that of a whole program.
func (run *Run) draw(src Source, fill sem.Fill) sem.SourceID {
	in, region := run.Input, sem.HashText(src.Region)
	first, last := src.Offset>>2, (src.Offset+int64(src.Scalar.Bytes())-1)>>2
	draws := fill == sem.Given || fill == sem.Preset && in.Seed%4 == 3 && !run.Routine.Main
	var flags sem.Flags
	for i := first; i <= last; i++ {
		w, ok := in.Words[Place{src.Region, i}]
		if !ok && draws {
			bits := run.drawBits(src, sem.Mix(sem.Mix(in.Seed, region), uint64(first)))
			if near, ok := run.drawNearFirstLane(src); ok {
				bits = near
			}
			in.Words[Place{src.Region, i}] = InputWord{
				Bits: uint32(bits >> (32 * (i - first))), Kind: kindOf(src.Scalar),
			}
		} else if !ok { // it keeps its preset value, which need not be zero
			flags |= sem.Derived
		}
		flags |= w.Flags
	}
	place := sem.Mix(region, uint64(src.Offset)<<8|uint64(flags))
	run.Signature += sem.Mix(place, in.Get(src)&sem.Mask(src.Scalar.Bits))
	if len(run.Sources) == math.MaxUint16 || fill == sem.Optional {
		return 0
	}
	run.Sources = append(run.Sources, src)
	return sem.SourceID(len(run.Sources))
}

// readInput returns a scalar of the input that lies in no object.
func (l *lane) readInput(src Source) sem.Cell {
	id := l.draw(src, sem.Given)
	c := l.Input.cell(src)
	c.Source = id
	l.limitInput()
	return c
}

func (l *lane) limitInput() {
	if len(l.Input.Words) > maxInputWords+l.Input.given {
		l.stop(Exhausted, fmt.Sprintf("it reads more than %d words of input", maxInputWords))
	}
}

// drawBits returns a scalar, or as many as fill a word.
func (run *Run) drawBits(src Source, h uint64) (bits uint64) {
	s := src.Scalar
	switch own, isArgument := strings.CutSuffix(src.Region, sem.PointerSuffix); {
	case isArgument && run.Program.Globals[own] != nil:
		return sem.AddressOf(run.Program.Globals[own].ID)
	case run.Input.Seed == 0 && s.Kind == sem.Pointer:
		return invent(s, h)
	case run.Input.Seed == 0 || src.Role == FailureRole:
		return 0
	case src.Role == BehaviourRole:
		return uint64(drawBehaviour(run.Input.Seed, h))
	case s.Kind == sem.Pointer:
		return run.drawPointer(src, sem.Mix(h, 1))
	case s == sem.I32 && run.holdsFloats(src.Region):
		s = sem.F32
	}
	for shift := 0; shift < 32; shift += 8 * int(s.Bytes()) {
		h = sem.Mix(h, 1)
		bits |= run.drawScalar(s, h) & sem.Mask(s.Bits) << shift
	}
	return bits
}

// holdsFloats reports whether the seed fills the integers of a buffer with the bits of floats. Shaders
// read floats so from raw buffers, and would take the usual small numbers for denormal ones.
func (run *Run) holdsFloats(region string) bool {
	seed, g := run.Input.Seed, run.Program.Globals[region]
	isBuffer := run.Program.Traits.FiniteFloats && g != nil && g.Observed
	return isBuffer && (seed%Styles == 3 || seed%Styles == 9) && sem.Mix(seed, sem.HashText(region))%3 != 0
}

// drawBehaviour lets the calls of one seed write alike, so that a run is likely
// to get what it needs from all of them. They seldom end it.
func drawBehaviour(seed, h uint64) Behaviour {
	does := [...]Behaviour{0, WritesArguments, ReadsMemory, WritesArguments | WritesGlobals | ReadsMemory,
		WritesArguments}[seed%5]
	switch {
	case seed%3 != 0:
	case h%8 == 0:
		does |= CallThrows
	case h%16 == 1:
		does |= CallExits
	}
	return does
}

// drawPointer returns null, a new object, or a place a little after the pointer
// before it, as the end of a range is. The more objects there are, the likelier
// is null, so that lists and trees end.
func (run *Run) drawPointer(src Source, h uint64) uint64 {
	const objectsPerStep, unit = 6, 8
	die, h := h%8, h>>3
	before := Source{src.Region, src.Offset - 8, sem.Ptr, src.Role}
	switch {
	case run.Input.Words[Place{src.Region, before.Offset >> 2}].Kind == PointerWord && h%2 == 0 &&
		run.Input.Get(before) != 0:
		return run.Input.Get(before) + unit*[...]uint64{0, 1, 2, 3, 4, 12}[h/2%6]
	case die < min(2+uint64(len(run.Observed)/objectsPerStep), 7):
		return 0
	}
	return invent(sem.Ptr, h)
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
	style := run.Input.Seed % Styles
	die, h := h%8, h>>3
	switch {
	case s.Kind == sem.Int && s.Bits >= 32 && len(run.Sources) == 0 && run.Input.Seed <= CountingSeeds:
		return run.Input.Seed - 1
	case s.Kind == sem.Choice && die < 4:
		return 0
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
	case 10: // so small that long sums and powers stay finite
		return float64(h%2001)/4000 - 0.25
	}
	return float64(1+h%1000) / 1000
}

const lengthSuffix = ".bytes"

// length returns the size of a region, which is an input of its own. A seed makes it more than least.
func (run *Run) length(region string, least int) sem.Cell {
	in, src := run.Input, Source{region + lengthSuffix, 0, sem.I32, MemoryRole}
	if _, ok := in.Words[Place{src.Region, 0}]; !ok {
		n, given := in.lengths[region]
		if !given && in.Seed != 0 {
			n = least + 16<<(sem.Mix(in.Seed, sem.HashText(region))%7)
		}
		in.Set(src, uint64(n))
	}
	return sem.Cell{Bits: in.Get(src), Taint: sem.Taint{Source: run.draw(src, sem.Given)}}
}

// CheckLengths makes a run unusable if it went past the end of a buffer. A buffer has
// no end until some run on the same input asks for its length, so that may be a later one.
func (run *Run) CheckLengths() {
	for _, o := range run.Observed {
		length, known := run.Input.Words[Place{o.Name + lengthSuffix, 0}]
		isPast := func(word int64) bool { return 4*word%sem.ElementStride >= int64(length.Bits) }
		if known && run.Guess == "" && slices.ContainsFunc(o.Words(false), isPast) {
			run.Guess = "it goes past the end of the buffer " + o.Name
		}
	}
}
