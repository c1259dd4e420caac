package triage

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A walk judges some steps in turn, each against the last before it that could be run.
type walk struct {
	ctx    context.Context
	t      *timeline.Timeline
	opt    Options
	only   int  // if not 0, the one step that may be blamed
	effort int  // for each comparison: the fewer there are, the more
	always bool // compare even what has not changed

	result    Result
	findings  []Finding
	last      *version // the last step that could be read
	unread    []int    // the steps since then
	baselines map[string]*baseline
	coverage  coverage
	inputErr  error // why Options.Input does not suit some entry
	runnable  bool  // some step has an entry
}

// A baseline is an entry as it could last be run, which later steps are compared with.
type baseline struct {
	*version
	entry    sem.Entry
	search   equiv.Searcher
	unjudged []int    // the steps since then that changed it
	blocked  *Finding // why the last of them could not be run
	compared []int    // the steps at which it was
}

// advance makes v the version that later steps are compared with.
func (s *baseline) advance(v *version, e sem.Entry) {
	s.version, s.entry = v, e
	s.unjudged, s.blocked = nil, nil
}

func newWalk(ctx context.Context, t *timeline.Timeline, opt Options) *walk {
	return &walk{ctx: ctx, t: t, opt: opt, baselines: map[string]*baseline{}, coverage: coverage{}}
}

func (w *walk) name(step int) StepName { return StepName{step, w.t.Step(step).Pass} }

func (w *walk) through(steps []int) (*Result, error) {
	var unreadable error
	for v := range versions(w.t, steps, w.opt.Func) {
		if v.err != nil {
			unreadable = cmp.Or(unreadable, v.err)
			w.skip(v.step, "it cannot be read: "+v.err.Error())
			w.unread = append(w.unread, v.step)
			continue
		}
		if err := cmp.Or(w.visit(v), w.ctx.Err()); err != nil {
			return nil, err
		}
		w.last, w.unread = v, nil
		if slices.ContainsFunc(w.findings, func(f Finding) bool { return f.Verdict >= Differs }) {
			break
		}
	}
	if w.last == nil {
		return nil, unreadable
	}
	if w.inputErr != nil && w.result.Compared == 0 && len(w.findings) == 0 {
		return nil, w.inputErr
	}
	w.conclude(steps[0], steps[len(steps)-1])
	return &w.result, w.ctx.Err()
}

func (w *walk) visit(v *version) error {
	source := w.t.Step(v.step).Source
	if w.last != nil && source != nil && source.Hidden && interruption(w.t, v.step) == nil {
		w.skip(v.step, "the log does not show its result")
	}
	if w.judgeRules(v) {
		return nil
	}
	if v.program == nil {
		w.skip(v.step, v.unrunnable.Error())
		return nil
	}
	var tried Evidence
	for _, e := range w.entries(v) {
		w.runnable = true
		found, err := w.judgeEntry(v, e, &tried)
		if err != nil || found {
			return err
		}
	}
	w.dropDeleted(v)
	if tried.Inputs == 0 {
		return nil
	}
	w.result.Compared++
	if e := &w.result.Evidence; e.Inputs == 0 || tried.Inputs < e.Inputs {
		e.Inputs, e.Discarded = tried.Inputs, tried.Discarded
	}
	return nil
}

// dropDeleted forgets the entries that a step no longer has.
func (w *walk) dropDeleted(v *version) {
	for _, name := range slices.Sorted(maps.Keys(w.baselines)) {
		if !slices.ContainsFunc(v.program.Entries(), func(e sem.Entry) bool { return e.Name == name }) {
			w.skip(v.step, w.baselines[name].entry.Func.Name+" is gone")
			delete(w.baselines, name)
		}
	}
}

// entries returns what to run at a step, those that call least first.
//
// A function that only the module calls is judged through its callers, since a
// compiler may change what it does. If it has none, it is run itself when it is
// asked for or when only our own passes have worked on it.
func (w *walk) entries(v *version) []sem.Entry {
	var chosen, internal []sem.Entry
	reached := map[string]bool{}
	end := w.t.Len() - 1
	onlyOurPasses := w.t.Origin(end) <= v.step && w.t.Step(end).Source == nil
	for _, e := range v.program.Entries() {
		switch {
		case !e.Internal && e.Func.Name == w.opt.Func:
			chosen = append(chosen, e)
		case e.Internal && (e.Func.Name == w.opt.Func || w.opt.Func == "" && onlyOurPasses):
			internal = append(internal, e)
		}
	}
	if len(chosen) > 0 {
		return chosen
	}
	size := map[string]int{}
	for _, e := range v.program.Entries() {
		if e.Internal {
			continue
		}
		funcs := v.reach(e.Func)
		for _, f := range funcs {
			reached[f.Name] = true
		}
		size[e.Name] = len(funcs)
		if w.opt.Func == "" || slices.ContainsFunc(funcs, func(f *ir.Func) bool { return f.Name == w.opt.Func }) {
			chosen = append(chosen, e)
		}
	}
	slices.SortStableFunc(chosen, func(a, b sem.Entry) int { return size[a.Name] - size[b.Name] })
	return append(chosen, slices.DeleteFunc(internal, func(e sem.Entry) bool { return reached[e.Func.Name] })...)
}

// judgeEntry compares one entry with its last version, and reports whether it differs.
func (w *walk) judgeEntry(v *version, e sem.Entry, tried *Evidence) (bool, error) {
	s, funcs := w.baselines[e.Name], v.reach(e.Func)
	if i := slices.IndexFunc(funcs, func(f *ir.Func) bool { return f.Partial }); i >= 0 {
		if w.last == nil || v.changed(w.last, funcs[i:i+1]) {
			w.skip(v.step, "the dump shows only a part of "+funcs[i].Name)
		}
		if s != nil && v.changed(w.last, funcs) {
			s.unjudged = append(s.unjudged, v.step)
		}
		return false, nil
	}
	if s != nil && s.entry.Signature != e.Signature {
		w.skip(v.step, e.Func.Name+" has another signature")
	}
	if s == nil || s.entry.Signature != e.Signature {
		w.baselines[e.Name] = &baseline{version: v, entry: e, search: equiv.Searcher{Effort: w.effort}}
		return false, nil
	}
	s.unjudged = append(s.unjudged, w.unread...)
	switch {
	case !w.always && !v.changed(s.version, funcs):
		s.advance(v, e)
		return false, nil
	case !w.always && s.blocked != nil && !v.changed(w.last, funcs):
		return false, nil
	}
	return w.compare(s, v, e, tried)
}

func (w *walk) compare(s *baseline, v *version, e sem.Entry, tried *Evidence) (bool, error) {
	routines := [2]*interp.Routine{s.program.Routine(e.Name), v.program.Routine(e.Name)}
	o, err := w.outcome(s, routines)
	if err != nil && w.ctx.Err() == nil { // the input may be meant for another entry
		w.inputErr = err
		return false, nil
	} else if err != nil {
		return false, err
	}
	f := w.blame(v.step, s.step, s.unjudged)
	f.Verdict, f.Function = verdictOf(o.Verdict), e.Func.Name
	if o.Verdict == equiv.Unknown {
		f.Why = "no run of the earlier program could be used: " + o.Why
	}
	if o.Witness != nil {
		if f.Witness, err = w.explain([2]*version{s.version, v}, routines, o.Witness); err != nil {
			return false, err
		}
	}
	var obstacle string // what a later step may put right
	if o.Verdict == equiv.Unknown && o.Unfinished > 0 {
		f.Why = "no run finished: " + o.Why
		obstacle = " cannot be run: " + o.Why
	} else if o.Witness != nil && o.Witness.Through.Kind == sem.NotShown {
		obstacle = " depends on " + o.Witness.Through.String()
	}
	if obstacle != "" {
		w.skip(v.step, e.Func.Name+obstacle)
		s.unjudged = append(s.unjudged, v.step)
		s.blocked = cmp.Or(s.blocked, &f)
		return false, nil
	}
	if w.only == 0 || w.only == v.step {
		w.note(f, o, tried)
	}
	s.advance(v, e)
	s.compared = append(s.compared, v.step)
	return f.Verdict == Differs, nil
}

func (w *walk) outcome(s *baseline, routines [2]*interp.Routine) (equiv.Outcome, error) {
	if w.opt.Input == nil {
		return s.search.Compare(w.ctx, routines[0], routines[1])
	}
	in, err := routines[0].Parse(w.opt.Input)
	if err != nil {
		return equiv.Outcome{}, err
	}
	return equiv.Replay(w.ctx, routines[0], routines[1], in)
}

// note adds the outcome of one comparison to the result.
func (w *walk) note(f Finding, o equiv.Outcome, tried *Evidence) {
	isLike := func(old Finding) bool { return old.Verdict == f.Verdict && old.Function == f.Function }
	if f.Verdict > Same && !slices.ContainsFunc(w.findings, isLike) {
		w.findings = append(w.findings, f)
	}
	tried.Inputs += o.Inputs
	tried.Discarded += o.Discarded
	if e := &w.result.Evidence; o.Unfinished > 0 {
		e.Unfinished += o.Unfinished
		e.Why = cmp.Or(e.Why, o.Why)
	}
	for side, step := range [2]int{f.Before, f.Step} {
		w.coverage.add(step, o.Coverage[side])
	}
}

// blame returns a finding at a step, with the other steps that may be at fault.
func (w *walk) blame(step, before int, unjudged []int) Finding {
	f := Finding{Step: step, Before: before, Pass: w.t.Step(step).Pass}
	suspects := slices.Clone(unjudged)
	var unlisted []StepName
	for _, n := range append(slices.Clone(unjudged), step) {
		if source := w.t.Step(n).Source; source != nil {
			suspects = append(suspects, source.Suspects...)
			f.Caveat = source.Caveat
			if other := (StepName{-1, source.Unlisted}); other.Pass != "" && !slices.Contains(unlisted, other) {
				unlisted = append(unlisted, other)
			}
		}
	}
	slices.Sort(suspects)
	for _, n := range slices.Compact(suspects) {
		f.Suspects = append(f.Suspects, w.name(n))
	}
	f.Suspects = append(f.Suspects, unlisted...)
	return f
}

func (w *walk) skip(step int, why string) {
	skipped := &w.result.Skipped
	i := slices.IndexFunc(*skipped, func(s Skip) bool { return s.Why == why })
	if i < 0 {
		i = len(*skipped)
		*skipped = append(*skipped, Skip{Why: why})
	}
	if steps := &(*skipped)[i].Steps; !slices.Contains(*steps, w.name(step)) {
		*steps = append(*steps, w.name(step))
	}
}

// comparedBefore reports whether the function of a result was also compared at an earlier step.
func (w *walk) comparedBefore(r *Result) bool {
	for _, s := range w.baselines {
		if s.entry.Func.Name == r.Function && len(s.compared) > 0 && s.compared[0] < r.Step {
			return true
		}
	}
	return false
}

// conclude picks the finding to report.
func (w *walk) conclude(first, last int) {
	r := &w.result
	for _, name := range slices.Sorted(maps.Keys(w.baselines)) {
		if blocked := w.baselines[name].blocked; blocked != nil {
			w.findings = append(w.findings, *blocked)
		}
	}
	if len(w.unread) > 0 && w.only == 0 { // no later step shows what these did
		name := w.name(w.unread[0])
		w.findings = append(w.findings, Finding{
			Verdict: Unknown, Step: name.Step, Before: w.last.step, Pass: name.Pass,
			Why: "its result cannot be read, nor can any later one",
		})
	}
	r.Evidence.Edges, r.Evidence.Missed = w.coverage.worst()
	slices.SortStableFunc(w.findings, func(a, b Finding) int { return a.Step - b.Step })
	if len(w.findings) > 0 {
		strongest := slices.MaxFunc(w.findings, func(a, b Finding) int { return cmp.Compare(a.Verdict, b.Verdict) })
		i := slices.IndexFunc(w.findings, func(f Finding) bool { return f.Verdict == strongest.Verdict })
		r.Finding, r.Others = strongest, slices.Delete(w.findings, i, i+1)
		return
	}
	r.Finding = Finding{Verdict: Same, Step: last, Before: first, Pass: w.t.Step(last).Pass, Function: w.opt.Func}
	if r.Compared > 0 {
		return
	}
	switch {
	case len(r.Skipped) > 0:
		r.Why = slices.MaxFunc(r.Skipped, func(a, b Skip) int { return len(a.Steps) - len(b.Steps) }).Why
	case !w.runnable:
		r.Why = "there is no entry point or externally visible function to run"
	default:
		return
	}
	r.Verdict = Unknown
	if w.only != 0 {
		r.Verdict = NotJudged
	}
}
