package llvm

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

func wideValue(text string) *big.Int {
	base := 10
	if len(text) > sem.MaxBits {
		sem.Refuse("integers may have at most %d bits", sem.MaxBits)
	} else if isHexInt(text) {
		base, text = 16, text[3:]
	}
	n, ok := new(big.Int).SetString(text, base)
	if !ok {
		sem.Refuse("%.40q is not a number", text)
	}
	return n
}

func (s *semantics) Constant(b *sem.Builder, g ir.Global) sem.Value {
	def := s.m.Globals[g]
	f, t := formOf(def.Def), typeOf(s.m, def.Type)
	switch {
	case def.Def == nil || f.class == declaration:
		return s.address(b, g)
	case t.is(metadataType):
		return nil
	}
	switch scalars := s.scalars(t); f.name {
	case intConst:
		return sem.Value{b.Const(scalars[0], f.bits)}
	case wideConst:
		return sem.Value{b.Big(scalars[0], wideValue(f.text))}
	case floatConst:
		return sem.Value{floatValue(b, scalars[0], f.bits)}
	case rawFloatConst:
		return sem.Value{b.Big(scalars[0], wideValue("u0x"+f.text[3:]))}
	case stringConst:
		return sem.Map([]byte(f.data), func(c byte) sem.Reg { return b.Const(scalars[0], uint64(c)) })
	case aggregateConst, "dso_local_equivalent", "no_cfi":
		return b.Operands(def.Def.Args)
	case "splat":
		return sem.Map(scalars, func(sem.Scalar) sem.Reg { return b.Operand(def.Def.Args[0])[0] })
	case "undef":
		return sem.Map(scalars, b.Undef)
	case "poison":
		return sem.Map(scalars, b.Poison)
	case "null", "none", zeroConst:
		return sem.Map(scalars, b.Zero)
	case "blockaddress":
		if f.block != ir.NoBlock {
			return sem.Value{b.Label(f.block)}
		}
	}
	if target, ok := s.relativeTarget(def.Def); ok {
		id := b.Op(sem.LShr, b.Retype(b.Operand(target)[0], sem.I64), b.Const(sem.I64, 32))
		return sem.Value{b.Convert(id, sem.I32, false)}
	}
	return lowering{semantics: s, b: b, f: f, args: def.Def.Args, t: t, meta: new(attachments)}.lower()
}

// floatValue returns the float whose value a double's bits give. A NaN keeps its sign and payload.
func floatValue(b *sem.Builder, s sem.Scalar, bits uint64) sem.Reg {
	switch x := math.Float64frombits(bits); {
	case s.Bits == 64 || !s.IsFloat():
		return b.Const(s, bits)
	case math.IsNaN(x) && s.Bits == 32:
		return b.Const(s, bits>>63<<31|0xFF<<23|bits>>29&(1<<23-1))
	default:
		return b.Like(b.Zero(s), x)
	}
}

// relativeTarget returns the global to which an entry of a relative table leads.
// Addresses here are too far apart for the distance to fit, so such an entry holds
// the id of the object instead, which llvm.load.relative turns back into its address.
func (s *semantics) relativeTarget(def *ir.Instr) (ir.Operand, bool) {
	for _, name := range []string{"trunc", "sub", "ptrtoint"} {
		if formOf(def).name != name || def.Args[0].Kind != ir.GlobalRef {
			return ir.Operand{}, false
		}
		if name == "ptrtoint" {
			return def.Args[0], true
		}
		def = s.m.Globals[def.Args[0].N].Def
	}
	return ir.Operand{}, false
}

// address returns the address of a global variable or a function.
func (s *semantics) address(b *sem.Builder, g ir.Global) sem.Value {
	def := s.m.Globals[g]
	f, v := formOf(def.Def), sem.Variable{Name: spell('@', def.Symbol)}
	if s.isAbsent(g) {
		return sem.Value{b.Zero(sem.Ptr)}
	}
	isDeclared := def.Def == nil || f.name != "define" && len(def.Def.Args) == 0
	if isDeclared && s.target.pointerBits(0) == 64 {
		if address, ok := host.Variable(b, v.Name); ok {
			return sem.Value{address}
		}
	}
	switch f.name {
	case "alias", "ifunc":
		return b.Operand(def.Def.Args[0])
	case "define", "declare":
		v.Func, v.Size = s.funcs[g], 1
		v.Exported = !isDiscardable(f)
		v.Mergeable = f.name == "define" && addressIsOpen().MatchString(f.text)
	case "global", "constant":
		v = s.describe(v.Name, def.Def, typeOf(s.m, def.Type))
	default:
		v.Fill, v.Observed = sem.Given, true
		v.Approximation = sem.Approximation{Kind: sem.NotShown, Subject: v.Name}
		if t := typeOf(s.m, def.Type); s.isForDevice() && t.is(pointerType) && t.n == workgroupSpace {
			v = sem.Variable{Name: v.Name} // such memory starts undefined, and ends with its workgroup
		}
	}
	address, fresh := b.Address(v)
	if fresh && (f.name == "global" || f.name == "constant") && len(def.Def.Args) > 0 {
		b.Initializing(address, func(b *sem.Builder, address sem.Reg) { s.initialize(b, address, 0, def.Def.Args[0]) })
	}
	return sem.Value{address}
}

var addressIsOpen = lazy.Regexp(`\bunnamed_addr\b|^define (internal|private) .*\blocal_unnamed_addr\b`)

// The address spaces of devices.
const workgroupSpace, privateSpace = 3, 10

// describe says what the outside can know and see of a global variable.
func (s *semantics) describe(name string, def *ir.Instr, pointer *typ) sem.Variable {
	f := formOf(def)
	v := sem.Variable{Name: name, Fill: sem.Given, ReadOnly: f.flags&immutable != 0, PerLane: pointer.n == privateSpace}
	v.Observed = !isInternal(f) && !v.ReadOnly && pointer.n != workgroupSpace
	v.Exported = !isInternal(f) && !v.PerLane && (v.Observed || !strings.Contains(f.text, "unnamed_addr"))
	if len(def.Args) == 0 {
		switch {
		case s.isForDevice() && pointer.n == workgroupSpace: // as dxc declares groupshared memory
			v.Fill = sem.Unset
		case !s.pieced && !s.isForDevice() && isWhole(f.typ): // its definition need be no larger and no better aligned
			v.Size, v.Align = s.shape(f.typ).size, writtenAlign(f)
		}
		return v
	}
	switch initial := defOf(s.m, def.Args[0]).name; {
	case (initial == "undef" || initial == "poison") && (!v.Observed || s.isForDevice()):
		v.Fill = sem.Unset
	case v.Observed || f.linkage == "weak" || f.linkage == "linkonce": // the linker may take another definition
		v.Fill = sem.Preset
	default:
		v.Fill = sem.Zeroed
	}
	if size := s.shape(f.typ).size; size < math.MaxInt32/2 {
		v.Size = size
	}
	if !s.pieced { // a pass on one function may raise the alignment, and its dump does not show that
		v.Align = cmp.Or(writtenAlign(f), s.preferredAlign(f.typ))
	}
	if strings.Contains(f.text, "externally_initialized") {
		v.Approximation = sem.Approximation{Kind: sem.InitializedElsewhere, Subject: name}
	}
	return v
}

// isWhole reports whether the type of a declared variable tells its size. C declares a symbol of the
// linker as a byte, an array of unknown length as an empty one, and a struct may end in such an array.
func isWhole(t *typ) bool {
	const longest = 1 << 20
	if t.is(arrayType) {
		return 1 < t.n && t.n <= longest && (t.elems[0].is(intType) || t.elems[0].is(floatType))
	}
	return t.is(floatType) || t.is(intType) && t.n > 8
}

// initialize gives a variable a constant at an offset, part by part.
func (s *semantics) initialize(b *sem.Builder, address sem.Reg, offset int64, o ir.Operand) {
	const mostUndefined = 1 << 20
	f, t := defOf(s.m, o), typeOf(s.m, s.m.TypeOf(nil, o))
	chunks := func(size int64, value func(at int64, s sem.Scalar) sem.Reg) {
		for at := int64(0); at < size; at += 8 {
			b.Initialize(address, offset+at, value(at, sem.Scalar{Bits: 8 * int(min(size-at, 8))}))
		}
	}
	switch {
	case f.name == zeroConst:
	case f.name == "undef":
		chunks(min(s.shape(t).size, mostUndefined), func(_ int64, s sem.Scalar) sem.Reg { return b.Undef(s) })
	case f.name == "poison":
		chunks(min(s.shape(t).size, mostUndefined), func(_ int64, s sem.Scalar) sem.Reg { return b.Poison(s) })
	case f.name == stringConst:
		chunks(int64(len(f.data)), func(at int64, s sem.Scalar) sem.Reg {
			var word [8]byte
			copy(word[:], f.data[at:])
			return b.Const(s, binary.LittleEndian.Uint64(word[:]))
		})
	case f.name == aggregateConst && !t.is(vectorType):
		for i, part := range s.m.Globals[o.N].Def.Args {
			s.initialize(b, address, offset+s.offset(t, uint64(i)), part)
		}
	default:
		v := b.Operand(o)
		if whole, ok := s.packed(t); ok {
			b.Initialize(address, offset, s.inMemoryOrder(b, s.bitcast(b, v, whole)[0]))
			return
		}
		for i, at := range s.slots(t) {
			x := v[i]
			if bits, known := b.Known(x); b.Scalar(x).Bits > at.Bits && known && bits == 0 {
				x = b.Zero(at.Scalar)
			} else if b.Scalar(x).Bits > at.Bits { // an address in 32 bits is only known at run time
				x = b.Approximate(b.Undef(at.Scalar), unmodelled("a 32-bit address in an initializer"))
			}
			if b.Scalar(v[i]).Kind != sem.Pointer {
				x = s.inMemoryOrder(b, x)
			}
			b.Initialize(address, offset+at.offset, x)
		}
	}
}
