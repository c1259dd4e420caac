package triage_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv/proof"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/sem"
	"github.com/cfgstep/cfgstep/model/timeline"
	"github.com/cfgstep/cfgstep/passes/triage"
)

// variants returns the two texts that a text with {{before|after}} stands for.
func variants(text string) (pair [2]string) {
	for {
		same, rest, found := strings.Cut(text, "{{")
		if !found {
			return [2]string{pair[0] + same, pair[1] + same}
		}
		var both string
		both, text, _ = strings.Cut(rest, "}}")
		before, after, _ := strings.Cut(both, "|")
		pair = [2]string{pair[0] + same + before, pair[1] + same + after}
	}
}

// Each case in testdata starts with a line of == and then parts of its summary,
// between dots. A witness must give the same verdict again from its text.
func TestVerdicts(t *testing.T) {
	asWritten := func(_ *testing.T, text string) string { return text }
	for name, build := range map[string]func(*testing.T, string) string{
		"verdicts.ll": asWritten, "library.ll": asWritten, "contracts.yul": asWritten,
		"verdicts.glsl": compile, "stages.glsl": compileStage, "kernels.cl": compileKernel,
	} {
		for _, c := range strings.Split(string(peertest.Read(t, "testdata/"+name+".txt")), "\n== ")[1:] {
			want, text, _ := strings.Cut(c, "\n")
			t.Run(want, func(t *testing.T) {
				t.Parallel()
				pair := variants(text)
				tl := open(t, build(t, pair[0]), build(t, pair[1]))
				r := search(t, tl)
				for part := range strings.SplitSeq(want, " … ") {
					if !strings.Contains(r.Summary(), part) {
						t.Fatalf("%s\n%+v", r.Summary(), r.Witness)
					}
				}
				if r.Witness == nil {
					return
				}
				if r.Verdict != triage.Reconvergence && isProvedAlone(t, tl) { // a proof is about one lane
					t.Error("the prover passes it, if no run comes first")
				}
				again, err := triage.Search(t.Context(), tl, triage.Options{Func: r.Function, Input: r.Witness.Input})
				if err != nil || again.Summary() != r.Summary() {
					t.Errorf("%s\nbut on %v: %+v (%v)", r.Summary(), r.Witness.Input, again, err)
				}
			})
		}
	}
}

// isProvedAlone reports whether the prover passes each entry of a pair.
func isProvedAlone(t *testing.T, tl *timeline.Timeline) bool {
	t.Helper()
	var programs [2]*sem.Program
	for side := range programs {
		m, err := tl.At(side)
		if err == nil {
			programs[side], err = sem.NewProgram(m)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	const gates = 200_000
	prover := proof.New(programs[0], programs[1], gates)
	return !slices.ContainsFunc(programs[0].Entries(), func(e sem.Entry) bool {
		later, exists := programs[1].Entry(e.Name)
		return !e.Internal && (!exists || prover.Prove(t.Context(), programs[0].Lower(e), programs[1].Lower(later), nil).Failure != nil)
	})
}

const shaderHead = `#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_nonuniform_qualifier : require
`

// compile gives a shader the buffer w.
func compile(t *testing.T, text string) string {
	t.Helper()
	return compileStage(t, "layout(binding = 0) buffer Buf { uint w[]; };\n"+text)
}

func compileStage(t *testing.T, text string) string {
	t.Helper()
	stage := "frag"
	if _, rest, found := strings.Cut(text, "shader_stage("); found {
		stage, _, _ = strings.Cut(rest, ")")
	} else if strings.Contains(text, "local_size") {
		stage = "comp"
	}
	path := filepath.Join(t.TempDir(), "a."+stage)
	if err := os.WriteFile(path, []byte(shaderHead+text), 0o600); err != nil {
		t.Fatal(err)
	}
	return string(peertest.GLSL(t, path))
}

func compileKernel(t *testing.T, text string) string {
	t.Helper()
	flags := "--target=spirv64 -O1 -fintegrated-objemitter -c"
	if strings.Contains(text, "amdgcn") {
		flags = "--target=amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -O2 -S -emit-llvm"
	}
	return string(peertest.Run(t, []byte(text), "clang", strings.Fields(flags+" -cl-std=CL2.0 -x cl - -o -")...))
}

func TestMaximalReconvergenceIsNamed(t *testing.T) {
	pair := variants(`layout(local_size_x = 4) in;
void main() [[maximally_reconverges]] {
  uint i = gl_LocalInvocationIndex, n = 0u;
  for (;;) if (subgroupBroadcastFirst(w[i]) == w[i]) { {{n = subgroupAdd(1u); break; }|break; } n = subgroupAdd(1u);}}
  w[i + 4u] = n;
}`)
	if r := search(t, open(t, compile(t, pair[0]), compile(t, pair[1]))); r.Verdict != triage.Reconvergence || !r.Witness.Maximal {
		t.Errorf("%s, %+v", r.Summary(), r.Witness)
	}
}
