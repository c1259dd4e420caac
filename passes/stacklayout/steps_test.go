package stacklayout

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/shape"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/model/yul"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

func record(t testing.TB, m *ir.Module, passes ...timeline.Pass) *timeline.Timeline {
	t.Helper()
	steps := timeline.Of(m, "a.yul")
	for _, pass := range passes {
		var err error
		if steps, err = steps.Record(t.Context(), "pass", "", pass); err != nil {
			t.Fatal(err)
		}
	}
	return steps
}

// listingAt returns the lines of a step's notes, with single spaces.
func listingAt(s *timeline.Step) (lines []string) {
	for _, n := range s.Notes().Listing {
		lines = append(lines, strings.Join(strings.Fields(n.Text), " "))
	}
	return lines
}

func TestARevisitShowsWhatIsMissing(t *testing.T) {
	steps := record(t, read(t, "{ let n := gas() for { let i } lt(i, n) { i := add(i, 1) } { log0(0, 0) } }"), Run)
	n := 1
	for steps.Step(n).Phase != revisitPhase {
		n++
	}
	s := steps.Step(n)
	want := "`for1.cond` needs `i` and `n`, which the jump back from `for1.post` does not supply, " +
		"so `entry`, `for1.cond`, `for1.body` and `for1.post` are reopened."
	if s.Reason != want || len(s.Blocks) != 4 {
		t.Errorf("%v: %s", s.Blocks, s.Reason)
	}
	before, after := listingAt(s), listingAt(steps.Step(steps.Len()-1))
	if !slices.Contains(before, "for1.post: [1 i]") || !slices.Contains(after, "for1.post: [n 1 i]") {
		t.Errorf("before:\n%q\nafter:\n%q", before, after)
	}
	if first := listingAt(steps.Step(1)); strings.Contains(strings.Join(first, ""), "[") {
		t.Errorf("the first step knows a layout: %q", first)
	}
}

func TestEachStepOfABlockThatRevertsMarksALine(t *testing.T) {
	steps := record(t, read(t, "{ if gas() { revert(0, 0) } }"), Run)
	for n := 1; n < steps.Len(); n++ {
		if s := steps.Step(n); !slices.ContainsFunc(s.Notes().Listing, func(n timeline.Note) bool { return n.Marked }) {
			t.Errorf("step %d marks no line: %s", n, s.Reason)
		}
	}
}

func TestEveryStepCanBeShown(t *testing.T) {
	phases := map[string]bool{}
	for _, s := range generated(peertest.Scale(6, 100)) {
		m := read(t, s.Text)
		steps := record(t, m, Run)
		last := map[string]*timeline.Step{}
		for n := 1; n < steps.Len(); n++ {
			step := steps.Step(n)
			phases[step.Phase], last[step.Func] = true, step
			if step.Changed || Phases[step.Phase] == "" || strings.Contains(step.Reason, "%!") || !strings.HasSuffix(step.Reason, ".") {
				t.Fatalf("%s, step %d in %q: %s", s.name, n, step.Phase, step.Reason)
			}
			if n%7 == 0 && !slices.ContainsFunc(step.Notes().Listing, func(n timeline.Note) bool { return n.Marked }) {
				t.Fatalf("%s: step %d marks no line: %s", s.name, n, step.Reason)
			}
		}
		for _, f := range m.Funcs {
			lines, err := Lines(m, f)
			notes := last[f.Name].Notes().Listing
			if err != nil || !strings.HasPrefix(notes[len(notes)-1].Text, "…") &&
				!slices.EqualFunc(lines, notes, func(l Line, n timeline.Note) bool { return l.Shown == n.Text }) {
				t.Fatalf("%s: the last step of %s is not what Lines gives (%v)", s.name, f.Name, err)
			}
		}
	}
	if len(phases) != len(Phases) {
		t.Errorf("only these phases had steps: %v", phases)
	}
}

func TestTooDeepNamesThePlaceAndTheRestIsLaidOut(t *testing.T) {
	m := read(t, string(peertest.Read(t, peertest.Cases(t, "cases/yul_stack_too_deep_live_across_loop.yul")[0])))
	problems := problemsOf(m)
	want := "In settle, before i := 0 on line 23, n is 1 slot too deep for SWAP16; 19 variables are live there: " +
		"total, v17, v16, v15, v14, v13, v12, v11, v10, v9, v8, v7, v6, v5, v4, v3, v2, v1, n. " +
		"The stack has 20 slots: 19 for variables, 1 for return addresses."
	if p := problems[0]; len(problems) != 7 || p.Message != want || p.Line != 23 || p.Func != "settle" || p.Rule != "stack-too-deep" {
		t.Errorf("%d problems, and the first is %+v", len(problems), p)
	}
	steps, refusals := record(t, m, Run), 0
	for n := range steps.Len() {
		if steps.Step(n).Failed {
			refusals++
		}
	}
	assembly, err := Assembly(m)
	if text := string(assembly); refusals != len(problems) || err != nil || !strings.Contains(text, "\nSSTORE\n") || !strings.Contains(text, "; not laid out: In settle") {
		t.Errorf("%d refusals, %v, and\n%s", refusals, err, text)
	}
	if _, err := Bytecode(m); err == nil || err.Error() != want {
		t.Errorf("bytecode: %v", err)
	}
}

// crowded returns statements that load n values, and then use them in the same order.
func crowded(n int) string {
	var loads, uses strings.Builder
	for i := range n {
		fmt.Fprintf(&loads, "let v%d := sload(%[1]d)\n", i)
		fmt.Fprintf(&uses, "log0(v%d, v%[1]d)\n", i)
	}
	return loads.String() + uses.String() + uses.String()
}

func TestAFunctionThatIsNeverCalledIsNoProblem(t *testing.T) {
	for call, want := range map[string]bool{"": false, "f()": true, "stop() f()": false} {
		if got := len(problemsOf(read(t, "{"+call+" function f() {"+crowded(18)+"} }"))) > 0; got != want {
			t.Errorf("after %q: %v", call, got)
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	m := read(t, "{"+crowded(40)+"}")
	l, err := newLayouter(m, m.Funcs[0])
	if err != nil {
		t.Fatal(err)
	}
	l.budget = 100_000
	if err := l.run(); err == nil || !strings.Contains(err.Error(), "given up on line") {
		t.Errorf("got %v", err)
	}
	tall := "{ pop(" + strings.Repeat("add(", 1100) + "1" + strings.Repeat(", gas())", 1100) + ") }"
	if p := problemsOf(read(t, tall)); len(p) != 1 || p[0].Severity != rules.Error || !strings.Contains(p[0].Message, "more than the 1024") {
		t.Errorf("got %v", p)
	}
	junky := "{" + strings.Repeat("{ let a := gas() let b := gas() for {} lt(a, b) {} { a := add(a, b) } log0(a, 0) }\n", 600) + "}"
	if problems := problemsOf(read(t, junky)); len(problems) > 0 {
		t.Errorf("junk piles up: %s", problems[0].Message)
	}
}

func TestRefusals(t *testing.T) {
	graph, err := shape.ReadDOT([]byte("digraph { a -> b }"), 0)
	if err != nil {
		t.Fatal(err)
	}
	branching := read(t, "{ f() function f() { if gas() { log0(0, 0) } } }")
	for want, steps := range map[string]*timeline.Timeline{
		"needs Yul, and this is DOT":   record(t, graph, Run),
		"Another pass has rewritten f": record(t, branching, structurize.Run, Run),
	} {
		if s := steps.Step(steps.Len() - 1); !s.Failed || !strings.Contains(s.Reason, want) {
			t.Errorf("got %s, want %s", s.Reason, want)
		}
	}
	for text, want := range map[string]string{
		`object "a" { code { pop(datasize("b")) } object "b" { code {} } }`: `a needs PUSH datasize("b")`,
		`{ pop(loadimmutable("x")) }`:                                       `loadimmutable("x")`,
		`{ setimmutable(0, "x", 1) }`:                                       `SETIMMUTABLE "x"`,
		`{ pop(linkersymbol("l.sol:L")) }`:                                  `linkersymbol("l.sol:L")`,
		`object "a" { code {} } object "b" { code {} }`:                     `both "a" and "b"`,
		"{" + strings.Repeat("log0(1, 2) ", 14000) + "}":                    "the limit is 65535",
	} {
		if _, err := Bytecode(read(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v", text, err)
		}
	}
}

func TestOutputs(t *testing.T) {
	m := read(t, `object "a\n" { code { if memoryguard(0x100) { verbatim_1i_0o(hex"50", 7) } } object "b" { code { datacopy(0, dataoffset("b"), 1) } } }`)
	assembly, err := Assembly(m)
	want := `; object "a\n"|PUSH2 0x0100|PUSH2 @a\n/if1.then|JUMPI|JUMPDEST ; a\n/if1.end|STOP|JUMPDEST ; a\n/if1.then|PUSH1 0x07|VERBATIM 0x50|` +
		`PUSH2 @a\n/if1.end|JUMP|; object "b"|PUSH1 0x01|PUSH dataoffset("b")|PUSH0|CODECOPY|STOP|`
	if got := strings.ReplaceAll(string(assembly), "\n", "|"); got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	if code, err := Bytecode(m); string(code) != "610100610009575b005b60075061000756\n" {
		t.Errorf("got %s, %v", code, err)
	}
}

func TestBytecodeOfAnInnerObject(t *testing.T) {
	m := read(t, `object "a" { code { pop(datasize("b")) } object "b" { code { sstore(1, 2) } } }`)
	if code, err := BytecodeAround(m, m.Funcs[m.FuncNamed("b")]); string(code) != "600260015500\n" {
		t.Errorf("got %s, %v", code, err)
	}
}

func FuzzLayout(f *testing.F) {
	f.Add("{ function f(a) -> r { switch a case 0 { leave } default { r := f(r) } } for { let i } f(i) {} { if i { break } } }")
	f.Add("{" + crowded(17) + "}")
	f.Add(generate(1))
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := yul.Read([]byte(text), 0); err == nil && len(text) < 4000 {
			replayAll(t, "the input", m)
			record(t, m, Run)
			if _, err := Assembly(m); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// large returns a function of about so many blocks, in loops, ifs and switches.
func large(blocks int) string {
	const unit = `for { let i := 0 } lt(i, n) { i := add(i, 1) } { if eq(i, a) { continue } b := add(b, i) }
		switch and(b, 3) case 0 { a := mul(a, b) } case 1 { sstore(a, n) } default { r := xor(r, a) }
		`
	return "{ sstore(0, f(gas(), 1, 2)) function f(n, a, b) -> r {\n" + strings.Repeat(unit, blocks/10) + "} }"
}

func BenchmarkLayout(b *testing.B) {
	for _, blocks := range []int{1000, 10_000, 100_000} {
		text := large(blocks)
		m := read(b, text)
		b.Run(fmt.Sprint("read/", blocks), func(b *testing.B) {
			for b.Loop() {
				read(b, text)
			}
		})
		b.Run(fmt.Sprint("check/", blocks), func(b *testing.B) {
			for b.Loop() {
				if problems := problemsOf(m); problems != nil {
					b.Fatal(problems[0].Message)
				}
			}
		})
		b.Run(fmt.Sprint("record/", blocks), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(record(b, m, Run).Len()), "steps")
			}
		})
	}
	steps := record(b, read(b, large(10_000)), Run)
	b.Run("notes/10000", func(b *testing.B) {
		for b.Loop() {
			steps.Step(steps.Len() - 5000).Notes()
		}
	})
}
