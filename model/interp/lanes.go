package interp

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// schedule runs a workgroup to its end.
//
// Each lane runs alone until it needs the others, so the order of accesses to
// memory does not depend on the shape of the graph. Lanes converge at a convergent
// operation if they come to it by the same calls, in the same iteration of each
// loop around it. Those who are furthest behind go first, as nobody can still
// be on the way to join them.
func (run *Run) schedule(lanes []*lane) {
	groups := slices.Collect(slices.Chunk(lanes, sem.SubgroupSize))
	if run.Backwards {
		slices.Reverse(groups)
	}
	for busy := true; busy; {
		for _, group := range groups {
			for run.advanceAll(group); run.convergeNext(group); {
				run.advanceAll(group)
			}
		}
		busy = run.releaseBarrier(lanes)
	}
	for _, l := range lanes {
		if l.helper {
			l.forgetPrivate()
		}
	}
}

func (run *Run) advanceAll(group []*lane) {
	for i := range group {
		if run.Backwards {
			i = len(group) - 1 - i
		}
		group[i].advance()
	}
}

// convergeNext lets the hindmost lanes that wait at a convergent operation run it.
func (run *Run) convergeNext(group []*lane) bool {
	var first []*lane
	var least []int32
	for _, l := range group {
		if l.state != converging {
			continue
		}
		key := l.position(l.top().pc-1, true)
		l.spend(len(key))
		if c := slices.Compare(key, least); first == nil || c < 0 {
			first, least = append(first[:0], l), key
		} else if c == 0 {
			first = append(first, l)
		}
	}
	if first == nil {
		return false
	}
	f := first[0].top()
	point := &f.fn.Convergences[f.fn.Code[f.pc-1].Aux]
	next := slices.IndexFunc(first, func(l *lane) bool { return l.index/point.Size() != first[0].index/point.Size() })
	if next >= 0 {
		first = first[:next] // the other quad comes next
	}
	run.converge(point, first)
	return true
}

// position says how far a lane is, if its innermost call is at pc. Positions
// compare as the order of execution.
func (l *lane) position(pc int32, byToken bool) (key []int32) {
	for i := range l.frames {
		f, at := &l.frames[i], pc
		if i < len(l.frames)-1 {
			at = f.pc - 1
		}
		if f.loops != nil {
			start := len(key)
			for loop := f.loops.around(f.fn.PositionAt(at), byToken ||
				i < len(l.frames)-1); loop != nil; loop = loop.parent {
				key = append(key, f.iterations[loop.index], f.fn.Starts[loop.header])
			}
			slices.Reverse(key[start:])
		}
		key = append(key, at)
	}
	return key
}

// An Convergence is one lane's part in a convergent operation.
type Convergence struct {
	Key   uint64 // of the operation's name and the lane's operands
	Name  string
	Quad  bool // it needs the whole of a quad
	Where sem.Position
	Fn    *sem.Func
	given []sem.Cell
}

// Mask has a bit for each lane of the subgroup that took part.
func (e *Convergence) Mask() uint64 { return e.given[0].Bits }

// converge runs the convergent operation at which some lanes wait.
func (run *Run) converge(point *sem.ConvergencePoint, lanes []*lane) {
	f := lanes[0].top()
	if point.Orders {
		synchronize(lanes)
	}
	e := Convergence{
		Name: point.Name, Quad: point.Quad, Where: f.fn.PositionAt(f.pc - 1), Fn: f.fn,
		given: gather(f.fn.Template, point.Given),
	}
	e.given[0] = sem.Cell{}
	for _, l := range lanes {
		place := l.index % point.Size()
		e.given[0].Bits |= 1 << (l.index % sem.SubgroupSize)
		copy(e.given[1+place*len(point.Args):], gather(l.top().regs, point.Args))
	}
	run.Convergence = sem.Mix(run.Convergence, e.Mask())
	lanes[0].hold(cellSize*len(e.given) + 96*len(lanes))
	for _, l := range lanes {
		own, r := e, l.top().regs
		own.Key = sem.HashText(point.Name)
		for _, arg := range point.Args {
			own.Key = sem.Mix(own.Key, r[arg].Bits)
		}
		if run.Script != nil {
			l.recall(&own)
		}
		for i, reg := range point.Given {
			r[reg] = own.given[i]
		}
		l.Converged, l.state = append(l.Converged, own), ready
	}
}

// recall replaces what a lane is given by what it got at the same operation of
// the script, if it came to one.
func (l *lane) recall(e *Convergence) {
	rest := l.Script.Lanes[l.index].Converged[l.recalled:]
	if i := slices.IndexFunc(rest, func(old Convergence) bool {
		return old.Key == e.Key &&
			len(old.given) == len(e.given)
	}); i >= 0 {
		l.recalled += i + 1
		e.given = slices.Clone(rest[i].given)
		for j := range e.given {
			e.given[j].Taint = sem.Taint{Flags: e.given[j].Flags} // the other program has other numbers for the rest
		}
	} else {
		l.Strayed = true
	}
}
