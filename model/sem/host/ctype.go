package host

import (
	"encoding/binary"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds ctype.h and localeconv in the C locale. glibc's macros read its tables themselves.

// classes gives the bit that each class has in glibc's table, and its characters as pairs of bounds.
var classes = map[string]struct {
	bit    uint16
	ranges string
}{
	"isupper": {0x100, "AZ"}, "islower": {0x200, "az"}, "isalpha": {0x400, "AZaz"}, "isdigit": {0x800, "09"},
	"isxdigit": {0x1000, "09AFaf"}, "isspace": {0x2000, "\t\r  "}, "isprint": {0x4000, " ~"}, "isgraph": {0x8000, "!~"},
	"isblank": {1, "\t\t  "}, "iscntrl": {2, "\x00\x1f\x7f\x7f"}, "ispunct": {4, "!/:@[`{~"}, "isalnum": {8, "09AZaz"},
}

func inRanges(char int, ranges string) bool {
	for ; ranges != ""; ranges = ranges[2:] {
		if int(ranges[0]) <= char && char <= int(ranges[1]) {
			return true
		}
	}
	return false
}

// testRanges is inRanges as operations.
func testRanges(b *sem.Builder, char sem.Reg, ranges string) sem.Reg {
	return b.Fold(sem.Or, sem.Each(len(ranges)/2, func(i int) sem.Reg {
		low, high := float64(ranges[2*i]), float64(ranges[2*i+1])
		return b.Test(sem.Less|sem.Equal, b.Op(sem.Sub, char, b.Like(char, low)), b.Like(char, high-low))
	}))
}

const caseBit = 'a' - 'A'

func toLower(char byte) byte { return byte(otherCase(int(char), "AZ")) }

// otherCase changes the case of the letters in a range.
func otherCase(char int, letters string) int {
	if inRanges(char, letters) {
		return char ^ caseBit
	}
	return char
}

func ctypeRows() rows {
	all := rows{
		"__ctype_b_loc":       locates("P:", classTable),
		"__ctype_tolower_loc": locates("P:", lowerTable),
		"__ctype_toupper_loc": locates("P:", upperTable),
		"localeconv":          locates("P:", conventions),
		"toascii": computes("i:i", func(b *sem.Builder, x sem.Value) sem.Reg {
			return b.Op(sem.And, x[0], b.Like(x[0], 0x7f))
		}),
		"isascii": computes("i:i", func(b *sem.Builder, x sem.Value) sem.Reg {
			return b.Convert(testRanges(b, x[0], "\x00\x7f"), sem.I32, false)
		}),
	}
	for name, class := range classes {
		all[name] = computes("i:i", func(b *sem.Builder, x sem.Value) sem.Reg {
			yes := b.Const(sem.I32, uint64(class.bit))
			if name == "isdigit" { // compilers make this one a comparison
				yes = b.Const(sem.I32, 1)
			}
			return b.Select(testRanges(b, x[0], class.ranges), yes, b.Zero(sem.I32))
		})
	}
	for name, letters := range map[string]string{"tolower": "AZ", "toupper": "az"} {
		all[name] = computes("i:i", func(b *sem.Builder, x sem.Value) sem.Reg {
			entry := b.Select(testRanges(b, x[0], letters), b.Op(sem.Xor, x[0], b.Like(x[0], caseBit)), x[0])
			isSignedChar := b.Compare(sem.Less, b.Op(sem.Add, x[0], b.Like(x[0], 128)), b.Like(x[0], 127))
			return b.Select(isSignedChar, b.Op(sem.And, entry, b.Like(entry, 0xff)), entry)
		})
	}
	return all
}

const (
	classTable  = "the table of character classes"
	lowerTable  = "the table of tolower"
	upperTable  = "the table of toupper"
	conventions = "the conventions of the locale"
)

func ctypeVariables() map[string]variable {
	caseEntry := func(letters string) func(int) int {
		return func(char int) int {
			if char < -1 { // a signed char stands for its byte, and -1 is EOF
				return char & 0xff
			}
			return otherCase(char, letters)
		}
	}
	return map[string]variable{
		conventions: localeConventions(),
		lowerTable:  characterTable(4, caseEntry("AZ")),
		upperTable:  characterTable(4, caseEntry("az")),
		classTable: characterTable(2, func(char int) (bits int) {
			for _, class := range classes {
				if inRanges(char, class.ranges) {
					bits |= int(class.bit)
				}
			}
			return bits
		}),
	}
}

// characterTable returns a variable that starts with the address of its entry for
// character 0, and goes on with the entries from -128 to 255.
func characterTable(width int, entry func(char int) int) variable {
	const header, least, most = 8, -128, 255
	var entries []byte
	for char := least; char <= most; char++ {
		entries = binary.LittleEndian.AppendUint32(entries, uint32(entry(char)))[:len(entries)+width]
	}
	v := sem.Variable{Size: int64(header + len(entries)), Fill: sem.Zeroed, ReadOnly: true, Exported: true}
	return variable{v, func(b *sem.Builder, address sem.Reg) {
		b.Initialize(address, 0, b.Offset(address, b.Const(sem.I64, uint64(header-least*width))))
		for at := 0; at < len(entries); at += 8 {
			b.Initialize(address, int64(header+at), b.Const(sem.I64, binary.LittleEndian.Uint64(entries[at:])))
		}
	}}
}

// localeConventions returns a struct lconv, followed by the text to which it points. All
// its strings but the decimal point are empty, and all its numbers are CHAR_MAX.
func localeConventions() variable {
	const numbers, text = 80, 96
	v := sem.Variable{Size: text + 2, Fill: sem.Zeroed, ReadOnly: true, Exported: true}
	return variable{v, func(b *sem.Builder, address sem.Reg) {
		b.Initialize(address, text, b.Const(sem.I8, '.'))
		b.Initialize(address, 0, b.Offset(address, b.Const(sem.I64, text)))
		for at := int64(8); at < numbers; at += 8 {
			b.Initialize(address, at, b.Offset(address, b.Const(sem.I64, text+1)))
		}
		for at := int64(numbers); at < text; at++ {
			b.Initialize(address, at, b.Const(sem.I8, 127))
		}
	}}
}
