package simplify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/gotoelim"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
	"github.com/cfgstep/cfgstep/passes/simplify"
	"github.com/cfgstep/cfgstep/passes/ssa"
	"github.com/cfgstep/cfgstep/passes/structurize"
)

func blocks(m *ir.Module) int {
	return passtest.Count(m, func(in *ir.Instr) bool { return in.Kind.IsTerminator() })
}

func switches(m *ir.Module) int {
	return passtest.Count(m, func(in *ir.Instr) bool { return in.Kind == ir.Switch })
}

// The functions come from GLSL, since gencfg's have code in every block and leave nothing to simplify.
func TestAfterStructurizeOnLavapipe(t *testing.T) {
	changed := 0
	for seed := range uint64(peertest.Scale(1, 50)) {
		source := passtest.Locals(seed, peertest.Scale(4, 10))
		m := source.GLSL(t)
		_, before := passtest.Try(t, m, ssa.Promote, ssa.Eliminate, structurize.Strip, structurize.Run)
		_, after := passtest.Run(t, before, simplify.Run)
		source.Agree(t, seed, m, after)
		for i, f := range after.Funcs {
			if f != before.Funcs[i] {
				changed++
			}
		}
		t.Logf("%d functions run, %d changed", (int(seed)+1)*len(source), changed)
	}
	if changed == 0 {
		t.Error("no function changed")
	}
}

// With its code gone, nearly every block of a random graph only jumps.
func TestEveryStepKeepsTheRulesOnEmptyGraphs(t *testing.T) {
	dropped := 0
	for seed := range uint64(peertest.Scale(40, 1000)) {
		p := peertest.RandomProgram(seed, 5+int(seed%20))
		restructure := structurize.Run
		if seed%3 == 0 {
			restructure = gotoelim.Run
		}
		_, m := passtest.Run(t, passtest.Read(t, emptyShader(p, seed)), restructure)
		if seed%2 == 0 {
			_, m = passtest.Run(t, m, ssa.Promote)
		}
		t.Run(p.String(), func(t *testing.T) {
			tl, after := passtest.Run(t, m, simplify.Run)
			if equiv.Alike(t.Context(), m, m, 4) == nil { // some graphs never end
				passtest.EveryStepAlike(t, tl)
			}
			if seed%uint64(peertest.Scale(8, 1)) == 0 {
				passtest.Accept(t, after)
			}
			dropped += blocks(m) - blocks(after)
		})
	}
	t.Logf("%d blocks dropped", dropped)
	if dropped == 0 {
		t.Error("no block was dropped")
	}
}

// emptyShader returns a graph in which one block in four stores its number. Some branches are switches.
func emptyShader(p peertest.Program, seed uint64) string {
	var text strings.Builder
	text.WriteString(`OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpMemberDecorate %B 0 Offset 0
OpDecorate %B BufferBlock
OpDecorate %buf DescriptorSet 0
OpDecorate %buf Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%B = OpTypeStruct %uint
%pB = OpTypePointer Uniform %B
%pu = OpTypePointer Uniform %uint
%buf = OpVariable %pB Uniform
`)
	for b := range len(p.Succs) + 3 {
		fmt.Fprintf(&text, "%%k%d = OpConstant %%uint %[1]d\n", b)
	}
	text.WriteString("%main = OpFunction %void None %fn\n%e = OpLabel\n%p = OpAccessChain %pu %buf %k0\n" +
		"%n = OpLoad %uint %p\n%c = OpULessThan %bool %n %k3\nOpBranch %b0\n")
	for b, succs := range p.Succs {
		fmt.Fprintf(&text, "%%b%d = OpLabel\n", b)
		if b%4 == 1 {
			fmt.Fprintf(&text, "OpStore %%p %%k%d\n", b)
		}
		switch isSwitch := (uint64(b)+seed)%3 == 0; {
		case len(succs) == 0:
			text.WriteString("OpReturn\n")
		case len(succs) == 1 && !isSwitch:
			fmt.Fprintf(&text, "OpBranch %%b%d\n", succs[0])
		case len(succs) == 2 && !isSwitch:
			fmt.Fprintf(&text, "OpBranchConditional %%c %%b%d %%b%d\n", succs[0], succs[1])
		default:
			fmt.Fprintf(&text, "OpSwitch %%n %%b%d", succs[0])
			for i, to := range succs[1:] {
				fmt.Fprintf(&text, " %d %%b%d", i, to)
			}
			text.WriteString("\n")
		}
	}
	return text.String() + "OpFunctionEnd\n"
}

func TestWhatCompilersMake(t *testing.T) {
	source := passtest.Locals(1, peertest.Scale(3, 40))
	source.Languages(t, func(t *testing.T, m *ir.Module) {
		_, after := passtest.Run(t, m, ssa.Promote, ssa.Eliminate, simplify.Run)
		source.Agree(t, 1, m, after)
		if blocks(after) >= blocks(m) {
			t.Errorf("%d blocks become %d", blocks(m), blocks(after))
		}
	})
}

func TestASwitchStaysOnlyIfAnEdgeNeedsIt(t *testing.T) {
	for body, left := range map[string]int{
		"default: A[1] = 1;":                                   0,
		"case 1: A[1] = 1; break; default: A[2] = 2;":          0,
		"case 1: A[1] = 1; default: A[2] = 2;":                 1,
		"default: if (A[3] > 1) break; A[1] = 1;":              1,
		"case 1: if (A[3] > 1) { A[2] = 1; break; } A[1] = 1;": 1,
	} {
		m := passtest.Source{"switch (A[0]) {" + body + "}"}.GLSL(t)
		_, after := passtest.Run(t, m, simplify.Run)
		passtest.Accept(t, after)
		if switches(after) != left {
			t.Errorf("%s: %d switches are left", body, switches(after))
		}
	}
}

func TestPhisKeepAnEntryForEachEdge(t *testing.T) {
	m := passtest.Read(t, `define i32 @f(i32 %n, i1 %c) {
e:
  switch i32 %n, label %s [i32 1, label %via i32 2, label %via i32 3, label %z]
via:
  br label %z
s:
  switch i32 %n, label %z [i32 7, label %z i32 8, label %other]
other:
  br label %z
z:
  %p = phi i32 [1, %via], [1, %e], [2, %s], [2, %s], [3, %other]
  ret i32 %p
}`)
	tl, after := passtest.Run(t, m, simplify.Run)
	if passtest.EveryStepAlike(t, tl) != 2 || blocks(after) != 4 {
		t.Error(passtest.Text(t, after))
	}
	passtest.Accept(t, after)
}

func BenchmarkRun(b *testing.B) { passtest.Benchmark(b, simplify.Run, true, structurize.Run) }
