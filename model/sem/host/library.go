package host

import (
	"maps"
	"math"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds the table of the functions of C's, C++'s and Rust's libraries
// that a run knows. They act as those of glibc and libstdc++ do, and never run out of memory.

// A Function is a row of that table. It has one of Run, Lower and Intrinsic.
type Function struct {
	// Signature has a letter for each scalar of the result, a colon, and one for each parameter:
	//
	//	b c s i l an integer of 1, 8, 16, 32 or 64 bits
	//	z         an integer as wide as a pointer
	//	f d       a float or a double
	//	p         a pointer
	//	P         a pointer to something that is laid out for pointers of 64 bits
	//	a         a va_list, for which the function gets the address of the next argument
	//	_         an integer that the function does not get
	//	.         any further arguments
	Signature string
	Run       Op
	Lower     func(b *sem.Builder, args sem.Value) sem.Value
	Intrinsic string   // LLVM's name for the same function
	Compares  bool     // Run compares bytes in a way that a search can steer
	Variables []string // of the library, which Run needs to be declared
	// Applies, if not nil, reports whether Run knows what to do with the arguments.
	// If it does not, the call goes outside.
	Applies func(c *Call) bool
}

// Applicability returns the name of the operation that gives the answer of a function's Applies.
func Applicability(name string) string { return name + " applies" }

// runs returns the row of a function that the host carries out.
func runs(signature string, op Op, variables ...string) Function {
	const cost = 16
	return Function{Signature: signature, Variables: variables, Run: func(c *Call) {
		c.Spend(cost, 0)
		op(c)
		c.Decide(sem.Cell{Taint: sem.Taint{Source: c.taken.Source}}) // what it read has steered it
	}}
}

// counts is runs for a function that returns an integer.
func counts(signature string, do func(c *Call) int64, variables ...string) Function {
	return runs(signature, func(c *Call) { c.results[0].Bits = uint64(do(c)) }, variables...)
}

// points is runs for a function that returns a whole cell, as a pointer is.
func points(signature string, do func(c *Call) sem.Cell) Function {
	return runs(signature, func(c *Call) { c.results[0] = do(c) })
}

// compares is points for a function that compares bytes.
func compares(signature string, do func(c *Call) sem.Cell) Function {
	f := points(signature, do)
	f.Compares = true
	return f
}

// lowers returns the row of a function that is a few ordinary operations.
func lowers(signature string, lower func(b *sem.Builder, x sem.Value) sem.Value) Function {
	return Function{Signature: signature, Lower: lower}
}

// computes is lowers for a function with one result.
func computes(signature string, lower func(b *sem.Builder, x sem.Value) sem.Reg) Function {
	return lowers(signature, func(b *sem.Builder, x sem.Value) sem.Value { return sem.Value{lower(b, x)} })
}

func nothing(*sem.Builder, sem.Value) sem.Value { return nil }

// rows lists functions. A key may have several names, with spaces between them.
type rows map[string]Function

var library = map[string]Function{}

// addLibrary fills library, and adds its operations and variables to their tables.
func addLibrary() {
	for _, family := range []rows{
		stringRows, ctypeRows(), stdlibRows, stdioRows, mathRows(),
		exceptionRows, cxxRows, standardRows(), containerRows, cxxStringRows(), streamRows(),
		rustRows, rustFormatRows(), rustTraitRows(),
	} {
		for names, f := range family {
			for name := range strings.FieldsSeq(names) {
				library[name] = f
			}
		}
	}
	for name, f := range library {
		if f.Run != nil {
			table[name] = f.Run
		}
		if f.Applies != nil {
			table[Applicability(name)] = func(c *Call) {
				if f.Applies(c) {
					c.results[0].Bits = 1
				}
			}
		}
	}
	maps.Copy(variables, ctypeVariables())
	maps.Copy(variables, standardVariables())
	maps.Copy(variables, streamVariables())
	maps.Copy(variables, bufferVariables())
}

// Library returns the row of a function, and its name in the table. There is
// none unless the types of a call fit its signature.
func Library(symbol string, args, result sem.Type, pointerBits int) (name string, f Function, ok bool) {
	name = unmangled(symbol)
	tablesFilled.Do(fillTables)
	f, ok = library[name]
	returns, takes, _ := strings.Cut(f.Signature, ":")
	takes, isVariadic := strings.CutSuffix(takes, ".")
	if isVariadic {
		args = args[:min(len(takes), len(args))]
	}
	return name, f, ok && fits(returns, result, pointerBits) && fits(takes, args, pointerBits)
}

var letters = map[byte]sem.Scalar{
	'b': sem.Bool, 'c': sem.I8, 's': {Bits: 16}, 'i': sem.I32, 'l': sem.I64, 'f': sem.F32, 'd': sem.F64, 'p': sem.Ptr,
}

func fits(signature string, t sem.Type, pointerBits int) bool {
	if len(signature) != len(t) {
		return false
	}
	for i, s := range t {
		want := letters[signature[i]]
		switch signature[i] {
		case 'z':
			want = sem.Scalar{Bits: pointerBits}
		case '_':
			want = sem.Scalar{Bits: s.Bits}
		case 'P', 'a':
			if pointerBits == 64 {
				want = sem.Ptr
			}
		}
		if s != want {
			return false
		}
	}
	return true
}

// A variable is one that a library defines.
type variable struct {
	sem.Variable
	initialize func(b *sem.Builder, address sem.Reg)
}

const (
	errno          = "errno"
	standardOutput = "@_IO_2_1_stdout_"
	standardError  = "@_IO_2_1_stderr_"
)

var variables = map[string]variable{
	errno:          {Variable: sem.Variable{Size: 4, Fill: sem.Preset, Observed: true}},
	standardOutput: {Variable: sem.Variable{Fill: sem.Given, Observed: true}},
	standardError:  {Variable: sem.Variable{Fill: sem.Given, Observed: true}},
}

func init() {
	for name, stream := range map[string]string{"@stdout": standardOutput, "@stderr": standardError} {
		variables[name] = variable{
			sem.Variable{Size: 8, Fill: sem.Zeroed, Exported: true},
			func(b *sem.Builder, address sem.Reg) { b.Initialize(address, 0, addressOf(b, stream)) },
		}
	}
}

// Variable returns the address of a variable that a library defines, if it has one of that name.
func Variable(b *sem.Builder, name string) (sem.Reg, bool) {
	tablesFilled.Do(fillTables)
	if _, ok := variables[name]; !ok {
		return 0, false
	}
	return addressOf(b, name), true
}

func addressOf(b *sem.Builder, name string) sem.Reg {
	v := variables[name]
	v.Name = name
	address, fresh := b.Address(v.Variable)
	if fresh && v.initialize != nil {
		b.Initializing(address, v.initialize)
	}
	return address
}

// locates returns the row of a function that returns the address of a variable.
func locates(signature, name string) Function {
	return computes(signature, func(b *sem.Builder, _ sem.Value) sem.Reg { return addressOf(b, name) })
}

// plus returns a pointer that derives from another.
func plus(pointer sem.Cell, bytes int64) sem.Cell {
	pointer.Bits += uint64(bytes)
	return pointer
}

// size returns an argument that says how much memory is meant. One that no object has stays so.
func (c *Call) size(arg int) int64 {
	c.Decide(c.args[arg])
	return int64(min(c.args[arg].Bits, math.MaxInt32))
}

// byteAt reads a byte, on which all that the operation gives then depends.
func (c *Call) byteAt(pointer sem.Cell, offset int64) byte {
	c.Spend(1, 0)
	char := c.Load(pointer, offset, sem.I8)
	c.take(char)
	return byte(char.Bits)
}

// text returns the C string at an address.
func (c *Call) text(pointer sem.Cell) string { return c.textUpTo(pointer, math.MaxInt64) }

// textUpTo is text for a string that need not end within some bytes.
func (c *Call) textUpTo(pointer sem.Cell, most int64) string {
	var s []byte
	for at := range most {
		char := c.byteAt(pointer, at)
		if char == 0 {
			break
		}
		s = append(s, char)
	}
	c.texts = append(c.texts, [2]uint64{pointer.Bits, pointer.Bits + uint64(min(int64(len(s))+1, most))})
	return string(s)
}

// bytes returns all of some bytes.
func (c *Call) bytes(pointer sem.Cell, n int64) string {
	c.Require(pointer, n)
	var s []byte
	for at := range n {
		s = append(s, c.byteAt(pointer, at))
	}
	return string(s)
}

// derived returns bits that depend on all that the operation took.
func (c *Call) derived(bits uint64) sem.Cell {
	c.Decide(c.taken)
	return sem.Cell{Bits: bits, Taint: sem.Taint{Approx: c.taken.Approx, Source: c.taken.Source}}
}

// write stores some bytes that depend on all that the operation took.
func (c *Call) write(pointer sem.Cell, text string) {
	c.Spend(len(text), 0)
	char := c.derived(0)
	for i := range len(text) {
		char.Bits = uint64(text[i])
		c.Store(pointer, int64(i), sem.I8, char)
	}
}
