package rules_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
)

func readLLVM(t testing.TB, text []byte) *ir.Module {
	t.Helper()
	m, err := llvm.Read(text, llvm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func verifyLLVM(t testing.TB, text []byte) error {
	t.Helper()
	_, err := peertest.Try(t, text, "opt", "-passes=verify", "-disable-output")
	return err
}

// spellLLVM turns an entry of testdata/llvm.txt into a module.
func (s sketch) spellLLVM() []byte {
	personality := "personality ptr @g"
	if strings.Contains(s.title, "(no personality)") {
		personality = ""
	}
	body := strings.NewReplacer("|", "\n", ";", "\n", "INVOKE", "invoke i32 @g(i32 0)").Replace(s.blocks)
	return fmt.Appendf(nil, "declare i32 @g(i32)\ndefine i32 @f(i32 %%x) %s {\n%s\n}\n", personality, body)
}

func TestLLVMSketches(t *testing.T) {
	for _, s := range sketchesIn(t, "testdata/llvm.txt") {
		t.Run(s.title, func(t *testing.T) { expect(t, check(t, readLLVM(t, s.spellLLVM())), s.want...) })
	}
}

func TestLLVMSketchesAgainstVerifier(t *testing.T) {
	for _, s := range sketchesIn(t, "testdata/llvm.txt") {
		if err := verifyLLVM(t, s.spellLLVM()); (err != nil) != (len(s.want) > 0) {
			t.Errorf("%s: the verifier says %v", s.title, err)
		}
	}
}

// The checker relies on each phi and pad having a result.
func TestVoidPhisAndPadsAreNotRead(t *testing.T) {
	for _, in := range []string{"phi void [ undef, %a ]", "landingpad void cleanup"} {
		text := sketch{blocks: "a: br label %b | b: " + in + "; unreachable"}.spellLLVM()
		if _, err := llvm.Read(text, llvm.Options{}); err == nil {
			t.Errorf("%s is read", in)
		}
	}
}

func TestLLVMCorpus(t *testing.T) {
	for _, file := range peertest.Corpus(t, "llvm") {
		if file.Verdict != "accepted" {
			continue
		}
		problems := check(t, readLLVM(t, peertest.Read(t, file.Path)))
		if rules.Errors(problems) > 0 {
			t.Errorf("%s is valid, but has problems:%s", file.Name, listing(problems))
		}
	}
}

// A textMutator makes random mistakes in one function of LLVM IR. It edits the text, because the writer would put some
// mistakes right, such as the number of a phi's entries.
type textMutator struct {
	rng   *rand.Rand
	f     *ir.Func
	lines []string // of the function, from its define to its last instruction
	log   []string
}

var (
	localName = regexp.MustCompile(`%[\w.]+|\bnone\b`)
	phiEntry  = regexp.MustCompile(`\[ [^\]"]*, %[\w.]+ \]`)
	caseValue = regexp.MustCompile(`i32 \d+, label`)
	unwindsTo = regexp.MustCompile(`unwind (to caller|label %[\w.]+)`)
	// These lines continue an instruction.
	continuation = regexp.MustCompile(`\n\s+(to label|cleanup\b|catch |filter |i\d+ -?\d+, label|\])`)
)

func pickOne[T any](rng *rand.Rand, list []T) T { return list[rng.IntN(len(list))] }

// rewrite replaces one random match of a pattern.
func (mu *textMutator) rewrite(pattern *regexp.Regexp, with func(line, match string) string) {
	for range 200 {
		i := 1 + mu.rng.IntN(len(mu.lines)-1)
		line := mu.lines[i]
		matches := pattern.FindAllStringIndex(line, -1)
		if matches == nil {
			continue
		}
		at := pickOne(mu.rng, matches)
		if strings.HasPrefix(line[at[1]:], " = ") {
			continue
		}
		mu.lines[i] = line[:at[0]] + with(line, line[at[0]:at[1]]) + line[at[1]:]
		if mu.lines[i] != line {
			mu.log = append(mu.log, line+" => "+mu.lines[i])
			return
		}
	}
}

func (mu *textMutator) anyLabel() string { return "%" + pickOne(mu.rng, mu.f.Labels).Name }

// otherName returns a label for a label, and for a value another of its type. A phi may get one of any type.
func (mu *textMutator) otherName(line, name string) string {
	named := func(s ir.Symbol) bool { return "%"+s.Name == name }
	if slices.ContainsFunc(mu.f.Labels, named) {
		return mu.anyLabel()
	}
	other := pickOne(mu.rng, mu.f.Values)
	old := slices.IndexFunc(mu.f.Values, named)
	switch {
	case strings.Contains(line, "@llvm."): // intrinsics have rules of their own
	case name == "none", strings.Contains(line, " phi "), old >= 0 && mu.f.Values[old].Type == other.Type:
		return "%" + other.Name
	}
	return name
}

// takeInstruction removes a random line that is no label.
func (mu *textMutator) takeInstruction() (at int, line string) {
	for !strings.HasPrefix(line, "  ") {
		at = 1 + mu.rng.IntN(len(mu.lines)-1)
		line = mu.lines[at]
	}
	mu.lines = slices.Delete(mu.lines, at, at+1)
	return at, line
}

func (mu *textMutator) mutate() {
	switch mu.rng.IntN(12) {
	default:
		mu.rewrite(localName, mu.otherName)
	case 0:
		mu.rewrite(phiEntry, func(_, entry string) string { return entry + ", " + entry })
	case 1:
		mu.rewrite(regexp.MustCompile(`, `+phiEntry.String()), func(_, _ string) string { return "" })
	case 2:
		mu.rewrite(caseValue, func(_, _ string) string { return fmt.Sprintf("i32 %d, label", mu.rng.IntN(6)) })
	case 3, 4:
		mu.rewrite(unwindsTo, func(_, _ string) string {
			return pickOne(mu.rng,
				[]string{"unwind to caller", "unwind label " + mu.anyLabel(), "unwind label " + mu.anyLabel()})
		})
	case 5:
		_, line := mu.takeInstruction()
		mu.log = append(mu.log, "delete "+line)
	case 6, 7:
		at, line := mu.takeInstruction()
		to := min(max(at+mu.rng.IntN(11)-5, 2), len(mu.lines))
		mu.lines = slices.Insert(mu.lines, to, line)
		mu.log = append(mu.log, fmt.Sprint("move by ", to-at, line))
	}
}

// mutateText returns a module with one or two mistakes, and what they were.
func mutateText(text string, m *ir.Module, seed int) ([]byte, []string) {
	mu := &textMutator{rng: rand.New(rand.NewPCG(uint64(seed), 3))}
	for mu.f == nil || len(mu.f.Labels) < 3 {
		mu.f = pickOne(mu.rng, m.Funcs)
	}
	lines := strings.Split(text, "\n")
	start, end := int(mu.f.Head[0].Line)-1, int(mu.f.Tail[0].Line)-1
	mu.lines = slices.Clone(lines[start:end])
	for range 1 + seed%5/4 {
		mu.mutate()
	}
	return []byte(strings.Join(slices.Concat(lines[:start], mu.lines, lines[end:]), "\n")), mu.log
}

// validLLVM returns modules in which everything has a name, and each instruction one line.
func validLLVM(t *testing.T) (texts []string) {
	add := func(text []byte) {
		named := peertest.Run(t, text, "opt", "-S", "-passes=instnamer")
		texts = append(texts, continuation.ReplaceAllString(string(named), " $1"))
	}
	for _, flags := range []string{
		"-O1 --target=x86_64-linux-gnu", "-O1 --target=x86_64-windows-msvc",
		"-O0 --target=x86_64-windows-msvc -Xclang -disable-O0-optnone", "-O2 --target=wasm32 -fwasm-exceptions",
	} {
		args := append(strings.Fields(flags), "-w", "-S", "-emit-llvm", "testdata/exceptions.cpp", "-o", "-")
		add(peertest.Run(t, nil, "clang", args...))
	}
	add(peertest.Gencfg(t, "irreducible", 14, 1, "--ssa", "--format=ll-cpu"))
	return texts
}

func TestMutationsAgainstVerifier(t *testing.T) {
	texts := validLLVM(t)
	var modules []*ir.Module
	for _, text := range texts {
		modules = append(modules, readLLVM(t, []byte(text)))
		expect(t, check(t, modules[len(modules)-1]))
	}
	counts := map[string]int{}
	for seed := range peertest.Scale(150, 3000) {
		text, log := mutateText(texts[seed%len(texts)], modules[seed%len(texts)], seed/len(texts))
		verdict := verifyLLVM(t, text)
		m, err := llvm.Read(text, llvm.Options{})
		outcome, said := "unreadable", fmt.Sprint(err)
		if err == nil {
			errors := errorsOf(t, m)
			outcome, said = "valid", listing(errors)
			if len(errors) > 0 {
				outcome = errors[0].Rule
			}
		}
		if (outcome == "valid") != (verdict == nil) {
			t.Errorf("seed %d, %q: the verifier says %.300v, and we say: %s", seed, log, verdict, said)
		}
		counts[outcome]++
	}
	t.Log(counts)
}

func BenchmarkCheckLLVM(b *testing.B) {
	m := readLLVM(b, peertest.Gencfg(b, "structured", 10_000, 1, "--ssa", "--format=ll"))
	b.ReportAllocs()
	for b.Loop() {
		rules.Check(m, rules.Options{})
	}
}
