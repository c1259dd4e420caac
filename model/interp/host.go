package interp

import (
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// A hostMachine is a lane, as a host.Machine.
type hostMachine struct{ l *lane }

func (m hostMachine) Load(pointer sem.Cell, offset int64, s sem.Scalar) sem.Cell {
	return m.l.load(&pointer, offset, s)
}

func (m hostMachine) Read(input string, offset int64, s sem.Scalar) sem.Cell {
	return m.Load(sem.Cell{Bits: sem.AddressOf(m.l.Program.Globals[input].ID)}, offset, s)
}

func (m hostMachine) Input() host.Input { return m.l.Input }

func (m hostMachine) ApproxID(a sem.Approximation) sem.ApproxID { return m.l.Program.ApproxID(a) }

func (m hostMachine) Print(text string, from sem.Cell) {
	l := m.l
	m.Spend(len(text), len(text))
	if !from.IsDefined() {
		l.Holes = append(l.Holes, [2]int{len(l.Text), len(l.Text) + len(text)})
	}
	l.Text = append(l.Text, text...)
	from.Poison = false
	l.TextTaint = l.TextTaint.Join(from.Taint)
}

func (m hostMachine) Report(r host.Report) {
	m.Spend(len(r.Text)/8, len(r.Text))
	m.l.Reports = append(m.l.Reports, r)
}

func (m hostMachine) Spend(ops, bytes int) {
	m.l.hold(bytes)
	m.l.spend(ops)
}

func (m hostMachine) Finish() { m.l.halt(false) }

func (m hostMachine) Refuse(why string) { m.l.stop(Unsupported, why) }
