package lanes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/flow"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/lanes"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
)

func read(t testing.TB, data []byte) (*ir.Module, *flow.Facts) {
	t.Helper()
	tl, err := load.Timeline(t.Context(), []load.Input{{Name: "file", Data: data}}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := tl.At(0)
	if err != nil {
		t.Fatal(err)
	}
	return m, flow.Analyze(m.Funcs[m.FuncNamed("main")])
}

// kernel wraps blocks whose lines end in semicolons. %d differs between lanes, and %u does not.
func kernel(blocks string) []byte {
	return []byte(`target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
declare {i1, i64} @llvm.amdgcn.if.i64(i1)
declare {i1, i64} @llvm.amdgcn.else.i64.i64(i64)
declare i64 @llvm.amdgcn.if.break.i64(i1, i64)
declare i1 @llvm.amdgcn.loop.i64(i64)
declare void @llvm.amdgcn.end.cf.i64(i64)
define amdgpu_kernel void @main(i1 %u) {
entry:
%id = call i32 @llvm.amdgcn.workitem.id.x()
%d = trunc i32 %id to i1
` + strings.ReplaceAll(blocks, ";", "\n") + "\nend:\nret void\n}\n")
}

func TestDivergence(t *testing.T) {
	const last = "br i1 %p, label %z, label %end; z:; br label %end"
	for blocks, want := range map[string]string{
		"br i1 %d, label %a, label %j; a:; br label %j; j:; %p = phi i1 [true, %a], [%u, %entry];" + last:  "entry j",
		"br i1 %u, label %a, label %j; a:; br label %j; j:; %p = phi i1 [true, %a], [%u, %entry];" + last:  "",
		"br i1 %d, label %a, label %j; a:; br label %j; j:; %p = phi i1 [undef, %a], [%u, %entry];" + last: "entry",
		// Lanes leave the loop in different rounds, and those that stay agree.
		"br label %h; h:; %p = phi i1 [true, %entry], [false, %l]; br i1 %p, label %a, label %l; a:; br label %l;" +
			"l:; br i1 %d, label %h, label %j; j:;" + last: "l j",
		// They meet again within each round.
		"br label %h; h:; %p = phi i1 [true, %entry], [false, %l]; br i1 %d, label %a, label %l; a:; br label %l;" +
			"l:; br i1 %u, label %h, label %j; j:;" + last: "h",
		// They enter a cycle at two places.
		"br i1 %d, label %a, label %b; a:; %p = phi i1 [true, %entry], [false, %b]; br i1 %p, label %b, label %end;" +
			"b:; br label %a": "entry a",
	} {
		m, x := read(t, kernel(blocks))
		var got []string
		for b, divergent := range lanes.Divergent(m, x) {
			if divergent {
				got = append(got, x.Func.Label(ir.BlockID(b)))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s:\ngot %v, want %s", blocks, got, want)
		}
	}
}

// The answer has a letter for each branch, in order: d if it is divergent, and else u.
func TestDivergenceThroughVariables(t *testing.T) {
	const head = `#version 450
#extension GL_KHR_shader_subgroup_vote : require
layout(binding = 0) buffer B { uint n; uint w[]; };
void main() { uint id = gl_LocalInvocationID.x; `
	for code, want := range map[string]string{
		"for (uint i = 0; i < n; i++) if (id == i) w[i] = 1;":            "ud",
		"if (id == 0) for (uint i = 0; i < n; i++) w[i] = 1;":            "du",
		"uint k = 0; if (id == 0) k = 1; if (k == 1) w[0] = 1;":          "dd",
		"uint i = 0; while (i < id) i++; if (i == 1) w[0] = 1;":          "dd",
		"if (gl_WorkGroupID.x == 1) w[0] = 1; if (w[id] == 1) w[1] = 1;": "ud",
		"if (subgroupAny(id == 1)) w[0] = 1;":                            "u",
		"if (atomicAdd(n, 1) == 0) w[0] = 1;":                            "d",
		"uint a[2] = {0, 0}; a[id] = 1; if (a[0] == 1) w[0] = 1;":        "d",
	} {
		path := filepath.Join(t.TempDir(), "a.comp")
		if err := os.WriteFile(path, []byte(head+code+"}"), 0o600); err != nil {
			t.Fatal(err)
		}
		m, x := read(t, peertest.GLSL(t, path))
		divergent, got := lanes.Divergent(m, x), ""
		for _, b := range x.Graph().Blocks {
			if len(x.Graph().Succs(b)) > 1 {
				got += map[bool]string{true: "d", false: "u"}[divergent[b]]
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}

const marked = `%if = call {i1, i64} @llvm.amdgcn.if.i64(i1 %d)
%c = extractvalue {i1, i64} %if, 0; %m = extractvalue {i1, i64} %if, 1
br i1 %c, label %then, label %flow
then:; br label %flow
flow:; %else = call {i1, i64} @llvm.amdgcn.else.i64.i64(i64 %m)
%e = extractvalue {i1, i64} %else, 0; %n = extractvalue {i1, i64} %else, 1
br i1 %e, label %head, label %join
head:; %left = phi i64 [0, %flow], [%all, %head]
%all = call i64 @llvm.amdgcn.if.break.i64(i1 %d, i64 %left)
%done = call i1 @llvm.amdgcn.loop.i64(i64 %all)
br i1 %done, label %exit, label %head
exit:; %kept = phi i64 [%all, %head]; call void @llvm.amdgcn.end.cf.i64(i64 %kept); br label %join
join:; call void @llvm.amdgcn.end.cf.i64(i64 %n); br label %end`

func TestRegionsAreConstructs(t *testing.T) {
	m, x := read(t, kernel(marked))
	var got strings.Builder
	for _, c := range lanes.Constructs(m, x).All {
		fmt.Fprintf(&got, "%d %s %s-%s %d; ", c.Depth, c.Kind, x.Func.Label(c.Head), x.Func.Label(c.Merge), c.Size)
	}
	if want := "1 if entry-flow 2; 1 else flow-join 3; 2 loop head-exit 1; "; got.String() != want {
		t.Errorf("got %s\nwant %s", &got, want)
	}
}

func TestMasksArePaired(t *testing.T) {
	const end = "call void @llvm.amdgcn.end.cf.i64(i64 %n);"
	for _, c := range []struct{ from, to, want string }{
		{"", "", ""},
		{end, "", "never ended"},
		{end, end + end, "ended twice"},
		{"br label %join\njoin:; " + end, end + "br label %join\njoin:;", "ended elsewhere"},
		{"(i64 %kept)", "(i64 0)", "never ended, no region"},
		{"br i1 %c,", "br i1 %d,", "no branch"},
		{"then:; br label %flow", "then:; br label %end", "end is bypassed"},
		{"label %exit, label %head", "label %head, label %exit", "no loop"},
	} {
		m, _ := read(t, kernel(strings.Replace(marked, c.from, c.to, 1)))
		var got []string
		for _, p := range rules.Check(m, rules.Options{}) {
			got = append(got, p.Brief)
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%q for %q: got %v, want %s", c.to, c.from, got, c.want)
		}
	}
}

// Each branch has its join at the far end, which is the worst case.
func BenchmarkDivergence(b *testing.B) {
	var blocks strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&blocks, "br i1 %%d, label %%b%d, label %%end; b%d:;", i, i)
	}
	m, x := read(b, kernel(blocks.String()+"br label %end"))
	for b.Loop() {
		lanes.Divergent(m, x)
	}
}
