package equiv

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
)

// Alike compares each entry of two modules on a number of inputs. It returns
// nil only if all were compared and none differs.
func Alike(ctx context.Context, before, after *ir.Module, inputs int) error {
	var programs [2]*interp.Program
	for side, m := range [2]*ir.Module{before, after} {
		var err error
		if programs[side], err = interp.Load(m); err != nil {
			return err
		}
	}
	result := fmt.Errorf("%w: there is nothing to run", ErrUnknown)
	for i, e := range programs[0].Entries() {
		later := programs[1].Routine(e.Name)
		if later == nil {
			return fmt.Errorf("%s is gone", e.Name)
		}
		o, err := (&Searcher{Inputs: inputs}).Compare(ctx, programs[0].Routine(e.Name), later)
		switch w := o.Witness; {
		case err != nil:
			return err
		case w != nil:
			return fmt.Errorf("%s differs on %v: %q became %q", e.Name, later.Settings(w.Input),
				w.Runs[0].Results(16), w.Runs[1].Results(16))
		case o.Unfinished > 0:
			return fmt.Errorf("%s no longer finishes: %s", e.Name, o.Why)
		case o.Verdict == Unknown:
			result = fmt.Errorf("%w of %s: %s", ErrUnknown, e.Name, o.Why)
		case i == 0:
			result = nil
		}
	}
	return result
}

// ErrUnknown is wrapped by the error of Alike when it found no difference, but
// had no usable run of the earlier module to compare with.
var ErrUnknown = errors.New("no run finished")

// Example returns an input for r, one that it finishes and that takes it far if
// such is easily found. It fails only if ctx ends.
func Example(ctx context.Context, r *interp.Routine) (*interp.Input, error) {
	const seeds = 16
	best, most := interp.Seeded(1), -1
	for seed := range uint64(seeds) {
		run := r.Execute(ctx, interp.Seeded(seed+1), interp.Options{Fuel: searchFuel + 8*r.Size})
		edges := len(slices.DeleteFunc(run.Covered, func(taken bool) bool { return !taken }))
		if run.Usable() && edges > most {
			best, most = run.Input, edges
		}
	}
	return best, ctx.Err()
}
