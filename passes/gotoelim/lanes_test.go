package gotoelim_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/equiv"
	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/passes/gotoelim"
	"github.com/cfgstep/cfgstep/passes/internal/passtest"
)

// withTokens returns a graph of jumps and branches as LLVM IR. Block 0 makes a
// token. hearts gives the headers that make one from another block's, and uses
// the blocks that call with some block's.
func withTokens(graph string, hearts, uses map[int]int) string {
	var text strings.Builder
	text.WriteString("declare void @wave() convergent\ndefine void @f(i1 %c) convergent {\n")
	for b, succs := range peertest.ParseProgram(graph, false).Succs {
		if fmt.Fprintf(&text, "b%d:\n", b); b == 0 {
			text.WriteString("%t0 = call token @llvm.experimental.convergence.entry()\n")
		}
		if from, ok := hearts[b]; ok {
			fmt.Fprintf(&text, "%%t%d = call token @llvm.experimental.convergence.loop() [ \"convergencectrl\"(token %%t%d) ]\n", b, from)
		}
		if from, ok := uses[b]; ok {
			fmt.Fprintf(&text, "call void @wave() [ \"convergencectrl\"(token %%t%d) ]\n", from)
		}
		switch len(succs) {
		case 0:
			text.WriteString("ret void\n")
		case 1:
			fmt.Fprintf(&text, "br label %%b%d\n", succs[0])
		default:
			fmt.Fprintf(&text, "br i1 %%c, label %%b%d, label %%b%d\n", succs[0], succs[1])
		}
	}
	return text.String() + "}\n"
}

func TestAnExitStaysWithItsToken(t *testing.T) {
	for _, c := range []struct {
		graph       string
		exit, token int
		inside      bool
	}{
		{"0>1; 1>2; 2>3,4; 3>5; 4>1,5", 3, 1, true},
		{"0>1; 1>2; 2>3,4; 3>5; 4>1,5", 3, 0, false},
		{"0>1; 1>2; 2>4,3; 4>5; 3>1,5", 4, 1, true},
		{"0>1; 1>3,2; 3>4; 2>1,4", 3, 1, true},
	} {
		_, m := eliminate(t, passtest.Read(t, withTokens(c.graph, map[int]int{1: 0}, map[int]int{c.exit: c.token})))
		passtest.Accept(t, m)
		f := m.Funcs[1]
		exit := slices.IndexFunc(f.Labels, func(s ir.Symbol) bool { return s.Name == fmt.Sprint("b", c.exit) })
		if k := flow.Analyze(f).Constructs().Of(ir.BlockID(exit)); (k != nil && k.Loop != nil) != c.inside {
			t.Errorf("%+v:\n%s", c, passtest.Text(t, m))
		}
	}
}

func TestTokensStayValidOrAreRefused(t *testing.T) {
	accepted, refused := 0, 0
	for seed := range uint64(peertest.Scale(30, 1500)) {
		p, rng := peertest.RandomProgram(seed, 12), rand.New(rand.NewPCG(seed, 1))
		for b, succs := range p.Succs {
			p.Succs[b] = succs[:min(len(succs), 2)]
		}
		x := flow.Analyze(passtest.Read(t, withTokens(p.String(), nil, nil)).Funcs[1])
		if all := x.Loops().All; len(all) == 0 || slices.ContainsFunc(all, (*flow.Loop).Irreducible) {
			continue
		}
		header := func(l *flow.Loop) int {
			if l == nil {
				return 0
			}
			return slices.Index(x.Graph().Blocks, l.Header)
		}
		hearts, uses := map[int]int{}, map[int]int{}
		for _, l := range x.Loops().All {
			hearts[header(l)] = header(l.Parent)
		}
		for i, b := range x.Graph().Blocks {
			if x.Graph().Reachable(b) && rng.IntN(2) == 0 {
				uses[i] = header(x.Loops().Of(b))
			}
		}
		tl, m := passtest.Try(t, passtest.Read(t, withTokens(p.String(), hearts, uses)), gotoelim.Run)
		if last := tl.Step(tl.Len() - 1); last.Failed {
			if refused++; !strings.Contains(last.Reason, "convergence token") && !strings.Contains(last.Reason, "neither stored") {
				t.Errorf("%v: %s", p, last.Reason)
			}
			continue
		}
		accepted++
		passtest.Accept(t, m)
	}
	if t.Logf("%d accepted, %d refused", accepted, refused); accepted == 0 {
		t.Error("nothing was judged")
	}
}

// In a structured shader, each subgroup operation keeps its lanes.
func TestStructuredShadersKeepTheirLanes(t *testing.T) {
	for seed := range uint64(peertest.Scale(2, 100)) {
		body := passtest.Random(seed, 1, 4, "$s $s $s", map[byte][]string{
			'c': {"(id & 1) == 0", "id < 5", "(sum + id) % 3 == 0", "(sum & 4) == 0"},
			'j': {"", "if ($c) break;", "if ($c) continue;", "if ($c) { $s break; }", "if ($c) { $s continue; }", "if ($c) { $s words[id] = sum; return; }"},
			's': {
				"sum = sum * 3 + subgroupAdd(id + 1);", "$s $s", "if ($c) { $s }", "if ($c) { $s } else { $s }",
				"for (uint i@ = 0; i@ <= id % 3; i@++) { $s $j $s $j }", "{ uint n@ = 0; do { n@++; $j $s } while (n@ <= id % 4); }",
				"switch (id % 4) { case 0: $s break; case 2: $s if ($c) break; $s break; default: $s }",
			},
		})[0]
		source := "#version 450\n#extension GL_KHR_shader_subgroup_arithmetic : enable\nlayout(local_size_x = 8) in;\n" +
			"layout(binding = 0) buffer Buffer { uint words[8]; };\n" +
			"void main() { uint id = gl_LocalInvocationIndex, sum = 0; " + body + " words[id] = sum; }\n"
		binary := filepath.Join(t.TempDir(), "a.spv")
		peertest.Run(t, []byte(source), "glslang", "--stdin", "-S", "comp", "-V", "--target-env", passtest.Env, "-o", binary)
		m := passtest.Read(t, peertest.Read(t, binary))
		if _, after := eliminate(t, m); equiv.Alike(t.Context(), m, after, 2) != nil {
			t.Errorf("%s\n%v", body, equiv.Alike(t.Context(), m, after, 2))
		}
	}
}
