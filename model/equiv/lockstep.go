package equiv

import (
	"fmt"
	"iter"

	"github.com/cfgstep/cfgstep/model/interp"
)

// Two runs that call the outside go in lockstep. Each runs up to its next such
// call, and there they are compared: the function, its arguments, and all the
// memory that it may read. Then the world's reply is planned for the earlier run,
// and carried over to the later through the pairing of their objects.
//
//	earlier:  ──────► @f(p) ──plan──► reply ──────► @g() …
//	                    │ compare       │ carry over
//	later:    ──────► @f(q) ────────► reply ──────► @g() …
//
// So both get the same behaviour, even where one passes a temporary and the other
// its destination. A promise of the later program that the reply breaks is a fault.

type lockstep struct {
	*comparison
	next    func() (*interp.Exchange, bool) // runs the earlier program up to its next call
	planned *interp.Reply                   // for the call at which that waits
	printed int                             // how much of the text has been compared
}

// inLockstep repeats the earlier run beside the later, and returns both.
func (j *judge) inLockstep(c *comparison, later interp.Options) {
	s := &lockstep{comparison: c}
	in, earlier := c.runs[0].Input, c.runs[0].Options
	var ended *interp.Run
	var stop func()
	s.next, stop = iter.Pull(func(yield func(*interp.Exchange) bool) {
		earlier.Intercept = func(x *interp.Exchange) *interp.Reply {
			s.planned = nil
			yield(x)
			return s.planned
		}
		ended = j.run(0, in, earlier)
	})
	defer stop()
	later.Intercept = s.follow
	c.runs[1] = j.run(1, in, later)
	x, more := s.next()
	if more && !s.diverged && c.runs[1].End == interp.Finished {
		s.runs[0] = x.Run()
		s.event = x.Number + 1
		s.diverged = !s.sameEvent(0, x.Number, x.Event(), interp.Event{})
	}
	for more {
		_, more = s.next()
	}
	c.runs[0] = ended
}

// follow returns the reply to a call of the later run, or nil once the runs have diverged.
func (s *lockstep) follow(later *interp.Exchange) *interp.Reply {
	if s.diverged {
		return nil
	}
	earlier, ok := s.next()
	s.runs[1] = later.Run()
	s.diverged = true
	s.event = later.Number + 1
	if !ok {
		s.sameEvent(0, later.Number, interp.Event{}, later.Event())
		return nil
	}
	s.runs[0] = earlier.Run()
	s.event = earlier.Number + 1
	if !s.sameEvent(0, earlier.Number, earlier.Event(), later.Event()) {
		return nil
	}
	for side, run := range s.runs { // so that the world finds the same variables in both
		for _, o := range run.Observed {
			s.runs[1-side].Object(o.ID)
		}
	}
	s.planned = earlier.Plan()
	reply := s.carryOver(earlier, later)
	if text := &s.runs[0].Lanes[0]; len(text.Text) != s.printed || len(s.runs[1].Lanes[0].Text) != s.printed {
		if text.Holes == nil && len(text.Text) != len(s.runs[1].Lanes[0].Text) {
			s.comparison.printed(0)
		}
		s.printed = len(text.Text)
	}
	if s.runs[0].Lanes[0].Volatiles.Hash != s.runs[1].Lanes[0].Volatiles.Hash {
		s.volatiles(0)
	}
	if reply == nil || len(s.found) > 0 {
		return nil
	}
	s.diverged = false
	later.Check(reply)
	return reply
}

// carryOver compares what two calls can see, and returns the planned reply in terms of the later's objects.
func (s *lockstep) carryOver(earlier, later *interp.Exchange) *interp.Reply {
	passed := make([]*pairing, len(earlier.Args))
	for i, x := range earlier.Args {
		var ok bool
		if interp.IsUnnamed(x) {
			name := fmt.Sprintf("the memory behind argument %d of %s", i+1, earlier.Site.Name)
			passed[i], ok = s.pair(x, later.Args[i], name, s.planned.Keeps[i])
		} else {
			ok = s.refines(x, later.Args[i])
		}
		if !ok {
			s.addArgument(0, earlier.Number, i, earlier.Event(), later.Event())
			return nil
		}
	}
	reply := *s.planned
	reply.Touches = nil
	for _, t := range s.planned.Touches {
		p := s.pairings[t.Object.ID]
		if t.Argument >= 0 && passed[t.Argument] != nil {
			p = passed[t.Argument]
		}
		if t.Reads {
			s.read(t.Object, p)
		}
		if t, ok := s.laterTouch(t, p); ok {
			reply.Touches = append(reply.Touches, t)
		}
	}
	return &reply
}

// read compares an object that the world may read with its counterpart.
func (s *lockstep) read(o *interp.Object, p *pairing) {
	switch {
	case o.IsNamed():
		s.namedContents(o, s.runs[1].Object(o.ID))
	case p == nil || o.IsConstant(): // the latter was compared when it was paired
	case p != s.pairings[o.ID]:
		s.pairedContents(p, true)
	default:
		s.pairedContents(p, false)
	}
	s.readPaired()
}

func (s *lockstep) laterTouch(t interp.Touch, p *pairing) (interp.Touch, bool) {
	switch {
	case t.Object.IsNamed():
		t.Object = s.runs[1].Object(t.Object.ID)
	case p == nil:
		return t, false
	default:
		t.Object = s.runs[1].Object(p.ids[1])
		t.From += p.shift
		t.To += p.shift
		t.Shift -= p.shift
	}
	return t, t.Object != nil
}
