package gotoelim_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/interp"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/samples"
)

// trace returns the first of the input's blocks that a program of
// peertest.Program visits. Every branch depends on all values before it.
func trace(t *testing.T, routine *interp.Routine, input *ir.Func, word, fuel int) (blocks []ir.BlockID, ended bool) {
	t.Helper()
	in, err := routine.Parse([]interp.Setting{{Name: "0:0", Value: fmt.Sprint(word)}})
	if err != nil {
		t.Fatal(err)
	}
	run, err := routine.Trace(t.Context(), in, fuel)
	if err != nil || run.End != interp.Finished && run.End != interp.Exhausted || run.Guess != "" {
		t.Fatalf("the run is %v: %s%s (%v)", run.End, run.Why, run.Guess, err)
	}
	for _, v := range run.Visits {
		if input.Block(v.Block) != nil {
			blocks = append(blocks, v.Block)
		}
	}
	return blocks, run.End == interp.Finished
}

func program(t *testing.T, m *ir.Module) *interp.Program {
	t.Helper()
	p, err := interp.Load(m)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// keepsTraces runs each step on some inputs, and compares the blocks visited.
func keepsTraces(t *testing.T, p peertest.Program, inputs int) *timeline.Timeline {
	t.Helper()
	const fuel, slowdown = 400, 2
	m := passtest.Read(t, p.Shader())
	tl, _ := eliminate(t, m)
	wants, ends := make([][]ir.BlockID, inputs), make([]bool, inputs)
	for n := range tl.Len() {
		routine := program(t, passtest.At(t, tl, n)).Routine("main")
		for word := range inputs {
			if n == 0 {
				wants[word], ends[word] = trace(t, routine, m.Funcs[0], word, fuel)
				continue
			}
			want, got, ended := wants[word], []ir.BlockID(nil), false
			for more := slowdown * fuel; more < 1000*fuel && !ended && (ends[word] || len(got) < len(want)); more *= 4 {
				got, ended = trace(t, routine, m.Funcs[0], word, more)
			}
			if !ends[word] {
				got = got[:min(len(got), len(want))]
			}
			if !slices.Equal(got, want) || ends[word] && !ended {
				t.Fatalf("%v, input %d, step %d (%s):\n got %v\nwant %v", p, word, n, tl.Step(n).Reason, got, want)
			}
		}
	}
	return tl
}

func TestEveryStepKeepsTheTrace(t *testing.T) {
	steps, said := 0, map[string]int{}
	kinds := []string{"Out: ", "leaves a break", "Lift: ", "now also entered", "already passes", "to the top of its body", "what lies between",
		"becomes a loop", "tested directly", "becomes an else", "Nothing tests", "starts false"}
	graphs := peertest.Scale(150, 20000)
	var mu sync.Mutex
	t.Run("graphs", func(t *testing.T) {
		const batch = 50
		for first := 0; first < graphs; first += batch {
			t.Run(fmt.Sprint(first), func(t *testing.T) {
				t.Parallel()
				for seed := first; seed < first+batch; seed++ {
					tl := keepsTraces(t, peertest.RandomProgram(uint64(seed), []int{8, 12, 24}[seed%3]), 3)
					mu.Lock()
					steps += tl.Len() - 1
					for n := range tl.Len() {
						for _, words := range kinds {
							said[words] += strings.Count(tl.Step(n).Reason, words)
						}
					}
					mu.Unlock()
				}
			})
		}
	})
	t.Logf("%d graphs, %d steps: %v", graphs, steps, said)
	for _, words := range kinds {
		if said[words] == 0 {
			t.Errorf("no step says %q", words)
		}
	}
}

// On this graph, turning the rest into an else as soon as a jump leaves an if
// sends the path 1, 2, 6 on to 8.
func TestElseWaitsUntilNoJumpCanEnterTheIf(t *testing.T) {
	keepsTraces(t, peertest.ParseProgram("0>1; 1>3,2; 2>6; 3>7,4; 4>5; 5>8; 6>7", false), 16)
}

func TestRareStepsKeepTheTrace(t *testing.T) {
	for words, graph := range map[string]string{
		"the break moves in": "0>1; 1>2; 2>3,4; 3>5; 4>1,5",
		"already goes back":  "0>1; 1>1,2; 2>1,3; 3>1,4; 4>1,5",
		"nothing left in it": "0>1; 1>2; 2>11,3; 3>4; 4>5,18; 5>6; 6>17,7,14; 7>8; 8>9; 9>10; 10>11; 14>15; 15>16; 16>11,17; 17>18,14; 18>19",
	} {
		passtest.Said(t, keepsTraces(t, peertest.ParseProgram(graph, true), 8), words)
	}
}

// Only the rules of structure and order may be broken while gotos are left.
func TestEveryStepIsWellFormed(t *testing.T) {
	for seed := range uint64(peertest.Scale(60, 3000)) {
		p := peertest.RandomProgram(seed, 16)
		tl, _ := eliminate(t, passtest.Read(t, p.Shader()))
		for n := range tl.Len() {
			s, m := tl.Step(n), passtest.At(t, tl, n)
			if s.Notes == nil {
				continue
			}
			notes := s.Notes()
			for _, problem := range rules.Check(m, rules.Options{}) {
				if rule, _ := rules.Lookup(problem.Rule); notes.Title == "no goto left" || !rule.Structural() && rule.ID != "block-order" {
					t.Fatalf("%v, step %d: %s\n%s", p, n, problem.Message, text(notes))
				}
			}
			checkListing(t, s, notes, m.Funcs[0])
		}
	}
}

// checkListing demands true counts and marks, distinct keys, and places that exist.
func checkListing(t *testing.T, s *timeline.Step, notes timeline.Notes, f *ir.Func) {
	t.Helper()
	tree, keys, marked := text(notes), map[int]bool{0: true}, ""
	if gotos := fmt.Sprint(strings.Count(tree, "goto "), " goto"); !strings.HasPrefix(strings.Replace(notes.Title, "no", "0", 1), gotos) {
		t.Fatalf("%s, says the title of\n%s", notes.Title, tree)
	}
	for _, n := range notes.Listing {
		if keys[n.Key] || n.Placed && n.Instr >= 0 && !slices.ContainsFunc(f.Block(n.Block).Instrs, func(in *ir.Instr) bool { return in.ID == n.Instr }) {
			t.Fatalf("%+v has a key that is taken, or no place, in\n%s", n, tree)
		}
		if keys[n.Key] = true; n.Marked {
			marked += n.Text + "\n"
		}
	}
	if s.Phase == "move gotos" && !strings.HasPrefix(s.Reason, "Close") {
		if to := f.Label(s.Blocks[len(s.Blocks)-1]); !strings.Contains(marked, "goto "+to+"\n") || !strings.Contains(marked, to+": ") {
			t.Fatalf("the goto to %s and its label are not marked in\n%s", to, tree)
		}
	}
}

// With ids that stay, a move changes a few blocks however large the function.
func TestAMoveChangesFewBlocks(t *testing.T) {
	tl, _ := eliminate(t, passtest.Read(t, peertest.Gencfg(t, "irreducible", 80, 3, "--ssa")))
	for n := 1; n < tl.Len(); n++ {
		s, changed := tl.Step(n), 0
		if s.Phase != "move gotos" && s.Phase != "lower" {
			continue
		}
		f := diff.Compare(passtest.At(t, tl, n-1), passtest.At(t, tl, n), diff.Options{SameIDs: true}).Funcs[0]
		for _, section := range f.Sections() {
			if section.State != diff.Same {
				changed++
			}
		}
		if changed > 12 || s.Phase == "lower" && changed > 0 {
			t.Errorf("%d blocks change in step %d: %s", changed, n, s.Reason)
		}
	}
}

func TestStepsOfSeveralFunctionsAtOnce(t *testing.T) {
	m := passtest.Locals(7, 2).GLSL(t)
	tl, _ := eliminate(t, m)
	var group sync.WaitGroup
	for n := 1; n < tl.Len(); n += 1 + tl.Len()/peertest.Scale(12, 1000) {
		group.Go(func() {
			step, err := tl.At(n)
			if err == nil {
				err = equiv.Alike(t.Context(), m, step, 3)
			}
			if err != nil {
				t.Errorf("step %d: %v", n, err)
			}
		})
	}
	group.Wait()
}

func TestSample(t *testing.T) {
	sample, err := samples.Find("goto-elim")
	if err != nil {
		t.Fatal(err)
	}
	data, err := sample.Data()
	if err != nil {
		t.Fatal(err)
	}
	tl, m := eliminate(t, passtest.Read(t, data))
	var story strings.Builder
	for n := 1; n < tl.Len(); n++ {
		s := tl.Step(n)
		if fmt.Fprintf(&story, "%d %s: %s\n", n, s.Phase, s.Reason); s.Notes != nil {
			story.WriteString(text(s.Notes()))
		}
	}
	peertest.Golden(t, "testdata/sample.txt", story.String()+passtest.Text(t, m))
	for _, move := range []string{"Out: ", "Lift: ", "In: ", "Close: "} {
		passtest.Said(t, tl, move)
	}
}
