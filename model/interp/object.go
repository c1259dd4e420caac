package interp

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/sem"
)

// An Object is a variable in one run, a local, or a block of the heap.
type Object struct {
	bytes
	Global  *sem.Global // nil in a local or on the heap
	Name    string      // of a variable, with its lane
	size    int64       // negative if any offset will do
	zeroed  bool
	initial *bytes // of a variable
}

// Instance returns a variable as it is at the start of a run.
func (p *Program) Instance(g *sem.Global, name string) *Object {
	o := &Object{Global: g, Name: name, size: g.Size, zeroed: g.Fill != sem.Unset}
	if g.Size == 0 {
		o.size = -1
	}
	if len(g.Initial) > 0 && p.images[g] == nil {
		p.images[g] = new(bytes)
		for _, part := range g.Initial {
			p.images[g].write(part.Offset, part.Scalar, part.Cell)
		}
	}
	o.initial = p.images[g]
	return o
}

// Read returns a scalar of up to 64 bits, and first fills in what it lacks.
func (run *Run) Read(o *Object, offset int64, s sem.Scalar) (c sem.Cell) {
	size := s.Bytes()
	p, at := o.page(offset)
	if all := sem.Mask(int(size)); at+size <= pageSize && p.present>>at&all == all {
		c = p.get(at, size)
	} else {
		c = run.fill(o, offset, s)
	}
	c.Bits &= sem.Mask(s.Bits)
	c.Undef &= sem.Mask(s.Bits)
	return c
}

func (run *Run) fill(o *Object, offset int64, s sem.Scalar) (c sem.Cell) {
	var origin sem.Taint
	if o.Global != nil && o.Global.IsInput() {
		origin = sem.Taint{Source: run.draw(o.Name, o.Global.Fill, offset, s), Approx: o.Global.Approx}
	}
	for i := range s.Bytes() {
		p, at := o.page(offset + int64(i))
		if p.present>>at&1 == 0 {
			b := run.initialByte(o, offset+int64(i))
			b.Taint = b.Join(origin)
			p.set(at, 1, b)
			p.present |= 1 << at
		}
		b := p.get(at, 1)
		c.Bits |= b.Bits << (8 * i)
		c.Undef |= b.Undef << (8 * i)
		c.Taint = c.Join(b.Taint)
	}
	return c
}

func (run *Run) initialByte(o *Object, offset int64) sem.Cell {
	if o.Global != nil && o.Global.IsInput() {
		if w, ok := run.Input.Words[Place{o.Name, offset >> 2}]; ok {
			return fromByte(sem.Cell{Bits: uint64(w.Bits)}, uint(offset&3))
		}
	}
	if o.initial != nil {
		at := uint(offset & (pageSize - 1))
		if p := o.initial.existing(offset >> 6); p != nil && p.present>>at&1 != 0 {
			return p.get(at, 1)
		}
	}
	if o.zeroed {
		return sem.Cell{}
	}
	return sem.UndefinedCell(8)
}

// object returns the object with an id, or nil if there is none any more.
func (l *lane) object(id uint32) *Object {
	if id >= sem.FirstLocal && id < sem.FirstHeap {
		if i := int(id - sem.FirstLocal); i < len(l.locals) {
			return l.locals[i]
		}
		return nil
	}
	o := l.shared[id]
	if o == nil {
		o = l.private[id]
	}
	if o != nil || id >= sem.FirstHeap && id < sem.FirstHeap+l.allocations {
		return o
	}
	return l.instantiate(id)
}

// instantiate makes the object of a variable at its first use in a run.
func (l *lane) instantiate(id uint32) *Object {
	g := l.Program.ByID[id]
	if g == nil {
		g = &sem.Global{Variable: sem.Variable{Name: fmt.Sprint("memory", id), Fill: sem.Given, Observed: true}, ID: id}
	}
	l.hold(pageCost)
	o := l.Program.Instance(g, g.Name)
	if g.PerLane {
		if l.index > 0 {
			o.Name += fmt.Sprint(".lane", l.index)
		}
		if l.private == nil {
			l.private = map[uint32]*Object{}
		}
		l.private[id] = o
	} else {
		l.shared[id] = o
	}
	if g.Observed {
		l.Observed = append(l.Observed, o)
	}
	return o
}

// allocate makes a local, which lasts until the function returns.
func (l *lane) allocate(size int64) sem.Cell {
	l.hold(pageCost)
	n := len(l.locals)
	if n == cap(l.locals) || l.locals[:n+1][n] == nil {
		l.locals = append(l.locals, new(Object))
	}
	l.locals = l.locals[:n+1]
	l.locals[n].forget()
	l.locals[n].size = size
	return unnamedAddress(sem.FirstLocal + uint32(n))
}

func unnamedAddress(id uint32) sem.Cell {
	return sem.Cell{Bits: sem.AddressOf(id), Taint: sem.Taint{Approx: sem.AddressApprox}}
}

func (l *lane) allocateHeap(size int64, zeroed bool) sem.Cell {
	l.spend(slowCost)
	l.hold(pageCost)
	id := sem.FirstHeap + l.allocations
	l.allocations++
	l.shared[id] = &Object{size: size, zeroed: zeroed}
	return unnamedAddress(id)
}

func (l *lane) free(address sem.Cell) {
	if id := sem.ObjectOf(address.Bits); id >= sem.FirstHeap && l.shared[id] != nil {
		l.Memory -= pageCost * (1 + len(l.shared[id].pages))
		delete(l.shared, id)
	}
}

func (l *lane) forget(address sem.Cell) {
	if id := sem.ObjectOf(address.Bits); id >= sem.FirstLocal && int(id-sem.FirstLocal) < len(l.locals) {
		l.Memory -= pageCost * len(l.object(id).pages)
		l.object(id).forget()
	}
}
