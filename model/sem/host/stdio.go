package host

import (
	"math"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds the output of stdio.h. All streams print to one text, so that it
// does not matter which of these functions a compiler picks. Writing never fails.

var stdioRows = rows{
	"printf":          counts("i:p.", printf(fromCall)),
	"__printf_chk":    counts("i:_p.", printf(fromCall)),
	"vprintf":         counts("i:pa", printf(fromList)),
	"__vprintf_chk":   counts("i:_pa", printf(fromList)),
	"fprintf":         counts("i:pp.", fprintf(fromCall)),
	"__fprintf_chk":   counts("i:p_p.", fprintf(fromCall)),
	"vfprintf":        counts("i:ppa", fprintf(fromList)),
	"__vfprintf_chk":  counts("i:p_pa", fprintf(fromList)),
	"sprintf":         counts("i:pp.", sprintf(fromCall)),
	"__sprintf_chk":   counts("i:p__p.", sprintf(fromCall)),
	"vsprintf":        counts("i:ppa", sprintf(fromList)),
	"__vsprintf_chk":  counts("i:p__pa", sprintf(fromList)),
	"snprintf":        counts("i:pzp.", snprintf(fromCall)),
	"__snprintf_chk":  counts("i:pz__p.", snprintf(fromCall)),
	"vsnprintf":       counts("i:pzpa", snprintf(fromList)),
	"__vsnprintf_chk": counts("i:pz__pa", snprintf(fromList)),

	"puts": counts("i:p", func(c *Call) int64 { return c.print(standardOutput, c.text(c.args[0])+"\n") }),
	"fputs fputs_unlocked": counts("i:pp", func(c *Call) int64 {
		c.print(c.stream(1), c.text(c.args[0]))
		return 1
	}),
	"putchar putchar_unlocked":                         counts("i:i", func(c *Call) int64 { return c.putc(standardOutput) }),
	"fputc putc fputc_unlocked putc_unlocked _IO_putc": counts("i:ip", func(c *Call) int64 { return c.putc(c.stream(1)) }),
	"fwrite fwrite_unlocked": counts("z:pzzp", func(c *Call) int64 {
		n := c.size(1) * c.size(2)
		if n == 0 {
			return 0
		}
		c.print(c.stream(3), c.bytes(c.args[0], n))
		return c.size(2)
	}),
	"fflush": runs("i:p", func(*Call) {}),
}

// stream returns a name for the stream in an argument.
func (c *Call) stream(arg int) string {
	c.Room(c.args[arg]) // it must exist
	if name := c.NameOf(c.args[arg]); name == standardOutput || name == standardError {
		return name
	}
	return c.Describe(c.args[arg])
}

// print adds to the printed text. Where that goes on in another stream, it says which.
func (c *Call) print(stream, text string) int64 {
	if text == "" {
		return 0
	}
	if stream == standardOutput {
		stream = ""
	}
	if stream != c.lastStream {
		c.lastStream = stream
		label := strings.NewReplacer(standardError, "stderr").Replace(stream)
		if label == "" {
			label = "stdout"
		}
		c.Print("[to "+label+"] ", sem.Cell{Taint: sem.Taint{Approx: c.taken.Approx}})
	}
	c.Print(text, c.taken)
	return int64(len(text))
}

func (c *Call) putc(stream string) int64 {
	char := byte(c.args[0].Bits)
	c.print(stream, string([]byte{char}))
	return int64(char)
}

// An argumentSource returns the arguments that follow the format, which is at an index.
type argumentSource func(c *Call, format int) arguments

func printf(from argumentSource) func(*Call) int64 {
	return func(c *Call) int64 { return c.print(standardOutput, c.format(c.args[0], from(c, 0))) }
}

func fprintf(from argumentSource) func(*Call) int64 {
	return func(c *Call) int64 { return c.print(c.stream(0), c.format(c.args[1], from(c, 1))) }
}

func sprintf(from argumentSource) func(*Call) int64 {
	return func(c *Call) int64 { return c.writeUpTo(math.MaxInt32, c.format(c.args[1], from(c, 1))) }
}

func snprintf(from argumentSource) func(*Call) int64 {
	return func(c *Call) int64 { return c.writeUpTo(c.size(1), c.format(c.args[2], from(c, 2))) }
}

// writeUpTo writes as much of a string as fits in the buffer of the first argument, and returns its whole length.
func (c *Call) writeUpTo(room int64, text string) int64 {
	n := int64(len(text))
	if room == 0 {
		return n
	}
	text = text[:min(n, room-1)] + "\x00"
	start := c.args[0].Bits
	overlaps := func(read [2]uint64) bool { return read[0] < start+uint64(len(text)) && start < read[1] }
	if slices.ContainsFunc(c.texts, overlaps) {
		c.Fail(sem.OverlappingCopy)
	}
	c.write(c.args[0], text)
	return n
}
