package proof_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv/proof"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/smt"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
)

func timelineOf(t testing.TB, texts ...[]byte) *timeline.Timeline {
	t.Helper()
	var inputs []load.Input
	for i, text := range texts {
		inputs = append(inputs, load.Input{Name: fmt.Sprint("input", i), Data: text})
	}
	steps, err := load.Timeline(t.Context(), inputs, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return steps
}

func ends(t testing.TB, steps *timeline.Timeline) (modules [2]*ir.Module) {
	t.Helper()
	for side, step := range [2]int{0, steps.Len() - 1} {
		m, err := steps.At(step)
		if err != nil {
			t.Fatal(err)
		}
		modules[side] = m
	}
	return modules
}

// gates is what triage allows the proof of one pair.
const gates = 200_000

const noEntry = "there is no entry"

// prove tries each entry that is not internal, with no run before it, and returns why one is not proved.
func prove(t testing.TB, modules [2]*ir.Module, claims *[]smt.Claim) (why string) {
	t.Helper()
	var programs [2]*sem.Program
	for side, m := range modules {
		var err error
		if programs[side], err = sem.NewProgram(m); err != nil {
			t.Fatal(err)
		}
	}
	prover := proof.New(programs[0], programs[1], gates)
	prover.Claims = claims
	why = noEntry
	for _, e := range programs[0].Entries() {
		later, ok := programs[1].Entry(e.Name)
		if e.Internal {
			continue
		} else if !ok {
			return e.Name + " is gone"
		}
		if f := prover.Prove(t.Context(), programs[0].Lower(e), programs[1].Lower(later), nil).Failure; f != nil {
			return fmt.Sprint(f.Funcs[0].Name, " ", f.Place(), ": ", f.Clause())
		}
		why = ""
	}
	return why
}

// applied returns a program before and after some passes, and whether they all went through.
func applied(t testing.TB, text []byte, list string) ([2]*ir.Module, bool) {
	t.Helper()
	calls, err := passes.Parse(list)
	if err != nil {
		t.Fatal(err)
	}
	steps, err := passes.Run(t.Context(), timelineOf(t, text), calls, passes.Options{})
	if err != nil {
		return [2]*ir.Module{}, false
	}
	return ends(t, steps), true
}

// A tally counts proofs by the kind of program.
type tally map[string]*[2]int

func (c tally) add(t *testing.T, kind, name, why string) {
	t.Helper()
	if c[kind] == nil {
		c[kind] = new([2]int)
	}
	c[kind][1]++
	if why == "" {
		c[kind][0]++
	} else {
		t.Logf("%s, %s: %s", kind, name, why)
	}
}

func (c tally) demand(t *testing.T, percent int) {
	t.Helper()
	for _, kind := range slices.Sorted(maps.Keys(c)) {
		proved, all := c[kind][0], c[kind][1]
		t.Logf("%s: %d of %d are proved", kind, proved, all)
		if 100*proved < percent*all {
			t.Errorf("%s: that is under %d%%", kind, percent)
		}
	}
	if len(c) == 0 {
		t.Error("nothing was tried")
	}
}

// recheck has z3 judge the claims of some proofs.
func recheck(t *testing.T, claims []smt.Claim) {
	t.Helper()
	var script strings.Builder
	script.WriteString("(set-option :timeout 300)\n(set-logic QF_UFBV)\n")
	for _, claim := range claims {
		fmt.Fprintf(&script, "(push)\n%v(pop)\n", claim)
	}
	answers := strings.Fields(string(peertest.Run(t, []byte(script.String()), "z3", "-in")))
	if len(answers) != len(claims) {
		t.Fatalf("z3 gave %d answers to %d claims: %.200s", len(answers), len(claims), answers)
	}
	confirmed := 0
	for i, answer := range answers {
		if answer == "unsat" {
			confirmed++
		} else if answer != "unknown" {
			t.Errorf("z3 answers %s to\n%v", answer, claims[i])
		}
	}
	t.Logf("z3 confirms %d of %d claims", confirmed, len(claims))
	if 10*confirmed < 9*len(claims) || confirmed == 0 {
		t.Error("that is too few")
	}
}
