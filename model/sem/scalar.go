package sem

import "fmt"

// Kind says how the bits of a scalar are read.
type Kind uint8

// The kinds of scalar.
const (
	Int     Kind = iota // a Boolean has one bit
	Float               // IEEE 754, of 16, 32 or 64 bits
	BFloat              // the upper half of a 32-bit float
	Pointer             // an address of 64 bits
	Choice              // an integer whose seeded inputs are zero half of the time
)

// A Scalar is the type of a register.
type Scalar struct {
	Kind Kind
	Bits int
}

// Common scalars.
var (
	Bool = Scalar{Int, 1}
	I8   = Scalar{Int, 8}
	I32  = Scalar{Int, 32}
	I64  = Scalar{Int, 64}
	F32  = Scalar{Float, 32}
	F64  = Scalar{Float, 64}
	Ptr  = Scalar{Pointer, 64}
)

// String returns a name such as i32, f16 or ptr.
func (s Scalar) String() string {
	if s.Kind == Pointer {
		return "ptr"
	}
	return fmt.Sprint([...]string{Int: "i", Float: "f", BFloat: "bf", Choice: "choice"}[s.Kind], s.Bits)
}

// IsFloat reports whether s is a floating-point number.
func (s Scalar) IsFloat() bool { return s.Kind == Float || s.Kind == BFloat }

// Limbs returns how many cells hold a scalar.
func (s Scalar) Limbs() int { return (s.Bits + 63) / 64 }

// Limb returns the type of one of those cells.
func (s Scalar) Limb(i int) Scalar { return Scalar{s.Kind, min(s.Bits-64*i, 64)} }

// Bytes returns how many bytes of memory hold a scalar.
func (s Scalar) Bytes() uint { return uint(s.Bits+7) / 8 }

// Words returns how many 32-bit words of an input hold a scalar that is an argument.
func (s Scalar) Words() int {
	if s.Bits <= 32 {
		return 1
	}
	return 2 * s.Limbs()
}

// A Type lists the scalars of a value, with every aggregate spread out.
type Type []Scalar

// A Reg holds one scalar in each call of a function.
type Reg int32

// A Value is a register for each scalar of a Type.
type Value []Reg

// Map returns the register that f gives for each item.
func Map[T any](items []T, f func(T) Reg) Value {
	v := make(Value, len(items))
	for i, item := range items {
		v[i] = f(item)
	}
	return v
}

// Each returns the registers that f gives for 0 up to n.
func Each(n int, f func(i int) Reg) Value {
	v := make(Value, n)
	for i := range v {
		v[i] = f(i)
	}
	return v
}
