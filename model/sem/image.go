package sem

import "slices"

// An image that is only read has a made-up content: a smooth function of the
// coordinates, the layer and the level, which is another for each image, sampler
// and channel. So a coordinate that has moved gives another colour, and one that
// is rounded otherwise gives nearly the same. An image that may be written is
// memory, row by row, in the variable of its binding.

// PatternInput names the input that picks the content of all images.
const PatternInput = "images"

// The bits of a pattern. With none, images are small and hold numbers well within 0 to 1.
const (
	ClippedPattern = 1 << iota // some regions are exactly 0 or 1
	widePattern                // floats go from -4 to 12, and integers fill their bits
	largePattern               // images that are only read are larger, with more levels and samples
)

// What a small image has, and by how many bits a large one has more.
const (
	fewLevels, fewSamples = 6, 2
	moreSize, moreSamples = 4, 2
)

// An Image is an image in use.
type Image struct {
	Handle       Reg // the address of its Buffer, plus ElementStride for each before it in an array, as an I64
	Axes         int // 1 to 3, without the layer; a cube has 2
	Cube         bool
	Arrayed      bool
	Multisampled bool
	Texel        Scalar // the type of a channel
	Channels     int    // that its memory holds, if it may be written
	Writable     bool
	Robust       bool // a read outside it gives zeros
}

// A Lookup says where an image is sampled. A part that is nil is not given.
type Lookup struct {
	Sampler    Value // its handle
	Coordinate Value // floats: one for each axis or a direction for a cube, and then the layer
	Level      Value // if it and Gradients are nil, the quad gives the level
	Gradients  [2]Value
	Bias       Value
	MinLevel   Value
	Offset     Value // integers, in texels
	Reference  Value // with which a depth is compared
}

// directions returns how many floats give a place in one layer.
func (im Image) directions() int { return im.Axes + int(flag(im.Cube)) }

// room returns how many texels an image has at most along an axis. Past its own axes come the layers.
func (im Image) room(axis int) uint64 {
	switch {
	case im.Axes == 2 && !im.Cube && !im.Arrayed && !im.Multisampled:
		return 256 - 64*uint64(axis)
	case axis == 0 && im.Axes == 1:
		return 2048
	case axis >= min(im.Axes, 2):
		return 16
	case im.Cube:
		return 32
	}
	return 64 >> axis
}

func (b *Builder) pattern() Reg {
	address, _ := b.Address(Variable{Name: PatternInput, Fill: Given})
	return b.Load(address, 0, I32)
}

func (b *Builder) hasPattern(bit uint64) Reg {
	return b.Compare(Unequal, b.Op(And, b.pattern(), b.Const(I32, bit)), b.Zero(I32))
}

// ifLarge returns n if an image is large, and else 0.
func (b *Builder) ifLarge(im Image, n uint64) Reg {
	if im.Writable {
		return b.Zero(I32)
	}
	return b.Select(b.hasPattern(largePattern), b.Const(I32, n), b.Zero(I32))
}

// Levels returns how many levels of detail an image has.
func (b *Builder) Levels(im Image) Reg {
	return b.Op(Add, b.Const(I32, fewLevels), b.ifLarge(im, moreSize))
}

// Samples returns how many samples each texel of a multisampled image has.
func (b *Builder) Samples(im Image) Reg {
	return b.Op(Shl, b.Const(I32, fewSamples), b.ifLarge(im, moreSamples))
}

// Extent returns the size of a level along each axis, and then the number of layers if it has them.
func (b *Builder) Extent(im Image, level Reg) Value {
	const variety, cubes = 5, 2
	id := b.Op(URem, b.Op(UDiv, im.Handle, b.Const(I64, ElementStride)), b.Const(I64, variety))
	less, one := b.Convert(id, I32, false), b.Const(I32, 1)
	return Each(im.Axes+int(flag(im.Arrayed)), func(axis int) Reg {
		size := b.Op(Sub, b.Const(I32, im.room(axis)), less)
		switch {
		case axis < im.Axes:
			size = b.Op(Shl, size, b.ifLarge(im, moreSize))
			return b.Combine(Max, b.Op(LShr, size, b.Convert(level, I32, false)), one)
		case im.Cube:
			return b.Const(I32, cubes)
		}
		return size
	})
}

func (b *Builder) floats(v Value) Value {
	return Map(v, func(r Reg) Reg { return b.Convert(r, F32, true) })
}

func (b *Builder) squareSum(v Value) Reg {
	return b.Fold(FAdd, Map(v, func(r Reg) Reg { return b.Op(FMul, r, r) }))
}

// LevelOf returns the level of detail of a lookup, and that level before it is
// clamped. The name is that of the operation, at which a quad may converge.
func (b *Builder) LevelOf(name string, im Image, at Lookup) (clamped, level Reg) {
	if at.Level != nil {
		level = b.Convert(at.Level[0], F32, true)
	} else {
		if at.Gradients[0] == nil {
			at.Gradients = b.Derivatives(name, Coarse, b.floats(at.Coordinate[:im.directions()]))
		}
		size := b.floats(b.Extent(im, b.Zero(I32)))
		longest := b.Like(size[0], 0x1p-40) // squared, in texels
		for _, g := range at.Gradients {
			g = b.floats(g)
			inTexels := Each(len(g), func(i int) Reg { return b.Op(FMul, g[i], size[min(i, im.Axes-1)]) })
			longest = b.Math("fmax", longest, b.squareSum(inTexels))
		}
		level = b.Op(FMul, b.Math("log2", longest), b.Like(longest, 0.5))
	}
	level = b.Fold(FAdd, append(b.floats(at.Bias), level))
	clamped = b.Math("fmax", level, b.Zero(F32))
	if at.MinLevel != nil {
		clamped = b.Math("fmax", clamped, b.floats(at.MinLevel)[0])
	}
	last := b.Convert(b.Op(Sub, b.Levels(im), b.Const(I32, 1)), F32, false)
	return b.Math("fmin", clamped, last), level
}

// Sample returns the four channels of an image at a place.
func (b *Builder) Sample(name string, im Image, at Lookup) Value {
	level, _ := b.LevelOf(name, im, at)
	return b.content(im, at, level, b.floats(at.Offset))
}

// Gather returns one channel of the four texels around a place.
func (b *Builder) Gather(im Image, at Lookup, channel Reg) Value {
	level := b.Fold(FAdd, append(b.floats(append(at.Level, at.Bias...)), b.Zero(F32)))
	return Map([][2]float64{{-0.5, 0.5}, {0.5, 0.5}, {0.5, -0.5}, {-0.5, -0.5}}, func(corner [2]float64) Reg {
		shift := Value{b.Like(level, corner[0]), b.Like(level, corner[1])}
		for i, offset := range b.floats(at.Offset) {
			shift[i] = b.Op(FAdd, shift[i], offset)
		}
		return b.Extract(b.content(im, at, level, shift), channel, b.Undef(im.Texel))
	})
}

// content returns the made-up channels at a place, shifted by some texels.
func (b *Builder) content(im Image, at Lookup, level Reg, shift Value) Value {
	zero := b.Zero(F32)
	place, layer := Value{zero, zero, zero}, zero
	copy(place, b.floats(at.Coordinate[:im.directions()]))
	if im.Cube { // only the direction counts
		length := b.Math("sqrt", b.squareSum(place))
		isNull := b.Compare(Equal, length, zero)
		length = b.Select(isNull, b.Like(zero, 1), length)
		place = Map(place, func(r Reg) Reg { return b.UndefIf(isNull, b.Op(FDiv, r, length)) })
	}
	if im.Arrayed {
		layer = b.Math("fmax", b.Math("roundeven", b.Convert(at.Coordinate[im.directions()], F32, true)), zero)
	}
	if slices.ContainsFunc(shift, func(r Reg) bool { return !b.isZero(r) }) {
		for i, size := range b.sizeBetween(im, level)[:len(shift)] {
			place[i] = b.Op(FAdd, place[i], b.Op(FDiv, shift[i], size))
		}
	}
	point := slices.Concat(place, Value{layer, level})
	if len(at.Reference) > 0 { // the share of the texels that pass
		return b.waves(im, at.Sampler, append(point, b.floats(at.Reference)...))
	}
	return b.channels(im, at.Sampler, point)
}

// sizeBetween returns the extent at a level that need not be whole, as floats.
func (b *Builder) sizeBetween(im Image, level Reg) Value {
	level = b.Math("fmax", level, b.Zero(F32))
	whole := b.Math("floor", level)
	index, part := b.Convert(whole, I32, false), b.Op(FSub, level, whole)
	size, next := b.floats(b.Extent(im, index)), b.floats(b.Extent(im, b.Op(Add, index, b.Const(I32, 1))))
	return Each(len(size), func(i int) Reg { return b.Op(FAdd, size[i], b.Op(FMul, part, b.Op(FSub, next[i], size[i]))) })
}

// waves asks the host for four floats from 0 to 1, at a point that has any number of coordinates.
func (b *Builder) waves(im Image, sampler, point Value) Value {
	identity := Value{b.pattern(), im.Handle, b.Zero(I64)}
	copy(identity[2:], sampler)
	t := im.Texel
	if !t.IsFloat() {
		t = F32
	}
	v := b.Host("image.content", "", append(identity, point...), Type{F64, F64, F64, F64})
	return Map(v, func(r Reg) Reg { return b.Convert(r, t, false) })
}

// channels returns the content at such a point, in the range of the pattern.
func (b *Builder) channels(im Image, sampler, point Value) Value {
	const span, least, scatter = 16, -4, 0x9E3779B1
	isWide := b.hasPattern(widePattern)
	return Map(b.waves(im, sampler, point), func(r Reg) Reg {
		stretched := b.Op(FMul, r, b.Like(r, span))
		if im.Texel.IsFloat() {
			return b.Select(isWide, b.Op(FAdd, stretched, b.Like(r, least)), r)
		}
		n := b.Freeze(b.Convert(stretched, im.Texel, false))
		return b.Select(isWide, b.Op(Mul, n, b.Const(im.Texel, scatter)), n)
	})
}

// locate returns the integer coordinates of a texel in 32 bits, and whether they lie outside a level.
func (b *Builder) locate(im Image, coordinate Value, level, sample Reg) (_ Value, outside Reg) {
	const faces = 6
	extent := b.Extent(im, level)
	switch {
	case im.Cube && im.Arrayed:
		extent[2] = b.Op(Mul, extent[2], b.Const(I32, faces))
	case im.Cube:
		extent = append(extent, b.Const(I32, faces))
	}
	limits := slices.Concat(extent, Value{b.Levels(im), b.Samples(im)})
	all := Map(append(coordinate[:len(extent):len(extent)], level, sample), func(r Reg) Reg {
		return b.Convert(r, I32, true)
	})
	return all, b.Fold(Or, Each(len(all), func(i int) Reg { return b.Compare(Greater|Equal, all[i], limits[i]) }))
}

// Fetch returns the four channels of a texel of an image that is only read.
func (b *Builder) Fetch(im Image, coordinate Value, level, sample Reg) Value {
	all, outside := b.locate(im, coordinate, level, sample)
	point := Map(b.floats(all), func(r Reg) Reg { return b.Op(FMul, r, b.Like(r, 0.125)) })
	return b.unlessOutside(im, outside, b.channels(im, nil, point))
}

// unlessOutside returns the channels of a texel. Outside the image they are undefined, or zeros if it is robust.
func (b *Builder) unlessOutside(im Image, outside Reg, v Value) Value {
	return Map(v, func(r Reg) Reg {
		if im.Robust {
			return b.Select(outside, b.Zero(im.Texel), r)
		}
		return b.UndefIf(outside, r)
	})
}

// TexelAddress returns where a texel of an image that may be written lies, and whether it is outside
// the image. If so, the address is one at which nothing is observed.
func (b *Builder) TexelAddress(im Image, coordinate Value, sample Reg) (address, outside Reg) {
	const largestTexel = 32
	im.Writable = true
	all, outside := b.locate(im, coordinate, b.Zero(I32), sample)
	address = b.Retype(im.Handle, Ptr)
	stride := int64(im.Channels) * int64(im.Texel.Bytes())
	for axis, r := range all[:len(all)-2] {
		address = b.Index(address, r, stride)
		stride *= int64(im.room(axis))
	}
	nowhere, _ := b.Address(Variable{Name: "outside an image", Size: largestTexel, PerLane: true})
	return b.Select(outside, nowhere, b.Index(address, sample, stride)), outside
}

// ReadTexel returns the four channels of a texel of an image that may be written.
func (b *Builder) ReadTexel(im Image, coordinate Value, sample Reg) Value {
	address, outside := b.TexelAddress(im, coordinate, sample)
	zero := b.Zero(im.Texel)
	v := Value{zero, zero, zero, b.Like(zero, 1)}
	for i := range im.Channels {
		v[i] = b.Load(address, int64(i)*int64(im.Texel.Bytes()), im.Texel)
	}
	return b.unlessOutside(im, outside, v)
}

// WriteTexel stores the channels that an image has. Outside it, it does nothing.
func (b *Builder) WriteTexel(im Image, coordinate Value, sample Reg, v Value) {
	address, _ := b.TexelAddress(im, coordinate, sample)
	for i, r := range v[:min(len(v), im.Channels)] {
		b.Store(address, int64(i)*int64(im.Texel.Bytes()), b.Convert(r, im.Texel, false))
	}
}
