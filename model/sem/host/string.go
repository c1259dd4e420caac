package host

import (
	"math"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds string.h and strings.h. A _chk form acts as the plain one:
// to go beyond the object is undefined behaviour already.

var stringRows = rows{
	"memcpy":        computes("p:ppz", memcpy),
	"__memcpy_chk":  computes("p:ppz_", memcpy),
	"mempcpy":       computes("p:ppz", mempcpy),
	"__mempcpy_chk": computes("p:ppz_", mempcpy),
	"memmove":       computes("p:ppz", memmove),
	"__memmove_chk": computes("p:ppz_", memmove),
	"memset":        computes("p:piz", memset),
	"__memset_chk":  computes("p:piz_", memset),
	"bcopy": lowers(":ppz", func(b *sem.Builder, x sem.Value) sem.Value {
		b.Copy(x[1], x[0], x[2])
		return nil
	}),
	"bzero": lowers(":pz", func(b *sem.Builder, x sem.Value) sem.Value {
		b.Set(x[0], b.Zero(sem.I8), x[1])
		return nil
	}),
	"memccpy": points("p:ppiz", (*Call).memccpy),

	"strlen":  counts("z:p", func(c *Call) int64 { return c.length(c.args[0]) }),
	"strnlen": counts("z:pz", func(c *Call) int64 { return int64(len(c.textUpTo(c.args[0], c.size(1)))) }),
	"wcslen":  counts("l:p", (*Call).wcslen),

	"strcpy":        points("p:pp", (*Call).strcpy),
	"__strcpy_chk":  points("p:pp_", (*Call).strcpy),
	"stpcpy":        points("p:pp", (*Call).stpcpy),
	"__stpcpy_chk":  points("p:pp_", (*Call).stpcpy),
	"strncpy":       points("p:ppz", (*Call).strncpy),
	"__strncpy_chk": points("p:ppz_", (*Call).strncpy),
	"stpncpy":       points("p:ppz", (*Call).stpncpy),
	"__stpncpy_chk": points("p:ppz_", (*Call).stpncpy),
	"strcat":        points("p:pp", (*Call).strcat),
	"__strcat_chk":  points("p:pp_", (*Call).strcat),
	"strncat":       points("p:ppz", (*Call).strncat),
	"__strncat_chk": points("p:ppz_", (*Call).strncat),
	"strdup":        points("p:p", func(c *Call) sem.Cell { return c.duplicate(c.text(c.args[0])) }),
	"strndup":       points("p:pz", func(c *Call) sem.Cell { return c.duplicate(c.textUpTo(c.args[0], c.size(1))) }),

	"memcmp bcmp":    computes("i:ppz", memcmp),
	"strcmp strcoll": compares("i:pp", func(c *Call) sem.Cell { return c.compareTexts(math.MaxInt64, asItIs) }),
	"strncmp":        compares("i:ppz", func(c *Call) sem.Cell { return c.compareTexts(c.size(2), asItIs) }),
	"strcasecmp":     compares("i:pp", func(c *Call) sem.Cell { return c.compareTexts(math.MaxInt64, toLower) }),
	"strncasecmp":    compares("i:ppz", func(c *Call) sem.Cell { return c.compareTexts(c.size(2), toLower) }),

	"memchr":  compares("p:piz", func(c *Call) sem.Cell { return c.findByte(c.args[0], byte(c.args[1].Bits), c.size(2)) }),
	"memrchr": points("p:piz", (*Call).memrchr),
	"strchr":  compares("p:pi", (*Call).strchr),
	"strrchr": points("p:pi", func(c *Call) sem.Cell {
		return found(c.args[0], strings.LastIndexByte(c.text(c.args[0])+"\x00", byte(c.args[1].Bits)))
	}),
	"strstr": points("p:pp", func(c *Call) sem.Cell {
		return found(c.args[0], strings.Index(c.text(c.args[0]), c.text(c.args[1])))
	}),
	"strspn":   counts("z:pp", func(c *Call) int64 { return c.span(c.args[0], c.text(c.args[1]), true) }),
	"strcspn":  counts("z:pp", func(c *Call) int64 { return c.span(c.args[0], c.text(c.args[1]), false) }),
	"strpbrk":  points("p:pp", (*Call).strpbrk),
	"strtok":   points("p:pp", func(c *Call) sem.Cell { return c.token(&c.tokenRest) }),
	"strtok_r": points("p:ppP", (*Call).strtokR),

	"ffs":        computes("i:i", findFirstSet),
	"ffsl ffsll": computes("i:l", findFirstSet),
}

func memcpy(b *sem.Builder, x sem.Value) sem.Reg {
	b.CopyDisjoint(x[0], x[1], x[2])
	return x[0]
}

func mempcpy(b *sem.Builder, x sem.Value) sem.Reg { return b.Offset(memcpy(b, x), x[2]) }

func memmove(b *sem.Builder, x sem.Value) sem.Reg {
	b.Copy(x[0], x[1], x[2])
	return x[0]
}

func memset(b *sem.Builder, x sem.Value) sem.Reg {
	b.Set(x[0], x[1], x[2])
	return x[0]
}

// compareMemory is the operation behind memcmp, for at least one byte.
const compareMemory = "compare memory"

// memcmp does not use its pointers unless it compares any bytes.
func memcmp(b *sem.Builder, x sem.Value) (order sem.Reg) {
	isEmpty := b.Compare(sem.Equal, x[2], b.Like(x[2], 0))
	b.If(b.Not(isEmpty), func() { order = b.HostComparing(compareMemory, x, sem.Type{sem.I32}, SteeredBytes)[0] })
	return b.Select(isEmpty, b.Zero(sem.I32), order)
}

func findFirstSet(b *sem.Builder, x sem.Value) sem.Reg {
	position := b.Op(sem.Add, b.Convert(b.Op(sem.TrailingZeros, x[0], x[0]), sem.I32, false), b.Const(sem.I32, 1))
	return b.Select(b.Compare(sem.Equal, x[0], b.Like(x[0], 0)), b.Zero(sem.I32), position)
}

func (c *Call) length(pointer sem.Cell) int64 { return int64(len(c.text(pointer))) }

func (c *Call) wcslen() int64 {
	for n := int64(0); ; n++ {
		if c.bytes(plus(c.args[0], 4*n), 4) == "\x00\x00\x00\x00" {
			return n
		}
	}
}

// copyText copies a string of up to some bytes without its end, and returns where the copy ends.
func (c *Call) copyText(to, from sem.Cell, most int64) sem.Cell {
	n := int64(len(c.textUpTo(from, most)))
	c.Decide(c.taken)
	c.CopyDisjoint(to, from, n)
	return plus(to, n)
}

// copyWhole is copyText for all of a string, with its end.
func (c *Call) copyWhole(to, from sem.Cell) sem.Cell {
	n := c.length(from)
	c.Decide(c.taken)
	c.CopyDisjoint(to, from, n+1)
	return plus(to, n)
}

func (c *Call) stpcpy() sem.Cell { return c.copyWhole(c.args[0], c.args[1]) }

func (c *Call) strcpy() sem.Cell {
	c.stpcpy()
	return c.args[0]
}

func (c *Call) stpncpy() sem.Cell {
	n := c.size(2)
	end := c.copyText(c.args[0], c.args[1], n)
	c.Set(end, sem.Cell{}, n-int64(end.Bits-c.args[0].Bits))
	return end
}

func (c *Call) strncpy() sem.Cell {
	c.stpncpy()
	return c.args[0]
}

func (c *Call) strcat() sem.Cell {
	c.copyWhole(plus(c.args[0], c.length(c.args[0])), c.args[1])
	return c.args[0]
}

func (c *Call) strncat() sem.Cell {
	end := plus(c.args[0], c.length(c.args[0]))
	c.write(c.copyText(end, c.args[1], c.size(2)), "\x00")
	return c.args[0]
}

func (c *Call) memccpy() sem.Cell {
	n := c.size(3)
	stop := c.findByte(c.args[1], byte(c.args[2].Bits), n)
	c.Decide(c.taken)
	if stop.Bits == 0 {
		c.CopyDisjoint(c.args[0], c.args[1], n)
		return stop
	}
	n = int64(stop.Bits-c.args[1].Bits) + 1
	c.CopyDisjoint(c.args[0], c.args[1], n)
	return plus(c.args[0], n)
}

func (c *Call) duplicate(text string) sem.Cell {
	block := c.Allocate(int64(len(text))+1, mallocAlign, false)
	c.write(block, text+"\x00")
	return block
}

// difference returns the result of a comparison that ends at two bytes. Only its sign is fixed.
func difference(x, y byte) sem.Cell {
	if x == y {
		return sem.Cell{}
	}
	return sem.Cell{Bits: uint64(int(x) - int(y)), Taint: sem.Taint{Approx: sem.MagnitudeApprox}}
}

// pairAt reads the bytes at one offset from two addresses, which are about to be compared.
func (c *Call) pairAt(p, q sem.Cell, offset int64) (byte, byte) {
	c.Spend(2, 0)
	x, y := c.Load(p, offset, sem.I8), c.Load(q, offset, sem.I8)
	c.take(x)
	c.take(y)
	c.observe(offset, x, y)
	return byte(x.Bits), byte(y.Bits)
}

// soughtAt is byteAt in a search for one byte.
func (c *Call) soughtAt(start sem.Cell, offset int64, want byte) byte {
	c.observe(offset, c.Load(start, offset, sem.I8), sem.Cell{Bits: uint64(want)})
	return c.byteAt(start, offset)
}

// SteeredBytes is how many bytes of a comparison of strings a search can steer.
const SteeredBytes = 16

// observe lets a search steer one of the first comparisons that the operation makes.
func (c *Call) observe(index int64, x, y sem.Cell) {
	if index < int64(len(c.site.Sites)) {
		c.Observe(c.site.Sites[index], sem.I8, x, y)
	}
}

func (c *Call) compareBytes(p, q sem.Cell, n int64) sem.Cell {
	c.Require(p, n)
	c.Require(q, n)
	for at := range n {
		x, y := c.pairAt(p, q, at)
		if x != y {
			return difference(x, y)
		}
	}
	return sem.Cell{}
}

func asItIs(char byte) byte { return char }

func (c *Call) compareTexts(most int64, fold func(byte) byte) sem.Cell {
	for at := range most {
		x, y := c.pairAt(c.args[0], c.args[1], at)
		if fold(x) != fold(y) || x == 0 {
			return difference(fold(x), fold(y))
		}
	}
	return sem.Cell{}
}

// found returns the address at an index, or null if that is negative.
func found(start sem.Cell, index int) sem.Cell {
	if index < 0 {
		return sem.Cell{}
	}
	return plus(start, int64(index))
}

func (c *Call) findByte(start sem.Cell, want byte, n int64) sem.Cell {
	for at := range n {
		if c.soughtAt(start, at, want) == want {
			return plus(start, at)
		}
	}
	return sem.Cell{}
}

func (c *Call) memrchr() sem.Cell {
	n := c.size(2)
	c.Require(c.args[0], n)
	for at := n - 1; at >= 0; at-- {
		if c.byteAt(c.args[0], at) == byte(c.args[1].Bits) {
			return plus(c.args[0], at)
		}
	}
	return sem.Cell{}
}

func (c *Call) strchr() sem.Cell {
	for at := int64(0); ; at++ {
		switch c.soughtAt(c.args[0], at, byte(c.args[1].Bits)) {
		case byte(c.args[1].Bits):
			return plus(c.args[0], at)
		case 0:
			return sem.Cell{}
		}
	}
}

// span returns how many bytes at the start of a string are all in a set, or all outside it.
func (c *Call) span(start sem.Cell, set string, inside bool) int64 {
	for at := int64(0); ; at++ {
		char := c.byteAt(start, at)
		if char == 0 || strings.IndexByte(set, char) >= 0 != inside {
			return at
		}
	}
}

func (c *Call) strpbrk() sem.Cell {
	at := c.span(c.args[0], c.text(c.args[1]), false)
	if c.byteAt(c.args[0], at) == 0 {
		return sem.Cell{}
	}
	return plus(c.args[0], at)
}

// token cuts the next token from the first argument, or else from rest, and leaves in rest what follows.
func (c *Call) token(rest *sem.Cell) sem.Cell {
	start, separators := c.args[0], c.text(c.args[1])
	if start.Bits == 0 {
		start = *rest
	}
	start = plus(start, c.span(start, separators, true))
	*rest = plus(start, c.span(start, separators, false))
	c.Decide(c.taken)
	if rest.Bits == start.Bits {
		return sem.Cell{}
	}
	if c.byteAt(*rest, 0) != 0 {
		c.write(*rest, "\x00")
		rest.Bits++
	}
	return start
}

func (c *Call) strtokR() sem.Cell {
	var rest sem.Cell
	if c.args[0].Bits == 0 {
		rest = c.Load(c.args[2], 0, sem.Ptr)
	}
	token := c.token(&rest)
	c.Store(c.args[2], 0, sem.Ptr, rest)
	return token
}
