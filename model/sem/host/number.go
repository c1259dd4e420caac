package host

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/sem"
)

// This file reads numbers from text, as strtol and strtod do.

// The values of errno.
const (
	invalidArgument = 22
	outOfRange      = 34
)

// A reading is a number that was read from text.
type reading struct {
	bits  uint64
	end   int64 // the offset after it, or 0 if there is none
	errno uint64
}

func digitValue(char byte) uint64 {
	index := strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyz", toLower(char))
	return uint64(index) // far above any base if it is no digit
}

func (c *Call) skipSpace(text sem.Cell) int64 { return c.span(text, " \t\n\v\f\r", true) }

func (c *Call) readInteger(text sem.Cell, base uint64, isSigned bool) (r reading) {
	if base == 1 || base > 36 {
		return reading{errno: invalidArgument}
	}
	at := c.skipSpace(text)
	sign := c.byteAt(text, at)
	if sign == '-' || sign == '+' {
		at++
	}
	switch startsWithZero := c.byteAt(text, at) == '0'; {
	case startsWithZero && base%16 == 0 && base != 32 && toLower(c.byteAt(text, at+1)) == 'x':
		base = 16
		r.end = at + 1
		at += 2
	case startsWithZero && base == 0:
		base = 8
	case base == 0:
		base = 10
	}
	limit := uint64(math.MaxUint64)
	if isSigned {
		limit = math.MaxInt64
	}
	if isSigned && sign == '-' {
		limit++
	}
	for ; digitValue(c.byteAt(text, at)) < base; at++ {
		high, low := bits.Mul64(r.bits, base)
		sum, carry := bits.Add64(low, digitValue(c.byteAt(text, at)), 0)
		if high|carry != 0 || sum > limit {
			sum, r.errno = limit, outOfRange
		}
		r.bits, r.end = sum, at+1
	}
	if sign == '-' && (isSigned || r.errno == 0) {
		r.bits = -r.bits
	}
	return r
}

var floatSyntax = lazy.Regexp(`^[-+]?(?:inf(?:inity)?|nan|` +
	`(0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+))(p[-+]?\d+)?|(\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)`)

func (c *Call) readFloat(text sem.Cell, s sem.Scalar) (r reading) {
	start := c.skipSpace(text)
	text = plus(text, start)
	word := c.bytes(text, c.span(text, "0123456789+-.abcdefinptxyABCDEFINPTXY", true))
	match := floatSyntax().FindStringSubmatch(strings.ToLower(word))
	if match == nil {
		return r
	}
	number, hexDigits, binaryExponent, digits := strings.TrimLeft(match[0], "+-"), match[1], match[2], match[3]
	if hexDigits != "" && binaryExponent == "" {
		number += "p0"
	}
	x, err := strconv.ParseFloat(number, s.Bits)
	r.bits, r.end = s.Encode(x), start+int64(len(match[0]))
	underflows := r.bits&s.Infinity() == 0 && strings.Trim(digits, "0.") != ""
	if err != nil || underflows {
		r.errno = outOfRange
	}
	if word[0] == '-' {
		r.bits |= 1 << (s.Bits - 1)
	}
	return r
}

// report sets errno and the end pointer, and returns the number.
func (c *Call) report(r reading) int64 {
	c.Decide(c.taken)
	if r.errno != 0 {
		c.Store(c.Address(errno), 0, sem.I32, c.derived(r.errno))
	}
	if c.args[1].Bits != 0 && r.errno != invalidArgument {
		c.Store(c.args[1], 0, sem.Ptr, plus(c.args[0], r.end))
	}
	return int64(r.bits)
}

func strtol(isSigned bool) func(c *Call) int64 {
	return func(c *Call) int64 { return c.report(c.readInteger(c.args[0], c.args[2].Bits, isSigned)) }
}

func (c *Call) strtod(s sem.Scalar) int64 { return c.report(c.readFloat(c.args[0], s)) }

func (c *Call) atol() int64 { return int64(c.readInteger(c.args[0], 10, true).bits) }

func (c *Call) atof() int64 { return int64(c.readFloat(c.args[0], sem.F64).bits) }
