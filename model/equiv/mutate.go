package equiv

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
)

// Seeds give tame inputs, on which most programs are defined. LLVM's passes go
// wrong on wild ones: a pointer that is null, misaligned or equal to another, an
// object that is just long enough, the limits of a type, poison. So the search
// takes the inputs that reached something new and changes what their runs read:
// first one scalar at a time, in every way, and then several at random.

// mutatedSpend is the fuel for such inputs.
const mutatedSpend = 400_000

// A mutation changes an input.
type mutation func(in *interp.Input)

func (h *search) mutated() {
	if !h.strict || h.routines[0].Program.Traits.FiniteFloats { // no stage hands a shader poison
		return
	}
	h.sequences()
	limit := h.spent + h.allowance(mutatedSpend)
	done := func(limit int) bool { return h.over() || h.spent >= limit }
	bases := h.bases()
	for i, run := range bases {
		share := h.spent + (limit-h.spent)/min(len(bases)-i+1, 3)
		for _, change := range h.mutations(run) {
			if done(share) {
				break
			}
			h.tryChanged(run.Input, change)
		}
	}
	for misses := 0; misses < 64 && len(bases) > 0 && !done(limit); misses++ {
		bases = h.bases()
		run := bases[h.random().IntN(len(bases))]
		var changes []mutation
		for n := 2 + h.random().IntN(3); n > 0 && len(run.Sources) > 0; n-- {
			if all := h.choicesFor(run, run.Sources[h.random().IntN(len(run.Sources))]); all.count() > 0 {
				changes = append(changes, all.at(h.random().IntN(all.count())))
			}
		}
		if len(changes) > 0 && h.tryChanged(run.Input, changes...) {
			misses = 0
		}
	}
	h.enumerated()
}

func (s *Searcher) random() *rand.Rand {
	if s.rng == nil {
		s.rng = rand.New(rand.NewPCG(1, 1))
	}
	return s.rng
}

// bases returns the runs of the earlier program that are worth changing.
func (h *search) bases() []*interp.Run {
	if len(h.fresh) > 0 {
		return h.fresh
	}
	return h.failed
}

// tryChanged compares the programs on a changed copy of an input, and then on
// the same with its objects no larger than they need be. It reports whether the input was new.
func (h *search) tryChanged(in *interp.Input, changes ...mutation) bool {
	in = in.Clone()
	h.spent += 4 * len(in.Words)
	for _, change := range changes {
		change(in)
	}
	run := h.start(in)
	if h.seen[signatureOf(run)] {
		return false
	}
	h.consider(run, false)
	if run.Usable() && len(changes) != 1 {
		h.tryTight(run)
	}
	return true
}

func (h *search) tryTight(run *interp.Run) {
	if slices.ContainsFunc(run.Observed, func(o *interp.Object) bool { return o.Global.Passed }) ||
		run.Input.Shapes == nil {
		h.tryChanged(run.Input, h.tighten(run))
	}
}

// tighten makes each object that the caller passes as short as a run allows, and constant if it may be.
func (h *search) tighten(run *interp.Run) mutation {
	return func(in *interp.Input) {
		for _, src := range run.Sources {
			if id := sem.ObjectOf(in.Get(src)); src.Scalar == sem.Ptr && id != 0 && id < sem.FirstUnnamed {
				run.Object(id) // it may be one that only the later program touches
			}
		}
		for _, o := range run.Observed {
			if o.Global.Passed {
				in.SetShape(o.Name, interp.Shape{Size: max(o.Reach, 0), Sized: o.Reach >= 0, Constant: !o.Wrote})
			}
		}
	}
}

// mutations returns the changes of one scalar of a run's input. The likeliest of each scalar come first.
func (h *search) mutations(run *interp.Run) []mutation {
	const mostSources = 48
	sources := run.Sources
	if len(sources) > mostSources {
		sources = slices.Clone(sources)
		rest := sources[mostSources/4:]
		h.random().Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
		sources = sources[:mostSources]
	}
	var all []mutation
	if run.Usable() && !h.routines[0].Main {
		all = append(all, h.tighten(run))
	}
	lists := make([]choices, len(sources))
	for i, src := range sources {
		lists[i] = h.choicesFor(run, src)
	}
	for rank := 0; len(lists) > 0; rank++ {
		lists = slices.DeleteFunc(lists, func(list choices) bool { return rank >= list.count() })
		for _, list := range lists {
			all = append(all, list.at(rank))
		}
	}
	return all
}

// choices are the ways to change one scalar: to some values, and perhaps to poison and undef.
type choices struct {
	src       interp.Source
	values    []uint64
	spoilings []sem.Flags
}

var spoilings = []sem.Flags{sem.Poison, sem.Unstable}

func (c choices) count() int { return len(c.values) + len(c.spoilings) }

// at returns the change of some rank. Poison and undef come after the two likeliest values.
func (c choices) at(rank int) mutation {
	likeliest := min(len(c.values), 2)
	if i := rank - likeliest; i >= len(c.spoilings) {
		rank -= len(c.spoilings)
	} else if i >= 0 {
		return func(in *interp.Input) { in.Spoil(c.src, c.spoilings[i]) }
	}
	return func(in *interp.Input) { in.Set(c.src, c.values[rank]) }
}

func (h *search) choicesFor(run *interp.Run, src interp.Source) choices {
	var values []uint64
	switch s := src.Scalar; {
	case src.Role == interp.BehaviourRole:
		const writes = interp.WritesArguments | interp.WritesGlobals
		values = []uint64{
			uint64(interp.CallThrows), uint64(writes | interp.ReadsMemory), uint64(interp.CallExits),
			uint64(writes | interp.CallThrows), uint64(interp.FreesArguments), 0,
		}
	case src.Role == interp.FailureRole:
		values = []uint64{1, 2, 3}
	case h.routines[0].Main && src.Role != interp.ResultRole:
		return choices{}
	case s.Kind == sem.Pointer:
		values = h.pointers(run, src)
	case s.IsFloat():
		values = h.floats(run, src)
	default:
		values = h.integers(run, src)
	}
	all := choices{src: src, values: values}
	if src.Role == interp.ArgumentRole || src.Role == interp.ResultRole && !h.routines[0].Main {
		all.spoilings = spoilings
	} else if src.Role == interp.MemoryRole { // real passes use a loaded value twice, as if it could not be undef
		all.spoilings = spoilings[:1]
	}
	return all
}

// peers returns the values of a few other scalars of the same type that a run read.
func (h *search) peers(run *interp.Run, src interp.Source, s sem.Scalar) (values []uint64) {
	const most, looked = 4, 64
	start := 0
	if len(run.Sources) > looked {
		start = h.random().IntN(len(run.Sources) - looked)
	}
	for _, other := range run.Sources[start:min(start+looked, len(run.Sources))] {
		if v := run.Input.Get(other); other != src && other.Scalar == s && other.Role != interp.BehaviourRole &&
			!slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	h.random().Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values[:min(len(values), most)]
}

func (h *search) integers(run *interp.Run, src interp.Source) []uint64 {
	width, rng := src.Scalar.Bits, h.random()
	if width == 1 {
		return []uint64{0, 1}
	}
	sign, power := uint64(1)<<(width-1), uint64(1)<<rng.IntN(width)
	narrower := uint64(1) << ([]int{7, 8, 15, 16, 31, 32}[rng.IntN(6)] % width)
	values := []uint64{
		sign, sign - 1, math.MaxUint64, 0, 1, run.Input.Get(src) ^ sign, sign + 1, 2, uint64(width), uint64(width - 1),
		power, power - 1, -power, narrower, narrower - 1, rng.Uint64(),
	}
	for _, v := range h.peers(run, src, src.Scalar) {
		values = append(values, v, -v)
	}
	for _, r := range h.routines {
		if constants := r.Program.Constants; len(constants) > 0 {
			values = append(values, constants[rng.IntN(len(constants))]+rng.Uint64N(3)-1)
		}
	}
	if width == 64 {
		for _, address := range h.peers(run, src, sem.Ptr) {
			values = append(values, -address)
		}
	}
	return values
}

func (h *search) floats(run *interp.Run, src interp.Source) []uint64 {
	s, rng := src.Scalar, h.random()
	sign, least := uint64(1)<<(s.Bits-1), uint64(1)<<s.Fraction()
	values := []uint64{
		sign, s.Encode(math.NaN()), 0, s.Infinity(), sign | s.Infinity(), s.Infinity() - 1, sign | (s.Infinity() - 1),
		1, sign | 1, least, sign | least,
		s.Encode(1), s.Encode(-1), s.Encode(0.5), s.Encode(math.Ldexp(1, rng.IntN(66))), s.Encode(rng.NormFloat64()),
		rng.Uint64N(s.Infinity()) | sign&rng.Uint64(),
	}
	for _, v := range h.peers(run, src, s) {
		values = append(values, v, v^sign)
	}
	return values
}

func (h *search) pointers(run *interp.Run, src interp.Source) []uint64 {
	const mostGlobals = 6
	own, peers := run.Input.Get(src), h.peers(run, src, sem.Ptr)
	globals := slices.Clone(h.exported())
	h.random().Shuffle(len(globals), func(i, j int) { globals[i], globals[j] = globals[j], globals[i] })
	values := slices.Concat(peers, []uint64{0}, globals[:min(len(globals), mostGlobals)])
	if src.Role == interp.ResultRole {
		values = append(values, interp.SameAsArgument)
	}
	values = append(values, run.Collisions(own, h.random())...)
	if own != 0 {
		values = append(values, own+1, own+4, own+2, own+8, own+16, own+4*h.random().Uint64N(16), own+28)
	}
	for _, v := range peers {
		if v != 0 {
			values = append(values, v+4, v+1, v+8, v+2, v+16)
		}
	}
	return values
}

// exported returns the addresses of the variables and functions that a caller can name.
func (h *search) exported() []uint64 {
	if h.addresses == nil {
		h.addresses = []uint64{}
		globals := h.routines[0].Program.Globals
		for _, name := range slices.Sorted(maps.Keys(globals)) {
			if g := globals[name]; g.Exported && g.Approximation.IsExact() {
				h.addresses = append(h.addresses, sem.AddressOf(g.ID))
			}
		}
	}
	return h.addresses
}

// enumerated tries every value of the arguments, if they have few bits in all.
func (h *search) enumerated() {
	const always, withEffort = 8, 16
	if len(h.bases()) == 0 || h.routines[0].Main {
		return
	}
	run := h.bases()[0]
	arguments := slices.DeleteFunc(slices.Clone(run.Sources), func(src interp.Source) bool {
		return src.Role != interp.ArgumentRole || src.Scalar.Kind == sem.Pointer
	})
	width := 0
	for _, src := range arguments {
		width += src.Scalar.Bits
	}
	if width == 0 || width > withEffort || width > always && h.effort() < 4 || (run.Ops+runCost)<<width > seededSpend {
		return
	}
	for n := uint64(0); n < 1<<width && !h.over(); n++ {
		h.tryChanged(run.Input, func(in *interp.Input) {
			rest := n
			for _, src := range arguments {
				in.Set(src, rest)
				rest >>= src.Scalar.Bits
			}
		})
	}
}

// sequences calls the entry several times, and before and after the others that
// share its state, since only a later call can observe what it leaves there.
func (h *search) sequences() {
	const mostOthers, seeds = 4, 3
	r := h.routines[0]
	if r.Main || !h.usedState {
		return
	}
	all := [][]string{{r.Name, r.Name, r.Name}}
	for _, name := range r.Program.Sharing(r.Entry) {
		earlier, _ := r.Program.Entry(name)
		later, ok := h.routines[1].Program.Entry(name)
		if ok && name != r.Name && later.Signature == earlier.Signature && !later.Internal && len(all) <= mostOthers {
			all = append(all, []string{name, r.Name, name})
		}
	}
	limit := h.spent + h.allowance(mutatedSpend)
	for seed := uint64(1); seed <= seeds*uint64(h.effort()); seed++ {
		for _, calls := range all {
			if !h.over() && (h.spent < limit || seed == 1) {
				h.tryChanged(interp.Seeded(interp.CountingSeeds+seed), func(in *interp.Input) { in.Calls = calls })
			}
		}
	}
}
