package llvm

// A handle of DXIL is the address of its resource. How that is laid out is known from
// the operations that made the handle, which no valid shader hides behind a phi.

import (
	"fmt"
	"slices"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

const (
	dxCreateHandle, dxConstant, dxConstantRow           = 57, 58, 59
	dxSample, dxSampleBias, dxSampleLevel, dxSampleGrad = 60, 61, 62, 63
	dxSampleCompare, dxSampleCompareLevelZero           = 64, 65
	dxTextureLoad, dxTextureStore                       = 66, 67
	dxBufferLoad, dxBufferStore                         = 68, 69
	dxUpdateCounter                                     = 70
	dxDimensions, dxGather, dxGatherCompare             = 72, 73, 74
	dxAtomic, dxCompareExchange, dxLevelOfDetail        = 78, 79, 81
	dxRawLoad, dxRawStore                               = 139, 140
	dxAnnotateHandle, dxHandleFromBinding               = 216, 217
	dxHandleFromHeap, dxSampleCompareLevel              = 218, 224
	dxSampleCompareGrad, dxSampleCompareBias            = 254, 255
)

// dxilAtomics holds the operations of dxAtomic, as atomicrmw names them.
var dxilAtomics = []string{"add", "and", "or", "xor", "min", "max", "umin", "umax", "xchg"}

// handles is what is known of the resources of the function being lowered.
type handles struct {
	resources map[ir.Operand]resource
	extracted map[ir.Operand]uint64 // for each value, a mask of the fields that are used
}

var extractedField = lazy.Regexp(`, *(\d+) *(,|$)`)

func (c dxilCall) handles() *handles {
	if c.body.handles != nil {
		return c.body.handles
	}
	h := &handles{map[ir.Operand]resource{}, map[ir.Operand]uint64{}}
	for b := range c.b.Func().Blocks() {
		for _, in := range b.Instrs {
			fields := ^uint64(0)
			if f := formOf(in); f.name == "extractvalue" {
				if index := extractedField().FindStringSubmatch(f.text); index != nil {
					fields = 1 << uint64(number(index[1]))
				}
			}
			for _, o := range in.Args {
				h.extracted[o] |= fields
			}
		}
	}
	c.body.handles = h
	return h
}

// resourceAt returns what is known of the handle that is the first argument.
func (c dxilCall) resourceAt() resource {
	r, known := c.handles().resources[c.args[2]]
	if !known {
		sem.Refuse("it is not known which operation made the handle that %s takes", c.name)
	}
	return r
}

func (c dxilCall) made(r resource, address sem.Reg) sem.Value {
	c.handles().resources[c.in.Results[0].Operand()] = r
	return sem.Value{address}
}

// bind returns the handle of a register. A writable resource is named SPACE:REGISTER, and the others after their letter.
func (c dxilCall) bind(r resource, register sem.Reg) sem.Value {
	b := c.b
	v := sem.Buffer(r.space, r.first)
	v.Name = []string{"t", "", "b", "s"}[r.class] + v.Name
	r.name = v.Name
	index := b.Op(sem.Sub, register, b.Const(sem.I32, r.first))
	return c.made(r, c.selected(b.Index(addressOf(b, v), index, sem.ElementStride)))
}

// selected returns a handle, which must be the same in all lanes unless the last argument says otherwise.
func (c dxilCall) selected(address sem.Reg) sem.Reg {
	if c.constant(c.count()-1) == 0 {
		c.b.RequireUniform(address)
	}
	return address
}

func (c dxilCall) resource() (sem.Value, bool) {
	b := c.b
	known := func(r sem.Reg) uint64 {
		n, _ := b.Known(r) // what is no constant reads as 0
		return n
	}
	switch c.opcode {
	case dxCreateHandle:
		r, declared := c.declaredResource(resourceClass(c.constant(0)), c.constant(1))
		if !declared {
			r.first = known(c.at(2))
		}
		return c.bind(r, c.at(2)), true
	case dxHandleFromBinding:
		bound := c.arg(0)
		r := resource{class: resourceClass(known(bound[3])), space: known(bound[2]), first: known(bound[0]), channels: 4}
		return c.bind(r, c.at(1)), true
	case dxHandleFromHeap:
		heap := sem.Buffer(0, 0)
		heap.Name = fmt.Sprint("heap", c.constant(1))
		return c.made(resource{name: heap.Name}, c.selected(b.Index(addressOf(b, heap), c.at(0), sem.ElementStride))), true
	case dxAnnotateHandle:
		const writableBit = 12
		basic, detail := known(c.arg(1)[0]), known(c.arg(1)[1])
		return c.made(resource{
			name:  c.handles().resources[c.args[2]].name,
			class: resourceClass(basic >> writableBit & 1), kind: resourceKind(basic & 0xff),
			stride: int64(detail), channels: int(min(max(detail>>8&0xff, 1), 4)),
		}, c.at(0)), true
	case dxConstant:
		return sem.Value{b.Load(b.Index(c.at(0), c.at(1), 1), 0, c.result()[0])}, true
	case dxConstantRow:
		const rowSize = 16
		return c.loadFields(b.Index(c.at(0), c.at(1), rowSize), len(c.result())), true
	case dxBufferLoad, dxRawLoad:
		address, channels := c.place(1, c.result()[0])
		return c.loadFields(address, channels), true
	case dxBufferStore, dxRawStore:
		s := b.Scalar(c.at(3))
		address, channels := c.place(1, s)
		for i := range channels {
			if c.constant(7)>>i&1 != 0 {
				b.Store(address, int64(i)*int64(s.Bytes()), c.at(3+i))
			}
		}
		return nil, true
	case dxUpdateCounter:
		return sem.Value{c.updateCounter()}, true
	case dxDimensions:
		return c.bufferLength()
	case dxAtomic:
		return c.atomic(2, func(old sem.Reg) sem.Reg { return update(b, dxilAtomics[c.constant(1)], old, c.at(5)) }), true
	case dxCompareExchange:
		return c.atomic(1, func(old sem.Reg) sem.Reg {
			return b.Select(b.Compare(sem.Equal, old, c.at(4)), c.at(5), old)
		}), true
	}
	return nil, false
}

// updateCounter adds 1 or -1 to the counter of a buffer, and returns the lesser of its two values.
func (c dxilCall) updateCounter() sem.Reg {
	b := c.b
	counters := addressOf(b, sem.Variable{Name: c.resourceAt().name + ".counter", Fill: sem.Given, Observed: true})
	offset := b.Convert(b.Retype(c.at(0), sem.I64), sem.I32, false)
	address := b.Index(counters, b.Op(sem.UDiv, offset, b.Const(sem.I32, sem.ElementStride)), 4)
	var old, next sem.Reg
	b.Atomically(func() {
		old = b.Load(address, 0, sem.I32)
		next = b.Op(sem.Add, old, b.Convert(c.at(1), sem.I32, true))
		b.Store(address, 0, next)
	})
	return b.Select(isNegative(b, c.at(1)), next, old)
}

// bufferLength gives the number of elements of a buffer, or the bytes of a raw one.
func (c dxilCall) bufferLength() (sem.Value, bool) {
	r := c.resourceAt()
	size := map[resourceKind]int64{typedBuffer: 4 * int64(r.channels), rawBuffer: 1, structuredBuffer: r.stride}[r.kind]
	if size == 0 {
		return nil, false
	}
	v := sem.Map(c.result(), c.b.Undef)
	v[0] = c.b.Op(sem.UDiv, c.b.Length(c.at(0)), c.b.Const(sem.I32, uint64(size)))
	return v, true
}

// place returns the address in a buffer that two arguments give, and how many scalars may be accessed there.
func (c dxilCall) place(first int, s sem.Scalar) (address sem.Reg, channels int) {
	const largestElement = 2048
	b, r, index := c.b, c.resourceAt(), c.b.Convert(c.at(first), sem.I64, false)
	switch {
	case r.kind == typedBuffer:
		return b.Index(c.at(0), index, int64(r.channels)*int64(s.Bytes())), r.channels
	case r.kind == rawBuffer || !c.isGiven(first+1):
		return b.Index(c.at(0), index, 1), 4
	case r.stride == 0:
		r.stride = largestElement
	}
	return b.Index(b.Index(c.at(0), index, r.stride), c.at(first+1), 1), 4
}

// loadFields loads the first fields of the result, as far as they are used: to read the others could be a race.
func (c dxilCall) loadFields(address sem.Reg, count int) sem.Value {
	v := sem.Map(c.result(), c.b.Undef)
	used := c.handles().extracted[c.in.Results[0].Operand()]
	for i, s := range c.result()[:count] {
		if used>>i&1 != 0 {
			v[i] = c.b.Load(address, int64(i)*int64(s.Bytes()), s)
		}
	}
	return v
}

// atomic replaces the scalar whose coordinates start at an argument, and returns the old one.
func (c dxilCall) atomic(first int, next func(old sem.Reg) sem.Reg) sem.Value {
	b, s := c.b, c.result()[0]
	var address, old sem.Reg
	if im, ok := c.image(s); ok {
		address, _ = b.TexelAddress(im, c.run(first, 3), b.Zero(sem.I32))
	} else {
		address, _ = c.place(first, s)
	}
	b.Atomically(func() {
		old = b.Load(address, 0, s)
		b.Store(address, 0, next(old))
	})
	return sem.Value{old}
}

// run returns some arguments in a row.
func (c dxilCall) run(first, count int) sem.Value {
	return slices.Concat(c.values[first : first+count]...)
}

var textureShapes = map[resourceKind]sem.Image{
	texture1D: {Axes: 1}, texture2D: {Axes: 2}, texture2DMS: {Axes: 2}, texture3D: {Axes: 3},
	texture1DArray: {Axes: 1, Arrayed: true}, texture2DArray: {Axes: 2, Arrayed: true},
	texture2DMSArray: {Axes: 2, Arrayed: true},
	textureCube:      {Axes: 2, Cube: true}, textureCubeArray: {Axes: 2, Cube: true, Arrayed: true},
}

// image returns the first argument as an image with a type of channel, if it is known to be one.
func (c dxilCall) image(texel sem.Scalar) (sem.Image, bool) {
	r := c.resourceAt()
	im, ok := textureShapes[r.kind]
	im.Handle, im.Texel, im.Channels = c.b.Retype(c.at(0), sem.I64), texel, r.channels
	im.Writable, im.Robust = r.class == writableClass, true
	return im, ok
}

// texture lowers the operations on a texture.
func (c dxilCall) texture() (sem.Value, bool) {
	later := []uint64{
		dxDimensions, dxGather, dxGatherCompare, dxLevelOfDetail, dxSampleCompareLevel, dxSampleCompareGrad, dxSampleCompareBias,
	}
	if c.opcode < dxSample || c.opcode > dxTextureStore && !slices.Contains(later, c.opcode) {
		return nil, false
	}
	b := c.b
	var texel sem.Scalar
	if c.opcode == dxTextureStore {
		texel = b.Scalar(c.at(4))
	} else {
		texel = c.result()[0]
	}
	im, ok := c.image(texel)
	if !ok {
		return nil, false
	}
	v := sem.Map(c.result(), b.Undef)
	switch c.opcode {
	case dxTextureStore:
		b.WriteTexel(im, c.run(1, 3), b.Zero(sem.I32), c.run(4, 4))
	case dxTextureLoad:
		copy(v, c.fetch(im))
	case dxDimensions:
		v[3] = b.Levels(im)
		if c.isMultisampled() {
			v[3] = b.Samples(im)
		}
		copy(v, b.Extent(im, c.orZero(1)))
	case dxLevelOfDetail:
		clamped, level := b.LevelOf(c.name, im, sem.Lookup{Coordinate: c.run(2, 3)})
		v[0] = b.Select(c.at(5), clamped, level)
	case dxGather, dxGatherCompare:
		copy(v, b.Gather(im, c.lookup(im), c.at(8)))
	default:
		copy(v, b.Sample(c.name, im, c.lookup(im)))
	}
	return v, true
}

func (c dxilCall) isMultisampled() bool {
	return c.resourceAt().kind == texture2DMS || c.resourceAt().kind == texture2DMSArray
}

// orZero returns an argument, or 0 if it does not apply.
func (c dxilCall) orZero(i int) sem.Reg {
	if c.isGiven(i) {
		return c.at(i)
	}
	return c.b.Like(c.at(i), 0)
}

// fetch takes a level or a sample, three coordinates and three offsets.
func (c dxilCall) fetch(im sem.Image) sem.Value {
	b := c.b
	level, sample := c.orZero(1), b.Zero(sem.I32)
	if c.isMultisampled() {
		level, sample = sample, level
	}
	coordinate := sem.Each(3, func(i int) sem.Reg { return b.Op(sem.Add, c.orZero(2+i), c.orZero(5+i)) })
	if im.Writable {
		return b.ReadTexel(im, coordinate, sample)
	}
	return b.Fetch(im, coordinate, level, sample)
}

// lookup reads a sampler, four coordinates, the offsets, and what the opcode puts after them.
func (c dxilCall) lookup(im sem.Image) sem.Lookup {
	const offsets, rest = 6, 9
	at := sem.Lookup{Sampler: sem.Value{c.b.Retype(c.at(1), sem.I64)}, Coordinate: c.run(2, 4)}
	directions := im.Axes + count(im.Cube)
	if !im.Cube {
		at.Offset = sem.Each(im.Axes, func(i int) sem.Reg { return c.orZero(offsets + i) })
	}
	clamp := c.count() - 1
	switch c.opcode {
	case dxSampleBias:
		at.Bias = c.arg(rest)
	case dxSampleLevel:
		at.Level = c.arg(rest)
		return at
	case dxSampleGrad:
		at.Gradients = [2]sem.Value{c.run(rest, directions), c.run(rest+3, directions)}
	case dxSampleCompare:
		at.Reference = c.arg(rest)
	case dxSampleCompareBias:
		at.Reference, at.Bias = c.arg(rest), c.arg(rest+1)
	case dxSampleCompareGrad:
		at.Reference = c.arg(rest)
		at.Gradients = [2]sem.Value{c.run(rest+1, directions), c.run(rest+4, directions)}
	case dxSampleCompareLevel:
		at.Reference, at.Level = c.arg(rest), c.arg(rest+1)
		return at
	case dxSampleCompareLevelZero, dxGatherCompare:
		at.Reference, at.Level = c.arg(rest), sem.Value{c.b.Zero(sem.F32)}
		return at
	case dxGather:
		return at
	}
	if c.isGiven(clamp) {
		at.MinLevel = c.arg(clamp)
	}
	return at
}
