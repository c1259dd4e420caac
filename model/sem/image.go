package sem

import "slices"

// An image that is only read has a made-up content: a smooth function of the
// coordinates, the layer and the level, which is another for each image, sampler
// and channel. So a coordinate that has moved gives another colour, and one that
// is rounded otherwise gives nearly the same. An image that may be written is
// memory, row by row, in the variable of its binding.

// PatternInput names the input that picks the content of all images.
const PatternInput = "images"

// ImageLevels is how many levels of detail each image has.
const ImageLevels = 6

// ImageSamples is how many samples each texel of a multisampled image has.
const ImageSamples = 2

// An Image is an image in use.
type Image struct {
	Handle       Reg // the address of its Buffer, plus ElementStride for each before it in an array, as an I64
	Axes         int // 1 to 3, without the layer; a cube has 2
	Cube         bool
	Arrayed      bool
	Multisampled bool
	Texel        Scalar // the type of a channel
	Channels     int    // that its memory holds, if it may be written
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
		return 256
	case axis == 0 && im.Axes == 1:
		return 2048
	case axis >= min(im.Axes, 2):
		return 16
	case im.Cube:
		return 32
	}
	return 64 >> axis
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
	return b.Math("fmin", clamped, b.Like(level, ImageLevels-1)), level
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
	if len(shift) > 0 {
		size := b.floats(b.Extent(im, b.Zero(I32)))
		for i, texels := range shift {
			place[i] = b.Op(FAdd, place[i], b.Op(FDiv, texels, size[i]))
		}
	}
	return b.channels(im, at.Sampler, append(append(place, layer, level), b.floats(at.Reference)...))
}

// channels asks the host for the content at a point that has any number of coordinates.
func (b *Builder) channels(im Image, sampler, point Value) Value {
	const integers = 16
	pattern, _ := b.Address(Variable{Name: PatternInput, Fill: Given})
	identity := Value{b.Load(pattern, 0, I32), im.Handle, b.Zero(I64)}
	copy(identity[2:], sampler)
	return Map(b.Host("image.content", "", append(identity, point...), Type{F64, F64, F64, F64}), func(r Reg) Reg {
		if im.Texel.IsFloat() {
			return b.Convert(r, im.Texel, false)
		}
		return b.Freeze(b.Convert(b.Op(FMul, r, b.Like(r, integers)), im.Texel, false))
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
	limits := slices.Concat(extent, Value{b.Const(I32, ImageLevels), b.Const(I32, ImageSamples)})
	all := Map(append(coordinate[:len(extent):len(extent)], level, sample), func(r Reg) Reg {
		return b.Convert(r, I32, true)
	})
	return all, b.Fold(Or, Each(len(all), func(i int) Reg { return b.Compare(Greater|Equal, all[i], limits[i]) }))
}

// Fetch returns the four channels of a texel of an image that is only read. Outside it they are undefined.
func (b *Builder) Fetch(im Image, coordinate Value, level, sample Reg) Value {
	all, outside := b.locate(im, coordinate, level, sample)
	point := Map(b.floats(all), func(r Reg) Reg { return b.Op(FMul, r, b.Like(r, 0.125)) })
	return Map(b.channels(im, nil, point), func(r Reg) Reg { return b.UndefIf(outside, r) })
}

// TexelAddress returns where a texel of an image that may be written lies, and whether it is outside
// the image. If so, the address is one at which nothing is observed.
func (b *Builder) TexelAddress(im Image, coordinate Value, sample Reg) (address, outside Reg) {
	const largestTexel = 32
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
	return Map(v, func(r Reg) Reg { return b.UndefIf(outside, r) })
}

// WriteTexel stores the channels that an image has. Outside it, it does nothing.
func (b *Builder) WriteTexel(im Image, coordinate Value, sample Reg, v Value) {
	address, _ := b.TexelAddress(im, coordinate, sample)
	for i, r := range v[:min(len(v), im.Channels)] {
		b.Store(address, int64(i)*int64(im.Texel.Bytes()), b.Convert(r, im.Texel, false))
	}
}
