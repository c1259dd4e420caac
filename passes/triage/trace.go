package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// traceFuel is the least that a traced run gets. A trace is cut off sooner.
const traceFuel = 4_000_000

// Traces are the runs of two steps on one input. Each pair has the earlier first.
type Traces struct {
	Function string           // at which the runs start
	Input    []interp.Setting // with all that they read, to edit and give to Trace again
	Runs     [2]*interp.Trace // their Func and Block belong to the programs at the two steps
	Verdict  Verdict          // on this input alone
	Detail   string           // what differs in the end, as a clause; empty for Same

	// DivergesAt holds the indices of the visits at which the runs first differ, or -1 and -1.
	// An index may be the number of visits, if that run ends there.
	DivergesAt [2]int
	Divergence string // what differs there, as a sentence

	sites  [2]site
	effect bool // Divergence names an effect that was lost, added or replaced
}

// Trace runs two steps on one input, or if that is nil, on one that the
// earlier finishes. The runs start at a function, or at an entry that leads to
// it, or if it is empty, at the first entry. Give it a Finding's Before, Step,
// Function and Witness.Input to see that.
func Trace(
	ctx context.Context, t *timeline.Timeline, before, after int, function string, input []interp.Setting,
) (*Traces, error) {
	w := newWalk(ctx, t, Options{Func: function})
	pair := [2]*version{load(t, before), load(t, after)}
	if err := cmp.Or(pair[0].err, pair[1].err); err != nil {
		return nil, err
	}
	if err := cmp.Or(pair[0].unrunnable(), pair[1].unrunnable()); err != nil {
		return nil, err
	}
	entries := w.entries(pair[0])
	i := slices.IndexFunc(entries, func(e sem.Entry) bool {
		_, ok := pair[1].runner().Entry(e.Name)
		return ok
	})
	if i < 0 {
		return nil, fmt.Errorf("steps %d and %d share no function that can be run", before, after)
	}
	routines := [2]*interp.Routine{pair[0].routine(entries[i].Name), pair[1].routine(entries[i].Name)}
	in, err := routines[0].Parse(input)
	if input == nil {
		in, err = equiv.Example(ctx, routines[0])
	}
	if err != nil {
		return nil, err
	}
	o, err := equiv.Replay(ctx, routines[0], routines[1], in)
	if err != nil {
		return nil, err
	}
	tr, _, err := trace(ctx, pair, routines, in, o.Witness)
	if err != nil {
		return nil, err
	}
	f := Finding{Verdict: verdictOf(o.Verdict), Why: o.Why}
	if o.Witness != nil {
		f.Witness = witnessOf(routines[0], o.Witness)
	}
	tr.Verdict, tr.Detail = f.Verdict, f.Detail()
	return tr, nil
}

// trace records both runs, and if they differ, finds where they part. It also
// returns the comparison of their code, if it made one.
func trace(
	ctx context.Context, pair [2]*version, routines [2]*interp.Routine, in *interp.Input, w *equiv.Witness,
) (*Traces, *diff.Module, error) {
	tr, fuel := &Traces{Function: routines[1].Func.Name, DivergesAt: [2]int{-1, -1}}, traceFuel
	for side, r := range routines {
		var err error
		if tr.Runs[side], err = r.Trace(ctx, in, fuel); err != nil {
			return nil, nil, err
		}
		if w != nil && w.Runs[1].End == interp.Exhausted {
			fuel = min(fuel, 8*w.Runs[0].Ops+10_000)
		}
	}
	tr.Input = routines[0].Settings(in)
	if w == nil || pair[0].m.Dialect.Name() != pair[1].m.Dialect.Name() {
		return tr, nil, nil
	}
	d := diff.Compare(pair[0].m, pair[1].m, diff.Options{SameIDs: pair[0].origin == pair[1].origin})
	if w.Regrouping != nil {
		tr.DivergesAt, tr.Divergence = regroupingVisits(tr.Runs, w.Regrouping), regroupingText(w.Regrouping)
	} else {
		tr.DivergesAt, tr.Divergence, tr.sites = firstDivergence(d, tr.Runs)
		tr.explainEffect(d, w.What)
	}
	return tr, d, nil
}

// shownResults is how many words, lines or events of a run a witness lists.
const shownResults = 24

func witnessOf(r *interp.Routine, w *equiv.Witness) *Witness {
	out := &Witness{Input: r.Settings(w.Input), What: w.What, Values: w.Values}
	out.Through = w.Through.String()
	out.ends = w.OnlyEndDiffers()
	out.returns = out.ends && w.Concrete && w.Runs[1].End == interp.Finished && w.Runs[1].Lanes[0].Ending == interp.Returns &&
		w.Runs[0].Lanes[0].Ending != interp.Returns
	out.FromMain = isStart(r.Entry)
	out.Kind = kindOf(w, r.Program.Traits)
	if w.Regrouping != nil {
		m := r.Program.Module
		out.Regrouping = regroupingText(w.Regrouping)
		out.Derivative = w.Regrouping.Quad
		out.Maximal = m.Dialect.Profile(m, r.Func).Reconverges
	}
	if out.Input == nil {
		out.Input = []interp.Setting{{Name: interp.SeedSetting, Value: "0"}}
	}
	for side, run := range w.Runs {
		out.Results[side] = run.Results(shownResults)
	}
	return out
}

// An exhibit is a witness with the programs that it tells apart.
type exhibit struct {
	pair     [2]*version
	routines [2]*interp.Routine
	found    *equiv.Witness
}

// explain adds to a witness where its runs diverge, and what the step changed.
func (w *walk) explain(out *Witness) error {
	const mostChanges = 3
	pair, routines, found := out.exhibit.pair, out.exhibit.routines, out.exhibit.found
	tr, d, err := trace(w.ctx, pair, routines, found.Input, found)
	if err != nil || d == nil {
		return err
	}
	if found.Regrouping == nil {
		out.Divergence = tr.Divergence
		out.Source = w.sourceOf(pair, tr.sites)
	}
	if tr.effect { // of all the changes, it is the one that matters
		out.Changes, out.Divergence = []string{tr.Divergence}, ""
		return nil
	}
	changes := d.Changes()
	for _, f := range pair[1].reach(routines[1].Entry) {
		changes = append(slices.Clip(changes), d.Func(diff.After, f.Name).Changes()...)
	}
	byKind := func(a, b diff.Change) int { return cmp.Compare(a.Kind, b.Kind) }
	changes = slices.SortedStableFunc(slices.Values(changes), byKind)
	for _, c := range changes[:min(len(changes), mostChanges)] {
		out.Changes = append(out.Changes, c.Text)
	}
	return nil
}

// sourceOf returns the source line of the earlier site, or else of the later.
func (w *walk) sourceOf(pair [2]*version, sites [2]site) string {
	for side, at := range sites {
		if at.in == nil {
			continue
		}
		if line := source.At(w.t, pair[side].origin, nil).Func(at.f).Of(at.in.ID); line.Number > 0 {
			return line.String()
		}
	}
	return ""
}

func regroupingText(m *equiv.Regrouping) string {
	where := func(side int) string {
		return fmt.Sprintf("in %s with lanes {%s}", m.Funcs[side].Label(m.Blocks[side]), interp.LaneList(m.Lanes[side]))
	}
	return fmt.Sprintf("Lane %d ran %s %s, and now runs it %s.", m.Lane, m.Name, where(0), where(1))
}

// regroupingVisits returns the visits at which a convergent operation runs with other lanes.
func regroupingVisits(runs [2]*interp.Trace, m *equiv.Regrouping) (at [2]int) {
	for side, run := range runs {
		at[side] = len(run.Visits)
		for i, v := range slices.Backward(run.Visits) {
			if v.Func == m.Funcs[side] && v.Block == m.Blocks[side] && slices.Contains(v.Lanes, m.Lane) &&
				(at[side] == len(run.Visits) || slices.Equal(v.Lanes, m.Lanes[side])) {
				at[side] = i
			}
		}
	}
	return at
}
