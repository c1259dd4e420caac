package triage

// A walk checks the rules at every step, but it cannot afford to run every step
// of a long log. So each step earns a share of a fixed budget, each comparison
// is paid for with the operations that it took, and while the walk is in debt
// steps gather in a group:
//
//	step       1   2   3   4   5   6   7   8   9
//	compared   0-1 1-2 2-----------6   6-------9
//
// Refinement is transitive, so a group whose ends agree has kept the results.
// One whose ends differ is halved until a single step is left (see trial.go).
// Steps inside a group get a cheaper look (see probe.go).
// Costs are counted in operations, not seconds, and each entry has programs of
// its own, so the answer is the same on any machine and any number of cores.

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// walkBudget is how many operations are shared out among the steps. The walk starts with a third as many.
const walkBudget = 90_000_000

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
	leader    Finding // the best of them that has a witness
	listed    map[findingKind]bool
	skips     map[string]int // indices in result.Skipped, by Why
	last      *version       // the last step that could be read
	unread    []int          // the steps since then
	baselines map[string]*baseline
	coverage  coverage
	read      []string // the names in Options.Input that mean something to some entry
	inputErr  error    // why Options.Input does not suit some entry
	runnable  bool     // some step has an entry
	hasStart  bool     // one of them is main, or a shader's

	progress     Progress
	credit       int
	solverCredit int
	probeCredit  int
	probed       int      // the steps of the group that a probe has passed
	end          int      // the last step to walk through
	judged       *version // the end of the last group
	group        []member // the steps since then that can be run
	tip          *version // the last of them
}

// A member is a step of a group.
type member struct {
	step   int
	unread []int           // the steps just before it that cannot be read
	load   func() *version // reads it again, once for all entries
}

func newWalk(ctx context.Context, t *timeline.Timeline, opt Options) *walk {
	opt.budget = cmp.Or(opt.budget, walkBudget)
	return &walk{
		ctx: ctx, t: t, opt: opt, credit: opt.budget / 3, solverCredit: solverBudget / 2, probeCredit: probeBudget,
		baselines: map[string]*baseline{}, coverage: coverage{}, listed: map[findingKind]bool{}, skips: map[string]int{},
	}
}

func (w *walk) name(step int) StepName { return StepName{step, w.t.Step(step).Pass} }

// through returns the result of some steps. If the context ends, it returns that error with the result so far.
func (w *walk) through(steps []int) (*Result, error) {
	var unreadable error
	w.end = steps[len(steps)-1]
	w.progress = Progress{Steps: -1, OfSteps: len(steps) - 1} // the first is the input
	for v := range versions(w.t, steps, w.opt) {
		w.credit += w.opt.budget / len(steps)
		w.solverCredit += solverBudget / 2 / len(steps)
		if v.err != nil {
			unreadable = cmp.Or(unreadable, v.err)
			w.skip(v.step, "it cannot be read: "+v.err.Error())
			w.unread = append(w.unread, v.step)
			w.progress.Steps++
			continue
		}
		if err := w.visit(v); err != nil {
			return nil, err
		}
		w.last, w.unread = v, nil
		w.progress.Steps++
		w.report(0, 0)
		if w.isSettled() || w.ctx.Err() != nil {
			break
		}
	}
	if w.last == nil {
		return nil, unreadable
	}
	if err := w.judgeGroup(); err != nil {
		return nil, err
	}
	if w.inputErr != nil && w.result.Compared == 0 && len(w.findings) == 0 {
		return nil, w.inputErr
	}
	w.conclude(steps[0])
	return &w.result, cmp.Or(w.explainResult(), w.ctx.Err())
}

// report tells the caller how far the walk has come, and how far with the entries of the present group.
func (w *walk) report(entries, ofEntries int) {
	if w.opt.Progress != nil {
		w.opt.Progress(Progress{max(w.progress.Steps, 0), w.progress.OfSteps, entries, ofEntries})
	}
}

func (w *walk) visit(v *version) error {
	source := w.t.Step(v.step).Source
	if w.last != nil && source != nil && source.Hidden && interruption(w.t, v.step) == nil {
		w.skip(v.step, "the log does not show its result")
	}
	if fresh := w.freshProblems(v); len(fresh) > 0 {
		err := w.judgeGroup()
		if !w.isSettled() {
			w.noteInvalid(v, fresh)
		}
		return err
	}
	if err := v.unrunnable(); err != nil {
		w.skip(v.step, err.Error())
		if w.last != nil {
			w.result.Unrunnable++
		}
		return nil
	}
	if source != nil && source.Instruments && w.last != nil {
		if err := w.startAfresh(v.step); err != nil {
			return err
		}
	}
	step := v.step
	w.group = append(w.group, member{step, w.unread, sync.OnceValue(func() *version { return load(w.t, step) })})
	previous := w.tip
	w.tip = v
	isPaidFor := w.credit >= 0 && (len(w.group) == 1 || !slices.ContainsFunc(v.m.Funcs, isPartial))
	if isPaidFor || w.only != 0 {
		return w.judgeGroup()
	}
	var differs bool
	err := guarded(func() error {
		differs = w.opt.Input == nil && w.probe(v, previous)
		return nil
	})
	if differs {
		return w.judgeGroup()
	}
	return err
}

// startAfresh ends all comparisons before a step that is meant to change behaviour. Later steps are compared with it.
func (w *walk) startAfresh(step int) error {
	err := w.judgeGroup()
	w.noteUnjudged()
	clear(w.baselines)
	w.skip(step, "it adds instrumentation, which is meant to change what the program does")
	return err
}

// judgeGroup runs each entry through the steps that have gathered.
func (w *walk) judgeGroup() error {
	if len(w.group) == 0 || w.ctx.Err() != nil {
		return nil
	}
	trials := w.trials()
	const mostWorkers = 16 // each may hold two runs at their limit on memory
	workers := min(runtime.GOMAXPROCS(0), mostWorkers)
	if w.opt.Background {
		workers = 1
	}
	var next atomic.Int64
	var running sync.WaitGroup
	for range min(workers, len(trials)) {
		running.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(trials)); i = next.Add(1) - 1 {
				w.report(int(i), len(trials))
				trials[i].run()
			}
		})
	}
	running.Wait()
	var tried Evidence
	for _, trial := range trials {
		if trial.err != nil && w.ctx.Err() == nil {
			return trial.err
		}
		w.merge(trial, &tried)
	}
	if w.ctx.Err() != nil {
		return nil
	}
	if tried.Inputs > 0 {
		w.result.Compared += len(w.group)
		w.result.Groups++
		w.result.Probed += min(w.probed, len(w.group)-1)
		w.result.Evidence.Proofs.addSteps(len(w.group), tried.Proofs)
		if e := &w.result.Evidence; e.Inputs == 0 || tried.Inputs < e.Inputs {
			e.Inputs, e.Discarded = tried.Inputs, tried.Discarded
		}
	}
	w.judged, w.group = w.tip, nil
	w.probed = 0
	return nil
}

// trials returns one for each entry of the group's last step, and for each that the group has deleted.
func (w *walk) trials() (trials []*trial) {
	const entriesAtFullEffort, entriesWithRuns = 8, 64
	const entriesAtUsualEffort = 500
	var names []string
	changed := 0
	internal := map[string]bool{} // of each name
	for _, e := range w.entries(w.tip) {
		names = append(names, e.Name)
		internal[e.Name] = e.Internal
		if s := w.baselines[e.Name]; s != nil && w.tip.changed(s.version, w.tip.reach(e)) {
			changed++
		}
		w.runnable = true
		w.hasStart = w.hasStart || isStart(e)
	}
	for _, name := range slices.Sorted(maps.Keys(w.baselines)) {
		if _, exists := w.tip.runner().Entry(name); !exists {
			names = append(names, name)
			internal[name] = w.baselines[name].entry.Internal
		}
	}
	for _, name := range names {
		trials = append(trials, &trial{
			w: w, name: name, internal: internal[name], base: w.baselines[name], last: w.judged,
			effort:     w.effort / max(changed/entriesAtFullEffort, 1),
			brief:      w.opt.Brief || changed > entriesAtUsualEffort,
			keepsRuns:  len(names) <= entriesWithRuns,
			solverFuel: w.solverFuel(changed),
		})
	}
	return trials
}

// merge takes in what a trial found.
func (w *walk) merge(t *trial, tried *Evidence) {
	w.baselines[t.name] = t.base
	if t.base == nil {
		delete(w.baselines, t.name)
	}
	w.credit -= t.cost
	w.solverCredit -= t.solverSpent
	tried.Proofs.add(t.tried.Proofs)
	w.inputErr = cmp.Or(t.inputErr, w.inputErr)
	w.read = append(w.read, t.read...)
	for _, s := range t.skipped {
		w.skip(s.step, s.why)
	}
	for _, f := range t.findings {
		w.note(f)
	}
	for _, c := range t.covered {
		w.coverage.add(c.step, c.functions)
	}
	if t.vacuous != "" && !slices.Contains(w.result.Vacuous, t.vacuous) {
		w.result.Vacuous = append(w.result.Vacuous, t.vacuous)
	}
	tried.Inputs += t.tried.Inputs
	tried.Discarded += t.tried.Discarded
	e := &w.result.Evidence
	e.Unfinished += t.tried.Unfinished
	e.Rounded = e.Rounded || t.tried.Rounded
	e.Why = cmp.Or(e.Why, t.tried.Why)
}

// entries returns what to run at a step, main first and then those that call least.
//
// A function that only the module calls is judged through its callers, since a
// compiler may change what it does. If it has none, it is run itself when it is
// asked for or when only our own passes have worked on it.
func (w *walk) entries(v *version) []sem.Entry {
	var chosen, internal []sem.Entry
	reached := map[string]bool{}
	end := w.t.Len() - 1
	onlyOurPasses := w.t.Origin(end) <= v.step && w.t.Step(end).Source == nil
	for _, e := range v.runner().Entries() {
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
	for _, e := range v.runner().Entries() {
		if e.Internal {
			continue
		}
		funcs := v.reach(e)
		for _, f := range funcs {
			reached[f.Name] = true
		}
		if !e.Main {
			size[e.Name] = len(funcs)
		}
		if w.opt.Func == "" || slices.ContainsFunc(funcs, func(f *ir.Func) bool { return f.Name == w.opt.Func }) {
			chosen = append(chosen, e)
		}
	}
	slices.SortStableFunc(chosen, func(a, b sem.Entry) int { return size[a.Name] - size[b.Name] })
	return append(chosen, slices.DeleteFunc(internal, func(e sem.Entry) bool { return reached[e.Func.Name] })...)
}
