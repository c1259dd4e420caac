package host

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds the formatting traits of Rust's primitive types, and the builders behind Debug.

// rustIntegers gives the width of each type by its letter in a symbol. It is negative if the type is signed.
var rustIntegers = map[string]int{
	"a": -8, "h": 8, "s": -16, "t": 16, "l": -32, "m": 32, "x": -64, "y": 64, "n": -128, "o": 128, "i": -64, "j": 64,
}

// A radix is how one trait writes an integer.
type radix struct {
	verb   string // of package fmt
	prefix string
}

var radices = map[string]radix{
	"Display": {"%d", ""}, "LowerHex": {"%x", "0x"}, "UpperHex": {"%X", "0x"}, "Binary": {"%b", "0b"}, "Octal": {"%o", "0o"},
}

// rustTraitRows names each row by the letter of a type and a trait.
func rustTraitRows() rows {
	char := func(f *formatter) string { return string(rune(f.scalar(0, sem.I32).Bits)) }
	all := rows{
		"b::Display": formats("PP", 1, func(f *formatter) { f.padText(strconv.FormatBool(f.scalar(0, sem.I8).Bits != 0)) }),
		"c::Display": formats("PP", 1, func(f *formatter) { f.padText(char(f)) }),
		"c::Debug":   formats("PP", 1, func(f *formatter) { f.write(quoted(char(f), '\'')) }),
		"e::Display": formats("PlP", 2, func(f *formatter) { f.padText(f.bytes(f.args[0], f.size(1))) }),
		"e::Debug":   formats("PlP", 2, func(f *formatter) { f.write(quoted(f.bytes(f.args[0], f.size(1)), '"')) }),
	}
	for letter, s := range map[string]sem.Scalar{"f": sem.F32, "d": sem.F64} {
		all[letter+"::Display"] = formats("PP", 1, func(f *formatter) { f.float(s, false) })
		all[letter+"::Debug"] = formats("PP", 1, func(f *formatter) { f.float(s, true) })
	}
	for letter, width := range rustIntegers {
		for trait, r := range radices {
			all[letter+"::"+trait] = formats("PP", 1, func(f *formatter) { f.integer(width, r) })
		}
	}
	maps.Copy(all, builderRows())
	return all
}

// scalar reads a part of the value that is being formatted.
func (f *formatter) scalar(offset int64, s sem.Scalar) sem.Cell {
	x := f.Load(f.args[0], offset, s)
	f.take(x)
	return x
}

func (f *formatter) padText(text string) {
	if chars, most := []rune(text), f.precision(); 0 <= most && most < len(chars) {
		text = string(chars[:most])
	}
	f.write(f.pad(text, alignLeft))
}

func (f *formatter) padNumber(isNegative bool, prefix, digits string) {
	if isNegative {
		prefix = "-" + prefix
	} else if f.has(signPlus) && digits != "NaN" {
		prefix = "+" + prefix
	}
	if f.has(zeroPadded) {
		prefix += strings.Repeat("0", max(f.width()-len(prefix)-len(digits), 0))
	}
	f.write(f.pad(prefix+digits, alignRight))
}

func (f *formatter) integer(width int, r radix) {
	s := sem.Scalar{Bits: max(width, -width)}
	cells := make([]sem.Cell, s.Limbs())
	for i := range cells {
		cells[i] = f.scalar(8*int64(i), s.Limb(i))
	}
	n := sem.BigOf(cells)
	isNegative := width < 0 && r.prefix == "" && n.Bit(s.Bits-1) != 0
	if isNegative {
		n.Sub(new(big.Int).Lsh(big.NewInt(1), uint(s.Bits)), n)
	}
	if !f.has(alternate) {
		r.prefix = ""
	}
	f.padNumber(isNegative, r.prefix, fmt.Sprintf(r.verb, n))
}

func (f *formatter) float(s sem.Scalar, isDebug bool) {
	x := s.Decode(f.scalar(0, s).Bits)
	size := math.Abs(x)
	digits := strconv.FormatFloat(size, 'f', f.precision(), s.Bits)
	switch {
	case math.IsInf(x, 0):
		digits = "inf"
	case math.IsNaN(x) || !isDebug || f.precision() >= 0:
	case size >= s.Decode(s.Encode(1e16)) || 0 < size && size < s.Decode(s.Encode(1e-4)):
		digits = strconv.FormatFloat(size, 'e', -1, s.Bits)
		digits = strings.NewReplacer("e+", "e", "e-0", "e-").Replace(digits)
	case !strings.Contains(digits, "."):
		digits += ".0"
	}
	f.padNumber(math.Signbit(x) && !math.IsNaN(x), "", digits)
}

// quoted returns text as a literal of Rust.
func quoted(text string, quote rune) string {
	escapes := map[rune]string{0: `\0`, '\t': `\t`, '\n': `\n`, '\r': `\r`, '\\': `\\`, quote: `\` + string(quote)}
	var out strings.Builder
	for _, char := range text {
		switch {
		case escapes[char] != "":
			out.WriteString(escapes[char])
		case unicode.IsPrint(char) && !unicode.Is(unicode.Mn, char):
			out.WriteRune(char)
		default:
			fmt.Fprintf(&out, `\u{%x}`, char)
		}
	}
	return string(quote) + out.String() + string(quote)
}

// A debugBuilder writes the items of a list, a map, a struct or a tuple. The program
// holds only the address of a token that stands for it.
type debugBuilder struct {
	formatter
	brackets
	items int
}

// brackets are what stands around the items: in one line, and if there are none.
type brackets struct{ open, close, empty string }

var (
	listBrackets   = brackets{"[", "]", "[]"}
	setBrackets    = brackets{"{", "}", "{}"}
	structBrackets = brackets{" { ", " }", ""}
	tupleBrackets  = brackets{"(", ")", ""}
)

// debug returns the text of a &dyn Debug.
func (b *debugBuilder) debug(value, vtable sem.Cell) string {
	text, failed := b.collect(b.options, func(f *formatter) {
		f.failed = b.failed
		f.format(value, f.pointer(vtable, firstMethod))
	})
	b.failed = failed
	return text
}

func (b *debugBuilder) add(item string) {
	switch {
	case b.failed:
	case b.has(alternate):
		if b.items == 0 {
			b.write(strings.TrimRight(b.open, " ") + "\n")
		}
		b.write("    " + strings.ReplaceAll(item, "\n", "\n    ") + ",\n")
	case b.items == 0:
		b.write(b.open + item)
	default:
		b.write(", " + item)
	}
	b.items++
}

// addField adds the item that some arguments give, and returns those that are left.
func (b *debugBuilder) addField(args []sem.Cell) []sem.Cell {
	var name string
	if b.brackets == structBrackets {
		name = b.bytes(args[0], int64(min(args[1].Bits, widestField))) + ": "
		args = args[2:]
	}
	b.add(name + b.debug(args[0], args[1]))
	return args[2:]
}

func (b *debugBuilder) finish() {
	switch {
	case b.items == 0:
		b.write(b.empty)
	case b.has(alternate):
		b.write(strings.TrimLeft(b.close, " "))
	default:
		b.write(b.close)
	}
}

// begins returns the row of a method of Formatter that returns a builder. It may take a name.
func begins(name string, around brackets) Function {
	row := runs(":PP"+name, func(c *Call) {
		b := &debugBuilder{formatter: *c.formatterAt(c.args[1]), brackets: around}
		if name != "" {
			b.write(c.bytes(c.args[2], c.size(3)))
		}
		token := c.Allocate(1, 1, false)
		if c.builders == nil {
			c.builders = map[uint64]*debugBuilder{}
		}
		c.builders[token.Bits] = b
		c.Store(c.args[0], 0, sem.Ptr, token)
	}, bufferVtable)
	row.Applies = formats("", 1, nil).Applies
	return row
}

// builds returns the row of a method of a builder.
func builds(signature string, do func(b *debugBuilder)) Function {
	builder := func(c *Call) *debugBuilder { return c.builders[c.Load(c.args[0], 0, sem.Ptr).Bits] }
	row := runs(signature, func(c *Call) {
		b := builder(c)
		b.Call = c
		do(b)
	}, bufferVtable)
	row.Applies = func(c *Call) bool { return builder(c) != nil }
	return row
}

func builderRows() rows {
	field := func(b *debugBuilder) {
		b.addField(b.args[1:])
		b.results[0] = b.args[0]
	}
	all := rows{
		"Formatter::debug_list":                     begins("", listBrackets),
		"Formatter::debug_set Formatter::debug_map": begins("", setBrackets),
		"Formatter::debug_struct":                   begins("Pl", structBrackets),
		"Formatter::debug_tuple":                    begins("Pl", tupleBrackets),

		"DebugList::entry DebugSet::entry DebugTuple::field": builds("p:PPP", field),
		"DebugStruct::field": builds("p:PPlPP", field),
		"DebugMap::entry": builds("p:PPPPP", func(b *debugBuilder) {
			b.add(b.debug(b.args[1], b.args[2]) + ": " + b.debug(b.args[3], b.args[4]))
			b.results[0] = b.args[0]
		}),
		"DebugList::finish DebugSet::finish DebugMap::finish DebugStruct::finish DebugTuple::finish": builds("b:P",
			func(b *debugBuilder) {
				b.finish()
				b.report()
			}),
	}
	whole := func(params string, around brackets) Function {
		return formats("PPl"+params, 0, func(f *formatter) {
			f.write(f.bytes(f.args[1], f.size(2)))
			b := &debugBuilder{formatter: *f, brackets: around}
			for rest := f.args[3:]; len(rest) > 0; {
				rest = b.addField(rest)
			}
			b.finish()
			f.failed = b.failed
		})
	}
	for n := 1; n <= 5; n++ {
		all[fmt.Sprintf("Formatter::debug_struct_field%d_finish", n)] = whole(strings.Repeat("PlPP", n), structBrackets)
		all[fmt.Sprintf("Formatter::debug_tuple_field%d_finish", n)] = whole(strings.Repeat("PP", n), tupleBrackets)
	}
	return all
}
