package analyses_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/phrase"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/analyses"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
)

// graphs returns a module of random functions, with self loops, repeated targets, irreducible cycles and dead blocks.
func graphs() string {
	var text strings.Builder
	for seed := range peertest.Scale(80, 500) {
		fmt.Fprintf(&text, "define void @f%d(i32 %%n) {\n", seed)
		program := peertest.RandomProgram(uint64(seed), 10+seed%50)
		for b, succs := range program.Succs {
			if seed%2 == 0 && b+1 < len(program.Succs) { // so that every block is reached
				succs = append(succs, b+1)
			}
			if len(succs) == 0 {
				fmt.Fprintf(&text, "b%d:\nret void\n", b)
				continue
			}
			fmt.Fprintf(&text, "b%d:\nswitch i32 %%n, label %%b%d [", b, succs[0])
			for i, to := range succs[1:] {
				fmt.Fprintf(&text, " i32 %d, label %%b%d", i, to)
			}
			text.WriteString(" ]\n")
		}
		text.WriteString("}\n")
	}
	return text.String()
}

// eachGraph runs a pass on the graphs, and hands each function's steps to a test.
func eachGraph(t *testing.T, pass timeline.Pass, test func(x *flow.Facts, steps []*timeline.Step)) {
	m := passtest.Read(t, graphs())
	tl, _ := passtest.Run(t, m, pass)
	steps := map[string][]*timeline.Step{}
	for n := 1; n < tl.Len(); n++ {
		if s := tl.Step(n); s.Changed {
			t.Fatalf("step %d changes the program", n)
		} else if s.Notes != nil {
			steps[s.Func] = append(steps[s.Func], s)
		}
	}
	for _, f := range m.Funcs {
		test(flow.Analyze(f), steps[f.Name])
	}
}

func last(steps []*timeline.Step) timeline.Notes { return steps[len(steps)-1].Notes() }

// printed is what opt says of one function, by the names of blocks.
type printed struct {
	idom     map[string]string
	frontier map[string][]string
}

func askOpt(t *testing.T) map[string]printed {
	cmd := exec.CommandContext(t.Context(), peertest.Tool(t, "opt"), "-disable-output",
		"-passes=print<domtree>,print<domfrontier>")
	cmd.Stdin = strings.NewReader(graphs())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %.600s", err, out)
	}
	all, name := map[string]printed{}, regexp.MustCompile(`b\d+`)
	var current printed
	var path []string
	for line := range strings.Lines(string(out)) {
		var level int
		if function, ok := strings.CutPrefix(line, "DominatorTree for function: "); ok {
			current = printed{map[string]string{}, map[string][]string{}}
			all[strings.TrimSpace(function)] = current
			path = []string{""}
		} else if _, err := fmt.Sscanf(strings.TrimSpace(line), "[%d]", &level); err == nil {
			path = append(path[:level], name.FindString(line))
			current.idom[path[level]] = path[level-1]
		} else if strings.Contains(line, "DomFrontier for BB") {
			names := name.FindAllString(line, -1)
			current.frontier[names[0]] = names[1:]
		}
	}
	return all
}

// Both the pass and package flow, from which the view takes them, must agree with opt.
func TestDominatorsAgainstOpt(t *testing.T) {
	answers, thirdRounds := askOpt(t), 0
	eachGraph(t, analyses.Dominators, func(x *flow.Facts, steps []*timeline.Step) {
		f, want := x.Func, answers[x.Func.Name]
		if len(want.idom) != len(x.Graph().RPO) {
			t.Fatalf("%s: opt has %d blocks in its tree", f.Name, len(want.idom))
		}
		inPhase := func(phase string) int {
			return slices.IndexFunc(steps, func(s *timeline.Step) bool { return s.Phase == phase })
		}
		if inPhase("round 3") >= 0 {
			thirdRounds++
		}
		tree, final := steps[inPhase("tree")].Notes(), last(steps)
		frontiers := flow.Frontiers(x.Graph(), x.Dom())
		for i, b := range x.Graph().RPO {
			idom := want.idom[f.Label(b)]
			if i > 0 && (tree.Blocks[b].Text != "idom "+idom || f.Label(x.Dom().Idom(b)) != idom) {
				t.Errorf("%s: %s has %s, and opt says %s", f.Name, f.Label(b), tree.Blocks[b].Text, idom)
			}
			frontier := phrase.Each(frontiers[b], f.Label)
			shown := "DF {" + strings.Join(phrase.Some(frontier, 6), ", ") + "}"
			slices.Sort(frontier)
			if !slices.Equal(frontier, slices.Sorted(slices.Values(want.frontier[f.Label(b)]))) ||
				final.Blocks[b].Text != shown {
				t.Errorf("%s: %s has %s, and opt says %s", f.Name, f.Label(b), final.Blocks[b].Text, want.frontier[f.Label(b)])
			}
		}
	})
	if thirdRounds == 0 {
		t.Error("no set shrank in a second round")
	}
}

func isIrreducible(x *flow.Facts) bool {
	return slices.ContainsFunc(x.Loops().All, (*flow.Loop).Irreducible)
}

func TestT1T2AgreesWithTheLoopForest(t *testing.T) {
	verdicts := map[bool]int{}
	eachGraph(t, analyses.T1T2, func(x *flow.Facts, steps []*timeline.Step) {
		stuck := len(last(steps).Table) > 1
		verdicts[stuck]++
		if stuck != isIrreducible(x) || len(last(steps).Regions.Looping) > 0 {
			t.Errorf("%s ends with %v", x.Func.Name, last(steps).Table)
		}
		for i, s := range steps {
			if strings.HasPrefix(s.Reason, "T1:") {
				b := s.Blocks[0]
				if !steps[i-1].Notes().Regions.Looping[b] || s.Notes().Regions.Looping[b] {
					t.Errorf("%s: the picture does not lose an edge at: %s", x.Func.Name, s.Reason)
				}
			}
		}
	})
	t.Logf("%d reducible and %d irreducible", verdicts[false], verdicts[true])
	if len(verdicts) < 2 {
		t.Error("all graphs are of one kind")
	}
}

// The natural loop of a header is what it dominates and can reach it again without leaving that.
func TestLoopsAgainstTheirDefinition(t *testing.T) {
	eachGraph(t, analyses.Loops, func(x *flow.Facts, steps []*timeline.Step) {
		g, want := x.Graph(), map[ir.BlockID]string{}
		for _, h := range g.RPO { // outer headers come first
			for _, latch := range g.Preds(h) {
				if !x.Dom().Dominates(h, latch) {
					continue
				}
				for _, b := range g.RPO {
					if b == h || g.Path(b, latch, h) != nil {
						want[b] = "loop " + x.Func.Label(h)
					}
				}
			}
		}
		notes := last(steps)
		for _, b := range g.RPO {
			if got, _, _ := strings.Cut(notes.Blocks[b].Text, ","); got != want[b] {
				t.Errorf("%s: %s is in %q, want %q", x.Func.Name, x.Func.Label(b), got, want[b])
			}
		}
	})
}

func TestRelooperOnlyAddsCode(t *testing.T) {
	eachGraph(t, analyses.Relooper, func(x *flow.Facts, steps []*timeline.Step) {
		for i, s := range steps {
			var code strings.Builder
			placed := 0
			for _, line := range s.Notes().Listing {
				code.WriteString(line.Text + "\n")
				if line.Aside != "" && line.Text != "…" {
					placed++
				}
			}
			text := code.String()
			if placed != i+1 || strings.Count(text, "{") != strings.Count(text, "}") {
				t.Fatalf("%s after %d blocks:\n%s", x.Func.Name, i+1, text)
			}
			for _, jump := range regexp.MustCompile(`break to (\w+)`).FindAllStringSubmatch(text, -1) {
				if !strings.Contains(text, "before "+jump[1]+" {") {
					t.Fatalf("%s: %s has nothing to leave:\n%s", x.Func.Name, jump[0], text)
				}
			}
			if !isIrreducible(x) && strings.Contains(text, "goto") {
				t.Fatalf("%s is reducible:\n%s", x.Func.Name, text)
			}
		}
	})
}

func BenchmarkDominators(b *testing.B) { passtest.Benchmark(b, analyses.Dominators, false) }
func BenchmarkLoops(b *testing.B)      { passtest.Benchmark(b, analyses.Loops, false) }
func BenchmarkT1T2(b *testing.B)       { passtest.Benchmark(b, analyses.T1T2, false) }
func BenchmarkRelooper(b *testing.B)   { passtest.Benchmark(b, analyses.Relooper, false) }
