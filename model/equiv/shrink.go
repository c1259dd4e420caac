package equiv

import (
	"maps"
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// The fuel for making one witness small.
const (
	shrinkSpend  = 10_000_000
	suspectSpend = 500_000 // if it is only suspect, as many in a log may be
)

// shrink returns a witness of the same kind with a simpler input.
func (h *search) shrink(w *Witness) *Witness {
	last := w
	holds := func(in *interp.Input) bool {
		before := h.start(in)
		if !before.Usable() {
			return false
		}
		_, v := h.judge.judge(before)
		if v.strength() < w.strength() || v.Verdict != w.Verdict {
			return false
		}
		last = v
		return true
	}
	spend := shrinkSpend
	if w.Verdict == Suspect {
		spend = h.effort() * suspectSpend
	}
	h.smallest(w.Input, spend, holds)
	if !h.strict {
		holds(last.padded())
	}
	if !h.strict || len(last.Runs[0].Lanes) > 1 {
		last.Input = last.withoutIdleRegions()
		last.Input = last.withoutLongGaps()
	}
	return last
}

// padded returns the input with zeros in the words that the runs wrote, and in
// short gaps, so that a buffer of just those words serves on a device.
func (w *Witness) padded() *interp.Input {
	const gap = 64
	in := w.Input.Clone()
	for _, run := range w.Runs {
		for _, o := range run.Observed {
			if o.Global.Fill != sem.Given || run.Routine.Arguments[o.Name] != nil {
				continue
			}
			next := int64(0)
			for _, index := range o.Words(false) {
				if index < 0 || index-next > gap {
					next = index
				}
				for ; next <= index; next++ {
					in.Words[interp.Place{Region: o.Name, Word: next}] = w.Input.Words[interp.Place{Region: o.Name,
						Word: next}]
				}
			}
		}
	}
	return in
}

// withoutIdleRegions returns the input without the regions that hold only the zeros
// that they would have anyway, unless they are arguments or a run writes to them.
func (w *Witness) withoutIdleRegions() *interp.Input {
	in, matters := w.Input.Clone(), map[string]bool{}
	for _, run := range w.Runs {
		for _, o := range run.Observed {
			matters[o.Name] = matters[o.Name] || len(o.Words(true)) > 0
		}
	}
	for at, word := range in.Words {
		matters[at.Region] = matters[at.Region] || !word.IsZero()
	}
	maps.DeleteFunc(in.Words, func(at interp.Place, _ interp.InputWord) bool {
		return in.Seed == 0 && !matters[at.Region] && w.Runs[0].Routine.IsZeroByDefault(at.Region)
	})
	return in
}

// withoutLongGaps returns the input with only the last zero of each long run of them, if the others go without saying.
func (w *Witness) withoutLongGaps() *interp.Input {
	const long = 16
	in := w.Input.Clone()
	var gap []interp.Place
	closeGap := func() {
		if len(gap) > long && in.Seed == 0 && w.Runs[0].Routine.IsZeroByDefault(gap[0].Region) {
			for _, at := range gap[:len(gap)-1] {
				delete(in.Words, at)
			}
		}
		gap = nil
	}
	for _, at := range w.Input.Places() {
		isZero := in.Words[at].IsZero()
		if !isZero || len(gap) > 0 && gap[0].Region != at.Region {
			closeGap()
		}
		if isZero {
			gap = append(gap, at)
		}
	}
	closeGap()
	return in
}

// A shrinker simplifies an input while something holds of it.
type shrinker struct {
	*search
	best  *interp.Input
	holds func(*interp.Input) bool
	limit int
}

// smallest returns a simple input of which something still holds: without a
// seed, with few words that are not zero, and with those small.
func (h *search) smallest(in *interp.Input, spend int, holds func(*interp.Input) bool) *interp.Input {
	s := &shrinker{h, in, holds, h.spent + spend}
	s.try(func(in *interp.Input) { in.Seed = 0 })
	if h.strict {
		s.tame()
	}
	for range 2 {
		s.clear()
		for _, at := range s.best.Places() {
			s.lower(at)
		}
	}
	s.limit = math.MaxInt
	s.try(func(in *interp.Input) { // what is still read comes back
		maps.DeleteFunc(in.Words, func(_ interp.Place, w interp.InputWord) bool {
			return w == interp.InputWord{Kind: w.Kind} && w.Kind != interp.PointerWord && in.Seed == 0
		})
	})
	if s.best.Lanes != 0 {
		s.try(func(in *interp.Input) { in.Lanes = 0 })
	}
	return s.best
}

func (s *shrinker) try(change func(*interp.Input)) bool {
	if s.spent >= s.limit || s.ctx.Err() != nil {
		return false
	}
	in := s.best.Clone()
	s.spent += len(in.Words)
	change(in)
	if !s.holds(in) {
		return false
	}
	s.best = in
	return true
}

// tame takes back as much as it can of what makes an input wild. A word that is
// left out gets its default: the initial value of a variable, or a pointer to an object of its own.
func (s *shrinker) tame() {
	if s.best.Calls != nil {
		s.try(func(in *interp.Input) { in.Calls = nil })
	}
	for len(s.best.Calls) > 1 {
		if !s.try(func(in *interp.Input) { in.Calls = in.Calls[:len(in.Calls)-1] }) {
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.best.Shapes)) {
		shape := s.best.Shapes[name]
		_ = s.try(func(in *interp.Input) { delete(in.Shapes, name) }) ||
			s.try(func(in *interp.Input) { in.Shapes[name] = interp.Shape{Size: shape.Size, Sized: shape.Sized} }) ||
			s.try(func(in *interp.Input) { in.Shapes[name] = interp.Shape{Constant: shape.Constant} })
	}
	for size := len(s.best.Words); size > 0 && s.spent < s.limit; size /= 2 {
		for chunk := range slices.Chunk(s.best.Places(), size) {
			s.try(func(in *interp.Input) {
				for _, at := range chunk {
					if in.Words[at].Kind == interp.PointerWord {
						delete(in.Words, interp.Place{Region: at.Region, Word: at.Word ^ 1})
					}
					delete(in.Words, at)
				}
			})
		}
	}
}

// clear sets ever shorter runs of words to zero.
func (s *shrinker) clear() {
	nonzero := func() []interp.Place {
		return slices.DeleteFunc(s.best.Places(), func(at interp.Place) bool {
			return s.best.Words[at].Bits == 0 || s.best.Words[at].Kind == interp.PointerWord
		})
	}
	for size := len(nonzero()); size > 0 && s.spent < s.limit; size /= 2 {
		for chunk := range slices.Chunk(nonzero(), size) {
			s.try(func(in *interp.Input) {
				for _, at := range chunk {
					in.Words[at] = interp.InputWord{Kind: in.Words[at].Kind}
				}
			})
		}
	}
}

// lower makes one word smaller, or a float rounder.
func (s *shrinker) lower(at interp.Place) {
	w := s.best.Words[at]
	set := func(bits uint32) bool {
		return s.try(func(in *interp.Input) { in.Words[at] = interp.InputWord{Bits: bits, Kind: w.Kind} })
	}
	if w.Kind == interp.PointerWord || w.Flags != 0 {
		return
	}
	if w.Kind == interp.FloatWord {
		for _, x := range []float64{1, math.Round(float64(math.Float32frombits(w.Bits)))} {
			if bits := math.Float32bits(float32(x)); w.Bits == 0 || bits == w.Bits || set(bits) {
				return
			}
		}
		return
	}
	const small = 8
	for bits := uint32(1); bits < min(w.Bits, small); bits++ {
		if set(bits) {
			return
		}
	}
	for low, high := uint32(small-1), w.Bits; low+1 < high; {
		if middle := low + (high-low)/2; set(middle) {
			high = middle
		} else {
			low = middle
		}
	}
}
