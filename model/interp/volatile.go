package interp

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/sem"
)

// Volatiles are the volatile accesses of a lane.
type Volatiles struct {
	Count int
	Hash  uint64  // of their kinds, sizes and places, in order
	First []Event // a few, with what they store
	Bulk  bool    // some are copies or fills, which a compiler may split as it likes
	Moves bool    // and one of those is not empty
}

// changingSetting names the input that says which volatile access, from 1, finds that the
// outside has changed its memory: it loads the other lowest bit.
const changingSetting = "volatile.changes"

// changeLoad lets the input change what a volatile load has given.
func (l *lane) changeLoad(in *sem.Instr, address sem.Cell, value *sem.Cell) {
	if l.Routine.Main || len(l.Lanes) > 1 || in.Kind == sem.Pointer {
		return
	}
	if o := l.object(sem.ObjectOf(address.Bits)); o.Global == nil || !o.Global.Observed || o.readOnly {
		return
	}
	if !l.askedChange {
		l.askedChange = true
		l.changedLoad = l.readInput(Source{changingSetting, 0, sem.I32, FailureRole}).Bits
	}
	if l.changedLoad == uint64(l.Volatiles.Count+1) {
		value.Bits ^= 1
	}
}

func (l *lane) noteVolatile(in *sem.Instr, address sem.Cell, register *sem.Cell) {
	const listed = 64
	v, kind := &l.Volatiles, sem.VolatileKind(in.Flags)
	if kind == sem.VolatileLoad {
		l.changeLoad(in, address, register)
	}
	if l.auditing && l.promised().Has(sem.NoWrites) && address.Approx == 0 { // it counts as a write to hidden memory
		l.record(Breach{Fault: sem.ForbiddenWrite})
	}
	value := *register
	if kind == sem.VolatileBulk {
		if l.Input.Words[Place{changingSetting, 0}].Bits != 0 {
			l.tolerate("a volatile copy may find its memory changed")
		}
		v.Bulk = true
		v.Moves = v.Moves || in.Aux > 0
		return
	}
	if address.Approx != 0 { // a pass may split or rename what has no name
		address = unnamedPlace
	}
	v.Count++
	v.Hash = sem.Mix(sem.Mix(v.Hash, address.Bits), uint64(in.Aux)<<1|uint64(kind))
	if v.Count > listed {
		return
	}
	e := Event{
		Name: fmt.Sprintf("a volatile load of %d bytes", in.Aux), Types: sem.Type{sem.Ptr}, Args: []sem.Cell{address},
	}
	if kind == sem.VolatileStore {
		if IsUnnamed(value) {
			value = unnamedPlace
		}
		e.Name = fmt.Sprintf("a volatile store of %d bytes", in.Aux)
		e.Types, e.Args = append(e.Types, in.Scalar()), append(e.Args, value)
	}
	v.First = append(v.First, e)
}

// unnamedPlace stands in an event for any address that means nothing in another program.
var unnamedPlace = sem.Cell{Bits: sem.AddressOf(sem.FirstUnnamed)}
