package triage

// Optimizers have latent faults that need a poison argument, or only add a false
// attribute. They are real, but seldom the bug that the user came with. So a walk
// goes on past them, and findings are ranked by how surely a machine would show them.

import (
	"slices"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/sem"
)

// A WitnessKind says what it takes to see a difference. A greater one is easier to see.
type WitnessKind uint8

// The kinds of witness.
const (
	PoisonInput WitnessKind = iota // the input holds poison or undef
	Latent                         // the later result is poison, undef or undefined behaviour, which a machine may hide
	Ordinary                       // ordinary values go in, and other ordinary values come out
)

// String returns the kind's name in JSON output.
func (k WitnessKind) String() string { return [...]string{"poison-input", "latent", "ordinary"}[k] }

func kindOf(w *equiv.Witness, traits sem.Traits) WitnessKind {
	switch {
	case w.Spoilt:
		return PoisonInput
	case traits.HasPoison && !w.Concrete:
		return Latent
	}
	return Ordinary
}

// Describe says where a witness starts and of what kind it is, as a clause.
func (w *Witness) Describe() string {
	start := "from a call of one function"
	if w.FromMain {
		start = "from the program's entry point"
	}
	return start + [...]string{
		PoisonInput: "; it needs poison or undef as input, which no caller may ever pass",
		Latent:      ", with ordinary values; the new result is poison or undefined, which a machine may not show",
		Ordinary:    ", with ordinary values",
	}[w.Kind]
}

// isStart reports whether an entry is main or a shader's.
func isStart(e sem.Entry) bool { return e.Main || e.Stage || e.Lanes > 0 }

// differsRank returns the rank of a witness by exact operations.
func differsRank(fromMain bool, kind WitnessKind) int {
	rank := int(Differs) + int(kind)
	if fromMain {
		rank += int(Ordinary) + 1
	}
	return rank
}

// rank orders findings. A broken rule ends a walk, and gives way to an earlier witness of ordinary input.
func (f *Finding) rank() int {
	switch f.Verdict {
	case Differs:
		return differsRank(f.Witness.FromMain, f.Witness.Kind)
	case Invalid:
		return differsRank(false, Latent)
	}
	return int(f.Verdict)
}

// outranks reports whether f is to be reported rather than another finding.
func (f *Finding) outranks(other *Finding) bool {
	return f.rank() > other.rank() || f.rank() == other.rank() && f.Step < other.Step
}

// best returns the index of the finding to report.
func best(findings []Finding) (at int) {
	for i := range findings {
		if findings[i].outranks(&findings[at]) {
			at = i
		}
	}
	return at
}

// A findingKind is what a walk lists only the first finding of.
type findingKind struct {
	function string
	rank     int
}

// note lists a finding, unless its function has one of the same rank.
func (w *walk) note(f Finding) {
	kind := findingKind{f.Function, f.rank()}
	if w.listed[kind] {
		return
	}
	w.listed[kind] = true
	if f.Witness != nil {
		loser := f.Witness
		if w.leader.Witness == nil || f.outranks(&w.leader) {
			loser, w.leader = w.leader.Witness, f
		}
		if loser != nil {
			loser.exhibit = nil
		}
	}
	w.findings = append(w.findings, f)
}

// isSettled reports whether the walk may stop, since no later step could be reported.
func (w *walk) isSettled() bool {
	highest := differsRank(w.hasStart, Ordinary)
	return slices.ContainsFunc(w.findings, func(f Finding) bool { return f.Verdict == Invalid || f.rank() >= highest })
}
