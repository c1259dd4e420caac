package load_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/cfgstep/cfgstep/model/diff"
	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/load"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
	"github.com/cfgstep/cfgstep/model/timeline"
)

func try(t testing.TB, name string, data []byte) (*timeline.Timeline, error) {
	return load.Timeline(t.Context(), []load.Input{{Name: name, Data: data}}, load.Options{})
}

func open(t testing.TB, name string, data []byte) *timeline.Timeline {
	t.Helper()
	line, err := try(t, name, data)
	if err != nil {
		t.Fatal(err)
	}
	return line
}

func shipped(t testing.TB, name string) []byte {
	t.Helper()
	return peertest.Read(t, peertest.Cases(t, name)[0])
}

func at(t testing.TB, line *timeline.Timeline, n int) *ir.Module {
	t.Helper()
	m, err := line.At(n)
	if err != nil {
		t.Fatalf("step %d: %v", n, err)
	}
	return m
}

// between returns the lines from the one that holds first to the one that holds last.
func between(text []byte, first, last string) string {
	head, rest, _ := strings.Cut(string(text), first)
	body, _, _ := strings.Cut(rest, last)
	return head[strings.LastIndex(head, "\n")+1:] + first + body + last + "\n"
}

func prefixed(margin, text string) string {
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
}

func encoded(order unicode.Endianness) func(string) string {
	return func(s string) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(s, "\n", "\r\n"))
		return text
	}
}

var disguises = map[string]func(string) string{
	"UTF-16":            encoded(unicode.LittleEndian),
	"big-endian UTF-16": encoded(unicode.BigEndian),
	"a mark":            func(s string) string { return "\ufeff" + s },
	"CR":                func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"some CRLF":         func(s string) string { return strings.Replace(s, "\n", "\r\n", 20) },
	"no last newline":   strings.TrimSpace,
	"indented":          func(s string) string { return prefixed("    ", s) },
	"time stamps":       func(s string) string { return prefixed("2024-01-02T03:04:05.1234567Z ", s) },
	"hard spaces": func(s string) string {
		return strings.Replace(strings.ReplaceAll(s, "no change", "no\u00a0change"), " = ", "\u00a0= ", 400)
	},
	"a title":    func(s string) string { return "This is what I get\n\n" + s },
	"last words": func(s string) string { return s + "\nAny idea what is wrong?\n" },
	"fences": func(s string) string {
		return "define breaks:\n```glsl\n#version 450\nvoid main() {}\n```\ngives\n````text\n" + s + "````\nThanks, @you (again)\n"
	},
	"quoted fences": func(s string) string { return prefixed("> ", "See\n~~~\n"+s+"~~~\n") },
}

func TestDisguisesChangeNothing(t *testing.T) {
	spirv, llvm := shipped(t, "cases/invalid_break_out_of_two_loops.spvasm"), shipped(t, "cases/llc_invalid_early_returns.ll")
	for name, text := range map[string]string{
		"SPIR-V": string(spirv), "a function of SPIR-V": between(spirv, "OpFunction ", "OpFunctionEnd"),
		"LLVM IR": string(llvm), "a function of LLVM IR": between(llvm, "define ", "\n}"),
		"DOT":             "digraph {\na -> b; a -> c;\nb -> d; c -> b }\n",
		"spirv-opt's log": string(shipped(t, "logs/spirv-opt_O_subgroup.log")),
		"opt's log":       string(shipped(t, "logs/opt_print-changed.log")),
		"llc's log":       string(shipped(t, "logs/llc_print-after-all_wave_tokens.log")),
	} {
		want := open(t, name, []byte(text))
		for how, disguise := range disguises {
			t.Run(name+" with "+how, func(t *testing.T) { sameTimeline(t, want, open(t, name, []byte(disguise(text)))) })
		}
	}
}

func sameTimeline(t *testing.T, want, got *timeline.Timeline) {
	t.Helper()
	if got.Len() != want.Len() || changedSteps(got) != changedSteps(want) {
		t.Fatalf("of %d steps, %s change; want %s of %d", got.Len(), changedSteps(got), changedSteps(want), want.Len())
	}
	for _, n := range []int{0, got.Len() - 1} {
		if diff.Compare(at(t, want, n), at(t, got, n), diff.Options{}).Changed() {
			t.Errorf("step %d has another program", n)
		}
	}
}

func TestPowerShellsRemarksOnStandardError(t *testing.T) {
	for _, name := range []string{"spirv-opt_O_subgroup", "opt_print-changed"} {
		first, rest, _ := strings.Cut(string(shipped(t, "logs/"+name+".log")), "\n")
		text := fmt.Sprintf("tool.exe : %s\nAt line:1 char:1\n+ tool.exe 2> log\n+ ~~~~~~~~\n    + CategoryInfo          : NotSpecified: (%[1]s:String) [], RemoteException\n"+
			"    + FullyQualifiedErrorId : NativeCommandError\n \n%s", first, rest)
		sameTimeline(t, openLog(t, name), open(t, name, []byte(encoded(unicode.LittleEndian)(text))))
	}
}

func TestColoursAndHardSpaces(t *testing.T) {
	text := shipped(t, "cases/pair_break_became_continue.before.spvasm")
	module := peertest.Run(t, text, "spirv-as", "--target-env", "vulkan1.1", "-", "-o", "-")
	sameTimeline(t, open(t, "a", module), open(t, "a", peertest.Run(t, module, "spirv-dis", "--color", "-")))
	sameTimeline(t, open(t, "a", text), open(t, "a", bytes.ReplaceAll(text, []byte(" "), []byte("\u00a0"))))
}

func TestPastedFunctionIsCheckedAtItsOwnLines(t *testing.T) {
	for rule, code := range map[string]string{
		"structured-exit":   between(shipped(t, "cases/invalid_break_out_of_two_loops.spvasm"), "OpFunction ", "OpFunctionEnd"),
		"def-dominates-use": "define i32 @f(i1 %c) #0 {\n br i1 %c, label %found, label %b\nfound:\n %x = call i32 @g(), !dbg !7\n br label %b\nb:\n ret i32 %x\n}\n",
	} {
		plain := rules.Check(at(t, open(t, "a", []byte(code)), 0), rules.Options{})
		pasted := rules.Check(at(t, open(t, "a", []byte("Hello,\n\n```\n"+code+"```\n")), 0), rules.Options{})
		if len(plain) != 1 || len(pasted) != 1 || pasted[0].Rule != rule || pasted[0].Line != plain[0].Line+3 {
			t.Errorf("want one %s, three lines further down: got %+v and %+v", rule, plain, pasted)
		}
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "in: the input is empty",
		"Dear all,":              `it starts with "Dear all,"`,
		"BC\xc0\xde\x35\x14\x00": "llvm-dis",
		"--- |\n  ; ModuleID = 'a'\n  define void @f() {\n  ret void\n}\n...\n":    "-print-after-all",
		"a.comp\n// Module Version 10000\n// Generated by (magic number): 8000b\n": "spirv-dis",
		"graph { a -- b }": "write digraph",
		"*** IR Dump After X on f omitted because no change ***\n":     "no complete dump",
		"Look:\n```\ndefine void @f() {\n  br label\n}\n```\n":         "in:5:1: expected a label",
		"define void @f() {\n  ret void\n}\n\ndefnie void @g() {\n}\n": "in:5:1: expected",
		"OpCapability Shader\n\nOpMemoryModle Logical GLSL450\n":       "in:3:",
	} {
		_, err := try(t, "in", []byte(text))
		if _, placed := errors.AsType[*ir.ReadError](err); !placed || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

const shader = "#version 450\nlayout(local_size_x = 1) in;\nshared int x;\nvoid main() { if (x > 0) x = 1; }\n"

func TestGlslangListing(t *testing.T) {
	listing := peertest.Run(t, []byte(shader), "glslang", "--stdin", "-S", "comp", "-V", "-H", "-o", t.TempDir()+"/a.spv")
	if _, err := try(t, "a", listing); err == nil || !strings.Contains(err.Error(), "-H listing") {
		t.Error(err)
	}
}

func TestSeveralFiles(t *testing.T) {
	a, b := shipped(t, "cases/pair_break*.before.spvasm"), shipped(t, "cases/pair_break*.after.spvasm")
	line, err := load.Timeline(t.Context(), []load.Input{
		{Name: "old/x", Data: a}, {Name: "new/x", Data: b}, {Name: "same/y", Data: b}, {Name: "log", Data: shipped(t, "logs/opt_print-changed_diff.log")},
	}, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for n := range 5 {
		names = append(names, line.Step(n).Pass)
	}
	if got := fmt.Sprint(names, line.Step(24).Source.Suspects); got != "[old/x new/x y log SROAPass] [15]" || !strings.HasPrefix(changedSteps(line), "1 3 4") {
		t.Errorf("%s; steps %s change", got, changedSteps(line))
	}
}

func TestFormIsSetOnlyForAProgramAlone(t *testing.T) {
	const function = "define void @f() {\n  ret void\n}\n"
	assembly := shipped(t, "cases/invalid_break_out_of_two_loops.spvasm")
	m := at(t, open(t, "a", assembly), 0)
	binary, err := m.Dialect.Write(m, ".spv")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		function:                     ".ll",
		"\ufeff; hello\n" + function: ".ll",
		string(assembly):             ".spvasm",
		string(binary):               ".spv",
		"digraph { a -> b }":         ".dot",
		"{ let x := 1 }":             ".yul",
		"My function\n" + function:   "",
		function + "\nAny idea?\n":   "",
		"```\n" + function + "```\n": "",
		prefixed("> ", function):     "",

		string(shipped(t, "logs/opt_print-changed.log")): "",
	} {
		if got := open(t, "a", []byte(text)).Step(0).Source.Form; got != want {
			t.Errorf("%.40q has the form %q, want %q", text, got, want)
		}
	}
}
