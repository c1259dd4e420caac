package host

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

var libc = map[string]Op{
	"strlen": returning(func(c *Call) int { return len(c.text(0)) }),
	"puts":   returning(func(c *Call) int { return c.print(c.text(0) + "\n") }),
	"printf": returning(func(c *Call) int { return c.print(c.format()) }),
	"putchar": returning(func(c *Call) int {
		char := byte(c.args[0].Bits)
		c.print(string([]byte{char}))
		return int(char)
	}),
}

// returning makes an operation of a function that returns an integer.
func returning(do func(c *Call) int) Op {
	const cost = 64
	return func(c *Call) {
		c.Spend(cost, 0)
		n := do(c)
		if len(c.results) > 0 {
			c.results[0].Bits = uint64(n)
		}
	}
}

func (c *Call) print(text string) int {
	c.Print(text, c.taken)
	return len(text)
}

// text returns the C string to which an argument points.
func (c *Call) text(arg int) string {
	var s []byte
	for at := int64(0); ; at++ {
		c.Spend(1, 0)
		char := c.Load(sem.Cell{Bits: c.args[arg].Bits, Taint: sem.Taint{Approx: c.taken.Approx}}, at, sem.I8)
		c.take(char)
		if char.Bits == 0 {
			return string(s)
		}
		s = append(s, byte(char.Bits))
	}
}

var conversion = regexp.MustCompile(`%([-+ #0]*\d{0,3}(?:\.\d{0,3})?)(hh|h|ll|l|z|j|t)?(.)`)

// format returns what printf prints.
func (c *Call) format() string {
	next, types := 0, c.site.Types
	return conversion.ReplaceAllStringFunc(c.text(0), func(spec string) string {
		parts := conversion.FindStringSubmatch(spec)
		options, verb := "%"+parts[1], parts[3]
		if verb == "%" {
			return verb
		}
		next++
		if next >= len(types) || !strings.ContainsAny(verb, "diuxXocspfFeEgG") {
			c.Refuse("printf cannot print " + spec)
		}
		bits, spare := c.args[next].Bits, 64-min(types[next].Bits, 64)
		if short := map[string]int{"": 32, "h": 48, "hh": 56}[parts[2]]; short > 0 && !types[next].IsFloat() {
			spare = max(spare, short)
		}
		switch verb {
		case "d", "i":
			return fmt.Sprintf(options+"d", int64(bits<<spare)>>spare)
		case "u", "x", "X", "o":
			return fmt.Sprintf(options+strings.Replace(verb, "u", "d", 1), bits<<spare>>spare)
		case "c":
			return fmt.Sprintf(options+"s", []byte{byte(bits)})
		case "s":
			return fmt.Sprintf(options+"s", c.text(next))
		case "p":
			return "(address)"
		}
		if !strings.Contains(options, ".") {
			options += ".6"
		}
		return fmt.Sprintf(options+verb, math.Float64frombits(bits))
	})
}
