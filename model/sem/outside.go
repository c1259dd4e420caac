package sem

// An Opaque is an uninterpreted operation. In one run, the same name and
// arguments give the same result, which is approximate.
type Opaque struct {
	Name      string
	Event     bool // it has an effect, so that its place among events and its arguments are results
	Removable bool // a compiler may know enough of it to drop or replace the event
	Stateful  bool // its result also depends on how many events came before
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

func flag(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

// A HostCall is one use of an operation in the table of package host.
type HostCall struct {
	Name          string
	Data          string // bytes that the program text fixes, such as the name of an immutable
	Types         Type   // of the arguments
	Args, Results []Reg  // a register for each cell
}

// Host adds an operation that only the host can do.
func (b *Builder) Host(name, data string, args Value, result Type) Value {
	v := b.regs(result)
	b.emit(Instr{Op: OpHost, Aux: int32(len(b.fn.Hosts))})
	b.fn.Hosts = append(b.fn.Hosts, HostCall{name, data, b.TypeOf(args), b.fn.Cells(args), b.fn.Cells(v)})
	return v
}
