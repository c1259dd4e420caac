package yul

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// markCalls sets Called and Cycle for the functions of one object. It finds
// the cycles of the call graph by Kosaraju's two searches.
func (p *Program) markCalls(o *Object) {
	callees, callers := map[*Function][]*Function{}, map[*Function][]*Function{}
	for _, f := range o.Funcs {
		callees[f] = p.callees(f.Func)
		for _, g := range callees[f] {
			callers[g] = append(callers[g], f)
		}
	}
	seen := map[*Function]bool{}
	order := postorder(o.Funcs[0], callees, seen)
	for _, f := range order {
		f.Called = true
	}
	for _, f := range o.Funcs {
		order = append(order, postorder(f, callees, seen)...)
	}
	clear(seen)
	for i, f := range slices.Backward(order) {
		for _, g := range postorder(f, callers, seen) {
			g.Cycle = i
		}
	}
}

// callees returns the function of each call that control can come to.
func (p *Program) callees(f *ir.Func) (callees []*Function) {
	seen := make([]bool, len(f.Labels))
	for work := []ir.BlockID{f.Entry()}; len(work) > 0; work = work[1:] {
		for _, in := range f.Block(work[0]).Instrs {
			if g := p.Callee(in); g != nil {
				callees = append(callees, g)
				if !g.CanReturn {
					break
				}
			}
			for _, to := range in.Targets {
				if !seen[to] {
					seen[to] = true
					work = append(work, to)
				}
			}
		}
	}
	return callees
}

// postorder returns what edges lead to from root and is not yet seen.
func postorder(root *Function, edges map[*Function][]*Function, seen map[*Function]bool) (order []*Function) {
	type frame struct {
		f    *Function
		rest []*Function
	}
	for path := []frame{{rest: []*Function{root}}}; len(path[0].rest) > 0 || len(path) > 1; {
		top := &path[len(path)-1]
		if len(top.rest) == 0 {
			order = append(order, top.f)
			path = path[:len(path)-1]
			continue
		}
		next := top.rest[0]
		top.rest = top.rest[1:]
		if !seen[next] {
			seen[next] = true
			path = append(path, frame{next, edges[next]})
		}
	}
	return order
}
