package proof

import (
	"fmt"

	"github.com/cfgstep/cfgstep/model/ir"
)

// Assumptions is a set of things that a proof takes for granted.
type Assumptions uint8

// The assumptions.
const (
	FloatsRepeat Assumptions = 1 << iota
	OutsideRepeats
	OneThread
	LanesMeetAlike
	UnshownIsUnchanged
	DefaultConstants
)

var assumptionClauses = [...]string{
	"equal float operations give equal results",
	"equal outside calls and uninterpreted operations do the same",
	"no other thread touches the same memory between two calls, barriers or atomic operations",
	"the same lanes meet, which only the runs have checked",
	"what the dumps do not show is unchanged",
	"sizes and initial values follow the defaults of specialization constants",
}

// Clauses returns each assumption in words.
func (a Assumptions) Clauses() (clauses []string) {
	for i, clause := range assumptionClauses {
		if a>>i&1 != 0 {
			clauses = append(clauses, clause)
		}
	}
	return clauses
}

// Reason says what could not be shown.
type Reason uint8

// The reasons.
const (
	NoReason         Reason = iota
	ValueDiffers            // the subject is a value
	BranchDiffers           // the subject is what the later function branches on
	MemoryDiffers           // in what has been stored
	EffectsDiffer           // the next calls, returns or other effects are not alike
	MayBeUndefined          // the later function, on account of the subject
	MayBeUnreachable        // the later function may come to a block that says it cannot
	NewAccess               // by the later function, through the subject
	MayNotEnd               // the later function
	LoopDropped             // the earlier function may loop for ever where the later does not
	NewPromise              // by the later program
	AddsPromise             // which is the subject
	SettingDiffers          // which is the subject
	GlobalDiffers           // the subject is a variable, or nothing for an annotation
	NotModelled             // the subject
	TooLarge                // for the budget
)

// A Failure says where a proof stops. It does not say that the programs differ.
type Failure struct {
	Reason  Reason
	Subject string        // in the program's own words; it may be empty
	Funcs   [2]*ir.Func   // the earlier first
	Blocks  [2]ir.BlockID // of those, or ir.NoBlock
	RanOut  bool          // the solver gave up on a query
}

// Clause says in words what could not be shown.
func (f *Failure) Clause() string {
	subject := func(format, otherwise string) string {
		if f.Subject == "" {
			return otherwise
		}
		return fmt.Sprintf(format, f.Subject)
	}
	text := [...]string{
		ValueDiffers:     subject("%s", "a value") + " may differ",
		BranchDiffers:    "the branch" + subject(" on %s", "") + " may go another way",
		MemoryDiffers:    "what is stored may differ",
		EffectsDiffer:    "the next effect may differ",
		MayBeUndefined:   "the later version may have undefined behaviour" + subject(" through %s", ""),
		MayBeUnreachable: "the later version may reach a place that it marks as unreachable",
		NewAccess:        "the later version accesses memory" + subject(" through %s", "") + " where the earlier may not, or promises more of it",
		AddsPromise:      "the later version adds " + f.Subject,
		SettingDiffers:   f.Subject + " has changed",
		MayNotEnd:        "the later version may loop for ever",
		LoopDropped:      "a loop that may not end is gone",
		NewPromise:       "the later version makes a new promise" + subject(" about %s", ""),
		GlobalDiffers:    subject("the variable %s", "a declaration or an annotation") + " has changed",
		NotModelled:      "proofs do not model " + subject("%s", "an operation"),
		TooLarge:         "a proof would take too long",
	}[f.Reason]
	if f.RanOut && f.Reason != TooLarge {
		text += ", and a query was too hard for the solver"
	}
	return text
}

// Place names the pair of blocks, or is empty.
func (f *Failure) Place() string {
	if f.Blocks[earlier] == ir.NoBlock || f.Blocks[later] == ir.NoBlock {
		return ""
	}
	x, y := f.Funcs[earlier].Label(f.Blocks[earlier]), f.Funcs[later].Label(f.Blocks[later])
	if x == y {
		return "block " + x
	}
	return fmt.Sprintf("block %s and the later version's %s", x, y)
}
