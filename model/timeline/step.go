package timeline

import "github.com/cfgstep/cfgstep/model/ir"

// Kind says what sort of thing a step is.
type Kind uint8

// The kinds of step.
const (
	Input   Kind = iota // step 0
	Edit                // changes the program, or is a pass of a log or a further file
	Finding             // something that a pass worked out or decided
	Refusal             // a pass declines, and says why
)

// String returns the kind's name in JSON output.
func (k Kind) String() string { return [...]string{"input", "edit", "finding", "refusal"}[k] }

// A Step is one point of a timeline, and how the program came to it.
type Step struct {
	Pass    string
	Phase   string
	Kind    Kind
	Changed bool   // the program differs from the step before
	Func    string // the function that it concerns; empty for the whole module
	Reason  string // why, in plain words

	Blocks []ir.BlockID // in focus, the main one first; some may exist only before the step
	Instrs []ir.InstrID

	// Failed marks the refusal of a pass that could not handle Func at all.
	Failed bool

	// Needs is set on a refusal that other passes would lift. It lists them,
	// as in mem2reg,dce, and they are to run just before this one.
	Needs string

	// Transient marks a step whose program may compute something else than
	// the input, until a later step of the same pass puts that right.
	Transient bool

	// Copies and Flags count the blocks that the step copies, and the variables that it adds to steer control.
	Copies, Flags int

	// Notes returns the pass's working state at this step. It may be nil.
	Notes func() Notes

	// Source is set on a step that was read rather than recorded. Its ids are
	// unrelated to those of the step before.
	Source *Source

	// Load, if set, gives the step's program in place of recorded edits. It is
	// called when the program is needed, possibly from several goroutines.
	Load func() (*ir.Module, error)

	edits []ir.Edit
}

// A Source says where a step was read. Lines in its module are lines of File.
type Source struct {
	File   string
	Line   int    // where its dump starts; 0 if it is the whole file
	Caveat string // what the reader had to guess or could not see

	// Form is one of the dialect's Forms if File holds this program and nothing
	// else, so that writing the program in that form loses nothing. It is empty
	// for a log, for source code and for a listing within other text.
	Form string
	// Content is that of all of File. Only the first step from a file has it.
	Content Checksum

	// Command is the shell line that made this step from the one before, if one did.
	Command string
	// Compiler is the command line whose log starts at this step, if cfgstep ran
	// it. MadeFrom has the files that it read, its main input first.
	Compiler, MadeFrom []string
	// Bisect is set if LLVM numbered the pass of such a log.
	Bisect Bisect

	// Compilation is set if the program was compiled from source code.
	Compilation *Compilation

	// Suspects lists, in order, the earlier steps that may have made some or
	// all of the change that first shows at this one.
	Suspects []int
	// Unlisted names a pass that has no step and is a suspect too.
	Unlisted string
	// Hidden marks a pass whose result the log does not show. The step has the
	// program as last seen, and is Changed only if the log says so.
	Hidden bool
	// Instruments marks a pass whose job is to add behaviour, as a sanitizer's or a profiler's is.
	Instruments bool
	// Damage says, as a clause, how the log is cut off or garbled at this step.
	// It is empty if the log is whole.
	Damage string
	// Crash is set on the step at which the compiler died.
	Crash *Crash
}

// A Bisect is how -opt-bisect-limit knows one run of a pass. The zero Bisect is none.
type Bisect struct {
	Limit int    // the lowest with which the pass runs
	Name  string // the first word of its name there
}

// A Crash is what a log says about the death of its compiler.
type Crash struct {
	Unexplained bool     // Message says at most how the compiler died, in the words of whatever ran it
	Pass        string   // that was running; empty if the log does not say
	Func        string   // that it ran on; likewise
	Message     string   // the assertion or the fatal error, else the innermost function, else the signal
	Stack       []string // the innermost frames, without those of the signal handler
	Line        int      // of the log, where the report starts; 0 if there is no log
}

// Notes are what a pass knows at one step, shown and diffed like code.
type Notes struct {
	Title   string              // of the Table, or without one, of the Listing
	Table   []Note              // stands beside the code
	Listing []Note              // if not empty, stands in place of the code
	Blocks  map[ir.BlockID]Note // beside a label
	Instrs  map[ir.InstrID]Note // beside an instruction

	OnGraph bool            // a graph shows the notes of Blocks in place of their code
	Edges   [][2]ir.BlockID // to point out in a graph
	Regions *Regions        // if set, a graph has a box for each region
}

// Regions divide blocks into sets that are each entered at one block, the head.
type Regions struct {
	Head    map[ir.BlockID]ir.BlockID // by block; one that is missing is in no region
	Looping map[ir.BlockID]bool       // by head: the edges back to it from inside are drawn
}

// A Note is one line of text.
type Note struct {
	Text   string
	Key    int  // if not 0, the same for the same line at another step
	Indent int  // levels
	Group  int  // if not 0, notes of one group share a colour
	Slack  int  // if not 0, the byte from which a narrow pane drops text, so that the end shows
	Marked bool // the step is about this line
	Leads  bool // of the marked lines, this is the one to keep in view

	// A line of a Listing that is Placed stands for an instruction of a block,
	// or if Instr is negative, for the block itself. Aside is a remark beside it.
	Aside  string
	Placed bool
	Block  ir.BlockID
	Instr  ir.InstrID
}

// A Compilation is the source code from which a front end made a program.
type Compilation struct {
	Code ir.SourceFile
	// WithLines compiles it again, with debug information.
	WithLines func() (*ir.Module, error)
}
