package fuzz

import (
	"context"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/passes/reduce"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// Reduce makes the group's case as small as it can, or as it gets before ctx
// ends. A case that could not be judged has no fault to keep, and stays as it is.
//
// A cut is kept if the program is still defined and ends, and if its file, read
// and compiled afresh, falls into the same group.
func (c *Campaign) Reduce(ctx context.Context, g *Group, progress func(best *ir.Module, tries int)) error {
	if g.Cause.Verdict < triage.Suspect {
		return nil
	}
	start := g.Program
	test := func(ctx context.Context, m *ir.Module) (bool, error) {
		if m == start {
			return true, nil
		}
		file, err := c.File(m)
		if err != nil || !isDefined(ctx, m) {
			return false, ctx.Err()
		}
		o := c.judge(ctx, file)
		if o.err != nil || o.cause != g.Cause || plainness(o.Case) < plainness(g.Case) {
			return false, ctx.Err()
		}
		g.Case = o.Case
		return true, nil
	}
	_, err := reduce.Run(ctx, start, reduce.Options{Test: test, Progress: progress})
	g.IsReduced = err == nil
	return err
}

// File returns a program in the campaign's form.
func (c *Campaign) File(m *ir.Module) (load.Input, error) {
	data, err := m.Dialect.Write(m, c.form())
	return load.Input{Name: "input" + c.form(), Data: data}, err
}

// isDefined reports whether a cut of a generated program still has something to
// run, and soon comes to a clean end on each of some inputs.
func isDefined(ctx context.Context, m *ir.Module) bool {
	const seeds, trips = interp.CountingSeeds + 2*interp.Styles, 400
	p, err := interp.Load(m)
	if err != nil {
		return false
	}
	ran := false
	for _, e := range p.Entries() {
		if e.Internal {
			continue
		}
		ran = true
		r := p.Routine(e.Name)
		fuel := trips * r.Size * max(e.Lanes, 1)
		for seed := range uint64(seeds) {
			if !r.Execute(ctx, interp.Seeded(seed+1), interp.Options{Fuel: fuel}).Usable() {
				return false
			}
		}
	}
	return ran
}
