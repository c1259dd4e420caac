package spirv

import (
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// An imageUse is an instruction on an image, with what the image's type says.
type imageUse struct {
	lowering
	image    sem.Image
	format   string
	operands map[string]sem.Value // by the name of their bit among the image operands
}

var imageAxes = map[string]int{"1D": 1, "Buffer": 1, "2D": 2, "Rect": 2, "Cube": 2, "SubpassData": 2, "3D": 3}

// useImage reads the type of the image that is the first operand, or to which that points.
func (l lowering) useImage() (u imageUse, ok bool) {
	const storage = 2
	t := l.typeAt(0)
	if l.op.code == opImageTexelPointer {
		t = l.pointee(0)
	}
	if def := defOf(l.m, t); opcodeOf(def) == opTypeSampledImage {
		t = globalAt(def.Args, 0)
	}
	def := defOf(l.m, t)
	if opcodeOf(def) != opTypeImage || len(l.Type(globalAt(def.Args, 0))) != 1 {
		return u, false
	}
	dim := enumName(kindDim, literalAt(def.Args, 1))
	u = imageUse{lowering: l, format: enumName(kindImageFormat, literalAt(def.Args, 6))}
	u.image = sem.Image{
		Handle: l.b.Retype(l.at(0), sem.I64), Axes: imageAxes[dim], Cube: dim == "Cube",
		Arrayed: literalAt(def.Args, 3) == 1, Multisampled: literalAt(def.Args, 4) == 1,
		Texel: l.Type(globalAt(def.Args, 0))[0], Channels: channelsOf(u.format),
		Writable: literalAt(def.Args, 5) == storage && dim != "SubpassData",
	}
	return u, u.image.Axes > 0
}

func channelsOf(format string) int {
	switch {
	case format == "Unknown" || strings.HasPrefix(format, "Rgb"):
		return 4
	case format == "R11fG11fB10f":
		return 3
	case strings.HasPrefix(format, "Rg"):
		return 2
	}
	return 1
}

// readOperands reads the image operands, whose mask is the first literal. The two of Grad are joined.
func (u *imageUse) readOperands() {
	u.operands = map[string]sem.Value{}
	next := slices.IndexFunc(u.args, func(o ir.Operand) bool { return o.Kind == ir.Literal })
	if next < 0 {
		return
	}
	bits, known := kindImageOperands.enum().parts(nil, u.args[next].N)
	if !known {
		u.b.Rely(sem.Approximation{Kind: sem.Unmodelled, Subject: "an unknown operand of " + u.op.name})
	}
	for _, bit := range bits {
		name := strings.TrimPrefix(bit.name, "Const")
		for range bit.params {
			next++
			u.operands[name] = append(u.operands[name], u.arg(next)...)
		}
	}
}

// integer returns an image operand that is 0 unless it is given.
func (u *imageUse) integer(name string) reg {
	if v := u.operands[name]; v != nil {
		return v[0]
	}
	return u.b.Zero(sem.I32)
}

// image lowers the instructions on images. Those of OpenCL and of vendors stay uninterpreted.
func (l lowering) image() (sem.Value, bool) {
	name, isImage := strings.CutPrefix(l.op.name, "OpImage")
	if !isImage || l.d.physical || containsAny(name, "QCOM", "NV", "Resident", "Format", "Order") {
		return nil, false
	}
	u, ok := l.useImage()
	if !ok {
		return nil, false
	}
	u.readOperands()
	if l.indexesImages && name != "TexelPointer" && !l.isNonUniform(l.args[0]) {
		for _, handle := range l.arg(0) {
			l.b.RequireUniform(handle)
		}
	}
	name, isSparse := strings.CutPrefix(name, "Sparse")
	var v sem.Value
	if isSparse {
		v = l.b.Opaque(sem.Opaque{Name: "the residency of a texel"}, l.b.Operands(l.args[:2]), l.Type(l.t)[:1])
	}
	v = append(v, u.access(name)...)
	t := l.Type(l.t)
	return sem.Each(len(t), func(i int) reg { return l.b.Convert(v[i], t[i], false) }), true
}

func (u *imageUse) access(name string) sem.Value {
	b, im := u.b, u.image
	switch name {
	case "QuerySize":
		return b.Extent(im, b.Zero(sem.I32))
	case "QuerySizeLod":
		outside := b.Compare(greater|equal, b.Convert(u.at(1), sem.I32, true), b.Levels(im))
		return sem.Map(b.Extent(im, u.at(1)), func(r reg) reg { return b.UndefIf(outside, r) })
	case "QueryLevels":
		return sem.Value{b.Levels(im)}
	case "QuerySamples":
		return sem.Value{b.Samples(im)}
	case "QueryLod":
		clamped, level := b.LevelOf(u.op.name, im, sem.Lookup{Coordinate: u.arg(1)})
		return sem.Value{clamped, level}
	case "TexelPointer":
		address, outside := b.TexelAddress(im, u.arg(1), u.at(2))
		return sem.Value{b.PoisonIf(outside, address)}
	case "Write":
		b.WriteTexel(im, u.texel(), u.integer("Sample"), u.normalized(u.arg(2)))
		return nil
	case "Read", "Fetch":
		if im.Writable {
			return u.normalized(b.ReadTexel(im, u.texel(), u.integer("Sample")))
		}
		return b.Fetch(im, u.texel(), u.integer("Lod"), u.integer("Sample"))
	case "Gather":
		return u.gather(u.at(2))
	case "DrefGather":
		return u.gather(b.Zero(sem.I32))
	}
	return b.Sample(u.op.name, im, u.lookup())
}

// texel returns an integer coordinate, with its offset.
func (u *imageUse) texel() sem.Value {
	v := slices.Clone(u.arg(1))
	for i, offset := range u.operands["Offset"] {
		v[i] = u.b.Op(sem.Add, v[i], u.b.Convert(offset, u.b.Scalar(v[i]), true))
	}
	return v
}

// normalized clamps channels to what the format can hold, if it is a normalized one.
func (u *imageUse) normalized(v sem.Value) sem.Value {
	if !u.image.Texel.IsFloat() || u.format == "Unknown" || strings.HasSuffix(u.format, "f") {
		return v
	}
	_, _, least := norm(u.format, 1)
	return sem.Map(v, func(r reg) reg { return clampToUnit(u.b, r, least) })
}

func (u *imageUse) lookup() sem.Lookup {
	given := u.operands
	at := sem.Lookup{
		Sampler: u.arg(0)[1:], Coordinate: u.arg(1),
		Level: given["Lod"], Bias: given["Bias"], MinLevel: given["MinLod"], Offset: given["Offset"],
	}
	if both := given["Grad"]; both != nil {
		at.Gradients = [2]sem.Value{both[:len(both)/2], both[len(both)/2:]}
	}
	if containsAny(u.op.name, "Dref") {
		at.Reference = u.arg(2)
	}
	if containsAny(u.op.name, "Proj") {
		q := at.Coordinate[u.image.Axes:][:1]
		at.Coordinate = zip(u.b, sem.FDiv, at.Coordinate[:u.image.Axes], q)
		at.Reference = zip(u.b, sem.FDiv, at.Reference, q)
	}
	return at
}

// gather lowers a gather. With four offsets, each gives the last texel of a gather of its own.
func (u *imageUse) gather(channel reg) sem.Value {
	at, offsets := u.lookup(), u.operands["Offsets"]
	if offsets == nil {
		return u.b.Gather(u.image, at, channel)
	}
	return sem.Each(4, func(i int) reg {
		at.Offset = offsets[2*i:][:2]
		return u.b.Gather(u.image, at, channel)[3]
	})
}

// fragment lowers derivatives and what concerns helper invocations.
func (l lowering) fragment() (sem.Value, bool) {
	b, name := l.b, l.op.name
	switch {
	case l.op.code == opDemoteToHelperInvocation:
		b.Demote()
		return nil, true
	case l.op.code == opIsHelperInvocationEXT:
		address, _ := b.Address(sem.Variable{Name: helperBuiltIn, Fill: sem.Optional, PerLane: true})
		return sem.Value{b.Op(sem.Or, b.Load(address, 0, sem.Bool), b.IsDemoted())}, true
	case l.op.class != classDerivative:
		return nil, false
	}
	grain := sem.AnyGrain
	if strings.HasSuffix(name, "Fine") {
		grain = sem.Fine
	} else if strings.HasSuffix(name, "Coarse") {
		grain = sem.Coarse
	}
	switch d := b.Derivatives(name, grain, l.arg(0)); {
	case strings.HasPrefix(name, "OpDPdx"):
		return d[0], true
	case strings.HasPrefix(name, "OpDPdy"):
		return d[1], true
	default:
		width := func(i int) reg { return add(b, b.Math("fabs", d[0][i]), b.Math("fabs", d[1][i])) }
		return sem.Each(len(d[0]), width), true
	}
}

const helperBuiltIn = "HelperInvocation"

// isDescriptor reports whether a type is that of one image or sampler.
func isDescriptor(m *ir.Module, t ir.Global) bool {
	code := opcodeOf(defOf(m, t))
	return code == opTypeImage || code == opTypeSampler || code == opTypeSampledImage
}

func (l lowering) isNonUniform(o ir.Operand) bool {
	if o.Kind != ir.LocalRef {
		return false
	}
	_, ok := l.marks[target{l.b.Func().Values[o.N].Num, decorationNonUniform, whole}]
	return ok
}

// accessThrough returns an operand through which memory is accessed. If it
// leads into one of an array of resources, it must be uniform or say that it is not.
func (l lowering) accessThrough(i int) reg {
	if l.indexed[pointerKey{l.b.Func(), l.args[i]}] && !l.isNonUniform(l.args[i]) {
		l.b.RequireUniform(l.at(i))
	}
	return l.at(i)
}
