package interp

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"unsafe"

	"github.com/cfgstep/cfgstep/model/sem"
)

const (
	pageSize  = 64
	pageCost  = int(unsafe.Sizeof(page{}))
	nearPages = 1 << 14 // are found by index, and the others in a map
)

// A page holds some bytes of an object. Each mask has a bit for each byte.
type page struct {
	present, written, floats uint64
	changed                  Watcher            // those who have not seen the last write
	bits, undef              [pageSize + 8]byte // padded, so that 8 can be read anywhere
	taints                   [pageSize]sem.Taint
	tags                     [pageSize / 8]sem.Tag // of aligned pointers
}

// A Watcher is a set of parties that each want to learn what has been written since they last looked.
type Watcher uint8

// The watchers.
const (
	escapes Watcher = 1 << iota // the search for pointers that have escaped
	Comparer
	allWatchers = escapes | Comparer
)

// bytes are the sparse contents of an object, at any signed offsets.
type bytes struct {
	first page
	near  []*page // by index, from 1
	far   map[int64]*page
	extra int  // how many pages there are besides the first
	held  *int // where the host's memory is counted, if anywhere
}

func (b *bytes) existing(index int64) *page {
	switch {
	case index == 0:
		return &b.first
	case uint64(index) < uint64(len(b.near)):
		return b.near[index]
	case b.far == nil:
		return nil
	}
	return b.far[index]
}

// page returns the page with an offset, and the place in it.
func (b *bytes) page(offset int64) (*page, uint) {
	p := b.existing(offset >> 6)
	if p == nil {
		p = b.add(offset >> 6)
	}
	return p, uint(offset & (pageSize - 1))
}

func (b *bytes) add(index int64) *page {
	const slack = 64 // the table may be so much longer than the pages that it holds need
	p := new(page)
	b.extra++
	if b.held != nil {
		*b.held += pageCost
	}
	if index > 0 && index < nearPages && (index < int64(len(b.near)) || b.far == nil && index < int64(slack*b.extra)) {
		b.near = append(b.near, make([]*page, max(int(index)+1-len(b.near), 0))...)
		b.near[index] = p
		return p
	}
	if b.far == nil {
		b.far = map[int64]*page{}
	}
	b.far[index] = p
	return p
}

// pages yields each page with the offset of its start, in an order that is the same in every run.
func (b *bytes) pages() iter.Seq2[int64, *page] {
	return func(yield func(int64, *page) bool) {
		if !yield(0, &b.first) {
			return
		}
		for i, p := range b.near {
			if p != nil && !yield(int64(i)*pageSize, p) {
				return
			}
		}
		if b.far == nil {
			return
		}
		for _, i := range slices.Sorted(maps.Keys(b.far)) {
			if !yield(i*pageSize, b.far[i]) {
				return
			}
		}
	}
}

func (b *bytes) forget() {
	b.first.present = 0
	b.first.written = 0
	if b.extra > 0 {
		if b.held != nil {
			*b.held -= pageCost * b.extra
		}
		b.near, b.far = nil, nil
		b.extra = 0
	}
}

// forgetRange forgets the bytes from one offset up to another.
func (b *bytes) forgetRange(from, to int64) {
	for start, p := range b.pages() {
		span := spanOf(from-start, to-start)
		p.present &^= span
		p.written &^= span
	}
}

// spanOf returns the mask of a range of bytes, as far as it lies in a page.
func spanOf(from, to int64) uint64 {
	clip := func(n int64) int { return int(max(0, min(n, pageSize))) }
	return sem.Mask(clip(to)) &^ sem.Mask(clip(from))
}

func (p *page) get(at, size uint) sem.Cell {
	keep := sem.Mask(8 * int(size))
	c := sem.Cell{
		Bits:  binary.LittleEndian.Uint64(p.bits[at:]) & keep,
		Undef: binary.LittleEndian.Uint64(p.undef[at:]) & keep,
		Taint: p.taints[at],
	}
	for _, t := range p.taints[at+1 : at+size] {
		if t != c.Taint {
			c.Taint = c.Join(t)
		}
	}
	if size == 8 {
		c.Tag = sem.AnyTag
		if at%8 == 0 {
			c.Tag = p.tags[at/8]
		}
	}
	return c
}

func (p *page) set(at, size uint, c sem.Cell) {
	keep := ^sem.Mask(8 * int(size))
	binary.LittleEndian.PutUint64(p.bits[at:], binary.LittleEndian.Uint64(p.bits[at:])&keep|c.Bits&^keep)
	binary.LittleEndian.PutUint64(p.undef[at:], binary.LittleEndian.Uint64(p.undef[at:])&keep|c.Undef&^keep)
	taints := p.taints[at : at+size]
	for i := range taints {
		taints[i] = c.Taint
	}
	p.tags[at/8] = c.Tag
}

// stored notes that the program has set some bytes, as scalars of one type.
func (p *page) stored(at, size uint, s sem.Scalar) {
	span := sem.Mask(int(size)) << at
	p.present |= span
	p.written |= span
	p.changed = allWatchers
	p.floats &^= span
	if s == sem.F32 {
		p.floats |= span
	}
}

// copyFrom takes n bytes of another page, or of itself.
func (p *page) copyFrom(at uint, q *page, from, n uint) {
	copy(p.bits[at:at+n], q.bits[from:])
	copy(p.undef[at:at+n], q.undef[from:])
	copy(p.taints[at:at+n], q.taints[from:])
	if at%8 == from%8 {
		copy(p.tags[at/8:(at+n+7)/8], q.tags[from/8:])
	} else {
		for slot := at / 8; slot < (at+n+7)/8; slot++ {
			p.tags[slot] = sem.AnyTag
		}
	}
}

// fromByte returns c without its lowest n bytes.
func fromByte(c sem.Cell, n uint) sem.Cell {
	c.Bits >>= 8 * n
	c.Undef >>= 8 * n
	return c
}

// write stores a scalar of up to 64 bits.
func (b *bytes) write(offset int64, s sem.Scalar, c sem.Cell) {
	for size := s.Bytes(); size > 0; {
		p, at := b.page(offset)
		n := min(size, pageSize-at)
		p.set(at, n, c)
		p.stored(at, n, s)
		c = fromByte(c, n)
		offset += int64(n)
		size -= n
	}
}

// Words returns the indices of the words that were written, or that were touched at all.
func (b *bytes) Words(written bool) []int64 {
	return b.words(func(p *page) uint64 {
		if written {
			return p.written
		}
		return p.present
	})
}

// Changed returns the indices of the written words in the pages that have changed since a watcher last asked.
func (b *bytes) Changed(w Watcher) []int64 {
	return b.words(func(p *page) uint64 {
		if p.changed&w == 0 {
			return 0
		}
		p.changed &^= w
		return p.written
	})
}

func (b *bytes) words(maskOf func(*page) uint64) (indices []int64) {
	for start, p := range b.pages() {
		for at, mask := start/4, maskOf(p); mask != 0; at, mask = at+1, mask>>4 {
			if mask&15 != 0 {
				indices = append(indices, at)
			}
		}
	}
	slices.Sort(indices)
	return indices
}

// UnnamedAt returns the pointer that lies at a multiple of 8, if its object has no name.
func (b *bytes) UnnamedAt(offset int64) (sem.Cell, bool) {
	p, at := b.existing(offset>>6), uint(offset&(pageSize-1))
	if p == nil || at%8 != 0 || p.present>>at&0xFF != 0xFF || p.taints[at].Approx == 0 {
		return sem.Cell{}, false
	}
	c := p.get(at, 8)
	return c, IsUnnamed(c)
}

// IsUnnamed reports whether a cell is the address of an object that another
// version of the program may put elsewhere.
func IsUnnamed(c sem.Cell) bool {
	id := sem.ObjectOf(c.Bits)
	return c.Approx != 0 && c.IsDefined() && sem.FirstVariable <= id && id <= sem.LastUnnamed
}
