package sem

import (
	"strings"

	"github.com/cfgstep/cfgstep/model/ir"
)

// A Promise is a set of things that a function or a call undertakes not to do.
// To break one is undefined behaviour. The empty set promises nothing.
type Promise uint32

// The promises about a whole call. Argument memory is what is reached through a
// pointer parameter. Hidden memory is that of the outside world, which the
// module cannot reach.
const (
	NoArgumentRead Promise = 1 << iota
	NoArgumentWrite
	NoOtherRead
	NoOtherWrite
	NoHiddenRead
	NoHiddenWrite
	NoUnwind
	WillReturn
	NoReturn
	NoFree
	NoRecurse
	NoCallerLocals // it leaves the locals of its caller alone, as a tail call does
	Speculatable   // it is defined for all arguments
	FreshResult    // it returns an object that nothing else points to

	// The promises about one pointer parameter, and the pointers derived from it.
	NoRead
	NoWrite
	NoCapture        // no copy outlives the call, unless it is returned
	NoCaptureToWrite // a copy may outlive the call, but only to be read through
	NotReturned
	NoAlias      // what is written during the call is reached through it always, or never
	DeadOnReturn // what is written through it is poison once the call ends
	DeadOnUnwind // likewise, if the call ends in an exception

	NoReads  = NoArgumentRead | NoOtherRead | NoHiddenRead
	NoWrites = NoArgumentWrite | NoOtherWrite | NoHiddenWrite
)

// Has reports whether p holds every promise of q.
func (p Promise) Has(q Promise) bool { return p&q == q }

// A Contract holds the promises of a function or of one call.
type Contract struct {
	Promise Promise
	Params  []ParamContract // by cell; it may be shorter than the parameters

	// Of a declaration, a bit for each cell that is never undef or poison.
	DefinedArguments, DefinedResults uint64
}

// A ParamContract holds the promises about a pointer parameter.
type ParamContract struct {
	Promise     Promise
	Initializes [][2]int64 // ranges of bytes that the call writes before it reads them
	Copied      bool       // the callee gets a copy of the object, and never the object
}

// Param returns the promises about the parameter in a cell.
func (c *Contract) Param(cell int) ParamContract {
	if cell < len(c.Params) {
		return c.Params[cell]
	}
	return ParamContract{}
}

// With returns the contract that has the promises of both.
func (c *Contract) With(d *Contract) *Contract {
	if d.Promise == 0 && len(d.Params) == 0 {
		return c
	}
	both := &Contract{Promise: c.Promise | d.Promise, Params: make([]ParamContract, max(len(c.Params), len(d.Params)))}
	for i := range both.Params {
		x, y := c.Param(i), d.Param(i)
		if x.Initializes == nil {
			x.Initializes = y.Initializes
		}
		both.Params[i] = ParamContract{x.Promise | y.Promise, x.Initializes, x.Copied || y.Copied}
	}
	return both
}

// Contracts is the optional part of Semantics for a language whose functions
// make promises, or have no body.
type Contracts interface {
	// Enter builds the start of the function being built. It returns its
	// contract, and its parameters as the body sees them.
	Enter(b *Builder, params []Value) (Contract, []Value)
	// Leave builds what precedes a return of v, and returns what the caller gets.
	Leave(b *Builder, v Value) Value
	// Merge builds what follows a phi, whose value is v, and returns what the code after it sees.
	Merge(b *Builder, phi *ir.Instr, v Value) Value
	// Stub builds the body of a function that has none, for a call through its
	// address, and returns its results.
	Stub(b *Builder, params []Value) Value
	// Declared returns the contract of a function without a body, which has
	// no promises if there is none of that name.
	Declared(name string) Contract
	// Sharing returns the names of the entries that use some state that an entry
	// uses too, and that only the module can reach. They include the entry.
	Sharing(e Entry) []string
}

// Declared returns the contract under which the module declares an outside function.
func (p *Program) Declared(name string) *Contract {
	c := p.declared[name]
	if c == nil {
		c = new(Contract)
		if p.contracts != nil {
			p.newBuilder(&Func{}).attempt(func() { *c = p.contracts.Declared(name) })
		}
		p.declared[name] = c
	}
	return c
}

// Defines reports whether the module has a body for what another calls as an outside function.
func (p *Program) Defines(outside string) bool {
	_, ok := p.entryIndex[strings.Trim(outside, `@"`)]
	return ok
}

// OnlyDeclares reports whether the module has a function of a name, without a body.
func (p *Program) OnlyDeclares(name string) bool {
	if p.bodiless == nil {
		p.bodiless = map[string]bool{}
		for _, f := range p.Module.Funcs {
			p.bodiless[f.Name] = f.Entry() == ir.NoBlock
		}
	}
	return p.bodiless[name]
}

// Sharing returns the names of the entries whose calls may change what e does,
// or may observe what it did.
func (p *Program) Sharing(e Entry) []string {
	if p.contracts == nil {
		return nil
	}
	return p.contracts.Sharing(e)
}
