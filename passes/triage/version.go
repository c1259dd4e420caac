package triage

import (
	"fmt"
	"hash/maphash"
	"iter"
	"slices"
	"sync"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A version is the program at one step.
type version struct {
	step   int
	origin int // the step from which it has its ids
	m      *ir.Module
	err    error // why there is no module

	problems []rules.Problem // errors only; nil inside a pass
	checked  map[*ir.Func][]rules.Problem

	// program is never run. Each entry gets a fork of it.
	program func() (*interp.Program, error)
	index   func() funcIndex

	mu      sync.Mutex
	uses    map[*ir.Func][]*ir.Func
	digests map[*ir.Func]uint64 // for nil, of all that is outside the functions
}

type funcIndex struct {
	byName   map[string]*ir.Func
	byGlobal map[ir.Global]*ir.Func
}

// load returns the program at a step, unchecked.
func load(t *timeline.Timeline, step int) *version {
	v := &version{step: step, origin: t.Origin(step)}
	v.uses = map[*ir.Func][]*ir.Func{}
	v.digests = map[*ir.Func]uint64{}
	v.program = sync.OnceValues(func() (*interp.Program, error) { return interp.Load(v.m) })
	v.index = sync.OnceValue(func() funcIndex {
		index := funcIndex{map[string]*ir.Func{}, map[ir.Global]*ir.Func{}}
		for _, f := range v.m.Funcs {
			index.byName[f.Name], index.byGlobal[f.Global] = f, f
		}
		return index
	})
	v.err = guarded(func() (err error) {
		v.m, err = t.At(step)
		return err
	})
	return v
}

// guarded turns a panic into an error, in a goroutine where nobody else could recover.
func guarded(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	return work()
}

// loadChecked returns the program at a step with its problems. It does not check
// again the functions that a log's step shares with an earlier one, which may be nil.
func loadChecked(t *timeline.Timeline, step int, function string, earlier *version) *version {
	v := load(t, step)
	if v.err != nil || step != t.Spans()[t.SpanOf(step)].Last {
		return v
	}
	var known map[*ir.Func][]rules.Problem
	if earlier != nil && t.Step(step).Source != nil {
		known = earlier.checked
	}
	v.err = guarded(func() error {
		v.check(function, known)
		return nil
	})
	return v
}

func (v *version) check(function string, known map[*ir.Func][]rules.Problem) {
	v.checked = make(map[*ir.Func][]rules.Problem, len(v.m.Funcs))
	for _, f := range v.m.Funcs {
		if function != "" && f.Name != function {
			continue
		}
		problems, ok := known[f]
		if !ok {
			problems = rules.CheckFunc(v.m, flow.Analyze(f), rules.Options{})
			problems = slices.DeleteFunc(problems, func(p rules.Problem) bool { return p.Severity != rules.Error })
		}
		v.checked[f] = problems
		v.problems = append(v.problems, problems...)
	}
}

// versions yields the checked programs at some steps. Unless it is to work in
// the background, it reads a few ahead while the caller works on one.
func versions(t *timeline.Timeline, steps []int, opt Options) iter.Seq[*version] {
	inTurn := func(yield func(*version) bool) {
		var runnable *version // machine IR comes between the steps that share functions
		for _, step := range steps {
			v := loadChecked(t, step, opt.Func, runnable)
			if v.err == nil && v.unrunnable() == nil {
				runnable = v
			}
			if !yield(v) {
				return
			}
		}
	}
	if opt.Background {
		return inTurn
	}
	return func(yield func(*version) bool) {
		const ahead = 2
		ready, stop := make(chan *version, ahead), make(chan struct{})
		defer close(stop)
		go func() {
			defer close(ready)
			for v := range inTurn {
				select {
				case ready <- v:
				case <-stop:
					return
				}
			}
		}()
		for v := range ready {
			if !yield(v) {
				return
			}
		}
	}
}

// unrunnable says why v has no program, if so.
func (v *version) unrunnable() error {
	if _, ok := v.m.Dialect.(sem.Language); ok {
		return nil
	}
	_, err := v.program()
	return err
}

// runner returns the program of a version that can be run.
func (v *version) runner() *interp.Program {
	p, _ := v.program() // see unrunnable
	return p
}

// routine lowers an entry in a program of its own, so that what its runs do depends on no other entry.
func (v *version) routine(name string) *interp.Routine { return v.runner().Fork().Routine(name) }

func isPartial(f *ir.Func) bool { return f.Partial }

// reach returns the function of an entry, and those with a body that its runs may call.
func (v *version) reach(e sem.Entry) []*ir.Func {
	v.mu.Lock()
	defer v.mu.Unlock()
	funcs, seen := []*ir.Func{e.Func}, map[*ir.Func]bool{e.Func: true}
	for _, f := range e.Constructors {
		if !seen[f] {
			seen[f] = true
			funcs = append(funcs, f)
		}
	}
	for i := 0; i < len(funcs) && len(v.m.Funcs) > 1; i++ {
		for _, callee := range v.used(funcs[i]) {
			if !seen[callee] {
				seen[callee] = true
				funcs = append(funcs, callee)
			}
		}
	}
	return funcs
}

// used returns the functions with a body that f names, itself or through other globals.
func (v *version) used(f *ir.Func) []*ir.Func {
	funcs, known := v.uses[f]
	if known {
		return funcs
	}
	var work []*ir.Instr
	for b := range f.Blocks() {
		work = append(work, b.Instrs...)
	}
	for seen := map[ir.Global]bool{}; len(work) > 0; work = work[1:] {
		for _, o := range work[0].Args {
			g, ok := o.Global()
			if !ok || seen[g] {
				continue
			}
			seen[g] = true
			if callee := v.index().byGlobal[g]; callee != nil && callee.Entry() != ir.NoBlock {
				funcs = append(funcs, callee)
			} else if def := v.m.Globals[g].Def; def != nil {
				work = append(work, def)
			}
		}
	}
	v.uses[f] = funcs
	return funcs
}

// changed reports whether some functions of v may run otherwise than in an earlier version.
func (v *version) changed(old *version, funcs []*ir.Func) bool {
	if v.m == old.m {
		return false
	}
	named := old.index().byName
	if v.origin == old.origin || sharesDeclarations(v.m, old.m) { // then they share what was left alone
		return slices.ContainsFunc(funcs, func(f *ir.Func) bool { return f != named[f.Name] })
	}
	if len(v.m.Funcs) == 1 && !funcs[0].Partial || v.digest(nil) != old.digest(nil) {
		return true
	}
	return slices.ContainsFunc(funcs, func(f *ir.Func) bool {
		return named[f.Name] == nil || v.digest(f) != old.digest(named[f.Name])
	})
}

// sharesDeclarations reports whether a log's reader made two modules from one, by replacing functions.
func sharesDeclarations(a, b *ir.Module) bool {
	return len(a.Decls) > 0 && len(a.Decls) == len(b.Decls) && &a.Decls[0] == &b.Decls[0]
}

var digestSeed = maphash.MakeSeed()

// digest returns a hash of the text of a function, or for nil, of the declarations.
func (v *version) digest(f *ir.Func) uint64 {
	v.mu.Lock()
	defer v.mu.Unlock()
	if sum, ok := v.digests[f]; ok {
		return sum
	}
	var h maphash.Hash
	h.SetSeed(digestSeed)
	add := func(f *ir.Func, instrs ...*ir.Instr) {
		for _, in := range instrs {
			h.WriteString(v.m.Dialect.Text(v.m, f, in))
			h.WriteByte('\n')
		}
	}
	if f == nil {
		for _, d := range v.m.Decls {
			add(nil, d.Instr)
		}
		for _, declared := range v.m.Funcs {
			if declared.Entry() == ir.NoBlock {
				add(declared, declared.Head...)
			}
		}
	} else {
		add(f, f.Head...)
		for b := range f.Blocks() {
			h.WriteString(f.Label(b.ID))
			add(f, b.Instrs...)
		}
	}
	v.digests[f] = h.Sum64()
	return v.digests[f]
}
