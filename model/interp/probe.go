package interp

import (
	"github.com/holiman/uint256"

	"github.com/cfgstep/cfgstep/model/sem"
)

// A Probe is the first time in a run that a comparison saw a value from the input.
type Probe struct {
	Site   int32
	Scalar sem.Scalar
	X, Y   uint64
	Source sem.SourceID
	Cases  *sem.SwitchTable // of a switch, which has no Y
	Words  *[2]uint256.Int  // in a contract, the whole of X and Y

	Callers uint64 // a hash of the calls through which a test was reached; 0 in the entry's own function
}

// Relation returns whether the operands of a test were Equal or Unequal.
func (p *Probe) Relation() sem.Relation {
	if p.X == p.Y && (p.Words == nil || p.Words[0] == p.Words[1]) {
		return sem.Equal
	}
	return sem.Unequal
}

// Probed is set among a site's relations once the run has its probe.
const Probed = sem.Signed

func (l *lane) observe(in *sem.Instr, x, y *sem.Cell) {
	seen := &l.Relations[in.Aux]
	*seen |= in.Relate(x.Bits, y.Bits)
	if *seen&Probed != 0 || x.Source|y.Source == 0 {
		return
	}
	if both := x.Join(y.Taint); both.IsExact() {
		*seen |= Probed
		l.Probes = append(l.Probes, Probe{in.Aux, in.Scalar(), x.Bits, y.Bits, both.Source, nil, nil, l.callers()})
	}
}

// observeWords is observe for a contract, whose tests name only the lowest cells of two words.
func (l *lane) observeWords(in *sem.Instr, r []sem.Cell) {
	var x, y uint256.Int
	for i := range x {
		x[i] = r[int(in.A)+i].Bits
		y[i] = r[int(in.B)+i].Bits
	}
	order := x.Cmp(&y)
	if sem.Relation(in.Flags)&sem.Signed != 0 && (x.Sign() < 0) != (y.Sign() < 0) {
		order = -order
	}
	seen := &l.Relations[in.Aux]
	*seen |= sem.Order(int64(order), 0)
	if both := r[in.A].Join(r[in.B].Taint); *seen&Probed == 0 && both.Source != 0 && both.IsExact() {
		*seen |= Probed
		l.Probes = append(l.Probes, Probe{in.Aux, in.Scalar(), x[0], y[0], both.Source, nil, &[2]uint256.Int{x, y}, l.callers()})
	}
}

func (run *Run) observeSwitch(in *sem.Instr, table *sem.SwitchTable, x *sem.Cell) {
	if seen := &run.Relations[table.Site]; *seen&Probed == 0 && x.Source != 0 && x.IsExact() {
		*seen |= Probed
		run.Probes = append(run.Probes, Probe{table.Site, in.Scalar(), x.Bits, 0, x.Source, table, nil, 0})
	}
}

// callers returns a hash of the outermost calls in progress. The first frame only starts the entry.
func (l *lane) callers() (hash uint64) {
	const most = 6
	for i := 1; i < min(len(l.frames)-1, most); i++ {
		hash = sem.Mix(hash, uint64(l.frames[i].pc))
	}
	return hash
}
