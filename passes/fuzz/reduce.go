package fuzz

import (
	"context"
	"crypto/sha256"
	"runtime"
	"time"

	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/passes/reduce"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// Reduce reduces the groups side by side, each for some time at most. It returns
// a channel for each, which is closed once the group may be read again.
func (c *Campaign) Reduce(ctx context.Context, groups []*Group, limit time.Duration) []chan struct{} {
	done := make([]chan struct{}, len(groups))
	queue := make(chan int, len(groups))
	for i := range groups {
		done[i] = make(chan struct{})
		queue <- i
	}
	close(queue)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for i := range queue {
				limited, cancel := context.WithTimeout(ctx, limit)
				groups[i].IsReduced = c.reduce(limited, groups[i])
				cancel()
				close(done[i])
			}
		}()
	}
	return done
}

// reduce makes a group's case smaller, and reports whether it came to an end.
// A case that could not be judged has no fault to keep, and stays as it is.
//
// A cut is kept if the program is still defined and ends, and if its file, read
// and compiled afresh, falls into the same group.
func (c *Campaign) reduce(ctx context.Context, g *Group) (isDone bool) {
	defer func() { _ = recover() }() // an odd cut must not cost the findings
	if g.Cause.Verdict < triage.Suspect {
		return false
	}
	start := g.Program
	tried := map[[sha256.Size]byte]bool{} // a file that passed is not smaller a second time
	test := func(ctx context.Context, m *ir.Module) (bool, error) {
		if m == start {
			return true, nil
		}
		file, err := c.File(m)
		sum := sha256.Sum256(file.Data)
		if err != nil || tried[sum] || !isDefined(ctx, m) {
			return false, ctx.Err()
		}
		tried[sum] = true
		o := c.judge(ctx, file)
		if o.err != nil || o.cause != g.Cause || plainness(o.Case) < plainness(g.Case) {
			return false, ctx.Err()
		}
		g.Case = o.Case
		return true, nil
	}
	_, err := reduce.Run(ctx, start, reduce.Options{Test: test})
	return err == nil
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
