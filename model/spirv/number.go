package spirv

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// A numberType says how a literal is written. The zero value is no number.
type numberType struct {
	bits     int
	signed   bool
	fraction int  // bits of a float's fraction; 0 in an integer
	finite   bool // the largest exponent holds numbers, and one NaN
}

var (
	uint32Type  = numberType{bits: 32}
	float32Type = numberType{bits: 32, fraction: 23}
	float64Type = numberType{bits: 64, fraction: 52}
)

// declaredNumber returns the type that OpTypeInt or OpTypeFloat declares with
// these operands, if we can write its literals.
func declaredNumber(code opcode, args []uint32) numberType {
	if len(args) == 0 || args[0] == 0 || args[0] > 64 {
		return numberType{}
	}
	width, plain := int(args[0]), len(args) == 1
	switch {
	case code == opTypeInt:
		return numberType{bits: width, signed: !plain && args[1] != 0}
	case plain && width == 64:
		return float64Type
	case plain && width == 32:
		return float32Type
	case plain && width == 16:
		return numberType{bits: 16, fraction: 10}
	case plain:
	case width == 16 && args[1] == encodingBFloat16:
		return numberType{bits: 16, fraction: 7}
	case width == 8 && args[1] == encodingE4M3:
		return numberType{bits: 8, fraction: 3, finite: true}
	case width == 8 && args[1] == encodingE5M2:
		return numberType{bits: 8, fraction: 2}
	}
	return numberType{}
}

// guessType returns a type for a literal whose type is not declared.
func guessType(text string) numberType {
	t := numberType{bits: 32, signed: text[0] == '-'}
	if _, err := parseInt(text, t); err == nil {
		return t
	}
	t.bits = 64
	if _, err := parseInt(text, t); err == nil {
		return t
	}
	return float32Type
}

func (t numberType) words() int { return (t.bits + 31) / 32 }

func (t numberType) mask() uint64 { return 1<<t.bits - 1 }

// extend returns a value's bits, sign-extended if the type is signed.
func (t numberType) extend(v uint64) uint64 {
	if spare := 64 - t.bits; t.signed {
		return uint64(int64(v<<spare) >> spare)
	}
	return v & t.mask()
}

func (t numberType) appendWords(words []uint32, v uint64) []uint32 {
	v = t.extend(v)
	words = append(words, uint32(v))
	if t.bits > 32 {
		words = append(words, uint32(v>>32))
	}
	return words
}

// value returns the bits of a literal, and whether appendWords gives it back.
func (t numberType) value(words []uint32) (v uint64, exact bool) {
	if t.bits == 0 || len(words) != t.words() {
		return 0, false
	}
	if len(words) == 1 {
		v = uint64(words[0])
		return v & t.mask(), uint32(t.extend(v)) == words[0]
	}
	v = uint64(words[1])<<32 | uint64(words[0])
	return v & t.mask(), t.extend(v) == v
}

var errNotNumber = errors.New("is not a number of the type expected here")

func (t numberType) parse(text string) (uint64, error) {
	if t.fraction == 0 {
		return parseInt(text, t)
	}
	digits, negative := cutSign(text)
	parse := t.parseDecimal
	if len(digits) > 2 && digits[0] == '0' && digits[1]|0x20 == 'x' {
		parse, digits = t.parseHex, digits[2:]
	}
	v, err := parse(digits)
	if negative {
		v |= 1 << (t.bits - 1)
	}
	return v, err
}

func cutSign(text string) (digits string, negative bool) {
	digits, negative = strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(text, "+")
	}
	return digits, negative
}

// parseInt reads an integer as C does. In hexadecimal it may set the sign bit.
func parseInt(text string, t numberType) (uint64, error) {
	digits, negative := cutSign(text)
	base := 10
	if len(digits) > 1 && digits[0] == '0' {
		base = 8
		if digits[1]|0x20 == 'x' {
			base, digits = 16, digits[2:]
		}
	}
	v, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, errNotNumber
	}
	limit := t.mask()
	switch {
	case negative && !t.signed:
		return 0, errors.New("is negative, and its type is unsigned")
	case negative:
		limit = limit/2 + 1
	case t.signed && base != 16:
		limit /= 2
	}
	if err != nil || v > limit {
		return 0, t.tooLarge()
	}
	if negative {
		v = -v
	}
	return v & t.mask(), nil
}

func (t numberType) tooLarge() error { return fmt.Errorf("does not fit its %d-bit type", t.bits) }

func (t numberType) bias() int { return 1<<(t.bits-t.fraction-2) - 1 }

// infinity returns the least magnitude that is not a finite number.
func (t numberType) infinity() uint64 {
	if t.finite {
		return t.mask() >> 1
	}
	return t.mask() >> 1 >> t.fraction << t.fraction
}

// parseDecimal rounds to nearest, but as spirv-as does, it makes a narrow
// float by truncating a 32-bit one.
func (t numberType) parseDecimal(digits string) (uint64, error) {
	f, err := strconv.ParseFloat(digits, max(t.bits, 32))
	if errors.Is(err, strconv.ErrSyntax) || digits[0] != '.' && !isDigit(digits[0]) || strings.Contains(digits, "_") {
		return 0, errNotNumber
	}
	fraction, exp := math.Frexp(f)
	v := t.pack(uint64(math.Ldexp(fraction, 53)), exp-53)
	if err != nil || v >= t.infinity() {
		return 0, t.tooLarge()
	}
	return v, nil
}

// parseHex reads what follows 0x, as in 1.8p+3. One exponent past the largest
// writes an infinity or a NaN.
func (t numberType) parseHex(text string) (uint64, error) {
	digits, power, _ := strings.Cut(strings.ToLower(text), "p")
	exp64, err := strconv.ParseInt(power, 10, 32)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, errNotNumber
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	mantissa, exp := uint64(0), int(exp64)-4*len(fraction)
	for _, c := range []byte(whole + fraction) {
		digit := strings.IndexByte("0123456789abcdef", c)
		switch {
		case digit < 0:
			return 0, errNotNumber
		case mantissa>>60 == 0:
			mantissa = mantissa<<4 | uint64(digit)
		default:
			exp += 4
		}
	}
	return t.pack(mantissa, exp), nil
}

// pack returns the float mantissa × 2^exp, rounded toward zero.
func (t numberType) pack(mantissa uint64, exp int) uint64 {
	if mantissa == 0 {
		return 0
	}
	zeros := bits.LeadingZeros64(mantissa)
	biased := exp + 63 - zeros + t.bias()
	mantissa = mantissa << zeros >> (63 - t.fraction)
	switch {
	case biased > 2*t.bias()+1:
		return t.infinity()
	case biased <= 0:
		return mantissa >> (1 - biased)
	}
	return uint64(biased-1)<<t.fraction + mantissa
}

// unpack returns the magnitude of a float as mantissa × 2^exp.
func (t numberType) unpack(v uint64) (mantissa uint64, exp int) {
	mantissa, biased := v&(1<<t.fraction-1), int(v&(t.mask()>>1)>>t.fraction)
	if biased > 0 {
		mantissa |= 1 << t.fraction
	}
	return mantissa, max(biased, 1) - t.bias() - t.fraction
}

// float returns the value of a float's bits.
func (t numberType) float(v uint64) float64 {
	mantissa, exp := t.unpack(v)
	f := math.Ldexp(float64(mantissa), exp)
	if magnitude := v & (t.mask() >> 1); magnitude == t.infinity() && !t.finite {
		f = math.Inf(1)
	} else if magnitude >= t.infinity() {
		return math.NaN()
	}
	if v>>(t.bits-1) != 0 {
		return -f
	}
	return f
}

// appendText writes a literal that parses to the same bits.
func (t numberType) appendText(b []byte, v uint64) []byte {
	if t.signed {
		return strconv.AppendInt(b, int64(t.extend(v)), 10)
	}
	if t.fraction == 0 {
		return strconv.AppendUint(b, v, 10)
	}
	mantissa, exp := t.unpack(v)
	if normal := mantissa>>t.fraction != 0 && v&(t.mask()>>1) < t.infinity(); mantissa == 0 || normal && t.bits >= 32 {
		return strconv.AppendFloat(b, t.float(v), 'g', -1, max(t.bits, 32))
	}
	if v>>(t.bits-1) != 0 {
		b = append(b, '-')
	}
	zeros := bits.LeadingZeros64(mantissa)
	digits := strings.TrimRight(fmt.Sprintf("1.%016x", mantissa<<zeros<<1), "0")
	return fmt.Appendf(b, "0x%sp%+d", strings.TrimSuffix(digits, "."), exp+63-zeros)
}
