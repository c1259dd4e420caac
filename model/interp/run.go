package interp

import (
	"context"
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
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

// MaxChoices is how many branches on frozen values a run keeps track of.
const MaxChoices = 4

// Options vary how a run goes.
type Options struct {
	Fuel                int // it ends after about so many operations
	Arithmetic          sem.Arithmetic
	Backwards           bool   // lanes take turns from the last to the first
	RacingLoadsAreUndef bool   // as LLVM has them; else they give what is there
	Script              *Run   // lanes are told that they converged as in this run
	Chosen              []bool // the ways in which the first branches on frozen values go
	Mirrored            bool   // locals and blocks of the heap lie in the reverse order

	Audit        int  // for so many operations, the promises of functions about memory are checked
	AuditClasses bool // and so are those of loads and stores
	Wary         bool // even across calls and lifetimes; what the audit cannot follow makes the run unusable

	FindsClashes bool  // see Run.Clash
	Unreliable   []int // the Accesses of a Clash, whose values are then poison

	// Partner is the other version of the program. The run can use its variables
	// and what it knows of outside functions.
	Partner *Program
	// Intercept, if not nil, sees each outside call that is an event. It returns
	// what the world does, or nil to leave that to the input.
	Intercept func(*Exchange) *Reply
	// Watch, if not nil, sees each operation of the first lane before it runs, with how many calls are in progress.
	Watch func(run *Run, depth int, fn *sem.Func, in *sem.Instr, registers []sem.Cell)

	tracing bool
}

// A Run is what a routine did on one input.
type Run struct {
	Options
	Routine *Routine
	Program *Program
	Input   *Input

	End      End
	Fault    sem.Fault // if the end is Undefined
	Why      string    // it ended early, as a clause
	Refused  *ir.Func  // in which it came to an instruction that has no meaning here
	Guess    string    // the first choice that an undefined value made, or the first doubtful promise, as a clause
	Choices  []bool    // the ways in which its branches on frozen values went, up to one more than MaxChoices
	Breaches []Breach
	Hazards  [hazardCount]string // the first of each kind, as a predicate
	LoadRace string              // the first race of a load under LLVM's rules, where that is no hazard
	Unstable UnstableUse
	MayFail  bool         // other bits of undef may give it undefined behaviour
	Steered  bool         // the input has had a say in its path, or in its undefined behaviour
	Approx   sem.ApproxID // on which its path depends
	Ops      int          // the fuel used
	Memory   int          // the bytes of the host that it holds

	// What can be observed of it.
	Lanes    []Observations
	Reports  []host.Report
	Unlisted []host.Report // those that are only compared
	Observed []*Object

	// What it read and reached.
	Sources     []Source
	Signature   uint64           // a hash of the input that it read
	UsedPartner bool             // it might have gone otherwise beside another partner
	ReadPoison  bool             // from memory that the input gives
	UsedState   bool             // it used a variable that only the module can write
	Exchanges   int              // how many of its events are outside calls
	LastOutside string           // the last outside function that it called
	InertCalls  map[uint64]Event // by a hash of the name and the arguments
	UsedSeed    bool             // it used an uninterpreted result, which the seed gives
	Covered     []bool           // by edge
	Relations   []sem.Relation   // by comparison, the outcomes that it had
	Probes      []Probe
	Convergence uint64 // a hash of which lanes converged, and when
	Strayed     bool   // it came to a convergent operation that its script lacks

	ctx          context.Context
	arguments    map[string]sem.Type    // the inputs that are numbers, not memory
	ordered      bool                   // lanes keep count of their iterations
	workgroup    uint8                  // how many have run before the one in progress
	races        *raceDetector          // nil if there is one lane
	resources    map[uint64]resourceUse // by a hash of the position
	shared       map[uint32]*Object
	narrowed     []uint32
	unnamed      [seriesCount][]*Object // in the order in which they were made; nil once gone
	allocations  uint64                 // that could have failed
	failing      uint64                 // the number of the one that fails, from 1; 0 for none
	calls        uint32                 // how many have begun
	auditing     bool
	bases        []*basis // by tag, from 1
	constructing bool
	nextPoll     int
	recorded     int // how many records its trace has
	host         host.State

	clash            Clash
	promisedAccesses int // how many there have been
	invariantLoads   []promisedAccess
	askedChange      bool   // changedLoad has been read from the input
	changedLoad      uint64 // the number of the volatile access that finds its memory changed, from 1; 0 for none

	// The state of the world outside.
	outsideCalls map[string]int
	worldState   uint64 // changes with each call that may write hidden memory
	clobbered    string // the input of the last call that wrote all variables
	escapedIDs   []uint32
	escapeCount  int
}

// An UnstableUse is the first time that a run needed a value to be defined that
// it had computed from undef.
type UnstableUse struct {
	Bits uint64
	Ops  int    // the fuel used by then
	Why  string // the fault that it is if other bits of undef change it, as a clause
}

// Ending says how a lane that finished left its entry.
type Ending uint8

// The endings.
const (
	Returns Ending = iota
	Throws         // its Result is the exception and its type
	Exits          // it ends in a call that never returns
)

// Observations are what one lane did, apart from writing memory.
type Observations struct {
	Ending     Ending
	Volatiles  Volatiles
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
func (run *Run) Usable() bool { return run.End == Finished && run.Flaw() == "" }

// Flaw says why a run that went on may have undefined behaviour, as a clause.
func (run *Run) Flaw() string {
	if len(run.Breaches) > 0 {
		return run.Breaches[0].Why
	}
	if len(run.Choices) > MaxChoices && run.Guess == "" {
		return "many of its branches depend on frozen values"
	}
	return run.Guess
}

// shownAudit is for how long a run that a user looks at is audited.
const shownAudit = 1 << 20

// Run runs r on an input, to which it adds what it reads from the seed. It
// ends after about fuel operations, and fails only if ctx ends.
func (r *Routine) Run(ctx context.Context, in *Input, fuel int) (*Run, error) {
	run := r.Execute(ctx, in, Options{Fuel: fuel, Audit: shownAudit})
	return run, ctx.Err()
}

// stopped unwinds a run that has ended early.
type stopped struct{}

// Execute is Run with options. If ctx ends, the run ends as Exhausted.
func (r *Routine) Execute(ctx context.Context, in *Input, options Options) (run *Run) {
	r = r.For(in)
	p, count := r.Program, r.LaneCount(in)
	start := r.calling(in.Calls)
	options.Arithmetic.Finite = p.Traits.FiniteFloats
	run = &Run{
		Options: options, Routine: r, Program: p, Input: in,
		Covered: make([]bool, p.EdgeCount), Relations: make([]sem.Relation, p.SiteCount),
		ctx: ctx, arguments: start.Arguments, shared: map[uint32]*Object{}, ordered: count > 1 &&
			(r.LeastLanes > 0 || r.Waits || options.tracing),
	}
	if count > maxLanes {
		run.End, run.Why = Unsupported, fmt.Sprintf("a workgroup may have at most %d lanes", maxLanes)
		return run
	}
	if count*in.workgroups() > 1 {
		run.races = &raceDetector{words: map[uint64]*wordHistory{}}
		run.resources = map[uint64]resourceUse{}
	}
	spare := r.lanes
	r.lanes = nil // another run of r may begin before this one ends
	for len(spare) < count {
		spare = append(spare, new(lane))
	}
	lanes := spare[:count]
	defer func() {
		for _, l := range lanes {
			l.Run, l.Observations = nil, nil
		}
		r.lanes = spare
		run.Intercept = nil
		run.races, run.resources = nil, nil
		if p := recover(); p != nil && p != (stopped{}) {
			panic(p)
		}
	}()
	run.Lanes = make([]Observations, count)
	for i, l := range lanes {
		*l = lane{
			Run: run, Observations: &run.Lanes[i], index: i, frames: l.frames[:0], locals: l.locals[:0],
			moved: l.moved, spare: l.spare,
		}
	}
	for _, l := range lanes {
		l.push(start.Start)
	}
	run.schedule(lanes)
	if in.workgroups() > 1 {
		run.nextWorkgroup(lanes, start.Start)
	}
	return run
}
