// Package fuzz runs a compiler on generated programs, groups what goes wrong by
// its cause, and reduces one program of each group.
package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/fuzz/generate"
	"github.com/cfgstep/cfgstep/passes/reduce"
)

// A Campaign is a compiler with the programs to try on it.
type Campaign struct {
	Programs *generate.Generator
	// Compile returns the timeline of one program, followed by the compiler's steps.
	Compile func(context.Context, *timeline.Timeline) (*timeline.Timeline, error)
	// Structured demands that the last step obeys SPIR-V's rules of structure, even if the first does not.
	Structured bool
}

// A Group is the programs that go wrong for one cause.
type Group struct {
	Cause       Cause
	Count       int
	First       int // the number of its first program
	reduce.Case     // the best to show
	IsReduced   bool
}

// A Tally is what a search has seen.
type Tally struct {
	Tried  int
	Groups []*Group // the strongest verdict first
}

// An outcome is what became of one program. Its cause is zero if nothing went wrong.
type outcome struct {
	reduce.Case
	cause Cause
	err   error
}

// Search tries the first count programs, on all cores. It takes in their outcomes in
// order, so the tally does not depend on which ends first. After each it calls
// progress, with the group if that is new. With an error, it returns the tally so far.
func (c *Campaign) Search(ctx context.Context, count int, progress func(*Tally, *Group) error) (*Tally, error) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	const lead = 256 // how far the others may get ahead of a slow program
	pending := make(chan chan outcome, lead)
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	running.Go(func() {
		defer close(pending)
		for n := range count {
			result := make(chan outcome, 1)
			select {
			case pending <- result:
			case <-ctx.Done():
				return
			}
			cores <- struct{}{}
			running.Go(func() {
				result <- c.try(ctx, n)
				<-cores
			})
		}
	})
	tally := new(Tally)
	for result := range pending {
		o := <-result
		if err := cmp.Or(ctx.Err(), o.err); err != nil {
			return tally, err
		}
		if err := progress(tally, tally.add(o)); err != nil {
			return tally, err
		}
	}
	return tally, ctx.Err()
}

// add counts the next program, and returns its group if that is new.
func (t *Tally) add(o outcome) *Group {
	t.Tried++
	if o.cause == (Cause{}) {
		return nil
	}
	for _, g := range t.Groups {
		if g.Cause == o.cause {
			g.Count++
			if isPlainer(o.Case, g.Case) {
				g.Case = o.Case
			}
			return nil
		}
	}
	g := &Group{Cause: o.cause, Count: 1, First: t.Tried - 1, Case: o.Case}
	t.Groups = append(t.Groups, g)
	slices.SortStableFunc(t.Groups, func(x, y *Group) int { return cmp.Compare(y.Cause.Verdict, x.Cause.Verdict) })
	return g
}

// plainness is greatest for a wrong value, which any machine shows, and least for a run that does not end.
func plainness(c reduce.Case) int {
	w := c.Result.Witness
	if w == nil || w.StopsFinishing() {
		return 0
	}
	return 1 + int(w.Kind)
}

// isPlainer prefers the plainer witness, and then the smaller program.
func isPlainer(x, y reduce.Case) bool {
	if plainness(x) != plainness(y) {
		return plainness(x) > plainness(y)
	}
	return reduce.SizeOf(x.Program).Blocks < reduce.SizeOf(y.Program).Blocks
}

func (c *Campaign) try(ctx context.Context, n int) (o outcome) {
	defer func() {
		if p := recover(); p != nil {
			o.err = fmt.Errorf("internal error on program %d: %v", n, p)
		}
	}()
	file, err := c.Programs.Program(n)
	if err != nil {
		return outcome{err: err}
	}
	return c.judge(ctx, file)
}
