package yul

import "slices"

// Which functions can return is a reachability problem on an and-or graph. Each
// point in the code is a node. Where paths join, it is reached if any predecessor
// is. After a call it is reached if both the point before the call and the end of
// the callee are. Each node counts the predecessors that it still needs, so one
// worklist settles all functions in linear time, recursion included.

// A flowNode is a point in the code. The nil node is never reached.
type flowNode struct {
	pending int
	succs   []*flowNode
}

func newFlowNode(pending int, inputs ...*flowNode) *flowNode {
	g := &flowNode{pending: pending}
	for _, in := range inputs {
		in.addSucc(g)
	}
	return g
}

func (g *flowNode) addSucc(next *flowNode) {
	if g != nil {
		g.succs = append(g.succs, next)
	}
}

// findReturns sets CanReturn of the functions of one object.
func findReturns(defs []*definition) {
	start := newFlowNode(0)
	for _, d := range defs {
		d.returns.pending = 1
		jumpTargets{leave: &d.returns}.block(d.body, start).addSucc(&d.returns)
	}
	for open := []*flowNode{start}; len(open) > 0; open = open[1:] {
		for _, g := range open[0].succs {
			g.pending--
			if g.pending == 0 {
				open = append(open, g)
			}
		}
	}
	for _, d := range defs[1:] {
		d.CanReturn = d.returns.pending <= 0
	}
}

// jumpTargets holds the nodes that leave and continue go to. Its methods take the
// node before some code, and return the node after it.
type jumpTargets struct{ leave, post *flowNode }

func (w jumpTargets) block(body []*stmt, at *flowNode) *flowNode {
	for _, s := range body {
		at = w.statement(s, at)
	}
	return at
}

func (w jumpTargets) statement(s *stmt, at *flowNode) *flowNode {
	at = w.expression(s.value, w.block(s.init, at))
	switch s.text {
	case "{":
		return w.block(s.body, at)
	case "if":
		w.block(s.body, at)
	case "switch":
		after := newFlowNode(1)
		for _, c := range s.body {
			w.block(c.body, at).addSucc(after)
		}
		if s.body[len(s.body)-1].value == nil {
			return after
		}
	case "for":
		w.post = newFlowNode(1)
		w.block(s.body, at).addSucc(w.post)
		w.block(s.post, w.post)
	case "leave":
		at.addSucc(w.leave)
		return nil
	case "continue":
		at.addSucc(w.post)
		return nil
	case "break":
		return nil
	}
	return at
}

func (w jumpTargets) expression(e *expr, at *flowNode) *flowNode {
	if e == nil {
		return at
	}
	for _, arg := range slices.Backward(e.args) {
		at = w.expression(arg, at)
	}
	switch {
	case e.callee != nil:
		return newFlowNode(2, at, &e.callee.returns)
	case e.builtin != nil && e.builtin.traits&halts != 0:
		return nil
	}
	return at
}
