package llvm

import (
	"hash/maphash"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A scope finds a value or a label by its name or number, in the list of
// symbols that its function keeps. It is an open-addressed table of indices:
// a third of the size of a map, which at 100,000 values decides how fast
// reading is.
type scope struct {
	slots []scopeSlot // a power of two, at most half of them used
}

type scopeSlot struct {
	hash  uint32
	index uint32 // plus one, so that 0 is empty
}

var scopeSeed = maphash.MakeSeed()

// intern returns the index of s in symbols. If s is not there, it returns
// len(symbols), and the caller must append s.
func (sc *scope) intern(s ir.Symbol, symbols []ir.Symbol) int {
	if 2*len(symbols) >= len(sc.slots) {
		sc.grow()
	}
	slot, hash := sc.find(s, symbols)
	if slot.index == 0 {
		*slot = scopeSlot{hash, uint32(len(symbols) + 1)}
	}
	return int(slot.index - 1)
}

func (sc *scope) has(s ir.Symbol, symbols []ir.Symbol) bool {
	if len(sc.slots) == 0 {
		return false
	}
	slot, _ := sc.find(s, symbols)
	return slot.index != 0
}

// find returns the slot that holds s, or else the one that should, and the hash of s.
func (sc *scope) find(s ir.Symbol, symbols []ir.Symbol) (*scopeSlot, uint32) {
	var hash uint32
	if s.Name == "" {
		hash = uint32(maphash.Comparable(scopeSeed, s.Num))
	} else {
		hash = uint32(maphash.String(scopeSeed, s.Name))
	}
	for i := hash; ; i++ {
		slot := &sc.slots[int(i)&(len(sc.slots)-1)]
		if slot.index == 0 ||
			slot.hash == hash && symbols[slot.index-1].Name == s.Name && symbols[slot.index-1].Num == s.Num {
			return slot, hash
		}
	}
}

func (sc *scope) grow() {
	old := sc.slots
	sc.slots = make([]scopeSlot, max(16, 2*len(old)))
	mask := len(sc.slots) - 1
	for _, slot := range old {
		if slot.index == 0 {
			continue
		}
		i := int(slot.hash)
		for sc.slots[i&mask].index != 0 {
			i++
		}
		sc.slots[i&mask] = slot
	}
}
