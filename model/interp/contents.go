package interp

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// An object's bytes are filled in when they are first read. So an input is
// drawn to suit the type that reads it, and an outside call can overwrite a
// whole object at no cost.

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
	var drawn layer // the input from which the scalar has been drawn
	var source sem.SourceID
	for i := range s.Bytes() {
		here := offset + int64(i)
		p, at := o.page(here)
		if p.present>>at&1 == 0 {
			from, fill := o.inputAt(here)
			if from.region == "" {
				run.complete(o, here)
			} else {
				if from != drawn {
					drawn = from
					source = run.draw(Source{from.region, offset + from.shift, s, run.roleOf(from.region)}, fill)
				}
				b := run.inputByte(o, here, from)
				b.Source = source
				run.ReadPoison = run.ReadPoison || b.IsPoison() && run.roleOf(from.region) == MemoryRole
				p.set(at, 1, b)
				p.present |= 1 << at
			}
		}
		b := p.get(at, 1)
		c.Bits |= b.Bits << (8 * i)
		c.Undef |= b.Undef << (8 * i)
		c.Taint = c.Join(b.Taint)
	}
	return c
}

// inputAt returns the input that gives a byte, if any, and whether it must give it.
func (o *Object) inputAt(offset int64) (layer, sem.Fill) {
	for _, l := range slices.Backward(o.layers) {
		if l.from <= offset && offset < l.to {
			return l, sem.Given
		}
	}
	if o.input {
		return layer{region: o.Name}, o.Global.Fill
	}
	return layer{}, sem.Unset
}

func (run *Run) inputByte(o *Object, offset int64, from layer) sem.Cell {
	at := offset + from.shift
	w, given := run.Input.Words[Place{from.region, at >> 2}]
	b := o.initialByte(offset)
	if given {
		b = fromByte(w.cell(), uint(at&3))
	}
	if o.Global != nil {
		b.Approx = max(b.Approx, o.Global.Approx)
	}
	return b
}

func (o *Object) initialByte(offset int64) sem.Cell {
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

// complete fills in all the bytes of one page that no input gives.
func (run *Run) complete(o *Object, offset int64) {
	p, at := o.page(offset)
	start := offset - int64(at)
	missing := ^p.present&spanOf(o.Low-start, o.High-start) | 1<<at&^p.present
	for _, l := range o.layers {
		missing &^= spanOf(l.from-start, l.to-start)
	}
	for i := range uint(pageSize) {
		if missing>>i&1 != 0 {
			tag := p.tags[i/8]
			p.set(i, 1, o.initialByte(start+int64(i)))
			p.tags[i/8] = tag * sem.Tag(p.present>>(i&^7)&1)
		}
	}
	p.present |= missing
}

// overwrite lets an input give a range of an object from now on.
func (o *Object) overwrite(l layer) {
	if l.from <= o.Low && o.High <= l.to {
		o.forget()
		o.layers = []layer{l}
		return
	}
	o.forgetRange(l.from, l.to)
	o.layers = slices.DeleteFunc(o.layers, func(old layer) bool { return l.from <= old.from && old.to <= l.to })
	o.layers = append(o.layers, l)
}
