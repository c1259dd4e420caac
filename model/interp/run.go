package interp

import (
	"context"
	"fmt"

	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/sem/host"
)

// End says how a run ended.
type End uint8

// The ends.
const (
	Finished    End = iota
	Undefined       // it has undefined behaviour
	Exhausted       // it used up its fuel, memory or call depth
	Unsupported     // it came to something that cannot be run
)

// String returns the end's name in JSON output.
func (e End) String() string {
	return [...]string{"finished", "undefined", "exhausted", "unsupported"}[e]
}

// Options vary how a run goes.
type Options struct {
	Fuel       int // it ends after about so many operations
	Arithmetic sem.Arithmetic
	Backwards  bool // lanes take turns from the last to the first
	Script     *Run // lanes are told that they converged as in this run
	tracing    bool
}

// A Run is what a routine did on one input.
type Run struct {
	Options
	Routine *Routine
	Program *Program
	Input   *Input

	End    End
	Fault  sem.Fault    // if the end is Undefined
	Why    string       // it ended early, as a clause
	Guess  string       // the first choice that an undefined value made, as a clause
	Approx sem.ApproxID // on which its path depends
	Ops    int          // the fuel used
	Memory int          // the bytes of the host that it holds

	// What can be observed of it.
	Lanes    []Observations
	Reports  []host.Report
	Observed []*Object

	// What it read and reached.
	Sources     []Source
	Signature   uint64         // a hash of the input that it read
	UsedSeed    bool           // it used an uninterpreted result, which the seed gives
	Covered     []bool         // by edge
	Relations   []sem.Relation // by comparison, the outcomes that it had
	Probes      []Probe
	Convergence uint64 // a hash of which lanes converged, and when
	Strayed     bool   // it came to a convergent operation that its script lacks

	ctx         context.Context
	ordered     bool // lanes keep count of their iterations
	shared      map[uint32]*Object
	narrowed    []uint32
	allocations uint32
	nextPoll    int
	recorded    int // how many records its trace has
	host        host.Call
}

// Observations are what one lane did, apart from writing memory.
type Observations struct {
	ResultType sem.Type
	Result     []sem.Cell
	Events     []Event
	Text       []byte // that it printed
	TextTaint  sem.Taint
	Holes      [][2]int // the ranges of Text that came from undefined values
	Converged  []Convergence
	recalled   int // how many of the script's convergences it has passed
}

// Usable reports whether a later program can be held to what a run did.
func (run *Run) Usable() bool { return run.End == Finished && run.Guess == "" }

// Run runs r on an input, to which it adds what it reads from the seed. It
// ends after about fuel operations, and fails only if ctx ends.
func (r *Routine) Run(ctx context.Context, in *Input, fuel int) (*Run, error) {
	run := r.Execute(ctx, in, Options{Fuel: fuel})
	return run, ctx.Err()
}

// stopped unwinds a run that has ended early.
type stopped struct{}

// Execute is Run with options. If ctx ends, the run ends as Exhausted.
func (r *Routine) Execute(ctx context.Context, in *Input, options Options) (run *Run) {
	p, count := r.Program, r.LaneCount(in)
	options.Arithmetic.Finite = p.Traits.FiniteFloats
	run = &Run{
		Options: options, Routine: r, Program: p, Input: in,
		Covered: make([]bool, p.EdgeCount), Relations: make([]sem.Relation, p.SiteCount),
		ctx: ctx, shared: map[uint32]*Object{}, ordered: count > 1 && (r.Converges || options.tracing),
	}
	if count > maxLanes {
		run.End, run.Why = Unsupported, fmt.Sprintf("a workgroup may have at most %d lanes", maxLanes)
		return run
	}
	for len(r.lanes) < count {
		r.lanes = append(r.lanes, new(lane))
	}
	defer func() {
		if p := recover(); p != nil && p != (stopped{}) {
			panic(p)
		}
	}()
	run.Lanes = make([]Observations, count)
	lanes := r.lanes[:count]
	for i, l := range lanes {
		*l = lane{Run: run, Observations: &run.Lanes[i], index: i, frames: l.frames[:0], locals: l.locals[:0], moved: l.moved}
	}
	for _, l := range lanes {
		l.push(r.Start)
	}
	run.schedule(lanes)
	return run
}
