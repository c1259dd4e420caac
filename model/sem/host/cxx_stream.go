package host

import (
	"strconv"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds output to std::cout, std::cerr and std::clog, in the C locale. They are laid out
// as in libstdc++, since a compiler inlines the code that sets their flags and widens a newline.
// With any other stream, these functions are calls to the outside.

// The fields of a std::ostream, which from streamBase on are those of its virtual base.
const (
	streamBase      = 8
	streamPrecision = 16
	streamWidth     = 24
	streamFlags     = 32
	streamFill      = 232
	streamHasFill   = 233
	streamCtype     = 248
	streamSize      = 272
)

// The flags of std::ios_base.
const (
	boolAlpha = 1 << iota
	decimalBase
	fixedFloat
	hexBase
	internalAdjust
	leftAdjust
	octalBase
	_
	scientificFloat
	showBase
	showPoint
	showPositive
	skipSpace
	_
	upperCase
)

// standardStreams gives the stream of C to which each one of C++ prints.
var standardStreams = map[string]string{
	"@_ZSt4cout": standardOutput, "@_ZSt4cerr": standardError, "@_ZSt4clog": standardError,
}

func streamVariables() map[string]variable {
	const vtable, ctype = "the vtable of std::ostream", "the std::ctype of the C locale"
	const baseOffsetAt, hasTable, table, ctypeSize = -24, 56, 57, 576
	constant := func(size int64) sem.Variable {
		return sem.Variable{Size: size, Fill: sem.Zeroed, ReadOnly: true, Exported: true}
	}
	all := map[string]variable{
		vtable: {constant(-baseOffsetAt), func(b *sem.Builder, address sem.Reg) {
			b.Initialize(address, 0, b.Const(sem.I64, streamBase))
		}},
		ctype: {constant(ctypeSize), func(b *sem.Builder, address sem.Reg) {
			b.Initialize(address, hasTable, b.Const(sem.I8, 1))
			for char := range int64(256) {
				b.Initialize(address, table+char, b.Const(sem.I8, uint64(char)))
			}
		}},
	}
	for name := range standardStreams {
		stream := sem.Variable{Size: streamSize, Fill: sem.Zeroed, Exported: true}
		all[name] = variable{stream, func(b *sem.Builder, address sem.Reg) {
			b.Initialize(address, 0, b.Offset(addressOf(b, vtable), b.Const(sem.I64, -baseOffsetAt)))
			b.Initialize(address, streamPrecision, b.Const(sem.I64, 6))
			b.Initialize(address, streamFlags, b.Const(sem.I32, decimalBase|skipSpace))
			b.Initialize(address, streamFill, b.Const(sem.I8, ' '))
			b.Initialize(address, streamHasFill, b.Const(sem.Bool, 1))
			b.Initialize(address, streamCtype, addressOf(b, ctype))
		}}
	}
	return all
}

// An ostream is the standard stream in the first argument.
type ostream struct{ *Call }

func isStandardStream(c *Call) bool {
	return standardStreams[c.NameOf(c.args[0])] != "" && sem.OffsetOf(c.args[0].Bits) == 0
}

// inserts returns the row of a function that takes a stream and some more, and returns the stream.
func inserts(more string, do func(s ostream)) Function {
	f := points("p:P"+more, func(c *Call) sem.Cell {
		do(ostream{c})
		return c.args[0]
	})
	f.Applies = isStandardStream
	return f
}

func streamRows() rows {
	const (
		ofChar    = "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_"
		ofAny     = "IcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_"
		ofString  = "_ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_RKNSt7__cxx1112basic_stringIS4_S5_T1_EE"
		operator  = "_ZNSolsE"
		character = "c"
	)
	sets := func(field int64) Function {
		return inserts("i", func(s ostream) {
			s.Store(s.args[0], field, sem.I64, s.derived(uint64(int32(s.args[1].Bits))))
		})
	}
	number := func(mangled string) string { return operator + mangled + " _ZNSo9_M_insertI" + mangled + "EERSoT_" }
	all := rows{
		"_ZSt16__ostream_insert" + ofAny + "PKS3_l": inserts("Pl", func(s ostream) { s.pad("", s.bytes(s.args[1], s.size(2))) }),

		ofChar + "PKc": inserts("P", func(s ostream) { s.pad("", s.text(s.args[1])) }),
		ofString:       inserts("P", func(s ostream) { s.pad("", s.textOf(s.stringAt(1).whole())) }),

		ofChar + "c " + ofChar + "a " + ofChar + "h": inserts(character, func(s ostream) { s.pad("", s.character()) }),

		"_ZNSo3putEc":                          inserts(character, func(s ostream) { s.put(s.character()) }),
		"_ZNSo5writeEPKcl":                     inserts("Pl", func(s ostream) { s.put(s.bytes(s.args[1], s.size(2))) }),
		"_ZSt4endl" + ofAny:                    inserts("", func(s ostream) { s.put("\n") }),
		"_ZNSo5flushEv _ZSt5flush" + ofAny:     inserts("", func(ostream) {}),
		"_ZStls" + ofAny + "St5_Setw":          sets(streamWidth),
		"_ZStls" + ofAny + "St13_Setprecision": sets(streamPrecision),
		"_ZStls" + ofAny + "St8_SetfillIS3_E": inserts(character, func(s ostream) {
			s.Store(s.args[0], streamFill, sem.I8, s.args[1])
		}),

		operator + "PFRSoS_E":           inserts("P", func(s ostream) { s.Call.Call(s.args[1], s.args[0]) }),
		operator + "PFRSt8ios_baseS0_E": inserts("P", func(s ostream) { s.Call.Call(s.args[1], plus(s.args[0], streamBase)) }),

		number("b"): inserts("b", ostream.boolean),
		number("f"): inserts("f", ostream.float),
		number("d"): inserts("d", ostream.float),

		"_ZNSt8ios_base15sync_with_stdioEb": computes("b:b", func(b *sem.Builder, _ sem.Value) sem.Reg { return b.Const(sem.Bool, 1) }),
	}
	for signature, types := range map[string]string{"s": "st", "i": "ij", "l": "lmxy"} {
		for i, mangled := range types {
			all[number(string(mangled))] = inserts(signature, func(s ostream) { s.integer(s.site.Types[1].Bits, i%2 == 0) })
		}
	}
	return all
}

func (s ostream) character() string { return string([]byte{byte(s.args[1].Bits)}) }

func (s ostream) put(text string) { s.print(standardStreams[s.NameOf(s.args[0])], text) }

func (s ostream) flags() uint64 { return s.number(s.args[0], streamFlags, sem.I32) }

// amount returns the width or the precision.
func (s ostream) amount(field int64) int {
	n := int64(s.number(s.args[0], field, sem.I64))
	if n > widestField {
		s.Refuse(s.site.Name + " is asked for too wide a field")
	}
	return int(max(n, -1))
}

// pad prints a field, and uses up the width.
func (s ostream) pad(prefix, text string) {
	width := s.amount(streamWidth)
	if width == 0 {
		s.put(prefix + text)
		return
	}
	fill := strings.Repeat(string([]byte{s.byteAt(s.args[0], streamFill)}), max(width-len(prefix)-len(text), 0))
	s.Store(s.args[0], streamWidth, sem.I64, sem.Cell{})
	switch flags := s.flags(); {
	case flags&leftAdjust != 0:
		s.put(prefix + text + fill)
	case flags&internalAdjust != 0:
		s.put(prefix + fill + text)
	default:
		s.put(fill + prefix + text)
	}
}

// padNumber is pad for a number, whose sign or base may stand apart.
func (s ostream) padNumber(text string) {
	digits := strings.TrimLeft(text, "+-")
	if strings.HasPrefix(strings.ToLower(digits), "0x") {
		digits = digits[2:]
	}
	s.pad(text[:len(text)-len(digits)], digits)
}

// conversion returns the directive of printf that has a verb, and the flags of the stream.
func (s ostream) conversion(verb byte, alternate uint64) *conversion {
	flags, v := s.flags(), &conversion{verb: verb, precision: -1}
	if flags&showPositive != 0 {
		v.flags += "+"
	}
	if flags&alternate != 0 {
		v.flags += "#"
	}
	if flags&upperCase != 0 && strings.IndexByte("xega", verb) >= 0 {
		v.verb -= 'a' - 'A'
	}
	return v
}

func (s ostream) integer(bits int, isSigned bool) {
	verb := byte('u')
	switch base := s.flags() & (decimalBase | hexBase | octalBase); {
	case base == hexBase:
		verb = 'x'
	case base == octalBase:
		verb = 'o'
	case isSigned:
		verb = 'd'
	}
	s.padNumber(s.conversion(verb, showBase).integer(s.args[1].Bits, bits))
}

func (s ostream) boolean() {
	if s.flags()&boolAlpha == 0 {
		s.integer(64, true)
		return
	}
	s.pad("", strconv.FormatBool(s.args[1].Bits != 0))
}

func (s ostream) float() {
	verbs := map[uint64]byte{0: 'g', fixedFloat: 'f', scientificFloat: 'e', fixedFloat | scientificFloat: 'a'}
	v := s.conversion(verbs[s.flags()&(fixedFloat|scientificFloat)], showPoint)
	if toLower(v.verb) != 'a' {
		v.precision = s.amount(streamPrecision)
	}
	s.padNumber(v.float(decodeFloat(s.site.Types[1], s.args[1].Bits)))
}
