package diff_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes"
)

func readDOT(t *testing.T, text []byte) *timeline.Timeline {
	t.Helper()
	tl, err := load.Timeline(t.Context(), []load.Input{{Name: "g.dot", Data: text}}, load.Options{})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return tl
}

func randomDOT(rng *rand.Rand) []byte {
	size := 3 + rng.IntN(6)
	text := []byte("digraph {\n")
	for b := range size {
		text = fmt.Appendf(text, "n%d -> n%d\n", b, b+1)
		for range rng.IntN(3) {
			text = fmt.Appendf(text, "n%d -> n%d\n", b, 1+rng.IntN(size))
		}
	}
	return append(text, '}')
}

// What the editor is given and hands back untouched must show no change.
func TestAStepOfDOTReadsBackTheSame(t *testing.T) {
	for seed := range uint64(40) {
		calls, err := passes.Parse([]string{"structurize", "goto-elim"}[seed%4/3])
		if err != nil {
			t.Fatal(err)
		}
		tl, err := passes.Run(t.Context(), readDOT(t, randomDOT(rand.New(rand.NewPCG(seed, 1)))), calls, passes.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for n := range tl.Len() {
			m, _ := tl.At(n)
			text, err := m.Dialect.Write(m, ".dot")
			if err != nil {
				t.Fatal(err)
			}
			again, _ := readDOT(t, text).At(0)
			for _, f := range diff.Compare(m, again, diff.Options{}).Funcs {
				if f.Changed() {
					t.Fatalf("seed %d, step %d: %v\n%s", seed, n, f.Changes(), text)
				}
			}
		}
	}
}
