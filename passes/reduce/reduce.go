// Package reduce searches for a small program that has the same fault as a
// large one. It tries each kind of cut on runs of blocks, halving the runs as
// in Zeller's delta debugging, and keeps whatever leaves the fault in place.
// The program may be invalid, but never comes to break another rule.
package reduce

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
)

// Options say what the fault is. With neither Rule nor Test, nothing is cut.
type Options struct {
	Rule  string                                          // must go on firing, at the same blocks
	Test  func(context.Context, *ir.Module) (bool, error) // must go on saying yes
	Rules rules.Options

	Anonymize bool
	// Progress, if set, is told the smallest program so far after each try.
	Progress func(best *ir.Module, tries int)
}

// A Size measures a program. Every cut lessens it.
type Size struct{ Funcs, Blocks, Edges, Instrs, Uses int }

// SizeOf counts m's functions with a body, and its instructions in and outside them.
func SizeOf(m *ir.Module) Size {
	s := Size{Instrs: len(m.Decls) + len(m.Funcs)}
	for _, f := range m.Funcs {
		if f.Entry() != ir.NoBlock {
			s.Funcs++
		}
		for b := range f.Blocks() {
			s.Blocks++
			s.Edges += len(b.Targets())
			s.Instrs += len(b.Instrs)
			for _, in := range b.Instrs {
				for _, arg := range in.Args {
					if arg.Kind == ir.LocalRef {
						s.Uses++
					}
				}
			}
		}
	}
	return s
}

func (s Size) less(t Size) bool {
	return slices.Compare([]int{s.Blocks, s.Edges, s.Instrs, s.Uses}, []int{t.Blocks, t.Edges, t.Instrs, t.Uses}) < 0
}

// bodySize leaves out declarations, since a cut may need a new constant.
func bodySize(m *ir.Module) Size {
	s := SizeOf(m)
	s.Instrs -= len(m.Decls)
	return s
}

type reducer struct {
	Options
	ctx   context.Context
	best  *ir.Module
	fault *fault
	tries int
	wins  int
	err   error
}

// Run returns the smallest program that it finds. If ctx ends or the test
// cannot be run, it returns the best so far with the error. It returns no
// program if m does not have the fault.
func Run(ctx context.Context, m *ir.Module, opt Options) (*ir.Module, error) {
	r := &reducer{Options: opt, ctx: ctx}
	if err := r.start(m); err != nil {
		return nil, err
	}
	if opt.Anonymize {
		shrinker, ok := m.Dialect.(ir.Shrinker)
		if !ok {
			return nil, errors.New(m.Dialect.Name() + " cannot be anonymized")
		}
		anonymous, err := shrinker.Anonymize(m)
		if err != nil {
			return nil, err
		}
		if err := r.start(anonymous); err != nil {
			return nil, fmt.Errorf("once it is anonymized, %w", err)
		}
	}
	if opt.Rule == "" && opt.Test == nil {
		return r.best, nil
	}
	r.cut(1)
	for r.trim() && r.err == nil {
		r.cut(SizeOf(r.best).Instrs + 1)
	}
	return r.best, r.err
}

// cut makes rounds of cuts on ever more parts, until no single one helps.
func (r *reducer) cut(parts int) {
	if trimmer, ok := r.best.Dialect.(ir.Trimmer); ok && !trimmer.WritesEdits() {
		return
	}
	for ; r.err == nil; parts *= 2 {
		wins := r.wins
		if r.round(parts) && r.wins == wins {
			break
		}
		parts = min(parts, SizeOf(r.best).Instrs+1)
	}
}

func (r *reducer) start(m *ir.Module) (err error) {
	if r.fault, err = newFault(m, r.Rule, r.Rules); err != nil {
		return err
	}
	r.best = m
	if r.Test == nil {
		return nil
	}
	ok, err := r.Test(r.ctx, m)
	if err == nil && !ok {
		err = errors.New("the test does not exit with 0 on the input, so there is no fault to keep")
	}
	return err
}

// round tries every cut on each of some parts of the program. It reports
// whether the parts were single sites, so that no finer round is left.
func (r *reducer) round(parts int) (finest bool) {
	finest = r.dropFunctions(parts)
	for _, c := range cuts {
		sites := c.sites(r.best)
		finest = inParts(r, sites, parts, func(part []site) { r.try(c.applied(r.best, part), bodySize) }) && finest
	}
	return finest
}

// inParts calls try for each of some parts of a list, the last first, since
// later code seldom holds up earlier. It reports whether they were single items.
func inParts[T any](r *reducer, items []T, parts int, try func(part []T)) bool {
	size := max((len(items)+parts-1)/parts, 1)
	for end := len(items); end > 0 && r.err == nil; end -= size {
		try(items[max(end-size, 0):end])
	}
	return size == 1
}

func (r *reducer) dropFunctions(parts int) bool {
	shrinker, ok := r.best.Dialect.(ir.Shrinker)
	if !ok {
		return true
	}
	drop := func(funcs []*ir.Func) {
		gone := map[string]bool{}
		for _, f := range funcs {
			gone[f.Name] = true
		}
		r.try(shrinker.Sweep(r.best, func(f *ir.Func) bool { return f.Entry() != ir.NoBlock && !gone[f.Name] }), SizeOf)
	}
	drop(nil)
	return inParts(r, r.best.Funcs, parts, drop)
}

// try makes a candidate the best, if it is smaller and still has the fault.
func (r *reducer) try(m *ir.Module, size func(*ir.Module) Size) {
	r.err = r.ctx.Err()
	if r.err != nil || m == nil || !size(m).less(size(r.best)) {
		return
	}
	r.test(m, r.fault)
}

// test makes a candidate the best if it has the fault, and reports whether it did.
func (r *reducer) test(m *ir.Module, old *fault) bool {
	r.tries++
	fault, ok := old.within(m)
	if ok && r.Test != nil {
		ok, r.err = r.Test(r.ctx, m)
	}
	if ok {
		r.best = m
		r.fault = fault
		r.wins++
	}
	if r.Progress != nil {
		r.Progress(r.best, r.tries)
	}
	return ok
}
