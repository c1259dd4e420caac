package spirv

import (
	"hash/maphash"
	"math/bits"
)

// An idTable maps ids to values. It is a slice for the ids that a file of its
// size is likely to have, so that a few large ids cost little.
type idTable[T any] struct {
	dense  []T
	sparse map[uint32]*T
}

func newIDTable[T any](size int) idTable[T] { return idTable[T]{dense: make([]T, size)} }

func (t *idTable[T]) get(id uint32) (v T) {
	if int(id) < len(t.dense) {
		return t.dense[id]
	}
	if p := t.sparse[id]; p != nil {
		v = *p
	}
	return v
}

func (t *idTable[T]) at(id uint32) *T {
	if int(id) < len(t.dense) {
		return &t.dense[id]
	}
	return t.outlier(id)
}

func (t *idTable[T]) outlier(id uint32) *T {
	if t.sparse == nil {
		t.sparse = map[uint32]*T{}
	}
	if t.sparse[id] == nil {
		t.sparse[id] = new(T)
	}
	return t.sparse[id]
}

// An idSet is a set of ids, a bit each.
type idSet []uint64

func (s idSet) has(id uint32) bool { return int(id/64) < len(s) && s[id/64]>>(id%64)&1 != 0 }

func (s *idSet) add(id uint32) {
	if short := int(id/64) + 1 - len(*s); short > 0 {
		*s = append(*s, make([]uint64, short)...)
	}
	(*s)[id/64] |= 1 << (id % 64)
}

// A slab hands out small slices of large allocations.
type slab[T any] struct {
	free []T
	last int // the size of the last allocation
}

// take returns n zero elements. Appending to them copies.
func (s *slab[T]) take(n int) []T {
	if n == 0 {
		return nil
	}
	if n > len(s.free) {
		s.last = min(2*s.last+16, 1<<13)
		s.free = make([]T, max(n, s.last))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) put(v T) *T {
	p := &s.take(1)[0]
	*p = v
	return p
}

// A nameTable finds the id that a name spells. It keeps only hashes and ids,
// so that it stays in the cache where a map of strings would not.
type nameTable struct {
	seed  maphash.Seed
	slots []nameSlot // a power of two, at most half of them used
	used  int
}

type nameSlot struct{ hash, id uint32 }

func newNameTable(size int) nameTable {
	return nameTable{seed: maphash.MakeSeed(), slots: make([]nameSlot, 2<<bits.Len(uint(size)))}
}

// slot returns the place of a name. If its id is 0, the caller must set one.
func (t *nameTable) slot(name string, spelled *idTable[string]) *nameSlot {
	if 2*t.used >= len(t.slots) {
		t.grow()
	}
	hash, mask := uint32(maphash.String(t.seed, name)), uint32(len(t.slots)-1)
	for i := hash; ; i++ {
		s := &t.slots[i&mask]
		if s.id == 0 {
			s.hash = hash
			t.used++
			return s
		}
		if s.hash == hash && spelled.get(s.id) == name {
			return s
		}
	}
}

func (t *nameTable) grow() {
	old := t.slots
	t.slots = make([]nameSlot, 2*len(old))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.id == 0 {
			continue
		}
		i := s.hash
		for t.slots[i&mask].id != 0 {
			i++
		}
		t.slots[i&mask] = s
	}
}
