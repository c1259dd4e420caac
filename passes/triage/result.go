package triage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

// Verdict is what triage makes of a step. A greater one is stronger.
type Verdict uint8

// The verdicts. Only Pair gives NotJudged.
const (
	NotJudged     Verdict = iota // the step is transient, not wholly shown, or cannot be run
	Same                         // no difference was found
	Unknown                      // no run finished, or the log is cut off
	Suspect                      // results differ in rounding, or through something uninterpreted
	Reconvergence                // each lane does the same, but other lanes meet
	Differs                      // results differ, by exact operations only
	Invalid                      // a rule is newly broken
	Crash                        // the compiler died
)

func (v Verdict) String() string {
	return [...]string{"not judged", "same", "unknown", "suspect", "reconvergence", "differs", "invalid", "crash"}[v]
}

func verdictOf(v equiv.Verdict) Verdict { return Same + Verdict(v) }

// A Result is all that triage found. Its texts hold the file's names unescaped.
type Result struct {
	Finding
	Cause         *Finding        // for Crash, an earlier Invalid or Differs, if there is one
	Others        []Finding       // weaker ones, in order
	InputProblems []rules.Problem // of the first step, which no pass is blamed for
	InputStep     int             // that step: 0, unless it cannot be read
	Skipped       []Skip
	Compared      int      // how many steps were run against an earlier one
	Groups        int      // in how many groups; fewer than Compared if the timeline is too long to search each step
	Probed        int      // how many of the steps inside those groups were run on a few inputs
	Unrunnable    int      // how many steps no run can judge, such as those of machine IR
	Vacuous       []string // the functions whose earlier version has undefined behaviour on every input
	Evidence      Evidence
	OfPair        bool // it comes from Pair, so Search may stop before its step
}

// A Finding is a verdict on a step. For Same, the step is the last one judged.
type Finding struct {
	Verdict  Verdict
	Step     int
	Before   int // the step that it was compared with
	Pass     string
	Function string

	// Suspects lists the other passes that may have made the change, because
	// the log does not show all that they did. One without a step has -1.
	Suspects []StepName
	Caveat   string // what the log's reader had to guess, or why Before is not the step before

	Problems []rules.Problem // for Invalid
	Witness  *Witness        // for Differs, Reconvergence and Suspect
	Crash    *timeline.Crash // for Crash
	Why      string          // for Unknown and NotJudged, as a clause
}

// A StepName is a step with the name of its pass.
type StepName struct {
	Step int
	Pass string
}

func (s StepName) String() string {
	if s.Step < 0 {
		return s.Pass
	}
	return fmt.Sprintf("step %d (%s)", s.Step, s.Pass)
}

// A Witness is an input on which two steps differ. Each pair has the earlier first.
type Witness struct {
	Input      []interp.Setting
	Results    [2][]string // all that each run did, in lines
	What       string      // the result that differs; empty if only the lanes that meet do
	Values     [2]string   // of that result
	Through    string      // for Suspect, what the difference depends on
	Regrouping string      // for Reconvergence, which lanes meet, as a sentence
	Derivative bool        // the operation is one, and now lacks lanes of its quad
	Maximal    bool        // the module demands maximal reconvergence
	Divergence string      // the first value or branch that differs, as a sentence; may be empty
	Source     string      // where in the source code that is, as file:line; may be empty
	Changes    []string    // the most telling changes that the step made

	FromMain bool // the runs start at main, or at a shader's entry
	Kind     WitnessKind

	exhibit *exhibit // kept only as long as the witness may be the one to explain
	ends    bool     // only the earlier program finishes
	returns bool     // or rather, only the later one returns
}

// StopsFinishing reports whether only the earlier program finishes.
func (w *Witness) StopsFinishing() bool { return w.ends }

// A Skip is some steps that were not judged, or a function that was not.
type Skip struct {
	Steps []StepName
	Why   string // a clause
}

func (s Skip) String() string {
	const most = 6
	var names []string
	for _, step := range s.Steps[:min(len(s.Steps), most)] {
		names = append(names, step.String())
	}
	if len(s.Steps) > most {
		names = append(names, fmt.Sprintf("and %d more up to step %d", len(s.Steps)-most, s.Steps[len(s.Steps)-1].Step))
	}
	return strings.Join(names, ", ") + ": " + s.Why
}

// Evidence says how much was tried where no difference was found.
type Evidence struct {
	Inputs     int  // for each function of a step, added up; the fewest of any step
	Rounded    bool // some step changed floats, by no more than the specification allows
	Discarded  int  // of that step: the earlier program had undefined behaviour or did not finish
	Unfinished int  // of all steps: only the later program did not finish
	Why        string

	// Each function counts with the version of it in which most edges were missed.
	Edges  int
	Missed []MissedEdge

	Proofs Proofs
}

// A MissedEdge is an edge that no run took.
type MissedEdge struct {
	Step           int
	Function, Edge string
}

func (e MissedEdge) String() string {
	return fmt.Sprintf("%s: %s (step %d)", e.Function, e.Edge, e.Step)
}

// Summary returns the result in one line, which starts with the verdict.
func (r *Result) Summary() string {
	if r.Verdict != Same {
		return r.Finding.Summary()
	}
	return "same: " + r.Detail()
}

// StepSummary is Summary, but names the step for Same too.
func (r *Result) StepSummary() string { return r.heading() + ": " + r.Detail() }

// Detail says in one clause what is wrong, or for Same, what was tried.
func (r *Result) Detail() string {
	if r.Verdict != Same {
		return r.Finding.Detail()
	}
	e := r.Evidence
	text := fmt.Sprintf("no difference on %s, covering %d of %s",
		phrase.Count(e.Inputs, "input"), e.Edges-len(e.Missed), phrase.Count(e.Edges, "edge"))
	if r.Compared == 0 {
		text = "no code that runs has changed"
	}
	if proved := r.ProofText(); proved != "" {
		text += "; " + proved
	}
	if r.Groups < r.Compared {
		text += fmt.Sprintf("; %d steps were searched in %s", r.Compared, phrase.Count(r.Groups, "group"))
	}
	if len(r.Vacuous) > 0 {
		text += fmt.Sprintf("; %s had undefined behaviour on every input, so any change to it is allowed",
			strings.Join(phrase.Some(r.Vacuous, 3), ", "))
	}
	if r.Unrunnable > 0 {
		text += fmt.Sprintf("; %s cannot be run", phrase.Count(r.Unrunnable, "more step"))
	}
	return text
}

// Summary returns a finding other than Same in one line, which starts with the verdict.
func (f *Finding) Summary() string { return f.heading() + ": " + f.Detail() }

// heading returns the verdict and its place.
func (f *Finding) heading() string {
	text := fmt.Sprintf("%s at step %d, %s", f.Verdict, f.Step, f.Pass)
	switch {
	case f.Pass == "":
		text = fmt.Sprintf("%s after step %d", f.Verdict, f.Before)
	case len(f.Suspects) > 0:
		text = fmt.Sprintf("%s by step %d, %s or an earlier pass", f.Verdict, f.Step, f.Pass)
	}
	if f.Function != "" {
		text += ", in " + f.Function
	}
	return text
}

// Detail says in one clause what is wrong.
func (f *Finding) Detail() string {
	switch w := f.Witness; {
	case f.Verdict == Invalid:
		var broken []string
		for _, p := range f.Problems {
			if !slices.Contains(broken, p.Rule) {
				broken = append(broken, p.Rule)
			}
		}
		return "it breaks " + strings.Join(broken, ", ")
	case f.Verdict == Crash:
		return f.Crash.Message
	case w == nil:
		return f.Why
	case f.Verdict == Reconvergence:
		return "each lane takes the same path, but different lanes meet"
	case w.Through != "":
		return fmt.Sprintf("%s, but only through %s", w.change(), w.Through)
	case w.Kind == PoisonInput:
		return w.change() + ", on an input with poison or undef"
	default:
		return w.change()
	}
}

func (w *Witness) change() string {
	if w.returns {
		return "the earlier run " + w.Values[0] + ", and the later one returns"
	}
	if w.ends {
		return "the run used to finish, and now " + w.Values[1]
	}
	return fmt.Sprintf("%s was %s and is now %s", w.What, w.Values[0], w.Values[1])
}
