package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/spirv"
)

// A sketch is one entry of testdata/sketches.txt.
type sketch struct {
	title, blocks string
	want          []string
}

func sketches(t testing.TB) []sketch { return sketchesIn(t, "testdata/sketches.txt") }

func sketchesIn(t testing.TB, path string) (all []sketch) {
	for _, entry := range strings.Split(string(peertest.Read(t, path)), "\n== ")[1:] {
		lines := strings.Split(strings.TrimSpace(entry), "\n")
		all = append(all, sketch{lines[0], lines[1], lines[2:]})
	}
	return all
}

func (s sketch) env() string {
	if strings.Contains(s.title, "(1.6)") {
		return "spv1.6"
	}
	return "spv1.3"
}

// assemble spells a sketch out. It knows sel, loop, goto, if, switch and ret,
// and takes anything else as assembly, with + for the | of a mask.
func (s sketch) assemble() []byte {
	var text strings.Builder
	switch {
	case strings.Contains(s.title, "(kernel)"):
		text.WriteString("OpCapability Kernel\nOpCapability Addresses\nOpMemoryModel Physical32 OpenCL\nOpEntryPoint Kernel %main \"main\"\n")
	case strings.Contains(s.title, "(reconverges)"):
		text.WriteString("OpCapability Shader\nOpExtension \"SPV_KHR_maximal_reconvergence\"\nOpMemoryModel Logical GLSL450\n" +
			"OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main MaximallyReconvergesKHR\n")
	default:
		text.WriteString("OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n")
	}
	text.WriteString("%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%bool = OpTypeBool\n%int = OpTypeInt 32 0\n" +
		"%ptr = OpTypePointer Function %int\n%yes = OpConstantTrue %bool\n%one = OpConstant %int 1\n%main = OpFunction %void None %fn\n")
	short := map[string]string{"sel": "OpSelectionMerge%s None", "loop": "OpLoopMerge%s None", "goto": "OpBranch%s",
		"if": "OpBranchConditional %%yes%s", "switch": "OpSwitch %%one%s", "ret": "OpReturn%s"}
	for block := range strings.SplitSeq(s.blocks, "|") {
		label, body, _ := strings.Cut(block, ":")
		fmt.Fprintf(&text, "%%%s = OpLabel\n", strings.TrimSpace(label))
		for in := range strings.SplitSeq(body, ";") {
			words := strings.Fields(in)
			format, ok := short[words[0]]
			if !ok {
				fmt.Fprintln(&text, strings.ReplaceAll(in, "+", "|"))
				continue
			}
			var operands strings.Builder
			for i, target := range words[1:] {
				if i > 0 && words[0] == "switch" {
					fmt.Fprint(&operands, " ", i)
				}
				fmt.Fprint(&operands, " %", target)
			}
			fmt.Fprintf(&text, format+"\n", operands.String())
		}
	}
	return []byte(text.String() + "OpFunctionEnd\n")
}

func read(t testing.TB, data []byte, env string) *ir.Module {
	t.Helper()
	m, err := spirv.Read(data, spirv.Options{TargetEnv: env})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func draw(t testing.TB, blocks string) *ir.Module {
	t.Helper()
	return read(t, sketch{blocks: blocks}.assemble(), "spv1.3")
}

func listing(problems []rules.Problem) string {
	var text strings.Builder
	for _, p := range problems[:min(len(problems), 8)] {
		fmt.Fprintf(&text, "\n  %d: %v[%s]: %s", p.Line, p.Severity, p.Rule, p.Message)
	}
	return text.String()
}

// expect compares problems with lines of the form "SEVERITY RULE TEXT".
func expect(t *testing.T, problems []rules.Problem, want ...string) {
	t.Helper()
	if !slices.EqualFunc(problems, want, func(p rules.Problem, line string) bool {
		text, ok := strings.CutPrefix(line, p.Severity.String()+" "+p.Rule)
		return ok && strings.Contains(p.Message, strings.TrimSpace(text))
	}) {
		t.Errorf("want %q, got %d:%s", want, len(problems), listing(problems))
	}
}

// check is rules.Check, and holds each problem to what Problem promises.
func check(t testing.TB, m *ir.Module) []rules.Problem {
	t.Helper()
	problems := rules.Check(m, rules.Options{})
	broken := slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return rules.Broken(m, flow.Analyze(f), rules.Options{}) != nil })
	if broken != (rules.Errors(problems) > 0) {
		t.Errorf("Broken says %v, and Check says:%s", broken, listing(problems))
	}
	for _, p := range problems {
		f := m.Funcs[m.FuncNamed(p.Func)]
		_, sound := rules.Lookup(p.Rule)
		sound = sound && len(p.Blocks) > 0 && p.Brief != "" && len(strings.Fields(p.Brief)) <= 5 &&
			strings.HasSuffix(p.Message, ".") && len(p.Message) < 1500 && !strings.Contains(p.Message, "%!")
		for _, e := range p.Edges {
			sound = sound && f.Block(e.To) != nil && slices.Contains(f.Block(e.From).Targets(), e.To)
		}
		if !sound {
			t.Errorf("malformed problem: %+v", p)
		}
	}
	return problems
}

func TestSketches(t *testing.T) {
	for _, s := range sketches(t) {
		t.Run(s.title, func(t *testing.T) {
			problems := check(t, read(t, s.assemble(), s.env()))
			t.Log(listing(problems))
			expect(t, problems, s.want...)
		})
	}
}

func TestSketchesAgainstValidator(t *testing.T) {
	for _, s := range sketches(t) {
		binary, err := peertest.Try(t, s.assemble(), "spirv-as", "--target-env", s.env(), "-", "-o", "-")
		if err == nil {
			err = peertest.Validate(t, binary, s.env())
		}
		if invalid := len(s.want) > 0 && strings.HasPrefix(s.want[0], "error"); invalid != (err != nil) {
			t.Errorf("%s: the validator says %v", s.title, err)
		}
	}
}

func TestClassify(t *testing.T) {
	f := draw(t, "a: goto h | h: loop m c; goto s | s: sel j; switch j x y | x: if m y | y: sel k; if b k | b: goto j |"+
		"k: if c z | z: goto j | j: goto c | c: if h m | m: ret").Funcs[0]
	x := flow.Analyze(f)
	var got []string
	for b := range f.Blocks() {
		for _, to := range b.Targets() {
			if kind := rules.Classify(x, b.ID, to); kind != rules.Plain {
				got = append(got, fmt.Sprint(f.Label(b.ID), f.Label(to), " ", kind))
			}
		}
	}
	want := []string{"xm break", "xy fall-through", "bj switch break", "kc continue", "zj switch break", "jc continue", "ch back edge", "cm break"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if kind := rules.Classify(x, f.Entry(), x.Graph().RPO[2]); kind != rules.Irregular {
		t.Errorf("a jump into the loop is %v", kind)
	}
}
