package interp

import "github.com/cfgstep/cfgstep/model/sem"

// A Probe is the first time in a run that a comparison saw a value from the input.
type Probe struct {
	Site   int32
	Scalar sem.Scalar
	X, Y   uint64
	Source sem.SourceID
	Cases  *sem.SwitchTable // of a switch, which has no Y
}

// Probed is set among a site's relations once the run has its probe.
const Probed = sem.Signed

func (run *Run) observe(in *sem.Instr, x, y *sem.Cell) {
	seen := &run.Relations[in.Aux]
	*seen |= in.Relate(x.Bits, y.Bits)
	if *seen&Probed != 0 || x.Source|y.Source == 0 {
		return
	}
	if both := x.Join(y.Taint); both.IsExact() {
		*seen |= Probed
		run.Probes = append(run.Probes, Probe{in.Aux, in.Scalar(), x.Bits, y.Bits, both.Source, nil})
	}
}

func (run *Run) observeSwitch(in *sem.Instr, table *sem.SwitchTable, x *sem.Cell) {
	if seen := &run.Relations[table.Site]; *seen&Probed == 0 && x.Source != 0 && x.IsExact() {
		*seen |= Probed
		run.Probes = append(run.Probes, Probe{table.Site, in.Scalar(), x.Bits, 0, x.Source, table})
	}
}
