package llvm_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/llvm"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
)

const prelude = `%S = type { i32, [4 x i32] }
@g = global i32 0
declare i32 @h(i32, ptr)
declare i32 @wave(i32) #0
declare float @llvm.fabs.f32(float) #1
attributes #0 = { convergent }
attributes #1 = { speculatable memory(none) }
define void @f(i32 %a, i32 %b, ptr %p, i1 %c, %S %s, <2 x float> %v, float %r) {
`

// one reads a line of code in the context of the prelude.
func one(t *testing.T, line string) (*ir.Module, *ir.Func, *ir.Instr) {
	t.Helper()
	m := read(t, prelude+line+"\nnext:\n  ret void\n}")
	f := m.Funcs[m.FuncNamed("f")]
	return m, f, instrs(f)[0]
}

func TestInstructions(t *testing.T) {
	for _, c := range []struct {
		line, brief, typ string
		effect           ir.Effect
	}{
		{"%x = add nsw i32 %a, -1", "x = a + -1", "i32", ir.Pure},
		{"%x = icmp slt i32 %a, %b", "x = a < b", "i1", ir.Pure},
		{"%x = icmp ult i32 %a, %b", "x = a <u b", "i1", ir.Pure},
		{"%x = fcmp ogt <2 x float> %v, zeroinitializer", "x = v > zero", "<2 x i1>", ir.Pure},
		{"%x = fmul float %r, 0x3FB99999A0000000", "x = r * 0.1", "float", ir.Pure},
		{"%x = xor i1 %c, true", "x = !c", "i1", ir.Pure},
		{"%x = select i1 %c, ptr %p, ptr null", "x = c ? p : null", "ptr", ir.Pure},
		{"%x = zext nneg i32 %a to i64", "x = zext a to i64", "i64", ir.Pure},
		{"%x = getelementptr i32, ptr %p, i32 %a", "x = &p[a]", "ptr", ir.Pure},
		{"%x = getelementptr inbounds %S, ptr %p, i32 0, i32 1, i32 %a", "x = &p.1[a]", "ptr", ir.Pure},
		{"%x = extractvalue %S %s, 1", "x = s.1", "[4 x i32]", ir.Pure},
		{"%x = alloca i32, align 4", "var x: i32", "ptr", ir.Variable},
		{"%x = alloca i32, i32 %a", "var x: i32 × a", "ptr", ir.Other},
		{"%x = load i32, ptr @g, align 4, !tbaa !3", "x = *g", "i32", ir.Load},
		{"%x = load volatile i32, ptr %p", "x = volatile *p", "i32", ir.Other},
		{"store i32 %a, ptr %p", "*p = a", "", ir.Store},
		{"store atomic i32 %a, ptr %p release, align 4", "atomic *p = a", "", ir.Other},
		{"store ptr blockaddress(@f, %next), ptr %p", "*p = &&next", "", ir.Store},
		{"%x = call i32 @h(i32 noundef %a, ptr %p)", "x = h(a, p)", "i32", ir.Call},
		{"%x = call i32 @wave(i32 %a)", "x = wave(a)", "i32", ir.Convergent},
		{`%x = call i32 %p(i32 %a) [ "convergencectrl"(token %t) ]`, "x = p(a)", "i32", ir.Convergent},
		{"%x = call token @llvm.experimental.convergence.entry()", "x = experimental.convergence.entry()", "token", ir.Convergent},
		{"%x = call float @llvm.fabs.f32(float %r)", "x = fabs.f32(r)", "float", ir.Pure},
		{"%x = invoke i32 @h(i32 1, ptr null) to label %next unwind label %pad", "x = h(1, null) goto next or pad", "i32", ir.Call},
		{"call void @llvm.dbg.value(metadata i32 %a, metadata !1, metadata !DIExpression())", "", "", ir.Debug},
		{"#dbg_value(!DIArgList(i32 %a, i32 %b), !1, !DIExpression(DW_OP_plus), !2)", "", "", ir.Debug},
		{"%x = frobnicate %S %s, add %a", "%x = frobnicate %S %s, add %a", "@0", ir.Other},
	} {
		m, f, in := one(t, c.line)
		typ := ""
		if len(in.Results) > 0 {
			typ = m.Dialect.GlobalText(m, f.Values[in.Results[0]].Type)
		}
		if text, brief := m.Dialect.Text(m, f, in), m.Brief(f, in); text != c.line || brief != c.brief || typ != c.typ || in.Effect != c.effect {
			t.Errorf("%s:\n got %q, %q, type %q, effect %d\nwant %q, type %q, effect %d", c.line, text, brief, typ, in.Effect, c.brief, c.typ, c.effect)
		}
	}
}

func TestKeys(t *testing.T) {
	keyOf := func(line string) string {
		m, _, in := one(t, line)
		k := []string{key(in)}
		for _, o := range in.Args {
			if g, ok := o.Global(); ok {
				k = append(k, key(m.Globals[g].Def))
			}
		}
		return strings.Join(k, " ")
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"%x = add i32 %a, %b, !dbg !1", "%y = add  i32 %b,%a, !dbg !2", true},
		{"%x = add i32 %a, -1", "%x = add i32 %a, 4294967295", true},
		{"%x = fadd float %r, 1.0", "%x = fadd float %r, 1.000000e+00", true},
		{"call void %p(metadata !4) #1", "call void %p(metadata !5) #7", true},
		{"%x = add i32 %a, 1", "%x = add i32 %a, 2", false},
		{"%x = add i32 %a, %b", "%x = add nsw i32 %a, %b", false},
		{"%x = icmp slt i32 %a, %b", "%x = icmp ult i32 %a, %b", false},
		{"%x = load i32, ptr %p", "%x = load i16, ptr %p", false},
		{"%x = extractvalue %S %s, 1, 0", "%x = extractvalue %S %s, 1, 1", false},
		{`call void asm "a #1", ""()`, `call void asm "a #2", ""()`, false},
	} {
		if a, b := keyOf(c.a), keyOf(c.b); (a == b) != c.same {
			t.Errorf("%s has key %q, and %s has %q", c.a, a, c.b, b)
		}
	}
}

func TestSyntaxBeforeExplicitTypes(t *testing.T) {
	const text = `@s = constant [3 x i8] c"%d\00"
@t = alias [3 x i8]* @s
declare i32 @printf(i8*, ...)
define i32 @f({ i8, i32 }* %p) {
  %1 = getelementptr inbounds { i8, i32 }* %p, i32 0, i32 1
  %2 = load i32* %1, align 4
  call void @llvm.dbg.value(metadata !{i32 %2}, i64 0, metadata !0)
  %3 = call i32 (i8*, ...)* @printf(i8* getelementptr inbounds ([3 x i8]* @s, i32 0, i32 0), i32 %2)
  ret i32 %3
}
!0 = metadata !{i32 1}
`
	m := read(t, text)
	sameLines(t, string(write(t, m)), text)
	spilled := string(write(t, spill(m)))
	for _, want := range []string{"store i32* %1, i32** %slot", "%back = load i32** %slot", "store i32 %3, i32* %slot_3"} {
		if !strings.Contains(spilled, want) {
			t.Errorf("no %q in\n%s", want, spilled)
		}
	}
}

func TestNamesAreInert(t *testing.T) {
	m := read(t, "define void @\"a\x1b[2J\n\\22\\\\\u202e界\"() {\n\"\\41\":\n  br label %A\n}")
	if got, want := m.Funcs[0].Name, `a\1B[2J\0A\22\5C\E2\80\AE界`; got != want {
		t.Errorf("name %q, want %q", got, want)
	}
	if f := m.Funcs[0]; f.Block(f.Entry()).Targets()[0] != f.Entry() {
		t.Error("two spellings of one label are two labels")
	}
	describe(t, m)
}

func TestBrokenCodeOpensAndIsReported(t *testing.T) {
	for _, code := range []string{
		"%x = add i32 %nowhere, 1\nret void", "br label %nowhere", "%x = add i32 %a, 1",
		"store label %next, ptr %p\nret void", "store i32 <badref>, ptr %p\nret void", "call void @nowhere()\nret void",
	} {
		m, _, _ := one(t, code)
		if rules.Errors(rules.Check(m, rules.Options{})) == 0 {
			t.Errorf("no problem is found in %q", code)
		}
	}
}

func TestBadInput(t *testing.T) {
	in := func(code string) string { return "define void @f() {\n" + code + "\n}" }
	for _, c := range []struct{ text, want string }{
		{"hello world", `line 1:1: expected a function, a global, a type or metadata, found "hello"`},
		{"declare void @f()\nThat is all.", `line 2:1: expected a function`},
		{"define void @f() {\n ret void\n", "line 3:1: expected the } that closes @f"},
		{"define void @f() {\n ret void\ndefine void @g() {", "line 3:1: expected the } that closes @f"},
		{"define void @f() {}", "line 1:19: a function's body needs at least one block"},
		{"define void f() {}", "line 1:13: expected the function's name"},
		{in("%x = add i32 1"), `line 3:1: expected ","`},
		{in("%x = add int 1, 2"), "line 2:"},
		{in("%x = add i32 1,\nret void"), "line 3:1: expected a value"},
		{in("%x = add i32 1, 2.5"), `line 2:17: "2.5" is not a value of this type`},
		{in("%x = add i32 1, 2 %y"), `line 2:19: unexpected "%y" after the operands of add`},
		{in("%x = load ptr %p"), `line 2:15: expected ","`},
		{in("%x = store i32 1, ptr null"), "line 2:1: this store has no result to name"},
		{in("%x = fneg float 1.0\n%x = fneg float 1.0"), "line 3:1: %x is defined twice"},
		{in("a:\nbr label %a\na:"), "line 4:1: label %a is defined twice, first on line 2"},
		{in("br label %a, label %b"), `line 2:12: unexpected ","`},
		{in("%99999999999 = fneg float 1.0"), "line 2:1: the number in"},
		{in("ret void") + "\n" + in("ret void"), "line 4:13: @f is defined twice"},
		{"@s = global [1 x i8] c\"a", "line 1:23: this string is not closed"},
		{"!0 = !{!1,\n", "line 1:7: this { is not closed"},
		{"@a = global i8 0\n\x1b", `line 2:1: unexpected character "\x1b"`},
		{"@a = global i0 0", "line 1:13: expected a type"},
		{"@a = global " + strings.Repeat("[1 x ", 1e5), "nest at most 256 deep"},
		{"@a = global i8" + strings.Repeat("*", 1e5), "nest at most 256 deep"},
		{"@a = global i8 " + strings.Repeat("add (i8 ", 1e5), "nest at most 256 deep"},
		{in("#dbg_value(" + strings.Repeat("!{", 1e5)), "nest at most 256 deep"},
		{doublingAliases(60), "at most 512 bytes long"},
	} {
		_, err := llvm.Read([]byte(c.text), llvm.Options{})
		if _, ok := errors.AsType[*ir.ReadError](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q:\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func doublingAliases(n int) string {
	text := []byte("%0 = type i8\n")
	for i := range n {
		text = fmt.Appendf(text, "%%%d = type void (%%%d, %%%[2]d)*\n", i+1, i)
	}
	return string(text)
}

func TestSniffing(t *testing.T) {
	for text, want := range map[string]bool{
		"; note\n\ndefine void @f() {": true, "@g = global i8 0": true, "%T = type {}": true, "; ModuleID = 'empty'\n": true,
		"loop:\n  %i = phi i32": true, "  br label %x": true, "$f = comdat any": true, "target triple = \"x\"": true,
		"": false, "; SPIR-V\nOpCapability Shader": false, "%1 = OpTypeVoid": false, "digraph { a -> b }": false,
		"object \"A\" { code {} }": false, "define the problem (first)": false, "call me": false, "int main() {}": false,
	} {
		if llvm.IsText([]byte(text)) != want {
			t.Errorf("IsText(%q) is not %v", text, want)
		}
	}
	text := []byte("@g = global i8 0")
	if bitcode := peertest.Run(t, text, "llvm-as"); !llvm.IsBitcode(bitcode) || llvm.IsText(bitcode) || llvm.IsBitcode(text) {
		t.Error("bitcode and text are confused")
	}
}

func TestPieces(t *testing.T) {
	module := llvm.Piece{Text: []byte("define i32 @f() {\n ret i32 0\n}\ndefine void @g() {\n ret void\n}\ndeclare void @h()")}
	newer := llvm.Piece{Text: []byte("define i32 @f() {\n call void @h()\n ret i32 1\n}"), FirstLine: 100}
	loop := llvm.Piece{Func: "g", FirstLine: 200, Text: []byte(`; Preheader:
  br label %5

; Loop:
5:   ; preds = %9, %3
  %6 = phi i1 [ %0, %3 ], [ false, %9 ]
  br i1 %6, label %12, label %9
9:
  br i1 %1, label %12, label %5

; Exit blocks
12:
  %13 = xor i1 %6, true
  br label %20
12:
  %13 = xor i1 %6, true
  br label %20
`)}
	m, err := llvm.ReadPieces([]llvm.Piece{module, newer, loop})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range m.Funcs {
		for b := range f.Blocks() {
			got = append(got, fmt.Sprint(f.Name, " ", f.Label(b.ID), " ", b.Line, " ", f.Partial, " ", m.Dialect.Profile(m, f).Open))
		}
	}
	want := []string{"f %0 102 false false", "g %3 202 true true", "g %5 205 true true", "g %9 208 true true", "g %12 212 true true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := m.Dialect.Write(m, ".ll"); err == nil {
		t.Error("a fragment was written")
	}
	if bare := read(t, newer.Text); !bare.Dialect.Profile(bare, bare.Funcs[0]).Open {
		t.Error("a bare function is not open")
	}
}

// TestDumps reads every dump of LLVM IR in the logs. Only llc's may be broken.
func TestDumps(t *testing.T) {
	banner := regexp.MustCompile(`(?m)^(; |# )?\*\*\* IR .*\n( ?;? ?\((loop|function|scc): .*\n)?`)
	for _, path := range slices.Concat(peertest.Cases(t, "logs/opt_*.log"), peertest.Cases(t, "logs/llc_print-after-all*.log")) {
		if strings.Contains(path, "diff") {
			continue
		}
		for i, dump := range banner.Split(string(peertest.Read(t, path)), -1) {
			dump, _, _ = strings.Cut(dump, "Instruction does not dominate")
			if strings.TrimSpace(dump) == "" || strings.Contains(dump, "# Machine code") {
				continue
			}
			m, err := llvm.Read([]byte(dump), llvm.Options{})
			if err != nil || !llvm.IsText([]byte(dump)) {
				t.Fatalf("%s, dump %d: %v\n%.300s", path, i, err, dump)
			}
			describe(t, m)
			if problems := rules.Check(m, rules.Options{}); rules.Errors(problems) > 0 && strings.HasPrefix(filepath.Base(path), "opt") {
				t.Fatalf("%s, dump %d: %v", path, i, problems)
			}
			for _, f := range m.Funcs {
				for _, in := range instrs(f) {
					if in.Kind != ir.Switch && !strings.Contains(dump, m.Dialect.Text(m, f, in)+"\n") {
						t.Fatalf("%s, dump %d has no line %s", path, i, m.Dialect.Text(m, f, in))
					}
					if in.Kind == ir.Indirect || in.Kind == ir.Plain && strings.Contains(m.Brief(f, in), ".merge") {
						t.Fatalf("%s, dump %d: not folded: %s", path, i, m.Dialect.Text(m, f, in))
					}
				}
			}
		}
	}
}

// FuzzRead checks that any text is refused with a line, or can be shown,
// checked, edited and written.
func FuzzRead(f *testing.F) {
	for _, path := range []string{"testdata/syntax.ll", "testdata/dxc.ll"} {
		text := peertest.Read(f, path)
		f.Add(text)
		for part := range strings.SplitSeq(string(text), "\n\n") {
			f.Add([]byte(part))
		}
	}
	f.Add([]byte(structured))
	f.Add([]byte(debugged))
	f.Fuzz(func(t *testing.T, text []byte) {
		llvm.IsText(text)
		m, err := llvm.Read(text, llvm.Options{})
		if err != nil {
			if e, ok := errors.AsType[*ir.ReadError](err); !ok || e.Line == 0 {
				t.Fatalf("an error without a line: %v", err)
			}
			return
		}
		describe(t, m)
		rules.Check(m, rules.Options{Structured: true})
		if !slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return f.Partial }) {
			write(t, m)
			write(t, spill(withNewEntries(m)))
		}
	})
}
