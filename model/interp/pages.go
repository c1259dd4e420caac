package interp

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/cfgstep/cfgstep/model/sem"
)

const (
	pageSize = 64
	pageCost = int(unsafe.Sizeof(page{}))
)

// A page holds some bytes of an object. Each mask has a bit for each byte.
type page struct {
	present, written, floats uint64
	bits, undef              [pageSize + 8]byte // padded, so that 8 can be read anywhere
	taints                   [pageSize]sem.Taint
}

// bytes are the sparse contents of an object, at any signed offsets.
type bytes struct {
	first page
	pages map[int64]*page // the others
}

func (b *bytes) existing(index int64) *page {
	if index == 0 {
		return &b.first
	}
	return b.pages[index]
}

// page returns the page with an offset, and the place in it.
func (b *bytes) page(offset int64) (*page, uint) {
	p := b.existing(offset >> 6)
	if p == nil {
		if b.pages == nil {
			b.pages = map[int64]*page{}
		}
		p = new(page)
		b.pages[offset>>6] = p
	}
	return p, uint(offset & (pageSize - 1))
}

func (b *bytes) forget() {
	b.first.present = 0
	b.first.written = 0
	b.pages = nil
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
}

// stored notes that the program has set some bytes, as scalars of one type.
func (p *page) stored(at, size uint, s sem.Scalar) {
	span := sem.Mask(int(size)) << at
	p.present |= span
	p.written |= span
	p.floats &^= span
	if s == sem.F32 {
		p.floats |= span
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
func (b *bytes) Words(written bool) (indices []int64) {
	add := func(index int64, p *page) {
		mask := p.present
		if written {
			mask = p.written
		}
		for at := index * pageSize / 4; mask != 0; at, mask = at+1, mask>>4 {
			if mask&15 != 0 {
				indices = append(indices, at)
			}
		}
	}
	add(0, &b.first)
	for index, p := range b.pages {
		add(index, p)
	}
	slices.Sort(indices)
	return indices
}
