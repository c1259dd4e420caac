package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// A Hazard is undefined behaviour that lanes have together. The run goes on, as on a device.
type Hazard uint8

// The hazards.
const (
	DataRace Hazard = iota
	SplitBarrier
	NonUniformResource
	hazardCount
)

// siteText says where an operation comes from.
func siteText(fn *sem.Func, pc int32) string {
	if !fn.HasBlocks() {
		return "at the start"
	}
	at := fn.PositionAt(pc)
	return fmt.Sprintf("at instruction %d of block %s of %s", at.Index+1, fn.Source.Label(at.Block), fn.Source.Name)
}

// variableText returns the name of a variable, without the number that makes it unique.
func variableText(o *Object) string {
	if name, _, _ := strings.Cut(o.Name, "#"); name != "" {
		return name
	}
	return "a shared variable"
}

func (l *lane) site() string { return siteText(l.top().fn, l.top().pc-1) }

// releaseBarrier lets the lanes that wait at a barrier go on, and reports whether there are any.
func (run *Run) releaseBarrier(lanes []*lane) bool {
	i := slices.IndexFunc(lanes, func(l *lane) bool { return l.state == waiting })
	if i < 0 {
		return false
	}
	first := lanes[i]
	for _, l := range lanes {
		if run.Hazards[SplitBarrier] == "" {
			run.Hazards[SplitBarrier] = splitBetween(first, l)
		}
	}
	if f := first.top(); run.races != nil {
		run.races.passBarrier(sem.Spaces(f.fn.Code[f.pc-1].Flags))
	}
	for _, l := range lanes {
		if l.state == waiting {
			l.state = ready
		}
	}
	return true
}

// splitBetween says how another lane fails to join one that waits, if it does.
func splitBetween(waiter, other *lane) string {
	const text = "splits its lanes at a barrier: lane %d waits %s, and lane %d %s"
	sameCall := func(f, g frame) bool { return f.fn == g.fn && f.pc == g.pc }
	switch {
	case other.state != waiting:
		return fmt.Sprintf(text, waiter.index, waiter.site(), other.index, "has ended")
	case slices.EqualFunc(waiter.frames, other.frames, sameCall):
		if !waiter.Program.Traits.HasPoison && !slices.EqualFunc(waiter.frames, other.frames, sameIteration) {
			return fmt.Sprintf(text, waiter.index, waiter.site(), other.index, "came there in another iteration")
		}
		return ""
	case sameCall(*waiter.top(), *other.top()):
		return fmt.Sprintf(text, waiter.index, waiter.site(), other.index, "came there through another call")
	}
	return fmt.Sprintf(text, waiter.index, waiter.site(), other.index, other.site())
}

// sameIteration reports whether two calls at one place are in the same iteration of each loop around it.
func sameIteration(f, g frame) bool {
	if f.loops == nil {
		return true
	}
	for loop := f.loops.around(f.fn.PositionAt(f.pc-1), false); loop != nil; loop = loop.parent {
		if f.iterations[loop.index] != g.iterations[loop.index] {
			return false
		}
	}
	return true
}

// A resourceUse is the resource that the first lane used at one instance of an OpUniform.
type resourceUse struct {
	lane     int
	resource uint64
}

// requireUniform runs an OpUniform.
func (l *lane) requireUniform(f *frame, c sem.Cell) {
	const cost = 64
	if len(l.Lanes) == 1 || !c.IsDefined() || l.Hazards[NonUniformResource] != "" {
		return
	}
	instance := uint64(l.index / sem.SubgroupSize)
	for _, n := range l.position(f.pc-1, false) {
		instance = sem.Mix(instance, uint64(n))
	}
	own := resourceUse{l.index, c.Bits / sem.ElementStride}
	switch first, known := l.resources[instance]; {
	case !known:
		l.hold(cost)
		l.resources[instance] = own
	case first.resource != own.resource:
		const text = "lets lanes %d and %d use different resources %s, through an operand that is not NonUniform"
		l.Hazards[NonUniformResource] = fmt.Sprintf(text, first.lane, l.index, l.site())
	}
}

// DiscardEvent names the event of a lane that discards its fragment.
const DiscardEvent = "discard"

// demote runs an OpDemote.
func (l *lane) demote() {
	if !l.helper {
		l.helper = true
		l.emit(Event{Name: DiscardEvent})
	}
}
