package yul

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfgstep/cfgstep/model/ir"
	"github.com/cfgstep/cfgstep/model/peertest"
	"github.com/cfgstep/cfgstep/model/rules"
)

func read(t testing.TB, text string) *ir.Module {
	t.Helper()
	if !IsText([]byte(text)) {
		t.Errorf("not taken for Yul: %.200s", text)
	}
	m, err := Read([]byte(text), 0)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// listing returns the lines of a function, with each label before its block.
func listing(m *ir.Module, f *ir.Func) string {
	var lines []string
	for b := range f.Blocks() {
		lines = append(lines, f.Label(b.ID)+":")
		for _, in := range b.Instrs {
			if !m.Nested(f, in) {
				lines = append(lines, m.Brief(f, in))
			}
		}
	}
	return strings.Join(lines, " | ")
}

func TestStatementsReadAsWritten(t *testing.T) {
	statements := []string{
		"let a := 0x0080", "let b", "let c, d := two(a, add(mul(b, 3), not(a)))", "d, c := two(true, 'x')", "a := b",
		`sstore(hex"00ff", "a\n\x00")`, `setimmutable(a, "x", sub(b, 1))`, `let e := verbatim_2i_1o(hex"01", a, gas())`,
		"pop(memoryguard(128))", `pop(datasize("object"))`, "return(a, b)",
	}
	m := read(t, "{\n"+strings.Join(statements, "\n")+"\nfunction two(x, y) -> p, q {} }")
	f := m.Funcs[0]
	if got, want := listing(m, f), "entry: | "+strings.Join(statements, " | "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	for _, in := range f.Block(f.Entry()).Instrs {
		if !m.Nested(f, in) && statements[in.Line-2] != m.Brief(f, in) {
			t.Errorf("%s is said to be on line %d", m.Brief(f, in), in.Line)
		}
	}
}

func TestControlFlow(t *testing.T) {
	for source, want := range map[string]string{
		"if x { r := 1 }":                  "if x goto if1.then else if1.end | if1.then: | r := 1 | goto if1.end | if1.end: | return r",
		"for {} 1 {} { break }":            "goto for1.body | for1.body: | goto for1.end | for1.end: | return r",
		"for {} 1 { r := 1 } {}":           "goto for1.body | for1.body: | goto for1.post | for1.post: | r := 1 | goto for1.body",
		"for {} 0 {} { leave }":            "goto for1.end | for1.body: | return r | for1.end: | return r",
		"switch x default { r := 1 }":      "switch x | r := 1 | goto switch1.end | switch1.end: | return r",
		"leave r := 1":                     "return r | dead1: | r := 1 | return r",
		"die() function die() { stop() }":  "die() | unreachable",
		"switch x case 'a' { invalid() }":  "switch x {'a': switch1.case#1, default: switch1.end} | switch1.case#1: | invalid() | switch1.end: | return r",
		"for { leave } x {} { continue } ": "return r | for1.cond: | if x goto for1.body else for1.end | for1.body: | goto for1.post | for1.post: | goto for1.cond | for1.end: | return r",
	} {
		m := read(t, "{ function f(x) -> r { "+source+" } }")
		if got := strings.TrimPrefix(listing(m, m.Funcs[1]), "entry: | "); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", source, got, want)
		}
	}
}

func TestCallFacts(t *testing.T) {
	m := read(t, `{ even(1) spin() never()
		function even(n) { if n { odd(n) } }
		function odd(n) { even(n) }
		function spin() { for {} 1 {} {} }
		function never() { switch 1 case 0 { never() } default { revert(0, 0) } }
		function inPost() { for {} 1 { leave } { continue } stop() } }`)
	p := m.Dialect.(*Program)
	var got []string
	for _, f := range m.Funcs[1:] {
		fn := p.Function(f)
		got = append(got, fmt.Sprint(f.Name, " ", fn.CanReturn, fn.Called, fn.Cycle == p.Function(m.Funcs[1]).Cycle))
	}
	want := []string{"even true true true", "odd true true true", "spin true true false", "never false true false", "inPost true false false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestBannersAndNames(t *testing.T) {
	contract := func(name string) string {
		return `/// @use-src 0:"a.sol"` + "\nobject \"" + name + `" { code { function f() {} { function g() {} } { function g() {} } }
			object "` + name + `_deployed" { code { function f() {} } data ".metadata" hex"a2" } }` + "\n"
	}
	a := "A A.f g g#2 A_deployed A_deployed.f"
	for text, want := range map[string]string{
		contract("A"):               a,
		"IR:\n" + contract("A"):     a,
		"\r\nOptimized IR:\r\n{ }":  "object",
		"{ function object() { } }": "object object#2",
		"======= a.sol:I =======\nIR:\n\n======= a.sol:A =======\nBinary:\n6080\nContract JSON ABI\n{\"x\": 1}\nIR:\n" + contract("A"): a,
		"======= a.yul (EVM) =======\n\nPretty printed source:\n" + contract("A") + "\nText representation:\n  sub_0: assembly {\n}\n": a,
		"IR:\n" + contract("A") + "\nOptimized IR:\n{ }\n": a + " object",
	} {
		var names []string
		for _, f := range read(t, text).Funcs {
			names = append(names, f.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
	for _, broken := range []string{"{ x y }", "{ 1 }", "{ x = 1 }", "{ sstore(0, 1); }", "{ let x = 1; }", "{"} {
		if !IsText([]byte(broken)) {
			t.Errorf("%q is not taken for Yul, so its error has no place", broken)
		}
	}
	for _, other := range []string{`{"a": 1}`, "{ a: 1 }", "{\n return f(1);\n}", "{\n int x;\n}", "object Foo {}", "======= a =======\nBinary:\n60", "/* x", "digraph {}", ""} {
		if IsText([]byte(other)) {
			t.Errorf("%q is taken for Yul", other)
		}
	}
}

// Each ^ marks where the error is.
var mistakes = map[string]string{
	"^{ let x := 1":                      "no closing brace",
	"{ } ^}":                             "expected the end of the input",
	"{ let x^:u256 := 1 }":               "neither types",
	"{\n /* é */ let x := ^y }":          `"y" is not declared`,
	"{ let x := ^x }":                    "not declared",
	"{ let x\n{ let ^x } }":              "already declared, on line 1",
	"{ let ^add }":                       "name of a builtin",
	"{ let x function f() { pop(^x) } }": "outside this function",
	"{ ^add(1, 2) }":                     "nothing uses",
	"{ let a, b := ^add(1, 2) }":         "gives 1 value, but this place takes 2",
	"{ pop(^add(1)) }":                   "takes 2 arguments, not 1",
	"{ pop(add(1 ^2)) }":                 `expected "," or ")"`,
	"{ ^f() }":                           "no function",
	"{ let a a, ^a := f() }":             "assigned twice",
	"{ for {} 1 { ^break } {} }":         "body of a for loop",
	"{ for {} 1 {} { function f() { ^continue } } }":  "body of a for loop",
	"{ for { ^function f() {} } 1 {} {} }":            "first block",
	"{ ^leave }":                                      "in a function",
	"{ switch 1 case 1 {} case ^0x01 {} }":            "already has a case",
	"{ switch 1 default {} ^case 1 {} }":              "last case",
	"{ switch 1 ^}":                                   `expected "case"`,
	"{ pop(^012) }":                                   "not a number",
	"{ pop(^0x1" + strings.Repeat("0", 64) + ") }":    "256 bits",
	"{ pop(^\"" + strings.Repeat("a", 33) + "\") }":   "33 bytes",
	`{ pop(^"\q") }`:                                  "escape",
	`{ pop(^hex"0") }`:                                "pairs",
	"{ pop(^\"a\n\") }":                               "does not end",
	"{ pop(1) ^/* }":                                  "comment has no end",
	`{ pop(datasize(^"x")) }`:                         "no data or object",
	`{ let x pop(datasize(^x)) }`:                     "must be a literal",
	`object "a" { code {} data "b" "" data ^"b" "" }`: "already taken",
	"{ ^verbatim_01i_0o('') }":                        "no function",

	strings.Repeat("{", maxDepth) + "^{":               "limit of 4096",
	"{" + strings.Repeat("not(", maxDepth) + "^not(1)": "limit of 4096",
}

func TestErrorsHaveAPlace(t *testing.T) {
	for text, want := range mistakes {
		before, after, _ := strings.Cut(text, "^")
		lines := strings.Split(before, "\n")
		_, err := Read([]byte(before+after), 10)
		e, _ := errors.AsType[*ir.ReadError](err)
		if e == nil || e.Line != 10+len(lines) || e.Col != len([]rune(lines[len(lines)-1]))+1 || !strings.Contains(e.Msg, want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestAcceptedCorpusOpens(t *testing.T) {
	for _, file := range peertest.Corpus(t, "yul") {
		if file.Verdict == "accepted" {
			t.Run(file.Name, func(t *testing.T) { inspect(t, read(t, string(peertest.Read(t, file.Path)))) })
		}
	}
}

// inspect checks that a module obeys the rules, and that no temporary shows.
func inspect(t *testing.T, m *ir.Module) {
	t.Helper()
	if problems := rules.Check(m, rules.Options{}); len(problems) > 0 {
		t.Fatal(problems[0].Message)
	}
	for _, f := range m.Funcs {
		for b := range f.Blocks() {
			for _, in := range b.Instrs {
				if m.Dialect.Text(m, f, in) == "" || len(in.Results) > 0 && !m.Nested(f, in) {
					t.Fatalf("line %d shows as %q", in.Line, m.Brief(f, in))
				}
			}
		}
	}
}

func TestEditedCodeNamesWhatIsShared(t *testing.T) {
	m := read(t, "{ let x := add(gas(), 1) sstore(x, not(x)) }")
	e := ir.NewEditor(m)
	e.Open(0)
	entry := e.Func().Entry()
	var stored ir.Operand
	for i, in := range slices.Clone(e.Block(entry).Instrs) {
		if in.Effect == ir.Store {
			stored = in.Args[1]
		} else if in.Op.String() == "not" {
			c := in.Copy()
			c.Args[0] = stored
			e.Replace(entry, i, c)
		}
		m.Brief(e.Func(), in) // what a pass looks at must not be remembered
	}
	m = e.Snapshot()
	if got, want := listing(m, m.Funcs[0]), "entry: | let add#1 := add(gas(), 1) | let x := add#1 | sstore(x, not(add#1)) | stop()"; got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range peertest.Cases(f, "cases/*.yul") {
		f.Add(peertest.Read(f, path))
	}
	for text := range mistakes {
		f.Add([]byte(strings.Replace(text[:min(len(text), 200)], "^", "", 1)))
	}
	f.Add([]byte("======= a =======\nIR:\n{ }\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		IsText(text)
		if m, err := Read(text, 0); err == nil {
			inspect(t, m)
		} else if e, _ := errors.AsType[*ir.ReadError](err); e == nil || e.Line < 1 || e.Col < 1 {
			t.Fatalf("no place in %v", err)
		}
	})
}
