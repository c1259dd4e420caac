package triage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// loweringCost is how many operations run in the time that it takes to lower one.
const loweringCost = 30

// A baseline is an entry as it could last be run, which later steps are compared with.
type baseline struct {
	*version
	entry         sem.Entry
	lowered       *interp.Routine // nil until it is needed
	search        equiv.Searcher
	unjudged      []int       // the steps since then that changed it
	blocked       *Finding    // why the first of them could not be run
	firstCompared int         // the first step at which it was, or 0
	probeCost     int         // about how many operations a probe takes
	located       map[int]int // by rank, how many findings were traced to their step
}

// advance makes v the version that later steps are compared with. lowered may be nil.
func (s *baseline) advance(v *version, e sem.Entry, lowered *interp.Routine) {
	if lowered == nil && s.lowered != nil {
		s.search.Forget()
	}
	s.version, s.entry = v, e
	s.lowered = lowered
	s.unjudged, s.blocked = nil, nil
}

// isWorthLocating reports whether to find the step of a group that a finding is due to.
// Only the first of each rank is listed, but a weak witness may hide a strong one.
func (s *baseline) isWorthLocating(f Finding) bool {
	const mostWitnesses = 3
	located := s.located[f.rank()]
	return located == 0 || f.Witness != nil && located < mostWitnesses
}

// A trial takes one entry through a group of steps. Trials run side by side, so
// each only reads the walk, and keeps what it finds for the walk to merge.
type trial struct {
	w          *walk
	name       string
	internal   bool      // the entry is run although only the module calls it
	base       *baseline // nil while the entry does not exist
	last       *version  // the step before those that are left
	effort     int
	brief      bool // see equiv.Searcher
	solverFuel int
	keepsRuns  bool // there are few enough entries for each to keep its runs

	findings    []Finding
	skipped     []skippedStep
	covered     []coveredStep
	tried       Evidence
	vacuous     string // the function, if it had undefined behaviour on every input
	cost        int
	solverSpent int
	inputErr    error
	read        []string // the names in Options.Input that mean something to the entry
	err         error
}

type skippedStep struct {
	step int
	why  string
}

type coveredStep struct {
	step      int
	functions []equiv.Coverage
}

func (t *trial) run() {
	t.err = guarded(func() error { return t.through(t.w.group, t.w.tip) })
	if t.base != nil && t.w.tip.step == t.w.end {
		t.base.lowered, t.base.search = nil, equiv.Searcher{}
	}
}

// through judges some steps, of which v is the last: as one if it can, and else by halves.
func (t *trial) through(steps []member, v *version) error {
	if err := cmp.Or(t.w.ctx.Err(), v.err); err != nil {
		return err
	}
	done, err := t.judge(steps, v)
	if done || err != nil {
		t.last = v
		return err
	}
	half := len(steps) / 2
	if err := t.through(steps[:half], steps[half-1].load()); err != nil {
		return err
	}
	isFinal := func(f Finding) bool { return f.rank() >= differsRank(t.w.hasStart, Ordinary) }
	if slices.ContainsFunc(t.findings, isFinal) {
		return nil
	}
	return t.through(steps[half:], v)
}

func (t *trial) skip(steps []member, why string) {
	for _, m := range steps {
		t.skipped = append(t.skipped, skippedStep{m.step, why})
	}
}

// judge compares the entry at v with its baseline. It is not done if it must know which of several steps did something.
func (t *trial) judge(steps []member, v *version) (done bool, err error) {
	s, single := t.base, len(steps) == 1
	e, exists := v.runner().Entry(t.name)
	exists = exists && (t.internal || !e.Internal) // a compiler may change at will what the outside can no longer call
	switch {
	case s == nil && !exists:
		return true, nil
	case !single && (s == nil || !exists || s.entry.Signature != e.Signature):
		return false, nil
	case !exists:
		t.skip(steps, s.entry.Func.Name+" is gone")
		t.base = nil
		return true, nil
	}
	funcs := v.reach(e)
	if i := slices.IndexFunc(funcs, isPartial); i >= 0 {
		if single {
			t.skipPartial(steps, v, funcs, funcs[i])
		}
		return single, nil
	}
	if s != nil && s.entry.Signature != e.Signature {
		t.skip(steps, e.Func.Name+" has another signature")
		t.noteUnknown(v.step, e, e.Func.Name+" has another signature")
	}
	if s == nil || s.entry.Signature != e.Signature {
		t.base = &baseline{version: v, entry: e, located: map[int]int{}}
		return true, nil
	}
	switch {
	case t.w.always:
	case !v.changed(s.version, funcs):
		s.advance(v, e, nil)
		return true, nil
	case s.blocked != nil && !v.changed(t.last, funcs):
		s.unjudged = append(s.unjudged, unreadAmong(steps)...)
		return true, nil
	}
	return t.compare(steps, v, e)
}

func unreadAmong(steps []member) (unread []int) {
	for _, m := range steps {
		unread = append(unread, m.unread...)
	}
	return unread
}

// skipPartial passes over a step that shows only a part of one of the entry's functions.
func (t *trial) skipPartial(steps []member, v *version, funcs []*ir.Func, partial *ir.Func) {
	if t.last == nil || v.changed(t.last, []*ir.Func{partial}) {
		t.skip(steps, "the dump shows only a part of "+partial.Name)
	}
	if t.base != nil && v.changed(t.last, funcs) {
		t.base.unjudged = append(t.base.unjudged, v.step)
	}
}

func (t *trial) mayBlame(step int) bool { return t.w.only == 0 || t.w.only == step }

func (t *trial) noteUnknown(step int, e sem.Entry, why string) {
	if t.mayBlame(step) {
		f := t.w.unknownAt(step, t.base.step, why)
		f.Function = e.Func.Name
		t.findings = append(t.findings, f)
	}
}

func (t *trial) lower(v *version) *interp.Routine {
	r := v.routine(t.name)
	t.cost += loweringCost * r.Size
	return r
}

func (t *trial) outcome(routines [2]*interp.Routine) (equiv.Outcome, error) {
	if t.w.opt.Input == nil {
		t.base.search.SolverFuel = max(t.solverFuel-t.solverSpent, 0)
		t.base.search.Effort, t.base.search.Brief = t.effort, t.brief
		return t.base.search.Compare(t.w.ctx, routines[0], routines[1])
	}
	in, err := routines[0].Parse(t.w.opt.Input)
	if err != nil {
		return equiv.Outcome{}, err
	}
	for _, s := range t.w.opt.Input {
		if routines[0].Reads(s.Name) || routines[1].Reads(s.Name) {
			t.read = append(t.read, s.Name)
		}
	}
	return equiv.Replay(t.w.ctx, routines[0], routines[1], in)
}

// obstacleOf returns what keeps a step from being judged until a later one puts it right, or "".
func obstacleOf(o equiv.Outcome) string {
	switch {
	case o.Verdict == equiv.Unknown && o.Unfinished > 0:
		return " cannot be run: " + o.Why
	case o.Witness != nil && o.Witness.Through.Kind == sem.NotShown:
		return " depends on " + o.Witness.Through.String()
	}
	return ""
}

// compare is judge for an entry that has changed.
func (t *trial) compare(steps []member, v *version, e sem.Entry) (done bool, err error) {
	s := t.base
	if s.lowered == nil {
		s.lowered = t.lower(s.version)
	}
	routines := [2]*interp.Routine{s.lowered, t.lower(v)}
	o, err := t.outcome(routines)
	t.cost += o.Spent
	s.probeCost = max(s.probeCost, loweringCost*routines[1].Size)
	t.solverSpent += o.SolverSpent
	if err != nil && t.w.ctx.Err() == nil { // the input may be meant for another entry
		t.inputErr = err
		return true, nil
	} else if err != nil {
		return false, err
	}
	f := t.findingOf(steps, v, routines, o)
	obstacle, single := obstacleOf(o), len(steps) == 1
	switch {
	case obstacle != "" && !single && s.blocked == nil:
		return false, nil
	case obstacle != "":
		t.block(steps, f, e.Func.Name+obstacle)
		return true, nil
	case f.Verdict > Same && !single && s.isWorthLocating(f):
		return false, nil
	case f.Verdict > Same:
		s.located[f.rank()]++
	}
	if t.mayBlame(v.step) {
		t.note(f, o, v)
	}
	s.advance(v, e, routines[1])
	if !t.keepsRuns {
		s.advance(v, e, nil)
	}
	s.firstCompared = cmp.Or(s.firstCompared, v.step)
	return true, nil
}

// findingOf returns what a comparison of the baseline with v says.
func (t *trial) findingOf(steps []member, v *version, routines [2]*interp.Routine, o equiv.Outcome) Finding {
	s := t.base
	f := t.w.blame(v.step, s.step, slices.Concat(s.unjudged, unreadAmong(steps)))
	f.Verdict, f.Function = verdictOf(o.Verdict), routines[1].Func.Name
	switch {
	case o.Witness != nil:
		f.Witness = witnessOf(routines[0], o.Witness)
		f.Witness.exhibit = &exhibit{[2]*version{s.version, v}, routines, o.Witness}
	case o.Verdict == equiv.Unknown && o.Unfinished > 0:
		f.Why = "no run finished: " + o.Why
	case o.Verdict == equiv.Unknown:
		f.Why = "no run of the earlier program could be used: " + o.Why
	}
	for _, name := range slices.Sorted(maps.Keys(o.Refusals)) {
		refused := v.index().byName[name]
		if f.Verdict == Same && (refused == nil || v.changed(s.version, []*ir.Func{refused})) {
			f.Verdict, f.Why = Unknown, "a part of what changed cannot be run: "+o.Refusals[name]
		}
	}
	return f
}

// block leaves some steps for a later one to judge.
func (t *trial) block(steps []member, f Finding, why string) {
	s := t.base
	t.skip(steps, why)
	s.unjudged = append(s.unjudged, unreadAmong(steps)...)
	for _, m := range steps {
		s.unjudged = append(s.unjudged, m.step)
	}
	s.blocked = cmp.Or(s.blocked, &f)
}

// note keeps the outcome of one comparison.
func (t *trial) note(f Finding, o equiv.Outcome, v *version) {
	if f.Verdict > Same {
		t.findings = append(t.findings, f)
	}
	t.tried.Proofs.note(f, o)
	if o.Vacuous {
		t.vacuous = f.Function
	}
	if t.tried.Inputs == 0 || o.Inputs < t.tried.Inputs && o.Inputs > 0 {
		t.tried.Inputs, t.tried.Discarded = o.Inputs, o.Discarded
		t.tried.Rounded = o.Rounded
	}
	if o.Unfinished > 0 {
		t.tried.Unfinished += o.Unfinished
		t.tried.Why = cmp.Or(t.tried.Why, o.Why)
	}
	t.covered = append(t.covered, coveredStep{f.Before, o.Coverage[0]}, coveredStep{v.step, o.Coverage[1]})
}
