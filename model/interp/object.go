package interp

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
)

// An Object is a variable in one run, a local, or a block of the heap.
type Object struct {
	bytes
	header
}

// A header is all of an object but its contents.
type header struct {
	ID     uint32
	Global *sem.Global // nil in a local or on the heap
	Name   string      // of a variable, with its lane
	Low    int64       // its bounds, as offsets
	High   int64
	Reach  int64 // of an object that a caller passed: the end of what the run needed of it, or -1 if it went below 0
	Wrote  bool  // of such an object: the run needed it to be writable
	Freed  bool
	// Discarded says that its contents are no result, since a callee was free to spoil them.
	Discarded bool

	align    uint8  // its address is a multiple of 2 to this, and need be of no more
	depth    int32  // of a local: how many frames its lane had; else 0
	born     uint32 // how many calls had begun before it was made
	readOnly bool
	dead     bool // a local outside its lifetime
	released bool // the outside has freed it
	pinned   bool // it was promised to be dereferenceable, which compilers take to last
	watched  bool // an access needs more than the checks of its bounds and alignment
	escaped  int  // its number among the unnamed objects that the outside can reach, from 1

	// What it holds where it was not written, from the first choice to the last.
	layers  []layer
	input   bool
	initial *bytes
	zeroed  bool

	exclusive []*basis // the noalias parameters that point into it
	invariant bool
	oversized bool // a block that is too large for its offsets: its address can be passed on, but not used
}

// A layer is a range of an object that an outside call has written. The bytes
// come from an input, once somebody reads them.
type layer struct {
	from, to int64
	region   string
	shift    int64 // from an offset in the object to that in the region
}

const (
	// unsized is how far an object of unknown size goes either way.
	unsized      = 1<<31 - 1<<16
	fullyAligned = 32
	// idStride spaces the ids of unnamed objects, so that an address that has gone astray seldom meets another.
	idStride = 7
)

// IsLocal reports whether the object lives until a function returns.
func (o *Object) IsLocal() bool { return o.depth > 0 }

// IsNamed reports whether the object is the same one in each version of the program.
func (o *Object) IsNamed() bool { return o.Global != nil && o.Global.IsNamed() }

// IsLive reports whether the object is within its lifetime.
func (o *Object) IsLive() bool { return !o.dead }

// IsConstant reports whether nothing may write to the object.
func (o *Object) IsConstant() bool { return o.readOnly }

// HasContents reports whether bytes that were never written may be defined.
func (o *Object) HasContents() bool {
	return !o.dead && (o.zeroed || o.input || o.initial != nil || o.layers != nil)
}

// Collisions returns a few values for a pointer of the input, with which a word that the run
// reached through it is also one that it reached in another object.
func (run *Run) Collisions(pointer uint64, random *rand.Rand) (values []uint64) {
	const tries = 4
	own := run.shared[sem.ObjectOf(pointer)]
	if own == nil || len(run.Observed) < 2 {
		return nil
	}
	words := own.Words(false)
	for range min(len(words), 1) * tries {
		other := run.Observed[random.IntN(len(run.Observed))]
		places := other.Words(false)
		if other == own || len(places) == 0 || !other.Global.Passed && !other.Global.Exported {
			continue
		}
		distance := places[random.IntN(len(places))] - words[random.IntN(len(words))]
		value := sem.AddressOf(other.ID) + uint64(sem.OffsetOf(pointer)+4*distance)
		if distance != 0 && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

// Instance returns a variable as it is at the start of the run.
func (run *Run) Instance(g *sem.Global, name string) *Object {
	o := &Object{header: header{
		ID: g.ID, Global: g, Name: name, High: g.Size, align: fullyAligned, readOnly: g.ReadOnly,
		input: g.IsInput() && (g.Fill != sem.Preset || !run.constructing), zeroed: g.Fill != sem.Unset,
		initial: run.Program.image(g),
	}}
	if g.Size == 0 {
		o.Low, o.High = -unsized, unsized
	}
	if g.Align > 0 {
		o.align = uint8(bits.TrailingZeros64(uint64(g.Align)))
	}
	if shape, ok := run.Input.Shapes[name]; ok && g.Passed {
		if shape.Sized {
			o.Low, o.High = 0, shape.Size
		}
		o.readOnly = shape.Constant
	}
	o.watched = g.Passed || o.readOnly
	if run.clobbered != "" && g.Observed && !o.readOnly {
		o.layers = []layer{{o.Low, o.High, run.clobbered + "." + name, 0}}
	}
	return o
}

func count(set bool) int {
	if set {
		return 1
	}
	return 0
}

// image returns what a variable is initialized to, or nil.
func (p *Program) image(g *sem.Global) *bytes {
	if len(g.Initial) > 0 && p.images[g] == nil {
		p.images[g] = new(bytes)
		for _, part := range g.Initial {
			p.images[g].write(part.Offset, part.Scalar, part.Cell)
		}
	}
	return p.images[g]
}

// Object returns the live object with an id, as the first lane sees it, or nil.
func (run *Run) Object(id uint32) *Object {
	if slot, _ := run.unnamedSlot(id); slot != nil {
		return *slot
	}
	if o := run.shared[id]; o != nil {
		return o
	}
	g := run.global(id)
	if g.PerLane {
		return nil
	}
	run.shared[id] = run.instantiate(g, g.Name)
	return run.shared[id]
}

// object returns the live object with an id, or nil.
func (l *lane) object(id uint32) *Object {
	cached := &l.recent[id%uint32(len(l.recent))]
	if o := *cached; o != nil && o.ID == id {
		return o
	}
	o := l.Object(id)
	if o == nil && id < sem.FirstUnnamed {
		o = l.privateObject(id)
	}
	*cached = o
	return o
}

func (l *lane) privateObject(id uint32) *Object {
	if l.private[id] == nil {
		g := l.global(id)
		name := g.Name
		owner := l.index
		if g.Flat {
			owner -= owner % sem.QuadSize
		}
		if owner > 0 {
			name += fmt.Sprint(laneInfix, owner)
		}
		if l.private == nil {
			l.private = map[uint32]*Object{}
		}
		l.private[id] = l.instantiate(g, name)
	}
	return l.private[id]
}

// global returns the variable with an id. One that no program has is an input of its own.
func (run *Run) global(id uint32) *sem.Global {
	if g := run.Program.ByID[id]; g != nil {
		return run.asArgument(g)
	}
	if run.Partner != nil && run.Partner.ByID[id] != nil {
		return run.Partner.ByID[id]
	}
	v := sem.Variable{
		Name: fmt.Sprint("memory", id), Fill: sem.Given, Observed: true, Passed: run.Program.Traits.HasPoison,
	}
	return &sem.Global{Variable: v, ID: id}
}

// asArgument returns a variable as this run has it. The entries of a program share
// the name arg0, which is a number to one and an object to another.
func (run *Run) asArgument(g *sem.Global) *sem.Global {
	isNumber := g.Observed && run.arguments[g.Name] != nil
	if !isNumber && (!g.Passed || !run.Routine.Main) {
		return g
	}
	own := *g
	own.Observed, own.Passed = !isNumber, false
	return &own
}

func (run *Run) instantiate(g *sem.Global, name string) *Object {
	o := run.Instance(g, name)
	o.held = &run.Memory
	run.Memory += pageCost
	if g.Observed {
		run.Observed = append(run.Observed, o)
	} else if !g.IsNamed() && !g.ReadOnly {
		run.UsedState = true
	}
	return o
}

// endConstruction lets the input replace what Preset variables hold, even those
// that the program's constructors have written.
func (run *Run) endConstruction() {
	run.constructing = false
	for _, o := range run.Observed {
		if o.Global.Fill != sem.Preset {
			continue
		}
		if o.initial != nil {
			for start := range o.initial.pages() {
				run.complete(o, start)
			}
		}
		constructed := o.bytes
		o.bytes = bytes{held: o.held}
		o.initial = &constructed
		o.input = true
	}
}
