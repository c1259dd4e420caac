package sem

import "slices"

// An Opaque is an uninterpreted operation. In one run, the same name and
// arguments give the same result, which is approximate.
type Opaque struct {
	Name      string
	Event     bool // it has an effect, so that its place among events and its arguments are results
	Removable bool // a compiler may know enough of it to drop or replace the event
	Stateful  bool // its result also depends on how many events came before
	// Detail tells it from others of its name, in ways that only a proof takes into account.
	Detail string
}

// An OpaqueCall is one use of an Opaque.
type OpaqueCall struct {
	Opaque
	Approx        ApproxID
	Hash          uint64 // of the name
	Types         Type   // of the arguments
	Args, Results []Reg  // a register for each cell
}

// Opaque adds an uninterpreted operation.
func (b *Builder) Opaque(op Opaque, args Value, result Type) Value {
	v := b.regs(result)
	b.opaque(op, args, v)
	return v
}

func (b *Builder) opaque(op Opaque, args, results Value) {
	b.emit(Instr{Op: OpOpaque, Aux: int32(len(b.fn.Opaques))})
	b.fn.Opaques = append(b.fn.Opaques, OpaqueCall{
		Opaque:  op,
		Approx:  b.p.ApproxID(Approximation{Unmodelled, op.Name}),
		Hash:    HashText(op.Name),
		Types:   b.TypeOf(args),
		Args:    b.fn.Cells(args),
		Results: b.fn.Cells(results),
	})
}

// Halt ends the lane with an event. If it discards, what the lane wrote to
// variables of its own is no result.
func (b *Builder) Halt(name string, args Value, discards bool) {
	b.Opaque(Opaque{Name: name, Event: true}, args, nil)
	b.emit(Instr{Op: OpHalt, Flags: flag(discards)})
}

// Stop ends the lane. After an operation of the host that has done so, it says as much in the code.
func (b *Builder) Stop() { b.emit(Instr{Op: OpHalt}) }

func flag(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

// An Outside is a function of the world outside the module. What it does is part
// of the input: it may read and write all memory that has escaped, give a new
// result each time, throw, or never return, as far as its contract allows.
type Outside struct {
	Name     string
	Contract Contract
	// Assumed holds promises that it may have made in ways that are not modelled
	// or not shown. The world keeps them, but to break one is no fault.
	Assumed Promise
	// ArgumentsAlias says that it may have made such promises about its
	// arguments too, which pointers from the input could break.
	ArgumentsAlias bool
	// Known says that compilers know what it does, and may replace it or fold it.
	Known bool
	// MustEnd says that it may have promised not to run for ever without an effect.
	MustEnd bool
	// Indirect says that its last argument is its own address, which it neither keeps nor accesses.
	Indirect bool
	// SizeFactors, if not nil, say that it returns a new block of their product in bytes.
	SizeFactors Value
	// Detail says how it is called, in ways that only a proof takes into account.
	Detail string
}

// An OutsideCall is one use of an Outside.
type OutsideCall struct {
	Outside
	Approx        ApproxID // if it is Known
	Types, Result Type
	Args, Results []Reg // a register for each cell
}

// Outside adds a call to the world outside.
func (b *Builder) Outside(o Outside, args Value, result Type) Value {
	v := b.regs(result)
	b.outside(o, args, v)
	return v
}

func (b *Builder) outside(o Outside, args, results Value) {
	call := OutsideCall{
		Outside: o, Types: b.TypeOf(args), Result: b.TypeOf(results), Args: b.fn.Cells(args),
		Results: b.fn.Cells(results),
	}
	if !slices.Contains(b.p.Outsides, o.Name) {
		b.p.Outsides = append(b.p.Outsides, o.Name)
	}
	if o.Known {
		call.Approx = b.p.ApproxID(Approximation{Unmodelled, o.Name})
	}
	b.emit(Instr{Op: OpOutside, Aux: int32(len(b.fn.Outsides))})
	b.fn.Outsides = append(b.fn.Outsides, call)
}

// A HostCall is one use of an operation in the table of package host.
type HostCall struct {
	Name          string
	Data          string  // bytes that the program text fixes, such as the name of an immutable
	Types         Type    // of the arguments
	Args, Results []Reg   // a register for each cell
	Sites         []int32 // of its first comparisons, which a search may try to steer
}

// Host adds an operation that only the host can do.
func (b *Builder) Host(name, data string, args Value, result Type) Value {
	v := b.regs(result)
	b.emit(Instr{Op: OpHost, Aux: int32(len(b.fn.Hosts))})
	b.fn.Hosts = append(b.fn.Hosts, HostCall{name, data, b.TypeOf(args), b.fn.Cells(args), b.fn.Cells(v), nil})
	return v
}

// HostComparing is Host for an operation that compares things. A search can steer so many of its comparisons.
func (b *Builder) HostComparing(name string, args Value, result Type, steered int) Value {
	v := b.Host(name, "", args, result)
	call := &b.fn.Hosts[len(b.fn.Hosts)-1]
	for range steered {
		call.Sites = append(call.Sites, b.site())
	}
	return v
}
