package host

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

// This file formats as glibc's printf does, in the C locale.

// arguments gives the next argument, which the format takes to be an s. It also
// returns how many bits that has: a long may have fewer than 64.
type arguments func(s sem.Scalar) (cells []sem.Cell, bits int)

func fromCall(c *Call, format int) arguments {
	types, cells := c.site.Types[format+1:], c.args[format+1:]
	return func(s sem.Scalar) ([]sem.Cell, int) {
		if len(types) == 0 || types[0].IsFloat() != s.IsFloat() || types[0].Limbs() != s.Limbs() {
			c.Refuse("the arguments of " + c.site.Name + " do not fit its format")
		}
		t, own := types[0], cells[:s.Limbs()]
		types, cells = types[1:], cells[s.Limbs():]
		return own, min(t.Bits, s.Bits)
	}
}

func fromList(c *Call, format int) arguments {
	next := c.args[format+1]
	return func(s sem.Scalar) (cells []sem.Cell, bits int) {
		if s.Limbs() > 1 {
			next = plus(next, int64(-next.Bits%16))
		}
		for i := range s.Limbs() {
			cell := c.Load(next, 0, s.Limb(i))
			cells = append(cells, cell)
			if s == sem.Ptr {
				cell.Taint = cell.ThroughAddress()
			}
			c.take(cell)
			next = plus(next, 8)
		}
		return cells, s.Bits
	}
}

// A conversion is one directive of a format.
type conversion struct {
	flags            string
	width, precision int // the precision is negative if there is none
	length           string
	verb             byte
}

func (v *conversion) has(flag string) bool { return strings.Contains(v.flags, flag) }

var directive = lazy.Regexp(`^%([-+ #0']*)(\*|\d*)(\.\*|\.\d*|)(hh|ll|[hlqjztL]|)([%diuxXocspfFeEgGaA])`)

// format returns what printf prints.
func (c *Call) format(pointer sem.Cell, next arguments) string {
	var out strings.Builder
	for rest := c.text(pointer); ; {
		plain, _, more := strings.Cut(rest, "%")
		out.WriteString(plain)
		if !more {
			return out.String()
		}
		rest = rest[len(plain):]
		match := directive().FindStringSubmatch(rest)
		if match == nil {
			c.Refuse(c.site.Name + " cannot print " + strconv.Quote(rest[:min(len(rest), 4)]))
		}
		rest = rest[len(match[0]):]
		v := conversion{flags: match[1], precision: -1, length: match[4], verb: match[5][0]}
		v.width = c.amount(match[2], next)
		if v.width < 0 {
			v.flags += "-"
			v.width = -v.width
		}
		if match[3] != "" {
			v.precision = c.amount(match[3][1:], next)
		}
		out.WriteString(c.convert(&v, next))
	}
}

const widestField = 1 << 16

// amount returns a width or a precision.
func (c *Call) amount(text string, next arguments) int {
	n, _ := strconv.Atoi(text) // none is 0, and too large a one is the largest
	if text == "*" {
		cells, _ := next(sem.I32)
		n = int(int32(cells[0].Bits))
	}
	if n > widestField || n < -widestField {
		c.Refuse(c.site.Name + " is asked for too wide a field")
	}
	c.Spend(max(n, -n), 0)
	return n
}

func (c *Call) convert(v *conversion, next arguments) string {
	switch v.verb {
	case '%':
		return "%"
	case 'c', 's':
		if v.length != "" {
			c.Refuse(c.site.Name + " cannot print wide characters")
		}
		return v.pad("", c.characters(v, next), false)
	case 'p':
		cells, _ := next(sem.Ptr)
		if cells[0].Bits == 0 {
			return v.pad("", "(nil)", false)
		}
		return v.pad("", "(address)", false)
	case 'd', 'i', 'u', 'x', 'X', 'o':
		s := sem.I64
		if v.length == "" || v.length[0] == 'h' {
			s = sem.I32
		}
		cells, bits := next(s)
		return v.integer(cells[0].Bits, bits>>strings.Count(v.length, "h"))
	}
	if v.length == "L" {
		cells, _ := next(Extended)
		return v.float(decodeExtended(cells))
	}
	cells, _ := next(sem.F64)
	return v.float(decodeFloat(sem.F64, cells[0].Bits))
}

func (c *Call) characters(v *conversion, next arguments) string {
	if v.verb == 'c' {
		cells, _ := next(sem.I32)
		return string([]byte{byte(cells[0].Bits)})
	}
	cells, _ := next(sem.Ptr)
	if v.precision < 0 {
		return c.text(cells[0])
	}
	return c.textUpTo(cells[0], int64(v.precision))
}

// pad fills the field. Zeros go between the prefix and the digits.
func (v *conversion) pad(prefix, digits string, allowsZeros bool) string {
	missing := max(v.width-len(prefix)-len(digits), 0)
	switch {
	case v.has("-"):
		return prefix + digits + strings.Repeat(" ", missing)
	case v.has("0") && allowsZeros:
		return prefix + strings.Repeat("0", missing) + digits
	}
	return strings.Repeat(" ", missing) + prefix + digits
}

func (v *conversion) sign(isNegative bool) string {
	switch {
	case isNegative:
		return "-"
	case v.has("+"):
		return "+"
	case v.has(" "):
		return " "
	}
	return ""
}

// inCase returns text in capitals if the verb is one.
func (v *conversion) inCase(text string) string {
	if v.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (v *conversion) integer(x uint64, bits int) string {
	prefix, base := "", 10
	x &= sem.Mask(bits)
	switch v.verb {
	case 'd', 'i':
		signed := sem.AsSigned(x, bits)
		prefix = v.sign(signed < 0)
		x = uint64(max(signed, -signed))
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if v.has("#") && x != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(x, base)
	if x == 0 && v.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(v.precision-len(digits), 0)) + digits
	if base == 8 && v.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return v.inCase(v.pad(prefix, digits, v.precision < 0))
}

func (v *conversion) float(x float) string {
	sign := v.sign(x.Signbit())
	switch {
	case x.isNaN:
		return v.inCase(v.pad(sign, "nan", false))
	case x.IsInf():
		return v.inCase(v.pad(sign, "inf", false))
	}
	size, precision := new(big.Float).Abs(x.Float), v.precision
	if precision < 0 {
		precision = 6
	}
	var digits string
	marker := "e"
	switch verb := toLower(v.verb); verb {
	case 'g':
		digits = general(size, max(precision, 1), v.has("#"))
	case 'a':
		double, _ := size.Float64()
		sign += "0x"
		digits, marker = hexadecimal(double, v.precision), "p"
	default:
		digits = size.Text(verb, precision)
	}
	if v.has("#") && !strings.Contains(digits, ".") {
		mantissa, _, _ := strings.Cut(digits, marker)
		digits = mantissa + "." + digits[len(mantissa):]
	}
	return v.inCase(v.pad(sign, digits, true))
}

// general returns x as %g prints it, with some significant digits.
func general(x *big.Float, significant int, keepsZeros bool) string {
	text := x.Text('e', significant-1)
	digits, exponent, _ := strings.Cut(text, "e")
	suffix := text[len(digits):]
	power, _ := strconv.Atoi(exponent) // Text has just written it
	if -4 <= power && power < significant {
		digits, suffix = x.Text('f', significant-1-power), ""
	}
	if !keepsZeros && strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	return digits + suffix
}

// hexadecimal returns x as %a prints it after the 0x.
func hexadecimal(x float64, precision int) string {
	const places, leastExponent = 13, -1022
	exponent := 0
	if x != 0 {
		exponent = max(math.Ilogb(x), leastExponent)
	}
	kept := places
	if precision >= 0 {
		kept = min(precision, places)
	}
	digits := strconv.FormatUint(uint64(math.RoundToEven(math.Ldexp(x, 4*kept-exponent))), 16)
	digits = strings.Repeat("0", max(kept+1-len(digits), 0)) + digits
	fraction := strings.TrimRight(digits[1:], "0")
	fraction += strings.Repeat("0", max(precision-len(fraction), 0))
	power := strconv.Itoa(exponent)
	if exponent >= 0 {
		power = "+" + power
	}
	return strings.TrimSuffix(digits[:1]+"."+fraction, ".") + "p" + power
}
