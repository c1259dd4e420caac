// Package host holds the operations that only the host can do: the libraries of C,
// C++ and Rust, and the memory, storage and surroundings of an EVM contract.
//
// A lowering names one of them with sem.Builder.Host. Each is a row of one
// table, and acts only through the Machine that runs it.
package host

import (
	"maps"
	"strings"
	"sync"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/sem"
)

// An Op carries out one operation.
type Op func(c *Call)

// table holds every operation by name.
var table = map[string]Op{}

// tablesFilled puts that work off until a program is run.
var tablesFilled sync.Once

func fillTables() {
	addLibrary()
	for _, family := range []map[string]Op{exceptions, images, extendedOps, supportOps, bufferOps, evmOps()} {
		maps.Copy(table, family)
	}
}

// The operations that stand for intrinsics of LLVM.
const (
	StackSave    = "stacksave"
	StackRestore = "stackrestore"
	// Repeat takes an address, a size and a count, and copies the bytes there until there are so many copies.
	Repeat = "repeat"
)

var supportOps = map[string]Op{
	RunExitHandlers: (*Call).runExitHandlers,
	compareMemory:   points("", func(c *Call) sem.Cell { return c.compareBytes(c.args[0], c.args[1], c.size(2)) }).Run,
	StackSave: func(c *Call) {
		c.results[0] = sem.Cell{Bits: uint64(c.Locals()) + 1, Taint: sem.Taint{Approx: sem.AddressApprox}}
	},
	StackRestore: func(c *Call) { c.DropLocals(c.args[0].Bits - 1) },
	Repeat: func(c *Call) {
		size, count := c.size(1), c.size(2)
		for done := int64(1); done < count; done *= 2 {
			c.Copy(plus(c.args[0], done*size), c.args[0], min(done, count-done)*size)
		}
	},
}

// Lookup returns the operation of a name, or nil.
func Lookup(name string) Op {
	tablesFilled.Do(fillTables)
	return table[name]
}

// A Machine is the lane on which an operation runs.
type Machine interface {
	Load(pointer sem.Cell, offset int64, s sem.Scalar) sem.Cell
	Store(pointer sem.Cell, offset int64, s sem.Scalar, value sem.Cell)
	// Copy copies bytes between ranges that may overlap.
	Copy(to, from sem.Cell, size int64)
	CopyDisjoint(to, from sem.Cell, size int64)
	Set(to, value sem.Cell, size int64)
	// Require makes it undefined behaviour unless some bytes exist at an address.
	Require(pointer sem.Cell, size int64)
	// Allocate returns a block of the heap, and Free ends the life of one.
	Allocate(size, align int64, zeroed bool) sem.Cell
	Free(pointer sem.Cell)
	// Locals returns how many locals the lane has. DropLocals ends the life of those of the call in progress beyond so many.
	Locals() int
	DropLocals(kept uint64)
	// Room returns how many bytes of its object lie at and after an address.
	Room(pointer sem.Cell) int64
	// NameOf returns the name of the variable or the function into which an address points, if any.
	NameOf(pointer sem.Cell) string
	// Describe returns words for an address that are the same in each version of the program.
	Describe(pointer sem.Cell) string
	// Address returns where a variable lies that has been declared.
	Address(name string) sem.Cell

	// Call calls a function of the program, and returns its results and then a
	// zero. It does not return if the function throws or ends the run.
	Call(function sem.Cell, args ...sem.Cell) []sem.Cell
	// Throw unwinds the calls in progress for the exception in flight. It does not return.
	Throw()
	// Exit ends the program with an event. It does not return.
	Exit(name string, types sem.Type, args ...sem.Cell)
	// Decide says that what the operation does depends on a value, as a branch would.
	Decide(c sem.Cell)
	// Observe says that it compares two integers at a site.
	Observe(site int32, s sem.Scalar, x, y sem.Cell)
	// Fail says that the program has undefined behaviour. It does not return if the fault is fatal.
	Fail(f sem.Fault)

	// Read takes a scalar of up to 64 bits from an input.
	Read(input string, offset int64, s sem.Scalar) sem.Cell
	Input() Input
	ApproxID(a sem.Approximation) sem.ApproxID

	// Print adds to the text that the lane prints, which is a result.
	Print(text string, from sem.Cell)
	Report(r Report)
	// Site returns where the operation stands, or nil unless the run is traced.
	Site() *Site

	// Spend uses up fuel, and accounts for bytes of the host's memory. It does
	// not return if either is used up.
	Spend(ops, bytes int)
	// Finish ends the lane once the operation is done.
	Finish()
	// Refuse ends the run unfinished, for a reason. It does not return.
	Refuse(why string)
}

// Input is what a run starts from.
type Input interface {
	// Peek returns a scalar of up to 64 bits. What no run has drawn yet is zero.
	Peek(name string, offset int64, s sem.Scalar) uint64
	// Offer gives a seeded input some likely scalars, which pick makes of the seed,
	// unless it has one already.
	Offer(name string, s sem.Scalar, pick func(seed uint64) []uint64)
	// Written returns the bytes of an input, if the user wrote it out.
	Written(name string) ([]byte, bool)
}

// A Report is a result that is not in memory, such as a slot of storage. Those
// of two runs are compared by Kind and Key.
type Report struct {
	Kind, Key, Text string
	Taint           sem.Taint
	Unlisted        bool // it is compared, and left out of lists of results
	Origin
}

// Absent is the Text of a Report that is as good as none.
const Absent = "absent"

// An Origin says what made a Report. Only a traced run fills it in.
type Origin struct {
	Site    *Site
	Writers []*Site // for each byte of the data with which the Text ends; nil where nothing wrote
}

// A Site is an instruction that is being run.
type Site struct {
	Func   *ir.Func
	Block  ir.BlockID
	Instr  *ir.Instr
	Visit  int   // how many visits of blocks came before
	Caller *Site // nil in the entry, and beyond a few calls
}

// Name returns what is reported, such as storage 0x1.
func (r Report) Name() string { return strings.TrimSpace(r.Kind + " " + r.Key) }

// State is what operations keep through one run.
type State struct {
	evm      *evm
	inFlight *exception
	caught   []*exception
	thrown   map[uint64]*exception // by the address of the object
	idle     []*Call

	exitHandlers []exitHandler
	random       *generator
	tokenRest    sem.Cell // where strtok goes on
	lastStream   string   // that was printed to; empty for standard output

	// What Rust's formatting has made, by the addresses that stand for it.
	buffers  map[uint64]*textBuffer
	builders map[uint64]*debugBuilder
}

// A Call is an operation in progress. All that it gives depends on all that it
// took: it is undefined or approximate if any of that is.
type Call struct {
	Machine
	*State
	site    *sem.HostCall
	args    []sem.Cell
	results []sem.Cell
	taken   sem.Cell
	texts   [][2]uint64 // the addresses at which each C string that it has read starts and ends
}

// Run carries out the operation of a site on the registers of a call.
func (s *State) Run(m Machine, fn *sem.Func, site *sem.HostCall, r []sem.Cell) {
	op := Lookup(site.Name)
	if op == nil {
		m.Refuse("there is no operation " + site.Name)
	}
	if len(s.idle) == 0 {
		s.idle = append(s.idle, &Call{State: s})
	}
	c := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	c.Machine = m
	c.site = site
	c.taken = sem.Cell{}
	c.args, c.texts = c.args[:0], c.texts[:0]
	for _, reg := range site.Args {
		arg := r[reg]
		c.args = append(c.args, arg)
		if fn.Scalars[reg].Kind == sem.Pointer {
			arg.Taint = arg.ThroughAddress()
		}
		c.take(arg)
	}
	c.results = append(c.results[:0], make([]sem.Cell, len(site.Results))...)
	c.Spend(8*len(site.Types), 0)
	op(c)
	for i, reg := range site.Results {
		mask := sem.Mask(fn.Scalars[reg].Limb(0).Bits)
		r[reg] = c.results[i]
		r[reg].Bits &= mask
		r[reg].Taint = r[reg].Join(c.taken.Taint)
		if c.taken.Undef != 0 {
			r[reg].Undef = mask
			r[reg].Flags |= sem.Derived
		}
	}
	s.idle = append(s.idle, c)
}

// take makes all that the operation gives from now on depend on x.
func (c *Call) take(x sem.Cell) {
	c.taken.Undef |= x.Undef
	c.taken.Taint = c.taken.Join(x.Taint)
}
