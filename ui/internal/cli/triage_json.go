package cli

import (
	"cmp"

	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/source"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// A triageRecord is a result in JSON.
type triageRecord struct {
	File     string `json:"file,omitempty"` // in a folder
	Verdict  string `json:"verdict"`
	Step     *int   `json:"step"` // null for same, except under --all
	Pass     string `json:"pass"`
	Function string `json:"function"`
	Replay   string `json:"replay"`
	Summary  string `json:"summary"`

	BisectLimit   int               `json:"opt_bisect_limit,omitempty"`
	Crash         *crashRecord      `json:"crash,omitempty"`
	Cause         *triageRecord     `json:"likely_cause,omitempty"`
	Caveat        string            `json:"caveat,omitempty"`
	Suspects      []string          `json:"suspects,omitempty"`
	Problems      []problemRecord   `json:"problems,omitempty"`
	Input         map[string]string `json:"input,omitempty"`
	Kind          string            `json:"witness_kind,omitempty"`
	FromMain      *bool             `json:"from_main,omitempty"`
	Before        []string          `json:"before,omitempty"`
	After         []string          `json:"after,omitempty"`
	Divergence    string            `json:"first_difference,omitempty"`
	Source        string            `json:"source,omitempty"`
	Through       string            `json:"through,omitempty"`
	Maximal       *bool             `json:"maximal_reconvergence,omitempty"`
	Others        []string          `json:"others,omitempty"`
	InputProblems []problemRecord   `json:"input_problems,omitempty"`
	Skipped       []string          `json:"skipped,omitempty"`
	Compared      int               `json:"steps_compared,omitempty"`
	Groups        int               `json:"groups,omitempty"`
	Unrunnable    int               `json:"steps_not_runnable,omitempty"`
	Vacuous       []string          `json:"always_undefined,omitempty"`
	Inputs        int               `json:"inputs"`
	Edges         int               `json:"edges"`
	Missed        []string          `json:"edges_not_reached,omitempty"`
	Proved        bool              `json:"proved"`
	StepsProved   int               `json:"steps_proved,omitempty"`
	Assumptions   []string          `json:"proofs_assume,omitempty"`
	Unproved      []string          `json:"not_proved,omitempty"`
}

type crashRecord struct {
	Message string   `json:"message,omitempty"`
	Stack   []string `json:"stack,omitempty"`
	Line    int      `json:"line"`
}

func problemRecords(t *timeline.Timeline, step int, problems []rules.Problem) (records []problemRecord) {
	if len(problems) == 0 {
		return nil
	}
	m, err := t.At(step)
	if err != nil {
		return nil
	}
	span, sources := t.Spans()[t.SpanOf(step)], source.At(t, step, nil)
	for _, p := range problems {
		records = append(records, newProblemRecord(t, span, sources, m.Funcs[m.FuncNamed(p.Func)], p))
	}
	return records
}

func newTriageRecord(t *timeline.Timeline, r *triage.Result, replay string) triageRecord {
	record := triageRecord{
		Verdict:       r.Verdict.String(),
		Function:      r.Function,
		Replay:        replay,
		Summary:       r.Summary(),
		Caveat:        r.Caveat,
		Suspects:      phrase.Each(r.Suspects, triage.StepName.String),
		Problems:      problemRecords(t, r.Step, r.Problems),
		Others:        phrase.Each(r.Others, func(f triage.Finding) string { return f.Summary() }),
		InputProblems: problemRecords(t, r.InputStep, r.InputProblems),
		Skipped:       phrase.Each(r.Skipped, triage.Skip.String),
		Compared:      r.Compared,
		Groups:        r.Groups,
		Unrunnable:    r.Unrunnable,
		Vacuous:       r.Vacuous,
		Inputs:        r.Evidence.Inputs,
		Edges:         r.Evidence.Edges,
	}
	if r.Verdict == triage.Same {
		record.Missed = phrase.Each(r.Evidence.Missed, triage.MissedEdge.String)
		proofs := r.Evidence.Proofs
		record.Proved, record.StepsProved = r.IsProved(), proofs.Steps
		record.Assumptions = proofs.Assumes.Clauses()
		record.Unproved = phrase.Each(proofs.Failures, triage.Unproved.String)
	} else {
		record.Step, record.Pass = &r.Step, r.Pass
	}
	if source := t.Step(r.Step).Source; source != nil && r.Verdict > triage.Unknown {
		record.BisectLimit = source.Bisect.Limit
	}
	if c := r.Crash; c != nil {
		record.Crash = &crashRecord{c.Message, c.Stack, c.Line}
	}
	if r.Cause != nil {
		cause := newTriageRecord(t, &triage.Result{Finding: *r.Cause}, replay)
		record.Cause = &cause
	}
	if r.Witness != nil {
		record.addWitness(r.Witness)
	}
	return record
}

func (record *triageRecord) addWitness(w *triage.Witness) {
	record.Input = map[string]string{}
	for _, s := range w.Input {
		record.Input[s.Name] = s.Value
	}
	record.Before, record.After = w.Results[0], w.Results[1]
	record.Kind, record.FromMain = w.Kind.String(), &w.FromMain
	record.Source = w.Source
	record.Through = w.Through
	record.Divergence = cmp.Or(w.Divergence, w.Regrouping)
	if w.Regrouping != "" {
		record.Maximal = &w.Maximal
	}
}
