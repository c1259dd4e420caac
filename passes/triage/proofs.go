package triage

import (
	"fmt"
	"strings"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/equiv/proof"
	"github.com/cfgstep/cfgstep/model/phrase"
)

// solverBudget is how many operations' worth of proofs and of solving for inputs
// a walk gets: half at its start, and half shared out among its steps. While it
// is in debt, steps are only run.
const solverBudget = 24_000_000

// solverFuel returns the share of each of some entries that have changed.
func (w *walk) solverFuel(changed int) int {
	switch {
	case w.solverCredit <= 0:
		return 0
	case w.effort == 0 || w.opt.Brief: // one of many steps or programs leaves time for the others
		return 1 + w.solverCredit/8/max(changed, 1)
	}
	return 1 + w.solverCredit/max(changed, 1)
}

// Proofs says how much of what was compared is proved for all inputs.
type Proofs struct {
	Steps               int // at which every function that changed is proved
	Comparisons, Proved int // each is of one function, at one step or one group of steps
	Assumes             proof.Assumptions
	Failures            []Unproved // the first few
}

// An Unproved is a comparison whose runs agree, but whose proof stops somewhere.
type Unproved struct {
	Step int
	*proof.Failure
}

// Detail says in one clause where the proof stops, and why.
func (u Unproved) Detail() string {
	text := "in " + u.Funcs[1].Name
	if place := u.Place(); place != "" {
		text += ", at " + place
	}
	return text + ": " + u.Clause()
}

func (u Unproved) String() string { return fmt.Sprintf("step %d, %s", u.Step, u.Detail()) }

// Describe says in sentences what the proofs assume, and where some stop.
func (p Proofs) Describe() string {
	var sentences []string
	if p.Assumes != 0 {
		sentences = append(sentences, "Proofs assume that "+strings.Join(p.Assumes.Clauses(), "; ")+".")
	}
	for _, u := range p.Failures {
		sentences = append(sentences, "The proof stops "+u.Detail()+".")
	}
	return strings.Join(sentences, " ")
}

// note counts the outcome of one comparison.
func (p *Proofs) note(f Finding, o equiv.Outcome) {
	p.Comparisons++
	switch {
	case o.IsProved():
		p.Proved++
		p.Assumes |= o.Proof.Assumes
	case o.Proof != nil:
		p.Failures = append(p.Failures, Unproved{f.Step, o.Proof.Failure})
	}
}

func (p *Proofs) add(q Proofs) {
	const mostFailures = 4 // each keeps two functions
	p.Comparisons += q.Comparisons
	p.Proved += q.Proved
	p.Assumes |= q.Assumes
	p.Failures = append(p.Failures, q.Failures[:min(len(q.Failures), mostFailures-len(p.Failures))]...)
}

// addSteps takes in all the comparisons of a group of steps.
func (p *Proofs) addSteps(steps int, group Proofs) {
	p.add(group)
	if group.Proved == group.Comparisons {
		p.Steps += steps
	}
}

// IsProved reports whether the verdict is Same, and all that changed at every step is proved for all inputs.
func (r *Result) IsProved() bool {
	return r.Verdict == Same && r.Compared > 0 && r.Evidence.Proofs.Steps == r.Compared && len(r.Skipped) == 0
}

// ProofText says in one clause how much is proved. It is empty if nothing is.
func (r *Result) ProofText() string {
	switch p := r.Evidence.Proofs; {
	case r.IsProved():
		return "proved for all inputs"
	case p.Proved == 0:
		return ""
	case r.Compared == 1:
		return fmt.Sprintf("%d of %s proved", p.Proved, phrase.Count(p.Comparisons, "compared function"))
	default:
		return fmt.Sprintf("%d of %s proved, and %d of %s in them",
			p.Steps, phrase.Count(r.Compared, "compared step"), p.Proved, phrase.Count(p.Comparisons, "function"))
	}
}
