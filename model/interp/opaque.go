package interp

import "github.com/cfgstep/cfgstep/model/sem"

// An Event is something that a lane did to the world outside.
type Event struct {
	Name      string
	Types     sem.Type
	Args      []sem.Cell
	Pointees  [][]sem.Cell // the first bytes that each pointer to a local or a constant leads to
	Approx    sem.ApproxID // of the operation itself
	Removable bool
	Outside   bool // it is an Exchange
}

// opaque runs an uninterpreted operation.
func (l *lane) opaque(f *frame, op *sem.OpaqueCall) {
	e := Event{
		Name: op.Name, Types: op.Types, Args: gather(f.regs, op.Args), Approx: op.Approx, Removable: op.Removable,
	}
	h := sem.Mix(op.Hash, l.Input.Seed)
	for i, reg := range op.Args {
		if f.fn.Scalars[reg].Kind == sem.Pointer {
			h = sem.Mix(h, l.expose(&e, &e.Args[i], op.Event, h))
		}
		h = sem.Mix(h, e.Args[i].Bits)
	}
	if op.Stateful {
		h = sem.Mix(h, uint64(len(l.Events)))
	}
	defined := sem.Summary(e.Args).IsDefined()
	for i, reg := range op.Results {
		s := f.fn.Scalars[reg].Limb(0)
		f.regs[reg] = sem.Cell{Bits: invent(s, sem.Mix(h, uint64(i))), Taint: sem.Taint{Approx: op.Approx}}
		if !defined {
			f.regs[reg].Undef = sem.Mask(s.Bits)
			f.regs[reg].Flags = sem.MaybePoison
		}
		l.UsedSeed = true
	}
	l.spend(len(op.Args) + len(op.Results))
	if op.Event {
		l.emit(e)
	}
}

func (l *lane) emit(e Event) {
	const overhead = 640 // bytes, with what the growing list leaves behind
	l.spend(slowCost)
	l.hold(overhead + cellSize*len(e.Args))
	l.Events = append(l.Events, e)
}

// invent returns a likely value of a scalar.
func invent(s sem.Scalar, h uint64) uint64 {
	switch {
	case s.IsFloat():
		return s.Encode(float64(1+h%64) / 64)
	case s.Kind == sem.Pointer:
		return sem.AddressOf(1 + uint32(h%(sem.FirstVariable-2)))
	}
	return h % 16 & sem.Mask(s.Bits)
}

// expose hands a pointer to an uninterpreted operation. The address of an
// unnamed object means nothing in another program, so its first bytes stand
// for it. It returns the hash of those of a constant. An operation that writes
// gives a value to each byte that had none.
func (l *lane) expose(e *Event, pointer *sem.Cell, writes bool, h uint64) (contents uint64) {
	const compared, defined = 64, 1024
	if pointer.Approx == 0 || pointer.IsPoison() || sem.ObjectOf(pointer.Bits) < sem.FirstVariable {
		return 0
	}
	o, offset := l.object(sem.ObjectOf(pointer.Bits)), sem.OffsetOf(pointer.Bits)
	if o != nil && o.Global != nil && (o.Global.Observed || o.Global.IsInput()) {
		return 0
	}
	*pointer = sem.Cell{Bits: unnamedPlace.Bits, Taint: pointer.ThroughAddress()}
	if o == nil || offset < 0 {
		return 0
	}
	var first []sem.Cell
	for at := offset; at < min(o.High, offset+defined); at++ {
		c := l.Read(o, at, sem.I8)
		if len(first) < compared {
			first = append(first, c)
		}
		if o.Global != nil && o.Global.ReadOnly {
			contents = sem.Mix(contents, c.Bits)
		} else if writes && c.Undef != 0 {
			bits := invent(sem.I8, sem.Mix(h, uint64(at-offset))) >> (at & 3 * 4)
			o.write(at, sem.I8, sem.Cell{Bits: bits, Taint: sem.Taint{Approx: e.Approx}})
		}
		l.spend(1)
	}
	l.hold(cellSize * len(first))
	e.Pointees = append(e.Pointees, first)
	return contents
}
