package host

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/sem"
)

// This file holds exceptions, as the Itanium C++ ABI has them. The address of
// the thrown object serves as the pointer that a landing pad gets.

// The operations that stand for LLVM's own instructions.
const (
	// LandingPad gives the exception and the selector, or passes the exception on if no
	// clause wants it. Its data has a letter for each clause, and its arguments are their types.
	LandingPad = "landingpad"
	Resume     = "resume"
	TypeID     = "typeid" // gives the selector of a type
)

// The letters of a landing pad's clauses.
const (
	CatchClause   = "c"
	FilterClause  = "f" // it allows no type
	CleanupClause = "u"
)

type exception struct {
	object, typ sem.Cell // the type is null if the outside threw it
	destructor  sem.Cell
	choice      uint64   // which types one from the outside has
	adjusted    sem.Cell // the part of the object that the last handler asked for
	handlers    int      // how many have begun to catch it and not ended
	rethrown    bool
}

var exceptions = map[string]Op{
	LandingPad: (*Call).landingPad,
	TypeID:     func(c *Call) { c.results[0].Bits = selectorOf(c.args[0]) },
	Resume:     (*Call).resume,
}

func (c *Call) resume() {
	c.inFlight = c.exception(c.args[0])
	c.Throw()
}

var exceptionRows = rows{
	"_Unwind_Resume":           runs(":p", (*Call).resume),
	"__cxa_allocate_exception": computes("p:z", allocate),
	"__cxa_free_exception":     lowers(":p", free),
	"__cxa_throw": runs(":ppp", func(c *Call) {
		c.raise(&exception{object: c.args[0], typ: c.args[1], destructor: c.args[2]})
		c.Throw()
	}),
	"__cxa_get_exception_ptr": points("p:p", func(c *Call) sem.Cell { return c.exception(c.args[0]).adjusted }),
	"__cxa_begin_catch": points("p:p", func(c *Call) sem.Cell {
		e := c.exception(c.args[0])
		e.handlers++
		e.rethrown = false
		c.caught = append(c.caught, e)
		return e.adjusted
	}),
	"__cxa_end_catch": runs(":", (*Call).endCatch),
	"__cxa_rethrow": runs(":", func(c *Call) {
		if len(c.caught) == 0 {
			c.Exit("@_ZSt9terminatev", nil)
		}
		c.inFlight = c.caught[len(c.caught)-1]
		c.inFlight.rethrown = true
		c.Throw()
	}),
}

func (s *State) raise(e *exception) {
	if s.thrown == nil {
		s.thrown = map[uint64]*exception{}
	}
	e.adjusted = e.object
	s.thrown[e.object.Bits] = e
	s.inFlight = e
}

// ThrowForeign puts in flight an exception from outside the module. The choice
// says which of the program's types it has: none if it is 0.
func (s *State) ThrowForeign(choice uint64) {
	const firstObject = 1 << 15 // among the ids that are inputs of their own
	s.raise(&exception{object: sem.Cell{Bits: sem.AddressOf(firstObject + uint32(len(s.thrown)))}, choice: choice})
}

// InFlight returns the object and the type of the exception that is being thrown.
func (s *State) InFlight() []sem.Cell { return []sem.Cell{s.inFlight.object, s.inFlight.typ} }

// exception returns the one that has an object.
func (c *Call) exception(object sem.Cell) *exception {
	c.Decide(c.taken)
	e := c.thrown[object.Bits]
	if e == nil {
		c.Refuse("it handles an exception that was not thrown")
	}
	return e
}

// selectorOf returns a positive number for a type, which is the same in each version of the program.
func selectorOf(typ sem.Cell) uint64 { return uint64(sem.ObjectOf(typ.Bits)) + 1 }

func (c *Call) landingPad() {
	e, types := c.inFlight, c.args
	if e == nil {
		c.Refuse("it comes to a landing pad without an exception")
		return
	}
	c.results[0] = e.object
	for _, clause := range c.site.Data {
		switch string(clause) {
		case FilterClause:
			c.results[1].Bits = ^uint64(0)
			return
		case CatchClause:
			if c.catches(types[0], e) {
				c.results[1].Bits = selectorOf(types[0])
				return
			}
			types = types[1:]
		}
	}
	if !strings.Contains(c.site.Data, CleanupClause) {
		c.Throw()
	}
}

// catches reports whether a handler of a type takes an exception.
func (c *Call) catches(typ sem.Cell, e *exception) bool {
	switch {
	case typ.Bits == 0:
		return true
	case e.typ.Bits == 0:
		return e.choice != 0 && sem.Mix(sem.HashText(c.NameOf(typ)), e.choice)%2 == 0
	}
	parts := c.findBases(e.object, e.typ, c.NameOf(typ), 0)
	if len(parts) == 0 {
		return false
	}
	e.adjusted = parts[0]
	if strings.HasPrefix(c.NameOf(typ), "@_ZTIP") { // a handler of a pointer gets the pointer itself
		e.adjusted = c.Load(e.object, 0, sem.Ptr)
	}
	return true
}

const typeInfoPrefix = "@_ZTI"

// findBases returns the public parts of an object of a type whose class has the type_info of a name.
func (c *Call) findBases(object, typ sem.Cell, want string, depth int) (parts []sem.Cell) {
	const deepest = 64
	own := c.NameOf(typ)
	if own == want {
		return []sem.Cell{object}
	}
	class := strings.TrimLeft(strings.TrimPrefix(own, typeInfoPrefix+"St"), "0123456789")
	for base := standardBases[class]; base != ""; base = standardBases[base] {
		if typeInfoOf(base) == want {
			return []sem.Cell{object}
		}
	}
	if depth == deepest || c.Room(typ) > 1<<20 { // it is defined elsewhere
		return nil
	}
	switch kind := c.NameOf(c.pointer(typ, 0)); {
	case strings.Contains(kind, "__si_class_type_info"):
		return c.findBases(object, c.pointer(typ, 16), want, depth+1)
	case strings.Contains(kind, "__vmi_class_type_info"):
		const isVirtual, isPublic = 1, 2
		for i := range int64(c.Load(typ, 20, sem.I32).Bits) {
			flags := int64(c.Load(typ, 32+16*i, sem.I64).Bits)
			offset := flags >> 8
			if flags&isVirtual != 0 { // the vtable says where it lies
				offset = int64(c.number(c.pointer(object, 0), offset, sem.I64))
			}
			if flags&isPublic != 0 {
				parts = append(parts, c.findBases(plus(object, offset), c.pointer(typ, 24+16*i), want, depth+1)...)
			}
		}
	}
	return parts
}

func (c *Call) endCatch() {
	if len(c.caught) == 0 {
		c.Refuse("it ends a handler that has not begun")
	}
	e := c.caught[len(c.caught)-1]
	c.caught = c.caught[:len(c.caught)-1]
	e.handlers--
	if e.handlers > 0 || e.rethrown || e.typ.Bits == 0 {
		return
	}
	if e.destructor.Bits != 0 {
		c.Call(e.destructor, e.object)
	}
	c.Free(e.object)
}
