package fission

import (
	"math"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
)

// An access is a load or a store of the loop.
type access struct {
	in           *ir.Instr
	place, group int
	root         ir.Operand // the address that its own is derived from
	indices      []affine   // from the root; nil if they cannot be followed
	width        int64      // where addresses count bytes, the unit of its one index
	runs         int64      // it runs only in iterations below this
}

// unbounded is the runs of an access in a loop whose trip count is not known.
const unbounded = math.MaxInt64

// accesses returns the loads and stores of the body, in order.
func (t *attempt) accesses() (list []*access) {
	b := t.body
	v := &evolution{t.splitter, &b.loop, map[ir.Operand]affine{}}
	last, bounded := v.lastIteration()
	for at, in := range b.instrs {
		if in.Kind != ir.Plain || in.Effect != ir.Load && in.Effect != ir.Store {
			continue
		}
		a := &access{in: in, place: at, group: b.groupOf[at], runs: unbounded}
		if bounded {
			a.runs = last
			if b.order[t.Home(in.ID)] <= b.order[b.exiting] {
				a.runs++
			}
		}
		var paths []ir.Path
		a.root, paths = t.pathsTo(in.Args[0])
		switch layout, flat := t.Module().Dialect.(ir.Layout); {
		case t.defines(&b.loop, a.root): // it may be another address in each iteration
		case flat:
			v.inBytes(a, paths, layout)
		default:
			a.indices = v.byLevel(paths)
		}
		list = append(list, a)
	}
	return list
}

// pathsTo follows an address back, and returns the paths from its root on.
func (s *splitter) pathsTo(o ir.Operand) (root ir.Operand, paths []ir.Path) {
	for range maxDepth {
		def := s.Def(o)
		if g, ok := o.Global(); ok {
			def = s.Module().Globals[g].Def
		}
		if def == nil {
			break
		}
		p, ok := s.memory.Path(s.Module(), s.Func(), def)
		if !ok {
			break
		}
		o = p.Base
		paths = append(paths, p)
	}
	slices.Reverse(paths)
	return o, paths
}

// byLevel returns an index for the root's own place, and one for each level below.
func (v *evolution) byLevel(paths []ir.Path) []affine {
	indices := []affine{{}}
	for _, p := range paths {
		for _, step := range p.Step {
			indices[len(indices)-1] = indices[len(indices)-1].plus(1, v.of(step, 0))
		}
		for _, index := range p.Indices {
			indices = append(indices, v.of(index, 0))
		}
	}
	return indices
}

// inBytes gives a one index, which counts from the root in units of what it moves.
func (v *evolution) inBytes(a *access, paths []ir.Path, layout ir.Layout) {
	const largest = 1 << 22 // with the other limits, this keeps sums within 64 bits
	m := v.Module()
	composites, ok := m.Dialect.(ir.Composites)
	var offset affine
	add := func(t ir.Global, index affine) {
		stride, known := layout.Stride(m, t)
		if !index.constant() || index.start != 0 {
			offset, ok = offset.plus(int64(stride), index), ok && known && stride <= largest
		}
	}
	for _, p := range paths {
		if ok = ok && len(p.Indices) <= maxDepth; !ok {
			return
		}
		t := p.Type
		for _, step := range p.Step {
			add(t, v.of(step, 0))
		}
		for _, o := range p.Indices {
			index, shape := v.of(o, 0), composites.Shape(m, t)
			if shape.Kind == ir.Vector || shape.Kind == ir.Array {
				t, _ = composites.Member(m, t, 0)
				add(t, index)
				continue
			}
			if !index.constant() || index.start < 0 || index.start >= int64(shape.Len) {
				return
			}
			field, known := layout.Offset(m, t, int(index.start))
			offset.start, ok = offset.start+int64(field), ok && known && field <= maxStart
			t, _ = composites.Member(m, t, int(index.start))
		}
	}
	moved := a.in.Args[len(a.in.Args)-1]
	if a.in.Effect == ir.Load {
		moved = a.in.Results[0].Operand()
	}
	if width, known := layout.Stride(m, v.TypeOf(moved)); ok && known && 0 < width && width <= largest {
		if index, whole := offset.divided(int64(width)); whole {
			a.indices, a.width = []affine{index}, int64(width)
		}
	}
}

// divided returns a/n, if every part of a is a multiple of n.
func (a affine) divided(n int64) (affine, bool) {
	q := affine{a.start / n, a.stride / n, slices.Clone(a.terms)}
	whole := a.start%n == 0 && a.stride%n == 0
	for i, t := range a.terms {
		q.terms[i].times, whole = t.times/n, whole && t.times%n == 0
	}
	return q, whole
}
