package interp

import "math/big"

// An Opaque is an uninterpreted operation. In one run, the same name and
// arguments give the same result.
type Opaque struct {
	Name      string
	Event     bool // it has an effect, so that its place among events and its arguments are results
	Removable bool // a compiler may know enough of it to drop or replace the event
	Stateful  bool // its result also depends on how many events came before
}

// An event is something that a lane did to the world outside.
type event struct {
	name      string
	types     Type
	args      []cell
	pointees  [][]cell // the first bytes that each pointer to a local or a constant leads to
	doubt     mark     // in the operation itself
	removable bool
}

// Opaque adds an uninterpreted operation.
func (b *Builder) Opaque(op Opaque, args Value, result Type) Value {
	v := b.regs(result)
	b.opaque(op, args, v)
	return v
}

func (b *Builder) opaque(op Opaque, args, result Value) {
	fn, types, doubt, name := b.fn, b.TypeOf(args), b.p.doubt(op.Name), hashText(op.Name)
	in, out := fn.cells(args), fn.cells(result)
	b.action(func(l *lane, r []cell) {
		e := event{name: op.Name, types: types, args: gather(r, in), doubt: doubt, removable: op.Removable}
		h := mix(name, l.input.seed)
		for i, reg := range in {
			if fn.scalars[reg].Kind == Pointer {
				h = mix(h, l.expose(&e, &e.args[i], op.Event, h))
			}
			h = mix(h, e.args[i].bits)
		}
		if op.Stateful {
			h = mix(h, uint64(len(l.events)))
		}
		all := summary(e.args)
		for i, reg := range out {
			s := fn.scalars[reg].limb(0)
			if r[reg] = (cell{bits: invent(s, mix(h, uint64(i))), mark: doubt}); all.undef != 0 || all.poisoned() {
				r[reg].undef = ones(s.Bits)
			}
			l.invented = true
		}
		if l.spend(len(in) + len(out)); op.Event {
			l.emit(e)
		}
	})
}

func (l *lane) emit(e event) {
	const overhead = 640 // bytes, with what the growing list leaves behind
	l.spend(slowCost)
	l.hold(overhead + cellSize*len(e.args))
	l.events = append(l.events, e)
}

// invent returns a likely value of a scalar.
func invent(s Scalar, h uint64) uint64 {
	switch {
	case s.IsFloat():
		return s.encode(float64(1+h%64) / 64)
	case s.Kind == Pointer:
		return addressOf(1 + uint32(h%(firstVariable-1)))
	}
	return h % 16 & ones(s.Bits)
}

// expose hands a pointer to an uninterpreted operation. The address of an
// unnamed object means nothing in another program, so its first bytes stand
// for it. It returns the hash of those of a constant. An operation that writes
// gives a value to each byte that had none.
func (l *lane) expose(e *event, pointer *cell, writes bool, h uint64) (contents uint64) {
	const compared, defined = 64, 1024
	if pointer.mark.doubt() == 0 || pointer.poisoned() || objectOf(pointer.bits) < firstVariable {
		return 0
	}
	o, offset := l.object(objectOf(pointer.bits)), offsetOf(pointer.bits)
	if o != nil && o.v != nil && (o.v.Observed || o.v.isInput()) {
		return 0
	}
	*pointer = cell{bits: addressOf(firstLocal), mark: pointer.mark.throughAddress()}
	if o == nil || offset < 0 {
		return 0
	}
	var bytes []cell
	for at := offset; at < min(o.size, offset+defined); at++ {
		c := l.read(o, at, byteScalar)
		if len(bytes) < compared {
			bytes = append(bytes, c)
		}
		if o.v != nil && o.v.ReadOnly {
			contents = mix(contents, c.bits)
		} else if writes && c.undef != 0 {
			o.write(at, byteScalar, cell{bits: invent(byteScalar, mix(h, uint64(at-offset))) >> (at & 3 * 4), mark: e.doubt})
		}
		l.spend(1)
	}
	l.hold(cellSize * len(bytes))
	e.pointees = append(e.pointees, bytes)
	return contents
}

// Halt ends the lane with an event. If it discards, what the lane wrote to
// variables of its own is no result.
func (b *Builder) Halt(name string, args Value, discards bool) {
	b.Opaque(Opaque{Name: name, Event: true}, args, nil)
	b.action(func(l *lane, _ []cell) {
		l.traceOpenBlock()
		if l.state = done; discards {
			for _, o := range l.private {
				o.forget()
			}
		}
	})
}

// NotShown follows the name of a global in a doubt, if a dump lacks that global.
const NotShown = ", whose definition is not shown"

// Doubt says that whatever a run does from here on rests on a guess, which it names.
func (b *Builder) Doubt(name string) {
	doubt := b.p.doubt(name)
	b.action(func(l *lane, _ []cell) { l.rely(doubt) })
}

// A Context is what an operation that is written in Go can do. All that it
// gives depends on all that it took: it is undefined or doubted if any of that is.
type Context struct {
	// Args holds each scalar of the operands.
	Args []*big.Int

	l     *lane
	taken cell
}

// Custom adds an exact operation that is written in Go. do returns a number
// for each scalar of the result.
func (b *Builder) Custom(args Value, result Type, do func(c *Context) []*big.Int) Value {
	fn := b.fn
	return b.custom(args, result, func(c *Context, r []cell, v Value) {
		c.l.spend(2 * slowCost)
		c.Args = make([]*big.Int, len(args))
		for i, reg := range args {
			c.Args[i] = join(cellsAt(r, reg, fn.scalars[reg].Bits))
		}
		for i, n := range do(c) {
			spread(cellsAt(r, v[i], result[i].Bits), n, result[i].Bits)
		}
	})
}

// Native is Custom for an operation that must be fast. do gets the 64-bit
// parts of its operands, lowest first, and fills in those of its results.
func (b *Builder) Native(args Value, result Type, do func(c *Context, in, out []uint64)) Value {
	fn, from := b.fn, b.fn.cells(args)
	in := make([]uint64, len(from))
	var to []Reg
	var out []uint64
	v := b.custom(args, result, func(c *Context, r []cell, _ Value) {
		for i, reg := range from {
			in[i] = r[reg].bits
		}
		do(c, in, out)
		for i, reg := range to {
			r[reg].bits = out[i]
		}
	})
	to = fn.cells(v)
	out = make([]uint64, len(to))
	return v
}

// custom adds an operation whose do sets the bits of the result v.
func (b *Builder) custom(args Value, result Type, do func(c *Context, r []cell, v Value)) Value {
	fn, v, c := b.fn, b.regs(result), new(Context)
	out := fn.cells(v)
	b.action(func(l *lane, r []cell) {
		*c = Context{l: l}
		for _, reg := range args {
			all := summary(cellsAt(r, reg, fn.scalars[reg].Bits))
			if fn.scalars[reg].Kind == Pointer {
				all.mark = all.mark.throughAddress()
			}
			c.take(all)
		}
		l.spend(8 * len(args))
		do(c, r, v)
		for _, reg := range out {
			r[reg] = c.give(r[reg].bits, fn.scalars[reg].limb(0).Bits)
		}
	})
	return v
}

func (c *Context) take(x cell) { c.taken = summary([]cell{c.taken, x}) }

func (c *Context) give(bits uint64, width int) cell {
	out := cell{bits: bits, mark: c.taken.mark}
	if c.taken.undef != 0 {
		out.undef = ones(width)
	}
	return out
}

// Byte returns the byte at an address.
func (c *Context) Byte(address uint64) byte {
	c.l.spend(1)
	x := c.l.load(&cell{bits: address, mark: c.taken.mark.doubt()}, 0, byteScalar)
	c.take(x)
	return byte(x.bits)
}

// Print adds to the text that the lane prints, which is a result.
func (c *Context) Print(text string) {
	c.l.hold(len(text))
	c.l.spend(len(text))
	if at := len(c.l.printed); c.taken.undef != 0 || c.taken.poisoned() {
		c.l.holes = append(c.l.holes, [2]int{at, at + len(text)})
	}
	c.l.printed, c.l.printedFrom = append(c.l.printed, text...), max(c.l.printedFrom, c.taken.mark&^poison)
}

// Variable returns the address of a variable whose name is only known at run time.
func (c *Context) Variable(v Variable) uint64 {
	own, _ := c.l.program.variable(v)
	return addressOf(own.id)
}

// Refuse ends the run unfinished, for a reason. It does not return.
func (c *Context) Refuse(why string) { c.l.stop(Unsupported, why) }
