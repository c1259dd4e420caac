package align

import (
	"math/rand/v2"
	"testing"

	"github.com/cfgstep/cfgstep/model/timeline"
)

func randomLog(r *rand.Rand) *timeline.Timeline {
	steps := []timeline.Step{{Pass: "input", Source: &timeline.Source{Line: 1}}}
	for range r.IntN(40) {
		pass, function := string(rune('a'+r.IntN(4))), []string{"", "f", "g"}[r.IntN(3)]
		steps = append(steps, timeline.Step{Pass: pass, Func: function, Kind: timeline.Edit, Source: &timeline.Source{Line: 1}})
	}
	return timeline.New(steps...)
}

// longestCommon is the slow and obvious twin of commonRuns.
func longestCommon(a, b []run) int {
	prev := make([]int, len(b)+1)
	for _, x := range a {
		next := make([]int, len(b)+1)
		for j, y := range b {
			next[j+1] = max(next[j], prev[j+1])
			if x.key == y.key {
				next[j+1] = prev[j] + 1
			}
		}
		prev = next
	}
	return prev[len(b)]
}

func TestEveryPassHasOneRowAndTheMostArePaired(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		own, other := randomLog(r), randomLog(r)
		a := New(own, other, "")
		var steps [2]int
		paired := 0
		for i, row := range a.Rows[1:] {
			for side, ran := range row.Ran {
				if ran {
					steps[side]++
				}
				if row.Spans[side].Last != steps[side] || ran && a.Steps[side].Step(steps[side]).Func != row.Func {
					t.Fatalf("seed %d: row %d is %+v, at steps %v", seed, i+1, row, steps)
				}
			}
			if row.Ran[Own] && a.RowOf(steps[Own]) != i+1 {
				t.Fatalf("seed %d: step %d is in row %d, not %d", seed, steps[Own], i+1, a.RowOf(steps[Own]))
			}
			if row.Ran[Own] && row.Ran[Other] && row.Spans[Own].Pass == row.Spans[Other].Pass {
				paired++
			}
		}
		if steps != [2]int{Own: own.Len() - 1, Other: other.Len() - 1} {
			t.Fatalf("seed %d: the rows end at steps %v", seed, steps)
		}
		if want := longestCommon(runsOf(own, ""), runsOf(other, "")); paired != want {
			t.Fatalf("seed %d: %d passes are paired, and %d could be", seed, paired, want)
		}
	}
}
