package host

import (
	"fmt"
	"maps"
	"slices"

	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/sem"
)

// A store is the storage or the transient storage of the contract.
type store struct {
	kind    string
	written map[uint256.Int]datum
	unshown map[uint256.Int]uint256.Int // the slots written since the last call, with what each held then

	since int       // the last call that may have written any slot; 0 if none has
	taint sem.Taint // of what that call wrote
}

const (
	storageKind   = "storage"
	transientKind = "transient"
)

// A datum is a word, what it depends on, and where it was written.
type datum struct {
	value  uint256.Int
	taint  sem.Taint
	origin Origin
}

func newStore(kind string) *store {
	return &store{kind: kind, written: map[uint256.Int]datum{}, unshown: map[uint256.Int]uint256.Int{}}
}

func (vm *evm) stores() [2]*store { return [2]*store{vm.storage, vm.transient} }

// overwrite gives every slot a new value from the input, as the work of a call.
func (s *store) overwrite(call int, taint sem.Taint) {
	clear(s.written)
	s.since, s.taint = call, taint
}

// initial returns what a slot holds until the contract writes it. In the list of all
// storage, the slots of mappings and arrays share the words that come after the small ones.
func (vm *evm) initial(s *store, slot *uint256.Int) uint256.Int {
	const small = 1 << 16
	switch {
	case s.since > 0:
		vm.depend(s.taint)
		return vm.ask(fmt.Sprint(s.kind, s.since), slot.Bytes())
	case s.kind == transientKind:
		return vm.setting(s.kind + "." + slot.Hex())
	}
	index := int64(slot.Uint64())
	if !slot.LtUint64(small) {
		index = small + wordFor(slot.Bytes())
	}
	return vm.settingOr(s.kind+"."+slot.Hex(), storageInput, index)
}

func (vm *evm) get(s *store, slot *uint256.Int) uint256.Int {
	d, written := s.written[*slot]
	if !written {
		return vm.initial(s, slot)
	}
	vm.depend(d.taint)
	return d.value
}

func (vm *evm) put(s *store, x []uint256.Int) {
	const size = 256
	d := datum{x[1], vm.taken.Taint, vm.origin()}
	if _, old := s.written[x[0]]; !old {
		vm.Spend(0, size)
	}
	if _, listed := s.unshown[x[0]]; !listed {
		s.unshown[x[0]] = vm.get(s, &x[0])
	}
	s.written[x[0]] = d
}

// show reports the slots that a callee finds changed since the call before. access is the taint of its reads.
func (vm *evm) show(s *store, access sem.Taint) {
	for _, slot := range sortedSlots(s.unshown) {
		r := s.report(slot, s.unshown[slot])
		r.Key += fmt.Sprint(" at call ", vm.calls)
		r.Taint = r.Taint.Join(access)
		r.Unlisted = true
		vm.Report(r)
	}
	clear(s.unshown)
}

// report describes a slot that has been written, and that held old before.
func (s *store) report(slot, old uint256.Int) Report {
	d := s.written[slot]
	r := Report{Kind: s.kind, Key: slot.Hex(), Text: d.value.Hex(), Taint: d.taint.Join(s.taint), Origin: d.origin}
	if d.value == old {
		r.Text, r.Unlisted = Absent, true
	}
	return r
}

func sortedSlots[V datum | uint256.Int](slots map[uint256.Int]V) []uint256.Int {
	return slices.SortedFunc(maps.Keys(slots), func(a, b uint256.Int) int { return a.Cmp(&b) })
}
