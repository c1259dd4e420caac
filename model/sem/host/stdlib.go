package host

import (
	"math"
	"math/bits"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds stdlib.h.

const mallocAlign = 16

// The operations that register a function, and that call all such after a return from main.
const (
	AtExit          = "atexit"
	RunExitHandlers = "exit handlers"
)

var stdlibRows = rows{
	"malloc": computes("p:z", allocate),
	"calloc": computes("p:zz", func(b *sem.Builder, x sem.Value) sem.Reg {
		b.RequireDefined(x[0])
		b.RequireDefined(x[1])
		return b.AllocateHeap(product(b, x), true)
	}),
	"free": lowers(":p", free),
	"realloc": points("p:pz", func(c *Call) sem.Cell {
		if c.size(1) == 0 && c.args[0].Bits != 0 {
			c.Free(c.args[0])
			return sem.Cell{}
		}
		return c.reallocate(c.args[0], c.size(1), mallocAlign)
	}),
	"aligned_alloc memalign": points("p:zz", func(c *Call) sem.Cell { return c.Allocate(c.size(1), c.alignment(0), false) }),
	"posix_memalign": runs("i:Pzz", func(c *Call) {
		c.Store(c.args[0], 0, sem.Ptr, c.Allocate(c.size(2), c.alignment(1), false))
	}),

	"abs":                computes("i:i", absolute),
	"labs llabs imaxabs": computes("l:l", absolute),

	"atoi":       counts("i:p", (*Call).atol),
	"atol atoll": counts("l:p", (*Call).atol),
	"atof":       counts("d:p", (*Call).atof),
	"strtod":     counts("d:pP", func(c *Call) int64 { return c.strtod(sem.F64) }, errno),
	"strtof":     counts("f:pP", func(c *Call) int64 { return c.strtod(sem.F32) }, errno),

	"strtol strtoll strtoimax __isoc23_strtol __isoc23_strtoll":     counts("l:pPi", strtol(true), errno),
	"strtoul strtoull strtoumax __isoc23_strtoul __isoc23_strtoull": counts("l:pPi", strtol(false), errno),

	"__errno_location": locates("p:", errno),

	"qsort":   runs(":pzzp", (*Call).qsort),
	"bsearch": points("p:ppzzp", (*Call).bsearch),

	"rand":          counts("i:", (*Call).rand),
	"random":        counts("l:", (*Call).rand),
	"srand srandom": runs(":i", func(c *Call) { c.random = newGenerator(c.derived(c.args[0].Bits)) }),

	"abort": runs(":", func(c *Call) { c.Exit("@abort", nil) }),
	"exit": runs(":i", func(c *Call) {
		c.runExitHandlers()
		c.Exit("@exit", sem.Type{sem.I32}, c.args[0])
	}),
	AtExit:         runs("i:p", func(c *Call) { c.atExit(c.args[0], sem.Cell{}) }),
	"__cxa_atexit": runs("i:ppp", func(c *Call) { c.atExit(c.args[0], c.args[1]) }),
}

func allocate(b *sem.Builder, x sem.Value) sem.Reg { return b.AllocateHeap(x[0], false) }

func free(b *sem.Builder, x sem.Value) sem.Value {
	b.Free(x[0])
	return nil
}

// product multiplies two sizes, and gives one that is too large where that would wrap.
func product(b *sem.Builder, x sem.Value) sem.Reg {
	capped := sem.Map(x, func(n sem.Reg) sem.Reg {
		return b.Pick(sem.Less, b.Convert(n, sem.I64, false), b.Const(sem.I64, math.MaxUint32))
	})
	return b.Op(sem.Mul, capped[0], capped[1])
}

func absolute(b *sem.Builder, x sem.Value) sem.Reg {
	r := b.Pick(sem.Signed|sem.Greater, x[0], b.Negate(x[0]))
	return b.PoisonIf(b.Compare(sem.Signed|sem.Less, r, b.Like(r, 0)), r)
}

// alignment returns an argument that says how a block is to be aligned.
func (c *Call) alignment(arg int) int64 {
	align := c.size(arg)
	if bits.OnesCount64(uint64(align)) != 1 {
		c.Refuse("it asks for an alignment that is no power of two")
	}
	return max(align, mallocAlign)
}

func (c *Call) reallocate(old sem.Cell, size, align int64) sem.Cell {
	block := c.Allocate(size, align, false)
	if old.Bits != 0 {
		c.Copy(block, old, min(size, c.Room(old)))
		c.Free(old)
	}
	return block
}

// order calls a comparison function, and returns a number with the sign of its result.
func (c *Call) order(function, x, y sem.Cell) int32 {
	result := c.Call(function, x, y)[0]
	if result.Approx == sem.MagnitudeApprox {
		result.Approx = 0
	}
	c.Decide(result)
	return int32(result.Bits)
}

// qsort is a merge sort, which makes the comparisons that glibc's does.
func (c *Call) qsort() {
	count, size := c.size(1), c.size(2)
	if count < 2 {
		return
	}
	c.Require(c.args[0], count*size)
	merged := c.Allocate(count*size, mallocAlign, false)
	var sort func(first sem.Cell, n int64)
	sort = func(first sem.Cell, n int64) {
		if n < 2 {
			return
		}
		half := n / 2
		sort(first, half)
		sort(plus(first, half*size), n-half)
		left, right, done := int64(0), half, int64(0)
		for ; left < half; done++ {
			next := &left
			if right < n && c.order(c.args[3], plus(first, left*size), plus(first, right*size)) > 0 {
				next = &right
			}
			c.Copy(plus(merged, done*size), plus(first, *next*size), size)
			*next++
		}
		c.Copy(first, merged, done*size) // the rest of the right half is in its place
	}
	sort(c.args[0], count)
	c.Free(merged)
}

func (c *Call) bsearch() sem.Cell {
	for low, high := int64(0), c.size(2); low < high; {
		middle := (low + high) / 2
		element := plus(c.args[1], middle*c.size(3))
		switch order := c.order(c.args[4], c.args[0], element); {
		case order < 0:
			high = middle
		case order > 0:
			low = middle + 1
		default:
			return element
		}
	}
	return sem.Cell{}
}

// A generator is the additive one behind glibc's rand: each word is the sum of those 3 and 31 before it.
type generator struct {
	words [31]uint32
	rear  int
	seed  sem.Taint
}

func newGenerator(seed sem.Cell) *generator {
	const multiplier, modulus, discarded = 16807, math.MaxInt32, 310
	g := &generator{seed: seed.Taint}
	g.words[0] = max(uint32(seed.Bits), 1)
	for i := 1; i < len(g.words); i++ {
		g.words[i] = uint32((multiplier*int64(int32(g.words[i-1]))%modulus + modulus) % modulus)
	}
	for range discarded {
		g.next()
	}
	return g
}

func (g *generator) next() int64 {
	front := &g.words[(g.rear+3)%len(g.words)]
	*front += g.words[g.rear]
	g.rear = (g.rear + 1) % len(g.words)
	return int64(*front >> 1)
}

func (c *Call) rand() int64 {
	if c.random == nil {
		c.random = newGenerator(sem.Cell{Bits: 1})
	}
	c.take(sem.Cell{Taint: c.random.seed})
	return c.random.next()
}

type exitHandler struct{ function, argument sem.Cell }

func (c *Call) atExit(function, argument sem.Cell) {
	const size = 48
	c.Spend(0, size)
	c.exitHandlers = append(c.exitHandlers, exitHandler{function, argument})
}

func (c *Call) runExitHandlers() {
	for len(c.exitHandlers) > 0 {
		last := c.exitHandlers[len(c.exitHandlers)-1]
		c.exitHandlers = c.exitHandlers[:len(c.exitHandlers)-1]
		c.Call(last.function, last.argument)
	}
}
