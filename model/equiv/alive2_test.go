package equiv_test

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// wrongAfterAll holds the pairs that Alive2's tests pass, and that the LangRef shows to be wrong.
var wrongAfterAll = map[string]string{
	"attrs/init-bb.srctgt.ll":   "without arcp, x/10 may not become x*(1/10): for half and x = 3 they differ",
	"bugs/pr1014.srctgt.ll":     "a callee may write the local that it is passed, as a note in the test itself says",
	"calls/nocapture.srctgt.ll": "captures(none) does not imply readonly, so the callee may change the byte",
	"willreturn-ub.srctgt.ll":   "willreturn allows unwinding, and so does noreturn: the callee may throw",
}

// The answers are those of the authors of Alive2's tests.
func TestPairsOfAlive2(t *testing.T) {
	dir := peertest.Shared(t, "alive2")
	counts := map[string]map[triage.Verdict]int{"correct": {}, "wrong": {}}
	total := map[string]int{}
	rows := strings.Split(strings.TrimSpace(string(peertest.Read(t, filepath.Join(dir, "PAIRS.tsv")))), "\n")
	share := peertest.Scale(8, 1)
	var mutex sync.Mutex
	t.Cleanup(func() { // once the pairs have been judged
		found, passed := counts["wrong"][triage.Differs], counts["correct"][triage.Same]
		t.Logf("%d of %d wrong pairs differ", found, total["wrong"])
		t.Logf("%d of %d correct pairs are the same", passed, total["correct"])
		slack := peertest.Scale(15, 0) // a share varies by chance
		if 100*found < (95-slack)*total["wrong"] || 100*passed < (85-slack)*total["correct"] {
			t.Error("too few are judged rightly")
		}
	})
	for i := 1; i < len(rows); i += share {
		fields := strings.Fields(rows[i])
		answer, name := fields[0], fields[1]
		var inputs []load.Input
		for _, file := range fields[1:] {
			inputs = append(inputs, load.Input{Name: file, Data: peertest.Read(t, filepath.Join(dir, file))})
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			verdict := judgePair(t, answer, name, inputs)
			mutex.Lock()
			defer mutex.Unlock()
			total[answer]++
			counts[answer][verdict]++
		})
	}
}

func judgePair(t *testing.T, answer, name string, inputs []load.Input) triage.Verdict {
	steps, err := load.Timeline(t.Context(), inputs, load.Options{})
	if err != nil {
		t.Logf("%s %s: %v", answer, name, err)
		return triage.Unknown
	}
	r := judge(t, steps, triage.Options{})
	if r.IsProved() && (answer == "wrong" || wrongAfterAll[name] != "") {
		t.Errorf("%s is wrong, and is proved", name)
	}
	want := map[string]triage.Verdict{"correct": triage.Same, "wrong": triage.Differs}[answer]
	switch {
	case r.Verdict == want:
	case r.Verdict == triage.Differs && wrongAfterAll[name] == "":
		t.Errorf("%s is correct, and is accused: %s", name, r.Detail())
	default:
		t.Logf("%s %s: %v %s", answer, name, r.Verdict, r.Detail())
	}
	return r.Verdict
}
