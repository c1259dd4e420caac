package yul

import "slices"

// A gate stands for a point in the code, and opens if control can come there.
// It waits for some of the gates that feed it: for one where paths join, and
// after a call for two, the point before it and the end of the callee. So
// finding every function that can return takes linear time, recursion included.
// The nil gate never opens.
type gate struct {
	waits int
	feeds []*gate
}

func newGate(waits int, inputs ...*gate) *gate {
	g := &gate{waits: waits}
	for _, in := range inputs {
		in.feed(g)
	}
	return g
}

func (g *gate) feed(next *gate) {
	if g != nil {
		g.feeds = append(g.feeds, next)
	}
}

// findReturns sets CanReturn of the functions of one object.
func findReturns(defs []*definition) {
	start := newGate(0)
	for _, d := range defs {
		d.returns.waits = 1
		wiring{leave: &d.returns}.block(d.body, start).feed(&d.returns)
	}
	for open := []*gate{start}; len(open) > 0; open = open[1:] {
		for _, g := range open[0].feeds {
			if g.waits--; g.waits == 0 {
				open = append(open, g)
			}
		}
	}
	for _, d := range defs[1:] {
		d.CanReturn = d.returns.waits <= 0
	}
}

// A wiring holds the gates that leave and continue go to. Its methods take the
// gate before some code, and return the gate after it.
type wiring struct{ leave, post *gate }

func (w wiring) block(body []*stmt, at *gate) *gate {
	for _, s := range body {
		at = w.statement(s, at)
	}
	return at
}

func (w wiring) statement(s *stmt, at *gate) *gate {
	at = w.expression(s.value, w.block(s.init, at))
	switch s.text {
	case "{":
		return w.block(s.body, at)
	case "if":
		w.block(s.body, at)
	case "switch":
		after := newGate(1)
		for _, c := range s.body {
			w.block(c.body, at).feed(after)
		}
		if s.body[len(s.body)-1].value == nil {
			return after
		}
	case "for":
		w.post = newGate(1)
		w.block(s.body, at).feed(w.post)
		w.block(s.post, w.post)
	case "leave":
		at.feed(w.leave)
		return nil
	case "continue":
		at.feed(w.post)
		return nil
	case "break":
		return nil
	}
	return at
}

func (w wiring) expression(e *expr, at *gate) *gate {
	if e == nil {
		return at
	}
	for _, arg := range slices.Backward(e.args) {
		at = w.expression(arg, at)
	}
	switch {
	case e.callee != nil:
		return newGate(2, at, &e.callee.returns)
	case e.builtin != nil && e.builtin.traits&halts != 0:
		return nil
	}
	return at
}
