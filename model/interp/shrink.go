package interp

import (
	"maps"
	"math"
	"slices"
)

// shrinkSpend is the fuel for making one witness small.
const shrinkSpend = 10_000_000

// shrink returns a witness of the same kind with a simpler input.
func (h *hunt) shrink(w *Witness) *Witness {
	last := w
	holds := func(in *Input) bool {
		before := h.start(in)
		if !before.usable() {
			return false
		}
		_, v := h.judge.judge(before)
		if v.strength() < w.strength() || v.Verdict != w.Verdict {
			return false
		}
		last = v
		return true
	}
	h.smallest(w.Input, holds)
	holds(last.padded())
	return last
}

// padded returns the input with zeros in the words that the runs wrote, and in
// short gaps, so that a buffer of just those words serves on a device.
func (w *Witness) padded() *Input {
	const gap = 64
	in := w.Input.clone()
	for _, run := range w.Runs {
		for _, o := range run.observed {
			if o.v.Fill != Given || run.routine.arguments[o.name] != nil {
				continue
			}
			next := int64(0)
			for _, index := range o.words(false) {
				if index < 0 || index-next > gap {
					next = index
				}
				for ; next <= index; next++ {
					in.words[place{o.name, next}] = w.Input.words[place{o.name, next}]
				}
			}
		}
	}
	return in
}

// A shrinker simplifies an input while something holds of it.
type shrinker struct {
	*hunt
	best  *Input
	holds func(*Input) bool
	limit int
}

// smallest returns a simple input of which something still holds: without a
// seed, with few words that are not zero, and with those small.
func (h *hunt) smallest(in *Input, holds func(*Input) bool) *Input {
	s := &shrinker{h, in, holds, h.spent + shrinkSpend}
	s.try(func(in *Input) { in.seed = 0 })
	for range 2 {
		s.clear()
		for _, at := range s.best.places() {
			s.lower(at)
		}
	}
	s.limit = math.MaxInt
	s.try(func(in *Input) { // what is still read comes back
		maps.DeleteFunc(in.words, func(_ place, w word) bool { return w.bits == 0 && in.seed == 0 })
	})
	if s.best.lanes != 0 {
		s.try(func(in *Input) { in.lanes = 0 })
	}
	return s.best
}

func (s *shrinker) try(change func(*Input)) bool {
	if s.spent >= s.limit || s.ctx.Err() != nil {
		return false
	}
	in := s.best.clone()
	s.spent += len(in.words)
	if change(in); !s.holds(in) {
		return false
	}
	s.best = in
	return true
}

// clear sets ever shorter runs of words to zero.
func (s *shrinker) clear() {
	nonzero := func() []place {
		return slices.DeleteFunc(s.best.places(), func(at place) bool { return s.best.words[at].bits == 0 })
	}
	for size := len(nonzero()); size > 0 && s.spent < s.limit; size /= 2 {
		for chunk := range slices.Chunk(nonzero(), size) {
			s.try(func(in *Input) {
				for _, at := range chunk {
					in.words[at] = word{float: in.words[at].float}
				}
			})
		}
	}
}

// lower makes one word smaller, or a float rounder.
func (s *shrinker) lower(at place) {
	w := s.best.words[at]
	set := func(bits uint32) bool { return s.try(func(in *Input) { in.words[at] = word{bits, w.float} }) }
	if w.float {
		for _, x := range []float64{1, math.Round(float64(math.Float32frombits(w.bits)))} {
			if bits := math.Float32bits(float32(x)); w.bits == 0 || bits == w.bits || set(bits) {
				return
			}
		}
		return
	}
	const small = 8
	for bits := uint32(1); bits < min(w.bits, small); bits++ {
		if set(bits) {
			return
		}
	}
	for low, high := uint32(small-1), w.bits; low+1 < high; {
		if middle := low + (high-low)/2; set(middle) {
			high = middle
		} else {
			low = middle
		}
	}
}
