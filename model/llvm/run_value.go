package llvm

import (
	"math"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

// valueFacts are what attributes or metadata say of one value.
type valueFacts struct {
	sem.ParamContract
	noUndef, nonNull   bool
	returned           bool
	alignsResult       bool
	need               sem.Need // of the bytes that are dereferenceable
	align              int64
	bytes, bytesOrNull int64    // that are dereferenceable
	bounds             []string // pairs of them
	classes            uint64   // of floats that it is not in, as llvm.is.fpclass numbers them
	unknown            string
}

var (
	integerText = lazy.Regexp(`(?:^|[ (,])(-?\d+|true|false)`)

	floatClasses = map[string]uint64{
		"snan": 1, "qnan": 2, "nan": 3, "ninf": 4, "nnorm": 8, "nsub": 16, "nzero": 32, "pzero": 64, "psub": 128,
		"pnorm": 256, "pinf": 512,
		"inf": 516, "norm": 264, "sub": 144, "zero": 96, "all": 1023,
	}
)

func integersIn(text string) (all []string) {
	for _, match := range integerText().FindAllStringSubmatch(text, -1) {
		all = append(all, strings.NewReplacer("true", "1", "false", "0").Replace(match[1]))
	}
	return all
}

// valueFactsOf reads the attributes of a parameter, an argument or a result.
func (s *semantics) valueFactsOf(text string) *valueFacts {
	if facts := s.values[text]; facts != nil {
		return facts
	}
	facts := new(valueFacts)
	for _, a := range parseAttributes(text) {
		facts.add(a)
	}
	s.values[text] = facts
	return facts
}

func (v *valueFacts) add(a attribute) {
	switch a.name {
	case "noundef":
		v.noUndef = true
	case "nonnull":
		v.nonNull = true
	case "returned":
		v.returned = true
	case "writable":
		v.need |= sem.Writable
	case "align":
		v.align = number(a.value)
	case "dereferenceable":
		v.bytes = number(a.value)
	case "dereferenceable_or_null":
		v.bytesOrNull = number(a.value)
	case "range":
		v.bounds = integersIn(a.value)
	case "nofpclass":
		for word := range strings.FieldsSeq(a.value) {
			v.classes |= floatClasses[word] | uint64(number(word))
		}
	case "captures":
		v.Promise |= capturePromise(a.value)
	case "initializes":
		for ends := integersIn(a.value); len(ends) >= 2; ends = ends[2:] {
			v.Initializes = append(v.Initializes, [2]int64{number(ends[0]), number(ends[1])})
		}
	case "byval":
		v.Copied = true
	case "allocalign":
		v.alignsResult = true
	case "sret", "byref": // the reader has noted their types
	default:
		v.Promise |= pointerPromises[a.name]
		if pointerPromises[a.name] == 0 && !hasNoEffect(a.name) {
			v.unknown = a.name
		}
	}
}

// capturePromise reads the inside of captures(…), which lists what may be captured.
// Only provenance counts here: it is what lets memory be reached.
func capturePromise(text string) sem.Promise {
	anyWay, byReturn, _ := strings.Cut(text, "ret:")
	var promise sem.Promise
	switch {
	case !strings.Contains(anyWay, "provenance"):
		promise = sem.NoCapture
	case strings.Contains(anyWay, "read_provenance"):
		promise = sem.NoCaptureToWrite
	}
	if !strings.Contains(anyWay+byReturn, "provenance") {
		promise |= sem.NotReturned
	}
	return promise
}

func unmodelled(what string) sem.Approximation {
	return sem.Approximation{Kind: sem.Unmodelled, Subject: what}
}

// constrain returns a value under its facts. To break one gives poison, and if
// the value must also be defined, that is undefined behaviour.
func (v *valueFacts) constrain(b *sem.Builder, value sem.Value) sem.Value {
	if v.unknown != "" {
		b.Rely(unmodelled("the attribute " + v.unknown))
	}
	mustHold := v.noUndef || v.bytes > 0 || v.bytesOrNull > 0
	return sem.Map(value, func(x sem.Reg) sem.Reg {
		require := func(broken sem.Reg, fault sem.Fault) {
			if mustHold {
				b.FailIf(broken, fault)
			} else {
				x = b.PoisonIf(broken, x)
			}
		}
		if mustHold {
			b.RequireDefined(x)
		}
		switch s := b.Scalar(x); {
		case s.Kind == sem.Pointer:
			if v.nonNull {
				require(b.Compare(sem.Equal, x, b.Zero(s)), sem.ValueOutOfRange)
			}
			if v.align > 1 {
				require(b.Not(b.IsAligned(x, v.align)), sem.Misaligned)
			}
			v.requireBytes(b, x)
		case s.IsFloat() && v.classes != 0:
			require(inClass(b, x, b.Const(sem.I32, v.classes)), sem.ValueOutOfRange)
		case len(v.bounds) >= 2:
			require(isOutside(b, x, v.bounds), sem.ValueOutOfRange)
		}
		return x
	})
}

func (v *valueFacts) requireBytes(b *sem.Builder, pointer sem.Reg) {
	if v.bytes > 0 {
		b.RequireBytes(pointer, b.Const(sem.I64, uint64(v.bytes)), v.need)
	}
	if v.bytesOrNull > 0 {
		isNull := b.Compare(sem.Equal, pointer, b.Zero(sem.Ptr))
		b.RequireBytes(pointer, b.Select(isNull, b.Zero(sem.I64), b.Const(sem.I64, uint64(v.bytesOrNull))), v.need)
	}
}

// isOutside reports whether x lies in none of some ranges. Each is two numbers, and may wrap.
func isOutside(b *sem.Builder, x sem.Reg, bounds []string) sem.Reg {
	return b.Fold(sem.And, sem.Each(len(bounds)/2, func(i int) sem.Reg {
		low, high := b.Big(b.Scalar(x), wideValue(bounds[2*i])), b.Big(b.Scalar(x), wideValue(bounds[2*i+1]))
		return b.Test(sem.Greater|sem.Equal, b.Op(sem.Sub, x, low), b.Op(sem.Sub, high, low))
	}))
}

// inClass reports whether a float is in one of the classes that a mask names.
func inClass(b *sem.Builder, x, mask sem.Reg) sem.Reg {
	s, size := b.Scalar(x), b.Math("fabs", x)
	number := func(n int) sem.Reg { return b.Const(sem.I32, uint64(n)) }
	rank := number(0) // zero, subnormal, normal, infinite
	for i, least := range []sem.Reg{b.Const(s, 1), b.Const(s, 1<<s.Fraction()), b.Like(x, math.Inf(1))} {
		rank = b.Select(b.Compare(sem.Greater|sem.Equal, size, least), number(i+1), rank)
	}
	bits := b.Retype(x, sem.Scalar{Bits: s.Bits})
	bit := b.Select(isNegative(b, bits), b.Op(sem.Sub, number(5), rank), b.Op(sem.Add, number(6), rank))
	isQuiet := b.Convert(b.Op(sem.LShr, bits, b.Like(bits, float64(s.Fraction()-1))), sem.Bool, false)
	has := func(bit sem.Reg) sem.Reg { return b.Convert(b.Op(sem.LShr, mask, bit), sem.Bool, false) }
	return b.Select(b.Compare(sem.Unordered, x, x), b.Select(isQuiet, has(number(1)), has(number(0))), has(bit))
}
