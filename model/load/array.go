package load

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/cfgstep/cfgstep/model/lazy"
	"github.com/cfgstep/cfgstep/model/spirv"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// An array is a SPIR-V binary that source code spells as a list of words or of
// bytes, as glslang -x, glslc -mfmt and xxd -i write it.
type array struct {
	line   int
	binary []byte
	err    error // why the list could not be read to its end
}

// spirvHeader is the size in bytes of a module without instructions.
const spirvHeader = 20

// arraysIn returns each list of numbers that starts as a SPIR-V binary does.
// A list opens the text, or follows a brace or a bracket.
func arraysIn(e excerpt) []array {
	partsOfMagic := []string{"7230203", "723_0203", "119734787", "0x23", "0X23", "35,"}
	mayHaveMagic := slices.ContainsFunc(partsOfMagic, func(part string) bool { return contains(e.text, part) })
	if !mayHaveMagic || isBinary(e.text) {
		return nil
	}
	var s scanner.Scanner
	s.Init(bytes.NewReader(e.text))
	s.Mode = scanner.ScanIdents | scanner.ScanInts | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	s.Error = func(*scanner.Scanner, string) {} // the text around a list need not be in any language
	var arrays []array
	for previous := '{'; previous != scanner.EOF; {
		token := s.Scan()
		if token == scanner.Int && (previous == '{' || previous == '[') {
			a := array{line: e.skip + s.Line}
			a.binary, token = scanNumbers(&s)
			if token != '}' && token != ']' && token != scanner.EOF {
				fault := errorf("the SPIR-V in the array of line %d has %q for a number", a.line, s.TokenText())
				fault.Line = e.skip + s.Line
				a.err = fault
			}
			if len(a.binary) > spirvHeader && spirv.IsBinary(a.binary) {
				arrays = append(arrays, a)
			}
		}
		previous = token
	}
	return arrays
}

// integerSuffix matches those of C and of Rust.
var integerSuffix = lazy.Regexp(`^([uUlL]+|u8|u32)$`)

// scanNumbers reads a list from the number that s has just scanned, and returns
// it with the token that ends it. It is of bytes if its first number is a byte.
func scanNumbers(s *scanner.Scanner) (data []byte, end rune) {
	bits := 32
	for token := rune(scanner.Int); ; token = s.Scan() {
		switch {
		case token == ',':
		case token == scanner.Ident && integerSuffix().MatchString(s.TokenText()):
		case token == scanner.Int:
			n, err := strconv.ParseUint(strings.TrimSuffix(s.TokenText(), "_"), 0, bits)
			if err != nil {
				return data, token
			}
			if len(data) == 0 && n <= 0xff {
				bits = 8
			}
			if bits == 8 {
				data = append(data, byte(n))
			} else {
				data = binary.LittleEndian.AppendUint32(data, uint32(n))
			}
		default:
			return data, token
		}
	}
}

// openArrays gives a step for each array.
func openArrays(name string, arrays []array, opt Options) (*timeline.Timeline, error) {
	parts := make([]part, len(arrays))
	for i, a := range arrays {
		if a.err != nil {
			return nil, a.err
		}
		m, err := readSPIRV(excerpt{text: a.binary}, opt)
		if err != nil {
			fault := errorf("in the SPIR-V of this array: %v", err)
			fault.Line = a.line
			return nil, fault
		}
		t := timeline.Of(m, fmt.Sprintf("%s (array at line %d)", name, a.line))
		t.Step(0).Source.Caveat = "Only the SPIR-V in the array was read. Line numbers count its instructions."
		parts[i] = partAt(name, a.line, a.binary, t)
	}
	return join(parts), nil
}
