package equiv

import (
	"context"
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A specialization sets some constants of a shader, by name.
type specialization = map[string]uint64

// likelyValues returns the values to try for a constant, besides its default.
func likelyValues(p sem.Parameter) (values []uint64) {
	s := p.Scalar
	candidates := slices.Concat([]uint64{p.Default + 1}, p.Peers, []uint64{p.Default - 1, 2*p.Default + 2, 0, 1, 3})
	for _, peer := range p.Peers {
		candidates = append(candidates, peer+1)
	}
	if x := s.Decode(p.Default); s.IsFloat() {
		candidates = slices.Concat([]uint64{s.Encode(x + 0.75), s.Encode(-x - 0.5), 0}, p.Peers)
	}
	for _, v := range candidates {
		v &= sem.Mask(s.Bits)
		if v != p.Default && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

// specializations returns some ways to set constants: all of them at once, each alone, and then at random.
func specializations(parameters []sem.Parameter, most int) (all []specialization) {
	values := make([][]uint64, len(parameters))
	for i, p := range parameters {
		values[i] = likelyValues(p)
	}
	add := func(chosen func(i int) bool, rank func(i int) int) {
		s := specialization{}
		for i, p := range parameters {
			if chosen(i) {
				s[p.Name] = values[i][rank(i)%len(values[i])]
			}
		}
		repeated := slices.ContainsFunc(all, func(old specialization) bool { return maps.Equal(old, s) })
		if len(s) > 0 && len(all) < most && !repeated {
			all = append(all, s)
		}
	}
	for round := range most {
		rank := func(int) int { return round }
		add(func(int) bool { return true }, rank)
		for alone := range min(len(parameters), most/2) {
			add(func(i int) bool { return i == alone }, rank)
		}
		die := func(i int) int { return int(sem.Mix(uint64(round), uint64(i)) >> 40) }
		add(func(i int) bool { return die(i)%2 == 0 }, func(i int) int { return die(i) / 2 })
	}
	return all
}

// parametersOf returns the constants of the earlier program, with the values that either program suggests.
func parametersOf(before, after *interp.Routine) []sem.Parameter {
	all, later := before.Program.Parameters(), after.Program.Parameters()
	for i, p := range all {
		for _, q := range later {
			if q.Name == p.Name && q.Scalar == p.Scalar {
				all[i].Peers = append(all[i].Peers, q.Peers...)
			}
		}
	}
	return all
}

// specialized adds to the outcome at the defaults what other values of the earlier
// program's constants show. Each choice of them is a small search of its own.
func (s *Searcher) specialized(ctx context.Context, before, after *interp.Routine, o Outcome) Outcome {
	const most, inputs = 16, 6
	compare := func(values specialization) Outcome {
		in := &interp.Input{Specialized: values}
		small := &Searcher{Inputs: inputs, specialization: values, seed: interp.CountingSeeds}
		return small.search(ctx, before.For(in), after.For(in))
	}
	for _, values := range specializations(parametersOf(before, after), most*s.effort()) {
		if o.Verdict == Differs || ctx.Err() != nil {
			break
		}
		other := compare(values)
		if other.Verdict == Unknown { // these values may not be valid
			continue
		}
		o.Inputs += other.Inputs
		o.Spent += other.Spent
		o.Rounded = o.Rounded || other.Rounded
		o.cover(other.Coverage)
		if o.Verdict == Unknown {
			o.Verdict = Same
		}
		if other.Verdict <= o.Verdict {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(values)) { // keep only the constants that matter
			fewer := maps.Clone(values)
			delete(fewer, name)
			if len(fewer) == 0 {
				break
			}
			if again := compare(fewer); again.Verdict == other.Verdict {
				other, values = again, fewer
			}
		}
		o.Verdict, o.Witness = other.Verdict, other.Witness
		o.Proof = nil
	}
	return o
}

// cover takes from the missed edges those that other runs of the same functions took.
func (o *Outcome) cover(others [2][]Coverage) {
	for side, coverage := range o.Coverage {
		for i, c := range coverage {
			for _, other := range others[side] {
				if other.Func == c.Func {
					isTaken := func(e [2]ir.BlockID) bool { return !slices.Contains(other.Missed, e) }
					coverage[i].Missed = slices.DeleteFunc(c.Missed, isTaken)
				}
			}
		}
	}
}
