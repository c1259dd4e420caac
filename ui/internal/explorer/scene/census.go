package scene

import (
	"context"
	"maps"
	"time"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// A Finding is what the checker says of the program at the end of one pass.
type Finding struct {
	Count
	Step       int
	Checked    bool // some function was
	Unreadable bool
	Func, Rule string // of an error that the pass adds, if it adds one
}

// A Census checks the end of each pass of a timeline in turn. Inside a pass
// problems may come and go, so only passes are blamed. It is immutable.
type Census struct {
	steps *timeline.Timeline
	opt   rules.Options
	only  string

	next    int // the span to check
	last    Finding
	audit   audit
	tallies map[string]tally // by function, as it was last seen; nil until a step is readable
}

// A tally counts errors by rule.
type tally map[string]int

// Census returns a census of t that has checked nothing, but knows what the
// scene does. If only names a function, errors that a pass adds elsewhere are
// counted but not blamed on it.
func (s *Scene) Census(t *timeline.Timeline, only string) Census {
	return Census{steps: t, opt: s.Rules, only: only, audit: s.Side().audit}
}

// Progress returns how many passes are checked, and how many there are.
func (c Census) Progress() (done, all int) { return c.next, len(c.steps.Spans()) }

// Advance checks at least one more pass, and goes on for about as long as
// slice. It returns the census that goes on from there.
func (c Census) Advance(ctx context.Context, slice time.Duration) (Census, []Finding) {
	var found []Finding
	c.tallies = maps.Clone(c.tallies)
	start := time.Now()
	for _, span := range c.steps.Spans()[c.next:] {
		if span.Changed || c.next == 0 {
			c.last = c.inspect(ctx, span.Last)
		}
		c.last.Step = span.Last
		found, c.next = append(found, c.last), c.next+1
		c.last.Func, c.last.Rule = "", ""
		if ctx.Err() != nil || time.Since(start) >= slice {
			break
		}
	}
	return c, found
}

func (c *Census) inspect(ctx context.Context, step int) Finding {
	m, err := c.steps.At(step)
	if err != nil {
		return Finding{Unreadable: true}
	}
	isInput := c.tallies == nil
	if isInput {
		c.tallies = map[string]tally{}
	}
	var found Finding
	c.audit = check(ctx, m, c.opt, c.audit)
	for _, f := range m.Funcs {
		if c.audit[f] == nil || m.Dialect.Profile(m, f).Unchecked {
			continue
		}
		found.Checked = true
		found.add(c.audit[f].problems)
		rule := c.retally(f)
		if rule != "" && found.Rule == "" && !isInput && (c.only == "" || c.only == f.Name) {
			found.Func, found.Rule = f.Name, rule
		}
	}
	return found
}

// retally returns a rule that f breaks more often than it did, if there is one.
// A fragment cannot show that an error is gone.
func (c *Census) retally(f *ir.Func) (rule string) {
	old, now := c.tallies[f.Name], tally{}
	for _, p := range c.audit[f].problems {
		if p.Severity == rules.Error {
			now[p.Rule]++
			if now[p.Rule] > old[p.Rule] && rule == "" {
				rule = p.Rule
			}
		}
	}
	if f.Partial {
		for id, n := range old {
			now[id] = max(now[id], n)
		}
	}
	c.tallies[f.Name] = now
	return rule
}
