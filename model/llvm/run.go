package llvm

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// semantics gives one module its meaning.
type semantics struct {
	m        *ir.Module
	target   target
	funcs    map[ir.Global]*ir.Func
	groups   map[string]*form  // the attribute groups
	metadata map[string]string // the text of each numbered node; nil until needed
	shapes   map[*typ]*shape
	size     [3]int // of the workgroup of the module's first shader
}

func (d *dialect) Semantics(m *ir.Module) sem.Semantics {
	s := &semantics{m: m, funcs: map[ir.Global]*ir.Func{}, groups: map[string]*form{}, shapes: map[*typ]*shape{}, size: [3]int{sem.SubgroupSize, 1, 1}}
	for _, f := range m.Funcs {
		if f.Entry() != ir.NoBlock {
			s.funcs[f.Global] = f
		}
	}
	hasTriple := false
	for _, decl := range m.Decls {
		if f := formOf(decl.Instr); f.name == "attributes" {
			name, _, _ := strings.Cut(strings.TrimPrefix(f.text, "attributes"), "=")
			s.groups[strings.TrimSpace(name)] = f
		} else if f.name == "target" {
			hasTriple = true
		}
	}
	s.target = newTarget(d.layout, hasTriple)
	return s
}

func (*semantics) Traits() sem.Traits { return sem.Traits{NullIsInvalid: true} }

func isInternal(f *form) bool { return f.linkage == "internal" || f.linkage == "private" }

// attributes returns the flags and the text of a function or a call, with its groups.
func (s *semantics) attributes(f *form) (flags, string) {
	all, text := f.flags, f.text
	for _, name := range f.groups {
		if group := s.groups[name]; group != nil {
			all, text = all|group.flags, text+" "+group.text
		}
	}
	return all, text
}

var numThreads = regexp.MustCompile(`"hlsl.numthreads"="(\d{1,4}),(\d{1,4}),(\d{1,4})"`)

func (s *semantics) Entries() (entries []sem.Entry) {
	for _, f := range s.m.Funcs {
		if f.Entry() == ir.NoBlock {
			continue
		}
		head := defOf(s.m, f.Global.Operand())
		e := sem.Entry{Name: f.Name, Func: f, Internal: isInternal(head)}
		if head.typ != nil {
			e.Signature = head.typ.text
		}
		if _, text := s.attributes(head); strings.Contains(text, "hlsl.numthreads") {
			e.Internal = false
			for i, digits := range numThreads.FindStringSubmatch(text) {
				if n, _ := strconv.Atoi(digits); i > 0 {
					s.size[i-1] = max(n, 1)
				}
			}
			e.Lanes = s.size[0] * s.size[1] * s.size[2]
		}
		entries = append(entries, e)
	}
	return entries
}

var paramRange = regexp.MustCompile(`range\(i\d+ (-?\d+), (-?\d+)\)[^,%]*%([-\w.$]+)`)

func (s *semantics) Start(b *sem.Builder, e sem.Entry) sem.Value {
	if s.target.bigEndian {
		b.Rely(sem.Approximation{Kind: sem.Unmodelled, Subject: "a big-endian data layout"})
	}
	var args sem.Value
	_, params, _ := strings.Cut(defOf(s.m, e.Func.Global.Operand()).text, "@")
	ranges := paramRange.FindAllStringSubmatch(params, -1)
	for i, p := range e.Func.Params {
		v := b.Argument(i, s.Type(e.Func.Values[p].Type))
		for _, r := range ranges {
			if r[3] == strings.TrimPrefix(e.Func.Values[p].String(), "%") {
				v = sem.Map(v, func(x sem.Reg) sem.Reg { return limited(b, x, r[1:3]) })
			}
		}
		args = append(args, v...)
	}
	return b.Call(e.Func, args, s.Type(e.Func.Result))
}

// limited returns x, or poison unless it lies in one of some ranges. Each is
// two numbers, and may wrap.
func limited(b *sem.Builder, x sem.Reg, bounds []string) sem.Reg {
	outside := b.Const(sem.Bool, 1)
	for i := 0; i+1 < len(bounds); i += 2 {
		low, high := b.Big(b.Scalar(x), wideValue(bounds[i])), b.Big(b.Scalar(x), wideValue(bounds[i+1]))
		outside = b.Op(sem.And, outside, b.Compare(sem.Greater|sem.Equal, b.Op(sem.Sub, x, low), b.Op(sem.Sub, high, low)))
	}
	return b.PoisonIf(outside, x)
}

var (
	rangeAttachment = regexp.MustCompile(`!range (!\d+)`)
	rangeBound      = regexp.MustCompile(`i\d+ (-?\d+)`)
)

func hasRange(f *form) bool { return strings.Contains(f.text[f.attached:], "!range") }

// bounds returns the ranges that an instruction's metadata promises, if a dump shows any.
func (s *semantics) bounds(f *form) (bounds []string) {
	if !hasRange(f) || f.rangeAlone {
		return nil
	}
	if s.metadata == nil {
		s.metadata = map[string]string{}
		for _, decl := range s.m.Decls {
			if node := formOf(decl.Instr); node.name == "metadata" {
				name, text, _ := strings.Cut(node.text, "=")
				s.metadata[strings.TrimSpace(name)] = text
			}
		}
	}
	text := f.text[f.attached:]
	if name := rangeAttachment.FindStringSubmatch(text); name != nil {
		text = s.metadata[name[1]]
	}
	for _, bound := range rangeBound.FindAllStringSubmatch(text, -1) {
		bounds = append(bounds, bound[1])
	}
	return bounds
}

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
	return lowering{s, b, f, def.Def.Args, t}.lower()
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

// address returns the address of a global variable or a function.
func (s *semantics) address(b *sem.Builder, g ir.Global) sem.Value {
	def := s.m.Globals[g]
	f, v := formOf(def.Def), sem.Variable{Name: spell('@', def.Symbol)}
	switch f.name {
	case "alias", "ifunc":
		return b.Operand(def.Def.Args[0])
	case "define", "declare":
		v.Func, v.Size = s.funcs[g], 1
	case "global", "constant":
		v = s.describe(v.Name, def.Def, typeOf(s.m, def.Type))
	default:
		v.Fill, v.Observed = sem.Given, true
		v.Approximation = sem.Approximation{Kind: sem.NotShown, Subject: v.Name}
	}
	address, fresh := b.Address(v)
	if fresh && (f.name == "global" || f.name == "constant") && len(def.Def.Args) > 0 {
		s.initialize(b, address, 0, def.Def.Args[0])
	}
	return sem.Value{address}
}

// describe says what the outside can know and see of a global variable.
func (s *semantics) describe(name string, def *ir.Instr, pointer *typ) sem.Variable {
	const workgroupSpace, privateSpace = 3, 10
	f := formOf(def)
	v := sem.Variable{Name: name, Fill: sem.Given, ReadOnly: f.flags&immutable != 0}
	v.Observed, v.PerLane = !isInternal(f) && !v.ReadOnly && pointer.n != workgroupSpace, pointer.n == privateSpace
	if len(def.Args) == 0 {
		return v
	}
	sh := s.shape(f.typ)
	switch initial := defOf(s.m, def.Args[0]).name; {
	case initial == "undef" || initial == "poison":
		v.Fill = sem.Unset
	case v.Observed && !sh.pointers:
		v.Fill = sem.Preset
	default:
		v.Fill = sem.Zeroed
	}
	if v.Size = sh.size; strings.Contains(f.text, "externally_initialized") {
		v.Approximation = sem.Approximation{Kind: sem.InitializedElsewhere, Subject: name}
	}
	return v
}

// initialize gives a variable a constant at an offset, part by part.
func (s *semantics) initialize(b *sem.Builder, address sem.Reg, offset int64, o ir.Operand) {
	f, t := defOf(s.m, o), typeOf(s.m, s.m.TypeOf(nil, o))
	switch {
	case f.name == zeroConst || f.name == "undef" || f.name == "poison":
	case f.name == stringConst:
		for i := range len(f.data) {
			b.Initialize(address, offset+int64(i), b.Const(sem.Scalar{Bits: 8}, uint64(f.data[i])))
		}
	case f.name == aggregateConst && !t.is(vectorType):
		for i, part := range s.m.Globals[o.N].Def.Args {
			s.initialize(b, address, offset+s.offset(t, uint64(i)), part)
		}
	default:
		v := b.Operand(o)
		for i, at := range s.slots(t) {
			if b.Scalar(v[i]).Bits > at.Bits { // an address in 32 bits is only known at run time
				v = sem.Map(s.slots(t), func(slot slot) sem.Reg { return b.Undef(slot.Scalar) })
			}
			b.Initialize(address, offset+at.offset, v[i])
		}
	}
}
