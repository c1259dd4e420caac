package triage

import (
	"fmt"
	"hash/maphash"
	"iter"
	"slices"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A version is the program at one step.
type version struct {
	step   int
	origin int // the step from which it has its ids
	m      *ir.Module
	err    error // why there is no module

	problems   []rules.Problem // errors only; nil inside a pass
	program    *interp.Program
	unrunnable error // why there is no program

	byName   map[string]*ir.Func
	byGlobal map[ir.Global]*ir.Func
	uses     map[*ir.Func][]*ir.Func
	digests  map[*ir.Func]uint64 // for nil, of all that is outside the functions
}

func load(t *timeline.Timeline, step int, function string) (v *version) {
	v = &version{step: step, origin: t.Origin(step)}
	defer func() { // this runs beside the caller, where nobody else could recover
		if p := recover(); p != nil {
			v.err = fmt.Errorf("internal error: %v", p)
		}
	}()
	v.m, v.err = t.At(step)
	if v.err != nil {
		return v
	}
	v.byName = map[string]*ir.Func{}
	v.byGlobal = map[ir.Global]*ir.Func{}
	v.uses = map[*ir.Func][]*ir.Func{}
	v.digests = map[*ir.Func]uint64{}
	for _, f := range v.m.Funcs {
		v.byName[f.Name], v.byGlobal[f.Global] = f, f
	}
	if step == t.Spans()[t.SpanOf(step)].Last {
		v.problems = errorsOf(v.m, function)
	}
	v.program, v.unrunnable = interp.Load(v.m)
	return v
}

func errorsOf(m *ir.Module, function string) (problems []rules.Problem) {
	if i := m.FuncNamed(function); i >= 0 {
		problems = rules.CheckFunc(m, flow.Analyze(m.Funcs[i]), rules.Options{})
	} else if function == "" {
		problems = rules.Check(m, rules.Options{})
	}
	return slices.DeleteFunc(problems, func(p rules.Problem) bool { return p.Severity != rules.Error })
}

// versions yields the programs at some steps. It reads and checks the next
// while the caller works on one.
func versions(t *timeline.Timeline, steps []int, function string) iter.Seq[*version] {
	return func(yield func(*version) bool) {
		next := make(chan *version, 1)
		next <- load(t, steps[0], function)
		for _, step := range steps[1:] {
			v := <-next
			go func() { next <- load(t, step, function) }()
			if !yield(v) {
				return
			}
		}
		yield(<-next)
	}
}

// reach returns f and the functions with a body that it may call.
func (v *version) reach(f *ir.Func) []*ir.Func {
	funcs, seen := []*ir.Func{f}, map[*ir.Func]bool{f: true}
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
			if v.byGlobal[g] != nil && v.byGlobal[g].Entry() != ir.NoBlock {
				funcs = append(funcs, v.byGlobal[g])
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
	if v.origin == old.origin { // our passes share what they leave alone
		return slices.ContainsFunc(funcs, func(f *ir.Func) bool { return f != old.byName[f.Name] })
	}
	if len(v.m.Funcs) == 1 && !funcs[0].Partial || v.digest(nil) != old.digest(nil) {
		return true
	}
	return slices.ContainsFunc(funcs, func(f *ir.Func) bool {
		return old.byName[f.Name] == nil || v.digest(f) != old.digest(old.byName[f.Name])
	})
}

var digestSeed = maphash.MakeSeed()

// digest returns a hash of the text of a function, or for nil, of the declarations.
func (v *version) digest(f *ir.Func) uint64 {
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
