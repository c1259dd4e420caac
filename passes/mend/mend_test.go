package mend_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/passes/mend"
)

// editMain returns m after an edit of its function main, and whether the edit was made.
func editMain(t *testing.T, m *ir.Module, edit timeline.Pass) (*ir.Module, bool) {
	t.Helper()
	tl, err := timeline.Of(m, "input").Record(t.Context(), "edit", mainOf(m).Name, edit)
	if err != nil {
		t.Fatal(err)
	}
	return passtest.At(t, tl, tl.Len()-1), !tl.Spans()[1].Failed
}

// mainOf returns the largest function.
func mainOf(m *ir.Module) *ir.Func {
	return slices.MaxFunc(m.Funcs, func(a, b *ir.Func) int { return len(a.Labels) - len(b.Labels) })
}

func pick[T any](rng *rand.Rand, list []T) T { return list[rng.IntN(len(list))] }

func randomEdge(rng *rand.Rand, g *flow.Graph) (from, to ir.BlockID) {
	branching := slices.DeleteFunc(slices.Clone(g.Blocks), func(b ir.BlockID) bool { return len(g.Succs(b)) == 0 })
	from = pick(rng, branching)
	return from, pick(rng, g.Succs(from))
}

func randomSplit(rng *rand.Rand, f *ir.Func) timeline.Pass {
	g := flow.New(f)
	if rng.IntN(2) == 0 {
		return mend.SplitEdge(randomEdge(rng, g))
	}
	b := pick(rng, g.Blocks)
	return mend.SplitBlock(b, rng.IntN(len(f.Block(b).Instrs)))
}

// eachProgram runs a test on generated programs with phis.
func eachProgram(t *testing.T, test func(t *testing.T, rng *rand.Rand, m *ir.Module)) {
	for seed := range peertest.Scale(4, 60) {
		for _, format := range []string{"spvasm", "ll", "dot"} {
			t.Run(fmt.Sprint(format, seed), func(t *testing.T) {
				family := []string{"reducible", "irreducible"}[seed%2]
				text := peertest.Gencfg(t, family, 20, seed, "--ssa", "--fuel=60", "--format="+format)
				test(t, rand.New(rand.NewPCG(uint64(seed), 1)), passtest.Read(t, text))
			})
		}
	}
}

// acceptValues demands that phis, dominance and the order of blocks are right.
func acceptValues(t *testing.T, m *ir.Module) {
	t.Helper()
	for _, id := range rules.Broken(m, flow.Analyze(mainOf(m)), rules.Options{}) {
		if rule, _ := rules.Lookup(id); !rule.Structural() {
			t.Fatalf("it breaks %s:\n%s", id, passtest.Text(t, m))
		}
	}
	switch m.Dialect.Forms()[0] {
	case ".ll":
		peertest.Run(t, passtest.Write(t, m, ".ll"), "opt", "-passes=verify", "-disable-output")
	case ".dot":
		passtest.Read(t, passtest.Text(t, m))
	default:
		// spirv-val stops at its first objection. It looks at the order of blocks, then at structure, and only then at
		// dominance and phis. So structure is taken out of its sight.
		if err := peertest.Validate(t, withoutShaderRules(t, m), "spv1.6"); err != nil {
			t.Fatalf("%v\n%s", err, passtest.Text(t, m))
		}
	}
}

func TestRandomEditsLeaveValuesRight(t *testing.T) {
	eachProgram(t, func(t *testing.T, rng *rand.Rand, m *ir.Module) {
		retargeted := 0
		for range 6 {
			g := flow.New(mainOf(m))
			from, old := randomEdge(rng, g)
			var made bool
			m, made = editMain(t, m, mend.Retarget(from, old, pick(rng, g.Blocks)))
			if made {
				retargeted++
			}
			m, _ = editMain(t, m, randomSplit(rng, mainOf(m)))
			acceptValues(t, m)
		}
		if retargeted < 3 {
			t.Errorf("only %d of 6 edges were retargeted", retargeted)
		}
	})
}

func TestSplittingKeepsBehaviour(t *testing.T) {
	eachProgram(t, func(t *testing.T, rng *rand.Rand, input *ir.Module) {
		const splits = 20
		m := input
		for range splits {
			m, _ = editMain(t, m, randomSplit(rng, mainOf(m)))
		}
		if added := len(mainOf(m).Labels) - len(mainOf(input).Labels); added != splits {
			t.Errorf("%d splits add %d blocks", splits, added)
		}
		acceptValues(t, m)
		if err := equiv.Alike(t.Context(), input, m, 4); err != nil {
			t.Error(err)
		}
	})
}

func TestRetargetingPastABlockKeepsThePhisValue(t *testing.T) {
	m := passtest.Read(t, `define i32 @f(i1 %c, i1 %d) {
entry:
  br i1 %c, label %a, label %b
a:
  br i1 %d, label %join, label %end
b:
  br label %join
join:
  %x = phi i32 [ 1, %a ], [ 2, %b ]
  br label %end
end:
  %y = phi i32 [ %x, %join ], [ 3, %a ]
  ret i32 %y
}`)
	blocks := flow.New(m.Funcs[0]).Blocks
	tl, after := passtest.Run(t, m, mend.Retarget(blocks[2], blocks[3], blocks[4]))
	passtest.Said(t, tl, "y takes 2")
	if err := equiv.Alike(t.Context(), m, after, 16); err != nil {
		t.Error(err)
	}
}

func TestDeclaringByHandRestoresAShader(t *testing.T) {
	input := passtest.Read(t, peertest.Gencfg(t, "structured", 30, 3, "--ssa"))
	m := input
	for b := range mainOf(input).Blocks() {
		_, decl := mend.Declaration(b)
		if decl == nil {
			continue
		}
		edits := []timeline.Pass{
			mend.RemoveMerge(b.ID), mend.SetMerge(b.ID, b.ID), mend.SetMerge(b.ID, decl.Targets[0]),
		}
		if decl.Kind == ir.LoopMerge {
			loop := mend.SetLoop(b.ID, decl.Targets[0], decl.Targets[1])
			edits = append(edits, loop, mend.RemoveContinue(b.ID), loop)
		}
		for _, edit := range edits {
			before := passtest.Text(t, m)
			m, _ = editMain(t, m, edit)
			if passtest.Text(t, m) == before {
				t.Fatalf("an edit of block %d changes nothing", b.ID)
			}
		}
	}
	if got := passtest.Text(t, m); got != passtest.Text(t, input) {
		t.Errorf("got\n%s", got)
	}
}

// TestFixesMendWhatLLCBreaks follows the safe fixes of the modules that llc makes invalid.
func TestFixesMendWhatLLCBreaks(t *testing.T) {
	var failures, mended, errors, fixes int
	for seed := 1; failures < peertest.Scale(6, 50) && seed < 200; seed++ {
		flags := []string{"--format=ll", "--fuel=200", "--ssa"}[:2+seed%2]
		source := peertest.Gencfg(t, []string{"structured", "reducible"}[seed/2%2], 20+seed*11%41, 1000+seed, flags...)
		binary, err := peertest.Try(t, source, "llc", "-O0", "-filetype=obj", "-o", "-")
		if err != nil || peertest.Validate(t, binary, "spv1.6") == nil {
			continue
		}
		failures++
		input := passtest.ReadFor(t, binary, "spv1.6")
		for _, p := range rules.Check(input, rules.Options{}) {
			if p.Severity == rules.Error {
				errors++
				if mend.IsSafe(p) {
					fixes++
				}
			}
		}
		m, _ := editMain(t, input, mend.FixAll(rules.Options{}))
		if rules.Errors(rules.Check(m, rules.Options{})) == 0 {
			mended++
		} else {
			m, _ = editMain(t, m, mend.Restructure)
		}
		if err := passtest.Objection(t, m, "spv1.6"); err != nil {
			t.Errorf("seed %d: %.300v", seed, err)
		}
		if err := equiv.Alike(t.Context(), input, m, 4); err != nil {
			t.Errorf("seed %d: %.300v", seed, err)
		}
	}
	if failures == 0 {
		t.Skip("this llc makes no invalid module")
	}
	t.Logf("%d of %d errors have a safe fix, and fixes alone mend %d of %d modules", fixes, errors, mended, failures)
	if 3*mended < failures {
		t.Error("that is less than a third")
	}
}

// withoutShaderRules returns a generated shader as a library of kernels, to which no rule of structure applies.
func withoutShaderRules(t *testing.T, m *ir.Module) []byte {
	text := shaderOnly.ReplaceAllString(passtest.Text(t, m), "")
	text = strings.NewReplacer("StorageBuffer", "CrossWorkgroup", "Logical GLSL450", "Physical64 OpenCL").Replace(text)
	text = runtimeArray.ReplaceAllString(text, "OpTypeVector $1 4")
	text = "OpCapability Kernel\nOpCapability Addresses\nOpCapability Linkage\n" + text
	return peertest.Run(t, []byte(text), "spirv-as", "-", "-o", "-")
}

var runtimeArray = regexp.MustCompile(`OpTypeRuntimeArray (\S+)`)
var shaderOnly = regexp.MustCompile(`(?m)^\s*Op(Capability|EntryPoint|ExecutionMode|Decorate|MemberDecorate) .*$`)
