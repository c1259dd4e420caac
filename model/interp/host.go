package interp

import (
	"math/bits"
	"slices"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// runHost runs an OpHost.
func (l *lane) runHost(f *frame, site *sem.HostCall) {
	defer func() {
		if p := recover(); p != nil && p != (abandoned{}) {
			panic(p)
		}
	}()
	if l.Partner != nil && l.Partner.Defines(site.Name) { // the two may differ in what nobody should look at
		missing := sem.Approximation{
			Kind: sem.Unmodelled, Subject: "@" + site.Name + ", whose body only one version has",
		}
		l.Approx = max(l.Approx, l.Program.ApproxID(missing))
	}
	l.host.Run(hostMachine{l}, f.fn, site, f.regs)
}

// A hostMachine is a lane, as a host.Machine.
type hostMachine struct{ l *lane }

func (m hostMachine) Load(pointer sem.Cell, offset int64, s sem.Scalar) sem.Cell {
	return m.l.load(&pointer, offset, s)
}

func (m hostMachine) Store(pointer sem.Cell, offset int64, s sem.Scalar, value sem.Cell) {
	m.l.store(&pointer, offset, s, value)
}

func (m hostMachine) Copy(to, from sem.Cell, size int64) { m.l.copy(&to, &from, size, false) }

func (m hostMachine) CopyDisjoint(to, from sem.Cell, size int64) { m.l.copy(&to, &from, size, true) }

func (m hostMachine) Set(to, value sem.Cell, size int64) { m.l.set(&to, value, size) }

func (m hostMachine) Require(pointer sem.Cell, size int64) {
	if size > 0 {
		m.l.reach(&pointer, 0, size)
	}
}

func (m hostMachine) Allocate(size, align int64, zeroed bool) sem.Cell {
	if m.l.Input.Words[Place{failingSetting, 0}].Bits != 0 && m.l.Partner != nil {
		m.l.tolerate("the library allocates memory that could have run out")
	}
	return m.l.allocateHeap(size, uint8(bits.TrailingZeros64(uint64(align))), zeroed)
}

func (m hostMachine) Free(pointer sem.Cell) { m.l.free(pointer) }

func (m hostMachine) Locals() int { return len(m.l.locals) }

func (m hostMachine) DropLocals(kept uint64) {
	l := m.l
	n := max(int(min(kept, uint64(len(l.locals)))), l.top().locals)
	for _, o := range l.locals[n:] {
		l.release(o)
	}
	l.locals = l.locals[:n]
}

func (m hostMachine) Room(pointer sem.Cell) int64 {
	o, offset := m.l.reach(&pointer, 0, 0)
	return o.High - offset
}

func (m hostMachine) NameOf(pointer sem.Cell) string {
	if g := m.l.Program.ByID[sem.ObjectOf(pointer.Bits)]; g != nil {
		return g.Name
	}
	return ""
}

func (m hostMachine) Describe(pointer sem.Cell) string {
	if pointer.Approx != 0 {
		return "an object without a name"
	}
	return m.l.global(sem.ObjectOf(pointer.Bits)).Name
}

func (m hostMachine) Address(name string) sem.Cell {
	return sem.Cell{Bits: sem.AddressOf(m.l.Program.Globals[name].ID)}
}

func (m hostMachine) Call(function sem.Cell, args ...sem.Cell) []sem.Cell {
	return m.l.callBack(function, args)
}

func (m hostMachine) Throw() {
	m.l.unwind()
	panic(abandoned{})
}

func (m hostMachine) Decide(c sem.Cell) { m.l.decide(&c) }

func (m hostMachine) Observe(site int32, s sem.Scalar, x, y sem.Cell) {
	m.l.observe(&sem.Instr{Op: sem.OpTest, Width: uint16(s.Bits), Aux: site}, &x, &y)
}

func (m hostMachine) Fail(f sem.Fault) { m.l.fault(sem.Taint{}, f) }

func (m hostMachine) Read(input string, offset int64, s sem.Scalar) sem.Cell {
	if m.l.Program.Globals[input] == nil {
		return m.l.readInput(Source{input, offset, s, MemoryRole})
	}
	return m.Load(m.Address(input), offset, s)
}

func (m hostMachine) Input() host.Input { return m.l.Input }

func (m hostMachine) ApproxID(a sem.Approximation) sem.ApproxID { return m.l.Program.ApproxID(a) }

func (m hostMachine) Print(text string, from sem.Cell) {
	l := m.l
	m.Spend(len(text), len(text))
	if l.auditing && l.promised().Has(sem.NoWrites) {
		l.record(Breach{Fault: sem.ForbiddenWrite})
	}
	if !from.IsDefined() {
		l.Holes = append(l.Holes, [2]int{len(l.Text), len(l.Text) + len(text)})
	}
	l.Text = append(l.Text, text...)
	from.Flags = 0
	l.TextTaint = l.TextTaint.Join(from.Taint)
}

func (m hostMachine) Report(r host.Report) {
	m.Spend(len(r.Text)/8, len(r.Text))
	if r.Unlisted {
		m.l.Unlisted = append(m.l.Unlisted, r)
	} else {
		m.l.Reports = append(m.l.Reports, r)
	}
}

func (m hostMachine) Site() (site *host.Site) {
	const mostCalls = 3
	if !m.l.tracing {
		return nil
	}
	for i := max(len(m.l.frames)-mostCalls, 0); i < len(m.l.frames); i++ {
		f := &m.l.frames[i]
		if !f.fn.HasBlocks() {
			continue
		}
		at := f.fn.PositionAt(f.pc - 1)
		code := f.fn.Source.Block(at.Block).Instrs
		in := code[min(int(at.Index), len(code)-1)]
		site = &host.Site{Func: f.fn.Source, Block: at.Block, Instr: in, Visit: len(m.l.log), Caller: site}
	}
	return site
}

func (m hostMachine) Spend(ops, bytes int) {
	m.l.hold(bytes)
	m.l.spend(ops)
}

func (m hostMachine) Finish() { m.l.halt(false) }

func (m hostMachine) Exit(name string, types sem.Type, args ...sem.Cell) {
	if m.l.promised().Has(sem.WillReturn) {
		m.l.record(Breach{Fault: sem.ForbiddenExit})
	}
	m.l.emit(Event{Name: name, Types: types, Args: args})
	m.l.Ending = Exits
	m.l.halt(false)
	panic(abandoned{})
}

func (m hostMachine) Refuse(why string) { m.l.stop(Unsupported, why) }

// AllReports returns the reports of a run, and then the unlisted ones.
func (run *Run) AllReports() []host.Report { return slices.Concat(run.Reports, run.Unlisted) }
