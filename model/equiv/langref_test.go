package equiv_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// A rule is a pair of programs, and the verdicts on the change from one to the other.
//
// In testdata it starts with a line such as "== differs, same: title". The first
// verdict is on the change as it is written, {{before|after}}, and the second, if
// any, on its reverse.
type rule struct {
	title    string
	texts    [2]string
	verdicts []string
}

var change = regexp.MustCompile(`(?s)\{\{(.*?)\|(.*?)\}\}`)

func rules(t *testing.T) (all []rule) {
	paths, err := filepath.Glob("testdata/*.ll.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no cases: ", err)
	}
	for _, path := range paths {
		for _, text := range strings.Split(string(peertest.Read(t, path)), "\n== ")[1:] {
			head, text, _ := strings.Cut(text, "\n")
			verdicts, title, _ := strings.Cut(head, ": ")
			texts := [2]string{change.ReplaceAllString(text, "$1"), change.ReplaceAllString(text, "$2")}
			all = append(all, rule{title, texts, strings.Split(verdicts, ", ")})
		}
	}
	return all
}

func open(t *testing.T, texts ...string) *timeline.Timeline {
	t.Helper()
	var inputs []load.Input
	for _, text := range texts {
		inputs = append(inputs, load.Input{Name: "input", Data: []byte(text)})
	}
	steps, err := load.Timeline(t.Context(), inputs, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return steps
}

func judge(t *testing.T, steps *timeline.Timeline, o triage.Options) *triage.Result {
	t.Helper()
	r, err := triage.Search(t.Context(), steps, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRulesOfLLVM(t *testing.T) {
	for _, r := range rules(t) {
		t.Run(r.title, func(t *testing.T) {
			t.Parallel()
			for side, want := range r.verdicts {
				steps := open(t, r.texts[side], r.texts[1-side])
				got := judge(t, steps, triage.Options{})
				if got.Verdict.String() != want {
					t.Errorf("verdict %d should be %s: %s", side+1, want, got.Summary())
				}
				if got.Witness == nil {
					continue
				}
				again := judge(t, steps, triage.Options{Func: got.Function, Input: got.Witness.Input})
				if again.Summary() != got.Summary() {
					t.Errorf("%s\nbut on %v: %s", got.Summary(), got.Witness.Input, again.Summary())
				}
			}
		})
	}
}

// A case that LLVM would refuse shows nothing about its rules.
func TestRulesAreValidLLVM(t *testing.T) {
	all := rules(t)
	for i := 0; i < len(all); i += peertest.Scale(40, 1) {
		for _, text := range all[i].texts {
			if _, err := peertest.Try(t, []byte(text), "opt-22", "-disable-output"); err != nil {
				t.Errorf("%s: %v", all[i].title, err)
			}
		}
	}
}
