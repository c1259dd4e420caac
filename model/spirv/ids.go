package spirv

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
